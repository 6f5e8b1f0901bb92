#include "app/cli/question_flags.h"
#include "app/cli/terminal_progress.h"
#include "core/analysis/explain/explain_cache.h"
#include "core/base/error.h"
#include "core/base/parallel/parallel.h"
#include "core/base/text.h"
#include "core/query/complaint.h"
#include "core/report/commands/answer_report.h"
#include "core/source/load/log_reader.h"
#include "core/source/table/table.h"

namespace tideline::app {
namespace {

int explainCommand(const Request& given) {
    Scenario scenario = scenarioOf(given);
    const Request request = withSavedQuestion(given, scenario);
    const bool isAsked = request.has("saw") || (request.has("of") && request.has("from"));
    if (!isAsked && (scenario.published.empty() || request.has("from")))
        throw Error("explain needs --of FIGURE and --from MOMENT, or --saw VALUE, or exports given with --published");
    const PipelineSettings& pipeline = onePipeline(request, scenario);
    figureOf(request, pipeline);

    TerminalProgress progress;
    const auto table = openTable(scenario.source, progress);
    const std::string groupBy =
        !request.has("group-by") ? "" : table->resolve(request.text("group-by"), "group-by", progress);
    const auto log = std::make_shared<const EventLog>(readTable(table, scenario.source, pipeline, progress));
    // Keeping every key's events spares a second replay, but is wasted on a question that may be about one key.
    const bool keeps = !request.has("for-key") && !request.has("saw") && scenario.published.empty();
    const auto replayed = std::make_shared<const Replay>(
        replay(log, pipeline, progress, keeps ? AddedEvents::Keep : AddedEvents::Forget));
    ExplainRequest explainRequest = explainRequestOf(request, *replayed);
    explainRequest.searchBits = scenario.complaint.searchBits;
    // The index takes one thread, and so do parts of what follows.
    auto asOf = std::async(launchFor(log->size()), [replayed] { return AsOfIndex(replayed); });
    const Settled settled = settle(*log, pipeline, *replayed->watermarked, progress);
    ExplainCache cache{*replayed, settled};
    const std::shared_ptr<const Match> match = matchScenario(scenario, *replayed, progress);
    const std::vector<Finding> findings = inspect(*log, pipeline, replayed.get(), settled, progress).findings;
    const Inquiry inquiry = inquire(cache, asOf.get(), explainRequest, match, findings, progress);
    const AnswerReport report{inquiry, *replayed, groupBy, scenario.complaint};
    if (inquiry.isReplayed())
        scenario.complaint = withQuestion(scenario.complaint, inquiry, *replayed);
    scenario.complaint.saw = request.text("saw");
    const std::string text = request.has("json") ? report.json(progress) : report.text(progress);
    saveIfAsked(request, scenario, *log);
    progress.clear();
    print(text);
    return 0;
}

const Registration explainRegistration({
    .name = "explain",
    .help = "Says why a figure changed, down to the events",
    .example = "events.csv --window tumbling:1h --of events --from start --to settled",
    .common = {"of", "from", "to", "saw", "for-key", "between", "published", "json"},
    .flags = {{"of", "FIGURE", "A figure's name, windows for their number, or a session metric"},
              {"from", "MOMENT", "An arrival time, start or end [the first export]"},
              {"to", "MOMENT", "The same, or settled [end; without --from, the last export]"},
              {"saw", "VALUE",
               "Finds when a report showed this; without --from, starts there; without --of, looks at every figure"},
              forKeyFlag,
              betweenFlag,
              {"group-by", "COL", "Groups each cause's events by a column"},
              publishedFlag,
              columnFlag,
              exportEncodingFlag,
              jsonFlag},
    .run = explainCommand,
});

} // namespace
} // namespace tideline::app
