#pragma once

#include "core/base/decimal.h"
#include "core/engine/staircase.h"

#include <optional>
#include <vector>

namespace tideline {

/// A value that changes in steps along a replay. It has a point at the very start, and one for each change.
class Series {
public:
    Series() : Series(Decimal{}) {}
    explicit Series(const std::optional<Decimal>& initial) { push({}, initial); }

    /// Positions must not descend.
    void set(Position position, const std::optional<Decimal>& value);

    std::size_t size() const { return points_.size(); }
    Position position(std::size_t index) const { return points_[index].position; }
    std::optional<Decimal> value(std::size_t index) const;
    std::optional<Decimal> at(Position position) const;
    std::optional<Decimal> last() const { return value(size() - 1); }

private:
    struct Point {
        Int128 units = 0;
        Position position;
        std::int8_t scale = 0;
        bool blank = false;
    };

    void push(Position position, const std::optional<Decimal>& value);

    std::vector<Point> points_;
};

/// a − b; blank where either is.
Series difference(const Series& a, const Series& b);

} // namespace tideline
