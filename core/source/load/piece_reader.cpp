#include "core/source/load/piece_reader.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/parallel/parallel.h"
#include "core/source/load/column_parser.h"

#include <limits>
#include <mutex>

namespace tideline {
namespace {

constexpr std::size_t pieceBytes = std::size_t{1} << 20U;
constexpr std::size_t batchRows = 12'500;
constexpr std::size_t everything = std::numeric_limits<std::size_t>::max();

/// Where a record starts. Past the last one the offset is `everything`.
struct Mark {
    std::size_t offset = everything;
    std::uint32_t line = 0;
};

/// A file's records, read one ahead.
class Records {
public:
    /// From `start`, whose line the first record then has, or else from the top.
    Records(const Table& table, std::size_t file, const std::vector<std::string>& columns, std::optional<Mark> start)
        : table_(table), cursor_(table.cursor(file, columns)) {
        if (start)
            cursor_.seek(start->offset);
        more_ = cursor_.next(record_);
        shift_ = start ? start->line - record_.line : 0;
        record_.line += shift_;
    }

    Mark next() const { return more_ ? Mark{record_.offset, record_.line} : Mark{}; }

    /// From now on plain rows are parsed by column, if that parser allows it.
    void tryColumns(RowParser& parser) {
        if (ColumnParser::serves(parser))
            columns_.emplace(parser);
    }

    /// Those that start before `end`.
    RowBatch parse(RowParser& parser, std::size_t end, std::size_t maxRows = everything) {
        cursor_.verifyUnchanged();
        RowBatch batch(parser, taskSize(2 * batchRows));
        while (more_ && record_.offset < end && batch.records < maxRows) {
            const SourceOffset sourceOffset = cursor_.sourceOffsetOf(record_.offset);
            // What is left of a file that shrank is one line of zeros, which is not worth copying.
            if (record_.text.size() > limits::recordBytes)
                cursor_.verifyUnchanged();
            try {
                batch.add(parser, sourceOffset, record_);
            } catch (const Error& error) {
                throw table_.errorAt(sourceOffset, record_.line, error);
            }
            if (columns_)
                addPlainRows(batch, end);
            more_ = cursor_.next(record_);
            record_.line += shift_;
        }
        cursor_.verifyUnchanged();
        return batch;
    }

private:
    void addPlainRows(RowBatch& batch, std::size_t end) {
        for (std::size_t added = PlainRows::most; added == PlainRows::most;) {
            cursor_.peekPlain(plain_, end);
            plain_.firstLine += shift_;
            added = columns_->add(plain_, cursor_.sourceOffsetOf(0), batch);
            if (added > 0)
                cursor_.skipPlain(plain_, added);
        }
        // The rows after an odd one were split in vain, so it pays only while those are rare.
        constexpr std::size_t rowsPerBreak = 64;
        if (++breaks_ > 8 + batch.records / rowsPerBreak)
            columns_.reset();
    }

    const Table& table_;
    Table::Cursor cursor_;
    std::optional<ColumnParser> columns_;
    PlainRows plain_;
    std::size_t breaks_ = 0;
    Record record_;
    bool more_ = false;
    std::uint32_t shift_ = 0;
};

/// A piece as it was parsed ahead of its turn. Its lines count from 0.
struct SpeculativeParse {
    std::size_t firstOffset = everything;
    Mark next;
    RowBatch batch;
    /// Nothing if the piece failed or taught the parser something.
    std::optional<std::size_t> formatDecisionCount;
    std::size_t headersMet = 0;
};

class PieceReader {
public:
    using Keep = std::function<void(RowBatch&, std::uint64_t)>;

    PieceReader(const Table& table, const std::vector<std::string>& columns, RowParser& parser, std::size_t maxRows,
                const Progress& progress, const Keep& keep)
        : table_(table), columns_(columns), parser_(parser), rowsLeft_(maxRows), whole_(maxRows == everything),
          progress_(progress), keep_(keep) {}

    void readFile(std::size_t file) {
        file_ = file;
        std::vector<std::size_t> cuts = whole_ ? table_.cuts(file, taskSize(pieceBytes)) : std::vector<std::size_t>();
        cuts.push_back(everything);
        // The first piece teaches the parser nearly all that there is to learn.
        Records records(table_, file_, columns_, std::nullopt);
        while (records.next().offset < cuts.front() && rowsLeft_ > 0) {
            progress_.report("Reading", table_.bytesBefore(file, records.next().offset), table_.bytes());
            RowBatch batch = records.parse(parser_, cuts.front(), std::min(taskSize(batchRows), rowsLeft_));
            keep(batch, records.next());
        }
        next_ = records.next();
        shareParser();
        parallelInOrder(cuts.size() - 1, Progress(), "", [&](std::size_t i) -> OrderedStep {
            progress_.report("Reading", table_.bytesBefore(file, cuts[i]), table_.bytes());
            return [this, end = cuts[i + 1], piece = guess(cuts[i], cuts[i + 1])]() mutable { accept(piece, end); };
        });
    }

private:
    void shareParser() {
        const std::scoped_lock lock(sharing_);
        shared_ = std::make_shared<const RowParser>(parser_);
    }

    RowParser copyOfParser() {
        const std::scoped_lock lock(sharing_);
        return *shared_;
    }

    SpeculativeParse guess(std::size_t begin, std::size_t end) {
        RowParser parser = copyOfParser();
        const std::size_t formatDecisionCount = parser.formatDecisionCount();
        const std::size_t headersMet = table_.headersMet(file_);
        Records records(table_, file_, columns_, Mark{begin, 0});
        records.tryColumns(parser);
        SpeculativeParse piece{.firstOffset = records.next().offset, .headersMet = headersMet};
        try {
            piece.batch = records.parse(parser, end);
        } catch (const Error&) { // if it is real, it comes again with the right line
            return piece;
        }
        piece.next = records.next();
        if (parser.formatDecisionCount() == formatDecisionCount)
            piece.formatDecisionCount = formatDecisionCount;
        return piece;
    }

    void accept(SpeculativeParse& piece, std::size_t end) {
        if (next_.offset >= end)
            return;
        if (piece.firstOffset == next_.offset && piece.formatDecisionCount == parser_.formatDecisionCount() &&
            piece.headersMet == table_.headersMet(file_)) {
            piece.batch.shiftLines(next_.line);
            keep(piece.batch, {piece.next.offset, piece.next.line + next_.line});
            return;
        }
        Records records(table_, file_, columns_, next_);
        RowBatch batch = records.parse(parser_, end);
        shareParser();
        keep(batch, records.next());
    }

    void keep(RowBatch& batch, Mark next) {
        next_ = next;
        rowsLeft_ -= batch.records;
        keep_(batch, table_.bytesBefore(file_, next.offset));
    }

    const Table& table_;
    const std::vector<std::string>& columns_;
    RowParser& parser_;
    std::size_t rowsLeft_;
    const bool whole_;
    const Progress& progress_;
    const Keep& keep_;
    std::size_t file_ = 0;
    Mark next_;

    std::mutex sharing_;
    /// The parser as it was when it last learned something.
    std::shared_ptr<const RowParser> shared_;
};

} // namespace

void readPieces(const Table& table, const std::vector<std::string>& columns, RowParser& parser, std::size_t maxRows,
                const Progress& progress, const std::function<void(RowBatch&, std::uint64_t)>& keep) {
    PieceReader reader(table, columns, parser, maxRows, progress, keep);
    for (std::size_t file = 0; file < table.files(); ++file)
        reader.readFile(file);
}

} // namespace tideline
