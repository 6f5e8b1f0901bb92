#include "core/engine/intake.h"

#include "core/base/memory.h"
#include "core/engine/climber.h"
#include "core/engine/guards.h"
#include "core/engine/job_runs.h"
#include "core/engine/recording.h"

#include <bit>

namespace tideline {
namespace {

constexpr std::size_t bytesPerStep = 40;

Staircase climb(const EventLog& log, const PipelineSettings& pipeline, const PerRow<Fate>& verdicts,
                const Progress& progress) {
    Staircase staircase;
    staircase.reserve(log.size());
    Climber climber(pipeline, partitionNames(log, pipeline).size(), [&](Instant value, std::optional<Instant> timer) {
        // A ticking clock can take far more steps than the log has rows.
        if (std::has_single_bit(staircase.steps()))
            requireMemory(staircase.steps() * bytesPerStep, "a watermark that moves this often");
        staircase.step(value, timer);
    });
    for (Row row; row.index < log.size(); ++row.index) {
        progress.tick("Moving the watermark", row.index, log.size());
        climber.arrive(log.arrivalTime[row]);
        staircase.nextRow();
        if (!isGuarded(verdicts[row]))
            climber.observe(log.eventTime[row], partitionOf(log, row));
    }
    climber.finish();
    return staircase;
}

} // namespace

Intake takeIn(const EventLog& log, const PipelineSettings& pipeline, const Progress& progress) {
    Intake intake;
    intake.verdicts = applyGuards(log, pipeline);
    if (log.size() > 0) {
        intake.staircase = pipeline.watermarks.empty() ? climb(log, pipeline, intake.verdicts, progress)
                                                       : followRecording(log, pipeline);
        if (pipeline.recomputeEvery)
            addJobRuns(intake, log, *pipeline.recomputeEvery);
        if (pipeline.atEnd == AtEnd::Flush)
            intake.staircase.raise(flushedWatermark);
        intake.staircase.finish();
    }

    const PerRow<bool>* selected = pipeline.select.empty() ? nullptr : &log.matchesOf(pipeline.select.text);
    for (Row row; selected && row.index < log.size(); ++row.index) {
        if (!(*selected)[row] && !isGuarded(intake.verdicts[row]))
            intake.verdicts[row] = Fate::Unselected;
    }
    // Unselected rows gather in one more group, which is then cut off.
    const std::size_t keys = log.keys.distinct();
    intake.rowsByKey = groupBy(
        log.size(), keys + 1, [](std::uint32_t index) { return Row{index}; },
        [&](Row row) { return !selected || (*selected)[row] ? log.keyOf(row) : keys; });
    intake.rowsByKey.starts.pop_back();
    intake.rowsByKey.items.resize(intake.rowsByKey.starts.back());
    return intake;
}

} // namespace tideline
