#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

// For loops that jump about large arrays, where each jump waits for memory. They ask for a block of items in a short
// loop of its own, so that the waits overlap. Asking for one item at a time holds the processor up while it finds each
// page, which on a virtual machine can take longer than the fetch.
namespace tideline {

/// g++ takes a function that only calls __builtin_prefetch for one without effect, and removes the calls to it.
inline void prefetch(const void* address) {
    __builtin_prefetch(address);
    asm volatile("");
}

/// Enough for items that span two cache lines at most.
template <typename T>
void prefetchEnds(std::span<T> items) {
    if (items.empty())
        return;
    prefetch(&items.front());
    prefetch(&std::as_bytes(items).back());
}

inline constexpr std::size_t itemsPerBlock = 64;

/// At the first index of a block, its items; otherwise none.
template <typename Items>
auto blockStartingAt(const Items& items, std::size_t index) {
    return std::span(items).subspan(index,
                                    index % itemsPerBlock == 0 ? std::min(itemsPerBlock, items.size() - index) : 0);
}

} // namespace tideline
