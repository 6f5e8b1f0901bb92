#include "core/shard/slice/slice_files.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/language/syntax.h"
#include "core/settings/column_spec.h"
#include "core/store/scenario_file.h"
#include "core/store/staging.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace tideline {
namespace {

namespace fs = std::filesystem;

/// Columns that a slice adds to its rows have this in front.
constexpr const char* added = "tideline_";

void appendMember(std::string& object, const std::string& name, std::string_view text) {
    appendJsonString(object, name);
    object += ':';
    appendJsonString(object, text);
    object += ',';
}

/// The slice as a log. Rows keep their own cells, and gain only what the whole log gave them.
class SliceLog {
public:
    SliceLog(const Slice& slice, SourceSettings settings)
        : source(std::move(settings)), pipeline(slice.pipeline), slice_(slice), columns_(slice.pipeline),
          addsRow_(source.rowNumber.empty()), addsLine_(source.id == noColumn),
          addsArrival_(source.arrivalTime == noColumn) {
        source.rowNumber = addsRow_ ? added + std::string("row") : source.rowNumber;
        source.id = addsLine_ ? added + std::string("line") : source.id;
        source.arrivalTime = addsArrival_ ? added + std::string("arrival") : source.arrivalTime;
        for (std::size_t i = 0; i < columns_.numbers.size(); ++i) {
            const auto hasAllPlaces = [&](const SlicedEvent& cut) {
                return cut.event.numbers[i].value_or(Decimal{}).scale == slice.scales[i];
            };
            if (std::ranges::none_of(slice.events, hasAllPlaces))
                addPaddedCopy(i);
        }
        for (const SlicedEvent& cut : slice.events)
            source.events += lineOf(cut);
    }

    /// Lists on the first row the columns that no row of the slice has, since JSON would otherwise not know them.
    void listColumns(const std::vector<std::string>& names) {
        const auto table = openTable(source, Progress());
        std::string members;
        for (const std::string& name : names) {
            if (!table->findColumn(name, "", Progress()))
                appendMember(members, name, "");
        }
        source.events.insert(1, members);
    }

    /// A few rows can leave open what the whole log decided, such as whether the day or the month comes first.
    bool readsBack() const {
        const Progress progress;
        std::size_t same = 0;
        try {
            const auto table = openTable(source, progress);
            EventScanner scanner(*table, source, pipeline, progress);
            table->scan(scanner.columns(), progress, [&](SourceOffset, const Record& record) {
                const bool agrees = scanner.parse(record) == RowVerdict::Event && isSame(scanner.event(), same);
                same += agrees ? 1 : 0;
                return agrees;
            });
        } catch (const Error&) { // the caller tries other settings, and reports it if none will do
            return false;
        }
        return same == slice_.events.size();
    }

    SourceSettings source;
    PipelineSettings pipeline;

private:
    /// A figure's decimal places are its column's, and these rows have fewer than the whole log.
    void addPaddedCopy(std::size_t number) {
        padded_.push_back(number);
        forEachDefinition(pipeline.figures, [&](FigureSpec& figure) {
            if (figure.readsNumbers() && figure.column == columns_.numbers[number])
                figure.column = added + figure.column;
        });
    }

    std::string lineOf(const SlicedEvent& cut) const {
        std::string line = "{";
        if (addsRow_)
            appendMember(line, source.rowNumber, std::to_string(cut.row));
        if (addsLine_)
            appendMember(line, source.id, cut.line);
        if (addsArrival_)
            appendMember(line, source.arrivalTime, isoTime(cut.event.arrival));
        for (const std::size_t i : padded_) {
            std::string text =
                cut.event.numbers[i] ? toString(*cut.event.numbers[i] + Decimal{0, slice_.scales[i]}) : "";
            if (source.decimalMark == DecimalMark::Comma)
                std::ranges::replace(text, '.', ',');
            appendMember(line, added + columns_.numbers[i], text);
        }
        return line + cut.json.substr(1) + "\n";
    }

    bool isSame(ScannedEvent read, std::size_t index) const {
        if (addsLine_)
            read.id.clear();
        return index < slice_.events.size() && read == slice_.events[index].event;
    }

