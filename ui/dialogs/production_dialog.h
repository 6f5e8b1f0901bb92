#pragma once

#include "ui/dialogs/dialog.h"
#include "ui/state/workspace.h"

class QComboBox;
class QLineEdit;
class QPlainTextEdit;
class QTableWidget;
class QTabWidget;

namespace tideline::ui {

/// The pipeline on screen as a settled query, and in each engine's own terms.
class ProductionDialog : public Dialog {
    Q_OBJECT
public:
    ProductionDialog(Workspace& workspace, QWidget* parent);

private:
    QWidget* makeQueryTab();
    QWidget* makeSettingsTab();
    void showSettings();
    void writeQuery();
    void showQuery(const QString& query, const QString& problem);
    /// What Copy and Save give: the current tab's text.
    QString text() const;
    void save();

    Workspace& workspace_;
    QTabWidget* tabs_;
    QComboBox* dialect_;
    QLineEdit* table_;
    QPlainTextEdit* query_;
    QTableWidget* settings_;
    QPushButton* copy_ = nullptr;
    QPushButton* save_ = nullptr;
    QString markdown_;
};

} // namespace tideline::ui
