#pragma once

#include "ui/dialogs/dialog.h"
#include "ui/state/document.h"

class QLineEdit;
class QListWidget;

namespace tideline::ui {

/// The scenario's title and description, and the names of its pipelines. All of it is one step of undo.
class ScenarioDialog : public Dialog {
    Q_OBJECT

public:
    ScenarioDialog(Document& document, QWidget* parent);

    /// Throws Error.
    void accept() override;

private:
    void list(std::size_t current);
    void rename(std::size_t index, const std::string& name);
    void copyCurrent();
    void removeCurrent();

    Document& document_;
    Scenario scenario_;
    QLineEdit* title_;
    QLineEdit* description_;
    QListWidget* pipelines_;
};

} // namespace tideline::ui
