#include "core/engine/staircase.h"

#include "core/base/memory.h"

#include <algorithm>

namespace tideline {
namespace {

constexpr std::size_t stepsPerLanding = 64;

/// Without a branch to mispredict.
std::size_t countBelow(const Instant* first, std::size_t count, Instant value) {
    const Instant* base = first;
    for (; count > 1; count -= count / 2)
        base += base[count / 2 - 1] < value ? count / 2 : 0;
    return static_cast<std::size_t>(base - first) + (count == 1 && *base < value ? 1 : 0);
}

} // namespace

void Staircase::raise(Instant value, std::optional<Instant> timer) {
    if (value > valueAfter(steps()))
        step(value, timer);
}

void Staircase::step(Instant value, std::optional<Instant> timer, std::optional<std::uint64_t> rowNumber) {
    if (timer) {
        timers_.resize(steps(), Instant::min());
        timers_.push_back(*timer);
    }
    if (rowNumber) {
        rowNumbers_.resize(steps());
        rowNumbers_.push_back(*rowNumber);
    }
    values_.push_back(std::max(value, valueAfter(steps())));
    rows_.push_back(end().rows);
}

void Staircase::reserve(std::size_t rows) {
    reserveLarge(stepsBefore_.values, rows);
    reserveLarge(values_, rows + 1);
    reserveLarge(rows_, rows + 1);
}

void Staircase::finish() {
    landings_.clear();
    for (std::size_t last = stepsPerLanding - 1; last < values_.size(); last += stepsPerLanding)
        landings_.push_back(values_[last]);
}

Position Staircase::after(Row row) const {
    const Position taking = takingOf(row);
    const Position next{taking.rows, taking.steps + 1};
    const bool movesWatermark = next.steps <= steps() && ofStep(next.steps) == next && !isTimer(next) && !isFlush(next);
    return movesWatermark ? next : taking;
}

Position Staircase::next(Position position) const {
    if (position.steps < steps() && ofStep(position.steps + 1).rows == position.rows)
        return ofStep(position.steps + 1);
    return position == end() ? position : after(Row{position.rows});
}

Position Staircase::previous(Position position) const {
    if (isTimer(position) || isFlush(position))
        return {position.rows, position.steps - 1};
    const std::optional<Row> row = position.lastRow();
    return row ? Position{row->index, stepsBefore_[*row]} : position;
}

std::optional<Position> Staircase::reaching(Instant value) const {
    const std::size_t landing = countBelow(landings_.data(), landings_.size(), value);
    const std::size_t first = landing * stepsPerLanding;
    const std::size_t count = landing < landings_.size() ? stepsPerLanding : values_.size() - first;
    // Asked for together, these cost one wait for memory instead of four.
    for (std::size_t step = first; step < first + std::min(count, stepsPerLanding); step += 8) {
        __builtin_prefetch(&values_[step]);
        __builtin_prefetch(&rows_[step]);
    }
    const std::size_t below = first + countBelow(values_.data() + first, count, value);
    if (below == values_.size())
        return std::nullopt;
    return ofStep(static_cast<std::uint32_t>(below) + 1);
}

std::optional<Instant> Staircase::timerAt(Position position) const {
    if (position.steps == 0 || position.steps > timers_.size() || timers_[position.steps - 1] == Instant::min() ||
        ofStep(position.steps) != position)
        return std::nullopt;
    return timers_[position.steps - 1];
}

Instant Staircase::timeOf(Position position, const EventLog& log) const {
    // The flush comes at the instant of whatever went before it.
    if (isFlush(position))
        --position.steps;
    return timerAt(position).value_or(log.arrivalTime[position.lastRow().value_or(Row{})]);
}

std::uint64_t Staircase::rowNumberAt(Position position, const EventLog& log) const {
    if (position.steps <= rowNumbers_.size() && isTimer(position) && rowNumbers_[position.steps - 1] != 0)
        return rowNumbers_[position.steps - 1];
    const std::optional<Row> row = position.lastRow();
    return row ? log.numberOf(*row) : 0;
}

Position Staircase::at(Instant moment, const EventLog& log) const {
    const std::vector<Instant>& arrivals = log.arrivalTime.values;
    const auto rows = static_cast<std::uint32_t>(std::ranges::upper_bound(arrivals, moment) - arrivals.begin());
    Position position = rows == 0 ? Position{} : after(Row{rows - 1});
    while (timerAt({rows, position.steps + 1}).value_or(Instant::max()) <= moment)
        ++position.steps;
    return position;
}

} // namespace tideline
