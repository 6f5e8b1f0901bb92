#include "core/source/csv/csv_table.h"

#include "core/base/enum_names.h"
#include "core/base/text.h"
#include "core/source/cells/formula_guard.h"
#include "core/source/csv/csv_layout.h"
#include "core/source/json/json_picker.h"

#include <fmt/format.h>

#include "core/source/csv/csv_sections.h"
#include <algorithm>
#include <map>

namespace tideline {
namespace {

bool isBlank(std::string_view cell) {
    return cell.empty() || ((cell.front() <= ' ' || cell.front() > '~') && trimmed(cell).empty());
}

/// The longest header name that `column` is a path into.
std::optional<std::size_t> holderOf(const std::vector<std::string>& header, const std::string& column) {
    std::optional<std::size_t> holder;
    for (std::size_t i = 0; i < header.size(); ++i) {
        if (column.starts_with(header[i] + ".") && (!holder || header[i].size() > header[*holder].size()))
            holder = i;
    }
    return holder;
}

bool isGuardedHeader(const std::vector<std::string>& header) {
    return std::ranges::count(header, guardColumn) > 0;
}

CsvLayout withPlainNames(CsvLayout layout) {
    if (isGuardedHeader(layout.columns)) {
        for (std::string& name : layout.columns)
            name = std::string(withoutFormulaGuard(name));
    }
    return layout;
}

class CsvReader : public RecordReader {
public:
    CsvReader(std::string_view text, const CsvLayout& layout, CsvSections& sections, const PathSpellings& spellings,
              std::vector<std::string> columns)
        : text_(text), layout_(layout), sections_(sections), spellings_(spellings), columns_(std::move(columns)),
          scanner_(text, layout.dialect) {
        scanner_.seek(layout.firstRowOffset, layout.firstRowLine);
        useHeader(layout.columns);
    }

    bool next(Record& record) override {
        // Each of the two lists keeps its length from row to row.
        std::swap(all_, record.cells);
        if (!nextRow(scanner_, record))
            return false;
        if (record.problem.empty() && (!mayBeHeader(record) || !takeHeader(record)))
            checkWidth(record);
        std::swap(all_, record.cells);
        if (all_.size() != width_ || record.cells.size() != sources_.size()) {
            all_.resize(width_);
            record.cells.resize(sources_.size());
        }
        if (guarded_)
            std::ranges::transform(all_, all_.begin(), withoutFormulaGuard);
        for (std::size_t i = 0; i < sources_.size(); ++i) {
            const std::optional<std::size_t>& source = sources_[i];
            record.cells[i] = source ? all_[*source] : std::string_view();
        }
        for (const auto& [holder, picker] : nested_) {
            if (record.problem.empty() && startsLikeJson(all_[holder]))
                record.problem = picker->pick(all_[holder], record.cells);
        }
        return true;
    }

    void seek(std::size_t offset) override {
        scanner_.seek(offset, 0);
        useHeader(sections_.headerAt(offset));
    }

    [[gnu::flatten]] void peekPlain(PlainRows& rows, std::size_t end) override {
        rows.size = 0;
        if (guarded_ || !nested_.empty() || timeCell_ >= width_)
            return;
        rows.firstLine = scanner_.line();
        rows.offsets.front() = scanner_.offset();
        rows.cells.resize(sources_.size());
        all_.resize(width_);
        for (std::size_t row = 0; row < PlainRows::most && rows.offsets[row] < end; rows.size = ++row) {
            const std::optional<std::size_t> nextLine = scanner_.splitPlainLine(rows.offsets[row], all_);
            // A row whose time starts with a digit is neither blank nor a header.
            if (!nextLine || all_[timeCell_].empty() || !absl::ascii_isdigit(all_[timeCell_].front()))
                return;
            rows.offsets[row + 1] = *nextLine;
            auto column = rows.cells.begin();
            for (const std::optional<std::size_t>& source : sources_)
                (*column++)[row] = source ? all_[*source] : std::string_view();
        }
    }

