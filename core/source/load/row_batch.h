#pragma once

#include "core/base/log/event_log.h"
#include "core/source/cells/clock_change.h"
#include "core/source/load/row_parser.h"

namespace tideline {

/// Some rows of a log as columns, in file order. A column that the reading does not need stays empty.
struct RowBatch {
    struct Unreadable {
        SourceOffset sourceOffset{};
        std::uint32_t line = 0;
        std::string reason;
        std::string text;
    };

    RowBatch() = default;
    /// With the parser's columns, and room for that many rows.
    explicit RowBatch(const RowParser& parser, std::size_t rows = 0);

    /// Keeps the record, or counts it as filtered out or unreadable. Throws Error.
    void add(RowParser& parser, SourceOffset sourceOffset, const Record& written);

    std::vector<SourceOffset> sourceOffsets;
    std::vector<std::uint32_t> lines;
    std::vector<std::uint64_t> originalRows;
    std::vector<std::uint64_t> idHashes;
    std::vector<VersionMark> marks;
    NumberColumn versions;
    JaggedArray<char> keys;
    JaggedArray<char> partitions;
    /// These four are in the parser's order.
    std::vector<AmbiguousTimes> times;
    std::vector<PerRow<bool>> matches;
    std::vector<NumberColumn> numbers;
    std::vector<JaggedArray<char>> texts;

    std::vector<Unreadable> unreadable;
    /// All that were looked at, kept or not.
    std::size_t records = 0;
    std::size_t filteredOut = 0;
    std::size_t padded = 0;
    std::size_t strayQuotes = 0;
    std::size_t tombstones = 0;
    std::size_t unknownTimes = 0;

    /// For rows that were read without knowing how many lines come before them.
    void shiftLines(std::uint32_t by);

private:
    /// The event that the parser has just read.
    void keep(RowParser& parser, SourceOffset sourceOffset, const Record& record);
};

/// Joins batches, in file order.
struct RowStore {
    explicit RowStore(const RowParser& parser) : rows(parser), texts(rows.texts.size()) {}

    /// `expected` is about how many rows there will be in the end. Throws Error.
    void append(RowBatch& batch, std::size_t expected);
    /// Hands the log its columns, in file order. It settles local times, corrects by the sent time and assumes arrival
    /// where there is none. The log's source must be set.
    void moveInto(EventLog& log, const RowParser& parser);

    /// Its text columns stay empty: the builders take those.
    RowBatch rows;
    TextColumnBuilder keys;
    TextColumnBuilder partitions;
    std::vector<TextColumnBuilder> texts;

private:
    void reserve(const RowBatch& like, std::size_t count);
    void moveTimesInto(EventLog& log, const RowParser& parser);
    void moveFigureColumnsInto(EventLog& log, const RowParser& parser);
};

} // namespace tideline
