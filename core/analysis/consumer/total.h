#pragma once

#include "core/analysis/consumer/figure_selection.h"
#include "core/engine/aggregate/retractable_accumulator.h"

#include <algorithm>
#include <array>
#include <map>
#include <span>

namespace tideline {

/// The selection's figure, or the side of it that the selection names. Null if windows are counted.
const Figure* figureOf(const std::vector<Figure>& figures, const FigureSelection& selection);

/// A figure over a changing set of windows. Counts, sums and durations add up, and a minimum or maximum is that of the
/// windows' values. A distinct count is taken from their events. A ratio totals each side, and divides last.
class RunningTotal {
public:
    /// Of the selection it takes the figure alone; the caller chooses the windows.
    RunningTotal(const std::vector<Figure>& figures, const FigureSelection& selection);

    /// Whether all its terms add up, and whether any does.
    bool addsUp() const { return !figure_ || figure_->addsUp(); }
    bool addsUpInPart() const { return !figure_ || std::ranges::any_of(terms_, &Figure::addsUp); }
    /// Whether to call addEvents() for a window, besides addWindow().
    bool needsEvents() const { return figure_ && figure_->needsEvents(); }
    /// `sign` is 1 to add and -1 to take away again.
    void addWindow(KeyId key, Span window, std::span<const Accumulator> accumulators, int sign) {
        if (metric_)
            addSession(key, window, sign);
        else if (!figure_)
            sums_[0].count += sign;
        else
            sums_[0].addWindow(terms_.front(), accumulators[terms_.front().place()], sign);
        if (terms_.size() > 1)
            sums_[1].addWindow(terms_.back(), accumulators[terms_.back().place()], sign);
    }
    void addEvents(std::span<const Row> rows, int sign);
    /// A total of one window needs no events.
    void addOnlyWindow(KeyId key, Span window, std::span<const Accumulator> accumulators);

    std::span<const Figure> terms() const { return terms_; }
    std::optional<Decimal> value() const {
        if (!figure_)
            return metric_ && part_ != RatioPart::Denominator ? metricValue() : Decimal{sums_[0].count};
        return terms_.size() == 1 ? valueOf(0) : figure_->quotient(valueOf(0), valueOf(1));
    }
    /// A blank is zero. The changes to a count or a sum are right even if what is taken away was never added.
    Decimal amount() const {
        return sumsAmounts_ ? Decimal{sums_[0].amount, figure_->scale()} : value().value_or(Decimal{});
    }

private:
    void addSession(KeyId key, Span window, int sign);
    std::optional<Decimal> metricValue() const;
    std::optional<Decimal> valueOf(std::size_t term) const {
        return terms_[term].value(sums_[term].amount, sums_[term].count);
    }

    const Figure* figure_;
    bool sumsAmounts_ = figure_ && figure_->traits().sumsAmounts();
    std::span<const Figure> terms_;
    RatioPart part_;
    std::optional<SessionMetric> metric_;
    /// One for each term. Windows and session metrics use the first.
    std::array<RetractableAccumulator, 2> sums_;
    std::map<std::pair<KeyId, std::chrono::local_days>, int> userDays_;
};

/// A ratio, a mean or a session metric.
bool isRatio(const std::vector<Figure>& figures, const FigureSelection& selection);
/// To two places, and exactly 0 or 100 only if it is. Nothing unless `whole` is positive.
std::optional<Decimal> percentOf(const std::optional<Decimal>& part, const std::optional<Decimal>& whole);

} // namespace tideline
