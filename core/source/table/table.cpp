#include "core/source/table/table.h"

#include "core/base/error_context.h"
#include "core/base/limits.h"
#include "core/base/parallel/warm_cache.h"
#include "core/base/text.h"
#include "core/settings/setting_table.h"
#include "core/source/csv/csv_table.h"
#include "core/source/json/json_table.h"
#include "core/source/table/canal_rows.h"
#include "core/source/table/change_log.h"
#include "core/source/table/column_guess.h"
#include "core/source/table/computed_columns.h"
#include "core/source/table/connect_types.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace tideline {
namespace {

std::unique_ptr<FileTable> openFile(const InputText& file, const SourceSettings& source) {
    return file.text.whileUnchanged([&] {
        return inContext(inQuotes(file.label()), [&] {
            if (!file.rewrittenAsCsv() && looksLikeJson(file.text.view()))
                return openJson(file, source.rows);
            if (!source.rows.empty())
                throw Error("--rows names an array in a JSON document, and this is not one");
            return openCsv(file, source);
        });
    });
}

/// "items[0].id" as "items.0.id".
std::string dottedPath(std::string name) {
    std::ranges::replace(name, '[', '.');
    std::erase(name, ']');
    return name;
}

bool holdsTimes(const FileTable& table) {
    TableSample sample{table.columns()};
    const std::unique_ptr<RecordReader> reader = table.reader(sample.columns);
    for (Record record; sample.rows.size() < sampleRows && reader->next(record);)
        sample.rows.emplace_back(record.cells.begin(), record.cells.end());
    return !sample.rows.empty() && !timeColumns(sample).empty();
}

void addOnce(std::vector<std::string>& list, const std::string& item) {
    if (std::ranges::find(list, item) == list.end())
        list.push_back(item);
}

} // namespace

std::optional<std::string> Table::Part::listedAs(const std::string& column) const {
    const std::vector<std::string>& names = table->columns();
    if (std::ranges::find(names, column) != names.end())
        return column;
    const std::string loose = looseName(column);
    const auto similar = [&loose](const std::string& name) { return looseName(name) == loose; };
    if (loose.empty() || std::ranges::count_if(names, similar) != 1)
        return std::nullopt;
    return *std::ranges::find_if(names, similar);
}

const DateAndTime* Table::dateAndTimeNamed(const std::string& column) const {
    const auto found = std::ranges::find(sample_.datesAndTimes, column, &DateAndTime::name);
    return found == sample_.datesAndTimes.end() ? nullptr : &*found;
}

bool Table::computes(const std::string& column) const {
    return computed_ && computed_->has(column);
}

std::unique_ptr<RecordReader> Table::readerOf(const Part& part, const std::vector<std::string>& columns) const {
    const auto stored = [&](std::vector<std::string> names) { return storedReaderOf(part, std::move(names)); };
    return computed_ ? computed_->reader(columns, static_cast<std::uint32_t>(&part - parts_.data()), stored)
                     : stored(columns);
}

std::unique_ptr<RecordReader> Table::storedReaderOf(const Part& part, std::vector<std::string> columns) const {
    std::vector<std::size_t> joined;
    for (std::size_t i = 0; i < columns.size(); ++i) {
        if (const DateAndTime* both = dateAndTimeNamed(columns[i])) {
            joined.push_back(i);
            columns.insert(columns.end(), {both->date, both->time});
        } else {
            columns[i] = part.listedAs(columns[i]).value_or(columns[i]);
        }
    }
    return joiningDatesAndTimes(part.table->reader(columns), joined);
}

bool Table::lacks(const Part& part, const std::string& column) const {
    if (const DateAndTime* both = dateAndTimeNamed(column))
        return lacks(part, both->date) || lacks(part, both->time);
    return !part.listedAs(column) && !part.table->mayHide(column) && !computes(column);
}

