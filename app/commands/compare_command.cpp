#include "app/cli/question_flags.h"
#include "app/cli/terminal_progress.h"
#include "core/base/enum_names.h"
#include "core/base/text.h"
#include "core/report/commands/comparison_report.h"
#include "core/source/load/log_reader.h"
#include "core/source/table/table.h"

namespace tideline::app {
namespace {

int compareCommand(const Request& request) {
    Scenario scenario = scenarioOf(request);
    for (const Setting<Review>& answer : settingTable<Review>()) {
        if (request.has(answer.name))
            inContext("--" + answer.name, [&] { answer.set(scenario.review, request.all(answer.name)); });
    }
    const ComparisonAxis usual = !request.has("pipeline") ? defaultAxis(scenario) : ComparisonAxis::Policies;
    const std::optional<ComparisonAxis> choice =
        request.has("across") ? enumNamed<ComparisonAxis>(request.text("across")) : usual;
    if (!choice)
        throw Error("--across: " + inQuotes(request.text("across")) +
                    " is not one of policies, publishing, engines, pipelines");
    const PipelineSettings& pipeline = choice == ComparisonAxis::Pipelines
                                           ? scenario.pipelines[chosenPipeline(request, scenario).value_or(0)]
                                           : onePipeline(request, scenario);
    figureOf(request, pipeline);

    TerminalProgress progress;
    const auto table = openTable(scenario.source, progress);
    const auto log = std::make_shared<const EventLog>(readTable(table, scenario.source, pipeline, progress));
    const Replay replayed = replay(log, pipeline, progress);
    const Settled settled = settle(*log, pipeline, *replayed.watermarked, progress);
    const OptionComparison comparison =
        compareOptions(*choice, {scenario, table, replayed, settled}, selectionOf(request, replayed), progress);
    saveIfAsked(request, scenario, *log);
    progress.clear();
    print((request.has("json") ? comparisonJson : comparisonText)(comparison, pipeline, scenario.review));
    return 0;
}

std::vector<Flag> compareFlags() {
    std::vector<Flag> flags{
        {"across", "WHAT", "policies, publishing, engines or pipelines [a scenario's pipelines, or else policies]"},
        defaultFigureFlag,
        forKeyFlag,
        betweenFlag,
        jsonFlag};
    for (const SettingInfo& answer : settingTable<Review>())
        flags.push_back({answer.name, answer.placeholder, answer.help});
    return flags;
}

const Registration compareRegistration({
    .name = "compare",
    .help = "Sets policies, ways to publish, engines or a scenario's pipelines side by side",
    .example = "events.csv --window tumbling:1h --delay 1m --grace 1h",
    .common = {"across", "of", "window", "delay", "grace", "json"},
    .flags = compareFlags(),
    .run = compareCommand,
});

} // namespace
} // namespace tideline::app
