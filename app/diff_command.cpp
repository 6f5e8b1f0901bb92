#include "app/command.h"
#include "app/terminal_progress.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/report/diff_report.h"
#include "core/store/figure_table_reader.h"

#include <filesystem>
#include <iostream>

namespace tideline::app {
namespace {

std::map<std::string, std::string> columnMapOf(const std::vector<std::string>& pairs) {
    std::map<std::string, std::string> columns;
    for (const std::string& pair : pairs) {
        const std::size_t equals = pair.find('=');
        if (equals == std::string::npos)
            throw Error("--column: write NAME=COL, such as window_start=hour, and not " + inQuotes(pair));
        columns[pair.substr(0, equals)] = pair.substr(equals + 1);
    }
    return columns;
}

int diffCommand(const Request& request) {
    if (request.inputs.size() != 2)
        throw Error("diff needs a run folder, and another or a file of figures");
    const std::optional<Decimal> tolerance = parseDecimal(request.text("tolerance", "0"));
    if (!tolerance || tolerance->units < 0)
        throw Error("--tolerance: " + inQuotes(request.text("tolerance", "0")) + " is not an amount such as 0.01");
    Scenario second{.source = {.paths = {request.inputs.back()}}};
    applyFlags(request, second);

    TerminalProgress progress;
    const FigureTable a = readRunFolder(request.inputs.front(), request.has("settled"), progress);
    const FigureTable b = std::filesystem::is_directory(request.inputs.back())
                              ? readRunFolder(request.inputs.back(), request.has("settled"), progress)
                              : readFigureFile(second.source, a, columnMapOf(request.all("column")), progress);
    const RunDiff diff = diffRuns(a, b, *tolerance);
    progress.clear();
    std::cout << (request.has("json") ? diffJson(diff, a, b) : diffText(diff, a, b));
    return diff.equal ? 0 : 1;
}

const Registration registration({
    .name = "diff",
    .help = "Compares two run folders, or one with a file of figures",
    .flags = {{"column", "NAME=COL", "B's own name for key, window_start, window_end or a figure", 1, true},
              {"tolerance", "AMOUNT", "Values this close are equal [0]"},
              {"settled", "", "Compares the settled answers"},
              jsonFlag},
    .run = diffCommand,
    .inputs = Inputs::Tables,
    .inputHelp = "A, a run folder; and B, another or a file of figures",
});

} // namespace
} // namespace tideline::app
