#pragma once

#include "core/analysis/consumer/series.h"
#include "ui/state/workspace.h"
#include "ui/widgets/widgets.h"

#include <array>
#include <memory>

class QLabel;

namespace tideline::ui {

// The Replay page's charts over arrival time.

class StepChart;

/// It follows the playhead, and a click moves that.
StepChart* makeSeekingChart(Workspace& workspace, const char* name, const QString& description);

/// What the report lacks of its settled value, under each policy.
class MissingCard : public Card {
    Q_OBJECT

public:
    explicit MissingCard(Workspace& workspace);

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Reading {
        QLabel* sample = nullptr;
        QLabel* title = nullptr;
        QLabel* value = nullptr;
        QLabel* note = nullptr;
    };

    /// Null while it is being replayed.
    const StepSeries* seriesOf(std::size_t curve) const;
    QString noteOf(std::size_t curve) const;
    void redraw();
    void showValues();

    Workspace& workspace_;
    StepChart* chart_;
    std::array<Reading, 3> readings_;
};

/// How many windows the job keeps in its state.
class OpenWindowsCard : public Card {
    Q_OBJECT

public:
    explicit OpenWindowsCard(Workspace& workspace);

private:
    void redraw();
    void showValue();

    Workspace& workspace_;
    StepChart* chart_;
    /// Null until it is made for the workspace's snapshot.
    std::shared_ptr<const StepSeries> series_;
};

} // namespace tideline::ui
