#include "core/sql/settled_query.h"

#include "core/base/error.h"
#include "core/base/time/duration_text.h"
#include "core/engine/window/wall_clock.h"
#include "core/settings/deploys.h"
#include "core/source/cells/formula_guard.h"
#include "core/source/table/declared_columns.h"
#include "core/sql/query_condition.h"
#include "core/sql/query_source.h"
#include "core/sql/query_windows.h"

#include <fmt/format.h>

#include <algorithm>

namespace tideline::sql {
namespace {

void append(std::vector<std::string>& list, const std::vector<std::string>& more) {
    for (const std::string& item : more) {
        if (std::ranges::count(list, item) == 0)
            list.push_back(item);
    }
}

/// The steps from a log's cells to the events that the settled answer counts.
class QueryWriter {
public:
    QueryWriter(const Table& table, const EventLog& log, const SourceSettings& source, const PipelineSettings& pipeline,
                const SqlOptions& options, const Progress& progress)
        : log_(log), source_(source), pipeline_(pipeline), dialect_(options.dialect),
          files_(table, source, options.table, dialect_), columns_(table, source, progress),
          eventTime_(clock("event-time")), arrival_(clock("arrival-time")), sent_(clock("sent-time")),
          notBefore_(clock("not-before")), where_(pipeline.where, columns_), select_(pipeline.select, columns_) {
        for (const std::string& key : log.keyColumns)
            keys_.push_back(columns_.text(key).text());
        for (const std::string& id : pipeline.dedupe ? log.idColumns : std::vector<std::string>())
            ids_.push_back(columns_.text(id).text());
        for (FigureSpec& figure : specs_) {
            for (FigureSpec& side : figure.sides)
                (side = resolveSide(side, pipeline.figures)).name.clear();
        }
        forEachDefinition(specs_, [&](const FigureSpec& spec) {
            std::optional<QueryCondition> value;
            if (!spec.column.empty())
                value.emplace(spec.column, spec.readsNumbers() ? ValueType::Number : ValueType::Cell, columns_);
            const QueryColumn* column = spec.readsNumbers() ? value->column() : nullptr;
            figures_.push_back({&spec, column, QueryCondition(spec.where, columns_), value});
        });
        columns_.survey([this](SourceOffset sourceOffset, const Record& record) {
            files_.check(sourceOffset, record, columns_.all());
        });
    }

    std::string write() {
        steps_.start("log_cells", "The columns that are read, as text.", files_.select(columns_.all()));
        addTypes();
        addEvents();
        addGuards();
        if (pipeline_.dedupe)
            addDedupe();
        if (!select_.empty())
            steps_.filter("selected_events", "", {select_.holds(dialect_)});
        return dialect_.preamble() + files_.views() + "\n" + finishWithWindows(steps_, pipeline_, inputs(), dialect_);
    }

private:
    struct QueryFigure {
        const FigureSpec* spec = nullptr;
        const QueryColumn* column = nullptr;
        QueryCondition where;
        /// What it reads from each event.
        std::optional<QueryCondition> value;
    };

    const QueryColumn* clock(std::string_view setting) {
        const auto role = std::ranges::find(log_.report.roles, setting, &ColumnRole::setting);
        return role == log_.report.roles.end() ? nullptr : &columns_.time(role->column);
    }

    void addTypes() {
        std::vector<std::string> typed{"*"};
        for (const QueryColumn& column : columns_.all()) {
            if (column.asTime)
                typed.push_back(column.asTime->form.conversion(column.text(), dialect_) + " AS " + column.time());
            if (column.asNumber)
                typed.push_back(column.asNumber->form.conversion(column.text(), dialect_) + " AS " + column.number());
        }
        // In a table, copies that arrive at one instant have no order.
        if (pipeline_.dedupe)
            typed.push_back(dialect_.rowOrder() + " AS file_order");
        steps_.add("typed_cells", "Times are microseconds since 1970, and amounts are exact.", typed);
    }

    std::string key() const {
        if (keys_.size() <= 1)
            return keys_.empty() ? "''" : keys_.front();
        std::vector<std::string> parts;
        parts.reserve(keys_.size());
        for (const std::string& part : keys_) {
            parts.push_back(fmt::format("replace(replace({}, {}), {})", part, dialect_.literals({"\\", "\\\\"}),
                                        dialect_.literals({"|", "\\|"})));
        }
        return absl::StrJoin(parts, "\n      || '|' || ");
    }

