#include "app/cli/question_flags.h"
#include "app/cli/terminal_progress.h"
#include "core/report/text/sweep_text.h"
#include "core/source/load/log_reader.h"

namespace tideline::app {
namespace {

int sweepCommand(const Request& request) {
    Scenario scenario = scenarioOf(request);
    const PipelineSettings& pipeline = onePipeline(request, scenario);
    scenario.target = targetOf(request, pipeline, scenario.target);
    const SweepPlan plan = sweepPlanOf(request, pipeline, scenario.target);
    TerminalProgress progress;
    const auto log = std::make_shared<const EventLog>(readLog(scenario.source, pipeline, progress));
    std::string answer;
    if (request.has("rehearse") || request.has("rehearsal")) {
        answer =
            (request.has("json") ? rehearsalsJson : rehearsalsText)(rehearse(log, pipeline, scenario.target, progress));
    } else {
        const auto swept = std::make_shared<const Sweep>(sweep(log, pipeline, plan, scenario.target, progress));
        answer = (request.has("json") ? sweepJson : sweepText)({swept, pipeline});
    }
    saveIfAsked(request, scenario, *log);
    progress.clear();
    print(answer);
    return 0;
}

const Registration sweepRegistration({
    .name = "sweep",
    .help = "Replays under many delays and graces, and recommends one that meets every limit",
    .example = "events.csv --window tumbling:1h --target 99.9% --max-wait 5m --max-final 6h",
    .common = {"target", "max-wait", "max-final", "rehearse", "of", "window", "partition", "json"},
    .flags = withSweepFlags({{"of", "FIGURE", "Whose completeness counts [the first sum, or the first figure]"},
                             {"rehearse", "",
                              "Holds the setting in force against the limits on bad days, in place of the search"},
                             jsonFlag}),
    .run = sweepCommand,
});

} // namespace
} // namespace tideline::app
