#include "core/analysis/tune/sweep_axes.h"

#include "core/analysis/stats/delays.h"
#include "core/analysis/stats/round_durations.h"
#include "core/base/error.h"
#include "core/engine/window/trigger.h"
#include "core/engine/window/window_assigner.h"
#include "core/settings/engines.h"
#include "core/settings/scenario.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace tideline {
namespace {

constexpr std::size_t defaultSteps = 10;

std::vector<Duration> neededWaits(const Replay& zeroWait) {
    const PipelineSettings& pipeline = zeroWait.pipeline;
    WindowAssigner assigner(pipeline);
    const Trigger trigger(pipeline);
    std::vector<Duration> waits;
    for (Row row; row.index < zeroWait.log->size(); ++row.index) {
        if (!isRefused(zeroWait.fates[row]) && zeroWait.fates[row] != Fate::PartlyLate)
            continue;
        const Instant time = zeroWait.log->eventTime[row];
        Instant closes = trigger.judgesEventTime() ? time : Instant::max();
        assigner.forEachWindow(time, [&closes](Span span) { closes = std::min(closes, span.end); });
        waits.push_back(std::max(zeroWait.watermarks().metBy(row), closes) - closes);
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

std::vector<Duration> finiteSteps(std::vector<Duration> steps) {
    std::erase_if(steps, [](Duration step) { return step >= endless; });
    sortSteps(steps);
    return steps;
}

/// Puts `wanted` in the place of the step nearest to it, but keeps zero, the longest and `kept`, which it joins.
void includeStep(Duration wanted, std::vector<Duration>& kept, std::vector<Duration>& steps) {
    kept.push_back(wanted);
    if (std::ranges::count(steps, wanted) > 0)
        return;
    const auto distance = [wanted, &kept](Duration step) {
        return std::pair(std::ranges::count(kept, step) > 0,
                         std::abs(std::log(static_cast<double>(step.count()) / static_cast<double>(wanted.count()))));
    };
    if (steps.size() < defaultSteps)
        steps.push_back(wanted);
    else
        *std::ranges::min_element(steps.begin() + 1, steps.end() - 1, {}, distance) = wanted;
    sortSteps(steps);
}

Duration roundBeyond(Duration duration) {
    const auto round = std::ranges::upper_bound(roundDurations(), duration);
    return round == roundDurations().end() ? roundedAbove(duration) : *round;
}

/// Zero, round values from `low` to beyond `high`, and one beyond `longest` if that is more.
std::vector<Duration> usualLadder(Duration low, Duration high, Duration longest) {
    std::vector<Duration> steps = roundLadder(low, high, defaultSteps - 1);
    if (steps.back() <= longest) {
        steps = roundLadder(low, high, defaultSteps - 2);
        steps.push_back(roundBeyond(longest));
    }
    steps.insert(steps.begin(), Duration{});
    return steps;
}

} // namespace

SweepAxes::SweepAxes(const Replay& zeroWait, const PipelineSettings& pipeline, SweepPlan given)
    : pipeline_(pipeline), given_(std::move(given)), needed_(neededWaits(zeroWait)) {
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
        return usualLadder(low, high, needed_.back());
    // A delay holds every figure back, so events that are later than anyone would wait are left to the grace.
    if (target.maxWait)
        high = std::min(high, *target.maxWait);
    else if (!target.firstFigure)
        high = std::min(high, std::max<Duration>(pipeline_.window.size, std::chrono::minutes(1)) - Duration(1));
    return usualLadder(std::min(low, high), high, {});
}

SweepPlan SweepAxes::grid(const Target& target, const std::vector<SweepCell>& found) const {
    SweepPlan plan = given_;
    if (std::vector<Duration> kept; searchesDelays()) {
        plan.delays = usualDelays(target);
        includeStep(pipeline_.delay, kept, plan.delays);
        for (const SweepCell& cell : found)
            includeStep(cell.delay, kept, plan.delays);
    }
    if (std::vector<Duration> kept; searchesGraces()) {
        plan.graces = usualLadder(percentile(needed_, 10), percentile(needed_, 99), needed_.back());
        includeStep(pipeline_.graceInForce(), kept, plan.graces);
        for (const SweepCell& cell : found)
            includeStep(cell.grace, kept, plan.graces);
    }
    return plan;
}

std::vector<Duration> SweepAxes::fineSteps(const Target& target) const {
    const Duration limit = std::max(target.maxWait, target.maxFinal).value_or(endless);
    const Duration longest = std::max(roundBeyond(needed_.back()), limit == endless ? Duration{} : limit);
    std::vector<Duration> steps{longest};
    for (Duration step{}; step < longest; step += fineStepAt(step))
        steps.push_back(step);
    return finiteSteps(std::move(steps));
}

std::vector<Duration> SweepAxes::stepsOf(bool graces, const Target& target) const {
    const std::vector<Duration>& given = graces ? given_.graces : given_.delays;
    return given.empty() ? fineSteps(target) : given;
}

std::vector<Duration> SweepAxes::fineTotals(const Target& target) const {
    std::vector<Duration> steps = fineSteps(target);
    const SweepPlan plan = grid(target);
    for (const Duration delay : plan.delays) {
        for (const Duration grace : plan.graces)
            steps.push_back(delay + grace);
    }
    return finiteSteps(std::move(steps));
}

} // namespace tideline
