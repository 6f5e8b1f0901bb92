#pragma once

#include "ui/state/workspace.h"
#include "ui/widgets/text_table.h"

#include <QDialog>

class QLabel;
class QTabWidget;

namespace tideline::ui {

/// What was read and how, the delay of each key and partition, and the rows that were set aside.
class LogDialog : public QDialog {
    Q_OBJECT
public:
    LogDialog(Workspace& workspace, QWidget* parent);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void refresh();

    Workspace& workspace_;
    QLabel* summary_;
    QTabWidget* tabs_;
    TextTableView* keys_;
    TextTableView* partitions_;
    TextTableView* unreadable_;
};

} // namespace tideline::ui
