#include "core/source/write/editing.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/source/load/patch.h"

#include <algorithm>

namespace tideline {
namespace {

using namespace std::chrono_literals;

const Table& plainTableOf(const EventLog& log) {
    const Patch* patch = patchOf(log);
    return patch ? patch->plain() : dynamic_cast<const Table&>(*log.source);
}

SourceLine lineOf(const EventLog& log, Row row) {
    const std::string name = log.lineOf(row);
    const std::size_t colon = name.rfind(':');
    // Without its folder, which depends on where the scenario is opened from.
    const std::string path = colon == std::string::npos ? "" : name.substr(0, colon);
    return {path.substr(path.rfind('/') + 1), log.line[row], markOf(plainTableOf(log), log.sourceOffset[row])};
}

/// The edit that stands for this event, and where its text belongs. That place is made if there is none yet.
std::pair<std::vector<std::string>::iterator, Edit> editFor(SourceSettings& source, const EventLog& log, Row row) {
    const Patch* patch = patchOf(log);
    const SourceOffset sourceOffset = log.sourceOffset[row];
    if (patch && patch->originalOf(sourceOffset))
        throw Error("this event is a copy that a fault made; change the fault, or the event that it copies");
    if (patch && sourceOffset >= patch->extraOffset(0)) {
        const auto added = std::ranges::find(source.edits, *patch->editAt(sourceOffset));
        if (added == source.edits.end())
            throw Error("this event is still being changed; try again in a moment");
        return {added, parseEdit(*added)};
    }
    const SourceLine line = lineOf(log, row);
    const auto found = std::ranges::find(source.edits, line, [](const auto& edit) { return parseEdit(edit).target; });
    if (found != source.edits.end())
        return {found, parseEdit(*found)};
    return {source.edits.emplace(found), Edit{Edit::Kind::Change, line, {}}};
}

const ColumnRole* roleIn(const EventLog& log, std::string_view setting) {
    const auto found = std::ranges::find(log.report.roles, setting, &ColumnRole::setting);
    return found == log.report.roles.end() ? nullptr : &*found;
}

void setTime(Assignments& cells, const EventLog& log, std::string_view setting, Instant time) {
    if (time < earliestTime || time > latestTime)
        throw Error("an event's times must lie within the years 1 to 9999");
    if (const ColumnRole* role = roleIn(log, setting))
        assign(cells, role->column, timeCell(*role, time));
    else if (setting == "arrival-time")
        assign(cells, std::string(assumedArrival), isoTime(time));
}

std::string freshId(const SourceSettings& source, const std::string& column) {
    for (std::size_t number = 1;; ++number) {
        std::string id = "new" + std::to_string(number);
        const auto uses = [&](const std::string& text) {
            const Edit edit = parseEdit(text);
            return valueIn(edit.cells, column) && *valueIn(edit.cells, column) == id;
        };
        if (std::ranges::none_of(source.edits, uses))
            return id;
    }
}

} // namespace

void changeEvent(SourceSettings& source, const EventLog& log, Row row, const Assignments& cells) {
    if (cells.empty())
        return;
    auto [text, edit] = editFor(source, log, row);
    for (const auto& [column, value] : cells)
        assign(edit.cells, column, value);
    *text = toString(edit);
}

void deleteEvent(SourceSettings& source, const EventLog& log, Row row) {
    const auto [text, edit] = editFor(source, log, row);
    if (edit.kind == Edit::Kind::Add)
        source.edits.erase(text);
    else
        *text = toString(Edit{Edit::Kind::Delete, edit.target, {}});
}

void addEvent(SourceSettings& source, const Assignments& cells) {
    source.edits.push_back(toString(Edit{Edit::Kind::Add, {}, cells}));
}

Assignments cellsToMove(const EventLog& log, Row row, Instant happened, Instant arrived) {
    if (log.withdraws(row) && happened != log.eventTime[row])
        throw Error("a withdrawal has the event time of the version that it takes back; move that one");
    Assignments cells;
    const Duration correction = log.clientTime.empty() ? Duration{} : log.eventTime[row] - log.clientTime[row];
    if (happened != log.eventTime[row])
        setTime(cells, log, "event-time", happened - correction);
    if (arrived != log.arrivalTime[row]) {
        setTime(cells, log, "arrival-time", arrived);
        setTime(cells, log, "sent-time", arrived - correction);
    } else if (log.report.arrivalAssumed && !cells.empty()) {
        setTime(cells, log, "arrival-time", arrived); // or it would be assumed afresh from the new event time
    }
    return cells;
}

Assignments cellsOfNewEvent(const SourceSettings& source, const EventLog& log, std::optional<Row> like,
                            Instant happened, Instant arrived) {
    const std::vector<std::string>& columns = log.report.columns;
    const std::vector<std::string> values = like ? log.source->cells(log.sourceOffset[*like], columns) : columns;
    Assignments cells;
    for (std::size_t i = 0; like && i < columns.size(); ++i) {
        if (!values[i].empty())
            cells.emplace_back(columns[i], values[i]);
    }
    // The columns of a longer id mean something, so they are left as they are.
    if (log.idColumns.size() == 1)
        assign(cells, log.idColumns.front(), freshId(source, log.idColumns.front()));
    for (const std::string& key : log.keyColumns)
        assign(cells, key, like ? log.source->cell(log.sourceOffset[*like], key) : "u1");
    setTime(cells, log, "event-time", happened);
    setTime(cells, log, "arrival-time", arrived);
    setTime(cells, log, "sent-time", arrived);
    return cells;
}

std::optional<Row> rowAt(const EventLog& log, SourceOffset sourceOffset) {
    const auto found = std::ranges::find(log.sourceOffset.values, sourceOffset);
    if (found == log.sourceOffset.values.end())
        return std::nullopt;
    const Row row{static_cast<std::uint32_t>(found - log.sourceOffset.values.begin())};
    return log.isFirstHalf(row) ? Row{row.index + 1} : row;
}

SourceOffset nextSourceOffset(const EventLog& log) {
    const Patch* patch = patchOf(log);
    return patch ? patch->extraOffset(patch->extraRows()) : SourceOffset{plainTableOf(log).bytes()};
}

Scenario emptyScenario() {
    Scenario scenario{.title = std::string(untitledScenario), .description = "The events are invented."};
    scenario.source.events = "id,user,event_time,arrival_time,amount\n";
    scenario.source.header = Header::Present;
    scenario.source.eventTime = "event_time";
    scenario.source.arrivalTime = "arrival_time";
    scenario.source.id = "id";
    scenario.source.keys = {"user"};
    PipelineSettings& pipeline = scenario.pipelines.front();
    pipeline.window = parseWindow("session:10m");
    pipeline.figures.push_back(parseFigure("revenue=sum(amount)"));
    pipeline.delay = 2min;
    pipeline.policy = Policy::Restate;
    pipeline.grace = 15min;
    return scenario;
}

Span emptyScenarioHour() {
    const Instant start = std::chrono::sys_days(std::chrono::year(2026) / 6 / 2) + 10h;
    return {start, start + 1h};
}

} // namespace tideline
