#include "core/source/table/column_set.h"

#include "core/source/table/column_guess.h"
#include "core/source/table/declared_columns.h"

#include <algorithm>

namespace tideline {

ColumnSet::ColumnSet(const Table& table, const SourceSettings& source, const Progress& progress)
    : table_(table), source_(source), progress_(progress) {}

std::size_t ColumnSet::add(const std::string& name, std::string_view setting) {
    return addAsIs(table_.resolve(name, setting, progress_));
}

std::optional<std::string> ColumnSet::find(const std::string& name) const {
    return table_.findColumn(name, "", progress_);
}

std::size_t ColumnSet::addAsIs(const std::string& column) {
    const auto index = static_cast<std::size_t>(std::ranges::find(names_, column) - names_.begin());
    if (index == names_.size())
        names_.push_back(column);
    return index;
}

CellScan ColumnSet::cellsOf(std::vector<std::string> columns) const {
    return [this, columns = std::move(columns)](std::size_t file, const std::function<bool(std::string_view)>& visit) {
        table_.scanFile(file, columns, progress_, [&visit](SourceOffset, const Record& record) {
            return !record.problem.empty() || std::ranges::all_of(record.cells, visit);
        });
    };
}

NumberReader ColumnSet::numberReader(const std::string& column) const {
    return {column, source_.decimalMark, [this](std::size_t file) { return table_.suggestsDecimalComma(file); },
            cellsOf({column})};
}

TimeReader ColumnSet::timeReader(std::size_t index, std::optional<TimeUnit> unit) const {
    SourceSettings source = source_;
    unit = unit ? unit : declaredUnit(names_[index], sample(), source_);
    source.timeUnit = unit ? unit : source.timeUnit;
    std::vector<std::string> dates = timeColumns(table_.sample());
    dates.push_back(names_[index]);
    return {names_[index], source, cellsOf({names_[index]}), cellsOf(std::move(dates))};
}

} // namespace tideline