Table::Table(Input input, const SourceSettings& source, std::shared_ptr<const Overlay> overlay)
    : input_(std::move(input)), overlay_(std::move(overlay)), emptyCells_(source.emptyCells),
      declaredByJob_(!source.types.empty()) {
    for (const InputText& file : input_.files) {
        if (trimmed(file.text.view()).empty())
            continue;
        parts_.push_back({&file, withCanalRowsApart(withConnectTypesDecoded(openFile(file, source)))});
    }
    if (parts_.empty())
        throw Error(inQuotes(input_.files.front().name) + " is empty");
    chooseSheets();
    for (Part& part : parts_)
        part.base = std::exchange(bytes_, bytes_ + part.file->text.view().size());
    takeSample();
    for (Part& part : parts_) {
        if (overlay_)
            part.table = overlay_->over(std::move(part.table), part.base, &part == &parts_.back());
    }
    if (!source.computed.empty())
        computed_ = std::make_shared<const ComputedColumns>(*this, source);
}

void Table::chooseSheets() {
    using Names = std::set<std::string>;
    const auto namesIn = [](const Part& part) {
        Names names;
        std::ranges::transform(part.table->columns(), std::inserter(names, names.end()), looseName);
        return names;
    };
    // For each workbook, the columns of its first sheet that has times.
    std::map<std::string, Names> logColumns;
    std::vector<std::string> candidates;
    bool unlike = false;
    for (const Part& part : parts_) {
        if (!part.file->sheet.empty() && holdsTimes(*part.table)) {
            unlike = logColumns.try_emplace(part.file->name, namesIn(part)).first->second != namesIn(part) || unlike;
            addOnce(candidates, part.file->sheet);
        }
    }
    if (unlike)
        throw Error("the workbook's sheets have different columns, so name the one that holds the log with --sheet: " +
                    listed(candidates, 20));
    std::erase_if(parts_, [&](const Part& part) {
        const auto log = logColumns.find(part.file->name);
        const bool other = log != logColumns.end() && log->second != namesIn(part);
        if (other)
            addOnce(input_.notes, "The sheet " + inQuotes(part.file->sheet) + " is left out, since it has no times.");
        return other;
    });
}

void Table::takeSample() {
    std::set<std::string> seen;
    for (const Part& part : parts_) {
        for (const std::string& column : part.table->columns()) {
            const bool inFirstFile = &part != &parts_.front() && parts_.front().listedAs(column);
            if (inFirstFile || !seen.insert(column).second)
                continue;
            if (sample_.columns.size() < limits::columns)
                sample_.columns.push_back(column);
            else if (part.table->mayHide(column)) // a path need not be listed
                break;
            else
                throw Error(
                    fmt::format("the files together have more than {} columns, the limit", grouped(limits::columns)));
        }
    }
    constexpr std::size_t rowsOfEachFile = 20;
    std::size_t looked = 0;
    for (std::size_t file = 0; file < files() && looked < 10 * sampleRows; ++file) {
        const std::size_t enough = std::max(sampleRows, looked + rowsOfEachFile);
        scanFile(file, sample_.columns, Progress(), [&](SourceOffset, const Record& record) {
            if (record.problem.empty())
                sample_.rows.emplace_back(record.cells.begin(), record.cells.end());
            return ++looked < enough;
        });
    }
    sample_.datesAndTimes = datesAndTimesIn(sample_.columns, sample_.rows);
    sample_.namesPartitions = parts_.front().file->lineFormat == LineFormat::KafkaConsole;
}

std::string Table::format() const {
    std::vector<std::string> traits;
    for (const Part& part : parts_) {
        const std::optional<LineFormat> lines = part.file->lineFormat;
        addOnce(traits, (lines ? std::string(nameOf(*lines)) + " as " : "") + part.table->format());
        for (const std::string& wrapper : part.file->wrappers)
            addOnce(traits, wrapper);
    }
    return absl::StrJoin(traits, ", ");
}

std::vector<std::string> Table::notes() const {
    std::vector<std::string> notes = input_.notes;
    for (const Part& part : parts_) {
        for (const std::string& note : part.table->notes())
            addOnce(notes, note);
    }
    return notes;
}

std::vector<std::string> Table::filesWithout(const std::string& column) const {
    std::vector<std::string> names;
    for (const Part& part : parts_) {
        if (lacks(part, column))
            names.push_back(part.file->label());
    }
    return names;
}

