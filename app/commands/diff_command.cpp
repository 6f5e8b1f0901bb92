#include "app/cli/command.h"
#include "app/cli/question_flags.h"
#include "app/cli/terminal_progress.h"
#include "core/base/error.h"
#include "core/report/commands/diff_report.h"
#include "core/store/stored_diff.h"

namespace tideline::app {
namespace {

int diffCommand(const Request& request) {
    if (request.inputs.size() != 2)
        throw Error("diff needs a run folder, and another or a file of figures");
    Scenario second{.source = {.paths = {request.inputs.back()}}};
    applyFlags(request, second);
    second.source.encoding = request.text("export-encoding", second.source.encoding);

    TerminalProgress progress;
    const StoredDiff found({request.inputs.front(), second.source, request.all("column"),
                            request.text("tolerance", "0"), request.has("settled")},
                           progress);
    const auto& [a, b, diff] = found;
    progress.clear();
    print((request.has("json") ? diffJson(diff, a, b) : diffText(diff, a, b)));
    return diff.equal ? 0 : 1;
}

const Registration diffRegistration({
    .name = "diff",
    .help = "Compares two run folders, or one with a file of figures",
    .example = "run-before run-after --tolerance 0.01",
    .common = {"tolerance", "settled", "column", "json"},
    .flags = {{"column", "NAME=COL",
               "B's own name for key, window_start, window_end or a figure; several for key make one", 1, true},
              {"tolerance", "AMOUNT", "Values this close are equal [0]"},
              {"settled", "", "Compares the settled answers"},
              exportEncodingFlag,
              jsonFlag},
    .run = diffCommand,
    .inputs = Inputs::Tables,
    .inputHelp = "A, a run folder; and B, another or a file of figures",
    .usualSettings = {"zone", "date-order", "decimal-mark", "sheet"},
});

} // namespace
} // namespace tideline::app
