#include "core/analysis/match/log_facts.h"

#include "core/analysis/findings/record_hints.h"
#include "core/base/text.h"
#include "core/base/time/timestamp_text.h"
#include "core/engine/watermark/watermark_generator.h"
#include "core/settings/setting_table.h"
#include "core/source/cells/number_reader.h"
#include "core/source/cells/time_reader.h"
#include "core/source/load/log_reader.h"
#include "core/source/published/shown_cells.h"
#include "core/source/table/column_guess.h"

#include <algorithm>
#include <fstream>

namespace tideline {

namespace {

using namespace std::chrono_literals;

constexpr std::size_t maxColumns = 80;
constexpr std::size_t maxFilterValues = 16;

/// One for each common offset and rule of summer time.
constexpr auto commonZones = std::to_array<const char*>({"UTC",
                                                         "Europe/Berlin",
                                                         "America/New_York",
                                                         "Europe/London",
                                                         "America/Los_Angeles",
                                                         "America/Chicago",
                                                         "Asia/Kolkata",
                                                         "Asia/Shanghai",
                                                         "Asia/Tokyo",
                                                         "Australia/Sydney",
                                                         "America/Sao_Paulo",
                                                         "America/Denver",
                                                         "Europe/Athens",
                                                         "Europe/Istanbul",
                                                         "Asia/Dubai",
                                                         "Asia/Karachi",
                                                         "Asia/Dhaka",
                                                         "Asia/Bangkok",
                                                         "Australia/Brisbane",
                                                         "Australia/Adelaide",
                                                         "Australia/Darwin",
                                                         "Pacific/Auckland",
                                                         "Africa/Lagos",
                                                         "Africa/Johannesburg",
                                                         "Africa/Cairo",
                                                         "Asia/Jerusalem",
                                                         "Asia/Tehran",
                                                         "Asia/Kabul",
                                                         "Asia/Kathmandu",
                                                         "Asia/Yangon",
                                                         "America/Phoenix",
                                                         "America/Mexico_City",
                                                         "America/Bogota",
                                                         "America/Caracas",
                                                         "America/Halifax",
                                                         "America/Santiago",
                                                         "America/St_Johns",
                                                         "America/Anchorage",
                                                         "Pacific/Honolulu",
                                                         "Pacific/Noumea",
                                                         "Pacific/Fiji",
                                                         "Pacific/Tongatapu",
                                                         "Atlantic/Azores",
                                                         "Atlantic/Cape_Verde",
                                                         "America/Noronha",
                                                         "Pacific/Pago_Pago"});

std::vector<std::string> sampleOf(const TableSample& sample, const std::string& column) {
    const auto index = static_cast<std::size_t>(std::ranges::find(sample.columns, column) - sample.columns.begin());
    std::vector<std::string> cells;
    for (const std::vector<std::string>& row : sample.rows) {
        if (index < row.size() && !isMissing(trimmed(row[index])))
            cells.push_back(row[index]);
    }
    return cells;
}

bool namesAmount(const std::string& column) {
    return hasWord(column, {"amount", "total", "price", "revenue", "cost", "value", "gross", "net", "fee", "cents",
                            "minor", "quantity", "qty", "bytes", "seconds", "duration"});
}

/// By the last word of its name, or because each row has another number of the same length.
bool holdsIdentifiers(const std::string& column, const std::vector<std::string>& cells) {
    const std::vector<std::string> words = wordsOf(column);
    if (words.empty() || lowered(column).ends_with("userid") ||
        hasWord(words.back(), {"id",        "uid",      "key",     "no",       "nr",      "number",  "code",
                               "zip",       "postcode", "phone",   "sku",      "version", "build",   "firmware",
                               "partition", "offset",   "seq",     "sequence", "year",    "port",    "status",
                               "user",      "customer", "account", "store",    "shop",    "session", "device"}))
        return true;
    const auto isAlike = [&cells](const std::string& cell) {
        return allDigits(cell) && cell.size() == cells.front().size() && cell.size() > 4;
    };
    return !namesAmount(column) && cells.size() >= 50 && std::ranges::all_of(cells, isAlike) &&
           std::set(cells.begin(), cells.end()).size() * 10 > cells.size() * 9;
}

/// The zone of each country, by its two-letter code. A country with several has the first.
std::map<std::string, std::string> zonesOfCountries() {
    std::map<std::string, std::string> zones;
    std::ifstream table("/usr/share/zoneinfo/zone.tab");
    for (std::string line; std::getline(table, line);) {
        if (const std::vector<std::string> cells = splitTrimmed(line, '\t'); cells.size() > 2 && cells[0].size() == 2)
            zones.try_emplace(cells[0], cells[2]);
    }
    return zones;
}

bool holdsAmounts(const Known& known, const std::string& column) {
    const std::vector<std::string> cells = sampleOf(known.table->sample(), column);
    const CellScan scan = [&cells](std::size_t, const auto& visit) {
        static_cast<void>(std::ranges::all_of(cells, visit));
    };
    NumberReader reader(
        column, known.source.decimalMark,
        [&known](std::size_t file) { return known.table->suggestsDecimalComma(file); }, scan);
    try {
        return !cells.empty() && !holdsIdentifiers(column, cells) &&
               std::ranges::all_of(cells, [&reader](const std::string& cell) { return reader.read(cell).has_value(); });
    } catch (const std::runtime_error&) { // it holds text
        return false;
    }
}

/// The columns that hold times, the earliest first.
std::vector<std::string> timesInOrder(const Known& known) {
    std::vector<std::pair<Instant, std::string>> times;
    for (const std::string& column : timeColumns(known.table->sample())) {
        const std::vector<std::string> cells = sampleOf(known.table->sample(), column);
        try {
            if (cells.size() * 10 >= known.table->sample().rows.size() * 9 && !cells.empty())
                times.emplace_back(parseInstant(cells[cells.size() / 2], known.source.zone, known.source.timeUnit),
                                   column);
        } catch (const Error&) { // the reader will say what is wrong with it, if it is needed
        }
    }
    std::ranges::sort(times);
    std::vector<std::string> columns(times.size());
    std::ranges::transform(times, columns.begin(), [](const auto& entry) { return entry.second; });
    return columns;
}

/// Where most rows are amendments an id is not rare, but its rows have one event time, which those of a user have not.
std::string idOfVersions(const TableSample& sample, const std::string& eventTime) {
    const auto time = static_cast<std::size_t>(std::ranges::find(sample.columns, eventTime) - sample.columns.begin());
    for (std::size_t i = 0; i < sample.columns.size() && time < sample.columns.size(); ++i) {
        std::set<std::string_view> ids;
        std::set<std::pair<std::string_view, std::string_view>> timed;
        for (const std::vector<std::string>& row : sample.rows) {
            ids.insert(row.at(i));
            timed.emplace(row.at(i), row.at(time));
        }
        if (namesId(sample.columns[i]) && timed.size() * 4 <= ids.size() * 5)
            return sample.columns[i];
    }
    return {};
}

} // namespace

bool Known::has(std::string_view setting) const {
    if (doubted.contains(std::string(setting)))
        return false;
    if (const auto* ofSource = findSetting<SourceSettings>(setting);
        ofSource && ofSource->get(source) != ofSource->byDefault)
        return true;
    const auto* ofPipeline = findSetting<PipelineSettings>(setting);
    return (ofPipeline && ofPipeline->get(pipeline) != ofPipeline->byDefault) ||
           insisted.contains(std::string(setting));
}

std::string ValueFilter::text() const {
    return quotedTerm(column) + (keeps ? "=" : "!=") +
           (values->text(value).empty() ? "" : quotedTerm(values->text(value)));
}

void Clock::findWatermarks(const EventLog& log, PipelineSettings pipeline, const ValueFilter& filter) {
    pipeline.delay = 0s;
    Instant watermark = allTime.start;
    WatermarkGenerator generator(pipeline, partitionNames(log, pipeline).size(),
                                 [&watermark](Instant value, auto) { watermark = std::max(watermark, value); });
    watermarks.values.clear();
    for (Row row; row.index < log.size(); ++row.index) {
        if (!log.isSecondHalf(row))
            generator.arrive(log.arrivalTime[row]);
        watermarks.values.push_back(watermark);
        if (filter.passes(row) && times[row] != allTime.start && !log.withdraws(row))
            generator.observe(times[row], partitionOf(log, row));
    }
    generator.finish();
    watermarks.values.push_back(watermark);
}

LogFacts::LogFacts(const Known& given, const Progress& progress) : known(given) {
    const bool clockIsOpen = !known.has("event-time");
    chooseRoles(progress);
    read(progress);
    if (log.size() == 0)
        throw Error("the log has no events");
    known.source = withGuessesFixed(known.source, log);
    clocks = {{known.source.eventTime, log.eventTime}};
    if (clockIsOpen)
        listClocks(progress);
    for (Clock& clock : clocks)
        clock.findWatermarks(log, known.pipeline);
    listZones();
    repeatRules = repeatRulesOf(log, known, progress);
    listFilters();
    figures = bindFigures(specs, log);
}

/// Where names do not say, the earliest time is when events happened and the latest is when they arrived.
void LogFacts::chooseRoles(const Progress& progress) {
    SourceSettings& source = known.source;
    const std::vector<std::string> times = timesInOrder(known);
    try {
        const EventLog start = readTable(known.table, source, {}, progress, sampleRows);
        if (source.arrivalTime.empty() && !start.report.arrivalCandidates.empty() && start.report.arrivalAssumed)
            source.arrivalTime = start.report.arrivalCandidates.front();
        source = withGuessesFixed(source, start);
    } catch (
        const Error&) { // it may only be unsure of the time columns; any other fault comes again when the log is read
        if (times.size() < 2)
            throw;
        source.eventTime = source.eventTime.empty() ? times.front() : source.eventTime;
        source.arrivalTime = source.arrivalTime.empty() ? times.back() : source.arrivalTime;
    }
    if (const std::vector<std::string> ids = idCandidates(known.table->sample()); source.id.empty() && !ids.empty())
        source.id = ids.front();
    if (source.id.empty())
        source.id = idOfVersions(known.table->sample(), source.eventTime);
}

void LogFacts::read(const Progress& progress) {
    PipelineSettings reading{.figures = known.pipeline.figures,
                             .where = known.pipeline.where,
                             .select = known.pipeline.select,
                             .dedupe = known.pipeline.dedupe};
    specs = known.pipeline.figures;
    const bool open = !known.has("figure");
    const std::vector<std::string> times = timeColumns(known.table->sample());
    std::vector<FigureSpec> rarer;
    std::vector<std::string> columns = known.table->sample().columns;
    columns.resize(std::min(columns.size(), maxColumns));
    for (const std::string& key : known.source.keys) {
        if (key != noColumn)
            columns.push_back(known.table->resolve(key, "key", progress));
    }
    for (const std::string& column : columns) {
        if (std::ranges::count(times, column) > 0 || std::ranges::count(rarer, column, &FigureSpec::column) > 0)
            continue;
        reading.figures.push_back(rarer.emplace_back(FigureSpec{"", FigureKind::Distinct, column}));
        if (!holdsAmounts(known, column))
            continue;
        reading.figures.push_back({"", FigureKind::Sum, column});
        if (open)
            specs.push_back(reading.figures.back());
        for (const FigureKind kind : {FigureKind::Mean, FigureKind::Max, FigureKind::Min})
            rarer.push_back({"", kind, column});
    }
    log = readTable(known.table, known.source, reading, progress);
    std::ranges::copy_if(rarer, std::back_inserter(specs), [&](const FigureSpec& spec) {
        return open && (spec.readsNumbers() || !isAmount(spec.column));
    });
}

bool LogFacts::isAmount(const std::string& column) const {
    const auto numbers = log.numbers.find(column);
    return numbers != log.numbers.end() && (numbers->second.scale() > 0 || namesAmount(column));
}

Zone LogFacts::likeliestZone() const {
    const std::map<std::string, std::string> countries = zonesOfCountries();
    const Instant time = log.eventTime[Row{}];
    for (const auto& [column, values] : log.texts) {
        std::vector<Zone> own;
        for (TextId value = 0; value < values.distinct() && countries.contains(std::string(values.text(value)));
             ++value)
            own.emplace_back(countries.at(std::string(values.text(value))));
        const auto keepsTime = [&](const Zone& zone) { return zone.toLocal(time) == own.front().toLocal(time); };
        if (likelyZones > 1 || own.size() < values.distinct() || !std::ranges::all_of(own, keepsTime))
            continue;
        if (const auto common = std::ranges::find_if(zones, keepsTime); common != zones.end())
            return *common;
    }
    return zones.front();
}

void LogFacts::listClocks(const Progress& progress) {
    constexpr std::size_t maxClocks = 5;
    Clock guarded{known.source.eventTime, log.eventTime, 1h};
    for (Row row; row.index < log.size(); ++row.index)
        guarded.times[row] = log.delayOf(row) < -1h ? allTime.start : log.eventTime[row];
    if (guarded.times.values != log.eventTime.values && !known.has("max-ahead"))
        clocks.push_back(std::move(guarded));
    if (log.report.arrivalAssumed)
        return;
    clocks.push_back({known.source.arrivalTime, log.arrivalTime});
    for (const std::string& column : log.report.timeColumns) {
        if (clocks.size() == maxClocks || log.hasRecords() || std::ranges::count(clocks, column, &Clock::column) > 0)
            continue;
        SourceSettings source = known.source;
        source.eventTime = column;
        try {
            const EventLog other = readTable(known.table, source, {.where = known.pipeline.where}, progress);
            std::vector<std::pair<SourceOffset, Instant>> times;
            for (Row row; row.index < other.size(); ++row.index)
                times.emplace_back(other.sourceOffset[row], other.eventTime[row]);
            std::ranges::sort(times);
            Clock& clock = clocks.emplace_back(Clock{column});
            for (const SourceOffset offset : log.sourceOffset.values) {
                const auto found = std::ranges::lower_bound(times, std::pair(offset, allTime.start));
                clock.times.values.push_back(found != times.end() && found->first == offset ? found->second
                                                                                            : allTime.start);
            }
        } catch (const Error&) { // a column that most rows lack is no clock
            known.table->verifyUnchanged();
        }
    }
}

void LogFacts::listZones() {
    zones = {known.pipeline.reportZone};
    likelyZones = 1;
    if (known.has("report-zone"))
        return;
    std::vector<Zone> others;
    for (const char* name : commonZones) {
        try {
            others.emplace_back(name);
        } catch (const Error&) { // an older database lacks some names
        }
    }
    const std::vector<std::string> cells = sampleOf(known.table->sample(), known.source.eventTime);
    const std::optional<WrittenTime> written = cells.empty() ? std::nullopt : parseTimestamp(cells.front());
    const auto hinted = std::ranges::find_if(others, [&](const Zone& zone) {
        const Instant time = log.eventTime[Row{}];
        return written && written->offset != 0s &&
               written->offset == zone.toLocal(time).time_since_epoch() - time.time_since_epoch();
    });
    if (known.has("zone") || hinted != others.end())
        zones.insert(zones.begin(), known.has("zone") ? known.source.zone : *hinted);
    likelyZones = zones.size();
    zones.insert(zones.end(), others.begin(), others.end());
}

void LogFacts::listFilters() {
    filters = {{}};
    for (const auto& [column, values] : log.texts) {
        const bool hasFewValues = values.distinct() > 1 && values.distinct() <= maxFilterValues;
        for (TextId value = 0; value < values.distinct() && hasFewValues && !isAmount(column); ++value) {
            filters.push_back({column, &values, value, true});
            if (values.distinct() > 2)
                filters.push_back({column, &values, value, false});
        }
    }
    // "outcome=approved" says more to a reader than an empty decline code, though both keep the same events.
    std::stable_partition(filters.begin() + 1, filters.end(),
                          [](const ValueFilter& filter) { return !filter.values->text(filter.value).empty(); });
}

std::pair<SourceSettings, PipelineSettings>
LogFacts::settingsWith(const Clock& clock, const Zone& zone, const RepeatRule& rule, const ValueFilter& filter) const {
    SourceSettings source = known.source;
    PipelineSettings pipeline = known.pipeline;
    source.eventTime = clock.column;
    pipeline.maxAhead = clock.maxAhead ? clock.maxAhead : pipeline.maxAhead;
    pipeline.reportZone = zone;
    pipeline.dedupe = rule.dedupe ? rule.dedupe : pipeline.dedupe;
    if (rule.latestStands) {
        source.record = log.idColumns;
        source.version = rule.version;
        source.deleted = rule.deleted.empty() ? Condition() : parseCondition(rule.deleted);
    }
    if (filter.values)
        pipeline.select = parseCondition(filter.text());
    return {source, pipeline};
}

} // namespace tideline
