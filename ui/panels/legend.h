#pragma once

#include "ui/state/workspace.h"

#include <QWidget>

namespace tideline::ui {

/// The markers of the fates that this replay has, with how many events have met each so far.
class Legend : public QWidget {
    Q_OBJECT
public:
    explicit Legend(Workspace& workspace);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void listFates();

    Workspace& workspace_;
    std::vector<Fate> fates_;
};

} // namespace tideline::ui
