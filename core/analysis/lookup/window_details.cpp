#include "core/analysis/lookup/window_details.h"

#include "core/engine/aggregate/accumulator_pool.h"
#include "core/engine/window/window_assigner.h"

#include <algorithm>

namespace tideline {

namespace {

constexpr std::size_t maxRowsVisited = 2000;
constexpr std::size_t maxPanes = 30;

/// The rows that an unpublished window has taken. Nothing if there are too many to visit.
std::optional<std::vector<Row>> rowsTakenBy(const Replay& replay, const Settled& settled, const WindowState& state,
                                            Position position) {
    const auto timeOf = [&replay](Row row) { return replay.log->eventTime[row]; };
    const std::span<const Row> all = settled.rowsByTime[state.key];
    const std::span within(std::ranges::lower_bound(all, state.window.start, {}, timeOf),
                           std::ranges::lower_bound(all, state.window.end, {}, timeOf));
    if (within.size() > maxRowsVisited)
        return std::nullopt;
    std::vector<Row> rows;
    std::ranges::copy_if(within, std::back_inserter(rows),
                         [&](Row row) { return position.includes(row) && isTaken(replay.fates[row]); });
    std::ranges::sort(rows);
    return rows;
}

} // namespace

EventCauses causesOf(const Replay& replay, const AsOfIndex& asOf, Row row, Position position) {
    const Fate fate = replay.fates[row];
    const Instant time = replay.log->eventTime[row];
    const WindowAssigner assigner(replay.judgementOf(row).epoch.settings);
    EventCauses causes;
    if (!isTaken(fate) && !isRefused(fate))
        return causes;
    if (assigner.merges())
        causes.ownGap = assigner.sessionOf(time);
    if (isRefused(fate)) {
        causes.window = asOf.missedBy(row);
        // A session that has closed is forgotten, so the event is judged by its own.
        const Instant end = causes.ownGap ? causes.ownGap->end : causes.window.value().window.end;
        const Judgement judged = replay.judgementOf(row);
        causes.deadline = replay.deadlineOf(judged.epoch.trigger.graceStart(time, end), judged.position);
        return causes;
    }
    for (const WindowState& state : asOf.windows(replay.log->keyOf(row), {time, time + Duration(1)}, position)) {
        if (state.status != Status::Retracted && state.status != Status::NeverPublished)
            causes.window = state;
    }
    if (causes.window)
        causes.deadline = replay.deadlineOf(causes.window->window.end, position);
    return causes;
}

std::optional<Decimal> valueOf(const Replay& replay, const Settled& settled, const WindowState& state,
                               std::size_t figure, Position position) {
    const Figure& bound = replay.figures[figure];
    if (state.revision)
        return bound.value(replay.history.accumulatorsOf(*state.revision)[figure]);
    const std::optional<std::vector<Row>> rows = rowsTakenBy(replay, settled, state, position);
    // A split session shares its span with events that are not its own.
    if (!rows || state.events == 0 || netEventsOf(*replay.log, *rows) != state.events)
        return std::nullopt;
    const std::span<const Figure> terms = bound.terms();
    std::vector<Accumulator> states;
    AccumulatorPool({terms.begin(), terms.end()}).accumulate(*rows, states);
    return terms.size() == 1 ? bound.value(states[0])
                             : bound.quotient(terms[0].value(states[0]), terms[1].value(states[1]));
}

WindowLife lifeOf(const Replay& replay, const Settled& settled, const WindowState& state, Position position) {
    WindowLife life{state, replay.timeOf(position)};
    if (!state.revision) {
        if (const auto rows = rowsTakenBy(replay, settled, state, position); rows && !rows->empty())
            life.opened = replay.log->arrivalTime[rows->front()];
        return life;
    }
    const Revision& latest = replay.history[*state.revision];
    life.opened = replay.log->arrivalTime[latest.firstRow];
    if (latest.outcomeAt(position) != Outcome::Standing)
        life.closed = replay.timeOf(latest.closed);
    for (life.panes = {*state.revision}; replay.history[life.panes.back()].restates && life.panes.size() < maxPanes;)
        life.panes.push_back(replay.history.replaced[life.panes.back()].front());
    std::ranges::reverse(life.panes);
    return life;
}

} // namespace tideline
