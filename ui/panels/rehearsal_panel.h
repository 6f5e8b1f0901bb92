#pragma once

#include "ui/state/tune_controller.h"
#include "ui/widgets/widgets.h"

namespace tideline::ui {

class TextTableView;

/// The chosen setting's verdicts, as recorded and on each bad day.
class RehearsalPanel : public Card {
    Q_OBJECT
public:
    explicit RehearsalPanel(TuneController& controller);

private:
    void showRehearsals();
    void editRehearsals();

    TuneController& controller_;
    TextTableView* table_;
    QLabel* remarks_;
};

} // namespace tideline::ui
