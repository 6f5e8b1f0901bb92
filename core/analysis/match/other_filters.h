#pragma once

#include "core/analysis/match/row_evidence.h"

namespace tideline {

/// Another value of the filter or of `dedupe`. It only adds events or takes them away, so sums can tell what it does.
struct OtherFilter {
    /// What becomes of an event that the setting stops: Fate::Unselected or Fate::Duplicate.
    Fate stopped = Fate::Unselected;
    std::string value;
    std::function<bool(Row)> passes;
    /// What its choice uses up; see chance.h.
    double bits = 0;

    std::string setting() const { return stopped == Fate::Unselected ? "select" : "dedupe"; }
    /// Whether it would let an event through to which the settings of an epoch gave that fate.
    bool admits(const Replay& replay, Row event, Fate fate, std::size_t epoch) const;
    /// Like Evidence::cutoffsOf(), with this in place of the epoch's own value.
    Stretches cutoffsOf(const Replay& replay, const RowEvidence& row, std::size_t epoch) const;
};

std::vector<OtherFilter> otherFiltersOf(const Evidence& evidence);

} // namespace tideline
