#pragma once

#include "core/settings/condition.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tideline {

enum class FigureKind : std::uint8_t { Count, Sum, Distinct, Min, Max, Mean, Duration, Windows, Ratio };
constexpr auto namesOf(FigureKind) {
    return std::to_array<std::string_view>(
        {"count", "sum", "distinct", "min", "max", "mean", "duration", "windows", "ratio"});
}

/// What an aggregate reads from each event.
enum class FigureInput : std::uint8_t { None, Number, Text };

/// How its value over several windows is found.
enum class Totalling : std::uint8_t {
    /// Each event adds a part of its own, so a change can be traced to single events.
    ByEvent,
    /// The windows' values add up, but no event has a part of its own.
    ByWindow,
    /// Numerators and denominators add up, and are divided last.
    Ratio,
    /// It is the least or the greatest of the windows' values.
    Extreme,
    /// The windows' values are not enough, so it is taken from their events.
    FromEvents,
};

struct FigureTraits {
    FigureInput input = FigureInput::None;
    Totalling totalling = Totalling::ByEvent;

    /// Whether an event is worth an amount of its own, such as money.
    constexpr bool sumsAmounts() const { return input == FigureInput::Number && totalling == Totalling::ByEvent; }
    constexpr bool valuesAddUp() const { return totalling == Totalling::ByEvent || totalling == Totalling::ByWindow; }
};

/// The table of aggregates. Their arithmetic is in core/engine/aggregate, and no other code tests a FigureKind.
constexpr FigureTraits traitsOf(FigureKind kind) {
    switch (kind) {
    case FigureKind::Count: break;
    case FigureKind::Sum: return {FigureInput::Number, Totalling::ByEvent};
    case FigureKind::Distinct: return {FigureInput::Text, Totalling::FromEvents};
    case FigureKind::Min:
    case FigureKind::Max: return {FigureInput::Number, Totalling::Extreme};
    case FigureKind::Mean: return {FigureInput::Number, Totalling::Ratio};
    case FigureKind::Duration:
    case FigureKind::Windows: return {FigureInput::None, Totalling::ByWindow};
    case FigureKind::Ratio: return {FigureInput::None, Totalling::Ratio};
    }
    return {};
}

struct FigureSpec {
    std::string name = "events";
    FigureKind kind = FigureKind::Count;
    /// For a figure of numbers it may be arithmetic.
    std::string column;
    Condition where;
    /// As in SQL: a sum of nothing is blank, and a sum, a mean or a ratio has that many places. With none it is cut
    /// towards zero, and otherwise a half goes away from zero.
    bool blankIfEmpty = false;
    std::optional<int> places;
    /// `windows` counts those with exactly so many events. Unset, it counts those with any.
    std::optional<std::int32_t> eventsPerWindow;
    /// A ratio's numerator and denominator. One with a name stands for that figure of the pipeline, and one without is
    /// defined in place.
    std::vector<FigureSpec> sides;
    /// What a ratio is multiplied by before it is rounded: 100 for a percentage.
    std::int64_t factor = 1;
    /// With no places, it is rounded all the same.
    bool roundsToWhole = false;

    FigureTraits traits() const { return traitsOf(kind); }
    bool readsNumbers() const { return !column.empty() && traits().input != FigureInput::Text; }
};

/// The figure that counts windows. It needs no definition and its name is reserved.
inline constexpr std::string_view windowsFigure = "windows";

/// A mean or a ratio has this many more places than its numerator, unless `places` is set.
inline constexpr int extraQuotientPlaces = 4;

/// Reads `revenue=sum(amount) where type=purchase`, `basket=revenue/orders` or `bounce=100*(windows with 1
/// event)/windows`. Throws Error.
FigureSpec parseFigure(std::string_view text);
std::string toString(const FigureSpec& figure);

/// The definition that a ratio's side stands for. It has a name only if it is one of `figures`. Throws Error if there
/// is none.
FigureSpec resolveSide(const FigureSpec& side, const std::vector<FigureSpec>& figures);
/// Throws Error unless the names differ and each ratio can be worked out.
void validateFigures(const std::vector<FigureSpec>& figures);

/// Visits each figure, and each side that a ratio defines in place.
template <typename Figures, typename Visit>
void forEachDefinition(Figures& figures, Visit visit) {
    for (auto& figure : figures) {
        visit(figure);
        for (auto& side : figure.sides) {
            if (side.name.empty())
                visit(side);
        }
    }
}

} // namespace tideline
