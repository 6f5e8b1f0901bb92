#include "core/analysis/series.h"

#include <algorithm>

namespace tideline {

void Series::push(Position position, const std::optional<Decimal>& value) {
    const Decimal amount = value.value_or(Decimal{});
    points_.push_back({amount.units, position, static_cast<std::int8_t>(amount.scale), !value});
}

void Series::set(Position position, const std::optional<Decimal>& value) {
    if (points_.back().position == position)
        points_.pop_back();
    const auto same = [&value](const Point& point) {
        return value ? !point.blank && point.units == value->units && point.scale == value->scale : point.blank;
    };
    if (points_.empty() || !same(points_.back()))
        push(position, value);
}

std::optional<Decimal> Series::value(std::size_t index) const {
    const Point& point = points_[index];
    return point.blank ? std::nullopt : std::optional(Decimal{point.units, point.scale});
}

std::optional<Decimal> Series::at(Position position) const {
    const auto past = std::ranges::upper_bound(points_, position, {}, &Point::position);
    return value(static_cast<std::size_t>(past - points_.begin()) - 1);
}

Series difference(const Series& a, const Series& b) {
    Series result;
    for (std::size_t i = 0, j = 0; i < a.size() || j < b.size();) {
        const bool fromA = j == b.size() || (i < a.size() && a.position(i) <= b.position(j));
        const Position position = fromA ? a.position(i) : b.position(j);
        i += i < a.size() && a.position(i) == position ? 1 : 0;
        j += j < b.size() && b.position(j) == position ? 1 : 0;
        const auto minuend = a.value(i - 1);
        const auto subtrahend = b.value(j - 1);
        result.set(position, minuend && subtrahend ? std::optional(*minuend - *subtrahend) : std::nullopt);
    }
    return result;
}

} // namespace tideline
