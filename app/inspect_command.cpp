#include "app/commands.h"
#include "app/terminal_progress.h"
#include "core/report/inspection_report.h"
#include "core/source/log_reader.h"

#include <iostream>

namespace tideline::app {

int inspectCommand(const Request& request) {
    const Scenario scenario = scenarioOf(request);
    const PipelineSettings& pipeline = onePipeline(request, scenario);
    TerminalProgress progress;
    const auto log = std::make_shared<const EventLog>(readLog(scenario.source, pipeline, progress));
    const Inspection inspection = inspect(log, pipeline, progress);
    saveIfAsked(request, scenario, *log);
    progress.clear();
    std::cout << (request.json ? inspectionJson(inspection, *log, pipeline)
                               : inspectionText(inspection, *log, pipeline));
    return 0;
}

} // namespace tideline::app
