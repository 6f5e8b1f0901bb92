#include "core/engine/watermark/watermarked_log.h"

#include "core/base/parallel/parallel.h"
#include "core/engine/watermark/first_copies.h"
#include "core/engine/watermark/guards.h"
#include "core/engine/watermark/recording.h"
#include "core/engine/watermark/restarts.h"
#include "core/engine/watermark/watermark_generator.h"
#include "core/settings/deploys.h"
#include "core/settings/setting_table.h"

#include <algorithm>
#include <future>

namespace tideline {
namespace {

[[gnu::flatten]] void generateWatermarks(WatermarkedLog& watermarked, const EventLog& log,
                                         const PipelineSettings& pipeline, JobClock& clock, const Progress& progress) {
    WatermarkTrace& trace = watermarked.watermarks;
    WatermarkGenerator generator(pipeline, partitionNames(log, pipeline).size(),
                                 [&](Instant value, std::optional<Instant> timer) {
                                     if (timer && clock.ticks())
                                         clock.passTo(*timer);
                                     trace.step(value, timer);
                                 });
    for (Row row; row.index < log.size(); ++row.index) {
        progress.tick("Moving the watermark", row.index, log.size());
        if (!clock.ticks() && generator.ignores(log.eventTime[row])) {
            trace.nextRow();
            continue;
        }
        if (!log.isSecondHalf(row))
            generator.arrive(log.arrivalTime[row]);
        if (clock.ticks())
            clock.passTo(log.arrivalTime[row]);
        trace.nextRow();
        if (movesWatermark(log, watermarked.verdicts, row))
            generator.observe(log.eventTime[row], partitionOf(log, row));
    }
    generator.finish();
}

/// A batch job has no watermark, so only its runs and restarts are steps.
void followSchedule(WatermarkedLog& watermarked, const EventLog& log, JobClock& clock) {
    std::uint32_t rows = 0;
    const auto passRows = [&](std::uint32_t end) {
        for (; rows < end; ++rows) {
            clock.passTo(log.arrivalTime[Row{rows}]);
            watermarked.watermarks.nextRow();
        }
    };
    for (Incident& incident : watermarked.incidents) {
        if (incident.restarts()) {
            passRows(incident.at.rows);
            clock.restart(incident);
        }
    }
    passRows(log.size());
}

/// A step for each rise of any partition's stream time, with the value of the slowest.
WatermarkTrace followPartitions(const EventLog& log, const PerRow<Fate>& verdicts, StreamTimes& times,
                                const Progress& progress) {
    WatermarkTrace watermarks;
    watermarks.reserve(log.size());
    PartitionClocks clocks(log.partitions.distinct(), std::nullopt, log.arrivalTime[Row{}]);
    for (Row row; row.index < log.size(); ++row.index) {
        progress.tick("Moving the watermark", row.index, log.size());
        watermarks.nextRow();
        if (times.observe(partitionOf(log, row),
                          movesWatermark(log, verdicts, row) ? std::optional(log.eventTime[row]) : std::nullopt)) {
            clocks.observe(partitionOf(log, row), log.eventTime[row], log.arrivalTime[row]);
            watermarks.step(clocks.frontier(), std::nullopt);
        }
    }
    return watermarks;
}

/// Copies `plain` with the clock's steps in their places.
void addClockSteps(WatermarkTrace plain, const EventLog& log, JobClock& clock, WatermarkTrace& trace) {
    if (!clock.ticks()) {
        trace = std::move(plain);
        return;
    }
    std::uint32_t step = 1;
    for (std::uint32_t rows = 0; rows <= log.size(); ++rows) {
        if (rows > 0) {
            clock.passTo(log.arrivalTime[Row{rows - 1}]);
            trace.nextRow();
        }
        for (; step <= plain.steps() && plain.ofStep(step).rows == rows; ++step) {
            const Position position = plain.ofStep(step);
            const auto timer = plain.isTimer(position) ? std::optional(plain.timeOf(position, log)) : std::nullopt;
            if (timer && rows > 0)
                clock.passTo(*timer);
            trace.step(plain.valueAt(position), timer,
                       log.originalRow.empty() ? std::nullopt : std::optional(plain.rowNumberAt(position, log)));
        }
    }
}

void traceWatermarks(WatermarkedLog& watermarked, const EventLog& log, std::span<const PipelineSettings> epochs,
                     const Progress& progress) {
    const PipelineSettings& pipeline = epochs.back();
    WatermarkTrace& trace = watermarked.watermarks;
    trace.reserve(log.size());
    JobClock clock(trace, log, epochs, watermarked.incidents);
    std::optional<StreamTimes> streamTimes = StreamTimes::of(log, pipeline, watermarked.verdicts);
    if (pipeline.engine == Engine::Batch)
        followSchedule(watermarked, log, clock);
    else if (epochs.size() > 1)
        readThroughRestarts(watermarked, log, epochs, clock, progress);
    else if (streamTimes)
        addClockSteps(followPartitions(log, watermarked.verdicts, *streamTimes, progress), log, clock, trace);
    else if (pipeline.watermarks.empty())
        generateWatermarks(watermarked, log, pipeline, clock, progress);
    else
        addClockSteps(followRecording(log, pipeline), log, clock, trace);
    if (streamTimes) {
        for (Row row; row.index < log.size(); ++row.index) {
            if (const Position after = trace.after(row); after != trace.takingOf(row))
                streamTimes->numberRise(partitionOf(log, row), after.steps);
        }
        trace.setStreamTimes(std::move(*streamTimes));
    }
    watermarked.runs = clock.finish(pipeline.atEnd);
    watermarked.nextRun = clock.nextRun();
    trace.joinHalves(log);
    watermarked.watermarks.finish();
    if (pipeline.dedupeBy)
        keepFirstCopies(watermarked, log, *pipeline.dedupeBy);
}

/// Those that `stays` accepts keep their verdict.
void markUnselected(PerRow<Fate>& verdicts, const PerRow<bool>* selected, bool (*stays)(Fate)) {
    for (Row row; selected && row.index < verdicts.values.size(); ++row.index) {
        if (!(*selected)[row] && !stays(verdicts[row]))
            verdicts[row] = Fate::Unselected;
    }
}

void judgeAsBatches(WatermarkedLog& watermarked, const EventLog& log, std::span<const PipelineSettings> epochs) {
    auto& all = watermarked.batchVerdicts;
    for (const PipelineSettings& settings : epochs) {
        if (!all.empty() && sameSettings(settings, epochs[all.size() - 1], {SettingGroup::Filters})) {
            all.push_back(all.back());
            continue;
        }
        PerRow<Fate> verdicts = applyGuards(log, settings);
        markUnselected(verdicts, log.filterOf(settings.select.text), isInvalid);
        all.push_back(std::make_shared<const PerRow<Fate>>(std::move(verdicts)));
    }
    watermarked.verdicts = *all.back();
}

/// Nothing if all are.
std::optional<PerRow<bool>> everSelected(const EventLog& log, std::span<const PipelineSettings> epochs) {
    std::optional<PerRow<bool>> ever;
    for (const PipelineSettings& settings : epochs) {
        const PerRow<bool>* own = log.filterOf(settings.select.text);
        if (!own)
            return std::nullopt;
        if (!ever)
            ever = *own;
        else
            std::transform(own->values.begin(), own->values.end(), ever->values.begin(), ever->values.begin(),
                           std::logical_or());
    }
    return ever;
}

} // namespace

WatermarkedLog assignWatermarks(const EventLog& log, const PipelineSettings& pipeline, const Progress& progress,
                                std::shared_ptr<const EventsByKey> byKey) {
    WatermarkedLog watermarked{.byKey = std::move(byKey)};
    const std::vector<PipelineSettings> epochs = settingsOverTime(pipeline);
    const auto group = [&] {
        const std::optional<PerRow<bool>> selected = everSelected(log, epochs);
        return std::make_shared<const EventsByKey>(log, selected ? &*selected : nullptr);
    };
    // The watermark takes one thread, so the others sort the events meanwhile.
    auto grouping = std::async(launchFor(watermarked.byKey ? 0 : log.size()), group);
    if (epochs.size() > 1)
        judgeAsBatches(watermarked, log, epochs);
    else
        watermarked.verdicts = applyGuards(log, pipeline);
    if (log.size() > 0) {
        watermarked.incidents = incidentsOf(pipeline, log);
        traceWatermarks(watermarked, log, epochs, progress);
    }
    if (!watermarked.byKey)
        watermarked.byKey = grouping.get();
    if (epochs.size() == 1)
        markUnselected(watermarked.verdicts, log.filterOf(pipeline.select.text), isGuarded);
    watermarked.passesAll =
        std::ranges::all_of(watermarked.verdicts.values, [](Fate fate) { return fate == Fate::OnTime; });
    return watermarked;
}

} // namespace tideline
