#include "core/tideline.h"

int main(int count, char** words) {
    if (count != 3) // a scenario file, and the run folder to write
        return 2;
    const tideline::Scenario scenario = tideline::loadScenario(words[1]);
    const tideline::PipelineSettings& pipeline = scenario.pipelines.front();
    const auto log = std::make_shared<const tideline::EventLog>(tideline::readLog(scenario.source, pipeline));
    tideline::writeRunFolder(tideline::runPipeline(log, pipeline), scenario.source, words[2]);
}