bool Table::occurs(const std::string& column, const Progress& progress) const {
    // A path to an object, or one that the first rows happen to lack.
    if (std::ranges::none_of(parts_, [&](const Part& part) { return part.table->mayHide(column); }))
        return false;
    bool found = false;
    bool anyRow = false;
    scan({column}, progress, [&](SourceOffset, const Record& record) {
        anyRow = true;
        found = !record.cells.front().empty();
        return !found;
    });
    return found || !anyRow;
}

std::optional<std::string> Table::findColumn(const std::string& name, std::string_view setting,
                                             const Progress& progress) const {
    const auto listedAs = [this](const std::string& wanted) {
        std::optional<std::string> column;
        for (const Part& part : parts_)
            column = column ? column : part.listedAs(wanted);
        return column;
    };
    if (dateAndTimeNamed(name) || computes(name))
        return name;
    std::optional<std::string> exact = listedAs(name);
    // In a change log it means the table's column, and not the old value or a field of the message. Only the fields of
    // a dump around the message come first, and the message's own times in their own settings.
    const std::optional<ChangeLog> changeLog = changeLogOf(sample_);
    const bool keepsExact = exact && (!changeLog || declaredByJob_ || contains(changeLog->row, ".") ||
                                      (setting == "event-time" && exact == changeLog->sourceTime) ||
                                      (setting == "arrival-time" && exact == changeLog->arrivalTime));
    if (std::optional<std::string> column =
            changeLog && !keepsExact ? listedAs(changeLog->row + "." + name) : std::nullopt)
        return column;
    if (exact)
        return exact;
    if (occurs(dottedPath(name), progress))
        return dottedPath(name);
    if (changeLog && occurs(changeLog->row + "." + dottedPath(name), progress))
        return changeLog->row + "." + dottedPath(name);
    const auto endsInName = [&](const std::string& path) {
        const bool isOldValue = changeLog && path.starts_with(changeLog->oldRow + ".");
        return path.ends_with("." + name) && (!isOldValue || contains(name, "."));
    };
    if (std::ranges::count_if(sample_.columns, endsInName) == 1)
        return *std::ranges::find_if(sample_.columns, endsInName);
    return std::nullopt;
}

std::string Table::resolve(const std::string& name, std::string_view setting, const Progress& progress) const {
    if (setting == "edit" && computes(name))
        throw Error(inQuotes(name) + " is computed; change the columns that it reads");
    std::optional<std::string> column = findColumn(name, setting, progress);
    for (const DateAndTime& both : sample_.datesAndTimes) {
        const bool alone = sample_.datesAndTimes.size() == 1;
        if (setting.ends_with("-time") &&
            ((column == both.date && both.certain) || (column == both.time && (both.certain || alone))))
            column = both.name();
    }
    if (!column) {
        throw Error(fmt::format("--{}: there is no column {}; the columns are: {}", setting, inQuotes(name),
                                listed(sample_.columns, 60)));
    }
    // Any other column is empty in a file that lacks it, but without these none of its rows would be an event.
    const bool essential = setting == "event-time" || setting == "arrival-time" || setting == "row-number";
    for (const Part& part : parts_) {
        if (essential && lacks(part, *column)) {
            throw Error(fmt::format("--{}: {} has no column {}; its columns are: {}", setting,
                                    inQuotes(part.file->label()), inQuotes(name), listed(part.table->columns(), 60)));
        }
    }
    return *column;
}

void Table::scan(const std::vector<std::string>& columns, const Progress& progress, const Visitor& visit) const {
    for (std::size_t file = 0; file < files() && scanFile(file, columns, progress, visit);)
        ++file;
}

bool Table::scanFile(std::size_t file, const std::vector<std::string>& columns, const Progress& progress,
                     const Visitor& visit) const {
    return parts_[file].file->text.whileUnchanged([&] {
        Record record;
        Cursor records = cursor(file, columns);
        for (std::size_t rows = 0; records.next(record); ++rows) {
            if (rows % Progress::tickEvery == 0) {
                progress.report("Reading", bytesBefore(file, record.offset), bytes_);
                records.verifyUnchanged();
            }
            if (!visit(records.sourceOffsetOf(record.offset), record))
                return false;
        }
        return true;
    });
}

