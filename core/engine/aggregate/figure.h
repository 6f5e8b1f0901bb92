#pragma once

#include "core/base/log/event_log.h"
#include "core/settings/figure_spec.h"

#include <algorithm>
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
    /// Whether its state over several windows is the sum of their accumulators.
    bool addsUp() const { return addsUp_; }
    /// Whether their accumulators are not enough for that state.
    bool needsEvents() const { return needsEvents_; }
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
    Accumulator accumulatorOf(EventRef event) const;
    /// What makes an event distinct.
    TextId textOf(Row row) const { return texts_->ids[row]; }

    /// Asks for what the event adds to be brought into the cache.
    void prefetchRow(Row row) const {
        if (numbers_)
            numbers_->prefetchRow(row);
        else if (texts_)
            prefetch(&texts_->ids[row]);
    }
    /// Whether that is needed even for an event that brings its cells.
    bool readsBeyondCells() const { return texts_ || (numbers_ && !narrow_); }
    /// Adds the event if it counts. Not for `distinct` or a ratio.
    void add(Accumulator& into, EventRef event) const {
        if (!countsAll_ && !countsItself(event.row))
            return;
        if (kind_ != FigureKind::Count && !sumsNarrow_) {
            merge(into, accumulatorOf(event));
            return;
        }
        into.amount += kind_ == FigureKind::Count ? 1 : narrowUnitsOf(event);
        ++into.count;
    }
    /// The same for eventAt(i), from `first` up to `end`.
    template <typename EventAt>
    void add(Accumulator& into, std::size_t first, std::size_t end, const EventAt& eventAt) const {
        if (!countsAll_ || (kind_ != FigureKind::Count && !sumsNarrow_)) {
            for (std::size_t i = first; i < end; ++i)
                add(into, eventAt(i));
            return;
        }
        Int128 sum = sumsNarrow_ ? 0 : end - first;
        for (std::size_t i = sumsNarrow_ ? first : end; i < end; ++i)
            sum += narrowUnitsOf(eventAt(i));
        into.amount += sum;
        into.count += static_cast<std::int32_t>(end - first);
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
    std::optional<Decimal> value(Int128 amount, std::int64_t count) const {
        if (kind_ == FigureKind::Count)
            return Decimal{count};
        if (kind_ != FigureKind::Sum)
            return valueOfOtherKind(amount, count);
        return blankIfEmpty_ && count == 0 ? std::nullopt : std::optional(Decimal{amount, scale()});
    }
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
    std::int64_t narrowUnitsOf(EventRef event) const {
        return event.cells ? event.cells[cell_] : narrow_[event.row.index];
    }
    std::optional<Decimal> valueOfOtherKind(Int128 amount, std::int64_t count) const;
    int quotientPlaces() const { return places_.value_or(sides_[0].scale() + extraQuotientPlaces); }

    FigureKind kind_;
    bool needsEvents_ = traits().totalling == Totalling::FromEvents;
    bool addsUp_ = !needsEvents_ && traits().totalling != Totalling::Extreme;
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
    /// Its column's units if they fit 64 bits, and its place among an event's cells.
    const std::int64_t* narrow_ = nullptr;
    std::size_t cell_ = 0;
    /// It adds up such amounts, which no log has enough of to overflow.
    bool sumsNarrow_ = false;
};

std::vector<Figure> bindFigures(const std::vector<FigureSpec>& specs, const EventLog& log);

/// One for each figure, and after them one for each side that a ratio defines in place.
inline std::size_t accumulatorsPerWindow(const std::vector<Figure>& figures) {
    return figures.empty() ? 0 : figures.front().accumulatorsPerWindow_;
}

} // namespace tideline
