#pragma once

#include "core/base/error.h"
#include "core/base/log/event_log.h"
#include "core/source/cells/record.h"
#include "core/source/io/input.h"
#include "core/source/table/date_and_time.h"

#include <algorithm>
#include <functional>
#include <map>
#include <mutex>

namespace tideline {

class ComputedColumns;

/// The first rows of a table and a few of each further file, with every column.
struct TableSample {
    std::vector<std::string> columns;
    std::vector<std::vector<std::string>> rows;
    /// The format itself says that the column `partition` is a partition.
    bool namesPartitions = false;
    /// Each can be read as one more column.
    std::vector<DateAndTime> datesAndTimes;
};

/// Changes a table's rows as they are read.
class Overlay {
public:
    virtual ~Overlay() = default;

    /// `base` is the offset of the file's first byte.
    virtual std::unique_ptr<FileTable> over(std::unique_ptr<FileTable> file, std::uint64_t base, bool last) const = 0;
    /// For a row that stands in no file.
    virtual std::optional<std::string> lineName(SourceOffset sourceOffset) const = 0;
};

/// The files of one log seen as one table. Columns are matched between files by name.
class Table : public SourceRows {
public:
    /// Returns false to stop.
    using Visitor = std::function<bool(SourceOffset, const Record&)>;

    /// The sample is taken without the overlay, so that it changes no guess.
    Table(Input input, const SourceSettings& source, std::shared_ptr<const Overlay> overlay = nullptr);

    const Overlay* overlay() const { return overlay_.get(); }
    const Input& input() const { return input_; }
    const TableSample& sample() const { return sample_; }
    std::uint64_t bytes() const { return bytes_; }
    std::string format() const;
    std::vector<std::string> notes() const;
    bool suggestsDecimalComma(std::size_t file) const { return parts_[file].table->suggestsDecimalComma(); }
    /// The names of the files that certainly lack a column, which is empty there.
    std::vector<std::string> filesWithout(const std::string& column) const;

    /// The column that a user means by `name`, forgiving case, spacing and the start of a path. The Error names
    /// `setting`. For a setting that takes a time, a date or a time of day means both together.
    std::string resolve(const std::string& name, std::string_view setting, const Progress& progress) const;
    /// The same for a name that may be no column.
    std::optional<std::string> findColumn(const std::string& name, std::string_view setting,
                                          const Progress& progress) const;

    void scan(const std::vector<std::string>& columns, const Progress& progress, const Visitor& visit) const;
    /// Gives false if the visitor did.
    bool scanFile(std::size_t file, const std::vector<std::string>& columns, const Progress& progress,
                  const Visitor& visit) const;

    /// Reads one file's records from anywhere in it, for one thread. Offsets count from the file's start.
    class Cursor {
    public:
        bool next(Record& record) {
            record.file = file_;
            if (!reader_->next(record))
                return false;
            for (const std::string& marker : *emptyCells_)
                std::ranges::replace(record.cells, marker, std::string_view());
            return true;
        }
        void seek(std::size_t offset) { reader_->seek(offset); }
        void peekPlain(PlainRows& rows, std::size_t end);
        void skipPlain(const PlainRows& rows, std::size_t count) { reader_->skipPlain(rows, count); }
        /// The row as it is written, whatever stands for an empty cell.
        bool fetch(SourceOffset sourceOffset, Record& record);
        SourceOffset sourceOffsetOf(std::size_t offset) const { return SourceOffset{base_ + offset}; }
        void verifyUnchanged() const { text_->verifyUnchanged(); }

    private:
        friend class Table;

        std::unique_ptr<RecordReader> reader_;
        const Bytes* text_ = nullptr;
        std::uint64_t base_ = 0;
        std::uint32_t file_ = 0;
        const std::vector<std::string>* emptyCells_ = nullptr;
    };

    /// Empty files do not count.
    std::size_t files() const { return parts_.size(); }
    std::size_t fileAt(SourceOffset sourceOffset) const {
        return static_cast<std::size_t>(&partAt(sourceOffset) - parts_.data());
    }
    /// Of the whole table. An offset beyond the file stands for its end.
    std::uint64_t bytesBefore(std::size_t file, std::size_t offset) const;
    Cursor cursor(std::size_t file, const std::vector<std::string>& columns) const;
    std::size_t headersMet(std::size_t file) const { return parts_[file].table->headersMet(); }
    /// Offsets about `every` bytes apart at which a row very likely starts.
    std::vector<std::size_t> cuts(std::size_t file, std::size_t every) const;

    /// `error`, with the line in front.
    Error errorAt(SourceOffset sourceOffset, std::uint32_t line, const Error& error) const {
        return Error("line " + lineName(sourceOffset, line) + ": " + error.what());
    }

    /// For a caller that fetches many rows and checks once.
    void verifyUnchanged() const override;
    std::string uncheckedJson(SourceOffset sourceOffset) const;
    void prefetch(SourceOffset sourceOffset) const;

    std::string lineName(SourceOffset sourceOffset, std::uint32_t line) const override;
    std::vector<std::string> cells(SourceOffset sourceOffset, const std::vector<std::string>& columns) const override;
    std::string json(SourceOffset sourceOffset) const override;

private:
    struct Part {
        const InputText* file = nullptr;
        std::unique_ptr<FileTable> table;
        /// The offset of its first byte.
        std::uint64_t base = 0;

        std::optional<std::string> listedAs(const std::string& column) const;
    };

    const Part& partAt(SourceOffset sourceOffset) const;
    std::unique_ptr<RecordReader> readerOf(const Part& part, const std::vector<std::string>& columns) const;
    std::unique_ptr<RecordReader> storedReaderOf(const Part& part, std::vector<std::string> columns) const;
    bool computes(const std::string& column) const;
    const DateAndTime* dateAndTimeNamed(const std::string& column) const;
    bool lacks(const Part& part, const std::string& column) const;
    bool occurs(const std::string& column, const Progress& progress) const;
    void chooseSheets();
    void takeSample();

    Input input_;
    std::shared_ptr<const Overlay> overlay_;
    std::vector<std::string> emptyCells_;
    /// A job's declarations already say which names are a change log's columns; see fieldNamed().
    bool declaredByJob_;
    std::vector<Part> parts_;
    std::uint64_t bytes_ = 0;
    TableSample sample_;
    std::shared_ptr<const ComputedColumns> computed_;

    mutable std::mutex fetching_;
    mutable std::map<std::pair<const Part*, std::vector<std::string>>, std::unique_ptr<RecordReader>> fetchers_;
};

std::shared_ptr<const Table> openTable(const SourceSettings& source, const Progress& progress);

/// Whether a table that was opened for one source serves the other.
bool opensSameTable(const SourceSettings& a, const SourceSettings& b);

} // namespace tideline
