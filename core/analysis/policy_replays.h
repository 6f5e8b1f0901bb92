#pragma once

#include "core/analysis/policy_comparison.h"

namespace tideline {

/// A pipeline's own replay, with its added events, and its part among the policies.
struct ChosenAndPolicies {
    std::shared_ptr<const Replay> chosen;
    PolicyReplays policies;
};

/// replay() and then replayPolicies(), in one pass if the pipeline has a grace. Throws Error.
ChosenAndPolicies replayWithPolicies(std::shared_ptr<const EventLog> log, const PipelineSettings& pipeline,
                                     const Progress& progress);

} // namespace tideline
