#include "app/commands.h"
#include "app/terminal_progress.h"
#include "core/report/inspection_report.h"
#include "core/source/log_reader.h"
#include "core/store/scenario_file.h"

#include <iostream>

namespace tideline::app {

int inspectCommand(const Request& request) {
    Scenario scenario = scenarioOf(request);
    const PipelineSettings& pipeline = scenario.pipelines[chosenPipeline(request, scenario).value_or(0)];
    TerminalProgress progress;
    const auto log = std::make_shared<const EventLog>(readLog(scenario.source, pipeline, progress));
    const Inspection inspection = inspect(log, pipeline, progress);
    if (!request.saveScenario.empty()) {
        scenario.source = withGuessesFixed(scenario.source, *log);
        saveScenario(scenario, request.saveScenario);
    }
    progress.clear();
    if (scenario.pipelines.size() > 1 && request.pipeline.empty())
        std::cerr << "tideline: inspecting the pipeline " << pipeline.name << "; --pipeline names another\n";
    std::cout << (request.json ? inspectionJson(inspection, *log, pipeline)
                               : inspectionText(inspection, *log, pipeline));
    return 0;
}

} // namespace tideline::app
