#pragma once

#include "core/base/log/event_log.h"
#include "core/settings/figure_spec.h"

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <vector>

namespace tideline {

/// A figure's exact state over some events. A mean stays a sum and a count until it is shown. A ratio's state is
/// in the accumulators of its sides, and its own holds only their quotient.
struct Accumulator {
    /// In the column's smallest unit; a duration's is a microsecond.
    Int128 amount = 0;
    /// A duration's first event.
    Instant first;
    /// How many events had a part in it, less those that were withdrawn.
    std::int32_t count = 0;
};

/// A figure bound to the columns of a log.
class Figure {
public:
    /// A ratio needs the other figures, so only bindFigures() can make one.
    Figure(const FigureSpec& spec, const EventLog& log, std::size_t place = 0);

    FigureKind kind() const { return kind_; }
    FigureTraits traits() const { return traitsOf(kind_); }
    /// Whether its value over several windows follows from their accumulators, without their events.
    bool addsUp() const { return addsUp_; }
    /// Its place among the accumulators of a window.
    std::size_t place() const { return place_; }
    /// The numerator and the denominator of a ratio or a mean. A mean's share its accumulator.
    std::span<const Figure> sides() const { return sides_; }
    /// The figures whose accumulators hold its state: a ratio's sides, or else itself.
    std::span<const Figure> terms() const { return kind_ == FigureKind::Ratio ? sides() : std::span(this, 1); }
    /// The decimal places of its column, if it reads numbers.
    int scale() const { return numbers_ && kind_ != FigureKind::Count ? numbers_->scale() : 0; }
    /// Whether the event meets the figure's condition and has a value for it.
    bool counts(Row row) const {
        return kind_ == FigureKind::Ratio ? sides_[0].countsItself(row) || sides_[1].countsItself(row)
                                          : countsItself(row);
    }
    /// Whether events can be withdrawn again, and whether this row does that.
    bool hasWithdrawals() const { return log_->hasRecords(); }
    int signOf(Row row) const { return log_->signOf(row); }
    /// Of this event alone, which must count. A withdrawal gives that of the version that it takes back.
    Accumulator accumulatorOf(Row row) const;
    /// What makes an event distinct.
    TextId textOf(Row row) const { return texts_->ids[row]; }

    /// Asks for what the event adds to be brought into the cache.
    void prefetchRow(Row row) const {
        if (numbers_)
            numbers_->prefetchRow(row);
        else if (texts_)
            prefetch(&texts_->ids[row]);
    }
    /// Adds the event if it counts. Not for `distinct` or a ratio.
    void add(Accumulator& into, Row row) const {
        if (!countsAll_ && !countsItself(row))
            return;
        if (kind_ != FigureKind::Count && !summands_) {
            merge(into, accumulatorOf(row));
            return;
        }
        into.amount += kind_ == FigureKind::Count ? 1 : summands_[row.index];
        ++into.count;
    }
    /// Not for `distinct`, which needs the values themselves, or for a ratio.
    void merge(Accumulator& into, const Accumulator& other) const;

    /// What `windows` makes of a window with so many events that count: 1 or 0.
    int windowCount(std::int32_t events) const {
        return (eventsPerWindow_ ? events == *eventsPerWindow_ : events > 0) ? 1 : 0;
    }
    /// A ratio's or a mean's value, from those of its sides. Blank if either is, or if the denominator is zero.
    std::optional<Decimal> quotient(const std::optional<Decimal>& above, const std::optional<Decimal>& below) const;
    /// A sum with fewer places than its column is rounded in each window, and totals add up what was published.
    bool roundsSum() const { return kind_ == FigureKind::Sum && places_ && *places_ < scale(); }
    Int128 roundedSum(Int128 amount) const;
    /// Blank for a min, max or mean of nothing.
    std::optional<Decimal> value(Int128 amount, std::int64_t count) const;
    std::optional<Decimal> value(const Accumulator& accumulator) const {
        return value(accumulator.amount, accumulator.count);
    }

private:
    friend std::vector<Figure> bindFigures(const std::vector<FigureSpec>& specs, const EventLog& log);
    friend std::size_t accumulatorsPerWindow(const std::vector<Figure>& figures);

    bool countsItself(Row row) const {
        return (!matches_ || (*matches_)[row]) && (!numbers_ || numbers_->has(row)) &&
               (!texts_ || texts_->ids[row] != emptyText_);
    }
    int quotientPlaces() const { return places_.value_or(sides_[0].scale() + extraQuotientPlaces); }

    FigureKind kind_;
    bool addsUp_ = traits().totalling != Totalling::FromEvents;
    bool blankIfEmpty_;
    std::optional<int> places_;
    bool cuts_;
    std::optional<std::int32_t> eventsPerWindow_;
    std::int64_t factor_;
    std::size_t place_;
    std::size_t accumulatorsPerWindow_ = 0;
    std::vector<Figure> sides_;
    const EventLog* log_;
    const PerRow<bool>* matches_;
    const NumberColumn* numbers_ = nullptr;
    const TextColumn* texts_ = nullptr;
    std::optional<TextId> emptyText_;
    bool countsAll_ = false;
    /// Set for a sum of amounts that fit 64 bits, which no log has enough of to overflow.
    const std::int64_t* summands_ = nullptr;
};

/// A figure's state over windows that can also be withdrawn. `sign` is 1 to add and -1 to take away again.
class RetractableAccumulator {
public:
    /// For a figure that adds up.
    void addWindow(const Accumulator& window, int sign) {
        amount = checkedSum(amount, window.amount * sign);
        count += static_cast<std::int64_t>(window.count) * sign;
    }
    /// For any other. A withdrawal that is added takes its version away.
    void addEvent(const Figure& figure, Row row, int sign);

    Int128 amount = 0;
    std::int64_t count = 0;

private:
    std::vector<std::int32_t> textUses_;
    std::map<Int128, std::int64_t> amountUses_;
};

std::vector<Figure> bindFigures(const std::vector<FigureSpec>& specs, const EventLog& log);

/// One for each figure, and after them one for each side that a ratio defines in place.
inline std::size_t accumulatorsPerWindow(const std::vector<Figure>& figures) {
    return figures.empty() ? 0 : figures.front().accumulatorsPerWindow_;
}

} // namespace tideline
