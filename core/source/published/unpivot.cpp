#include "core/base/error.h"
#include "core/base/log/event_log.h"
#include "core/base/text.h"
#include "core/source/published/cell_table.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <algorithm>
#include <set>

namespace tideline {

namespace {

using CellColumn = CellTable::Column;

/// The parts of a column's header. A series label has its own name, and any other part is named by its place.
using HeaderLabels = std::vector<std::pair<std::string, std::string>>;

/// `shop="DE", till="3"`, with or without the quotes.
void addSeriesLabels(std::string_view text, HeaderLabels& labels) {
    std::vector<std::string> pairs(1);
    bool quoted = false;
    for (const char c : text) {
        if (c == '"')
            quoted = !quoted;
        else if (c == ',' && !quoted)
            pairs.emplace_back();
        else
            pairs.back() += c;
    }
    for (const std::string& pair : pairs) {
        const std::size_t mark = pair.find_first_of("=:");
        labels.emplace_back(trimmed(pair.substr(0, mark)), trimmed(pair.substr(mark + 1)));
    }
}

/// "revenue DE" is a measure and a key, but only in the log's own spelling, since "App orders" is one measure.
std::vector<std::string> wordsAroundKey(const std::string& name, const ExportHints& hints) {
    const auto isKey = [&hints](const std::string& text) {
        return std::ranges::any_of(hints.keys, [&text](const KeyValues& values) {
            return !allDigits(text) && values.find(text) && *values.find(text) == text;
        });
    };
    for (std::size_t at = name.find(' '); at != std::string::npos && !hints.isKeyValue(name);
         at = name.find(' ', at + 1)) {
        if (isKey(name.substr(0, at)) || isKey(name.substr(at + 1)))
            return {name.substr(0, at), name.substr(at + 1)};
    }
    return {name};
}

HeaderLabels labelsOf(const CellColumn& column, const ExportHints& hints, bool splitsWords) {
    HeaderLabels labels;
    int place = 0;
    for (std::string header : column.headers) {
        if (const std::size_t brace = header.find('{'); brace != std::string::npos && header.ends_with('}')) {
            addSeriesLabels(std::string_view(header).substr(brace + 1, header.size() - brace - 2), labels);
            header.resize(brace);
        }
        if (!hints.isKeyValue(header))
            header = absl::StrReplaceAll(header, {{" - ", "|"}, {": ", "|"}, {" / ", "|"}, {" (", "|"}, {")", ""}});
        for (const std::string& part : hints.isKeyValue(header) ? std::vector{header} : splitTrimmed(header, '|')) {
            for (const std::string& text : splitsWords ? wordsAroundKey(part, hints) : std::vector{part})
                labels.emplace_back(std::to_string(++place), text);
        }
    }
    return labels;
}

/// The labels that all columns have, and whose values are mostly those of one column of the log, with its name.
std::map<std::string, std::string> keyLabels(const std::vector<HeaderLabels>& columns, const ExportHints& hints) {
    std::map<std::string, std::vector<std::string>> values;
    for (const HeaderLabels& labels : columns) {
        for (const auto& [name, value] : labels)
            values[name].push_back(value);
    }
    std::map<std::string, std::string> keys;
    for (auto& [name, all] : values) {
        const std::set<std::string> distinct(all.begin(), all.end());
        std::size_t most = distinct.size() / 2;
        // "Revenue (EUR)" names a unit, whatever currencies the log has.
        if (distinct.size() == 1 && values.size() > 1 && !withoutUnits(all.front()).currency.empty())
            continue;
        for (const KeyValues& candidate : hints.keys) {
            const auto known = static_cast<std::size_t>(std::ranges::count_if(
                distinct, [&candidate](const std::string& value) { return !value.empty() && candidate.find(value); }));
            if (all.size() == columns.size() && known > most)
                std::tie(most, keys[name]) = std::pair(known, candidate.column());
        }
    }
    return keys;
}

CellTable labelsOnly(const CellTable& table) {
    CellTable labels{.lines = table.lines};
    std::ranges::copy_if(table.columns, std::back_inserter(labels.columns),
                         [](const CellColumn& column) { return !column.holdsValues; });
    return labels;
}

/// A column that names each row's measure or series becomes part of the headers.
void spreadSeries(CellTable& table, const ExportHints& hints) {
    const auto series = std::ranges::find_if(table.columns, [&hints](const CellColumn& column) {
        return !column.holdsValues && hints.roles.of(column.name).empty() &&
               hasWord(looseName(column.name),
                       {"metric", "metricname", "measure", "measurenames", "values", "series", "kpi"});
    });
    if (series == table.columns.end())
        return;
    const std::vector<std::string> names = std::move(series->cells);
    table.columns.erase(series);
    const bool hasOneColumn = std::ranges::count(table.columns, true, &CellColumn::holdsValues) == 1;
    std::map<std::string, std::size_t> places;
    std::vector<CellTable> parts;
    for (std::size_t row = 0; row < table.size(); ++row) {
        const auto [place, isNew] = places.try_emplace(names[row], parts.size());
        CellTable& part = isNew ? parts.emplace_back() : parts[place->second];
        part.columns.resize(table.columns.size());
        part.lines.push_back(table.lines[row]);
        for (std::size_t i = 0; i < table.columns.size(); ++i) {
            const CellColumn& column = table.columns[i];
            CellColumn& own = part.columns[i];
            if (isNew) {
                own = {column.name, {}, column.holdsValues, column.headers, column.line};
                if (hasOneColumn && hasWord(column.name, {"value", "values"}))
                    own.headers.clear();
                own.headers.push_back(names[row]);
                own.name = column.holdsValues ? absl::StrJoin(own.headers, " ") : column.name;
            }
            own.cells.push_back(column.cells[row]);
        }
    }
    joinInto(table, parts);
}

/// One value column as a table of its own, with the keys that its header names.
CellTable gathered(CellTable part, CellColumn column, const HeaderLabels& labels,
                   const std::map<std::string, std::string>& keys, const std::string& measure) {
    std::vector<std::string> rest;
    for (const auto& [name, value] : labels) {
        if (keys.contains(name))
            part.columns.push_back({keys.at(name), std::vector(part.size(), value)});
        else if ((allDigits(name) || name == "__name__") && !value.empty())
            rest.push_back(value);
    }
    column.name = rest.empty() ? measure : absl::StrJoin(rest, " ");
    if (column.line > 0)
        std::ranges::fill(part.lines, column.line);
    part.columns.push_back(std::move(column));
    return part;
}

/// The row's period and keys as one text.
std::string identityOf(const CellTable& table, std::size_t row) {
    std::vector<std::string_view> labels;
    for (const CellColumn& column : table.columns) {
        if (!column.holdsValues && !column.cells[row].empty())
            labels.push_back(column.cells[row]);
    }
    return labels.empty() ? "" : joinedCells(labels);
}

} // namespace

bool joinInto(CellTable& whole, std::span<const CellTable> parts) {
    whole.columns.clear();
    whole.lines.clear();
    absl::flat_hash_map<std::string, std::size_t> columns;
    absl::flat_hash_map<std::string, std::size_t> rows;
    bool collided = false;
    for (const CellTable& part : parts) {
        std::vector<std::size_t> places;
        for (const CellColumn& column : part.columns) {
            places.push_back(columns.try_emplace(column.name, whole.columns.size()).first->second);
            if (places.back() == whole.columns.size())
                whole.columns.push_back({column.name, {}, column.holdsValues, column.headers, column.line});
        }
        for (std::size_t row = 0; row < part.size(); ++row) {
            std::size_t& target = rows.try_emplace(identityOf(part, row), whole.size()).first->second;
            const bool collides = std::ranges::any_of(places, [&](std::size_t place) {
                const CellColumn& column = whole.columns[place];
                return column.holdsValues && target < column.cells.size() && !column.cells[target].empty();
            });
            collided = collided || collides;
            target = collides ? whole.size() : target;
            if (target == whole.size())
                whole.lines.push_back(part.lines[row]);
            for (std::size_t i = 0; i < places.size(); ++i) {
                std::vector<std::string>& cells = whole.columns[places[i]].cells;
                cells.resize(std::max(cells.size(), target + 1));
                cells[target] = part.columns[i].cells[row];
            }
        }
        if (whole.size() > maxPublishedRows || whole.size() * whole.columns.size() > 50 * maxPublishedRows)
            throw Error("it has over a million rows of figures once each key has its own, which is the limit");
    }
    for (CellColumn& column : whole.columns)
        column.cells.resize(whole.size());
    return collided;
}

CellTable unpivoted(CellTable table, const ExportHints& hints, const std::string& measure) {
    spreadSeries(table, hints);
    const auto isLabel = [](const CellColumn& column) { return !column.holdsValues; };
    const bool hasOnlyPeriods = std::ranges::count_if(table.columns, isLabel) == 1;
    std::vector<const CellColumn*> columns;
    std::vector<HeaderLabels> labels;
    for (const CellColumn& column : table.columns) {
        if (!column.holdsValues || column.headers.empty() || hints.roles.of(column.name) == "ignore")
            continue;
        const HeaderLabels own = labelsOf(column, hints, hasOnlyPeriods);
        const auto isKey = [&hints](const auto& label) {
            return !label.second.empty() && hints.isKeyValue(label.second);
        };
        if (!namesTotal(column.name) || std::ranges::any_of(own, isKey)) {
            columns.push_back(&column);
            labels.push_back(own);
        }
    }
    const std::map<std::string, std::string> keys = keyLabels(labels, hints);
    const bool isNamed = std::ranges::any_of(
        columns, [&hints](const CellColumn* column) { return !hints.roles.of(column->name).empty(); });
    if (keys.empty() || isNamed)
        return table;
    const CellTable periods = labelsOnly(table);
    std::vector<CellTable> parts;
    parts.reserve(columns.size());
    for (std::size_t i = 0; i < columns.size(); ++i)
        parts.push_back(
            gathered(periods, *columns[i], labels[i], keys, table.measure.empty() ? measure : table.measure));
    joinInto(table, parts);
    return table;
}

} // namespace tideline
