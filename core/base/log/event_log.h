#pragma once

#include "core/base/log/number_column.h"
#include "core/base/log/read_report.h"
#include "core/base/log/row.h"
#include "core/base/log/text_column.h"
#include "core/base/time/time.h"

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tideline {

/// Where an event stands in its source. Unlike a row it survives a change of filter or clock.
enum class SourceOffset : std::uint64_t {};

/// Several columns of a key or an id as one text, "a|b", escaped so that different parts never give the same.
template <typename Cells>
std::string joinedCells(const Cells& cells) {
    if (cells.size() == 1)
        return std::string(cells.front());
    std::string joined;
    for (const auto& cell : cells) {
        for (const char c : cell)
            joined.append(c == '|' || c == '\\' ? 1 : 0, '\\') += c;
        joined += '|';
    }
    return joined.substr(0, joined.size() - 1);
}

/// The same for an id, which is missing if all its cells are empty.
template <typename Cells>
std::string joinedId(const Cells& cells) {
    return std::ranges::all_of(cells, [](const auto& cell) { return cell.empty(); }) ? "" : joinedCells(cells);
}

/// Fetches from the source what the log does not keep. Throws Error if the source has changed since it was read.
class SourceRows {
public:
    virtual ~SourceRows() = default;

    /// "12", or "b.csv:12" when the log is several files.
    virtual std::string lineName(SourceOffset sourceOffset, std::uint32_t line) const = 0;
    virtual std::vector<std::string> cells(SourceOffset sourceOffset,
                                           const std::vector<std::string>& columns) const = 0;
    std::string cell(SourceOffset sourceOffset, const std::string& column) const {
        return cells(sourceOffset, {column}).front();
    }
    virtual std::string id(SourceOffset sourceOffset, const std::vector<std::string>& columns) const {
        return joinedId(cells(sourceOffset, columns));
    }
    virtual void verifyUnchanged() const {}
    /// The whole row as one JSON object.
    virtual std::string json(SourceOffset sourceOffset) const = 0;
};

/// An event whose id stands on an earlier row too.
struct RepeatedId {
    Row row;
    /// The first row with that id.
    Row first;
};

/// A step of a watermark that was computed elsewhere.
struct RecordedStep {
    /// The number of the row that it follows. Without one it follows all that arrived by `at`.
    std::optional<std::uint64_t> row;
    /// On the arrival clock.
    Instant at;
    /// Instant::min() leaves the watermark where it is.
    Instant watermark;

    bool operator==(const RecordedStep&) const = default;
};

/// What a row does to its record. An amendment takes two rows, the withdrawal first, which are its two halves.
enum class RecordChange : std::uint8_t {
    /// The first version of a record, or any event of a log that has no records.
    Insert,
    /// A later version.
    Amend,
    /// These two repeat the time, the key and the values of the version that they take back.
    WithdrawAmended,
    WithdrawDeleted,
    /// A retry, an outdated version, or the deletion of nothing.
    None,
};

/// A row, and perhaps a copy of its cells that is nearer at hand than the log's columns.
struct EventRef {
    EventRef(Row own, const std::int64_t* copied = nullptr) : row(own), cells(copied) {}

    Row row;
    /// Its event time in microseconds, and then its units in each of the log's `numbers` that fits 64 bits.
    const std::int64_t* cells;
};

struct LogOrigin;

/// Immutable columns in arrival order.
struct EventLog {
    PerRow<Instant> eventTime;
    PerRow<Instant> arrivalTime;
    /// Event time as the client wrote it. Empty unless a sent time corrected it.
    PerRow<Instant> clientTime;
    /// Empty unless the `not-before` guard is on.
    PerRow<Instant> notBefore;
    PerRow<SourceOffset> sourceOffset;
    PerRow<std::uint32_t> line;
    /// The numbers that users see, ascending. Empty unless the log was cut from a larger one, or has records.
    PerRow<std::uint64_t> originalRow;
    /// With no key column every event has the empty key.
    TextColumn keys;
    /// Empty unless a partition column is named.
    TextColumn partitions;

    /// What figures read, under the column name or condition text that the pipeline uses.
    std::map<std::string, NumberColumn> numbers;
    std::map<std::string, TextColumn> texts;
    std::map<std::string, PerRow<bool>> matches;
    /// Under the path that the pipeline's `watermarks` names.
    std::map<std::string, std::vector<RecordedStep>> recordings;

    /// In row order.
    std::vector<RepeatedId> repeatedIds;
    /// These two are empty unless the log has records.
    PerRow<RecordChange> changes;
    /// A version's withdrawal, and a withdrawal's version. Any other row has itself.
    PerRow<Row> counterpart;
    std::vector<std::string> recordColumns;
    std::vector<std::string> idColumns;
    std::vector<std::string> keyColumns;
    std::shared_ptr<const SourceRows> source;
    /// How to read it again under other settings. Null for a log that is masked, or is a part of another.
    std::shared_ptr<const LogOrigin> origin;
    ReadReport report;

    /// These throw Error if the log was read for a pipeline that does not need the column.
    const NumberColumn& numbersOf(const std::string& column) const;
    const TextColumn& textsOf(const std::string& column) const;
    const PerRow<bool>& matchesOf(const std::string& condition) const;
    /// Null for the empty condition, which every event meets.
    const PerRow<bool>* filterOf(const std::string& condition) const {
        return condition.empty() ? nullptr : &matchesOf(condition);
    }
    const std::vector<RecordedStep>& recordingOf(const std::string& path) const;

    std::uint32_t size() const { return static_cast<std::uint32_t>(eventTime.values.size()); }
    /// The number that users see.
    std::uint64_t numberOf(Row row) const { return originalRow.empty() ? row.number() : originalRow[row]; }
    /// How many events the first `rows` rows are. Both halves of an amendment are one.
    std::uint64_t eventsAmong(std::uint32_t rows) const {
        return changes.empty() || rows == 0 ? rows : originalRow[Row{rows - 1}];
    }
    std::uint64_t events() const { return eventsAmong(size()); }
    /// The last half of the event that users count as `number`.
    Row rowOfEvent(std::uint64_t number) const;

    bool hasRecords() const { return !recordColumns.empty(); }
    RecordChange changeOf(Row row) const { return changes.empty() ? RecordChange::Insert : changes[row]; }
    bool withdraws(Row row) const {
        return changeOf(row) == RecordChange::WithdrawAmended || changeOf(row) == RecordChange::WithdrawDeleted;
    }
    /// What it adds to a count.
    int signOf(Row row) const { return withdraws(row) ? -1 : 1; }
    /// Whether the next row is the same event's other half.
    bool isFirstHalf(Row row) const {
        return changeOf(row) == RecordChange::WithdrawAmended && row.number() < size() &&
               originalRow[Row{row.index + 1}] == originalRow[row];
    }
    bool isSecondHalf(Row row) const { return row.index > 0 && isFirstHalf(Row{row.index - 1}); }
    /// Neither a withdrawal nor withdrawn later.
    bool standsToTheEnd(Row row) const { return changes.empty() || counterpart[row] == row; }
    /// The row whose cells gave this one its values.
    Row versionOf(Row row) const { return withdraws(row) ? counterpart[row] : row; }
    /// The row to take its id from. A deletion need not repeat the id where versions have it.
    Row namesakeOf(Row row) const { return idColumns == recordColumns ? versionOf(row) : row; }

    KeyId keyOf(Row row) const { return keys.ids[row]; }
    Instant timeOf(EventRef event) const {
        return event.cells ? Instant(Duration(*event.cells)) : eventTime[event.row];
    }
    Duration delayOf(Row row) const { return arrivalTime[row] - eventTime[row]; }
    std::optional<Instant> lastArrival() const {
        return size() == 0 ? std::nullopt : std::optional(arrivalTime.values.back());
    }
    /// From the first arrival to the last; empty if there is none.
    Span arrivalSpan() const {
        return size() == 0 ? Span{} : Span{arrivalTime.values.front(), arrivalTime.values.back()};
    }
    std::string lineOf(Row row) const { return source->lineName(sourceOffset[row], line[row]); }
    std::string idOf(Row row) const {
        return idColumns.empty() ? lineOf(row) : source->id(sourceOffset[namesakeOf(row)], idColumns);
    }
};

} // namespace tideline
