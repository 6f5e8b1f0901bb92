#pragma once

#include "core/settings/pipeline_settings.h"
#include "core/source/load/version_parser.h"
#include "core/source/table/condition_matcher.h"

#include <algorithm>

namespace tideline {

/// What a pipeline's figures and its `select` read, each once, under the names that an EventLog uses.
struct FigureColumns {
    explicit FigureColumns(const PipelineSettings& pipeline);

    std::vector<std::string> numbers;
    std::vector<std::string> texts;
    /// `select` comes first, if there is one.
    std::vector<Condition> conditions;
    /// The first so many of them are those of `select`.
    std::size_t selects = 0;
};

enum class TimeRole : std::uint8_t { Event, Arrival, Sent, NotBefore };
constexpr auto namesOf(TimeRole) {
    return std::to_array<std::string_view>({"event-time", "arrival-time", "sent-time", "not-before"});
}

enum class RowVerdict : std::uint8_t { Event, FilteredOut, Unreadable, Tombstone };

/// Turns a record's cells into an event, for whole logs, slices and Spark's workers alike. It holds one event at a
/// time, so a row that proves unreadable leaves no trace. A copy parses by itself, so each thread can have one.
class RowParser {
public:
    struct Time {
        TimeRole role = TimeRole::Event;
        std::string column;
        std::size_t cell = 0;
        TimeReader reader;
        std::optional<Zone::Meaning> value;
    };
    struct Number {
        ConditionMatcher reader;
        /// For each figure that reads it, the index of that figure's condition, if it has one.
        std::vector<std::optional<std::size_t>> users;
        std::optional<Decimal> value;
    };
    struct Text {
        ConditionMatcher reader;
        std::string_view value;
    };
    struct Match {
        ConditionMatcher matcher;
        bool value = false;
    };

    /// Adds what it reads to `columns`, whose source must name each column as the table does.
    RowParser(const PipelineSettings& pipeline, ColumnSet& columns, const ChangeHistory* history = nullptr);

    /// Throws Error if a column is ambiguous, or if the row is unreadable and the source is strict.
    RowVerdict parse(const Record& record);
    /// Why the last row was unreadable.
    const std::string& problem() const { return problem_; }

    /// Grows whenever a row teaches it something that bears on later rows or on the report, such as an epoch's unit.
    /// So a copy whose count still equals the original's has parsed exactly as the original would have.
    std::size_t formatDecisionCount() const;

    /// These are valid until the next call of either.
    std::string_view keyOf(const Record& record) {
        const bool isPlain = keyCells_.size() == 1 && !record.cells[keyCells_.front()].empty();
        return isPlain ? record.cells[keyCells_.front()] : joinedKeyOf(record);
    }
    std::string_view idOf(const Record& record) {
        return idCells_.size() == 1 ? record.cells[idCells_.front()] : joinedIdOf(record);
    }
    bool hasIds() const { return !idCells_.empty(); }
    std::span<const std::size_t> keyCells() const { return keyCells_; }
    std::span<const std::size_t> idCells() const { return idCells_; }
    bool filters() const { return where_.hasClauses(); }

    // The columns, each with the last event's value.

    /// Those that the log has, in the order of TimeRole.
    std::vector<Time> times;
    /// Set when `not-before` is a time, and not a column.
    std::optional<Instant> fixedNotBefore;
    FigureColumns figureColumns;
    /// These three are in the order of `figureColumns`.
    std::vector<Number> numbers;
    std::vector<Text> texts;
    std::vector<Match> matches;

    std::optional<std::size_t> partitionCell;
    std::optional<std::size_t> rowCell;
    std::uint64_t rowNumber = 0;
    /// Set if the log has records. Rows that fail `where` are then events too, until they have been paired.
    std::optional<VersionParser> versions;
    /// The last row is from a snapshot of a database, and has its arrival time in place of an event time.
    bool timeUnknown = false;

private:
    void addTimes(const std::string& notBefore, ColumnSet& columns);
    void addFigureColumns(const PipelineSettings& pipeline, ColumnSet& columns);
    void parseCells(const Record& record);
    RowVerdict parseVersion(const Record& record);
    void parseArrivalAlone(const Record& record);
    std::string_view joinedKeyOf(const Record& record);
    std::string_view joinedIdOf(const Record& record);
    const std::vector<std::string_view>& partsOf(const Record& record, const std::vector<std::size_t>& cells);

    const SourceSettings* source_;
    ConditionMatcher where_;
    std::vector<std::size_t> keyCells_;
    std::vector<std::size_t> idCells_;
    std::vector<std::string_view> parts_;
    std::string joined_;
    std::string problem_;
};

/// An event time as the server's clock would have shown it.
inline Instant correctedBySentTime(Instant time, Instant arrival, Instant sent) {
    return std::clamp(time + (arrival - sent), earliestTime, latestTime);
}

} // namespace tideline
