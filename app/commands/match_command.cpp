#include "app/cli/question_flags.h"
#include "app/cli/terminal_progress.h"
#include "core/report/commands/match_report.h"
#include "core/report/commands/two_reports_text.h"

namespace tideline::app {
namespace {

int matchCommand(const Request& request) {
    Scenario scenario = scenarioOf(request);
    if (scenario.published.empty())
        throw Error("match needs an export of what production showed, such as --published report.csv@'16 Dec 09:00'");
    Known known{nullptr, scenario.source, onePipeline(request, scenario)};
    for (const auto& [name, value] : request.settings)
        known.insisted.insert(name);
    TerminalProgress progress;
    known.table = openTable(scenario.source, progress);
    if (request.has("two-reports")) {
        if (request.has("save-scenario"))
            throw Error("--save-scenario keeps one report's settings, so match each export by itself for that");
        const TwoReports reports = compareReports(known, scenario.published, scenario.complaint, progress);
        progress.clear();
        print(request.has("json") ? twoReportsJson(reports) : twoReportsText(reports).plain());
        return std::ranges::all_of(reports.fits, [](const Fit& own) { return own.match.verdict() == Verdict::Matches; })
                   ? 0
                   : 1;
    }
    const Fit fit = request.has("fit") ? fitExports(known, scenario.published, scenario.complaint, progress)
                                       : matchAsGiven(known, scenario, progress);
    const Replay& replayed = *fit.replay;
    const Settled settled = settle(*replayed.log, replayed.pipeline, *replayed.watermarked, progress);
    const ExportChanges changes = changesBetween(fit.match, replayed, settled, progress);
    const MatchReport report{fit.match, changes, fit.source,
                             replayed,  settled, request.has("fit") ? &fit.leeway : nullptr};
    const std::string text = request.has("json") ? report.json(progress) : report.text(progress);
    fit.storeIn(scenario, chosenPipeline(request, scenario).value_or(0));
    saveIfAsked(request, scenario, *replayed.log);
    progress.clear();
    print(text);
    return fit.match.verdict() == Verdict::Matches ? 0 : 1;
}

const Registration matchRegistration({
    .name = "match",
    .help = "Compares the replay with exports of what production showed",
    .example = "events.csv --published dashboard.csv --fit",
    .common = {"published", "fit", "two-reports", "column", "restart", "save-scenario", "json"},
    .flags = {publishedFlag,
              {"fit", "", "Searches for the settings that are not given"},
              {"two-reports", "", "The two exports are of different reports: fits each, and splits their difference"},
              columnFlag,
              exportEncodingFlag,
              jsonFlag},
    .run = matchCommand,
});

} // namespace
} // namespace tideline::app
