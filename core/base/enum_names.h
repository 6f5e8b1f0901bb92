#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

// An enum gets its spelling in flags and files from a function namesOf(Enum) that lists the names in order.
namespace tideline {

template <typename Enum>
constexpr std::string_view nameOf(Enum value) {
    return namesOf(value)[static_cast<std::size_t>(value)];
}

template <typename Enum>
constexpr std::optional<Enum> enumNamed(std::string_view name) {
    const auto names = namesOf(Enum{});
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (names[i] == name)
            return static_cast<Enum>(i);
    }
    return std::nullopt;
}

} // namespace tideline
