#pragma once

#include "core/analysis/tune/lateness.h"
#include "core/analysis/tune/requirement.h"

#include <memory>

namespace tideline {

inline constexpr std::size_t maxSweepSteps = 40;

struct SweepPlan {
    /// Whose completeness is measured; nothing counts events.
    std::optional<std::size_t> figure;
    /// Left empty, values that cover the log's lateness, with the pipeline's own and those that the search found.
    std::vector<Duration> delays;
    std::vector<Duration> graces;

    bool operator==(const SweepPlan&) const = default;
};

/// A setting that meets the target, away from where it would stop doing so.
struct RoomySetting {
    SweepCell cell;
    /// Which of its waits has the room: the grace, or else the delay. These two values of it meet the target too.
    bool ofGrace = false;
    Duration least{};
    Duration most{};
};

struct Sweep {
    PipelineSettings pipeline;
    /// With both lists filled in, ascending.
    SweepPlan plan;
    Target target;
    /// The decimal places of the weights.
    int scale = 0;
    std::size_t days = 0;
    Span arrivals;
    Lateness lateness;
    /// By delay, then by grace. All have one idle timeout, which need not be the pipeline's.
    std::vector<SweepCell> cells;
    /// The pipeline's own setting, which lists that were given may lack.
    SweepCell own;
    std::optional<RoomySetting> recommended;
    /// If no cell meets the target: the ways to loosen it, of which any one is enough.
    std::vector<Relaxation> relaxations;

    /// The index of that cell, if the sweep has it.
    std::optional<std::size_t> find(Duration delay, Duration grace) const;
};

/// Reads "0, 30s, 5m". Throws Error.
std::vector<Duration> parseSteps(std::string_view text);

/// Those worth trying under these limits, longest first. None where no partition can hold the watermark back.
std::vector<Duration> idleTimeoutsFor(const EventLog& log, const PipelineSettings& pipeline, const Target& target);

/// Searches for the cheapest setting that meets the target, and for one with room. Replays the log under every pair of
/// a grid that holds both. Throws Error, also for a pair that the engine does not have.
Sweep sweep(const std::shared_ptr<const EventLog>& log, const PipelineSettings& pipeline, const SweepPlan& plan,
            const Target& target, const Progress& progress);

/// Cells of a sweep, by their index.
struct SweepChoice {
    /// Of those that meet every limit.
    std::optional<std::size_t> cheapest;
    /// The one with room, or else the cheapest.
    std::optional<std::size_t> recommended;
    /// The one that meets them with the fewest corrections, if that is fewer than the cheapest has.
    std::optional<std::size_t> calmest;
    /// By waiting time, among those that meet the other limits: each more complete than all that wait no longer.
    std::vector<std::size_t> tradeOffs;
};

SweepChoice choose(const Sweep& sweep);

} // namespace tideline
