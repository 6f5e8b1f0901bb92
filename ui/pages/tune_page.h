#pragma once

#include "ui/state/tune_controller.h"
#include "ui/state/workspace.h"

#include <QWidget>

#include <array>

class QLabel;
class QProgressBar;
class QPushButton;
class QTabBar;

namespace tideline::ui {

/// Lays out the views that choose a delay, a grace and a session gap.
class TunePage : public QWidget {
    Q_OBJECT
public:
    explicit TunePage(Workspace& workspace);
    ~TunePage() override;

    TuneController& controller() { return controller_; }

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    TuneController::Topic topic() const;
    QWidget* makeVerdict();
    QWidget* makeSweepViews();
    QWidget* makeGapViews();
    void showVerdict();

    TuneController controller_;
    QTabBar* topics_;
    QLabel* headline_;
    QLabel* remarks_;
    QProgressBar* progress_;
    QPushButton* cancel_;
    QPushButton* retry_;
    QPushButton* apply_;
    QPushButton* show_;
    std::array<QPushButton*, namesOf(Limit{}).size()> relax_{};
};

} // namespace tideline::ui
