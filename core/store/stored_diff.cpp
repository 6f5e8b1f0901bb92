#include "core/store/stored_diff.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/store/figure_table_reader.h"

#include <filesystem>

namespace tideline {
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

StoredDiff::StoredDiff(const DiffRequest& request, const Progress& progress) {
    const std::optional<Decimal> tolerance = parseDecimal(request.tolerance);
    if (!tolerance || tolerance->units < 0)
        throw Error("--tolerance: " + inQuotes(request.tolerance) + " is not an amount such as 0.01");
    const std::string& second = request.b.paths.front();
    std::error_code ignored;
    a = readRunFolder(request.a, request.settled, progress);
    b = std::filesystem::is_directory(second, ignored)
            ? readRunFolder(second, request.settled, progress)
            : readFigureFile(request.b, a, columnMapOf(request.columns), progress);
    diff = diffRuns(a, b, *tolerance);
}

} // namespace tideline
