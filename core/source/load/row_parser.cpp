#include "core/source/load/row_parser.h"

#include "core/base/enum_names.h"
#include "core/base/error_context.h"
#include "core/settings/deploys.h"
#include "core/settings/having.h"
#include "core/source/load/watermark_file.h"
#include "core/source/table/declared_columns.h"

#include <span>

namespace tideline {
namespace {

template <typename List, typename Value, typename Projection = std::identity>
std::size_t indexIn(const List& list, const Value& value, Projection projection = {}) {
    return static_cast<std::size_t>(std::ranges::find(list, value, projection) - list.begin());
}

} // namespace

FigureColumns::FigureColumns(const PipelineSettings& pipeline) {
    const auto addCondition = [this](const Condition& condition) {
        if (!condition.empty() && indexIn(conditions, condition.text, &Condition::text) == conditions.size())
            conditions.push_back(condition);
    };
    for (const PipelineSettings& settings : settingsOverTime(pipeline))
        addCondition(settings.select);
    selects = conditions.size();
    const std::vector<FigureSpec> figures = figuresReadBy(pipeline);
    forEachDefinition(figures, [&](const FigureSpec& figure) {
        addCondition(figure.where);
        std::vector<std::string>& list = figure.readsNumbers() ? numbers : texts;
        if (!figure.column.empty() && indexIn(list, figure.column) == list.size())
            list.push_back(figure.column);
    });
}

RowParser::RowParser(const PipelineSettings& pipeline, ColumnSet& columns, const ChangeHistory* history)
    : figureColumns(pipeline), source_(&columns.source()), where_(pipeline.where, "where", columns) {
    if (source_->hasRecords())
        versions.emplace(pipeline, columns, history);
    else if (!source_->version.empty() || !source_->deleted.empty())
        throw Error("--version and --deleted need --record, the column that says which rows are one record");
    if (versions && !source_->rowNumber.empty())
        throw Error("--record cannot go with --row-number, since a cut log may lack a record's earlier versions");
    addTimes(pipeline.notBefore, columns);
    addFigureColumns(pipeline, columns);
    for (const std::string& key : source_->keys) {
        if (key != noColumn)
            keyCells_.push_back(columns.add(key, "key"));
    }
    for (const std::string& id : source_->idColumns())
        idCells_.push_back(columns.add(id, "id"));
    if (!hasIds() &&
        std::ranges::any_of(settingsOverTime(pipeline), [](const auto& its) { return its.dedupe.has_value(); }))
        throw Error("--dedupe needs an id column; name it with --id");
    if (!source_->partition.empty() && source_->partition != noColumn)
        partitionCell = columns.add(source_->partition, "partition");
    if (!source_->rowNumber.empty())
        rowCell = columns.add(source_->rowNumber, "row-number");
}

void RowParser::addTimes(const std::string& notBefore, ColumnSet& columns) {
    const auto add = [&](TimeRole role, const std::string& name) {
        if (name.empty() || (role == TimeRole::Arrival && name == noColumn))
            return;
        const std::size_t cell = columns.add(name, nameOf(role));
        const std::string& column = columns.names()[cell];
        const ChangeLog* log = versions && versions->history ? &versions->history->changeLog() : nullptr;
        std::optional<TimeUnit> unit;
        // --time-unit is for the table's columns. Maxwell counts seconds, but some who imitate it do not.
        if (log && (column == log->sourceTime || column == log->arrivalTime) &&
            (log->format != ChangeFormat::Maxwell || source_->timeUnit))
            unit = log->format == ChangeFormat::Maxwell ? TimeUnit::Seconds : TimeUnit::Millis;
        times.push_back({role, column, cell, columns.timeReader(cell, unit)});
        if (log && log->format == ChangeFormat::Debezium && log->isOfRow(column))
            times.back().reader.takeSmallNumbersAsDays();
    };
    add(TimeRole::Event, source_->eventTime);
    add(TimeRole::Arrival, source_->arrivalTime);
    if (!source_->sentTime.empty() && times.size() < 2)
        throw Error("--sent-time needs an arrival time to correct by; name it with --arrival-time");
    add(TimeRole::Sent, source_->sentTime);
    if (!parseTimestamp(notBefore) && !parseDecimal(notBefore)) {
        add(TimeRole::NotBefore, notBefore);
        return;
    }
    inContext("--not-before", [&] { fixedNotBefore = parseInstant(notBefore, source_->zone, source_->timeUnit); });
}

void RowParser::addFigureColumns(const PipelineSettings& pipeline, ColumnSet& columns) {
    for (const Condition& condition : figureColumns.conditions)
        matches.push_back({{condition, matches.size() < figureColumns.selects ? "select" : "figure", columns}});
    for (const std::string& column : figureColumns.texts)
        texts.push_back({{column, ValueType::Cell, "figure", columns}});
    for (const std::string& column : figureColumns.numbers)
        numbers.push_back({{column, ValueType::Number, "figure", columns}});
    const std::vector<FigureSpec> figures = figuresReadBy(pipeline);
    forEachDefinition(figures, [this](const FigureSpec& figure) {
        if (!figure.readsNumbers())
            return;
        auto& user = numbers[indexIn(figureColumns.numbers, figure.column)].users.emplace_back();
        if (!figure.where.empty())
            user = indexIn(figureColumns.conditions, figure.where.text, &Condition::text);
    });
}

RowVerdict RowParser::parse(const Record& record) {
    if (versions && versions->changesNoRow())
        return RowVerdict::Tombstone;
    try {
        if (record.problem.empty()) {
            if (versions)
                return parseVersion(record);
            if (!where_.matches(record))
                return RowVerdict::FilteredOut;
            parseCells(record);
            return RowVerdict::Event;
        }
        problem_ = record.problem;
    } catch (const BadCell& cell) {
        problem_ = cell.what();
    }
    if (source_->strict || problem_ == rowTooLong || problem_ == rowTooWide)
        throw Error(problem_);
    return RowVerdict::Unreadable;
}

RowVerdict RowParser::parseVersion(const Record& record) {
    versions->requireComplete();
    const bool passes = where_.matches(record);
    timeUnknown = false;
    try {
        versions->parse(record, passes);
        if (!versions->mark.adds()) {
            parseArrivalAlone(record);
            return !passes && versions->mark.recordHash == 0 ? RowVerdict::FilteredOut : RowVerdict::Event;
        }
    } catch (const BadCell&) {
        if (passes)
            throw;
        return RowVerdict::FilteredOut; // a filter excuses the rows that it removes
    }
    parseCells(record);
    Time& event = times.front();
    timeUnknown = versions->history && event.column == versions->history->changeLog().sourceTime &&
                  record.cells[event.cell] == "0";
    if (timeUnknown && (times.size() < 2 || times[1].role != TimeRole::Arrival))
        throw BadCell(event.column, "0", "is not a time");
    if (timeUnknown)
        event.value = times[1].value;
    return RowVerdict::Event;
}

/// For a version that only withdraws the one before it, and so needs no event time and no amounts.
void RowParser::parseArrivalAlone(const Record& record) {
    times.front().value = {earliestTime, earliestTime};
    for (Time& time : std::span(times).subspan(1)) {
        time.value =
            time.role == TimeRole::Arrival ? time.reader.read(record.cells[time.cell], record.file) : std::nullopt;
        if (time.role != TimeRole::Arrival)
            continue;
        if (!time.value)
            throw BadCell(time.column, "", "is empty");
        times.front().value = {time.value->earlier, time.value->earlier};
    }
    for (Number& number : numbers)
        number.value.reset();
    for (Text& text : texts)
        text.value = {};
}

void RowParser::parseCells(const Record& record) {
    if (rowCell) {
        rowNumber = parseRowNumber(record.cells[*rowCell]).value_or(0);
        if (rowNumber == 0)
            throw BadCell(source_->rowNumber, record.cells[*rowCell], "is not a row's number");
    }
    for (Time& time : times) {
        time.reader.readInto(time.value, record.cells[time.cell], record.file);
        if (!time.value && time.role <= TimeRole::Arrival)
            throw BadCell(time.column, "", "is empty");
    }
    for (Match& match : matches)
        match.value = match.matcher.matches(record);
    for (Text& text : texts)
        text.value = text.reader.identity(record);
    for (Number& number : numbers) {
        try {
            number.value = number.reader.value(record);
        } catch (const BadCell&) {
            // A shared "value" column may hold words on the rows that no figure adds up.
            const auto reads = [this](std::optional<std::size_t> user) { return !user || matches[*user].value; };
            if (std::ranges::any_of(number.users, reads))
                throw;
            number.value.reset();
        }
    }
}

std::size_t RowParser::formatDecisionCount() const {
    std::size_t count = where_.formatDecisionCount() + (versions ? versions->formatDecisionCount() : 0);
    for (const Time& time : times)
        count += time.reader.formatDecisionCount();
    for (const Match& match : matches)
        count += match.matcher.formatDecisionCount();
    for (const Text& text : texts)
        count += text.reader.formatDecisionCount();
    for (const Number& number : numbers)
        count += number.reader.formatDecisionCount();
    return count;
}

[[gnu::noinline]] std::string_view RowParser::joinedKeyOf(const Record& record) {
    const auto marked = [&](std::string_view cell) {
        return isEmptyString(cell, record.text) && keepsEmptyStrings(*source_) ? emptyStringMark : cell;
    };
    if (keyCells_.size() <= 1)
        return keyCells_.empty() ? "" : marked(record.cells[keyCells_.front()]);
    partsOf(record, keyCells_);
    std::ranges::transform(parts_, parts_.begin(), marked);
    return joined_ = joinedCells(parts_);
}

[[gnu::noinline]] std::string_view RowParser::joinedIdOf(const Record& record) {
    return joined_ = joinedId(partsOf(record, idCells_));
}

const std::vector<std::string_view>& RowParser::partsOf(const Record& record, const std::vector<std::size_t>& cells) {
    parts_.clear();
    for (const std::size_t cell : cells)
        parts_.push_back(record.cells[cell]);
    return parts_;
}

} // namespace tideline
