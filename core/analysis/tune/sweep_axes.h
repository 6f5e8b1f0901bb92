#pragma once

#include "core/analysis/tune/sweep.h"
#include "core/engine/replay.h"

#include <vector>

namespace tideline {

/// Which delays and graces a sweep tries. A list that was given is tried as it is, and any other is searched.
class SweepAxes {
public:
    /// `zeroWait` is the replay with no delay and no grace. Throws Error for a wait that the engine does not have.
    SweepAxes(const Replay& zeroWait, const PipelineSettings& pipeline, SweepPlan given);

    bool searchesDelays() const { return given_.delays.empty(); }
    bool searchesGraces() const { return given_.graces.empty(); }

    /// With both lists filled in. They hold the pipeline's own setting and `found`, where they are searched.
    SweepPlan grid(const Target& target, const std::vector<SweepCell>& found = {}) const;
    /// What a search tries, ascending from zero to a wait that saves every event: all durations of two or three
    /// digits, up to the target's longest wait if that is more.
    std::vector<Duration> fineSteps(const Target& target) const;
    /// Those, and each delay + grace of the grid, lest a cell with a longer delay beat the search by a rounding.
    std::vector<Duration> fineTotals(const Target& target) const;
    /// The list that was given, or else the fine steps.
    std::vector<Duration> stepsOf(bool graces, const Target& target) const;

private:
    std::vector<Duration> usualDelays(const Target& target) const;

    const PipelineSettings& pipeline_;
    SweepPlan given_;
    /// For each event that no delay and no grace would refuse, about the wait that saves it. Ascending, never empty.
    std::vector<Duration> needed_;
};

} // namespace tideline
