#include "core/store/csv_writer.h"

#include "core/base/parallel/parallel.h"
#include "core/base/text.h"

#include <algorithm>
#include <charconv>
#include <fcntl.h>
#include <mutex>

namespace tideline {
namespace {

constexpr std::size_t longestNumber = 24;

/// Buffers that have been written out, for the next part to fill while they are still in the cache.
class SpareBuffers {
public:
    std::string take() {
        const std::scoped_lock lock(mutex_);
        std::string buffer;
        if (!buffers_.empty()) {
            buffer = std::move(buffers_.back());
            buffers_.pop_back();
        }
        return buffer;
    }
    void give(std::string buffer) {
        const std::scoped_lock lock(mutex_);
        buffers_.push_back(std::move(buffer));
    }

private:
    std::mutex mutex_;
    std::vector<std::string> buffers_;
};

} // namespace

CsvWriter& CsvWriter::text(std::string_view value) {
    const bool quoted =
        std::ranges::any_of(value, [](char c) { return c <= ',' && (c == ',' || c == '"' || c == '\n' || c == '\r'); });
    char* out = room(2 * value.size() + 3);
    if (quoted)
        *out++ = '"';
    if (needsFormulaGuard(value))
        *out++ = '\'';
    if (!quoted)
        return endCell(out + value.copy(out, value.size()));
    for (const char c : value)
        out = std::fill_n(out, c == '"' ? 2 : 1, c);
    *out++ = '"';
    return endCell(out);
}

CsvWriter& CsvWriter::count(std::size_t value) {
    char* out = room(longestNumber);
    return endCell(std::to_chars(out, out + longestNumber, value).ptr);
}

CsvWriter& CsvWriter::number(const std::optional<Decimal>& value) {
    if (!value)
        return word("");
    if (value->units != static_cast<std::int64_t>(value->units) || value->scale > maxInputScale)
        return word(toString(*value));
    char* out = room(2 * longestNumber);
    if (value->units < 0)
        *out++ = '-';
    const auto rest = static_cast<std::uint64_t>(value->units < 0 ? -value->units : value->units);
    if (value->scale == 0)
        return endCell(std::to_chars(out, out + longestNumber, rest).ptr);
    // The 1 before the fraction keeps its zeros, and then makes way for the point.
    const auto one = static_cast<std::uint64_t>(powerOfTen(value->scale));
    char* point = std::to_chars(out, out + longestNumber, rest / one).ptr;
    out = std::to_chars(point, point + longestNumber, rest % one + one).ptr;
    *point = '.';
    return endCell(out);
}

void CsvWriter::endRow() {
    buffer_[used_ - 1] = '\n';
    if (file_ && used_ >= std::size_t{1} << 20U)
        flush();
}

void CsvWriter::rows(std::size_t count, const Progress& progress, std::string_view stage, const Part& part) {
    flush();
    SpareBuffers spare;
    const std::size_t each = taskSize(4096);
    parallelInOrder((count + each - 1) / each, progress, stage, [&](std::size_t index) -> OrderedStep {
        CsvWriter out(spare.take());
        part(out, index * each, std::min(count, (index + 1) * each));
        return [this, &spare, index, buffer = std::move(out.buffer_), used = out.used_]() mutable {
            file_->write({buffer.data(), used});
            spare.give(std::move(buffer));
            // What has reached the disk gives its memory to what follows, and does not crowd out the log.
            if (index % 16 == 15)
                ::posix_fadvise(file_->descriptor(), 0, 0, POSIX_FADV_DONTNEED);
        };
    });
}

void CsvWriter::flush() {
    file_->write({buffer_.data(), std::exchange(used_, 0)});
}

void CsvWriter::close() {
    flush();
    file_->close();
}

} // namespace tideline
