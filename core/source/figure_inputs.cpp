#include "core/source/figure_inputs.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace tideline {

FigureInputs::FigureInputs(const PipelineSettings& pipeline, ColumnSet& columns) {
    addMatch(pipeline.select, "select", columns);
    for (const FigureSpec& figure : pipeline.figures) {
        const std::optional<std::size_t> condition = addMatch(figure.where, "figure", columns);
        if (figure.column.empty())
            continue;
        const std::size_t cell = columns.add(figure.column, "figure");
        if (figure.readsNumbers()) {
            if (std::ranges::count(numbers_, figure.column, &Number::name) == 0)
                numbers_.push_back({figure.column, cell, columns.numberReader(cell)});
            std::ranges::find(numbers_, figure.column, &Number::name)->users.push_back(condition);
        } else if (std::ranges::count(texts_, figure.column, &Text::name) == 0) {
            texts_.push_back({figure.column, cell});
        }
    }
}

std::optional<std::size_t> FigureInputs::addMatch(const Condition& condition, std::string_view setting,
                                                  ColumnSet& columns) {
    if (condition.empty())
        return std::nullopt;
    const auto index =
        static_cast<std::size_t>(std::ranges::find(matches_, condition.text, &Match::name) - matches_.begin());
    if (index == matches_.size())
        matches_.push_back({condition.text, ConditionMatcher(condition, setting, columns)});
    return index;
}

void FigureInputs::parse(const Record& record) {
    for (Match& match : matches_)
        match.parsed = match.matcher.matches(record);
    for (Number& number : numbers_) {
        try {
            number.parsed = number.reader.read(record.cells[number.cell]);
        } catch (const BadCell&) {
            // A shared "value" column may hold words on the rows that no figure adds up.
            const auto reads = [this](std::optional<std::size_t> user) { return !user || matches_[*user].parsed; };
            if (std::ranges::any_of(number.users, reads))
                throw;
            number.parsed.reset();
        }
    }
}

void FigureInputs::keep(const Record& record) {
    for (Match& match : matches_)
        match.column.values.push_back(match.parsed);
    for (Text& text : texts_)
        text.column.append(record.cells[text.cell]);
    for (Number& number : numbers_) {
        try {
            number.column.append(number.parsed);
        } catch (const Error& error) {
            throw Error(printable(number.name) + ": " + error.what());
        }
    }
}

void FigureInputs::moveInto(EventLog& log) {
    for (Match& match : matches_)
        log.matches[match.name] = std::move(match.column);
    for (Number& number : numbers_) {
        log.numbers[number.name] = std::move(number.column);
        if (number.reader.rounded())
            log.report.roundedColumns.push_back(number.name);
        if (number.reader.sawDecimalComma())
            log.report.notes.push_back(printable(number.name) + " is read with a decimal comma.");
    }
    for (Text& text : texts_) {
        const TextColumn& column = log.texts[text.name] = text.column.finish();
        for (const char* word : {"NA", "N/A", "null", "NULL", "\\N"}) {
            if (column.find(word)) {
                log.report.notes.push_back(
                    fmt::format("{0} counts '{1}' as a distinct value; if it means an empty cell, "
                                "say --empty-cells {1}.",
                                printable(text.name), word));
            }
        }
    }
}

} // namespace tideline
