#pragma once

#include "core/analysis/lookup/job_history.h"
#include "ui/timeline/lane_scene.h"

class QPainter;

namespace tideline::ui {

/// Under a lane's bars, a band for each window that the recompute job has corrected, around the events that it added.
void paintCorrections(QPainter& painter, const ReplaySnapshot& snapshot, const Lane& lane, const TimeScale& scale,
                      Position position);

/// The job's mark on the scrubber and in legends.
void drawJobMark(QPainter& painter, QPointF centre, double radius);
/// Around the marker of an event that the job has read twice.
void drawSecondReading(QPainter& painter, QPointF centre, double radius);

/// In the lanes, where the watermark stood before the last restart, until it is back there. `shown` is where it is
/// drawn now.
void paintFall(QPainter& painter, const ReplaySnapshot& snapshot, Position position, const TimeScale& scale,
               const QRectF& plot, Instant shown);

/// In the two clocks, the runs and the incidents up to `position`. Their labels join `taken`.
void paintHistory(QPainter& painter, const ReplaySnapshot& snapshot, Position position, const TimeScale& across,
                  const TimeScale& down, std::vector<QRectF>& taken);

} // namespace tideline::ui
