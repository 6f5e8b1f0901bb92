#include "app/cli/command.h"
#include "app/cli/terminal_progress.h"
#include "core/report/commands/inspection_report.h"
#include "core/report/text/job_text.h"
#include "core/source/load/log_reader.h"

namespace tideline::app {
namespace {

int inspectCommand(const Request& request) {
    const Scenario scenario = scenarioOf(request);
    const PipelineSettings& pipeline = onePipeline(request, scenario);
    TerminalProgress progress;
    const auto log = std::make_shared<const EventLog>(readLog(scenario.source, pipeline, progress));
    const Inspection inspection = inspect(log, pipeline, progress);
    saveIfAsked(request, scenario, *log);
    progress.clear();
    if (request.has("job") && !request.has("json"))
        print(plainText(jobTable(jobOf(request, scenario.source, pipeline))) + "\n");
    print((request.has("json") ? inspectionJson(inspection, *log, pipeline)
                               : inspectionText(inspection, *log, pipeline)));
    return 0;
}

const Registration inspectRegistration({
    .name = "inspect",
    .help = "Shows what was read and how, the delays, and findings",
    .example = "events.csv",
    .common = {"event-time", "arrival-time", "key", "id", "partition", "zone", "encoding", "json"},
    .flags = {jsonFlag},
    .run = inspectCommand,
});

} // namespace
} // namespace tideline::app
