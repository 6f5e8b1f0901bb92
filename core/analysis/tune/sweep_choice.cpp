#include "core/analysis/tune/sweep_choice.h"

#include <algorithm>
#include <numeric>

namespace tideline {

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
