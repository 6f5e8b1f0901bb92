#include "app/cli/command.h"
#include "app/cli/terminal_progress.h"
#include "core/report/text/gap_text.h"
#include "core/source/load/log_reader.h"

namespace tideline::app {
namespace {

int gapCommand(const Request& request) {
    const Scenario scenario = scenarioOf(request);
    const PipelineSettings& pipeline = onePipeline(request, scenario);
    TerminalProgress progress;
    // The key is guessed only for sessions, and any gap reads the same log.
    const EventLog log = readLog(scenario.source, withGap(pipeline, std::chrono::hours(1)), progress);
    const GapAnalysis analysis = analyseGap(log, pipeline, progress);
    saveIfAsked(request, scenario, log);
    progress.clear();
    print((request.has("json") ? gapJson(analysis) : gapText(analysis)));
    return 0;
}

const Registration gapRegistration({
    .name = "gap",
    .help = "Finds the session gap in the intervals between each key's events",
    .example = "events.csv --key user",
    .common = {"key", "event-time", "json"},
    .flags = {jsonFlag},
    .run = gapCommand,
    .usualSettings = {"window", "where"},
});

} // namespace
} // namespace tideline::app
