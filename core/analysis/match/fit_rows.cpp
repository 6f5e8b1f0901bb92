#include "core/analysis/match/fit_rows.h"

#include "core/base/text.h"
#include "core/settings/engines.h"
#include "core/source/published/shown_cells.h"

#include <absl/strings/str_join.h>
#include <algorithm>

namespace tideline {

namespace {

/// Further columns are only compared with the figures that these have led to.
constexpr std::size_t maxSearchedColumns = 24;

bool knowsGrace(const Known& known) {
    return known.has("grace") || known.pipeline.engine == Engine::Spark ||
           (known.insisted.contains("policy") && known.pipeline.policy != Policy::Restate) ||
           ((known.pipeline.engine == Engine::Flink || known.pipeline.engine == Engine::FlinkSql) &&
            known.pipeline.policy == Policy::Drop);
}
bool knowsDelay(const Known& known) {
    return known.has("delay") || known.pipeline.engine == Engine::KafkaStreams;
}

} // namespace

std::vector<KeyValues> keyCandidates(const LogFacts& facts) {
    constexpr std::size_t maxKeyValues = 200'000;
    std::vector<KeyValues> candidates;
    for (const std::string& column : facts.known.has("key") ? facts.log.keyColumns : facts.log.report.columns) {
        const auto values = facts.log.texts.find(column);
        if (values == facts.log.texts.end() ||
            ((values->second.distinct() > maxKeyValues || facts.isAmount(column)) && !facts.known.has("key")))
            continue;
        candidates.emplace_back(column);
        for (TextId id = 0; id < values->second.distinct(); ++id)
            candidates.back().add(values->second.text(id));
    }
    return candidates;
}

std::vector<std::string> knownFigureNames(const Known& known) {
    std::vector<std::string> names;
    if (known.has("figure"))
        std::ranges::transform(known.pipeline.figures, std::back_inserter(names), &FigureSpec::name);
    return names;
}

FitRows::FitRows(const LogFacts& facts, std::span<const KeyValues> candidates,
                 const std::vector<PublishedTable>& exports)
    : tables(exports), lastArrival(facts.log.arrivalSpan().end), allKeys(facts.log.keyColumns) {
    for (std::size_t table = 0; table < tables.size(); ++table) {
        grids.push_back(gridsOf(tables[table]));
        add(table, partsOf(tables[table], candidates, knownFigureNames(facts.known)), candidates);
    }
    for (Item& item : items)
        item.cells.resize(columns.size());
}

void FitRows::add(std::size_t table, const ColumnParts& parts, std::span<const KeyValues> candidates) {
    const PublishedTable& own = tables[table];
    keys.emplace_back();
    for (const auto& [column, candidate] : parts.keys) {
        keys.back().push_back(candidates[candidate].column());
        if (std::ranges::count(allKeys, keys.back().back()) == 0)
            allKeys.push_back(keys.back().back());
    }
    std::vector<const PublishedColumn*> cells(columns.size());
    for (const std::size_t figure : parts.figures) {
        const PublishedColumn& column = own.columns[figure];
        const std::size_t index = columnNamed(column.name).value_or(columns.size());
        if (index == maxSearchedColumns)
            continue;
        if (index == columns.size())
            columns.push_back({.name = column.name, .role = column.role, .isPercent = column.isPercent});
        cells.resize(columns.size());
        cells[index] = &column;
    }
    const std::vector<Instant>& times = own.times();
    Instant last = allTime.start;
    for (const std::size_t row : parts.rows) {
        Item& item = items.emplace_back(Item{table, row, parts.keyOf(own, row, candidates), cells});
        for (std::size_t i = 0; i < cells.size(); ++i) {
            const Decimal value =
                cells[i] ? withoutTrailingZeros(cells[i]->numbers[row].value_or(Decimal{})) : Decimal{};
            item.isZero = item.isZero && value.units == 0;
            columns[i].hasFractions = columns[i].hasFractions || value.scale > 0 || columns[i].isPercent;
            columns[i].total += std::abs(toDouble(value));
        }
        last = item.isZero ? last : std::max(last, times[row]);
    }
    // Zeros after the last figure only say that those windows had not published.
    std::erase_if(items, [&](const Item& item) { return item.table == table && times[item.index] > last; });
    for (Item& item : items)
        item.isLast = item.table == table ? times[item.index] == last : item.isLast;
}

std::vector<Span> FitRows::periodsIn(const Zone& zone, std::size_t grid) const {
    std::vector<std::vector<Span>> ofTables;
    for (std::size_t table = 0; table < tables.size(); ++table)
        ofTables.push_back(periodsOf(tables[table], grids[table][std::min(grid, grids[table].size() - 1)], zone));
    std::vector<Span> periods(items.size());
    std::ranges::transform(items, periods.begin(), [&](const Item& item) { return ofTables[item.table][item.index]; });
    return periods;
}

std::vector<Zone> FitRows::zonesAmong(const std::vector<Zone>& zones, std::size_t grid) const {
    if (!tables.front().zoned)
        return zones;
    const auto found = std::ranges::find_if(zones, [&](const Zone& zone) {
        PipelineSettings pipeline{.reportZone = zone};
        setWindows(pipeline, periodsIn(zone, grid));
        return pipeline.window.kind == WindowKind::Calendar;
    });
    return {found == zones.end() ? zones.front() : *found};
}

std::vector<std::int64_t> FitRows::takenIn(const Zone& zone) const {
    std::vector<std::int64_t> times;
    for (const PublishedTable& table : tables) {
        const std::optional<Instant> taken = table.takenIn(zone, lastArrival);
        times.push_back(taken ? microsOf(*taken) : Stretch::limit);
    }
    return times;
}

std::string FitRows::figureName(std::size_t column, const FigureSpec& spec) const {
    const bool hasNoName = columns.size() == 1 && columns.front().name == unnamedMeasure;
    const std::string read =
        spec.readsNumbers() ? spec.column : (spec.column.empty() ? spec.name : "distinct " + spec.column);
    std::vector<std::string> words = wordsOf(hasNoName ? read : columns[column].name);
    if (contains(columns[column].name, "%"))
        words.emplace_back("percent");
    // A pivot table calls it "Sum of Revenue".
    if (words.size() > 2 && words[0] == "sum" && words[1] == "of")
        words.erase(words.begin(), words.begin() + 2);
    const std::string name = columns[column].role.empty() ? absl::StrJoin(words, "_") : columns[column].role;
    try {
        return parseFigure(name + "=count").name;
    } catch (const Error&) { // the run folder has a column of that name
        return (name.empty() ? "figure" : name) + "_" + std::to_string(column + 1);
    }
}

double FitRows::bitsOf(std::size_t item, std::span<const std::optional<FigureChoice>> figures) const {
    double bits = 0;
    const std::size_t row = items[item].index;
    for (std::size_t column = 0; column < columns.size(); ++column) {
        if (const PublishedColumn* cells = items[item].cells[column]; cells && figures[column])
            bits += tideline::bitsOf(cells->numbers[row].value_or(Decimal{}), columns[column].hasFractions
                                                                                  ? cells->placesAt(row)
                                                                                  : std::min(cells->placesAt(row), 0));
    }
    return bits;
}

std::optional<std::size_t> FitRows::columnNamed(const std::string& name) const {
    const auto found =
        std::ranges::find(columns, columnKey(name), [](const Column& each) { return columnKey(each.name); });
    return found == columns.end() ? std::nullopt : std::optional<std::size_t>(found - columns.begin());
}

Stretch openWaits(const Known& known) {
    if (known.pipeline.engine == Engine::Batch)
        return {0, Stretch::limit};
    const std::int64_t least =
        std::min(known.pipeline.delay + known.pipeline.grace.value_or(Duration{}), endless).count();
    return {least, knowsGrace(known) && knowsDelay(known) ? least + 1 : Stretch::limit};
}

void setWait(PipelineSettings& pipeline, const Known& known, Duration wait, Duration delay) {
    if (pipeline.engine == Engine::Batch)
        return;
    const Duration grace = known.pipeline.grace.value_or(Duration{});
    if (!knowsDelay(known))
        pipeline.delay = std::clamp(knowsGrace(known) && grace < endless ? wait - grace : delay, Duration{}, wait);
    if (!knowsGrace(known))
        pipeline.grace = wait >= endless ? endless : wait - pipeline.delay;
    if (pipeline.grace && (!knowsGrace(known) || !known.has("policy")))
        pipeline.policy = Policy::Restate;
    // Figures do not show whether anyone keeps what is refused.
    if (!known.has("after-grace"))
        pipeline.afterGrace = AfterGrace::Drop;
}

} // namespace tideline