    void skipPlain(const PlainRows& rows, std::size_t count) override {
        scanner_.seek(rows.offsets[count], scanner_.line() + static_cast<std::uint32_t>(count));
    }

private:
    void useHeader(const CsvSections::Header& header) {
        if (std::exchange(header_, &header) == &header)
            return;
        width_ = header.size();
        guarded_ = isGuardedHeader(header);
        timeCell_ = layout_.dialect.timeCell
                        ? static_cast<std::size_t>(
                              std::ranges::find(header, layout_.columns[*layout_.dialect.timeCell]) - header.begin())
                        : width_;
        sources_.assign(columns_.size(), std::nullopt);
        std::map<std::size_t, std::vector<std::string>> paths;
        for (std::size_t i = 0; i < columns_.size(); ++i) {
            if (const auto found = std::ranges::find(header, columns_[i]); found != header.end()) {
                sources_[i] = static_cast<std::size_t>(found - header.begin());
            } else if (const auto holder = holderOf(header, columns_[i])) {
                paths[*holder].resize(columns_.size());
                paths[*holder][i] = columns_[i].substr(header[*holder].size() + 1);
            }
        }
        nested_.clear();
        for (const auto& [holder, wanted] : paths)
            nested_.emplace_back(holder, std::make_unique<JsonPicker>(wanted, spellings_));
    }

    /// A quick test, which nearly every row fails: a time has at least four digits.
    bool mayBeHeader(const Record& record) const {
        if (timeCell_ >= std::min(width_, record.cells.size()))
            return !contains(record.text, "{");
        const std::string_view time = record.cells[timeCell_];
        return time.empty() ||
               (!absl::ascii_isdigit(time.front()) && std::ranges::count_if(time, absl::ascii_isdigit) < 4);
    }

    [[gnu::noinline]] bool takeHeader(Record& record) {
        const CsvSections::Header* header = sections_.meet(record, *header_);
        if (header) {
            useHeader(*header);
            record.problem = anotherHeader;
            record.padded = false;
        }
        return header != nullptr;
    }

    std::string tooManyCells(const Record& record) const {
        const std::string number = layout_.separator == Separator::Comma ? splitNumberIn(record.cells) : "";
        return fmt::format("it has {} cells where the file has {} columns{}", record.cells.size(), width_,
                           number.empty() ? ""
                                          : fmt::format(", as when the number {} is not in quotes", printable(number)));
    }
    [[gnu::always_inline]] static bool nextRow(CsvScanner& scanner, Record& record) {
        while (scanner.next(record)) {
            if (!record.problem.empty() || !std::ranges::all_of(record.cells, isBlank))
                return true;
        }
        return false;
    }

    /// Looks from the top, since this reader may have started anywhere.
    bool hasShortRowBefore(std::size_t offset) const {
        CsvScanner scanner(text_, layout_.dialect);
        scanner.seek(layout_.firstRowOffset, 0);
        for (Record record; nextRow(scanner, record) && record.offset < offset;) {
            if (record.problem.empty() && record.cells.size() < width_)
                return true;
        }
        return false;
    }

    void checkWidth(Record& record) {
        const std::size_t count = record.cells.size();
        record.padded = count < width_;
        if (count > width_ + layout_.spareCells ||
            (count > width_ &&
             !std::all_of(record.cells.begin() + static_cast<std::ptrdiff_t>(width_), record.cells.end(), isBlank)))
            record.problem = tooManyCells(record);
        else if (record.padded && record.offset + record.text.size() == text_.size() &&
                 !hasShortRowBefore(record.offset))
            record.problem = "the file ends in the middle of this row";
    }

