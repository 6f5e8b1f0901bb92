#pragma once

#include "core/base/jagged_array.h"

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <vector>

namespace tideline {

/// Throws an Error when the system cannot give `bytes` more, so that the user gets a message instead of a kill.
/// Without `advice`, it suggests ways to make the log smaller.
void requireMemory(std::size_t bytes, std::string_view purpose, std::string_view advice = {});

/// Gives back to the system what the allocator is keeping for later.
void returnFreeMemory();

/// Asks for huge pages, which make a large array much cheaper to fill and to jump about in.
void preferHugePages(void* start, std::size_t bytes);

/// Takes the pages of a stretch that is about to be written. That costs half as much as a fault for each, and a long
/// stretch is shared among the threads.
void takePages(void* start, std::size_t bytes);

template <typename T>
void reserveLarge(std::vector<T>& items, std::size_t count) {
    if (count <= items.capacity())
        return;
    std::vector<T> larger;
    larger.reserve(count);
    preferHugePages(larger.data(), count * sizeof(T));
    larger.insert(larger.end(), items.begin(), items.end());
    items = std::move(larger);
}

/// For items that are sure to come.
template <typename T>
void reserveToFill(std::vector<T>& items, std::size_t count) {
    reserveLarge(items, count);
    takePages(items.data() + items.size(), (count - std::min(count, items.size())) * sizeof(T));
}

template <typename T>
std::vector<T> largeVector(std::size_t count) {
    std::vector<T> items;
    reserveToFill(items, count);
    items.resize(count);
    return items;
}

/// Makes room for `more` items. `share` is how much of the whole work is then done: projecting from it nearly always
/// spares a second copy, and room that stays unused costs nothing.
template <typename T>
void makeRoom(std::vector<T>& items, std::size_t more, double share) {
    const std::size_t needed = items.size() + more;
    // The results of a replay can outgrow the log, so each further stretch of them is checked too.
    if (constexpr std::size_t stretch = std::size_t{1} << 26U;
        needed * sizeof(T) / stretch != items.size() * sizeof(T) / stretch)
        requireMemory(more * sizeof(T) + 4 * stretch, "keeping this many windows");
    if (needed <= items.capacity())
        return;
    requireMemory(needed * sizeof(T), "keeping this many windows");
    const double growth = share >= 1 ? 1 : std::clamp(1.25 / share, 1.25, 1024.0);
    // The first tasks may be nothing like the rest.
    const std::size_t maxAhead = std::max((std::size_t{1} << 30U) / sizeof(T), 2 * needed);
    reserveLarge(items, std::min(static_cast<std::size_t>(static_cast<double>(needed) * growth), maxAhead));
}

template <typename T>
void appendAll(std::vector<T>& items, const std::vector<T>& more) {
    takePages(items.data() + items.size(), std::min(more.size(), items.capacity() - items.size()) * sizeof(T));
    items.insert(items.end(), more.begin(), more.end());
}

template <typename T>
void appendAll(std::vector<T>& items, const std::vector<T>& more, double share) {
    makeRoom(items, more.size(), share);
    appendAll(items, more);
}

template <typename T>
void appendAll(JaggedArray<T>& groups, const JaggedArray<T>& more, double share) {
    makeRoom(groups.starts, more.groups(), share);
    for (std::size_t group = 1; group <= more.groups(); ++group)
        groups.closeGroupAt(groups.items.size() + more.starts[group]);
    appendAll(groups.items, more.items, share);
}

} // namespace tideline
