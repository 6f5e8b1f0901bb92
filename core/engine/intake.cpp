#include "core/engine/intake.h"

#include "core/engine/guards.h"
#include "core/engine/partition_clocks.h"

namespace tideline {
namespace {

Staircase climb(const EventLog& log, const PipelineSettings& pipeline, const PerRow<Fate>& verdicts,
                const Progress& progress) {
    Staircase staircase;
    if (log.size() == 0)
        return staircase;
    PartitionClocks clocks(log, pipeline);
    const auto follow = [&](std::optional<Instant> timer) {
        if (const Instant frontier = clocks.frontier(); frontier != PartitionClocks::noEvent)
            staircase.raise(frontier - pipeline.delay, timer);
    };
    for (Row row; row.index < log.size(); ++row.index) {
        progress.tick("Moving the watermark", row.index, log.size());
        while (const auto timer = clocks.fireTimersBefore(log.arrivalTime[row]))
            follow(timer);
        staircase.nextRow();
        if (!isGuarded(verdicts[row])) {
            clocks.observe(row);
            follow(std::nullopt);
        }
    }
    if (pipeline.atEnd == AtEnd::Flush)
        staircase.raise(flushedWatermark);
    return staircase;
}

} // namespace

Intake takeIn(const EventLog& log, const PipelineSettings& pipeline, const Progress& progress) {
    Intake intake;
    intake.verdicts = applyGuards(log, pipeline);
    intake.staircase = climb(log, pipeline, intake.verdicts, progress);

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
