#include "core/analysis/tune/sweep_search.h"

#include "core/analysis/stats/round_durations.h"
#include "core/analysis/tune/telling_rows.h"
#include "core/base/parallel/parallel.h"

#include <algorithm>
#include <functional>
#include <string_view>
#include <tuple>
#include <utility>

namespace tideline {

SweepSearch::SweepSearch(const Replay& zeroWait, PipelineSettings pipeline, const SweepPlan& given,
                         const CellMeter& meter, const Progress& progress)
    : log_(zeroWait.log), pipeline_(std::move(pipeline)), axes_(zeroWait, pipeline_, given), meter_(meter),
      tellingRows_(tellingRows(zeroWait)), progress_(progress) {}

void SweepSearch::replayEach(Duration delay, std::vector<Duration> graces, const Progress& progress) {
    std::erase_if(graces, [&](Duration grace) { return known_.contains({delay, grace}); });
    std::vector<SweepCell> cells(graces.size());
    if (!tellingRows_) {
        for (std::size_t i = 0; i < graces.size(); ++i)
            cells[i] = meter_.measure(replay(log_, withWaits(pipeline_, delay, graces[i]), progress),
                                      CellMeter::Detail::WhatIsLimited, progress);
    } else if (!graces.empty()) {
        PipelineSettings delayed = withWaits(pipeline_, delay, {});
        delayed.figures.clear(); // no fate depends on them
        const auto watermarked =
            std::make_shared<const WatermarkedLog>(assignWatermarks(*log_, delayed, progress, tellingRows_));
        parallelFor(graces.size(), [&](std::size_t i) {
            cells[i] = meter_.measure(
                replayKeys(log_, withWaits(delayed, delay, graces[i]), watermarked, AddedEvents::Forget, progress),
                CellMeter::Detail::WhatIsLimited, progress);
        });
    }
    for (std::size_t i = 0; i < graces.size(); ++i)
        known_[{delay, graces[i]}] = std::move(cells[i]);
}

const SweepCell& SweepSearch::cellAt(Waits waits) {
    // How many settings a search needs is not known beforehand.
    replayEach(waits.delay, {waits.grace},
               Progress([this](std::string_view, double) { progress_.report("Searching", 0, 0); }));
    return known_[waits];
}

std::vector<SweepCell> SweepSearch::cellsOf(const SweepPlan& plan) {
    std::vector<SweepCell> cells;
    const Progress within([&](std::string_view, double) {
        progress_.report("Sweeping", cells.size(), plan.delays.size() * plan.graces.size());
    });
    for (const Duration delay : plan.delays) {
        replayEach(delay, plan.graces, within);
        for (const Duration grace : plan.graces)
            cells.push_back(known_[{delay, grace}]);
    }
    return cells;
}

/// The size of the line if both its ends fail. The setting found and the one before it have been visited.
template <typename Holds>
std::size_t SweepSearch::firstWhere(std::span<const Waits> line, Holds holds) {
    const auto fails = [&](Waits waits) { return !holds(visited_.emplace_back(cellAt(waits))); };
    if (line.empty() || !fails(line.front()))
        return 0;
    if (fails(line.back()))
        return line.size();
    return static_cast<std::size_t>(std::ranges::partition_point(line.first(line.size() - 1), fails) - line.begin());
}

std::size_t SweepSearch::firstMeeting(std::span<const Waits> line, const Target& target, Limit limit) {
    return firstWhere(line, [&](const SweepCell& cell) { return meets(target, limit, cell); });
}

/// Where nothing meets the target, the last setting within the limits that a longer wait breaks shows how far the
/// others must give way.
void SweepSearch::findFurthest(const Line& line, const Target& target, bool changesMore) {
    if (cheapestVisited(target))
        return;
    firstWhere(line, [&](const SweepCell& cell) {
        return std::ranges::any_of(failedLimits(target, cell), [changesMore](Limit limit) {
            return limit != Limit::Completeness && (changesMore || limit != Limit::Changed);
        });
    });
}

std::optional<SweepCell> SweepSearch::cheapestVisited(const Target& target) const {
    std::optional<SweepCell> best;
    for (const SweepCell& cell : visited_) {
        if (meetsAll(target, cell) && (!best || isCheaper(pipeline_, target, cell, *best)))
            best = cell;
    }
    return best;
}

SweepSearch::Line SweepSearch::lineThrough(Waits waits, Duration Waits::*varied, const Target& target) const {
    Line line;
    for (const Duration step : axes_.stepsOf(varied == &Waits::grace, target))
        line.emplace_back(waits).*varied = step;
    return line;
}

void SweepSearch::searchLine(const Line& line, const Target& target) {
    const bool ofGraces = line.front().grace != line.back().grace;
    const std::size_t complete = std::min(firstMeeting(line, target, Limit::Completeness), line.size() - 1);
    if (!ofGraces && !meets(target, Limit::Changed, cellAt(line[complete])))
        firstMeeting(std::span(line).subspan(complete), target, Limit::Changed);
    findFurthest(line, target, ofGraces);
}

/// First the shortest delay + grace that is complete enough, and then the least of it that has to be delay.
void SweepSearch::searchBoth(const Target& target) {
    Line undelayed = lineThrough({}, &Waits::grace, target);
    undelayed.resize(std::min(firstMeeting(undelayed, target, Limit::Completeness) + 1, undelayed.size()));
    const Duration enough = undelayed.back().grace;

    Line splits;
    for (const Waits waits : undelayed)
        splits.push_back({waits.grace, enough - waits.grace});
    if (!meets(target, Limit::Changed, cellAt(splits.front())))
        firstMeeting(splits, target, Limit::Changed);
    if (cheapestVisited(target))
        return;
    const std::size_t tooLong =
        firstWhere(splits, [&](const SweepCell& cell) { return !meets(target, Limit::Wait, cell); });
    Line mostDelayed;
    for (const Waits waits : undelayed) {
        const Duration delay = std::min(waits.grace, splits[std::max<std::size_t>(tooLong, 1) - 1].delay);
        mostDelayed.push_back({delay, waits.grace - delay});
    }
    findFurthest(mostDelayed, target, true);
}

std::optional<SweepCell> SweepSearch::cheapest(const Target& target) {
    visited_.clear();
    const SweepPlan grid = axes_.grid(target);
    if (axes_.searchesDelays() && axes_.searchesGraces() && waitsForGrace(pipeline_, target)) {
        searchBoth(target);
    } else if (axes_.searchesDelays()) {
        for (const Duration grace : axes_.searchesGraces() ? std::vector{Duration{}} : grid.graces)
            searchLine(lineThrough({{}, grace}, &Waits::delay, target), target);
    } else if (axes_.searchesGraces()) {
        for (const Duration delay : grid.delays)
            searchLine(lineThrough({delay, {}}, &Waits::grace, target), target);
    } else {
        visited_ = cellsOf(grid);
    }
    return cheapestVisited(target);
}

RoomySetting SweepSearch::withRoom(const Target& target, const SweepCell& cheapest) {
    RoomySetting roomy{cheapest};
    const auto passes = [&target](const SweepCell& cell) { return meetsAll(target, cell); };
    for (const auto wait : {&Waits::delay, &Waits::grace}) {
        const bool ofGrace = wait == &Waits::grace;
        const Waits own{roomy.cell.delay, roomy.cell.grace};
        Line line = lineThrough(own, wait, target);
        if (ofGrace && (line.size() < 2 || !waitsForGrace(pipeline_, target)))
            break;
        const auto place = std::ranges::lower_bound(line, own) - line.begin();
        line.insert(line.begin() + place, own);
        const auto above = std::span(line).subspan(static_cast<std::size_t>(place));
        const Duration least = line[firstWhere(std::span(line).first(line.size() - above.size() + 1), passes)].*wait;
        const Duration most = above[firstWhere(above, std::not_fn(passes)) - 1].*wait;
        roomy = {roomy.cell, ofGrace, least, most};
        if (least == most)
            continue;
        // Without a limit on that wait, more than three times what is needed would only hold readers up.
        const Duration useful = ofGrace          ? target.maxFinal.value_or(Duration{})
                                : target.maxWait ? pipeline_.window.size / 10
                                                 : Duration{};
        const Duration middle = least + (std::min(most, std::max(3 * least, useful)) - least) / 2;
        const Waits best = std::ranges::min(line, {}, [&](Waits each) {
            const Duration value = each.*wait;
            const bool isRound = value > least && value < most && std::ranges::binary_search(roundDurations(), value);
            return std::pair(!isRound && middle > least, std::chrono::abs(value - middle));
        });
        if (passes(cellAt(best)))
            roomy.cell = cellAt(best);
    }
    return roomy;
}

std::optional<Relaxation> SweepSearch::firstThatWorks(const Target& target, const std::vector<SweepCell>& candidates) {
    for (const SweepCell& candidate : candidates) {
        const Target relaxed = relaxedFor(target, candidate);
        if (relaxed == target || relaxed.percent.units == 0)
            continue;
        if (const std::optional<SweepCell> found = cheapest(relaxed))
            return Relaxation{failedLimits(target, candidate), relaxed, *found};
    }
    return std::nullopt;
}

std::vector<Relaxation> SweepSearch::relaxations(const Target& target) {
    std::vector<SweepCell> tried;
    tried.reserve(known_.size());
    for (const auto& [waits, cell] : known_)
        tried.push_back(cell);
    std::vector<Relaxation> found;
    for (const Limit limit : limitsOf(target)) {
        std::vector<SweepCell> candidates = tried;
        std::erase_if(candidates,
                      [&](const SweepCell& cell) { return failedLimits(target, cell) != std::vector{limit}; });
        std::ranges::stable_sort(candidates, {}, [&](const SweepCell& cell) { return measureOf(target, limit, cell); });
        if (const std::optional<Relaxation> relaxation = firstThatWorks(target, candidates))
            found.push_back(*relaxation);
    }
    const auto keepsCompleteness = [&target](const Relaxation& way) { return way.target.percent == target.percent; };
    if (std::ranges::any_of(found, keepsCompleteness))
        return found;
    if (!found.empty())
        std::erase_if(tried, [&target](const SweepCell& cell) { return !meets(target, Limit::Completeness, cell); });
    std::ranges::stable_sort(tried, {}, [&target](const SweepCell& cell) {
        std::vector<Decimal> shortfalls;
        for (const Limit limit : failedLimits(target, cell))
            shortfalls.push_back(*measureOf(target, limit, cell));
        return std::tuple(!meets(target, Limit::Completeness, cell), shortfalls.size(), shortfalls);
    });
    if (const std::optional<Relaxation> relaxation = firstThatWorks(target, tried))
        found.push_back(*relaxation);
    return found;
}

} // namespace tideline
