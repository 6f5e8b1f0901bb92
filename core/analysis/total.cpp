#include "core/analysis/total.h"

namespace tideline {

Total::Total(const std::vector<Figure>& figures, const Subject& subject)
    : figure_(subject.figure ? &figures.at(*subject.figure) : nullptr), index_(subject.figure.value_or(0)),
      part_(subject.part) {}

bool Total::needsEvents() const {
    const FigureKind kind = figure_ ? figure_->kind() : FigureKind::Count;
    return kind == FigureKind::Distinct || kind == FigureKind::Min || kind == FigureKind::Max;
}

void Total::addWindow(std::span<const Tally> tallies, int sign) {
    amount_ = checkedSum(amount_, (figure_ ? tallies[index_].amount : 1) * sign);
    count_ += static_cast<std::int64_t>(figure_ ? tallies[index_].count : 1) * sign;
}

void Total::addEvent(Row row, int sign) {
    if (!figure_->counts(row))
        return;
    count_ += sign;
    if (figure_->kind() == FigureKind::Distinct) {
        const TextId text = figure_->textOf(row);
        if (text >= textUses_.size())
            textUses_.resize(text + 1);
        if (sign > 0 ? textUses_[text]++ == 0 : --textUses_[text] == 0)
            amount_ += sign;
        return;
    }
    const Int128 amount = figure_->tallyOf(row).amount;
    if (sign > 0)
        ++amountUses_[amount];
    else if (--amountUses_[amount] == 0)
        amountUses_.erase(amount);
    if (!amountUses_.empty())
        amount_ = figure_->kind() == FigureKind::Min ? amountUses_.begin()->first : amountUses_.rbegin()->first;
}

std::optional<Decimal> Total::value() const {
    if (!figure_ || part_ == Part::Denominator)
        return Decimal{count_, 0};
    return part_ == Part::Numerator ? Decimal{amount_, figure_->scale()} : figure_->value(amount_, count_);
}

} // namespace tideline