    std::vector<std::string> readable() const {
        std::vector<std::string> checks;
        for (const QueryColumn* column : {eventTime_, arrival_}) {
            if (column)
                append(checks, {column->time() + " IS NOT NULL"});
        }
        for (const QueryColumn* column : {sent_, notBefore_}) {
            if (column && column->asTime->hasUnreadable)
                append(checks, {"(" + isReadable(*column, column->time(), dialect_) + ")"});
        }
        append(checks, select_.readable(dialect_));
        for (const auto& [spec, column, where, value] : figures_) {
            append(checks, where.readable(dialect_));
            if (value)
                append(checks, value->readable(dialect_));
            if (column && column->asNumber->hasUnreadable) {
                const std::string unread = where.empty() ? "" : "NOT (" + where.holds(dialect_) + ") OR ";
                append(checks, {"(" + unread + isReadable(*column, column->number(), dialect_) + ")"});
            }
        }
        return checks;
    }

    void addEvents() {
        std::vector<std::string> conditions = readable();
        if (!where_.empty())
            conditions.push_back(where_.holds(dialect_));
        std::string happened = eventTime_->time();
        if (sent_)
            happened += fmt::format(" + coalesce({} - {}, 0)", arrival_->time(), sent_->time());
        std::vector<std::string> columns{"*", key() + " AS event_key", happened + " AS happened"};
        if (arrival_) {
            columns.push_back(arrival_->time() + " AS arrived");
        } else if (pipeline_.dedupe) {
            if (!files_.keepsFileOrder())
                throw Error("--dedupe needs an order of arrival, and a table has none; name --arrival-time");
            columns.push_back("max(" + happened + ") OVER (ORDER BY file_order) AS arrived");
        }
        steps_.add("log_events", "A row that cannot be read is left out.", columns,
                   "WHERE " + absl::StrJoin(conditions, "\n    AND "));
    }

    /// Stale events belong to the settled answer, so that guard has no part here.
    void addGuards() {
        std::vector<std::string> passes;
        if (pipeline_.maxAhead && arrival_)
            passes.push_back(fmt::format("happened - arrived <= {}", pipeline_.maxAhead->count()));
        if (notBefore_) {
            passes.push_back(fmt::format("coalesce(happened >= {}, true)", notBefore_->time()));
        } else if (!pipeline_.notBefore.empty()) {
            const Instant time = parseInstant(pipeline_.notBefore, source_.zone, source_.timeUnit);
            passes.push_back("happened >= " + dialect_.instantOf(dialect_.literal(isoTime(time))));
        }
        steps_.filter("plausible_events", "The guards against wrong clocks.", passes);
    }

    void addDedupe() {
        const auto within = pipeline_.dedupe->count();
        const std::string earlierCopies =
            fmt::format("\n      PARTITION BY {0}, CASE WHEN {1} = '' THEN file_order END ORDER BY arrived, file_order"
                        "\n      ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING",
                        absl::StrJoin(ids_, ", "), absl::StrJoin(ids_, " || "));
        const std::string step = fmt::format("CASE WHEN item - state <= {} THEN state ELSE item END", within);
        steps_.add("event_copies", "When each id last passed. A copy that is stopped does not prolong that.",
                   {"*", dialect_.fold("arrived", earlierCopies, step) + " AS last_passed"});
        steps_.filter("first_copies", "A copy within " + durationText(*pipeline_.dedupe) + " is a duplicate.",
                      {fmt::format("coalesce(arrived - last_passed > {}, true)", within)});
    }

    std::vector<FigureInput> inputs() const {
        std::vector<FigureInput> inputs;
        for (const auto& [spec, column, where, value] : figures_) {
            FigureInput& input = (spec->name.empty() ? inputs.back().sides : inputs)
                                     .emplace_back(FigureInput{spec, "", where.holds(dialect_)});
            if (value)
                input.value = value->value(dialect_);
            if (spec->readsNumbers())
                input.scale = log_.numbersOf(spec->column).scale();
        }
        return inputs;
    }

