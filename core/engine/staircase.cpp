#include "core/engine/staircase.h"

#include <algorithm>

namespace tideline {

void Staircase::raise(Instant value, std::optional<Instant> timer) {
    if (value <= valueAfter(steps()))
        return;
    values_.push_back(value);
    rows_.push_back(end().rows);
    if (timer)
        timers_.emplace_back(steps(), *timer);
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
    const auto found = std::ranges::lower_bound(values_, value);
    if (found == values_.end())
        return std::nullopt;
    return ofStep(static_cast<std::uint32_t>(found - values_.begin()) + 1);
}

std::optional<Instant> Staircase::timerAt(Position position) const {
    const auto timer = std::ranges::lower_bound(timers_, position.steps, {}, &std::pair<std::uint32_t, Instant>::first);
    if (timer == timers_.end() || timer->first != position.steps || ofStep(position.steps) != position)
        return std::nullopt;
    return timer->second;
}

Instant Staircase::timeOf(Position position, const EventLog& log) const {
    return timerAt(position).value_or(log.arrivalTime[position.lastRow().value_or(Row{})]);
}

Position Staircase::at(Instant moment, const EventLog& log) const {
    const std::vector<Instant>& arrivals = log.arrivalTime.values;
    const auto rows = static_cast<std::uint32_t>(std::ranges::upper_bound(arrivals, moment) - arrivals.begin());
    if (rows == 0)
        return {};
    Position position = after(Row{rows - 1});
    while (timerAt({rows, position.steps + 1}).value_or(Instant::max()) <= moment)
        ++position.steps;
    return position;
}

} // namespace tideline
