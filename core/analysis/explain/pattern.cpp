#include "core/analysis/explain/pattern.h"

#include "core/base/parallel/radix_sort.h"
#include "core/base/text.h"
#include "core/language/syntax.h"
#include "core/source/load/log_reader.h"
#include "core/source/table/row_fetcher.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

namespace tideline {

namespace {

using namespace std::chrono_literals;

constexpr std::size_t maxLookedAt = 5000;

/// Twice the log of how much likelier the counts are if the two groups differ.
double likelihoodRatio(const Pattern& pattern) {
    const auto likelihood = [](std::size_t with, std::size_t among) {
        const auto term = [among](std::size_t count) {
            return count == 0
                       ? 0
                       : static_cast<double>(count) * std::log(static_cast<double>(count) / static_cast<double>(among));
        };
        return term(with) + term(among - with);
    };
    return 2 * (likelihood(pattern.events, pattern.among) + likelihood(pattern.otherEvents, pattern.amongOthers) -
                likelihood(pattern.events + pattern.otherEvents, pattern.among + pattern.amongOthers));
}

double leadOf(const Pattern& pattern) {
    return static_cast<double>(pattern.events) / static_cast<double>(pattern.among) -
           static_cast<double>(pattern.otherEvents) / static_cast<double>(pattern.amongOthers);
}

bool saysNothing(const EventLog& log, const std::string& column) {
    return std::ranges::count(log.report.timeColumns, column) > 0 ||
           std::ranges::any_of(log.report.roles,
                               [&column](const ColumnRole& role) {
                                   return role.column == column && role.setting != "partition" && role.setting != "key";
                               }) ||
           (log.origin && std::ranges::count(namesIn(log.origin->source.deleted.text, ValueType::Test), column) > 0);
}

bool identifies(const EventLog& log, const std::string& column, std::span<const Row> rows) {
    constexpr std::size_t maxKinds = 30;
    constexpr std::array people{"id",     "user",   "customer", "client", "visitor", "account", "member",
                                "holder", "player", "driver",   "name",   "email",   "phone",   "address"};
    const std::string name = looseName(column);
    if (name == "ip" || std::ranges::any_of(people, [&name](const char* word) { return name.ends_with(word); }))
        return true;
    RowFetcher source(log, {column});
    std::set<std::string> values;
    for (std::size_t i = 0; i < rows.size() && values.size() <= maxKinds; ++i)
        values.emplace(source.cellsOf(rows[i]).front());
    return values.size() > std::min(maxKinds, rows.size() / 2);
}

} // namespace

Population::Population(const EventLog& log, std::vector<Row> events) : versions_(std::move(events)) {
    for (Row& row : versions_)
        row = log.versionOf(log.isSecondHalf(row) ? Row{row.index - 1} : row);
    radixSort(versions_, [](Row row) { return std::uint64_t{row.index}; });
    versions_.erase(std::ranges::unique(versions_).begin(), versions_.end());
}

std::vector<Row> Population::sample(std::size_t most, const Population* others) const {
    std::vector<std::uint32_t> skipped;
    auto place = versions_.begin();
    for (const Row row : others ? std::span(others->versions_) : std::span<const Row>()) {
        place = std::find_if(place, versions_.end(), [row](Row own) { return own >= row; });
        if (place != versions_.end() && *place == row)
            skipped.push_back(static_cast<std::uint32_t>(place - versions_.begin()));
    }
    const std::size_t left = versions_.size() - skipped.size();
    std::vector<Row> rows(std::min(most, left));
    std::size_t passed = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const std::size_t rank = i * left / rows.size();
        while (passed < skipped.size() && skipped[passed] <= rank + passed)
            ++passed;
        rows[i] = versions_[rank + passed];
    }
    return rows;
}

std::vector<Row> eventsOf(const Replay& replay, const Settled& settled, const FigureSelection& selection,
                          bool forEachWindow) {
    std::vector<Row> rows;
    const auto [firstKey, endKey] = selection.keysAmong(replay.log->keys.distinct());
    std::uint32_t done = 0;
    for (auto window = std::ranges::lower_bound(settled.windows, firstKey, {}, &SettledWindow::key);
         window != settled.windows.end() && window->key < endKey; ++window) {
        if (!selection.selects(window->key, window->window))
            continue;
        const std::uint32_t first = std::max(window->firstEvent, forEachWindow ? 0 : done);
        done = window->endEvent;
        std::ranges::copy_if(settled.rowsOf(*window).last(done - first), std::back_inserter(rows),
                             [&](Row row) { return !replay.log->withdraws(row); });
    }
    return rows;
}

