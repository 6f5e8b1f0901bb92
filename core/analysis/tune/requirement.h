#pragma once

#include "core/analysis/tune/event_weight.h"
#include "core/settings/target.h"

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What is measured under one setting, and how that is judged against a Target.
namespace tideline {

/// How much of the settled answer's weight a pipeline's figures hold. An event counts once for each of its windows.
struct Completeness {
    Ratio overall;
    /// Among the days of event time, in the report zone.
    Ratio worstDay;
    Instant worstDayStart;
};

/// The parts of a Target. Each has the name of its setting.
enum class Limit : std::uint8_t { Completeness, Wait, Final, Changed, Open };
constexpr auto namesOf(Limit) {
    return std::to_array<std::string_view>({"target", "max-wait", "max-final", "max-changed", "max-open"});
}

/// Where a replay comes nearest to breaking a limit, or breaks it most.
struct WorstMoment {
    std::string key;
    /// Empty for the windows that are open at once.
    Span window;
    /// On the arrival clock.
    Instant at;
    /// The log ended while it waited.
    bool cutOff = false;
};

struct Evidence {
    std::optional<WorstMoment> worst;
    /// The windows that are below the target, too late, or ever changed.
    std::size_t failing = 0;
};

/// The replay under one setting.
struct SweepCell {
    Duration delay{};
    Duration grace{};
    std::optional<Duration> idleAfter;
    /// A batch job has it in place of a grace.
    std::optional<Duration> lookback;
    /// What windows held when the watermark passed their end, and when they became final.
    Completeness first;
    Completeness final;
    /// In the figure that the target is about.
    Ratio worstWindow;
    /// The same among the windows that start in each hour of the report zone. Only rehearsals have it.
    std::map<std::chrono::local_time<std::chrono::hours>, Ratio> worstByHour;
    /// Events that at least one window refused.
    std::size_t refused = 0;
    /// Restatements and retractions, and the most of one window.
    std::size_t corrections = 0;
    std::size_t mostChanges = 0;
    /// The longest on the arrival clock, from a window's end. A log without arrival times has none.
    std::optional<Duration> firstWait;
    std::optional<Duration> finalWait;
    /// Those that were published.
    std::size_t windows = 0;
    /// It takes longer than the rest, so a sweep counts it only for a target that limits it.
    std::optional<std::size_t> peakOpen;
    std::array<Evidence, namesOf(Limit{}).size()> evidence;

    Evidence& of(Limit limit) { return evidence[static_cast<std::size_t>(limit)]; }
    const Evidence& of(Limit limit) const { return evidence[static_cast<std::size_t>(limit)]; }
    /// Rounded up, so that only none reads as 0.
    Decimal changedPercent(int places) const {
        return Ratio{windows - of(Limit::Changed).failing, windows}.restPercent(places);
    }
};

/// `pipeline` with this delay and grace. Events that stay too late go where they went before.
PipelineSettings withWaits(PipelineSettings pipeline, Duration delay, Duration grace);
PipelineSettings withSetting(const PipelineSettings& pipeline, const SweepCell& cell);

/// Those that the target sets, which completeness always is.
std::vector<Limit> limitsOf(const Target& target);

/// The figure that the target is about, and the share of it that is judged.
const Completeness& completenessOf(const Target& target, const SweepCell& cell);
Ratio shareOf(const Target& target, const SweepCell& cell);

/// A limit and a measure on one scale, on which less is better: percent missing or changed, microseconds, or windows.
std::optional<Decimal> allowedBy(const Target& target, Limit limit);
std::optional<Decimal> measureOf(const Target& target, Limit limit, const SweepCell& cell);

/// What cannot be measured does not fail, and does not pass either: see lacksVerdict().
bool meets(const Target& target, Limit limit, const SweepCell& cell);
std::vector<Limit> failedLimits(const Target& target, const SweepCell& cell);
bool meetsAll(const Target& target, const SweepCell& cell);
/// Whether a wait is limited that the log cannot show.
bool lacksVerdict(const Target& target, const SweepCell& cell);

/// Enough decimals to tell a percentage from the target's.
int placesOf(const Target& target);
/// `target`, with each limit that the cell fails moved just far enough.
Target relaxedFor(Target target, const SweepCell& cell);

/// A looser target, and a setting that meets it.
struct Relaxation {
    std::vector<Limit> limits;
    Target target;
    SweepCell cell;
};

/// The figure that the target names. Where the pipeline has none of that name, its first sum or else its first.
/// Nothing counts events.
std::optional<std::size_t> tunedFigure(const PipelineSettings& pipeline, const Target& target);

/// Whether the figure that the target is about comes out only when the grace is over.
bool waitsForGrace(const PipelineSettings& pipeline, const Target& target);
/// How long after a window's end the watermark lets that figure come out.
Duration waitOf(const PipelineSettings& pipeline, const Target& target, const SweepCell& cell);
/// The shorter wait; among equals the more complete, and then the one that publishes first.
bool isCheaper(const PipelineSettings& pipeline, const Target& target, const SweepCell& a, const SweepCell& b);

} // namespace tideline
