#include "core/analysis/consumer/total.h"

#include "core/base/parallel/warm_cache.h"

namespace tideline {

const Figure* figureOf(const std::vector<Figure>& figures, const FigureSelection& selection) {
    if (!selection.figure)
        return nullptr;
    const Figure& whole = figures.at(*selection.figure);
    if (selection.part == RatioPart::Whole || whole.sides().empty())
        return &whole;
    return &whole.sides()[selection.part == RatioPart::Numerator ? 0 : 1];
}

RunningTotal::RunningTotal(const std::vector<Figure>& figures, const FigureSelection& selection)
    : figure_(figureOf(figures, selection)), terms_(figure_ ? figure_->terms() : std::span<const Figure>()),
      part_(selection.part), metric_(selection.metric) {}

void RunningTotal::addEvents(std::span<const Row> rows, int sign) {
    for (std::size_t term = 0; term < terms_.size(); ++term) {
        const Figure& figure = terms_[term];
        for (std::size_t i = 0; figure.needsEvents() && i < rows.size(); ++i) {
            for (const Row coming : blockStartingAt(rows, i))
                figure.prefetchRow(coming);
            if (figure.counts(rows[i]))
                sums_[term].addEvent(figure, rows[i], sign);
        }
    }
}

void RunningTotal::addOnlyWindow(KeyId key, Span window, std::span<const Accumulator> accumulators) {
    if (!figure_)
        addWindow(key, window, accumulators, 1);
    for (std::size_t i = 0; i < terms_.size(); ++i) {
        sums_[i].amount = accumulators[terms_[i].place()].amount;
        sums_[i].count = accumulators[terms_[i].place()].count;
    }
}

void RunningTotal::addSession(KeyId key, Span window, int sign) {
    RetractableAccumulator& sum = sums_[0];
    const Duration length = window.length() - metric_->gap;
    if (metric_->kind != MetricKind::PerUserDay) {
        const bool brief = length < std::chrono::minutes(1);
        sum.amount += static_cast<Int128>(metric_->kind == MetricKind::MeanLength ? length.count() : brief) * sign;
        sum.count += sign;
        return;
    }
    const auto day = std::chrono::floor<std::chrono::days>(metric_->zone.toLocal(window.start));
    const auto uses = userDays_.try_emplace({key, day}).first;
    uses->second += sign;
    if (uses->second == 0)
        userDays_.erase(uses);
    sum.amount += sign;
    sum.count = static_cast<std::int64_t>(userDays_.size());
}

std::optional<Decimal> RunningTotal::metricValue() const {
    const RetractableAccumulator& sum = sums_[0];
    const bool isLength = metric_->kind == MetricKind::MeanLength;
    if (part_ == RatioPart::Numerator)
        return isLength ? withoutTrailingZeros({sum.amount, 6}) : Decimal{sum.amount};
    if (sum.count <= 0)
        return std::nullopt;
    if (isLength)
        return divided({sum.amount}, static_cast<Int128>(sum.count) * 1'000'000, 2);
    return metric_->kind == MetricKind::PerUserDay ? divided({sum.amount}, sum.count, 4)
                                                   : divided({sum.amount * 100}, sum.count, 2);
}

bool isRatio(const std::vector<Figure>& figures, const FigureSelection& selection) {
    return selection.metric || (selection.figure && figures[*selection.figure].traits().totalling == Totalling::Ratio);
}

std::optional<Decimal> percentOf(const std::optional<Decimal>& part, const std::optional<Decimal>& whole) {
    if (!part || !whole || whole->units <= 0)
        return std::nullopt;
    // Adding a zero brings both to one scale.
    const Int128 above = (*part + Decimal{0, whole->scale}).units;
    const Int128 below = (*whole + Decimal{0, part->scale}).units;
    Decimal percent = divided({above}, below, 4);
    percent.scale = 2;
    if (percent.units == 10'000 && above != below)
        percent.units += above < below ? -1 : 1;
    if (percent.units == 0 && above != 0)
        percent.units = above < 0 ? -1 : 1;
    return percent;
}

} // namespace tideline
