#pragma once

#include "ui/state/tune_controller.h"
#include "ui/widgets/widgets.h"

#include <functional>
#include <map>
#include <optional>

class QComboBox;
class QLineEdit;

namespace tideline::ui {

/// The requirement as a sentence with blanks, and on request the rarer limits and the delays and graces to try.
class TargetPanel : public Card {
    Q_OBJECT
public:
    TargetPanel(Document& document, TuneController& controller);

private:
    void addBlank(QBoxLayout& row, const QString& before, const char* name, QWidget* field, const QString& hint);
    void addLimit(QBoxLayout& row, const QString& before, const char* name, Limit limit);
    void listFigures(bool fresh);
    void showTarget();
    /// Makes the change, or says under the name of its control why it cannot.
    void attempt(const QString& control, const std::function<void()>& change);
    void edit(const std::function<void(Target&)>& change);

    Document& document_;
    TuneController& controller_;
    std::map<Limit, QLineEdit*> limits_;
    /// What the fields hold, so that another edit of the scenario leaves them as they are typed.
    std::optional<Target> shown_;
    QComboBox* figure_;
    QComboBox* stage_;
    QComboBox* scope_;
    QPushButton* more_;
    QLineEdit* delays_;
    QLineEdit* graces_;
    QLabel* error_;
};

} // namespace tideline::ui
