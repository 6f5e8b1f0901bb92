#pragma once

#include "core/analysis/match/match.h"
#include "core/engine/settled.h"

namespace tideline {

/// What could explain a row that the replay does not give. Each part is there only if it fits the published value.
struct RowReasons {
    /// The export lacks the row.
    bool isLacking = false;
    /// No figure gives its column.
    bool isForeign = false;
    /// See ExportMatch.
    bool seemsDefinedOtherwise = false;
    /// It is exactly twice what the replay gives.
    bool isDoubled = false;
    /// The log has no event for it.
    bool noEvents = false;
    /// The log covers only a part of its period.
    bool isBeyondLog = false;
    /// The replay showed that value from then on, for a while.
    std::optional<Instant> shownAt;
    /// It is what the whole log gives, with or without the events that repeat an id.
    bool isSettledValue = false;
    /// The events that repeat an id are worth the difference.
    std::size_t repeats = 0;
    /// So is this one event.
    std::optional<Row> event;
    /// So are this many that lie exactly on an edge of the period.
    std::size_t onEdge = 0;
    /// The difference, if it is an amount that someone would type.
    std::optional<Decimal> roundAmount;
    /// The sentence of an incident that would give it.
    std::string_view incident;
    /// It is more than all the log's events give.
    bool exceedsLog = false;
    /// Nothing at all arrived for that stretch of the period, which is far longer than any other silence.
    std::optional<Span> silence;
};

RowReasons reasonsFor(const ExportMatch& match, const MatchedRow& row, std::size_t figure, const Replay& replay,
                      const Settled& settled, const Progress& progress);

} // namespace tideline
