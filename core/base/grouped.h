#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace tideline {

/// Many short lists in one allocation: group g is items[starts[g]] up to items[starts[g + 1]].
template <typename T>
struct Grouped {
    std::vector<T> items;
    std::vector<std::size_t> starts{0};

    std::span<const T> operator[](std::size_t group) const {
        return std::span(items).subspan(starts[group], starts[group + 1] - starts[group]);
    }
    std::span<T> operator[](std::size_t group) {
        return std::span(items).subspan(starts[group], starts[group + 1] - starts[group]);
    }

    std::size_t groups() const { return starts.size() - 1; }
    /// The items pushed since the last closeGroup().
    std::span<T> openGroup() { return std::span(items).subspan(starts.back()); }
    void closeGroup() { starts.push_back(items.size()); }
};

/// A stable counting sort of `count` items into `groups` groups.
template <typename ItemAt, typename GroupOf>
auto groupBy(std::size_t count, std::size_t groups, ItemAt itemAt, GroupOf groupOf) {
    Grouped<decltype(itemAt(0U))> result;
    result.starts.assign(groups + 2, 0);
    for (std::uint32_t i = 0; i < count; ++i)
        ++result.starts[groupOf(itemAt(i)) + 2];
    for (std::size_t group = 2; group < result.starts.size(); ++group)
        result.starts[group] += result.starts[group - 1];
    result.items.resize(count);
    for (std::uint32_t i = 0; i < count; ++i)
        result.items[result.starts[groupOf(itemAt(i)) + 1]++] = itemAt(i);
    result.starts.pop_back();
    return result;
}

} // namespace tideline
