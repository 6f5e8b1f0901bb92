#pragma once

#include "core/settings/condition.h"

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace tideline {

enum class FigureKind : std::uint8_t { Count, Sum, Distinct, Min, Max, Mean, Duration };
constexpr auto namesOf(FigureKind) {
    return std::to_array<std::string_view>({"count", "sum", "distinct", "min", "max", "mean", "duration"});
}

struct FigureSpec {
    std::string name = "events";
    FigureKind kind = FigureKind::Count;
    std::string column;
    Condition where;

    bool readsNumbers() const { return !column.empty() && kind != FigureKind::Distinct; }
};

/// The figure that counts windows. It needs no definition and its name is reserved.
inline constexpr std::string_view windowsFigure = "windows";

/// Reads `revenue=sum(amount) where type=purchase`. Throws Error.
FigureSpec parseFigure(std::string_view text);
std::string toString(const FigureSpec& figure);

} // namespace tideline
