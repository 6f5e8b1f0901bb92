#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

// For loops that jump about large arrays, where each jump waits for memory. A loop with work to do hides the waits by
// calling prefetch() for an item some way ahead. One with little work touches a block of items first, so that they
// overlap.
namespace tideline {

/// g++ takes a function that only calls __builtin_prefetch for one without effect, and removes the calls to it.
inline void prefetch(const void* address) {
    __builtin_prefetch(address);
    asm volatile("");
}

/// The item `distance` after `index`, or else the last.
template <typename Items>
const auto& itemAhead(const Items& items, std::size_t index, std::size_t distance) {
    return items[std::min(index + distance, items.size() - 1)];
}

/// Reads a byte of it into the cache.
template <typename T>
void warmCache(const T& item) {
    [[maybe_unused]] const char byte = *reinterpret_cast<const volatile char*>(&item);
}

/// Enough for items that span two cache lines at most.
template <typename T>
void warmEnds(std::span<T> items) {
    if (items.empty())
        return;
    warmCache(items.front());
    warmCache(std::as_bytes(items).back());
}

/// At every 128th index, the items up to the next such; otherwise none.
template <typename Items>
auto blockStartingAt(const Items& items, std::size_t index) {
    constexpr std::size_t atOnce = 128;
    return std::span(items).subspan(index, index % atOnce == 0 ? std::min(atOnce, items.size() - index) : 0);
}

} // namespace tideline
