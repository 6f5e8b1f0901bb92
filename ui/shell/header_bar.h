#pragma once

#include "ui/state/workspace.h"

#include <QFrame>
#include <QTimer>

class QBoxLayout;
class QLabel;
class QPushButton;
class QTabBar;

namespace tideline::ui {

/// The document's title, what was read, the progress of background work and passing remarks.
class HeaderBar : public QFrame {
    Q_OBJECT
public:
    explicit HeaderBar(Workspace& workspace);

    QTabBar* pageTabs() const { return pageTabs_; }
    QPushButton* addButton(const QString& text);
    /// Without a document there is nothing to do but to open one.
    void showOnlyOpen(bool only);

Q_SIGNALS:
    void logDetailsWanted();

private:
    void showDocument();

    Workspace& workspace_;
    QBoxLayout* row_;
    QTabBar* pageTabs_;
    QLabel* title_;
    /// It takes the title's place for a while.
    QLabel* remark_;
    QPushButton* facts_;
    QTimer remarkTimer_;
};

} // namespace tideline::ui
