#pragma once

#include "core/analysis/match/history_search.h"
#include "core/analysis/match/misfit.h"

namespace tideline {

/// A job that was replayed and held against the exports. Its replay is not kept.
struct Story {
    PipelineSettings pipeline;
    Misfit misfit;
    /// Those that a search has found.
    std::vector<Incident> incidents;
    /// What the choices since the base used up, apart from the incidents' kinds and moments; see chance.h.
    double bits = 0;

    /// With what it leaves unexplained. An incident costs about what it has to earn.
    double cost() const;
    /// How many incidents it has, and how many filters.
    std::pair<std::size_t, std::size_t> complexity() const;
    /// Its engine and its kinds of incident. Stories with one outline differ only in their times.
    std::string outline() const;
};

/// An incident is one of four: a restart, a deploy, an outage or skipped runs, and a backfill.
inline constexpr double bitsOfKind = 2;

/// Makes stories of guesses, and counts the replays.
class StoryReplayer {
public:
    StoryReplayer(const Fit& itsBase, const LogFacts& itsFacts, const TryPipeline& itsTry, const Progress& itsProgress);

    /// Nothing if the engine refuses it.
    std::optional<Story> replayed(const PipelineSettings& pipeline, double bits = 0);
    bool isSpent() const { return replays_ >= limit_; }
    /// A part of the budget once more, however much is spent.
    void allowMore() { limit_ = std::max(limit_, replays_ + budget_ / 4); }
    /// Each replay is dear.
    bool isLong() const { return budget_ < 100; }
    /// That of the event which is so many after the last one by `moment`.
    Instant arrivalNear(LogMoment moment, std::ptrdiff_t by) const;

    const Fit& base;
    const LogFacts& facts;
    const EventLog& log;
    const TryPipeline& tryPipeline;
    const Progress& progress;

private:
    const std::size_t budget_;
    std::size_t limit_ = budget_;
    std::size_t replays_ = 0;
};

/// The story's fit, with a range of times for each incident. Nothing if one of them does not earn its place.
/// `lead` is how many bits more it gives than any job without them. The ranges also hold those of `twins`, which have
/// the same incidents under other schedules.
std::optional<Fit> weighed(const Story& story, double lead, std::span<const Story* const> twins,
                           StoryReplayer& replayer);

} // namespace tideline
