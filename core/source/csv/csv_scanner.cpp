#include "core/source/csv/csv_scanner.h"

#include "core/base/limits.h"
#include "core/base/text.h"

#include "core/base/time/timestamp_text.h"
#include <algorithm>
#include <utility>

namespace tideline {

bool looksLikeTime(std::string_view cell) {
    cell = trimmed(cell);
    return parseTimestamp(cell) || (cell.size() >= 10 && allDigits(cell.substr(0, 10)));
}

std::size_t CsvScanner::lineEnd(std::size_t from) const {
    return std::min(text_.find(dialect_.newline, from), text_.size());
}

std::size_t CsvScanner::skipPadding(std::size_t at) const {
    return std::min(text_.find_first_not_of(' ', at), text_.size());
}

std::string_view CsvScanner::upTo(std::size_t from, std::size_t lineEnd) const {
    while (lineEnd > from && text_[lineEnd - 1] == '\r')
        --lineEnd;
    return text_.substr(from, lineEnd - from);
}

std::optional<std::size_t> CsvScanner::splitPlainLine(std::size_t at, std::span<std::string_view> cells) const {
    if (dialect_.padded || at >= text_.size())
        return std::nullopt;
    // A longer line may be beyond a limit, which the general code looks for.
    constexpr std::size_t longest = limits::columns;
    const std::size_t length = splitter_(text_.substr(at, longest), dialect_.separator, dialect_.newline, cells);
    if (length >= longest)
        return std::nullopt;
    const std::size_t kept = upTo(at, at + length).size();
    if (kept < 2)
        return std::nullopt;
    if (kept < length)
        cells.back().remove_suffix(length - kept);
    return at + length + 1;
}

/// Most lines are plain, and have as many cells as the one before.
[[gnu::flatten]] bool CsvScanner::next(Record& record) {
    record.strayQuote = false;
    const std::optional<std::size_t> nextLine = splitPlainLine(at_, record.cells);
    if (!nextLine)
        return takeAnyLine(record);
    record.text = upTo(at_, *nextLine - 1);
    record.offset = std::exchange(at_, *nextLine);
    record.line = line_++;
    record.problem.clear();
    return true;
}

[[gnu::noinline]] bool CsvScanner::takeAnyLine(Record& record) {
    std::size_t end = 0;
    for (;; at_ = end + 1, ++line_) {
        if (at_ >= text_.size())
            return false;
        end = lineEnd(at_);
        record.text = upTo(at_, end);
        if (!record.text.empty() && record.text != "\x1A") // the end-of-file mark of old Windows tools
            break;
    }
    record.offset = at_;
    record.line = line_;
    record.problem.clear();
    record.cells.clear();

    if (record.text.size() > limits::recordBytes) {
        record.problem = rowTooLong;
    } else if (!contains(record.text, "\"")) {
        splitPlain(record.text, record);
    } else if (const auto quotedEnd = splitQuoted(record, Reach::AcrossLines);
               quotedEnd > end && areRows(upTo(at_, *quotedEnd))) {
        record.cells.clear();
        record.strayQuote = true;
        if (!splitQuoted(record, Reach::WithinLine))
            record.problem = "a quote is not closed at the end of its cell";
    } else if (quotedEnd) {
        line_ += static_cast<std::uint32_t>(std::ranges::count(text_.substr(end, *quotedEnd - end), dialect_.newline));
        end = *quotedEnd;
        record.text = upTo(at_, end);
    } else if (dialect_.separator == '\t') { // many TSV writers know no quoting, so a quote is just a character
        record.cells.clear();
        splitPlain(record.text, record);
    } else {
        record.problem = "a quote is not closed at the end of its cell";
    }
    if (record.cells.size() > limits::columns)
        record.problem = rowTooWide;
    at_ = end + 1;
    ++line_;
    return true;
}

void CsvScanner::splitPlain(std::string_view line, Record& record) const {
    for (std::size_t end = 0; end != std::string_view::npos && record.cells.size() <= limits::columns;
         line.remove_prefix(end + 1)) {
        end = line.find(dialect_.separator);
        record.cells.push_back(dialect_.padded ? trimmed(line.substr(0, end)) : line.substr(0, end));
    }
}

/// Whether most of these lines are rows by themselves, and not one row with line breaks in a cell.
bool CsvScanner::areRows(std::string_view lines) const {
    if (!dialect_.timeCell)
        return false;
    std::size_t all = 0;
    std::size_t rows = 0;
    for (Record line; !lines.empty(); line.cells.clear()) {
        const std::string_view text = lines.substr(0, lines.find(dialect_.newline));
        lines.remove_prefix(std::min(text.size() + 1, lines.size()));
        splitPlain(text, line);
        all += trimmed(text).empty() ? 0 : 1;
        rows += line.cells.size() == dialect_.width && looksLikeTime(line.cells[*dialect_.timeCell]) ? 1 : 0;
    }
    return rows > 1 && rows * 2 > all;
}

/// Gives the offset of the record's line end, or nothing if its quoting is broken.
std::optional<std::size_t> CsvScanner::splitQuoted(Record& record, Reach reach) {
    unescaped_.clear();
    std::size_t end = lineEnd(at_);
    for (std::size_t at = at_;; ++at) {
        if (record.cells.size() > limits::columns)
            return end;
        std::size_t next = dialect_.padded ? skipPadding(at) : at;
        const bool opens = next < end && text_[next] == '"';
        const auto quoted =
            opens ? takeQuoted(next, reach == Reach::WithinLine ? end : at_ + limits::recordBytes) : std::nullopt;
        if (opens && !quoted && reach == Reach::AcrossLines)
            return std::nullopt;
        if (!quoted) {
            const std::string_view rest = upTo(at, end);
            const std::string_view cell = rest.substr(0, rest.find(dialect_.separator));
            record.cells.push_back(dialect_.padded ? trimmed(cell) : cell);
            if (cell.size() == rest.size())
                return end;
            at += cell.size();
            continue;
        }
        at = next;
        record.cells.push_back(*quoted);
        end = at > end ? lineEnd(at) : end;
        at = skipPadding(at);
        if (upTo(at, end).empty())
            return end;
        if (text_[at] != dialect_.separator)
            return std::nullopt;
    }
}

/// Moves `at` from the opening quote to just after the closing one.
std::optional<std::string_view> CsvScanner::takeQuoted(std::size_t& at, std::size_t end) {
    const std::string_view reach = text_.substr(0, end);
    std::string* copy = nullptr;
    for (std::size_t from = at + 1;;) {
        const std::size_t quote = reach.find('"', from);
        if (quote == std::string_view::npos)
            return std::nullopt;
        const bool doubled = text_.substr(quote + 1).starts_with('"');
        const std::string_view piece = text_.substr(from, quote - from + (doubled ? 1 : 0));
        if (doubled && !copy)
            copy = &unescaped_.emplace_back();
        if (copy)
            *copy += piece;
        if (!doubled) {
            at = quote + 1;
            return copy ? std::string_view(*copy) : piece;
        }
        from = quote + 2;
    }
}

} // namespace tideline
