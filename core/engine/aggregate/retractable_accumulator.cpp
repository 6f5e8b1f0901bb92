#include "core/engine/aggregate/retractable_accumulator.h"

namespace tideline {

void RetractableAccumulator::addEvent(const Figure& figure, Row row, int sign) {
    sign *= figure.signOf(row);
    if (figure.needsEvents())
        addText(figure.textOf(row), sign);
    else
        addWindow(figure, figure.accumulatorOf(row), sign);
}

void RetractableAccumulator::addText(TextId text, int sign) {
    count += sign;
    if (text >= textUses_.size())
        textUses_.resize(text + 1);
    // A withdrawal may be added before its version is.
    const bool used = textUses_[text] > 0;
    textUses_[text] += sign;
    amount += static_cast<int>(textUses_[text] > 0) - static_cast<int>(used);
}

void RetractableAccumulator::addExtreme(const Figure& figure, Int128 units, int sign) {
    count += sign;
    const int direction = figure.kind() == FigureKind::Max ? 1 : -1;
    const auto [uses, isNew] = amountUses_.try_emplace(units * direction);
    if (isNew)
        amounts_.push(uses->first);
    uses->second += sign;
    for (; !amounts_.empty() && amountUses_.at(amounts_.top()) == 0; amounts_.pop())
        amountUses_.erase(amounts_.top());
    if (!amounts_.empty())
        amount = amounts_.top() * direction;
}

} // namespace tideline
