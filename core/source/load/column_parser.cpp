#include "core/source/load/column_parser.h"

#include "core/source/load/repeated_ids.h"

#include <algorithm>
#include <numeric>

namespace tideline {
namespace {

/// Adds that many items, for the caller to fill.
template <typename T>
std::span<T> extend(std::vector<T>& items, std::size_t count) {
    items.resize(items.size() + count);
    return std::span(items).last(count);
}

void appendCells(JaggedArray<char>& texts, std::span<const std::string_view> cells) {
    std::size_t end = texts.items.size();
    std::ranges::transform(cells, extend(texts.starts, cells.size()).begin(),
                           [&end](std::string_view cell) { return end += cell.size(); });
    auto next = extend(texts.items, end - texts.items.size()).begin();
    for (const std::string_view cell : cells)
        next = std::copy(cell.begin(), cell.end(), next);
}

} // namespace

bool ColumnParser::serves(const RowParser& parser) {
    return !parser.versions && !parser.rowCell && !parser.filters() && parser.matches.empty() && parser.texts.empty() &&
           parser.keyCells().size() <= 1 && parser.idCells().size() <= 1 &&
           std::ranges::all_of(parser.numbers, &ConditionMatcher::isColumn, &RowParser::Number::reader);
}

std::size_t ColumnParser::parse(const PlainRows& rows) {
    std::size_t count = rows.size;
    // The RowParser tells an empty key from a null one.
    for (const std::size_t cell : parser_.keyCells()) {
        const auto keys = std::span(rows.cells[cell]).first(count);
        count = static_cast<std::size_t>(std::ranges::find_if(keys, std::ranges::empty) - keys.begin());
    }
    for (std::size_t i = 0; i < times_.size(); ++i) {
        RowParser::Time& column = parser_.times[i];
        count = column.reader.readColumn(std::span(rows.cells[column.cell]).first(count), rows.file, times_[i]);
    }
    for (std::size_t i = 0; i < numbers_.size(); ++i)
        count = parser_.numbers[i].reader.values(rows, std::span(numbers_[i]).first(count));
    return count;
}

[[gnu::flatten]] std::size_t ColumnParser::add(const PlainRows& rows, SourceOffset base, RowBatch& batch) {
    const std::size_t count = rows.size == 0 ? 0 : parse(rows);
    if (count == 0)
        return 0;
    const auto cellsOf = [&](std::size_t cell) { return std::span(rows.cells[cell]).first(count); };
    batch.records += count;
    std::ranges::transform(
        std::span(rows.offsets).first(count), extend(batch.sourceOffsets, count).begin(),
        [base](std::size_t offset) { return SourceOffset{static_cast<std::uint64_t>(base) + offset}; });
    const std::span<std::uint32_t> lines = extend(batch.lines, count);
    std::iota(lines.begin(), lines.end(), rows.firstLine);
    for (std::size_t i = 0; i < times_.size(); ++i)
        batch.times[i].times.insert(batch.times[i].times.end(), times_[i].data(), times_[i].data() + count);
    for (std::size_t i = 0; i < numbers_.size(); ++i) {
        for (const std::optional<Decimal>& value : std::span(numbers_[i]).first(count))
            batch.numbers[i].append(value);
    }
    if (parser_.keyCells().empty())
        extend(batch.keys.starts, count);
    else
        appendCells(batch.keys, cellsOf(parser_.keyCells().front()));
    if (parser_.partitionCell)
        appendCells(batch.partitions, cellsOf(*parser_.partitionCell));
    if (parser_.hasIds())
        std::ranges::transform(cellsOf(parser_.idCells().front()), extend(batch.idHashes, count).begin(), hashOfId);
    return count;
}

} // namespace tideline
