#include "core/analysis/run.h"

namespace tideline {

Run runPipeline(std::shared_ptr<const EventLog> log, const PipelineSettings& pipeline, RunScope scope,
                const Progress& progress) {
    Run run{std::move(log), pipeline};
    if (scope == RunScope::SettledOnly) {
        run.settled = settle(*run.log, pipeline, takeIn(*run.log, pipeline, progress), progress);
        return run;
    }
    const Replay& replayed = run.replay.emplace(replay(run.log, pipeline, progress));
    // First, so that the room for its sorting is free again before the settled answer needs its own.
    run.ending = endingOf(replayed, progress);
    run.settled = settle(*run.log, pipeline, *replayed.intake, progress);
    run.counts = countsOf(replayed);
    return run;
}

} // namespace tideline
