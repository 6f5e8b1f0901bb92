#include "core/analysis/match/chance.h"
#include "core/analysis/match/hypotheses.h"
#include "core/analysis/match/story.h"
#include "core/settings/setting_table.h"

#include <cmath>

// When each incident of a story can have happened, and whether the rows that it gives could be a coincidence.
namespace tideline {
namespace {

using namespace std::chrono_literals;

/// For each event, whether a later one had arrived before it.
std::vector<bool> stragglersOf(const EventLog& log) {
    std::vector<bool> straggles;
    straggles.reserve(log.size());
    Instant latest = Instant::min();
    for (const Instant time : log.eventTime.values) {
        straggles.push_back(time < latest);
        latest = std::max(latest, time);
    }
    return straggles;
}

/// How many events the incident can be moved past, one way, before a row that agrees no longer does. On a long log it
/// stops early, with a number that may be too large.
std::ptrdiff_t leewayOf(const Story& story, const Incident& incident, int direction, StoryReplayer& replayer) {
    const std::ptrdiff_t room =
        direction > 0 ? replayer.log.size() - incident.at.rows : std::ptrdiff_t{incident.at.rows} - 1;
    const auto fits = [&](std::ptrdiff_t by) {
        const std::optional<Story> moved = replayer.replayed(
            withIncidentAt(story.pipeline, replayer.log, incident, replayer.arrivalNear(incident.at, by * direction)));
        return moved && moved->misfit.bitsBeyond(&story.misfit) == 0;
    };
    const auto edgeBeyond = [&](std::ptrdiff_t start) {
        std::ptrdiff_t good = start;
        std::ptrdiff_t step = 1;
        for (; start + step <= room && fits(start + step); step *= replayer.isLong() ? 16 : 4)
            good = start + step;
        std::ptrdiff_t bad = std::min(start + step, room + 1);
        for (int halvings = replayer.isLong() ? 2 : 64; bad - good > 1 && halvings > 0; --halvings) {
            const std::ptrdiff_t middle = (good + bad) / 2;
            (fits(middle) ? good : bad) = middle;
        }
        return bad - 1;
    };
    // A restart just before a straggler reopens its window, so the moments that fit have gaps.
    std::ptrdiff_t leeway = edgeBeyond(0);
    const bool hasGaps = incident.restarts() && story.pipeline.engine != Engine::Batch && !replayer.isLong();
    const std::vector<bool> straggles = hasGaps ? stragglersOf(replayer.log) : std::vector<bool>();
    while (hasGaps) {
        std::ptrdiff_t past = leeway + 1;
        while (past < room && straggles[static_cast<std::size_t>(incident.at.rows + past * direction)])
            ++past;
        if (past == leeway + 1 || !fits(past))
            break;
        leeway = edgeBeyond(past);
    }
    return leeway;
}

/// An earlier deploy under a shorter lookback rewrites the same periods, and so does a later one under a longer.
Span widenedByLookback(Span range, const Story& story, const Incident& incident, StoryReplayer& replayer) {
    const std::optional<Duration> lookback = story.pipeline.lookback;
    if (incident.kind != IncidentKind::Deploy || !lookback || lookback == endless ||
        replayer.facts.known.has("lookback") || replayer.isLong())
        return range;
    const Duration unit = std::max<Duration>(*story.pipeline.recomputeEvery, *lookback % 24h == 0s ? 24h : 1h);
    const Span own = range;
    for (const Duration step : {-unit, unit}) {
        for (Duration by = step; std::chrono::abs(by) <= 3 * unit && *lookback + by > 0s; by += step) {
            PipelineSettings pipeline = withIncidentAt(story.pipeline, replayer.log, incident, incident.at.time + by);
            pipeline.lookback = *lookback + by;
            const std::optional<Story> twin = replayer.replayed(pipeline);
            if (!twin || twin->misfit.bitsBeyond(&story.misfit) > 0)
                break;
            range = hullOf(range, {own.start + by, own.end + by});
        }
    }
    return range;
}

struct Placement {
    /// From the last moment that is known not to fit, or that fits, to the first after it that does not.
    Span range;
    std::ptrdiff_t eventsInRange = 1;
};

Placement placementOf(const Story& story, const Incident& incident, StoryReplayer& replayer) {
    const std::ptrdiff_t back = leewayOf(story, incident, -1, replayer);
    const std::ptrdiff_t on = leewayOf(story, incident, 1, replayer);
    // A batch job's runs fall between arrivals, and so may the true bound.
    const bool byRuns = story.pipeline.recomputeEvery.has_value();
    const Span range{std::min(incident.at.time, replayer.arrivalNear(incident.at, -back - (byRuns ? 1 : 0))),
                     std::max(incident.at.time, replayer.arrivalNear(incident.at, on + 1))};
    return {widenedByLookback(range, story, incident, replayer), back + on + 1};
}

/// What it uses up to choose the incident's kind and its moments, for the rows that differ without it.
double bitsOfIncident(const Story& story, const Incident& incident, const Misfit& without, Placement placement,
                      const StoryReplayer& replayer) {
    const PipelineSettings& pipeline = story.pipeline;
    // A moment has no more outcomes than the rows have events, or than its range fits into the log.
    const double events = without.eventsBeyond(story.misfit, replayer.log);
    double outcomes =
        std::min(events, static_cast<double>(replayer.log.size()) / static_cast<double>(placement.eventsInRange));
    if (incident.kind == IncidentKind::SkippedRuns) {
        const Span periods = without.periodsBeyond(story.misfit);
        const Duration reach = std::min(*pipeline.lookback, replayer.log.arrivalSpan().end - periods.end);
        outcomes = std::min(outcomes, 1 + static_cast<double>((periods.length() + reach) / *pipeline.recomputeEvery));
    }
    // Losing what came before a moment leaves a row "of the same size" for half of the moments at most.
    if (incident.kind == IncidentKind::Restart)
        outcomes = std::min(outcomes, events / 2);
    const double choices = incident.resumed > incident.at ? outcomes * (outcomes + 1) / 2 : outcomes;
    // Backfills that are each aimed at a few periods could patch up any wrong schedule.
    const double bitsOfPeriods =
        incident.starts == allTime || pipeline.backfills.size() == 1 ? 0 : std::log2(replayer.base.match.rows());
    return bitsOfKind + bitsOfPeriods + std::log2(1 + choices);
}

} // namespace

std::optional<Fit> weighed(const Story& story, double lead, std::span<const Story* const> twins,
                           StoryReplayer& replayer) {
    PipelineSettings pipeline = story.pipeline;
    double bits = 0;
    for (const Incident& incident : story.incidents) {
        const std::optional<Story> without = replayer.replayed(withoutIncident(story.pipeline, incident));
        const double earned =
            without ? without->misfit.bitsBeyond(&story.misfit) - story.misfit.bitsBeyond(&without->misfit) : 0;
        if (earned < bitsOfKind + bitsBeyondChance)
            return std::nullopt;
        const Placement placement = placementOf(story, incident, replayer);
        const double cost = bitsOfIncident(story, incident, without->misfit, placement, replayer);
        if (earned < cost + bitsBeyondChance)
            return std::nullopt;
        bits += cost;
        Span range = placement.range;
        for (const Story* twin : twins) {
            const Incident& same = twin->incidents[static_cast<std::size_t>(&incident - story.incidents.data())];
            range = hullOf(range, placementOf(*twin, same, replayer).range);
        }
        (incident.restarts()
             ? pipeline.restarts[incident.index].possible
             : pipeline.backfills[incident.index].possible) = {isoTime(range.start), isoTime(range.end)};
    }
    // They must also beat the best job without any, lest they only mend what the story's own settings spoil.
    if (!story.incidents.empty() && lead < bits + bitsBeyondChance)
        return std::nullopt;
    const Fit& base = replayer.base;
    Fit fit = replayer.tryPipeline(pipeline, base.match.searchBits + story.bits + bits);
    if (!fit.match.isBeyondChance() && !story.incidents.empty())
        return std::nullopt;
    fit.leeway.gaps =
        sameSettings(pipeline, base.replay->pipeline, {SettingGroup::Windows}) ? base.leeway.gaps : std::nullopt;
    return fit;
}

} // namespace tideline
