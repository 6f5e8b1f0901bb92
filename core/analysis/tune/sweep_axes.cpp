#include "core/analysis/tune/sweep_axes.h"

#include "core/analysis/stats/delays.h"
#include "core/analysis/stats/round_durations.h"
#include "core/base/error.h"
#include "core/engine/window/window_assigner.h"
#include "core/settings/engines.h"
#include "core/settings/scenario.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tideline {
namespace {

std::vector<Duration> neededWaits(const Replay& zeroWait) {
    const PipelineSettings& pipeline = zeroWait.pipeline;
    WindowAssigner assigner(pipeline);
    std::vector<Duration> waits;
    for (Row row; row.index < zeroWait.log->size(); ++row.index) {
        if (!isRefused(zeroWait.fates[row]) && zeroWait.fates[row] != Fate::PartlyLate)
            continue;
        const Instant time = zeroWait.log->eventTime[row];
        const Judgement judged = zeroWait.judgementOf(row);
        Instant closes = judged.epoch.trigger.judgesEventTime() ? time : Instant::max();
        assigner.forEachWindow(time, [&closes](Span span) { closes = std::min(closes, span.end); });
        waits.push_back(std::max(judged.watermark, closes) - closes);
    }
    std::ranges::sort(waits);
    return waits;
}

bool engineHas(const PipelineSettings& pipeline, std::string_view setting) {
    return termOf(pipeline.engine, setting).lack.empty();
}

void sortSteps(std::vector<Duration>& steps) {
    std::ranges::sort(steps);
    steps.erase(std::unique(steps.begin(), steps.end()), steps.end());
}

Duration roundBeyond(Duration duration) {
    const auto round = std::ranges::upper_bound(roundDurations(), duration);
    return round == roundDurations().end() ? roundedAbove(duration) : *round;
}

/// Zero, round values from `low` to beyond `high`, and one beyond `longest` if that is more.
std::vector<Duration> usualLadder(Duration low, Duration high, Duration longest, std::size_t count) {
    std::vector<Duration> steps = roundLadder(low, high, count);
    if (steps.back() <= longest)
        steps.push_back(roundBeyond(longest));
    steps.insert(steps.begin(), Duration{});
    return steps;
}

} // namespace

SweepAxes::SweepAxes(const Replay& zeroWait, const PipelineSettings& pipeline, SweepPlan given)
    : pipeline_(pipeline), given_(std::move(given)), needed_(neededWaits(zeroWait)),
      roundSteps_(zeroWait.log->size() > 250'000 ? 4 : 8) {
    if (needed_.empty())
        needed_ = {std::chrono::seconds(59)};
    for (const auto& [name, steps] : {std::pair("delay", &given_.delays), std::pair("grace", &given_.graces)}) {
        sortSteps(*steps);
        if (engineHas(pipeline, name))
            continue;
        if (!steps->empty() && steps->back() > Duration::zero())
            throw Error(fmt::format("{0} has no {1}, so leave the {1}s to try empty", titleOf(pipeline.engine), name));
        *steps = {Duration{}};
    }
    const SweepPlan widest = grid({});
    validate(withWaits(pipeline, widest.delays.back(), widest.graces.back()));
}

std::vector<Duration> SweepAxes::usualDelays(const Target& target) const {
    const Duration low = percentile(needed_, 1);
    Duration high = percentile(needed_, 90);
    if (!engineHas(pipeline_, "grace"))
        return usualLadder(low, high, needed_.back(), roundSteps_);
    // A delay holds every figure back, so events that are later than anyone would wait are left to the grace.
    if (target.maxWait)
        high = std::min(high, *target.maxWait);
    else if (!target.firstFigure)
        high = std::min(high, std::max<Duration>(pipeline_.window.size, std::chrono::minutes(1)) - Duration(1));
    return usualLadder(std::min(low, high), high, {}, roundSteps_);
}

SweepPlan SweepAxes::grid(const Target& target, std::vector<SweepCell> found) const {
    SweepPlan plan{given_.figure, usualDelays(target),
                   usualLadder(percentile(needed_, 10), percentile(needed_, 99), needed_.back(), roundSteps_)};
    found.push_back({.delay = pipeline_.delay, .grace = pipeline_.graceInForce()});
    for (const SweepCell& cell : found) {
        plan.delays.push_back(cell.delay);
        plan.graces.push_back(cell.grace);
    }
    sortSteps(plan.delays);
    sortSteps(plan.graces);
    return {plan.figure, searchesDelays() ? plan.delays : given_.delays,
            searchesGraces() ? plan.graces : given_.graces};
}

std::vector<Duration> SweepAxes::stepsOf(bool graces, const Target& target) const {
    std::vector<Duration> steps = graces ? given_.graces : given_.delays;
    if (!steps.empty())
        return steps;
    const Duration limit = std::max(target.maxWait, target.maxFinal).value_or(endless);
    const Duration longest = std::max(roundBeyond(needed_.back()), limit == endless ? Duration{} : limit);
    for (Duration step{}; step < longest; step += fineStepAt(step))
        steps.push_back(step);
    steps.push_back(longest);
    return steps;
}

} // namespace tideline
