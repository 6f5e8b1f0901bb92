#include "core/source/cell.h"

#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace tideline {

BadCell::BadCell(const std::string& column, std::string_view cell, std::string_view fault)
    : std::runtime_error(cell.empty() ? fmt::format("{} {}", printable(column), fault)
                                      : fmt::format("{} '{}' {}", printable(column), printable(cell), fault)) {}

bool isMissing(std::string_view trimmedCell) {
    constexpr auto words = std::to_array<std::string_view>(
        {"", "na", "n/a", "#n/a", "<na>", "null", "(null)", "nan", "nat", "none", "nil", "\\n", "-", "–", "—"});
    if (trimmedCell.size() > 6 || (!trimmedCell.empty() && isDigit(trimmedCell.front())))
        return false;
    return std::ranges::count(words, lowered(trimmedCell)) > 0;
}

} // namespace tideline
