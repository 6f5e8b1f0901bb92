#include "core/source/csv/csv_layout.h"

#include "core/base/decimal.h"
#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/source/cells/cell.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace tideline {
namespace {

constexpr std::string_view separatorCharacters = ",;\t|";
constexpr std::size_t maxTitleRows = 50;

struct SampleRow {
    std::size_t offset = 0;
    std::uint32_t line = 0;
    std::string_view text;
    std::vector<std::string> cells;
    /// A letter for each cell: t for a time, n for a number, w for words and a space for an empty one.
    std::string shape;

    std::size_t filled() const { return shape.size() - static_cast<std::size_t>(std::ranges::count(shape, ' ')); }
    bool has(char kind) const { return shape.find(kind) != std::string::npos; }
};

struct Sample {
    Separator separator = Separator::Comma;
    CsvDialect dialect;
    std::vector<SampleRow> rows;
    /// The most common number of cells, and how many rows have it.
    std::size_t width = 1;
    std::size_t agreeing = 0;
};

char kindOf(std::string_view cell) {
    cell = trimmed(cell);
    if (cell.empty())
        return ' ';
    if (looksLikeTime(cell))
        return 't';
    return parseDecimal(cell) ? 'n' : 'w';
}

Sample sampleWith(std::string_view text, Separator separator) {
    const std::string_view head = text.substr(0, limits::recordBytes);
    const bool onlyReturns =
        contains(head.substr(0, 65536), "\r") &&
        std::ranges::count(head.substr(0, 65536), '\n') * 4 < std::ranges::count(head.substr(0, 65536), '\r');
    Sample sample{separator,
                  {separatorCharacters[static_cast<std::size_t>(separator)], onlyReturns ? '\r' : '\n', true}};
    CsvScanner scanner(text, sample.dialect);
    std::map<std::size_t, std::size_t> widths;
    for (Record record; sample.rows.size() < sampleRows && scanner.next(record) && record.offset < head.size();) {
        if (record.cells.size() > limits::columns)
            throw Error(
                fmt::format("line {} has more than {} columns, the limit", record.line, grouped(limits::columns)));
        if (record.text.size() > limits::recordBytes && sample.rows.empty())
            throw Error(record.problem);
        SampleRow row{record.offset, record.line, record.text, {record.cells.begin(), record.cells.end()}};
        for (const std::string& cell : row.cells)
            row.shape += kindOf(cell);
        if (!record.problem.empty() || row.filled() == 0)
            continue;
        ++widths[row.cells.size()];
        sample.rows.push_back(std::move(row));
    }
    for (const auto& [width, count] : widths) {
        if (width > 1 && count >= sample.agreeing)
            std::tie(sample.width, sample.agreeing) = std::tuple(width, count);
    }
    if (sample.agreeing * 3 < widths[1]) // a stray separator in a file of one column
        std::tie(sample.width, sample.agreeing) = std::tuple(1, 0);
    return sample;
}

/// The right separator frees a time in nearly every row. Counting cells alone is fooled by decimal commas and JSON.
auto scoreOf(const Sample& sample) {
    const auto timed = std::ranges::count_if(sample.rows, [](const SampleRow& row) { return row.has('t'); });
    const bool headed = !sample.rows.empty() && sample.rows.front().cells.size() >= sample.width;
    const bool mostlyTimed = static_cast<std::size_t>(timed) * 2 >= sample.rows.size() && timed > 0;
    return std::tuple(mostlyTimed, sample.width > 1, sample.agreeing + (headed ? 1 : 0), sample.width);
}

Sample bestSample(std::string_view text, std::optional<Separator> chosen) {
    if (!chosen && text.starts_with("sep=") && text.size() > 4 && contains(separatorCharacters, text.substr(4, 1)))
        chosen = static_cast<Separator>(separatorCharacters.find(text[4]));
    Sample best = sampleWith(text, chosen.value_or(Separator::Comma));
    if (chosen)
        return best;
    for (const Separator separator : {Separator::Semicolon, Separator::Tab, Separator::Pipe}) {
        if (Sample other = sampleWith(text, separator); other.width > 1 && scoreOf(other) > scoreOf(best))
            best = std::move(other);
    }
    return best;
}

/// Whether two rows have their times and numbers in the same places.
bool alike(const SampleRow& a, const SampleRow& b) {
    for (std::size_t i = 0; i < std::min(a.shape.size(), b.shape.size()); ++i) {
        if (a.shape[i] != b.shape[i] && a.shape[i] != ' ' && b.shape[i] != ' ' &&
            (a.shape[i] == 't' || b.shape[i] == 't'))
            return false;
    }
    return true;
}

/// A row from well inside the table: the ends may hold titles and totals.
const SampleRow& typicalRow(const Sample& sample) {
    const auto isTypical = [&sample](const SampleRow& row) { return row.has('t') && row.cells.size() == sample.width; };
    const auto found = std::find_if(sample.rows.rbegin(), sample.rows.rend(), isTypical);
    return found == sample.rows.rend() ? sample.rows.back() : *found;
}

bool looksLikeData(const SampleRow& row, const SampleRow& typical) {
    if (row.has('t'))
        return row.cells.size() * 2 > typical.cells.size() && alike(row, typical);
    return row.has('n') && row.shape == typical.shape;
}

/// Whether the row has a name like "created_at" above one of the table's times.
bool namesTime(const SampleRow& row, const SampleRow& typical) {
    for (std::size_t i = 0; i < std::min(row.cells.size(), typical.cells.size()); ++i) {
        if (typical.shape[i] == 't' && namedLikeTime(row.cells[i]))
            return true;
    }
    return false;
}

/// The header is the fullest row of words above the data, and best of all one that names the times. What stands above
/// it is a title. A title such as "Exported, 2026-06-02" can pass for data, so the search goes a little past that.
std::optional<std::size_t> findHeader(const Sample& sample, std::size_t& firstData) {
    constexpr std::size_t lookPastData = 4;
    const SampleRow& typical = typicalRow(sample);
    const auto rank = [&](std::size_t index) {
        return std::pair(sample.rows[index].filled(), namesTime(sample.rows[index], typical));
    };
    std::optional<std::size_t> header;
    std::optional<std::size_t> data;
    for (std::size_t i = 0;
         i < std::min({sample.rows.size(), maxTitleRows, data.value_or(maxTitleRows) + lookPastData}); ++i) {
        const SampleRow& row = sample.rows[i];
        if (looksLikeData(row, typical)) {
            data = data.value_or(i);
            continue;
        }
        const bool hasJson =
            std::ranges::any_of(row.cells, [](const std::string& cell) { return cell.starts_with("{\""); });
        const bool fits = !row.has('t') && row.has('w') && !hasJson && row.cells.size() * 2 > sample.width;
        // Below data, only a row without numbers that names the times can be the header; another is a bad row.
        const bool placed = !data || (!row.has('n') && namesTime(row, typical) && (!header || !rank(*header).second));
        if (fits && placed && (!header || rank(i) > rank(*header)))
            header = i;
    }
    firstData = data.value_or(0);
    return header;
}

/// Snowplow's enriched events have no header, but always these 131 columns in this order.
void nameSnowplowColumns(std::vector<std::string>& names) {
    static const std::map<std::size_t, std::string> known{{0, "app_id"},
                                                          {1, "platform"},
                                                          {2, "etl_tstamp"},
                                                          {3, "collector_tstamp"},
                                                          {4, "dvce_created_tstamp"},
                                                          {5, "event"},
                                                          {6, "event_id"},
                                                          {12, "user_id"},
                                                          {15, "domain_userid"},
                                                          {52, "contexts"},
                                                          {58, "unstruct_event"},
                                                          {119, "dvce_sent_tstamp"},
                                                          {122, "derived_contexts"},
                                                          {123, "domain_sessionid"},
                                                          {124, "derived_tstamp"},
                                                          {126, "event_name"},
                                                          {130, "true_tstamp"}};
    for (const auto& [index, name] : known)
        names[index] = name;
}

/// Spaces count as layout only when the rows have them around most of their separators.
bool isPadded(const SampleRow& row, char separator) {
    std::size_t spaced = 0;
    for (std::size_t at = row.text.find(separator); at != std::string_view::npos; at = row.text.find(separator, at + 1))
        spaced += row.text.substr(at + 1).starts_with(' ') || row.text.substr(0, at).ends_with(' ') ? 1 : 0;
    return spaced > 0 && spaced + 1 >= row.cells.size();
}

/// None if a number with a thousands separator would explain them.
std::size_t spareCellsOf(std::span<const SampleRow> rows, std::size_t width) {
    std::optional<std::size_t> spare;
    bool allSplit = true;
    for (const SampleRow& row : rows) {
        if (row.cells.size() < width || !row.has('t'))
            continue;
        spare = std::min(spare.value_or(row.cells.size()), row.cells.size() - width);
        allSplit =
            allSplit && contains(splitNumberIn(std::vector<std::string_view>(row.cells.begin(), row.cells.end())), ".");
    }
    return allSplit ? 0 : spare.value_or(0);
}

} // namespace

