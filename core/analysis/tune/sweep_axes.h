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
    SweepPlan grid(const Target& target, std::vector<SweepCell> found = {}) const;
    /// The list that was given, or else what a search tries: all durations of two or three digits, from zero to one
    /// that saves every event or to the target's longest wait.
    std::vector<Duration> stepsOf(bool graces, const Target& target) const;

private:
    std::vector<Duration> usualDelays(const Target& target) const;

    const PipelineSettings& pipeline_;
    SweepPlan given_;
    /// For each event that no delay and no grace would refuse, about the wait that saves it. Ascending, never empty.
    std::vector<Duration> needed_;
    /// Fewer for a long log, since each cell is a replay.
    std::size_t roundSteps_;
};

} // namespace tideline
