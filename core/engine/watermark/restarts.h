#pragma once

#include "core/engine/watermark/watermarked_log.h"

namespace tideline {

/// Stage 1 for a streaming job that restarts: each epoch reads its rows through the guards and a watermark of its own.
/// It needs the batch verdicts, and fills in the verdicts, the trace, the rereadings and the restarts' positions.
void readThroughRestarts(WatermarkedLog& watermarked, const EventLog& log, std::span<const PipelineSettings> epochs,
                         JobClock& clock, const Progress& progress);

} // namespace tideline