std::vector<std::string> uniqueNames(std::vector<std::string> names) {
    std::set<std::string> used;
    for (std::size_t i = 0; i < names.size(); ++i) {
        const std::string name =
            trimmed(names[i]).empty() ? fmt::format("column{}", i + 1) : std::string(trimmed(names[i]));
        names[i] = name;
        for (int copy = 2; !used.insert(names[i]).second; ++copy)
            names[i] = fmt::format("{}_{}", name, copy);
    }
    return names;
}

std::string splitNumberIn(std::span<const std::string_view> cells) {
    std::string found;
    for (std::size_t i = 1; i < cells.size(); ++i) {
        const std::string_view before = cells[i - 1].substr(cells[i - 1].find_last_not_of("0123456789") + 1);
        const std::string_view after = cells[i].substr(0, cells[i].find('.'));
        const bool fits = !before.empty() && before.size() <= 3 && cells[i - 1].size() <= 7 &&
                          std::ranges::none_of(cells[i - 1], absl::ascii_isalpha) && allDigits(after) &&
                          (after.size() == 3 || cells[i].size() == 2);
        if (fits && (found.empty() || after != cells[i]))
            found = fmt::format("{},{}", cells[i - 1], cells[i]);
    }
    return found;
}

CsvLayout detectCsvLayout(std::string_view text, std::optional<Separator> separator, std::optional<Header> header) {
    const Sample sample = bestSample(text, separator);
    if (sample.rows.empty())
        throw Error("it has no row that can be read as CSV or JSON");
    std::size_t first = 0;
    const std::optional<std::size_t> found = findHeader(sample, first);

    CsvLayout layout{sample.dialect, sample.separator};
    layout.hasHeader = header ? header == Header::Present : found.has_value();
    first = header == Header::Absent ? 0 : found.value_or(first);
    const SampleRow& top = sample.rows[first];
    for (std::size_t i = 0; i < first; ++i)
        layout.titleRows.emplace_back(sample.rows[i].text);
    layout.dialect.padded =
        isPadded(top, sample.dialect.separator) && isPadded(sample.rows.back(), sample.dialect.separator);
    layout.firstRowOffset = top.offset;
    layout.firstRowLine = top.line;

    if (layout.hasHeader) {
        layout.columns = top.cells;
        CsvScanner scanner(text, sample.dialect);
        scanner.seek(top.offset, top.line);
        Record record;
        scanner.next(record);
        const bool hasRows = scanner.next(record);
        layout.firstRowOffset = hasRows ? record.offset : text.size();
        layout.firstRowLine = record.line;
    } else {
        layout.columns.resize(std::max(sample.width, top.cells.size()));
        if (layout.columns.size() == 131 && top.shape.substr(2, 2) == "tt")
            nameSnowplowColumns(layout.columns);
    }
    layout.columns = uniqueNames(std::move(layout.columns));
    layout.spareCells = spareCellsOf(std::span(sample.rows).subspan(first), layout.columns.size());
    layout.dialect.width = layout.columns.size() + layout.spareCells;
    // Of several times, the one that is named like a time.
    const SampleRow& typical = typicalRow(sample);
    for (std::size_t i = std::min(typical.shape.size(), layout.columns.size()); i-- > 0;) {
        const std::optional<std::size_t> other = layout.dialect.timeCell;
        if (typical.shape[i] == 't' &&
            (!other || namedLikeTime(layout.columns[i]) || !namedLikeTime(layout.columns[*other])))
            layout.dialect.timeCell = i;
    }
    return layout;
}

} // namespace tideline
