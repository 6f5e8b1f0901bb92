#pragma once

#include "ui/state/replay_snapshot.h"
#include "ui/widgets/time_scale.h"

#include <QRectF>

class QPainter;

namespace tideline::ui {

/// The watermark over the lanes, with the closed zone and the grace zone behind it.
struct WatermarkPainter {
    QPainter& painter;
    const ReplaySnapshot& snapshot;
    TimeScale scale;
    QRectF plot;
    /// Where it is drawn, which trails its true value while it glides.
    Instant shown;
    Position position;
    /// Of a batch job, the last run, and how far it has swept over its windows, from 0 to 1.
    const JobRun* run = nullptr;
    double swept = 1;

    void paintZones() const;
    /// The line, a flag above the plot that says `value`, and the zones' captions beside the flag.
    void paintLine(Instant value) const;
};

/// What the zone at pixel `x` means.
QString zoneHint(const ReplaySnapshot& snapshot, Position position, const TimeScale& scale, double x);

} // namespace tideline::ui
