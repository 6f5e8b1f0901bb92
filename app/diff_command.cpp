#include "app/commands.h"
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

} // namespace

int diffCommand(const Request& request) {
    const DiffRequest& asked = request.diff;
    if (request.inputs.size() != 2)
        throw Error("diff needs a run folder, and another or a file of figures");
    const std::optional<Decimal> tolerance = parseDecimal(asked.tolerance);
    if (!tolerance || tolerance->units < 0)
        throw Error("--tolerance: " + inQuotes(asked.tolerance) + " is not an amount such as 0.01");
    Scenario second{.source = {.paths = {request.inputs.back()}}};
    applyFlags(request, second);

    TerminalProgress progress;
    const FigureTable a = readRunFolder(request.inputs.front(), asked.settled, progress);
    const FigureTable b = std::filesystem::is_directory(request.inputs.back())
                              ? readRunFolder(request.inputs.back(), asked.settled, progress)
                              : readFigureFile(second.source, a, columnMapOf(asked.columns), progress);
    const RunDiff diff = diffRuns(a, b, *tolerance);
    progress.clear();
    std::cout << (request.json ? diffJson(diff, a, b) : diffText(diff, a, b));
    return diff.equal ? 0 : 1;
}

} // namespace tideline::app
