#pragma once

#include "core/base/decimal.h"
#include "core/base/file.h"
#include "core/base/progress.h"
#include "core/base/time/time.h"
#include "core/source/cells/formula_guard.h"

#include <functional>
#include <optional>

namespace tideline {

/// Writes one table, cell by cell. Nothing is certain to be on disk before close().
class CsvWriter {
public:
    /// Writes the items from `first` up to `end` to a writer of its own.
    using Part = std::function<void(CsvWriter& out, std::size_t first, std::size_t end)>;

    explicit CsvWriter(File file) : file_(std::move(file)) {}

    /// Text from a log. What a spreadsheet would run as a formula gets a leading apostrophe.
    CsvWriter& text(std::string_view value);
    /// Our own words, which need no quoting.
    CsvWriter& word(std::string_view value) {
        char* out = room(value.size());
        return endCell(out + value.copy(out, value.size()));
    }
    CsvWriter& number(const std::optional<Decimal>& value);
    CsvWriter& count(std::size_t value);
    CsvWriter& time(Instant value) { return endCell(times_.put(room(IsoTimeWriter::maxBytes), value)); }
    CsvWriter& time(const std::optional<Instant>& value) { return value ? time(*value) : word(""); }
    CsvWriter& span(Span value) { return time(value.start).time(value.end); }
    void endRow();
    /// Writes the rows of `count` items in their order, formatting them on all threads.
    void rows(std::size_t count, const Progress& progress, std::string_view stage, const Part& part);
    void close();

private:
    /// Keeps its rows for the writer that has the file.
    explicit CsvWriter(std::string buffer) : buffer_(std::move(buffer)) {}

    /// For a cell of up to `bytes`, and its comma.
    char* room(std::size_t bytes) {
        if (buffer_.size() - used_ <= bytes)
            buffer_.resize(2 * (used_ + bytes) + 1);
        return buffer_.data() + used_;
    }
    CsvWriter& endCell(char* end) {
        *end = ',';
        used_ = static_cast<std::size_t>(end + 1 - buffer_.data());
        return *this;
    }
    void flush();

    std::optional<File> file_;
    std::string buffer_;
    std::size_t used_ = 0;
    IsoTimeWriter times_;
};

} // namespace tideline
