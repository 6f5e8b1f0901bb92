#pragma once

#include "core/base/in_order.h"
#include "core/base/memory.h"
#include "core/base/time.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace tideline {

/// A number that sorts as the instant does.
constexpr std::uint64_t rankOf(Instant time) {
    return static_cast<std::uint64_t>(time.time_since_epoch().count()) ^ (std::uint64_t{1} << 63U);
}

namespace radix {

inline constexpr std::size_t mostBuckets = 1024;
inline constexpr std::size_t fewItems = 24;

/// Copies the items to `into`, in buckets of ascending rank. Gives the buckets' bounds, or none if all ranks are equal.
template <typename T, typename Rank>
std::vector<std::size_t> distribute(std::span<const T> items, std::span<T> into, const Rank& rank) {
    std::uint64_t least = rank(items.front());
    std::uint64_t greatest = least;
    for (const T& item : items) {
        least = std::min<std::uint64_t>(least, rank(item));
        greatest = std::max<std::uint64_t>(greatest, rank(item));
    }
    if (least == greatest)
        return {};
    const auto bits = static_cast<int>(std::bit_width(std::clamp<std::size_t>(items.size() / 2, 2, mostBuckets - 1)));
    const auto shift = static_cast<unsigned>(std::max(static_cast<int>(std::bit_width(greatest - least)) - bits, 0));
    std::vector<std::size_t> bounds(((greatest - least) >> shift) + 3);
    for (const T& item : items)
        ++bounds[((rank(item) - least) >> shift) + 2];
    std::partial_sum(bounds.begin(), bounds.end(), bounds.begin());
    for (const T& item : items)
        into[bounds[((rank(item) - least) >> shift) + 1]++] = item;
    bounds.pop_back();
    return bounds;
}

template <typename T, typename Rank, typename Less>
void sortWithin(std::span<T> items, std::span<T> spare, const Rank& rank, const Less& less) {
    const auto bounds = items.size() <= fewItems ? std::vector<std::size_t>() : distribute<T>(items, spare, rank);
    if (bounds.empty()) {
        if (!std::is_sorted(items.begin(), items.end(), less))
            std::sort(items.begin(), items.end(), less);
        return;
    }
    std::copy_n(spare.begin(), items.size(), items.begin());
    for (std::size_t i = 1; i < bounds.size(); ++i) {
        if (const std::size_t count = bounds[i] - bounds[i - 1]; count > 1)
            sortWithin(items.subspan(bounds[i - 1], count), spare, rank, less);
    }
}

} // namespace radix

/// Sorts by `less`, which must tell any two items apart, on all threads. `rank` gives a 64-bit number that never
/// descends along that order; the more it tells apart, the less is compared.
template <typename T, typename Rank, typename Less = std::less<T>>
void radixSort(std::vector<T>& items, const Rank& rank, const Less& less = {}) {
    if (std::is_sorted(items.begin(), items.end(), less))
        return;
    requireMemory(items.size() * sizeof(T), "sorting");
    std::vector<T> spare = largeVector<T>(items.size());
    const bool large = items.size() > taskSize(1U << 15U);
    const auto bounds = large ? radix::distribute<T>(items, spare, rank) : std::vector<std::size_t>();
    if (bounds.empty()) {
        radix::sortWithin<T>(items, spare, rank, less);
        return;
    }
    std::swap(items, spare);
    parallelFor(bounds.size() - 1, [&](std::size_t i) {
        const std::size_t count = bounds[i + 1] - bounds[i];
        radix::sortWithin(std::span(items).subspan(bounds[i], count), std::span(spare).subspan(bounds[i], count), rank,
                          less);
    });
}

} // namespace tideline
