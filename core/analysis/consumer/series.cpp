#include "core/analysis/consumer/series.h"
#include "core/base/parallel/memory.h"

#include <algorithm>

namespace tideline {

StepSeries::StepSeries(const std::optional<Decimal>& initial, std::size_t changes) {
    reserveLarge(steps_->points, changes + 1);
    steps_->scales.reserve(changes + 1);
    steps_->push({}, initial);
}

void StepSeries::Steps::push(Position position, const std::optional<Decimal>& value) {
    const Int128 units = value ? value->units : 0;
    const auto narrow = static_cast<std::int64_t>(units);
    if (units != narrow || !wide.empty()) {
        while (wide.size() < points.size())
            wide.push_back(points[wide.size()].units);
        wide.push_back(units);
    }
    points.push_back({position, narrow});
    scales.push_back(value ? static_cast<std::uint8_t>(value->scale) : blank);
}

[[gnu::flatten]] void StepSeries::set(Position position, const std::optional<Decimal>& value) {
    if (steps_.use_count() > 1)
        steps_ = std::make_shared<Steps>(*steps_);
    auto& [points, scales, wide] = *steps_;
    if (points.back().position == position) {
        points.pop_back();
        scales.pop_back();
        wide.resize(std::min(wide.size(), points.size()));
    }
    if (points.empty() || scales.back() != (value ? value->scale : blank) ||
        (value && steps_->decimalAt(size() - 1).units != value->units))
        steps_->push(position, value);
}

std::size_t StepSeries::countUpTo(Position position) const {
    const std::vector<Point>& points = steps_->points;
    return static_cast<std::size_t>(std::ranges::upper_bound(points, position, {}, &Point::position) - points.begin());
}

std::optional<StepSeries::Extremes> StepSeries::extremes(std::size_t first, std::size_t end) const {
    while (first < end && steps_->scales[first] == blank)
        ++first;
    if (first == end)
        return std::nullopt;
    const auto scales = std::span(steps_->scales).subspan(first, end - first);
    if (steps_->wide.empty() && std::ranges::count(scales, scales.front()) == std::ssize(scales)) {
        // The usual case, and it runs on the GUI thread for millions of points.
        std::int64_t low = steps_->points[first].units;
        std::int64_t high = low;
        for (const Point& point : std::span(steps_->points).subspan(first, end - first)) {
            low = std::min(low, point.units);
            high = std::max(high, point.units);
        }
        return Extremes{{low, scales.front()}, {high, scales.front()}, steps_->decimalAt(end - 1)};
    }
    Extremes found{steps_->decimalAt(first), steps_->decimalAt(first)};
    for (std::size_t i = first; i < end; ++i) {
        if (const std::optional<Decimal> next = value(i))
            found = {std::min(found.minimum, *next), std::max(found.maximum, *next), *next};
    }
    return found;
}

[[gnu::flatten]] StepSeries difference(const StepSeries& a, const StepSeries& b) {
    StepSeries result(Decimal{}, a.size() + b.size());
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
