#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tideline {

enum class Comparison : std::uint8_t { In, NotIn, Less, LessOrEqual, Greater, GreaterOrEqual };

struct Clause {
    std::string column;
    /// `=` is In and `!=` is NotIn, with one value.
    Comparison comparison = Comparison::In;
    std::vector<std::string> values;
};

/// Clauses that must all hold. With none it holds for every event.
struct Condition {
    std::string text;
    std::vector<Clause> clauses;

    bool empty() const { return clauses.empty(); }
};

/// Reads `type=purchase and amount>=10 and region in (eu, 'North America')`. Throws Error.
Condition parseCondition(std::string_view text);

} // namespace tideline
