#include "core/report/text/replay_tables.h"

#include "core/analysis/consumer/materialized_view.h"
#include "core/analysis/lookup/window_details.h"
#include "core/analysis/run/final_state.h"
#include "core/base/text.h"
#include "core/engine/window/window_assigner.h"
#include "core/report/format/words.h"
#include "core/store/correction_files.h"
#include "core/store/settings_json.h"

#include <algorithm>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace tideline {

namespace {

using Tone = ReplayTable::Tone;

constexpr std::size_t maxTableRows = 60;

/// Fractions of a second would push the other columns out of view.
std::string shortSpan(const TimeWriter& times, Span window) {
    using namespace std::chrono_literals;
    return times.span(window.length() < 1min ? window : Span{floorTo(window.start, 1s), floorTo(window.end, 1s)});
}

std::string windowCell(const ReplayTables& tables, KeyId key, Span window) {
    const EventLog& log = *tables.replay.log;
    return (tables.selection.key || log.keys.distinct() < 2 ? "" : printable(keyText(log, key), 14) + " ") +
           shortSpan(tables.times, window);
}

/// Of its line in the ledger.
std::string valueCell(const Replay& replay, RevisionId id, std::size_t figure) {
    return amountText(
        replay.figures[figure].value((replay.recomputation.holds(id) ? emittedResultOf(replay, id).accumulators
                                                                     : replay.history.paneOf(id))[figure]));
}

bool isFresh(const ReplayTables& tables, Position changed) {
    return changed > tables.replay.watermarks().previous(tables.position);
}

std::pair<std::string, Tone> changeCell(const Replay& replay, const LedgerEntry& entry) {
    if (replay.recomputation.holds(entry.revision))
        return {"± recompute", Tone::Late};
    if (entry.change == Change::Retract)
        return {"− retract", Tone::Retracted};
    if (!replay.pipeline.hasTimings())
        return entry.change == Change::Publish ? std::pair("+ publish", Tone::OnTime)
                                               : std::pair("± restate", Tone::Late);
    const Timing timing = replay.history[entry.revision].timing;
    return {std::string(nameOf(timing)), timing == Timing::Early  ? Tone::Early
                                         : timing == Timing::Late ? Tone::Late
                                                                  : Tone::OnTime};
}

void addFields(const Json& value, const std::string& path, TextTable& table) {
    if (!value.is_object() || value.empty()) {
        table.rows.push_back(
            {printable(path), printable(value.is_string() ? value.get<std::string>() : value.dump(), 200)});
        return;
    }
    for (const auto& field : value.items())
        addFields(field.value(), path.empty() ? field.key() : path + "." + field.key(), table);
}

} // namespace

ReplayTable ReplayTables::sent() const {
    const std::size_t figure = selection.figure.value_or(0);
    ReplayTable table{
        {{"At", "Change", capitalised(windowNoun(replay.pipeline)), capitalised(replay.pipeline.figures[figure].name)},
         {},
         0,
         3},
        {},
        1};
    const std::vector<LedgerEntry> entries = latestSent(replay, selection.key, position, maxTableRows + 1);
    table.cut = entries.size() > maxTableRows;
    for (const LedgerEntry& entry : std::span(entries).subspan(table.cut ? 1 : 0)) {
        const EmittedResult emitted = emittedResultOf(replay, entry.revision);
        const auto [change, tone] = changeCell(replay, entry);
        table.text.rows.push_back({replay.watermarks().isFlush(entry.position)
                                       ? "end"
                                       : times.clock(floorTo(replay.timeOf(entry.position), std::chrono::seconds(1))),
                                   change, windowCell(*this, emitted.key, emitted.window),
                                   valueCell(replay, entry.revision, figure)});
        table.lines.push_back({isFresh(*this, entry.position), tone, emitted.key, emitted.window});
    }
    return table;
}

ReplayTable ReplayTables::heldBy(Consumer consumer) const {
    const std::size_t figure = selection.figure.value_or(0);
    ReplayTable table{
        {{capitalised(windowNoun(replay.pipeline)), "", capitalised(replay.pipeline.figures[figure].name)}, {}, 0, 2},
        {},
        1};
    const std::vector<LedgerEntry> entries = latestSent(replay, selection.key, position, maxTableRows);
    table.cut = entries.size() == maxTableRows;
    const Progress progress;
    MaterializedView view(replay, {.key = selection.key, .period = selection.period}, progress);
    const std::vector<RevisionId> right = view.rowsAfter(replay.pipeline.usualConsumer(), entries);
    std::vector<RevisionId> rows = view.rowsAfter(consumer, entries);
    std::ranges::stable_sort(rows, {}, [this](RevisionId id) {
        return std::pair(emittedResultOf(replay, id).key, emittedResultOf(replay, id).window.start);
    });
    for (const RevisionId id : rows) {
        const EmittedResult emitted = emittedResultOf(replay, id);
        const bool wrong = !std::ranges::binary_search(right, id);
        table.text.rows.push_back({windowCell(*this, emitted.key, emitted.window), wrong ? "left behind" : "",
                                   valueCell(replay, id, figure)});
        table.lines.push_back({false, wrong ? Tone::Wrong : Tone::Plain, emitted.key, emitted.window});
    }
    return table;
}

