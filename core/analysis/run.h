#pragma once

#include "core/analysis/counts.h"
#include "core/analysis/ending.h"
#include "core/analysis/settled.h"

namespace tideline {

enum class RunScope : std::uint8_t { Whole, SettledOnly };

/// Everything that a run folder holds.
struct Run {
    std::shared_ptr<const EventLog> log;
    PipelineSettings pipeline;
    Settled settled;
    /// Without it the ending and the counts are empty.
    std::optional<Replay> replay;
    Ending ending;
    Counts counts;
};

/// The log must have been read for this pipeline. Throws Error.
Run runPipeline(std::shared_ptr<const EventLog> log, const PipelineSettings& pipeline, RunScope scope = RunScope::Whole,
                const Progress& progress = Progress());

} // namespace tideline
