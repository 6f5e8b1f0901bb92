#pragma once

#include "core/analysis/tune/sweep.h"

namespace tideline {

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
