#pragma once

#include "core/source/cells/record.h"
#include "core/source/csv/line_splitter.h"

#include <list>

namespace tideline {

struct CsvDialect {
    char separator = ',';
    /// A carriage return only in files that have no line feed. One before a line feed is always dropped.
    char newline = '\n';
    /// The file puts spaces around its separators, which are then no part of a cell.
    bool padded = false;
    /// What a row looks like, once that is known: how many cells it has, and one that holds a time.
    std::size_t width = 0;
    std::optional<std::size_t> timeCell;
};

/// A written time, or a number long enough to be an epoch time.
bool looksLikeTime(std::string_view cell);

/// Splits RFC 4180 text into records, skipping empty lines. A record with broken quoting costs only its first line.
class CsvScanner {
public:
    CsvScanner(std::string_view text, CsvDialect dialect, LineSplitter splitter = lineSplitters().front())
        : text_(text), dialect_(dialect), splitter_(splitter) {}

    bool next(Record& record);
    void seek(std::size_t offset, std::uint32_t line) {
        at_ = offset;
        line_ = line;
    }
    std::size_t offset() const { return at_; }
    std::uint32_t line() const { return line_; }

    /// Splits the line at `at` if it has that many cells, no quote and nothing to trim. Gives where the next one
    /// starts.
    std::optional<std::size_t> splitPlainLine(std::size_t at, std::span<std::string_view> cells) const;

private:
    bool takeAnyLine(Record& record);
    std::size_t lineEnd(std::size_t from) const;
    std::size_t skipPadding(std::size_t at) const;
    std::string_view upTo(std::size_t from, std::size_t lineEnd) const;
    void splitPlain(std::string_view line, Record& record) const;
    /// WithinLine takes a quote that its own line does not close as text.
    enum class Reach : std::uint8_t { AcrossLines, WithinLine };
    std::optional<std::size_t> splitQuoted(Record& record, Reach reach);
    std::optional<std::string_view> takeQuoted(std::size_t& at, std::size_t end);
    bool areRows(std::string_view lines) const;

    std::string_view text_;
    CsvDialect dialect_;
    LineSplitter splitter_;
    std::size_t at_ = 0;
    std::uint32_t line_ = 1;
    std::list<std::string> unescaped_;
};

} // namespace tideline
