#pragma once

#include "core/base/parallel/memory.h"
#include "core/base/parallel/parallel.h"
#include "core/base/time/time.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace tideline {

/// A number that sorts as the instant does.
constexpr std::uint64_t rankOf(Instant time) {
    return static_cast<std::uint64_t>(time.time_since_epoch().count()) ^ (std::uint64_t{1} << 63U);
}

/// For items that are usually in order already.
template <typename T, typename Less = std::less<T>>
void sortUnlessSorted(std::span<T> items, const Less& less = {}) {
    if (!std::is_sorted(items.begin(), items.end(), less))
        std::sort(items.begin(), items.end(), less);
}

namespace radix {

inline constexpr std::size_t maxBuckets = 1024;
inline constexpr std::size_t fewItems = 24;

/// Ranges of rank of one width that cover some items.
struct Buckets {
    std::uint64_t minimum = 0;
    unsigned shift = 0;
    /// Where each would start in the sorted items, and the last one end. Empty if all ranks are equal.
    std::vector<std::size_t> bounds;

    std::size_t of(std::uint64_t rank) const { return (rank - minimum) >> shift; }
};

template <typename T, typename Rank>
Buckets bucketsFor(std::span<T> items, const Rank& rank) {
    std::uint64_t minimum = rank(items.front());
    std::uint64_t maximum = minimum;
    for (const T& item : items) {
        minimum = std::min<std::uint64_t>(minimum, rank(item));
        maximum = std::max<std::uint64_t>(maximum, rank(item));
    }
    if (minimum == maximum)
        return {};
    const auto bits = static_cast<int>(std::bit_width(std::clamp<std::size_t>(items.size() / 2, 2, maxBuckets - 1)));
    const auto shift = static_cast<unsigned>(std::max(static_cast<int>(std::bit_width(maximum - minimum)) - bits, 0));
    std::vector<std::size_t> bounds(((maximum - minimum) >> shift) + 2);
    for (const T& item : items)
        ++bounds[((rank(item) - minimum) >> shift) + 1];
    std::partial_sum(bounds.begin(), bounds.end(), bounds.begin());
    return {minimum, shift, std::move(bounds)};
}

/// Swaps each item into its bucket. Going round all buckets in turn keeps one swap from waiting for the one before.
template <typename T, typename Rank>
void distributeInPlace(std::span<T> items, const Buckets& buckets, const Rank& rank) {
    std::vector<std::size_t> next(buckets.bounds.begin(), buckets.bounds.end() - 1);
    for (bool swapped = true; std::exchange(swapped, false);) {
        for (std::size_t bucket = 0; bucket < next.size(); ++bucket) {
            for (std::size_t i = next[bucket]; i < buckets.bounds[bucket + 1]; ++i) {
                std::swap(items[i], items[next[buckets.of(rank(items[i]))]++]);
                swapped = true;
            }
        }
    }
}

template <typename T, typename Rank, typename Less>
void sortWithin(std::span<T> items, std::span<T> spare, const Rank& rank, const Less& less) {
    Buckets buckets = items.size() <= fewItems ? Buckets() : bucketsFor(items, rank);
    if (buckets.bounds.empty()) {
        sortUnlessSorted(items, less);
        return;
    }
    // Each bound moves on to the end of its bucket.
    for (const T& item : items)
        spare[buckets.bounds[buckets.of(rank(item))]++] = item;
    std::copy_n(spare.begin(), items.size(), items.begin());
    std::size_t first = 0;
    for (const std::size_t end : buckets.bounds) {
        if (end - first > 1)
            sortWithin(items.subspan(first, end - first), spare, rank, less);
        first = end;
    }
}

/// Needs spare room only for parts that fit the cache.
template <typename T, typename Rank, typename Less>
void sortLarge(std::span<T> items, const Rank& rank, const Less& less) {
    if (items.size() <= std::max(taskSize(1U << 15U), fewItems)) {
        std::vector<T> spare(items.size());
        sortWithin<T>(items, spare, rank, less);
        return;
    }
    const Buckets buckets = bucketsFor(items, rank);
    if (buckets.bounds.empty()) {
        sortUnlessSorted(items, less);
        return;
    }
    distributeInPlace(items, buckets, rank);
    const std::vector<std::size_t>& bounds = buckets.bounds;
    parallelFor(bounds.size() - 1,
                [&](std::size_t i) { sortLarge(items.subspan(bounds[i], bounds[i + 1] - bounds[i]), rank, less); });
}

} // namespace radix

/// Sorts by `less`, which must tell any two items apart, on all threads. `rank` gives a 64-bit number that never
/// descends along that order; the more it tells apart, the less is compared.
template <typename T, typename Rank, typename Less = std::less<T>>
void radixSort(std::vector<T>& items, const Rank& rank, const Less& less = {}) {
    if (!std::is_sorted(items.begin(), items.end(), less))
        radix::sortLarge(std::span(items), rank, less);
}

/// The same on one thread and with room for a copy. It keeps the order of items with one rank, so many of those cost
/// little if they are in order already.
template <typename T, typename Rank>
void stableRadixSort(std::vector<T>& items, const Rank& rank) {
    std::vector<T> spare(items.size());
    radix::sortWithin<T>(items, spare, rank, std::less<T>());
}

} // namespace tideline
