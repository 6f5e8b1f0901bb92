#include "core/report/text/engine_settings.h"

#include "core/base/enum_names.h"
#include "core/base/text.h"
#include "core/base/time/duration_text.h"
#include "core/base/time/timestamp_text.h"
#include "core/engine/window/trigger.h"
#include "core/settings/engines.h"
#include "core/settings/setting_table.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/report/format/words.h"
#include "core/settings/deploys.h"
#include <algorithm>
#include <set>

namespace tideline {
namespace {

using Cell = EngineSetting::Cell;
using Cells = decltype(EngineSetting::cells);

Cell cannot(std::string_view why) {
    return {std::string(why), true};
}

Cell nearly(std::string text, std::string differs) {
    return {std::move(text), false, std::move(differs)};
}

Cell& cellFor(Engine engine, Cells& cells) {
    return cells[static_cast<std::size_t>(engine)];
}

bool hasPartitions(const SourceSettings& source) {
    return !source.partition.empty() && source.partition != noColumn;
}

/// Flink keeps a watermark for each split only if the source itself assigns them.
bool assignsInSource(const SourceSettings& source, const PipelineSettings& pipeline) {
    return hasPartitions(source) && pipeline.waitsForPartitions();
}

/// As a count of the largest unit that divides it.
std::pair<std::int64_t, std::size_t> inUnits(Duration length) {
    constexpr std::array<std::int64_t, 6> micros{86'400'000'000, 3'600'000'000, 60'000'000, 1'000'000, 1000, 1};
    std::size_t unit = length == Duration{} ? 3 : 0;
    while (length.count() % micros[unit] != 0)
        ++unit;
    return {length.count() / micros[unit], unit};
}

std::string inJava(Duration length) {
    constexpr std::array units{"Days", "Hours", "Minutes", "Seconds", "Millis", "Nanos"};
    const auto [count, unit] = inUnits(length);
    return fmt::format("Duration.of{}({})", units[unit], unit == 5 ? count * 1000 : count);
}

/// Beam's durations end at milliseconds.
std::string inJoda(Duration length) {
    constexpr std::array units{"standardDays", "standardHours", "standardMinutes", "standardSeconds", "millis"};
    const auto [count, unit] = inUnits(std::chrono::ceil<std::chrono::milliseconds>(length));
    return fmt::format("Duration.{}({})", units.at(unit), count);
}

std::string inSpark(Duration length) {
    constexpr std::array units{"day", "hour", "minute", "second", "millisecond", "microsecond"};
    const auto [count, unit] = inUnits(length);
    return fmt::format("\"{} {}{}\"", count, units[unit], count == 1 ? "" : "s");
}

/// How far its windows start from the multiples of their size; nothing if their lengths differ.
std::optional<Duration> offsetOf(const PipelineSettings& pipeline) {
    const WindowSpec& window = pipeline.window;
    const Zone& zone = pipeline.reportZone;
    if (window.kind != WindowKind::Calendar)
        return pipeline.offset;
    if (window.unit == CalendarUnit::Month || (zone.name() != "UTC" && !parseUtcOffset(zone.name())))
        return std::nullopt;
    const Instant start = zone.periodOf(Instant{}, window.unit, pipeline.firstDayOfWeek()).start;
    return start - floorTo(start, window.size);
}

Cells windowCells(const PipelineSettings& pipeline, bool keyed) {
    const WindowSpec& window = pipeline.window;
    const std::string size = inJava(window.size);
    const Duration grace = underEngine(pipeline, Engine::KafkaStreams).graceInForce();
    const std::string withGrace =
        grace == Duration{} ? "WithNoGrace(" + size + ")" : "AndGrace(" + size + ", " + inJava(grace) + ")";
    if (window.isSession()) {
        return {{{"EventTimeSessionWindows.withGap(" + size + ")"},
                 keyed ? Cell{"session_window(time, " + inSpark(window.size) + ")"}
                       : cannot("a streaming session needs a key; add a constant one"),
                 {"SessionWindows.ofInactivityGap" + withGrace},
                 {"Sessions.withGapDuration(" + inJoda(window.size) + ")"}}};
    }
    const std::string kafka = "TimeWindows.ofSize" + withGrace;
    const Cell ownWindows = cannot("its windows have one length, from 1970 in UTC; write a subclass of Windows");
    const std::optional<Duration> offset = offsetOf(pipeline);
    if (!offset) {
        return {cannot("its windows have one length; write a WindowAssigner"),
                cannot("its windows have one length; publish shorter ones and add them up"), ownWindows,
                Cell{fmt::format("CalendarWindows.{}s, withTimeZone", nameOf(window.unit))}};
    }
    if (window.kind == WindowKind::Cumulate) {
        const Cell none = cannot(termOf(Engine::Spark, "window", "cumulate").lack);
        return {nearly("CUMULATE, in Flink SQL", "it has no grace and no repair channel there"), none, none, none};
    }
    // Beam takes no negative offset, and a whole slide more means the same.
    const Duration ahead = Instant(*offset) - floorTo(Instant(*offset), window.slide);
    const bool aligned = ahead == Duration{};
    const std::string inFlink = aligned ? "" : ", " + inJava(*offset);
    const std::string startTime = aligned ? "" : ", startTime=" + inSpark(ahead);
    const std::string inBeam = aligned ? "" : ".withOffset(" + inJoda(ahead) + ")";
    if (window.kind == WindowKind::Sliding) {
        return {
            {{fmt::format("SlidingEventTimeWindows.of({}, {}{})", size, inJava(window.slide), inFlink)},
             {fmt::format("window(time, {}, {}{})", inSpark(window.size), inSpark(window.slide), startTime)},
             aligned ? Cell{fmt::format("{}.advanceBy({})", kafka, inJava(window.slide))} : ownWindows,
             {fmt::format("SlidingWindows.of({}).every({}){}", inJoda(window.size), inJoda(window.slide), inBeam)}}};
    }
    return {{{"TumblingEventTimeWindows.of(" + size + inFlink + ")"},
             {"window(time, " + inSpark(window.size) + startTime + ")"},
             aligned ? Cell{kafka} : ownWindows,
             {"FixedWindows.of(" + inJoda(window.size) + ")" + inBeam}}};
}

Cells figureCells(const PipelineSettings& pipeline) {
    bool distinct = false;
    forEachDefinition(pipeline.figures, [&distinct](const FigureSpec& figure) {
        distinct |= figure.traits().input == FigureInput::Text;
    });
    return {{{"aggregate"},
             {distinct ? "agg; a distinct count is size(collect_set(…))" : "agg"},
             {"aggregate"},
             {"Combine"}}};
}

Cell cellOf(Engine engine, const SettingInfo& setting, const std::string& value) {
    EngineTerm term = termOf(engine, setting.name, value);
    if (term.name.empty() && term.lack.empty())
        term = termOf(engine, setting.name);
    if (!term.lack.empty())
        return setting.name == "delay" && value == setting.byDefault.front() ? Cell{"stream time"} : cannot(term.lack);
    if (term.name.empty())
        return {setting.name == "gap-boundary" && value == "joins" ? "the default" : "your own code"};
    const bool isCall = std::ranges::all_of(term.name, absl::ascii_isalpha) && term.name != "grace";
    if (setting.type != SettingType::Duration || !isCall)
        return {std::string(term.name)};
    const Duration length = parseDuration(value);
    return {engine == Engine::Spark && setting.name == "delay" ? fmt::format("{}(time, {})", term.name, inSpark(length))
            : engine == Engine::Spark
                ? std::string(term.name)
                : fmt::format("{}({})", term.name, engine == Engine::Beam ? inJoda(length) : inJava(length))};
}

Cell flinkPaceCell(const PipelineSettings& pipeline) {
    if (pipeline.watermarkEvery)
        return {"pipeline.auto-watermark-interval: " +
                std::to_string(std::chrono::ceil<std::chrono::milliseconds>(*pipeline.watermarkEvery).count()) + " ms"};
    const char* replayed = pipeline.engine == Engine::Spark ? "between micro-batches" : "with every event";
    return nearly("pipeline.auto-watermark-interval, by default 200 ms",
                  fmt::format("{} periodic, and the replay moves its watermark {}, so Flink can judge an event "
                              "differently; replay that with --engine flink --watermark-every 200ms",
                              pipeline.watermarkFrom == WatermarkFrom::Clock ? "a generator on processing time is"
                                                                             : "forBoundedOutOfOrderness is",
                              replayed));
}

/// A query has one trigger.
Cell sparkPaceCell(const PipelineSettings& pipeline) {
    if (pipeline.engine != Engine::Spark)
        return nearly("the default trigger", "its watermark moves only between micro-batches, so it takes events that "
                                             "the replay refuses, and publishes later");
    Cell cell{"the default trigger"};
    if (pipeline.batchEvery)
        cell.text = "Trigger.ProcessingTime(" + inSpark(*pipeline.batchEvery) + ")";
    else if (pipeline.batchRows)
        cell = nearly(fmt::format("the default trigger, with maxOffsetsPerTrigger={}", *pipeline.batchRows),
                      "that is only a limit, and the replay fills every micro-batch");
    else
        cell.differs = "a micro-batch starts when the one before ends, and the replay assumes one for each second";
    if (pipeline.backlog)
        cell.text += ", with spark.sql.streaming.noDataMicroBatches.enabled=false";
    if (pipeline.backlog && cell.differs.empty())
        cell.differs = "the replay still runs one empty batch after the last row, as Spark does once it has caught up";
    return cell;
}

EngineSetting paceRow(const SourceSettings& source, const PipelineSettings& pipeline) {
    std::string value =
        pipeline.watermarkEvery ? "every " + durationText(*pipeline.watermarkEvery) : "with every event";
    if (pipeline.engine == Engine::Spark)
        value = (pipeline.batchRows ? "every " + counted(*pipeline.batchRows, "row")
                                    : "every " + durationText(pipeline.batchEvery.value_or(std::chrono::seconds(1)))) +
                (pipeline.backlog ? ", with a backlog" : "");
    const bool modelled = pipeline.engine == Engine::KafkaStreams && hasPartitions(source);
    EngineSetting row{
        "Watermark moves",
        value,
        {flinkPaceCell(pipeline), sparkPaceCell(pipeline),
         nearly(
             "stream time, with every record",
             modelled
                 ? ""
                 : "each partition has its own stream time; replay that with --engine kafka-streams and --partition"),
         nearly("the source's own watermark", "the runner decides when it moves, and how many events share a bundle")}};
    if (!pipeline.watermarks.empty()) {
        row.value = "as recorded";
        for (Cell& cell : row.cells)
            cell.differs = "the replay follows a recording, whatever these settings would give";
    }
    return row;
}

/// Kafka Streams has one number, the window's grace, for both the delay and the grace.
void foldIntoKafkaGrace(const std::string& setting, const PipelineSettings& pipeline, Cell& cell) {
    const bool delayed = pipeline.delay > Duration::zero();
    if (setting == "delay" && delayed)
        cell = cannot("stream time is the newest event's time, so the window above has the delay as grace instead");
    else if (setting == "policy" && pipeline.policy == Policy::Restate)
        cell = {"the window's grace"};
    else if (setting == "grace")
        cell = {delayed ? "the window's grace, with the delay added" : "the window's grace"};
    else if (setting == "emit" && !Trigger(pipeline).canRevise() && pipeline.emitMode != EmitMode::Dual)
        cell = {"suppress(untilWindowCloses(unbounded()))"};
}

Cells dedupeCells(const SourceSettings& source, const PipelineSettings& pipeline) {
    return {nearly("your own code, with keyed state",
                   assignsInSource(source, pipeline)
                       ? "it runs after the source's watermarks, so a duplicate can still move them"
                       : ""),
            nearly("dropDuplicatesWithinWatermark",
                   fmt::format("its horizon is the watermark delay in event time, not {} of arrival time, and it drops "
                               "every row behind the watermark, even one whose window is open",
                               inWords(*pipeline.dedupe))),
            Cell{"your own code, with a state store"},
            nearly("Deduplicate", "it runs after the source's watermark, so a duplicate can still move that")};
}

Cells cellsOf(const SettingInfo& setting, const std::string& value, const SourceSettings& source,
              const PipelineSettings& pipeline) {
    if (setting.name == "window")
        return windowCells(pipeline, !source.keys.empty());
    if (setting.name == "figure")
        return figureCells(pipeline);
    if (setting.name == "select") {
        return {{{"filter, after the watermarks are assigned"},
                 cannot("it moves a filter ahead of the watermark, so other events do not move that"),
                 cannot("a window's stream time sees only the events that reach it"),
                 {"Filter"}}};
    }
    if (std::set<std::string>{"where", "max-ahead", "not-before", "stale-after"}.contains(setting.name))
        return {
            {{assignsInSource(source, pipeline)
                  ? "in the source's deserializer, since a filter would come after each split's watermark"
                  : "filter, before assignTimestampsAndWatermarks"},
             {"filter, before withWatermark"},
             {"filter"},
             nearly("Filter", "it runs after the source's watermark, so the events that it removes still move that")}};
    if (setting.name == "dedupe")
        return dedupeCells(source, pipeline);
    if (groupOf(setting.name) == SettingGroup::History)
        return {
            {{"a separate batch job"}, {"a separate batch job"}, {"a separate batch job"}, {"a separate batch job"}}};
    Cells cells;
    for (std::size_t engine = 0; engine < cells.size(); ++engine)
        cells[engine] = cellOf(static_cast<Engine>(engine), setting, value);
    if (setting.name == "emit" && pipeline.emitMode == EmitMode::Running && pipeline.window.isSession())
        cellFor(Engine::Spark, cells) = cannot("session windows have no update mode");
    else if (setting.name == "emit" && pipeline.emitMode == EmitMode::Running && pipeline.engine != Engine::Spark)
        cellFor(Engine::Spark, cells).differs = "it publishes once for each micro-batch, not for each event";
    if (setting.name == "delay" && pipeline.watermarkFrom == WatermarkFrom::Clock)
        cellFor(Engine::Flink, cells) = {"taken off the clock in your own WatermarkGenerator"};
    if (setting.name == "policy" && pipeline.policy == Policy::Drop && pipeline.window.isSession() &&
        pipeline.engine != Engine::Spark)
        cellFor(Engine::Spark, cells).differs =
            "it drops an event that is a whole gap behind the watermark, even where an open session would take it";
    else if (setting.name == "policy" && pipeline.window.isSession() &&
             Trigger(pipeline).refusalRule() == Refusal::GapBehindWatermark)
        cellFor(Engine::Flink, cells).differs = cellFor(Engine::KafkaStreams, cells).differs =
            "an open session takes any event that touches it, which the replay does not";
    if (setting.name == "policy" && pipeline.window.isSession() &&
        Trigger(pipeline).refusalRule() != Refusal::GapBehindWatermark)
        cellFor(Engine::Beam, cells).differs =
            "it drops an event whose own session has closed, even where an open session would take it";
    foldIntoKafkaGrace(setting.name, pipeline, cellFor(Engine::KafkaStreams, cells));
    return cells;
}

bool matters(const Setting<PipelineSettings>& setting, const PipelineSettings& pipeline) {
    const std::string& name = setting.name;
    if (name == "grace" || name == "after-grace")
        return pipeline.policy == Policy::Restate;
    if (name == "gap-boundary" && !pipeline.window.isSession())
        return false;
    // These are about replaying a log or about who reads the results, or else another row has them.
    static const std::set<std::string> ofReplays{
        "engine",     "at-end",      "report-zone", "consumer", "watermarks", "repair-channel", "watermark-every",
        "batch-rows", "batch-every", "backlog",     "offset",   "week-start", "restart",        "backfill"};
    static const std::set<std::string> always{"window", "delay", "policy", "figure", "emit", "gap-boundary"};
    return always.contains(name) || (!ofReplays.contains(name) && setting.get(pipeline) != setting.byDefault);
}

std::string markdownCell(const std::string& text) {
    std::string escaped;
    for (const char c : printable(text, 1000))
        escaped.append(contains("\\|<[*`", std::string_view(&c, 1)) ? 1 : 0, '\\').append(1, c);
    return escaped;
}

} // namespace

std::vector<EngineSetting> engineSettings(const SourceSettings& source, const PipelineSettings& job) {
    const PipelineSettings pipeline = settingsAtEnd(job);
    if (pipeline.engine == Engine::Batch)
        return {};
    std::vector<EngineSetting> rows;
    if (source.keys.empty())
        rows.push_back({"Key",
                        "none",
                        {{{"windowAll"}, {"groupBy the window alone"}, {"groupBy a constant"}, {"Combine.globally"}}}});
    else
        rows.push_back(
            {"Key", absl::StrJoin(source.keys, ", "), {{{"keyBy"}, {"groupBy"}, {"groupBy"}, {"Combine.perKey"}}}});
    if (source.hasRecords()) {
        const Cell ownCode =
            cannot("its windows take no withdrawals; keep each record's last version in state, and emit it negated");
        rows.push_back({"Record",
                        absl::StrJoin(source.record, ", "),
                        {nearly("PRIMARY KEY on a change log, in Flink SQL",
                                "its windows have no grace and no repair channel there"),
                         ownCode, ownCode, ownCode}});
    }
    for (const Setting<PipelineSettings>& setting : settingTable<PipelineSettings>()) {
        if (matters(setting, pipeline)) {
            const std::string value = absl::StrJoin(setting.get(pipeline), ", ");
            rows.push_back({setting.label, value, cellsOf(setting, value, source, pipeline)});
        }
        if (setting.name == "delay")
            rows.push_back(paceRow(source, pipeline));
    }
    if (assignsInSource(source, pipeline)) {
        EngineSetting& row = rows.emplace_back(EngineSetting{"Slowest partition holds", source.partition});
        for (std::size_t engine = 0; engine < row.cells.size(); ++engine)
            row.cells[engine] = cellOf(static_cast<Engine>(engine), *findSetting<PipelineSettings>("partitions"), "");
        cellFor(Engine::Flink,
                row.cells) = {"the WatermarkStrategy given to fromSource, which keeps one for each split"};
    }
    if (pipeline.window.isSession() && Trigger(pipeline).canRevise() && !pipeline.discards()) {
        rows.push_back({"Merged sessions",
                        "retracted",
                        {cannot("a window operator emits no retraction; keep what was published in state, and emit it"),
                         cannot("it publishes a session only once it is final"), Cell{"a tombstone for each"},
                         cannot("it emits no retraction; keep what was published in state, and emit it")}});
    }
    return rows;
}

std::string nearestFlags(const PipelineSettings& pipeline, Engine engine) {
    const PipelineSettings nearest = underEngine(pipeline, engine);
    std::string flags = fmt::format("--engine {}", nameOf(engine));
    std::vector<std::string> unset;
    for (const Setting<PipelineSettings>& setting : settingTable<PipelineSettings>()) {
        const SettingValue value = setting.get(nearest);
        if (setting.name == "engine" || value == setting.get(pipeline))
            continue;
        if (value.empty() || setting.type == SettingType::Switch)
            unset.push_back("--" + setting.name);
        else
            flags += " --" + setting.name + " " + absl::StrJoin(value, ",");
    }
    return unset.empty() ? flags : flags + ", without " + absl::StrJoin(unset, " and ");
}

std::string engineSettingsMarkdown(const SourceSettings& source, const PipelineSettings& pipeline) {
    if (pipeline.engine == Engine::Batch)
        throw Error(
            "--engine batch is no streaming job, so it has no such settings; its query is the settled answer's SQL");
    const std::vector<EngineSetting> rows = engineSettings(source, pipeline);
    std::string text = "# The pipeline " + markdownCell(pipeline.name) + " in four engines\n\n| Setting | Value |";
    std::string limits;
    for (std::size_t i = 0; i < Cells().size(); ++i) {
        const auto engine = static_cast<Engine>(i);
        text += fmt::format(" {} |", titleOf(engine));
        std::string list;
        std::string differences;
        for (const EngineSetting& row : rows) {
            if (!row.cells[i].cannot && !row.cells[i].differs.empty())
                differences += fmt::format("- {}, {}: {}.\n", row.label, markdownCell(row.value), row.cells[i].differs);
            if (row.cells[i].cannot)
                list += fmt::format("- {}, {}: {}.\n", row.label, markdownCell(row.value), row.cells[i].text);
        }
        limits += fmt::format("\n## What {} cannot do\n\n{}", titleOf(engine),
                              list.empty() ? "It can do all of this.\n" : list);
        if (engine != pipeline.engine)
            limits += "\nTo replay the nearest that it can: " + markdownCell(nearestFlags(pipeline, engine)) + "\n";
        if (!differences.empty())
            limits += fmt::format("\n## Where {} differs from the replay\n\n{}", titleOf(engine), differences);
    }
    text += "\n|---|---|---|---|---|---|\n";
    for (const EngineSetting& row : rows) {
        text += "| " + row.label + " | " + markdownCell(row.value) + " |";
        for (const Cell& cell : row.cells)
            text +=
                " " + (cell.cannot ? "**cannot**" : cell.text + (cell.differs.empty() ? "" : " (**differs**)")) + " |";
        text += "\n";
    }
    return text + limits;
}

} // namespace tideline