ReplayTable ReplayTables::figures() const {
    ReplayTable table{{{capitalised(windowNoun(replay.pipeline)), "Status"}, {}, 0, 2}, {}, 1};
    for (const FigureSpec& figure : replay.pipeline.figures)
        table.text.header.push_back(capitalised(figure.name));
    table.text.header.emplace_back("Missed events");
    std::vector<WindowState> windows = asOf.latest(selection, position, maxTableRows);
    table.cut = windows.size() == maxTableRows;
    std::ranges::stable_sort(windows, {},
                             [](const WindowState& state) { return std::pair(state.window.start, state.key); });
    for (const WindowState& state : windows) {
        std::vector<std::string>& cells = table.text.rows.emplace_back();
        cells = {windowCell(*this, state.key, state.window),
                 state.status == Status::NeverPublished ? "never published" : std::string(nameOf(state.status))};
        for (std::size_t figure = 0; figure < replay.figures.size(); ++figure)
            cells.push_back(
                amountText(state.revision ? valueOf(replay, settled, state, figure, position) : std::nullopt));
        cells.push_back(state.missed > 0 ? grouped(state.missed) : "");
        const Tone tone = state.status == Status::Provisional ? Tone::Late
                          : state.stands()                    ? Tone::OnTime
                                                              : Tone::Retracted;
        table.lines.push_back({isFresh(*this, state.changed), tone, state.key, state.window});
    }
    return table;
}

ReplayTable ReplayTables::sessionSql(KeyId key) const {
    const EventLog& log = *replay.log;
    const WindowAssigner assigner(replay.pipeline);
    ReplayTable table{{{"Event", "event_time", "previous", "Apart", "is_new", "session"}, {}, 0, 4}, {}, 4};
    std::optional<Instant> previous;
    std::size_t session = 0;
    for (const Row row : settled.rowsByTime[key]) {
        if (!position.includes(row))
            continue;
        if (table.cut = table.lines.size() == maxTableRows; table.cut)
            break;
        const Instant time = log.eventTime[row];
        const bool isNew = !previous || !assigner.reaches(assigner.sessionOf(*previous).end, time);
        session += isNew ? 1 : 0;
        table.text.rows.push_back({eventName(log, row), times.time(time), previous ? times.time(*previous) : "NULL",
                                   previous ? shortWords(time - *previous) : "", isNew ? "1" : "0", grouped(session)});
        table.lines.push_back(
            {.fresh = row == position.lastRow(), .tone = isNew ? Tone::OnTime : Tone::Plain, .key = key, .row = row});
        previous = time;
    }
    return table;
}

std::string ReplayTables::sessionSqlText() const {
    const char* apart = WindowAssigner(replay.pipeline).reaches({}, {}) ? ">" : ">=";
    return fmt::format("previous = LAG(event_time) OVER (PARTITION BY key ORDER BY event_time)\n"
                       "is_new   = CASE WHEN previous IS NULL OR event_time - previous {} {} THEN 1 ELSE 0 END\n"
                       "session  = SUM(is_new) OVER (PARTITION BY key ORDER BY event_time)",
                       apart, shortWords(replay.pipeline.window.size));
}

TextTable repairRecordTable(const Replay& replay, Row row) {
    std::string record;
    appendRepairRecord(record, replay, lateRecordOf(replay, row), replay.judgementOf(row).watermark,
                       replay.log->source->json(replay.log->sourceOffset[row]));
    TextTable table{{"Field", "Value"}, {}, 0, 2};
    addFields(Json::parse(record, nullptr, false), "", table);
    return table;
}

std::pair<std::string, std::string> windowLabels(const Replay& replay, const Settled& settled, const WindowState& state,
                                                 std::optional<std::size_t> figure, Position position) {
    if (figure && replay.pipeline.figures[*figure].name != "events") {
        if (const std::optional<Decimal> value = valueOf(replay, settled, state, *figure, position))
            return {replay.pipeline.figures[*figure].name + " " + amountText(value), amountText(value)};
        return {state.events > 0 ? counted(state.events, "event") : "", ""};
    }
    const std::optional<Decimal> value = figure ? valueOf(replay, settled, state, *figure, position) : std::nullopt;
    const std::string count = value ? amountText(value) : grouped(state.events);
    return state.events == 0 ? std::pair<std::string, std::string>()
                             : std::pair(count + (count == "1" ? " event" : " events"), count);
}

std::string eventLabel(const Replay& replay, Row row, std::optional<std::size_t> figure) {
    if (const Figure* bound = figure ? &replay.figures[*figure] : nullptr;
        bound && bound->traits().input == FigureInput::Number && bound->counts(row))
        return amountText(Decimal{bound->accumulatorOf(row).amount, bound->scale()});
    return printable(eventName(*replay.log, row), 12);
}

std::pair<std::string, Tone> paneLabel(const Replay& replay, RevisionId id, std::size_t figure) {
    const bool restates = replay.history[id].restates;
    const auto [change, tone] = changeCell(replay, {{}, id, restates ? Change::Restate : Change::Publish});
    return {valueCell(replay, id, figure) + " · " +
                (replay.pipeline.hasTimings() ? change
                 : restates                   ? "restated"
                                              : "published"),
            tone};
}

std::string earlierValueText(const Replay& replay, const WindowState& state, std::size_t figure) {
    if (!state.stands() || !replay.history.continues(replay.history[*state.revision]))
        return {};
    const auto textOf = [&](auto revision) {
        return amountText(replay.figures[figure].value(replay.history.accumulatorsOf(revision)[figure]));
    };
    const std::string earlier = textOf(replay.history.replaced[*state.revision].front());
    return earlier == textOf(*state.revision) ? std::string() : earlier;
}

} // namespace tideline
