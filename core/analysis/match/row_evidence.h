#pragma once

#include "core/analysis/match/log_facts.h"
#include "core/analysis/match/match.h"
#include "core/analysis/match/stretches.h"

#include <functional>

namespace tideline {

/// One row of an export, with the events that could be in it.
struct RowEvidence {
    /// A count or a sum, in which each event has its own share.
    struct Sum {
        FigureSelection selection;
        double shown = 0;
        double replayed = 0;
        /// How far the export may have rounded it.
        double tolerance = 0;
        /// The share of each of the row's events.
        std::vector<double> worths;
    };
    struct Event {
        Row row;
        /// The replay has it in the row.
        bool counted = false;
    };

    const ExportMatch* taken = nullptr;
    const MatchedRow* row = nullptr;
    bool differs = false;
    /// The one that tells most comes first.
    std::vector<Sum> sums;
    /// All of its key and period that had arrived, whatever became of them. Ascending.
    std::vector<Event> events;

    void add(Event event, const Replay& replay);
};

/// What a hypothesis is tested on: the rows that a replay does not give, and a sample of those that it does.
struct Evidence {
    /// The replay must have kept its added events. Without `facts`, nothing is tried that needs other columns.
    Evidence(const Replay& ofReplay, const Match& match, const LogFacts* itsFacts, const Progress& progress);
    /// One row alone.
    Evidence(const Replay& ofReplay, const ExportMatch& taken, const MatchedRow& row, const Progress& progress);

    const EventLog& log() const { return *replay.log; }
    bool isKnown(std::string_view setting) const { return facts && facts->known.has(setting); }
    bool hasSums() const { return !differing.empty() && !differing.front().sums.empty(); }
    /// The arrival times up to which a query with an epoch's settings gives the row.
    Stretches cutoffsOf(const RowEvidence& row, std::size_t epoch) const;
    /// The last run of a scheduled job that wrote the row before its export. Null if there is none.
    const JobRun* lastRunOn(const RowEvidence& row) const;
    /// A few moments in a stretch of the arrival clock, within the log.
    std::vector<Instant> momentsIn(Stretch stretch) const;
    /// Where no sum points to a moment: some that lie evenly among the events of the rows that differ.
    std::vector<Instant> spreadMoments(std::size_t count) const;

    const Replay& replay;
    const LogFacts* facts = nullptr;
    /// The facts' log has the replay's rows, so that their filters apply.
    bool sharesRows = false;
    std::vector<RowEvidence> differing;
    std::vector<RowEvidence> agreeing;

private:
    void findEvents(const Progress& progress);
};

/// The running totals of some of a row's events. Most incidents add or take away the events of one stretch of time, so
/// these tell which stretches would give the row.
class RunningSums {
public:
    /// What the events are to come to: the row's values, or what the replay lacks of them.
    enum class Goal : std::uint8_t { Shown, Difference };
    /// 1 to add an event, -1 to take it away, and 0 to pass it over.
    using Sign = std::function<int(const RowEvidence::Event&)>;
    using Order = std::function<std::int64_t(Row)>;

    /// Without `order` the events go by their arrival.
    RunningSums(const Replay& replay, const RowEvidence& row, Goal goal, const Sign& sign, const Order& order = {});

    /// Each `end` for which the events in (start, end] give the goal.
    Stretches endsFrom(std::int64_t start = -Stretch::limit) const;
    /// Each `start` for which all the events after it do.
    Stretches starts() const;
    /// Ascending.
    const std::vector<std::int64_t>& places() const { return places_; }

private:
    bool gives(std::size_t first, std::size_t end) const;
    /// The cuts that leave `count` events before them.
    Stretch cutAfter(std::size_t count) const;

    std::vector<std::int64_t> places_;
    /// For each sum: its goal, its tolerance, and its total over the first so many events.
    std::vector<double> goals_;
    std::vector<double> tolerances_;
    std::vector<std::vector<double>> totals_;
    /// The first sum's totals with their counts, ascending. It is made when it is first needed.
    mutable std::vector<std::pair<double, std::size_t>> byTotal_;
};

/// The stretch that most rows agree on, then the one that most of the others do, and so on.
std::vector<Vote> leadingVotes(std::vector<Stretches> rows, std::size_t most, Stretch allowed = {});

} // namespace tideline
