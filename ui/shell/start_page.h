#pragma once

#include "ui/state/workspace.h"

#include <QFrame>

class QLayout;

namespace tideline::ui {

class MainWindow;

/// What the window shows until something is opened: a small replay that plays by itself, and the ways in.
class StartPage : public QFrame {
    Q_OBJECT
public:
    explicit StartPage(MainWindow& window);
    ~StartPage() override;

Q_SIGNALS:
    void backWanted();

private:
    QWidget* makeReplay();
    QLayout* makePolicyChart(Policy policy, const QString& promise);
    QLayout* makeWaysIn();

    MainWindow& window_;
    Workspace replay_;
    /// Where the way in that was taken leads, once its log is open.
    std::optional<Page> destination_;
};

} // namespace tideline::ui