    const EventLog& log_;
    const SourceSettings& source_;
    const PipelineSettings& pipeline_;
    Dialect dialect_;
    QuerySource files_;
    QueryColumns columns_;
    const QueryColumn* eventTime_;
    const QueryColumn* arrival_;
    const QueryColumn* sent_;
    const QueryColumn* notBefore_;
    QueryCondition where_;
    QueryCondition select_;
    std::vector<std::string> keys_;
    std::vector<std::string> ids_;
    /// The pipeline's figures, with the sides of each ratio defined in place.
    std::vector<FigureSpec> specs_ = pipeline_.figures;
    std::vector<QueryFigure> figures_;
    QuerySteps steps_;
};

/// A zone that keeps its offset throughout the log only moves the windows' starts.
PipelineSettings inUtc(PipelineSettings pipeline, const EventLog& log) {
    const WallClock clock(std::exchange(pipeline.windowZone, {}));
    if (clock.isUtc() || log.size() == 0 || pipeline.window.kind == WindowKind::Calendar)
        return pipeline;
    const Duration ahead = clock.readingAt(log.eventTime[Row{}]) - log.eventTime[Row{}];
    const Duration reach = pipeline.window.size + std::chrono::hours(1);
    for (const Instant time : log.eventTime.values) {
        for (const Instant near : {time - reach, time, time + reach}) {
            if (clock.readingAt(near) - near != ahead)
                throw Error("the query cannot express --window-zone across a change of the clocks; export each side of "
                            "it with --where");
        }
    }
    pipeline.offset -= ahead;
    return pipeline;
}

} // namespace
} // namespace tideline::sql

namespace tideline {

std::string settledQuery(const Table& table, const EventLog& log, const SourceSettings& source,
                         const PipelineSettings& job, const SqlOptions& options, const Progress& progress) {
    const PipelineSettings pipeline = settingsAtEnd(job);
    if (source.altered()) {
        throw Error("faults or edits lie over this log, and SQL would read it without them; write it out with "
                    "'tideline simulate INPUT --out FILE' and export for that file");
    }
    if (std::ranges::count(log.report.columns, guardColumn) > 0)
        throw Error("this copy of a log guards its cells against spreadsheets, which SQL would not undo; write it as "
                    ".jsonl and export for that file");
    if (log.hasRecords())
        throw Error("the query cannot express --record or a change log; export for a table that holds each record's "
                    "last version");
    for (const auto& [isSet, flag] : {std::pair(!source.computed.empty(), "--computed"),
                                      {!pipeline.having.empty(), "--having"},
                                      {pipeline.cutSessions.has_value(), "--cut-sessions"},
                                      {pipeline.dedupeBy == DedupeBy::EventTime, "--dedupe-by event-time"}}) {
        if (isSet)
            throw Error(fmt::format("the query cannot express {}; run --settled-only gives its answer", flag));
    }
    for (TextId key = 0; keepsEmptyStrings(source) && key < log.keys.distinct(); ++key) {
        if (contains(log.keys.text(key), emptyStringMark))
            throw Error("the query cannot tell a key that is an empty string from null, as its --type does");
    }
    if (pipeline.window.kind == WindowKind::Calendar && pipeline.window.unit == CalendarUnit::Week &&
        pipeline.firstDayOfWeek() != Weekday::Monday)
        throw Error("the query cannot express --week-start, since SQL's weeks start on Monday; in a zone without "
                    "summer time, use tumbling:7d with --offset");
    if (pipeline.window.size > std::chrono::years(1000))
        throw Error("SQL cannot write the end of a window of more than a thousand years; choose a shorter --window");
    SqlOptions used = options;
    if (used.table.empty() && (source.paths.empty() || std::ranges::count(source.paths, "-") > 0))
        used.table = "events";
    return fmt::format("-- The settled answer of the pipeline {}, for {}.\n"
                       "-- It gives the rows of settled.csv: every event counts, however late it came.\n{}{}",
                       printable(pipeline.name), used.dialect == SqlDialect::Spark ? "Spark SQL" : "DuckDB",
                       used.table.empty() ? ""
                                          : "-- Load the log into the table " + printable(used.table) + " first.\n",
                       sql::QueryWriter(table, log, source, sql::inUtc(pipeline, log), used, progress).write());
}

} // namespace tideline
