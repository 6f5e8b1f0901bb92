#include "core/analysis/run/run.h"

#include "core/base/parallel/parallel.h"
#include "core/engine/window/work_limits.h"
#include <algorithm>
#include <future>

namespace tideline {

Counts countsOf(const Replay& replay) {
    Counts counts;
    for (const Fate fate : replay.fates.values)
        ++counts.events[static_cast<std::size_t>(fate)];
    for (const LedgerEntry& entry : replay.ledger) {
        ++counts.changes[static_cast<std::size_t>(entry.change)];
        counts.flushed += entry.change == Change::Final && replay.watermarks().isFlush(entry.position) ? 1 : 0;
    }
    counts.openAtEnd = replay.history.open.items.size();
    counts.splitSessions = replay.history.splitters.size();
    return counts;
}

Run runPipeline(std::shared_ptr<const EventLog> log, const PipelineSettings& pipeline, RunScope scope,
                const Progress& progress) {
    Run run = settleRun(std::move(log), pipeline, scope, progress);
    replayRun(run, progress);
    return run;
}

Run settleRun(std::shared_ptr<const EventLog> log, const PipelineSettings& pipeline, RunScope scope,
              const Progress& progress) {
    if (scope == RunScope::Whole)
        requireReplayable(*log, pipeline);
    else
        requireProportionateWork(*log,
                                 {.window = pipeline.window, .select = pipeline.select, .offset = pipeline.offset});
    Run run{std::move(log), pipeline};
    const auto watermarked = std::make_shared<const WatermarkedLog>(assignWatermarks(*run.log, pipeline, progress));
    run.settled = settle(*run.log, pipeline, *watermarked, progress);
    run.settledWindows = static_cast<std::size_t>(std::ranges::count_if(run.settled.windows, &SettledWindow::events));
    if (scope == RunScope::Whole)
        run.watermarked = watermarked;
    return run;
}

void replayRun(Run& run, const Progress& progress) {
    if (!run.watermarked)
        return;
    const Replay& replayed =
        run.replay.emplace(replayKeys(run.log, run.pipeline, run.watermarked, AddedEvents::Forget, progress));
    // Counting takes one thread, and so do parts of the final state.
    auto counting = std::async(launchFor(run.log->size()), [&replayed] { return countsOf(replayed); });
    run.finalState = finalStateOf(replayed, progress);
    run.counts = counting.get();
}

void forgetSettledWindows(Run& run) {
    run.settled = {.figures = std::move(run.settled.figures), .repeatedRows = std::move(run.settled.repeatedRows)};
}

} // namespace tideline
