#pragma once

#include "core/analysis/tune/requirement.h"
#include "core/base/progress.h"
#include "core/settings/simulation.h"

#include <memory>

namespace tideline {

/// A setting that was replayed on a bad day, or on the log as it is.
struct Rehearsal {
    /// What goes wrong, as it is typed. Empty for the log as recorded.
    std::string trouble;
    /// Unset if it could not be replayed, for the reason in `problem`.
    std::optional<SweepCell> cell;
    std::string problem;
    /// Settings, by their flags, under which it was replayed again and met the limits. One that is named "rehearsal"
    /// stands in for the trouble.
    Assignments remedy;
};

struct Rehearsals {
    PipelineSettings pipeline;
    /// With the usual rehearsals written out.
    Target target;
    Span arrivals;
    /// The log as recorded, and then each bad day.
    std::vector<Rehearsal> rows;

    const SweepCell& recorded() const { return *rows.front().cell; }
};

/// Those of the target, or else the usual ones, whose moments and sizes come from the log.
Rehearsals rehearse(const std::shared_ptr<const EventLog>& log, const PipelineSettings& pipeline, const Target& target,
                    const Progress& progress);

} // namespace tideline
