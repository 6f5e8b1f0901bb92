#include "core/store/csv_writer.h"

#include "core/base/text.h"

#include <algorithm>

namespace tideline {
namespace {

/// Text that already starts with apostrophes before a formula gets one more, so that reading can undo the guard.
bool needsGuard(std::string_view text) {
    const std::size_t first = text.find_first_not_of("' ");
    return first != std::string_view::npos && contains("=+-@\t\r", text.substr(first, 1)) &&
           !(text.starts_with('-') && parseDecimal(text));
}

} // namespace

std::string_view withoutFormulaGuard(std::string_view cell) {
    return cell.starts_with('\'') && needsGuard(cell.substr(1)) ? cell.substr(1) : cell;
}

CsvWriter& CsvWriter::text(std::string_view value) {
    const bool quoted =
        std::ranges::any_of(value, [](char c) { return c == ',' || c == '"' || c == '\n' || c == '\r'; });
    if (quoted)
        buffer_ += '"';
    if (needsGuard(value))
        buffer_ += '\'';
    if (!quoted)
        return word(value);
    for (const char c : value)
        buffer_.append(c == '"' ? 2 : 1, c);
    return word("\"");
}

CsvWriter& CsvWriter::word(std::string_view value) {
    buffer_ += value;
    buffer_ += ',';
    return *this;
}

CsvWriter& CsvWriter::number(const std::optional<Decimal>& value) {
    if (value)
        appendDecimal(buffer_, *value);
    return word("");
}

CsvWriter& CsvWriter::time(std::optional<Instant> value) {
    if (value)
        appendIsoTime(buffer_, *value);
    return word("");
}

void CsvWriter::endRow() {
    buffer_.back() = '\n';
    if (buffer_.size() >= std::size_t{1} << 20U) {
        file_.write(buffer_);
        buffer_.clear();
    }
}

void CsvWriter::close() {
    file_.write(buffer_);
    file_.close();
}

} // namespace tideline
