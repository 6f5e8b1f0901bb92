#include "core/sql/query_columns.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace tideline::sql {
namespace {

std::optional<Decimal> valueOf(NumberReader& reader, std::string_view cell, std::size_t file) {
    return reader.read(cell, file);
}

std::optional<Instant> valueOf(TimeReader& reader, std::string_view cell, std::size_t file) {
    const auto meaning = reader.read(cell, file);
    return meaning ? std::optional(meaning->earlier) : std::nullopt;
}

template <typename Typed>
bool agrees(Typed& typed, QueryColumn& column, std::string_view cell, std::size_t file) {
    try {
        const auto value = valueOf(typed.reader, cell, file);
        if (!value)
            column.missingWords.emplace(cell);
        return typed.form.see(cell, value);
    } catch (const BadCell&) { // the query leaves such a row out, as the replay does
        typed.hasUnreadable = true;
        return typed.form.see(cell, std::nullopt);
    }
}

void see(QueryColumn& column, std::string_view cell, std::size_t file) {
    const auto refuse = [&](std::string_view advice) {
        throw Error(fmt::format("SQL would not read {} {} as Tideline does; {}", printable(column.name), inQuotes(cell),
                                advice));
    };
    if (column.asNumber && !agrees(*column.asNumber, column, cell, file))
        refuse("write the column's numbers in one style, with at most 18 decimal places");
    if (column.asTime && !agrees(*column.asTime, column, cell, file))
        refuse("write the column in ISO 8601 with an offset, such as 2026-06-02T09:00:00Z, or as epoch numbers");
}

} // namespace

std::size_t QueryColumns::indexOf(const std::string& name) {
    const std::size_t index = set_.add(name, "export");
    if (index < columns_.size())
        return index;
    std::string stem = lowered(set_.names()[index]);
    std::erase_if(stem, [](char c) { return static_cast<unsigned char>(c) > 127; });
    std::ranges::replace_if(
        stem, [](char c) { return !absl::ascii_isalpha(c) && !absl::ascii_isdigit(c); }, '_');
    if (stem.empty() || !absl::ascii_isalpha(stem.front()))
        stem.insert(0, "column");
    while (std::ranges::count(columns_, stem, &QueryColumn::stem) > 0)
        stem += std::to_string(index);
    columns_.push_back({set_.names()[index], stem});
    return index;
}

QueryColumn& QueryColumns::text(const std::string& name) {
    QueryColumn& column = columns_[indexOf(name)];
    column.comparedAsText = true;
    return column;
}

QueryColumn& QueryColumns::number(const std::string& name) {
    const std::size_t index = indexOf(name);
    if (!columns_[index].asNumber)
        columns_[index].asNumber = {set_.numberReader(index), NumberForm()};
    return columns_[index];
}

QueryColumn& QueryColumns::time(const std::string& name) {
    const std::size_t index = indexOf(name);
    if (!columns_[index].asTime)
        columns_[index].asTime = {set_.timeReader(index), TimeForm(set_.source().zone)};
    return columns_[index];
}

void QueryColumns::survey(const std::function<void(SourceOffset, const Record&)>& check) {
    table_.scan(set_.names(), progress_, [&](SourceOffset sourceOffset, const Record& record) {
        try {
            check(sourceOffset, record);
            for (std::size_t i = 0; record.problem.empty() && i < columns_.size(); ++i) {
                see(columns_[i], record.cells[i], record.file);
                if (columns_[i].verbatim && isEmptyString(record.cells[i], record.text))
                    throw Error("the query cannot tell an empty string in " + printable(columns_[i].name) +
                                " from null, as its --type does");
            }
        } catch (const Error& error) {
            throw table_.errorAt(sourceOffset, record.line, error);
        }
        return true;
    });
}

} // namespace tideline::sql
