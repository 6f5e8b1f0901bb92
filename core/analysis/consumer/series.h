#pragma once

#include "core/base/decimal.h"
#include "core/engine/watermark/watermark_trace.h"

#include <memory>
#include <optional>
#include <vector>

namespace tideline {

/// A value that changes in steps along a replay. It has a point at the very start, and one for each change.
class StepSeries {
public:
    struct Extremes {
        Decimal minimum;
        Decimal maximum;
        Decimal last;
    };

    StepSeries() : StepSeries(Decimal{}) {}
    /// With room for that many changes.
    explicit StepSeries(const std::optional<Decimal>& initial, std::size_t changes = 0);

    /// Positions must not descend.
    void set(Position position, const std::optional<Decimal>& value);

    std::size_t size() const { return steps_->points.size(); }
    Position position(std::size_t index) const { return steps_->points[index].position; }
    std::optional<Decimal> value(std::size_t index) const {
        return steps_->scales[index] == blank ? std::nullopt : std::optional(steps_->decimalAt(index));
    }
    /// How many points lie at or before it.
    std::size_t countUpTo(Position position) const;
    std::optional<Decimal> at(Position position) const { return value(countUpTo(position) - 1); }
    std::optional<Decimal> last() const { return value(size() - 1); }
    /// Of the points from `first` up to `end`. Nothing if all are blank.
    std::optional<Extremes> extremes(std::size_t first, std::size_t end) const;

private:
    struct Point {
        Position position;
        std::int64_t units = 0;
    };
    static constexpr std::uint8_t blank = 0xff;

    struct Steps {
        std::vector<Point> points;
        std::vector<std::uint8_t> scales;
        /// Every point's units, once some do not fit 64 bits.
        std::vector<Int128> wide;

        Decimal decimalAt(std::size_t index) const {
            return {wide.empty() ? points[index].units : wide[index], scales[index]};
        }
        void push(Position position, const std::optional<Decimal>& value);
    };

    /// Copies share them until one changes.
    std::shared_ptr<Steps> steps_ = std::make_shared<Steps>();
};

/// a − b; blank where either is.
StepSeries difference(const StepSeries& a, const StepSeries& b);

} // namespace tideline