    const Slice& slice_;
    FigureColumns columns_;
    bool addsRow_;
    bool addsLine_;
    bool addsArrival_;
    std::vector<std::size_t> padded_;
};

std::vector<std::string> optionalColumns(const Slice& slice) {
    const FigureColumns figures(slice.pipeline);
    const SourceSettings& source = slice.source;
    std::vector<std::string> names{source.id, source.partition, source.sentTime};
    for (const auto* list : {&source.moreIds, &source.keys})
        names.insert(names.end(), list->begin(), list->end());
    for (const auto* list : {&figures.numbers, &figures.texts}) {
        for (const std::string& expression : *list)
            std::ranges::move(namesIn(expression, ValueType::Cell), std::back_inserter(names));
    }
    if (const std::string& bound = slice.pipeline.notBefore; !parseTimestamp(bound) && !parseDecimal(bound))
        names.push_back(bound);
    std::vector<Condition> conditions = figures.conditions;
    conditions.push_back(slice.pipeline.where);
    for (const Condition& condition : conditions)
        std::ranges::move(namesIn(condition.text, ValueType::Test), std::back_inserter(names));
    std::set<std::string> distinct(names.begin(), names.end());
    distinct.erase("");
    distinct.erase(std::string(noColumn));
    return {distinct.begin(), distinct.end()};
}

/// With the fewest settings added that make it read as the whole log did.
Scenario scenarioOf(const Slice& slice) {
    SourceSettings plain = slice.source;
    plain.paths = plain.faults = plain.edits = {};
    plain.events = plain.encoding = plain.rows = plain.sheet = "";
    plain.separator.reset();
    plain.header.reset();
    // The slice is JSON, where an empty cell of any other format becomes an empty string.
    for (std::string& text : plain.types) {
        ColumnType type = parseColumnType(text);
        type.keepsEmpty = type.keepsEmpty && slice.fromJson;
        text = toString(type);
    }
    for (const auto order : {plain.dateOrder, {DateOrder::DayFirst}, {DateOrder::MonthFirst}}) {
        for (const auto mark : {plain.decimalMark, {DecimalMark::Point}, {DecimalMark::Comma}}) {
            SourceSettings tried = plain;
            tried.dateOrder = order;
            tried.decimalMark = mark;
            SliceLog log(slice, tried);
            log.listColumns(optionalColumns(slice));
            if (log.readsBack())
                return {.source = std::move(log.source), .pipelines = {log.pipeline}};
        }
    }
    throw Error("by themselves the slice's rows would be read differently than in the whole log; say how to read them "
                "with --time-unit, --date-order or --decimal-mark, and give every file the same column names");
}

std::string descriptionOf(const Slice& slice, const std::string& origin) {
    const SliceChoice& choice = slice.choice;
    std::string text =
        fmt::format("{} of the {} in {}", grouped(slice.events.size()), counted(slice.logEvents, "event"), origin);
    if (!choice.keys.empty())
        text += (choice.keys.size() == 1 ? ", for the key " : ", for the keys ") +
                listed({choice.keys.begin(), choice.keys.end()}, 10);
    if (choice.period != allTime && !slice.pipeline.window.isSession()) {
        text += fmt::format(", for the windows that start from {} until {}", isoTime(choice.period.start),
                            isoTime(choice.period.end));
        if (WindowAssigner(slice.pipeline).overlaps())
            text += "; other windows lack some of their events";
    }
    return text + ". The watermark and the row numbers are the whole log's." +
           (slice.source.arrivalTime == noColumn ? " Arrival was assumed from its order." : "");
}

} // namespace

std::vector<std::string> slicePaths(const std::string& scenarioPath) {
    if (!scenarioPath.ends_with(scenarioSuffix))
        throw Error("slice needs --out NAME" + std::string(scenarioSuffix) + ", the scenario to write");
    const std::string stem = scenarioPath.substr(0, scenarioPath.size() - scenarioSuffix.size());
    return {stem + ".events.jsonl", stem + ".watermarks.csv", scenarioPath};
}

std::vector<NamedText> sliceFiles(const Slice& slice, const std::string& scenarioName, const std::string& origin) {
    if (slice.events.empty())
        throw Error("none of the log's " + counted(slice.logEvents, "event") +
                    " is in those windows; check the keys and times");
    const std::vector<std::string> names = slicePaths(scenarioName);
    std::string watermarks = "row,at,watermark\n";
    for (const auto& [row, at, watermark] : slice.steps)
        watermarks +=
            fmt::format("{},{},{}\n", *row, isoTime(at), watermark == Instant::min() ? "" : isoTime(watermark));

    Scenario scenario = scenarioOf(slice);
    scenario.title = "A slice of " + fs::path(origin).filename().string();
    scenario.description = descriptionOf(slice, origin);
    std::string events = std::exchange(scenario.source.events, {});
    scenario.source.paths = {names[0]};
    scenario.pipelines.front().watermarks = names[1];
    return {{names[0], std::move(events)}, {names[1], watermarks}, {names[2], scenarioText(scenario, "")}};
}

void requireNewSlice(const std::string& scenarioPath) {
    for (const std::string& path : slicePaths(scenarioPath)) {
        if (std::error_code unseen; fs::exists(path, unseen))
            throw Error(inQuotes(path) + " exists, and a slice never overwrites; choose another --out");
    }
}

void saveSlice(const Slice& slice, const std::string& scenarioPath, const std::string& origin) {
    const std::vector<NamedText> files = sliceFiles(slice, fs::path(scenarioPath).filename().string(), origin);
    const std::vector<std::string> paths = slicePaths(scenarioPath);
    requireNewSlice(scenarioPath);
    try {
        for (std::size_t i = 0; i < files.size(); ++i)
            replaceFile(paths[i], files[i].text);
    } catch (const Error&) {
        std::error_code absent;
        for (const std::string& path : paths)
            fs::remove(path, absent);
        throw;
    }
}

Summary sliceSummary(const Slice& slice) {
    Summary summary{{"Kept", grouped(slice.events.size()) + " of " + counted(slice.logEvents, "event") + ", and " +
                                 counted(slice.steps.size(), "step") + " of the watermark"}};
    std::set<std::string> absent = slice.choice.keys;
    for (const SlicedEvent& cut : slice.events)
        absent.erase(cut.event.key);
    if (!absent.empty())
        summary.push_back({"No events", listed({absent.begin(), absent.end()}, 10)});
    if (slice.unreadable > 0)
        summary.push_back({"Unreadable", counted(slice.unreadable, "row") + " of the whole log, left out"});
    if (slice.strayDuplicates > 0)
        summary.push_back({"Left out", counted(slice.strayDuplicates, "duplicate") + " of events outside the slice"});
    if (slice.source.arrivalTime == noColumn)
        summary.push_back({"Arrival", "assumed from the order of the file"});
    if (slice.passes > 1)
        summary.push_back({"Read twice", "some partitions start late in the log; --partitions saves the second pass"});
    return summary;
}

} // namespace tideline
