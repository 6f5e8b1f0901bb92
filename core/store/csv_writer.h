#pragma once

#include "core/base/decimal.h"
#include "core/base/file.h"
#include "core/base/time.h"

#include <optional>

namespace tideline {

/// Undoes what CsvWriter::text() does to a formula.
std::string_view withoutFormulaGuard(std::string_view cell);

/// Writes one table, cell by cell. Nothing is certain to be on disk before close().
class CsvWriter {
public:
    explicit CsvWriter(File file) : file_(std::move(file)) {}

    /// Text from a log. What a spreadsheet would run as a formula gets a leading apostrophe.
    CsvWriter& text(std::string_view value);
    /// Our own words, which need no quoting.
    CsvWriter& word(std::string_view value);
    CsvWriter& number(const std::optional<Decimal>& value);
    CsvWriter& count(std::size_t value) { return number(Decimal{value}); }
    CsvWriter& time(std::optional<Instant> value);
    CsvWriter& span(Span value) { return time(value.start).time(value.end); }
    void endRow();
    void close();

private:
    File file_;
    std::string buffer_;
};

} // namespace tideline
