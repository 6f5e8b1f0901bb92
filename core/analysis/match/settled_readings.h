#pragma once

#include "core/analysis/consumer/figure_selection.h"
#include "core/analysis/consumer/series.h"
#include "core/engine/replay.h"
#include "core/engine/settled.h"

namespace tideline {

/// What all events of a log give for a selection, whatever production does with repeats.
struct SettledReadings {
    /// The settled value with each retry counted once.
    std::optional<Decimal> value;
    /// The retries that the pipeline counts towards it, ascending.
    std::vector<Row> retries;
    /// Ids whose rows differ in more than their arrival. It is 0 if that makes no difference to the value.
    std::size_t unlikeIds = 0;
    /// The value if only the first row of each id counts, and if only the last does.
    std::optional<Decimal> byFirstRows;
    std::optional<Decimal> byLastRows;
    /// Rows that look like repeats, in a log that names no id to tell.
    std::size_t suspects = 0;
    /// Unreadable rows that could belong to it.
    std::size_t unreadable = 0;

    bool isCertain() const { return unlikeIds == 0 && suspects == 0 && unreadable == 0; }
};

struct ExplainCache;
/// The search for `suspects` reads the log again, so it is made only if `seeksSuspects`.
SettledReadings readingsOf(ExplainCache& cache, const FigureSelection& selection, bool seeksSuspects,
                           const Progress& progress);

/// How that value built up as its events arrived, in some hundred steps. Where events have no share of their own, it is
/// the value throughout.
StepSeries arrivedSeries(const Replay& replay, const Settled& settled, const FigureSelection& selection,
                         const SettledReadings& readings);

} // namespace tideline
