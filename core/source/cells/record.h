#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tideline {

/// One row of a source. Its views last until the reader moves on.
struct Record {
    std::size_t offset = 0;
    std::uint32_t line = 0;
    /// Which of the log's files it is written in.
    std::uint32_t file = 0;
    std::string_view text;
    std::vector<std::string_view> cells;
    /// Why the row cannot be read; empty when it can.
    std::string problem;
    /// It has fewer cells than the header, and the missing ones count as empty.
    bool padded = false;
    /// A cell opens a quote that only a later row would close, so the quote is taken as text.
    bool strayQuote = false;
};

/// Some rows on consecutive lines that need nothing but splitting. Each has a cell for every column.
struct PlainRows {
    static constexpr std::size_t most = 128;
    template <typename T>
    using Column = std::array<T, most>;

    std::size_t size = 0;
    std::uint32_t firstLine = 0;
    std::uint32_t file = 0;
    /// Of each row, and of the line after the last.
    std::array<std::size_t, most + 1> offsets{};
    std::vector<Column<std::string_view>> cells;
};

/// The problems that stop the reading, where others set one row aside.
inline constexpr std::string_view rowTooLong = "the row is longer than the limit of 16 MiB";
inline constexpr std::string_view rowTooWide = "the row has more than 10,000 columns, the limit";

/// Gives the cells of chosen columns, row by row.
class RecordReader {
public:
    virtual ~RecordReader() = default;

    virtual bool next(Record& record) = 0;
    /// The next record will be the one at `offset`. Line numbers are then right only relative to each other.
    virtual void seek(std::size_t offset) = 0;

    /// Gives the plain rows that come next and start before `end`, without moving on. A reader need not give any.
    virtual void peekPlain(PlainRows& rows, std::size_t /*end*/) { rows.size = 0; }
    /// Moves past the first so many of them, which must be at least one.
    virtual void skipPlain(const PlainRows& /*rows*/, std::size_t /*count*/) {}
};

/// One file seen as rows and columns.
class FileTable {
public:
    virtual ~FileTable() = default;

    /// The header, and the JSON paths that occur in the first rows.
    virtual const std::vector<std::string>& columns() const = 0;
    /// Whether a column that is not listed could still occur further down.
    virtual bool mayHide(const std::string& column) const = 0;
    virtual std::unique_ptr<RecordReader> reader(const std::vector<std::string>& columns) const = 0;
    /// The row at `offset` as one JSON object on one line.
    virtual std::string json(std::size_t offset) const = 0;

    /// The character after which a row very likely starts, if there is one.
    virtual std::optional<char> rowEnd() const = 0;

    /// How many further headers its readers have met so far. Each changes how the rows below it are read.
    virtual std::size_t headersMet() const { return 0; }

    virtual std::string format() const = 0;
    virtual std::vector<std::string> notes() const = 0;
    /// Written as countries with a decimal comma write tables, so that 1.234 may mean a thousand and more.
    virtual bool suggestsDecimalComma() const = 0;
};

/// How many rows are looked at to find columns and guess their parts.
inline constexpr std::size_t sampleRows = 200;

} // namespace tideline