    std::string_view text_;
    const CsvLayout& layout_;
    CsvSections& sections_;
    const PathSpellings& spellings_;
    std::vector<std::string> columns_;
    CsvScanner scanner_;
    const CsvSections::Header* header_ = nullptr;
    std::size_t width_ = 0;
    bool guarded_ = false;
    /// Beyond the last cell if none is known to hold a time.
    std::size_t timeCell_ = 0;
    std::vector<std::optional<std::size_t>> sources_;
    std::vector<std::pair<std::size_t, std::unique_ptr<JsonPicker>>> nested_;
    std::vector<std::string_view> all_;
};

class CsvTable : public FileTable {
public:
    CsvTable(const InputText& file, const SourceSettings& source)
        : text_(file.text), fromParquet_(file.fromParquet), fromWorkbook_(!file.sheet.empty()),
          layout_(withPlainNames(fromParquet_ ? detectCsvLayout(text_.view(), Separator::Comma, Header::Present)
                                              : detectCsvLayout(text_.view(),
                                                                fromWorkbook_ ? Separator::Comma : source.separator,
                                                                source.header))) {
        JsonPaths paths(layout_.columns);
        CsvReader rows(text_.view(), layout_, sections_, spellings_, layout_.columns);
        Record record;
        for (std::size_t row = 0; row < sampleRows && rows.next(record); ++row) {
            for (std::size_t i = 0; i < record.cells.size(); ++i) {
                if (startsLikeJson(record.cells[i]))
                    paths.addFrom(record.cells[i], layout_.columns[i]);
            }
        }
        columns_ = paths.all();
        for (const std::string& name : sections_.allNames()) {
            if (sections_.size() > 0 && std::ranges::count(columns_, name) == 0)
                columns_.push_back(name);
        }
        spellings_ = paths.spellings();
    }

    const std::vector<std::string>& columns() const override { return columns_; }
    bool mayHide(const std::string& column) const override { return holderOf(layout_.columns, column).has_value(); }

    std::unique_ptr<RecordReader> reader(const std::vector<std::string>& columns) const override {
        return std::make_unique<CsvReader>(text_.view(), layout_, sections_, spellings_, columns);
    }

    std::string json(std::size_t offset) const override {
        CsvScanner scanner(text_.view(), layout_.dialect);
        scanner.seek(offset, 0);
        Record record;
        const CsvSections::Header& header = sections_.headerAt(offset);
        record.cells.resize(header.size());
        scanner.next(record);
        record.cells.resize(header.size());
        if (isGuardedHeader(header))
            std::ranges::transform(record.cells, record.cells.begin(), withoutFormulaGuard);
        std::string object = "{";
        object.reserve(record.text.size() + 24 * record.cells.size());
        for (std::size_t i = 0; i < record.cells.size(); ++i) {
            object += i == 0 ? "" : ",";
            appendJsonString(object, header[i]);
            object += ':';
            appendJsonString(object, record.cells[i]);
        }
        object += '}';
        return object;
    }

    std::optional<char> rowEnd() const override { return layout_.dialect.newline; }

    std::size_t headersMet() const override { return sections_.size(); }

    std::string format() const override {
        if (fromWorkbook_)
            return "workbook";
        return fromParquet_ ? "Parquet" : fmt::format("{}-separated", nameOf(layout_.separator));
    }

    std::vector<std::string> notes() const override {
        std::vector<std::string> notes;
        if (!layout_.titleRows.empty()) {
            notes.push_back(fmt::format("Skipped {} above the table, starting with {}.",
                                        counted(layout_.titleRows.size(), "title row"),
                                        inQuotes(printable(layout_.titleRows.front()))));
        }
        if (!layout_.hasHeader)
            notes.emplace_back("The file has no header, so its columns are named by their place: column1, column2, …");
        return notes;
    }

    bool suggestsDecimalComma() const override { return layout_.separator == Separator::Semicolon; }

private:
    Bytes text_;
    bool fromParquet_;
    bool fromWorkbook_;
    CsvLayout layout_;
    mutable CsvSections sections_{layout_};
    PathSpellings spellings_;
    std::vector<std::string> columns_;
};

} // namespace

std::unique_ptr<FileTable> openCsv(const InputText& file, const SourceSettings& source) {
    return std::make_unique<CsvTable>(file, source);
}

} // namespace tideline