std::vector<std::string> columnsOf(const EventLog& log, std::span<const Row> rows) {
    std::vector<std::string> columns = log.report.columns;
    if (log.report.format.find("JSON") == std::string::npos)
        return columns;
    for (const Row row : rows.first(std::min<std::size_t>(rows.size(), 200))) {
        const nlohmann::json fields =
            nlohmann::json::parse(log.source->json(log.sourceOffset[row]), nullptr, false).flatten();
        for (const auto& field : fields.items()) {
            std::string path = field.key().substr(field.key().empty() ? 0 : 1);
            std::ranges::replace(path, '/', '.');
            if (!path.empty() && columns.size() < 1000 && std::ranges::count(columns, path) == 0)
                columns.push_back(path);
        }
    }
    return columns;
}

std::optional<Pattern> findPattern(const EventLog& log, std::vector<Row> events, const Population& all,
                                   const Progress& progress) {
    if (!log.origin)
        return std::nullopt; // its rows are masked
    const Population own(log, std::move(events));
    const std::vector<Row> marked = own.sample(maxLookedAt);
    const std::vector<Row> others = all.sample(maxLookedAt, &own);
    if (marked.size() < 3 || others.size() < 3)
        return std::nullopt;
    std::vector<std::string> columns = columnsOf(log, marked);
    std::erase_if(columns, [&log](const std::string& column) { return saysNothing(log, column); });
    std::map<std::pair<std::size_t, std::string>, Pattern> counts;
    RowFetcher source(log, columns);
    for (const std::vector<Row>* rows : {&marked, &others}) {
        progress.report("Looking for a pattern", 0, 0);
        for (const Row row : *rows) {
            const std::span<const std::string_view> cells = source.cellsOf(row);
            for (std::size_t i = 0; i < cells.size(); ++i) {
                if (rows == &marked && !cells[i].empty())
                    ++counts[{i, std::string(cells[i])}].events;
                else if (const auto known = counts.find({i, std::string(cells[i])}); known != counts.end())
                    ++known->second.otherEvents;
            }
        }
    }
    // The more values there are to choose from, the more one must stand out. Chance gives about one in a thousand logs.
    const double needed = 11 + 2 * std::log(static_cast<double>(counts.size() + 1));
    std::optional<Pattern> best;
    for (const auto& [place, count] : counts) {
        const Pattern pattern{columns[place.first], place.second,      count.events,
                              marked.size(),        count.otherEvents, others.size()};
        if (pattern.events >= 3 && leadOf(pattern) >= 0.3 && likelihoodRatio(pattern) > needed &&
            (!best || leadOf(pattern) > leadOf(*best)))
            best = pattern;
    }
    if (best)
        best->identifies = contains(best->value, "@") || identifies(log, best->column, others);
    return best;
}

CauseProfile profileOf(const EventLog& log, const Cause& cause, const Population& all, const Progress& progress) {
    if (cause.events.empty())
        return {};
    const auto nearlyAll = [&cause](const PerRow<Instant>& column) {
        std::vector<Instant> times(cause.events.size());
        std::ranges::transform(cause.events, times.begin(), [&column](Row row) { return column[row]; });
        const auto ranked = [&times](std::size_t rank) {
            std::ranges::nth_element(times, times.begin() + static_cast<std::ptrdiff_t>(rank));
            return times[rank];
        };
        return std::array{ranked(times.size() / 10), ranked(times.size() / 2),
                          ranked(times.size() - 1 - times.size() / 10)};
    };
    const auto happened = nearlyAll(log.eventTime);
    const auto arrived = nearlyAll(log.arrivalTime);
    CauseProfile profile{findPattern(log, cause.events, all, progress), std::nullopt, {happened[0], happened[2]}};
    if (const Duration spread = arrived[2] - arrived[0];
        cause.events.size() >= 3 && spread <= 1h && spread * 4 < arrived[1] - happened[1])
        profile.burst = arrived[1];
    return profile;
}

} // namespace tideline
