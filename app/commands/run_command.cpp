#include "app/cli/command.h"
#include "app/cli/spark_job.h"
#include "app/cli/terminal_progress.h"
#include "core/base/error.h"
#include "core/engine/watermark/recording.h"
#include "core/report/text/summary.h"
#include "core/source/load/log_reader.h"
#include "core/source/table/table.h"
#include "core/store/optional_tables.h"
#include "core/store/run_folder.h"

#include <algorithm>
#include <future>
#include <iostream>

namespace tideline::app {
namespace {

/// Giving memory back takes a tenth of a second for a long log. The log itself is left to the caller's thread.
std::future<void> freeInBackground(Run run) {
    run.log.reset();
    if (run.replay)
        run.replay->log.reset();
    return std::async([spent = std::move(run)]() mutable { spent = {}; });
}

int runCommand(const Request& request) {
    if (request.text("out").empty())
        throw Error("run needs --out DIR, the folder to write");
    const Scenario scenario = scenarioOf(request);
    std::vector<PipelineSettings> pipelines = scenario.pipelines;
    if (const auto chosen = chosenPipeline(request, scenario))
        pipelines = {scenario.pipelines[*chosen]};

    const auto hasSessions = [](const PipelineSettings& pipeline) { return pipeline.window.isSession(); };
    if (request.has("session-index") && std::ranges::none_of(pipelines, hasSessions))
        throw Error("--session-index needs sessions, such as --window session:30m");

    if (request.has("save-watermarks") && request.has("settled-only"))
        throw Error("--settled-only computes no watermark for --save-watermarks to write");

    if (wantsSpark(request))
        return runOnSpark(request, scenario);

    TerminalProgress progress;
    StagedFolder folder(request.text("out"));
    std::future<void> freeing;
    const auto table = openTable(scenario.source, progress);
    std::shared_ptr<const EventLog> log;
    std::string summary;
    for (std::size_t i = 0; i < pipelines.size(); ++i) {
        const PipelineSettings& pipeline = pipelines[i];
        if (i == 0 || !readsSameLog(pipelines[i - 1], pipeline))
            log = std::make_shared<const EventLog>(readTable(table, scenario.source, pipeline, progress));
        if (i == 0 && request.has("save-scenario")) {
            Scenario saved = scenario;
            saved.source = withGuessesFixed(scenario.source, *log);
            requireSavable(request, saved);
        }
        const RunScope scope = request.has("settled-only") ? RunScope::SettledOnly : RunScope::Whole;
        const std::string subfolder = pipelines.size() > 1 ? pipeline.name + "/" : "";
        Run run = settleRun(log, pipeline, scope, progress);
        // Totals take one thread, so they are added up while the tables are written.
        auto adding = std::async([&run] { return settledTotals(run); });
        stageSettled(run, folder, subfolder, progress);
        if (request.has("session-index") && hasSessions(pipeline))
            writeSessionIndex(run, folder.create(subfolder + "session_index.csv"), progress);
        const SettledTotals totals = adding.get();
        forgetSettledWindows(run);
        replayRun(run, progress);
        auto outcome = std::async([&] { return runSummary(run, totals, Progress()); });
        stageRest(run, scenario.source, folder, subfolder, progress);
        if (request.has("save-watermarks"))
            writeWatermarks(recordingOf(run.replay->watermarks(), *log), folder.create(subfolder + "watermarks.csv"));
        if (!subfolder.empty())
            summary += (i == 0 ? "" : "\n") + pipeline.name + ":\n";
        summary += plainText(readingSummary(*log)) + plainText(outcome.get());
        if (i + 1 == pipelines.size())
            freeing = freeInBackground(std::move(run));
    }
    saveIfAsked(request, scenario, *log);
    folder.commit();
    progress.clear();
    std::cout << summary << plainText(Summary{{"Wrote", request.text("out")}});
    return 0;
}

const Registration runRegistration({
    .name = "run",
    .help = "Replays a log and writes a run folder",
    .example = "events.csv --window tumbling:1h --delay 1m --out run",
    .common = {"out", "window", "figure", "key", "delay", "policy", "grace", "event-time", "arrival-time"},
    .flags = {{"out", "DIR", "The run folder, which must not exist yet"},
              {"settled-only", "", "Writes the settled answer and skips the replay"},
              {"save-watermarks", "", "Also writes every step of the watermark, as --watermarks reads them"},
              {"session-index", "", "Also writes each event with its session's number for its key"},
              sparkFlag,
              shardsFlag},
    .run = runCommand,
});

} // namespace
} // namespace tideline::app
