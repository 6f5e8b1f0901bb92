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
    run.settled = settle(*run.log, pipeline, *replayed.intake, progress);
    run.ending = endingOf(replayed, progress);
    run.counts = countsOf(replayed);
    return run;
}

} // namespace tideline
