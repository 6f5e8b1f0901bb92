#include "core/settings/scenario.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/time/duration_text.h"
#include "core/settings/deploys.h"
#include "core/settings/engines.h"
#include "core/settings/having.h"

#include <algorithm>
#include <set>
#include <utility>

namespace tideline {
namespace {

void validateWindows(const PipelineSettings& pipeline) {
    const WindowSpec& window = pipeline.window;
    if (pipeline.offset != Duration::zero() && (window.isSession() || window.kind == WindowKind::Calendar))
        throw Error("--offset is for tumbling, sliding and cumulating windows; calendar windows follow --report-zone "
                    "and --week-start");
    if (const Duration period = window.kind == WindowKind::Sliding ? window.slide : window.size;
        abs(pipeline.offset) >= period)
        throw Error("--offset must be shorter than " + durationText(period) +
                    ", the time from one window's start to the next");
    if (pipeline.cutSessions && !window.isSession())
        throw Error("--cut-sessions is for sessions, such as --window session:30m");
    if (pipeline.early && pipeline.emitMode != EmitMode::OnTime && pipeline.emitMode != EmitMode::Dual)
        throw Error("--early says when windows publish, so it cannot go with --emit " +
                    std::string(nameOf(pipeline.emitMode)));
    if (pipeline.discards() && pipeline.hasRecomputeJob())
        throw Error("a recompute job overwrites a window's whole value, and --panes discarding publishes none");
    if (pipeline.hasTimings() && std::ranges::count(pipeline.figures, "timing", &FigureSpec::name) > 0)
        throw Error("the ledger of panes has a column 'timing', so give that figure another name");
}

void validateWatermark(const PipelineSettings& pipeline) {
    const auto isNoPeriod = [](std::optional<Duration> period) {
        return period && (*period <= Duration::zero() || *period >= endless);
    };
    if (isNoPeriod(pipeline.watermarkEvery))
        throw Error("--watermark-every must be above zero, and not endless");
    if (isNoPeriod(pipeline.batchEvery))
        throw Error("--batch-every must be above zero, and not endless");
    if (pipeline.batchRows == 0U)
        throw Error("--batch-rows must be 1 or more");
    if (pipeline.batchRows && pipeline.batchEvery)
        throw Error("a micro-batch is cut by --batch-rows or by --batch-every, not both");
    if (pipeline.engine == Engine::Spark && pipeline.emitMode == EmitMode::Running && !pipeline.watermarks.empty() &&
        pipeline.hasRecomputeJob())
        throw Error(
            "recorded micro-batches under --emit running cannot be combined with --recompute-every or --backfill");
    if (pipeline.watermarkFrom == WatermarkFrom::Clock && (pipeline.idleAfter || !pipeline.partitions.empty()))
        throw Error("a watermark from the clock waits for no partition, so leave out --idle-after and --partitions");
}

void validateSchedule(const PipelineSettings& pipeline) {
    if (pipeline.engine == Engine::Batch && !(pipeline.recomputeEvery && pipeline.lookback))
        throw Error("--engine batch needs its schedule and its reach, such as --recompute-every 1d --lookback 3d");
    if (pipeline.recomputeEvery.has_value() != pipeline.lookback.has_value())
        throw Error(
            "a recompute job needs both its schedule and its reach, such as --recompute-every 1h --lookback 1d");
    if (pipeline.recomputeEvery &&
        (*pipeline.recomputeEvery < std::chrono::seconds(1) || *pipeline.recomputeEvery >= endless))
        throw Error("--recompute-every must be a second or more, and not endless");
    if (pipeline.recomputeAt && !pipeline.recomputeEvery)
        throw Error("--recompute-at needs --recompute-every");
    if (pipeline.recomputeAt &&
        *pipeline.recomputeAt >= std::max<Duration>(*pipeline.recomputeEvery, std::chrono::days(1)))
        throw Error("--recompute-at must be shorter than a day, or than --recompute-every");
}

} // namespace

void validate(const PipelineSettings& pipeline) {
    refuseWhatEngineLacks(pipeline);
    validateWatermark(pipeline);
    validateWindows(pipeline);
    aggregatesIn(pipeline.having);
    if (!pipeline.having.empty() && (pipeline.hasRecomputeJob() || pipeline.discards()))
        throw Error("--having cannot go with a recompute job or with discarding panes");
    if (pipeline.dedupeBy && pipeline.dedupe != endless)
        throw Error("--dedupe-by needs --dedupe endless");
    if (pipeline.policy == Policy::Restate && !pipeline.grace)
        throw Error("the policy restate needs a grace: how long a published window may change, such as --grace 10m");
    validateSchedule(pipeline);
    validateFigures(pipeline.figures);
    validateHistory(pipeline);
}

void validate(const Scenario& scenario) {
    if (scenario.pipelines.empty())
        throw Error("'pipelines' needs at least one pipeline");
    std::set<std::string> names;
    for (const PipelineSettings& pipeline : scenario.pipelines) {
        // The name becomes a folder's when several pipelines run together.
        const std::string& name = pipeline.name;
        if (name.empty() || name.starts_with('.') || contains(name, "/") || printable(name, 100) != name)
            throw Error("the pipeline 'name' " + inQuotes(name) + " cannot be a folder's name");
        if (!names.insert(name).second)
            throw Error("two pipelines have the 'name' " + inQuotes(name));
        try {
            validate(pipeline);
            if (!pipeline.partitions.empty() && scenario.source.partition.empty())
                throw Error("--partitions needs --partition, the column that names each event's partition");
        } catch (const Error& error) {
            if (scenario.pipelines.size() == 1)
                throw;
            throw Error("pipeline " + inQuotes(name) + ": " + error.what());
        }
    }
}

std::size_t pipelineOf(const Scenario& scenario, const Stop& stop) {
    const auto named = std::ranges::find(scenario.pipelines, stop.pipeline, &PipelineSettings::name);
    return named == scenario.pipelines.end() ? 0 : static_cast<std::size_t>(named - scenario.pipelines.begin());
}

bool isShownByAStop(const Scenario& scenario, std::size_t pipeline) {
    return std::ranges::any_of(scenario.stops,
                               [&](const Stop& stop) { return pipelineOf(scenario, stop) == pipeline; });
}

std::string freePipelineName(const Scenario& scenario, const std::string& name) {
    std::string free = name;
    for (int number = 2; std::ranges::count(scenario.pipelines, free, &PipelineSettings::name) > 0; ++number)
        free = name + "_" + std::to_string(number);
    return free;
}

Stop sceneOfQuestion(const std::vector<Stop>& stops, std::size_t index) {
    Stop scene = stops.at(index == 0 ? 0 : index - 1);
    if (index == 0)
        scene.at = "start";
    if (std::exchange(scene.page, Page::Replay) != Page::Replay) {
        scene.topic.clear();
        scene.views.clear();
    }
    return scene;
}

} // namespace tideline
