#pragma once

#include "core/base/decimal.h"
#include "core/base/time/time.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tideline {

/// What a delay and a grace must achieve. An unset limit always holds.
struct Target {
    /// How much of the figure must be there.
    Decimal percent{999, 1};
    bool everyDay = false;
    /// Already in the first figure, and not only in the final one.
    bool firstFigure = false;
    /// From a window's end to its first figure, on the arrival clock.
    std::optional<Duration> maxWait;
    /// The percentage of published windows that are ever restated or retracted.
    std::optional<Decimal> maxChanged;
    std::optional<std::uint32_t> maxOpen;
    /// The name of the figure whose completeness counts; empty for the usual one.
    std::string figure;
    /// From a window's end until it is final, on the arrival clock.
    std::optional<Duration> maxFinal;
    bool everyWindow = false;
    /// The bad days to hold a setting against, as they are typed. Empty for the usual ones.
    std::vector<std::string> rehearsals;

    bool operator==(const Target&) const = default;
};

} // namespace tideline
