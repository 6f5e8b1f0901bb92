#pragma once

#include "core/analysis/consumer/figure_selection.h"
#include "core/analysis/consumer/series.h"
#include "core/engine/replay.h"
#include "core/engine/settled.h"

#include <algorithm>
#include <array>

namespace tideline {

/// Beyond this many events, neither the lanes nor the totals show what late events do, so charts show what is missing.
inline constexpr std::uint32_t maxShortLog = 500;

enum class GraceSource : std::uint8_t { Set, Percentile, NoLateEvents };

/// The pipeline's grace or, where none is set, one that the log suggests.
std::pair<Duration, GraceSource> graceToCompare(const Replay& chosen);

/// One log and watermark under all three policies. Drop and divert publish the same, so they share a replay.
struct PolicyReplays {
    std::shared_ptr<const Replay> withoutGrace;
    std::shared_ptr<const Replay> restating;
};

PolicyReplays replayPolicies(const std::shared_ptr<const Replay>& chosen, const Progress& progress);
/// With null in place of the other replay, so that the chosen policy need not wait for it.
PolicyReplays chosenAlone(const std::shared_ptr<const Replay>& chosen);

/// A selection under one policy.
struct PolicyCurves {
    /// As the pipeline's consumer holds it.
    StepSeries published;
    /// The settled value of the windows that are due, less what is published.
    StepSeries shortfall;
    /// What the repair channel could add. Only divert has it.
    std::optional<StepSeries> recoverable;
    /// The shortfall less that.
    std::optional<StepSeries> unrecoverable;
    /// Its replay was not given, so the rest is empty, and so are the shortfall and recoverable curves of all.
    bool pending = false;
};

struct PolicyComparison {
    FigureSelection selection;
    /// In the order of Policy.
    std::array<PolicyCurves, 3> policies;
    /// The chosen policy as each consumer holds it, in the order of Consumer.
    std::array<StepSeries, 3> consumers;
    /// The settled value of the windows that are due.
    StepSeries due;
    std::optional<Decimal> settled;

    bool whole() const { return std::ranges::none_of(policies, &PolicyCurves::pending); }
};

/// `earlier` is a comparison for the same replay, if the caller has one. What it holds is not worked out again.
PolicyComparison comparePolicies(const Replay& chosen, const PolicyReplays& replays, const Settled& settled,
                                 const FigureSelection& selection, const Progress& progress,
                                 const PolicyComparison* earlier = nullptr);

} // namespace tideline
