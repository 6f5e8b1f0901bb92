#include "core/analysis/tune/sweep.h"

#include "core/analysis/stats/round_durations.h"
#include "core/analysis/tune/sweep_search.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/time/duration_text.h"
#include "core/settings/engines.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace tideline {
namespace {

/// Overlapping windows multiply a log, and a sweep multiplies it again.
void requireProportionateSweep(const EventLog& log, const PipelineSettings& pipeline, const SweepPlan& plan) {
    constexpr std::size_t replaysOfASearch = 150;
    const std::size_t listed = plan.delays.size() * plan.graces.size();
    const std::size_t pairs =
        log.size() * pipeline.window.maxWindowsPerEvent() * (listed > 0 ? listed : replaysOfASearch);
    if (const std::size_t limit = 200'000'000 + 4000 * std::size_t{log.size()}; pairs > limit)
        throw Error(fmt::format("a sweep of --window {} would put an event into a window {} times, and the limit for a "
                                "log of {} is {}; name a few --delays and --graces, or let windows overlap less",
                                toString(pipeline.window), grouped(pairs), counted(log.size(), "event"),
                                grouped(limit)));
}

} // namespace

std::optional<std::size_t> Sweep::find(Duration delay, Duration grace) const {
    const auto found =
        std::ranges::find_if(cells, [=](auto& cell) { return cell.delay == delay && cell.grace == grace; });
    return found == cells.end() ? std::nullopt : std::optional(found - cells.begin());
}

std::vector<Duration> parseSteps(std::string_view text) {
    std::vector<Duration> steps;
    for (const std::string& part : splitTrimmed(text, ',')) {
        if (!part.empty())
            steps.push_back(parseDuration(part));
    }
    if (steps.size() > maxSweepSteps)
        throw Error(fmt::format("a sweep takes at most {0} delays and {0} graces", maxSweepSteps));
    return steps;
}

std::vector<Duration> idleTimeoutsFor(const EventLog& log, const PipelineSettings& pipeline, const Target& target) {
    const Duration limit = std::min(target.maxWait.value_or(endless), target.maxFinal.value_or(endless));
    std::vector<Duration> timeouts;
    if (limit == endless || log.partitions.distinct() + pipeline.partitions.size() < 2 ||
        !pipeline.waitsForPartitions() || !termOf(pipeline.engine, "idle-after").lack.empty())
        return timeouts;
    // The longer the safer, since a partition that is passed has its next events late.
    for (const int part : {3, 15}) {
        const auto above = std::ranges::upper_bound(roundDurations(), limit / part);
        if (above != roundDurations().begin() && *(above - 1) < pipeline.idleAfter.value_or(endless))
            timeouts.push_back(*(above - 1));
    }
    return timeouts;
}

Sweep sweep(const std::shared_ptr<const EventLog>& log, const PipelineSettings& pipeline, const SweepPlan& plan,
            const Target& target, const Progress& progress) {
    requireProportionateSweep(*log, pipeline, plan);
    const Replay zeroWait = replay(log, withWaits(pipeline, {}, {}), progress);
    const CellMeter meter(zeroWait, target, plan.figure, progress);
    auto search = std::make_unique<SweepSearch>(zeroWait, pipeline, plan, meter, progress);
    Sweep result{.pipeline = pipeline,
                 .target = target,
                 .scale = meter.eventWeight().scale(),
                 .days = meter.days(),
                 .arrivals = log->arrivalSpan(),
                 .lateness = latenessOf(*log, *zeroWait.watermarked, meter.eventWeight(), progress),
                 .own = search->cellAt({pipeline.delay, pipeline.graceInForce()})};
    std::optional<SweepCell> cheapest = search->cheapest(target);
    PipelineSettings passing = pipeline;
    for (const Duration timeout : idleTimeoutsFor(*log, pipeline, target)) {
        if (cheapest || !(search->axes().searchesDelays() || search->axes().searchesGraces()))
            break;
        passing.idleAfter = timeout;
        auto other = std::make_unique<SweepSearch>(replay(log, withWaits(passing, {}, {}), progress), passing, plan,
                                                   meter, progress);
        // With no delay and no grace, only the watermark holds a figure back.
        if (other->cellAt({}).firstWait >= search->cellAt({}).firstWait)
            continue;
        search = std::move(other);
        cheapest = search->cheapest(target);
    }
    std::vector<SweepCell> shown;
    if (cheapest) {
        result.recommended = search->withRoom(target, *cheapest);
        shown = {*cheapest, result.recommended->cell};
    }
    result.plan = search->axes().grid(target, shown);
    result.cells = search->cellsOf(result.plan);
    if (std::ranges::none_of(result.cells, [&target](const SweepCell& cell) { return meetsAll(target, cell); }))
        result.relaxations = search->relaxations(target);
    return result;
}

SweepChoice choose(const Sweep& sweep) {
    const Target& target = sweep.target;
    const auto completeness = [&](std::size_t index) { return shareOf(target, sweep.cells[index]).percent(12).units; };
    std::vector<std::size_t> order(sweep.cells.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, [&](std::size_t a, std::size_t b) {
        return isCheaper(sweep.pipeline, target, sweep.cells[a], sweep.cells[b]);
    });

    SweepChoice choice;
    for (const std::size_t index : order) {
        const std::vector<Limit> failed = failedLimits(target, sweep.cells[index]);
        if (!failed.empty() && failed != std::vector{Limit::Completeness})
            continue;
        if (choice.tradeOffs.empty() || completeness(index) > completeness(choice.tradeOffs.back()))
            choice.tradeOffs.push_back(index);
        if (!failed.empty())
            continue;
        if (!choice.cheapest)
            choice.cheapest = index;
        else if (sweep.cells[index].corrections < sweep.cells[choice.calmest.value_or(*choice.cheapest)].corrections)
            choice.calmest = index;
    }
    const std::optional<RoomySetting>& roomy = sweep.recommended;
    choice.recommended = roomy ? sweep.find(roomy->cell.delay, roomy->cell.grace) : choice.cheapest;
    return choice;
}

} // namespace tideline
