#pragma once

#include "core/base/time/time.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace tideline {

// A published value narrows a setting down to the stretches of values that would give it. The rows then vote.

/// Half-open, in microseconds: of waiting, of a session's gap, or since the epoch.
struct Stretch {
    static constexpr std::int64_t limit = std::numeric_limits<std::int64_t>::max() / 4;
    std::int64_t from = -limit;
    std::int64_t to = limit;
    bool contains(std::int64_t value) const { return from <= value && value < to; }
};

/// Ascending and apart.
using Stretches = std::vector<Stretch>;

inline std::int64_t microsOf(Instant time) {
    return time.time_since_epoch().count();
}

inline bool holds(const Stretches& stretches, Instant time) {
    return std::ranges::any_of(stretches, [time](Stretch stretch) { return stretch.contains(microsOf(time)); });
}

/// Adds one that lies after the others. It may be empty.
void extend(Stretches& stretches, Stretch next);
Stretches common(const Stretches& a, const Stretches& b);

struct Vote {
    Stretch stretch;
    std::size_t rows = 0;
};

/// The part of `allowed` that most rows agree on; the last of several.
Vote voteOn(std::span<const Stretches> rows, Stretch allowed = {});
/// A value in the stretch that people would type: a multiple of the largest unit that fits.
Duration roundValueIn(Stretch stretch);

} // namespace tideline
