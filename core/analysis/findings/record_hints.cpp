#include "core/analysis/findings/record_hints.h"

#include "core/base/text.h"
#include "core/source/table/row_fetcher.h"

#include <algorithm>
#include <set>

namespace tideline {

namespace {

bool isOneOf(std::string_view text, std::initializer_list<std::string_view> words) {
    return std::ranges::count(words, looseName(text)) > 0;
}

std::string_view lastStepOf(std::string_view path) {
    return path.substr(path.rfind('.') + 1);
}

bool namesOperations(const std::string& column) {
    return isOneOf(lastStepOf(column), {"op", "operation", "optype", "changetype", "rowkind", "cdcop", "cdcoperation"});
}

bool meansDeleted(const std::string& column, std::string_view cell) {
    const std::string_view name = lastStepOf(column);
    if (isOneOf(name,
                {"deleted", "isdeleted", "cancelled", "iscancelled", "canceled", "iscanceled", "fivetrandeleted"}))
        return isOneOf(cell, {"true", "t", "1", "yes", "y"});
    return (namesOperations(column) && isOneOf(cell, {"d"})) ||
           isOneOf(cell, {"delete", "deleted", "cancelled", "canceled", "void", "voided", "removed"});
}

} // namespace

bool hasOperations(const TableSample& sample) {
    for (std::size_t i = 0; i < sample.columns.size(); ++i) {
        const auto isChange = [i](const std::vector<std::string>& row) {
            return isOneOf(row[i], {"c", "r", "i", "u", "d", "insert", "create", "update", "delete"});
        };
        if (namesOperations(sample.columns[i]) && std::ranges::all_of(sample.rows, isChange))
            return true;
    }
    return false;
}

bool namesId(const std::string& column) {
    const std::string name = looseName(column);
    return name.ends_with("id") || name.ends_with("number") || name.ends_with("no") || name.ends_with("ref") ||
           name.ends_with("reference");
}

std::vector<std::string> idCandidates(const TableSample& sample) {
    const bool isChangeLog = hasOperations(sample);
    std::vector<std::pair<std::size_t, std::string>> found;
    for (std::size_t i = 0; i < sample.columns.size(); ++i) {
        if (!namesId(sample.columns[i]))
            continue;
        std::set<std::string_view> values;
        for (const std::vector<std::string>& row : sample.rows)
            values.insert(row[i]);
        if (isChangeLog || values.size() * 2 >= sample.rows.size())
            found.emplace_back(values.size(), sample.columns[i]);
    }
    std::ranges::stable_sort(found, std::greater(), [](const auto& entry) { return entry.first; });
    std::vector<std::string> columns(found.size());
    std::ranges::transform(found, columns.begin(), [](const auto& entry) { return entry.second; });
    return columns;
}

RecordHints recordHintsOf(const EventLog& log, const Progress& progress) {
    constexpr std::size_t enough = 20'000;
    const std::vector<std::string>& columns = log.report.columns;
    RecordHints hints;
    RowFetcher source(log, columns);
    for (std::size_t looked = 0; looked < std::min(log.repeatedIds.size(), enough); ++looked) {
        progress.tick("Comparing repeated ids", looked, enough);
        const auto cells = source.cellsOf(log.repeatedIds[looked].row);
        for (std::size_t i = 0; i < columns.size(); ++i) {
            if (hints.deleted.empty() && meansDeleted(columns[i], cells[i]))
                hints.deleted = quotedTerm(columns[i]) + "=" + quotedTerm(cells[i]);
            if (hints.version.empty() && allDigits(cells[i]) &&
                isOneOf(lastStepOf(columns[i]), {"version", "revision", "rev", "rowversion"}))
                hints.version = columns[i];
        }
    }
    return hints;
}

} // namespace tideline