void Table::Cursor::peekPlain(PlainRows& rows, std::size_t end) {
    rows.file = file_;
    reader_->peekPlain(rows, end);
    for (const std::string& marker : *emptyCells_) {
        for (auto& column : rows.cells)
            std::ranges::replace(std::span(column).first(rows.size), marker, std::string_view());
    }
}

bool Table::Cursor::fetch(SourceOffset sourceOffset, Record& record) {
    seek(static_cast<std::uint64_t>(sourceOffset) - base_);
    return reader_->next(record);
}

std::uint64_t Table::bytesBefore(std::size_t file, std::size_t offset) const {
    return parts_[file].base + std::min(offset, parts_[file].file->text.view().size());
}

Table::Cursor Table::cursor(std::size_t file, const std::vector<std::string>& columns) const {
    Cursor made;
    made.reader_ = readerOf(parts_[file], columns);
    made.text_ = &parts_[file].file->text;
    made.base_ = parts_[file].base;
    made.file_ = static_cast<std::uint32_t>(file);
    made.emptyCells_ = &emptyCells_;
    made.verifyUnchanged();
    return made;
}

std::vector<std::size_t> Table::cuts(std::size_t file, std::size_t every) const {
    const std::optional<char> rowEnd = parts_[file].table->rowEnd();
    const std::string_view text = parts_[file].file->text.view();
    parts_[file].file->text.verifyUnchanged();
    std::vector<std::size_t> offsets;
    for (std::size_t at = 0; rowEnd && (at = text.find(*rowEnd, at + every)) < text.size() - 1;)
        offsets.push_back(++at);
    return offsets;
}

void Table::verifyUnchanged() const {
    for (const Part& part : parts_)
        part.file->text.verifyUnchanged();
}

void Table::prefetch(SourceOffset sourceOffset) const {
    const Part& part = partAt(sourceOffset);
    const std::string_view text = part.file->text.view();
    for (const std::size_t further : {0U, 64U})
        tideline::prefetch(
            &text[std::min(static_cast<std::uint64_t>(sourceOffset) - part.base + further, text.size() - 1)]);
}

const Table::Part& Table::partAt(SourceOffset sourceOffset) const {
    return *std::prev(std::ranges::upper_bound(parts_, static_cast<std::uint64_t>(sourceOffset), {}, &Part::base));
}

std::string Table::lineName(SourceOffset sourceOffset, std::uint32_t line) const {
    if (const std::optional<std::string> name = overlay_ ? overlay_->lineName(sourceOffset) : std::nullopt)
        return *name;
    return (input_.files.size() > 1 ? partAt(sourceOffset).file->label() + ":" : "") + std::to_string(line);
}

std::vector<std::string> Table::cells(SourceOffset sourceOffset, const std::vector<std::string>& columns) const {
    const Part& part = partAt(sourceOffset);
    part.file->text.verifyUnchanged();
    const std::scoped_lock lock(fetching_);
    auto& reader = fetchers_[{&part, columns}];
    if (!reader)
        reader = readerOf(part, columns);
    reader->seek(static_cast<std::uint64_t>(sourceOffset) - part.base);
    Record record;
    reader->next(record);
    record.cells.resize(columns.size());
    return {record.cells.begin(), record.cells.end()};
}

std::string Table::json(SourceOffset sourceOffset) const {
    partAt(sourceOffset).file->text.verifyUnchanged();
    return uncheckedJson(sourceOffset);
}

std::string Table::uncheckedJson(SourceOffset sourceOffset) const {
    const Part& part = partAt(sourceOffset);
    return part.table->json(static_cast<std::uint64_t>(sourceOffset) - part.base);
}

std::shared_ptr<const Table> openTable(const SourceSettings& source, const Progress& progress) {
    return std::make_shared<const Table>(openInput(source, progress), source);
}

bool opensSameTable(const SourceSettings& a, const SourceSettings& b) {
    const auto layout = [](const SourceSettings& source) {
        return std::tie(source.paths, source.events, source.separator, source.header, source.encoding,
                        source.emptyCells, source.rows, source.sheet, source.computed);
    };
    // A computed column reads its cells as the other settings say.
    return layout(a) == layout(b) && (a.computed.empty() || sameSettings(a, b)) && a.types.empty() == b.types.empty() &&
           insistsOnTable(a) == insistsOnTable(b);
}

} // namespace tideline
