#include "core/settings/engines.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

namespace tideline {
namespace {

constexpr EngineTerm lacks(std::string_view why) {
    return {{}, why};
}

/// A setting, or with `choice` one of its values, in the order of Engine.
struct TermRow {
    std::string_view setting;
    std::string_view choice;
    std::array<EngineTerm, enginesWithApis> terms;
};

constexpr EngineTerm noBatches = lacks("it takes events one at a time; micro-batches need --engine spark");
constexpr EngineTerm sparkHasOneClock = lacks("its watermark follows the newest event of any partition");
constexpr EngineTerm kafkaHasOneClock = lacks("each partition has its own stream time, which only its own events move");
constexpr EngineTerm noSideOutput = lacks("it has no repair channel, so late events can only be dropped");
constexpr EngineTerm oneOutput = lacks("a query has one output");
constexpr EngineTerm alwaysJoins = lacks("events exactly one gap apart always share a session");
constexpr EngineTerm judgesWindows = lacks("it refuses an event only once its window has closed");

constexpr EngineTerm noPanes = lacks("it has no triggers of that kind; they need --engine beam");
constexpr EngineTerm noTicks = lacks("firing by event time needs --engine flink");
constexpr EngineTerm wholeValues = lacks("each update carries the window's whole value");
constexpr EngineTerm noCumulate =
    lacks("only Flink has cumulating windows; --emit running or --early shows a window growing");
constexpr EngineTerm noCut = lacks("its sessions end only at a gap; add the day to the key, or use --engine flink");
constexpr EngineTerm ofTheSource{"the source's own watermark"};

constexpr auto termRows = std::to_array<TermRow>({
    {"window", "", {{{"window assigner"}, {"window, session_window"}, {"windowedBy"}, {"Window.into"}}}},
    {"window", "cumulate", {{{"CUMULATE, in Flink SQL"}, noCumulate, noCumulate, noCumulate}}},
    {"offset", "", {{{"offset"}, {"startTime"}, lacks("its windows are aligned to 1970"), {"withOffset"}}}},
    {"delay",
     "",
     {{{"forBoundedOutOfOrderness"},
       {"withWatermark"},
       lacks("stream time is the newest event's time; wait with --policy restate --grace instead"),
       ofTheSource}}},
    {"policy",
     "drop",
     {{{"the default"}, {"numRowsDroppedByWatermark"}, {"dropped-records"}, {"droppedDueToLateness"}}}},
    {"policy", "divert", {{{"sideOutputLateData"}, noSideOutput, noSideOutput, noSideOutput}}},
    {"policy",
     "restate",
     {{{"allowedLateness"},
       lacks("it has no grace; raise --delay, and publish early with --emit running"),
       {"ofSizeAndGrace"},
       {"withAllowedLateness"}}}},
    {"grace",
     "",
     {{{"allowedLateness"},
       lacks("a window is final once the watermark passes its end"),
       {"grace"},
       {"withAllowedLateness"}}}},
    {"after-grace", "divert", {{{"sideOutputLateData"}, noSideOutput, noSideOutput, noSideOutput}}},
    {"after-grace",
     "drop",
     {{{"numLateRecordsDropped"}, {"numRowsDroppedByWatermark"}, {"dropped-records"}, {"droppedDueToLateness"}}}},
    {"late-when",
     "behind-watermark",
     {{{"a filter on currentWatermark"}, judgesWindows, judgesWindows, judgesWindows}}},
    {"emit", "", {{{"trigger"}, {"outputMode"}, {"suppress"}, {"triggering"}}}},
    {"emit",
     "on-time",
     {{{"EventTimeTrigger"},
       {"append"},
       lacks("it publishes every update (running) or only the last (final)"),
       {"AfterWatermark.pastEndOfWindow"}}}},
    {"emit",
     "running",
     {{{"a trigger that fires on each element"},
       {"update"},
       {"no suppression, cache off"},
       lacks("say --early count:1 instead")}}},
    {"emit",
     "final",
     {{{"a trigger that fires at clean-up time"},
       {"append"},
       {"untilWindowCloses"},
       lacks("its trigger fires at a window's end; raise --delay instead")}}},
    {"emit", "dual", {{{"two window operators"}, oneOutput, oneOutput, oneOutput}}},
    {"early", "", {{{"ContinuousEventTimeTrigger"}, noPanes, noPanes, {"withEarlyFirings"}}}},
    {"early", "count", {{noPanes, noPanes, noPanes, {"withEarlyFirings, AfterPane.elementCountAtLeast"}}}},
    {"early",
     "arrival",
     {{noPanes, noPanes, noPanes, {"withEarlyFirings, AfterProcessingTime.pastFirstElementInPane"}}}},
    {"early", "event", {{{"ContinuousEventTimeTrigger"}, noTicks, noTicks, noTicks}}},
    {"late-fire", "", {{noPanes, noPanes, noPanes, {"withLateFirings"}}}},
    {"late-fire", "event", {{noPanes, noPanes, noPanes, lacks("a late window fires by count:N or arrival:D")}}},
    {"panes", "accumulating", {{{"the default"}, {"the default"}, {"the default"}, {"accumulatingFiredPanes"}}}},
    {"panes", "discarding", {{{"PurgingTrigger"}, wholeValues, wholeValues, {"discardingFiredPanes"}}}},
    {"gap-boundary", "splits", {{{}, alwaysJoins, alwaysJoins, {"the default"}}}},
    {"gap-boundary", "joins", {{{}, {}, {}, lacks("events exactly one gap apart never share a session")}}},
    {"watermark-from",
     "clock",
     {{{"a WatermarkGenerator on processing time"},
       lacks("its watermark comes from event times only"),
       lacks("stream time comes from event times only"),
       ofTheSource}}},
    {"watermark-every",
     "",
     {{{"pipeline.auto-watermark-interval"},
       lacks("its watermark moves once a micro-batch; use --batch-every"),
       lacks("stream time moves with every event"),
       ofTheSource}}},
    {"idle-after", "", {{{"withIdleness"}, sparkHasOneClock, kafkaHasOneClock, ofTheSource}}},
    {"partitions", "", {{{"source splits"}, sparkHasOneClock, kafkaHasOneClock, {"source splits"}}}},
    {"batch-rows", "", {{noBatches, {"maxOffsetsPerTrigger"}, noBatches, noBatches}}},
    {"batch-every", "", {{noBatches, {"Trigger.ProcessingTime"}, noBatches, noBatches}}},
    {"backlog", "", {{noBatches, {"noDataMicroBatches off"}, noBatches, noBatches}}},
    {"cut-sessions", "", {{{"a window assigner of your own"}, noCut, noCut, noCut}}},
    {"restart",
     "",
     {{{"a checkpoint or a savepoint"},
       lacks("it stores its watermark and repeats a failed batch, and only Flink's restarts are modelled"),
       lacks("it stores each stream time with its offsets, and only Flink's restarts are modelled"),
       lacks("each runner restores in its own way, and only Flink's restarts are modelled")}}},
    {"repair-channel", "", {{{"OutputTag"}, {}, {}, {}}}},
});

struct OwnTermRow {
    std::string_view setting;
    std::string_view choice;
    EngineTerm term;
};

constexpr EngineTerm noTriggers = lacks("a query has no triggers of its own; they need --engine flink");
/// Where Flink SQL is not as Flink is.
constexpr auto sqlTermRows = std::to_array<OwnTermRow>({
    {"window", "", {"TUMBLE, HOP, SESSION"}},
    {"delay", "", {"WATERMARK FOR"}},
    {"grace", "", {"allow-lateness"}},
    {"policy", "restate", {"late-fire"}},
    {"policy", "divert", noSideOutput},
    {"after-grace", "divert", noSideOutput},
    {"late-when", "behind-watermark", judgesWindows},
    {"emit", "", {"GROUP BY"}},
    {"emit", "on-time", {"a window"}},
    {"emit", "running", {"no window"}},
    {"emit", "final", noTriggers},
    {"emit", "dual", oneOutput},
    {"early", "", noTriggers},
    {"early", "event", noTriggers},
    {"panes", "discarding", wholeValues},
    {"gap-boundary", "splits", alwaysJoins},
    {"watermark-from", "clock", {"PROCTIME()"}},
    {"having", "", {"HAVING"}},
    {"window-zone", "", {"table.local-time-zone"}},
    {"dedupe-by", "", {"ROW_NUMBER"}},
    {"idle-after", "", {"source.idle-timeout"}},
    {"cut-sessions", "", noCut},
    {"restart", "", lacks("its windows store their watermark, which a DataStream job loses; use --engine flink")},
});

constexpr EngineTerm noGrace = lacks("a run counts whatever has arrived within --lookback");
constexpr EngineTerm onlyRuns = lacks("it publishes only when it runs, on-time or running");
/// A batch job has none of the watermark's settings but `delay`. It has all others that are not listed.
constexpr auto batchTermRows = std::to_array<OwnTermRow>({
    {"delay", "", {}},
    {"engine", "", {}},
    {"policy", "restate", noGrace},
    {"policy", "divert", noSideOutput},
    {"grace", "", noGrace},
    {"after-grace", "divert", noSideOutput},
    {"stale-after", "", noGrace},
    {"late-when", "behind-watermark", noGrace},
    {"emit", "final", onlyRuns},
    {"emit", "dual", onlyRuns},
    {"early", "", onlyRuns},
    {"late-fire", "", onlyRuns},
    {"panes", "", wholeValues},
    {"dedupe-by", "", lacks("it has no watermark; --dedupe keeps the first copy to arrive")},
});

/// A streaming job that tolerates as much lateness as a batch job's reach, or the reverse.
void exchangeSchedule(PipelineSettings& pipeline, Engine engine, Duration tolerance) {
    if (engine == Engine::Batch) {
        const Duration every =
            std::clamp<Duration>(pipeline.window.slide, std::chrono::seconds(1), std::chrono::days(1));
        pipeline.recomputeEvery = pipeline.recomputeEvery.value_or(every);
        pipeline.lookback = pipeline.lookback.value_or(std::min(tolerance + every, endless));
    } else if (pipeline.engine == Engine::Batch) {
        pipeline.policy = Policy::Restate;
        pipeline.grace = pipeline.lookback.value_or(Duration());
        pipeline.recomputeEvery = pipeline.recomputeAt = pipeline.lookback = std::nullopt;
    }
}

PipelineSettings defaultsOf(Engine engine) {
    PipelineSettings defaults;
    if (engine != Engine::Flink) {
        defaults.policy = Policy::Drop;
        defaults.afterGrace = AfterGrace::Drop;
    }
    if (engine == Engine::KafkaStreams)
        defaults.emitMode = EmitMode::Running;
    if (engine == Engine::Beam)
        defaults.gapBoundary = GapBoundary::Splits;
    return defaults;
}

/// A grace or `after-grace` without `restate` is only there for comparisons.
bool isDormant(const PipelineSettings& pipeline, std::string_view setting) {
    return (setting == "grace" || setting == "after-grace") && pipeline.policy != Policy::Restate;
}

void clearWhatEngineLacks(PipelineSettings& pipeline) {
    for (const Setting<PipelineSettings>& setting : settingTable<PipelineSettings>()) {
        const SettingValue value = setting.get(pipeline);
        if (groupOf(setting.name) == SettingGroup::History)
            continue; // what happened to the job is never dropped in silence
        if (!termOf(pipeline.engine, setting.name).lack.empty() ||
            (!value.empty() && !termOf(pipeline.engine, setting.name, value.front()).lack.empty()))
            setting.set(pipeline, setting.get(defaultsOf(pipeline.engine)));
    }
}

} // namespace

std::string_view titleOf(Engine engine) {
    constexpr auto titles =
        std::to_array<std::string_view>({"Flink", "Spark", "Kafka Streams", "Beam", "Flink SQL", "a batch job"});
    return titles[static_cast<std::size_t>(engine)];
}

EngineTerm termOf(Engine engine, std::string_view setting) {
    return termOf(engine, setting, "");
}

EngineTerm termOf(Engine engine, std::string_view setting, std::string_view choice) {
    const auto isIt = [&](const OwnTermRow& row) {
        return row.setting == setting && row.choice == choice.substr(0, choice.find(':'));
    };
    if (engine == Engine::FlinkSql) {
        const auto* own = std::ranges::find_if(sqlTermRows, isIt);
        return own == sqlTermRows.end() ? termOf(Engine::Flink, setting, choice) : own->term;
    }
    if (engine == Engine::Batch) {
        if (const auto* own = std::ranges::find_if(batchTermRows, isIt); own != batchTermRows.end())
            return own->term;
        const bool ofWatermark =
            choice.empty() && findSetting<PipelineSettings>(setting) && groupOf(setting) == SettingGroup::Watermark;
        return ofWatermark ? lacks("it has no watermark") : EngineTerm();
    }
    for (const TermRow& row : termRows) {
        if (row.setting == setting && row.choice == choice.substr(0, choice.find(':')))
            return row.terms[static_cast<std::size_t>(engine)];
    }
    return {};
}

void switchEngine(PipelineSettings& pipeline, Engine engine) {
    const PipelineSettings before = defaultsOf(pipeline.engine);
    const PipelineSettings after = defaultsOf(engine);
    const auto follow = [&](auto member) {
        if (pipeline.*member == before.*member)
            pipeline.*member = after.*member;
    };
    follow(&PipelineSettings::policy);
    follow(&PipelineSettings::afterGrace);
    follow(&PipelineSettings::emitMode);
    follow(&PipelineSettings::gapBoundary);
    pipeline.engine = engine;
}

PipelineSettings underEngine(PipelineSettings pipeline, Engine engine) {
    if (pipeline.engine == engine)
        return pipeline;
    const auto toleranceOf = [](const PipelineSettings& its) {
        return std::min(its.delay + its.graceInForce(), endless);
    };
    exchangeSchedule(pipeline, engine, toleranceOf(pipeline));
    const Duration tolerance = toleranceOf(pipeline);
    // Early panes and publishing with every event are each other's nearest.
    if (std::exchange(pipeline.early, std::nullopt))
        pipeline.emitMode = EmitMode::Running;
    if (!termOf(engine, "window", nameOf(pipeline.window.kind)).lack.empty()) {
        pipeline.window = {WindowKind::Tumbling, pipeline.window.size};
        pipeline.emitMode = EmitMode::Running;
    }
    if (pipeline.engine == Engine::Beam)
        pipeline.gapBoundary = defaultsOf(engine).gapBoundary;
    // Without a grace, a window that publishes on time publishes once.
    const bool publishesOnce = pipeline.emitMode == EmitMode::Final ||
                               (pipeline.emitMode != EmitMode::Running && pipeline.graceInForce() == Duration::zero());
    if (engine == Engine::Spark) {
        pipeline.delay = tolerance;
        pipeline.emitMode = publishesOnce || pipeline.window.isSession() ? EmitMode::OnTime : EmitMode::Running;
    } else if (engine == Engine::KafkaStreams) {
        pipeline.emitMode = publishesOnce ? EmitMode::Final : EmitMode::Running;
        if (tolerance > Duration::zero()) {
            pipeline.policy = Policy::Restate;
            pipeline.grace = tolerance;
        }
    } else if (engine == Engine::Beam && pipeline.emitMode == EmitMode::Running) {
        pipeline.early = PaneFiring();
    } else if (engine == Engine::Beam && pipeline.emitMode == EmitMode::Final) {
        pipeline.delay = tolerance;
        pipeline.policy = Policy::Drop;
    }
    pipeline.engine = engine;
    clearWhatEngineLacks(pipeline);
    return pipeline;
}

void refuseWhatEngineLacks(const PipelineSettings& pipeline) {
    const auto refuse = [&](const std::string& what, std::string_view why) {
        throw Error(fmt::format("{} cannot have --{}: {}", titleOf(pipeline.engine), what, why));
    };
    for (const Setting<PipelineSettings>& setting : settingTable<PipelineSettings>()) {
        const SettingValue value = setting.get(pipeline);
        if (value.empty() || isDormant(pipeline, setting.name))
            continue;
        if (const auto why = termOf(pipeline.engine, setting.name).lack; !why.empty() && value != setting.byDefault)
            refuse(setting.name, why);
        if (const auto why = termOf(pipeline.engine, setting.name, value.front()).lack; !why.empty())
            refuse(setting.name + " " + value.front(), why);
    }
    if (pipeline.engine == Engine::Spark && pipeline.window.isSession() && pipeline.emitMode == EmitMode::Running)
        refuse("emit running with sessions", "session windows have no update mode");
}

void changeSetting(std::string_view name, const SettingValue& value, SourceSettings& source,
                   PipelineSettings& pipeline) {
    const PipelineSettings before = pipeline;
    setByName(name, value, source, pipeline);
    if (pipeline.engine != before.engine)
        pipeline = underEngine(before, pipeline.engine);
    if (pipeline.window.kind != before.window.kind) {
        pipeline.offset = {};
        pipeline.cutSessions.reset();
    }
    // Spark's two ways to cut a micro-batch replace each other.
    if (pipeline.batchRows && pipeline.batchEvery)
        setByName(before.batchRows ? "batch-rows" : "batch-every", {}, source, pipeline);
}

} // namespace tideline
