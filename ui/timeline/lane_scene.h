#pragma once

#include "ui/state/replay_snapshot.h"
#include "ui/widgets/time_scale.h"

#include <QRectF>
#include <QString>

// The geometry of the lanes, apart from their painting. What is too small to see folds into counted runs, so the
// cost of painting follows the pixels and not the events.
namespace tideline::ui {

struct Bar {
    WindowState state;
    QRectF rect;
    /// How many windows it stands for.
    std::size_t folded = 1;
    /// "revenue 90.00", "90.00", and the value before. Empty where the bar is too narrow for words.
    QString figure;
    QString value;
    QString earlier;
    /// The recompute job has overwritten it, and the value is the job's.
    bool corrected = false;
};

struct Dot {
    Row row;
    Fate fate = Fate::OnTime;
    QPointF centre;
    /// A version that has been withdrawn, or a withdrawal that came too late.
    bool struck = false;
    /// Its value or its id. Empty in a crowd.
    QString label;
};

struct Lane {
    KeyId key = 0;
    QRectF rect;
    std::vector<Bar> bars;
    /// Retracted sessions, above the bars.
    std::vector<Bar> ghosts;
    std::vector<Dot> dots;
    double dotRadius = 4;
};

/// Where things go within a lane of some height.
struct LaneMetrics {
    LaneMetrics(const PipelineSettings& pipeline, double height);
    static double minHeight(const PipelineSettings& pipeline);

    /// Sliding windows overlap, so they take turns among several tracks.
    int tracks = 1;
    double ghostTop = 0;
    double ghostHeight = 0;
    /// The line of the gap and the deadline, whose words stand above it.
    double causeY = 0;
    double barTop = 0;
    double barHeight = 0;
    double takenY = 0;
    double labelY = 0;
    /// Events that joined no window hang below the bars.
    double refusedY = 0;

    double yOf(Fate fate) const { return isTaken(fate) ? takenY : refusedY; }
};

Lane layOutLane(const ReplaySnapshot& snapshot, KeyId key, Position position, const TimeScale& scale,
                const QRectF& rect, std::optional<std::size_t> figure);
/// Gives the dots their labels if they are few, and the one of `focus` in any case.
void labelDots(std::vector<Dot>& dots, const ReplaySnapshot& snapshot, std::optional<std::size_t> figure,
               std::optional<Row> focus);

/// The nearest within reach of the pointer.
const Dot* dotAt(const std::vector<Dot>& dots, QPointF point);
const Bar* barAt(const Lane& lane, QPointF point);

} // namespace tideline::ui
