#pragma once

#include "core/analysis/consumer/figure_selection.h"
#include "core/analysis/explain/explanation.h"
#include "core/engine/settled.h"

namespace tideline {

/// A column's value that sets some events apart from the others.
struct Pattern {
    std::string column;
    std::string value;
    /// How many of those that were looked at have it.
    std::size_t events = 0;
    std::size_t among = 0;
    std::size_t otherEvents = 0;
    std::size_t amongOthers = 0;
    /// The column holds people or ids, not kinds of event, so a stakeholder is not shown its value.
    bool identifies = false;
};

/// What the events behind a cause have in common. Each part is there only if it stands out.
struct CauseProfile {
    std::optional<Pattern> pattern;
    /// The middle of their arrivals, if nearly all came at about that time.
    std::optional<Instant> burst;
    /// When nearly all of them happened.
    Span happened;
};

/// The events of the settled answer that a selection covers, without withdrawals. Where windows overlap, an event
/// is there once unless it is wanted `forEachWindow`.
std::vector<Row> eventsOf(const Replay& replay, const Settled& settled, const FigureSelection& selection,
                          bool forEachWindow = false);

/// Events as they are compared for a pattern. An amendment stands for the version before it, or else its new status
/// would always be the pattern.
class Population {
public:
    Population(const EventLog& log, std::vector<Row> events);

    /// An even spread of at most `most` of those that are not among `others`, ascending.
    std::vector<Row> sample(std::size_t most, const Population* others = nullptr) const;

private:
    /// Ascending, each once.
    std::vector<Row> versions_;
};

/// Searches every column but times, ids, keys and those that define versions. `all` may include `events`.
std::optional<Pattern> findPattern(const EventLog& log, std::vector<Row> events, const Population& all,
                                   const Progress& progress);

CauseProfile profileOf(const EventLog& log, const Cause& cause, const Population& all, const Progress& progress);

/// The log's columns, and any JSON fields that these rows have beyond them.
std::vector<std::string> columnsOf(const EventLog& log, std::span<const Row> rows);

} // namespace tideline
