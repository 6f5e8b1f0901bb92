#include "core/store/stored_diff.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/settings/figure_spec.h"
#include "core/source/table/column_set.h"
#include "core/store/csv_writer.h"
#include "core/store/figure_file.h"
#include "core/store/manifest.h"
#include "core/store/settings_json.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <filesystem>
#include <fstream>

namespace tideline {
namespace {

void readEntries(const SourceSettings& file, FigureTable& out, const Progress& progress) {
    const std::shared_ptr<const Table> table = openTable(file, progress);
    ColumnSet columns(*table, file, progress);
    const auto cellOf = [&](const std::string& name) {
        return columns.add(withFormulaGuard(name), "a run folder's column");
    };
    const std::size_t key = cellOf("key");
    const std::size_t status = cellOf("status");
    const std::array bounds{cellOf("window_start"), cellOf("window_end")};
    std::array times{columns.timeReader(bounds[0]), columns.timeReader(bounds[1])};
    std::vector<std::pair<std::size_t, NumberReader>> figures;
    figures.reserve(out.figures.size());
    for (const std::string& figure : out.figures)
        figures.emplace_back(cellOf(figure), columns.numberReader(cellOf(figure)));
    table->scan(columns.names(), progress, [&](SourceOffset, const Record& record) {
        const auto damaged = [&](std::string_view why) {
            return Error(fmt::format("{}, line {}: {}", inQuotes(file.paths.front()), record.line, why));
        };
        if (!record.problem.empty())
            throw damaged(record.problem);
        if (record.cells[status] == "never-published")
            return true;
        try {
            const std::optional<Instant> from = times[0].readCertain(record.cells[bounds[0]]);
            const std::optional<Instant> to = times[1].readCertain(record.cells[bounds[1]]);
            if (!from || !to)
                throw damaged("the window's start or end is empty");
            FigureTable::Entry& entry = out.entries.emplace_back(
                FigureTable::Entry{std::string(withoutFormulaGuard(record.cells[key])), {*from, *to}});
            for (auto& [cell, reader] : figures)
                entry.values.push_back(reader.read(record.cells[cell]));
        } catch (const BadCell& cell) {
            throw damaged(cell.what());
        }
        return true;
    });
}

std::string settingText(const Json& value) {
    if (value.is_array())
        return absl::StrJoin(value.get<std::vector<std::string>>(), ", ");
    if (value.is_string())
        return value.get<std::string>();
    return value.is_null() ? "" : value.dump();
}

void readManifest(const std::string& path, FigureTable& table) {
    try {
        const Json manifest = Json::parse(std::ifstream(path));
        if (manifest.at("format") > runFolderFormat)
            throw Error(inQuotes(path) + " has a newer format than this Tideline reads; update Tideline");
        for (const Json& file : manifest.at("input").at("files"))
            table.inputHashes.push_back(file.at("sha256").get<std::string>());
        for (const char* part : {"source", "pipeline"}) {
            for (const auto& item : manifest.at(part).items())
                table.settings[item.key()] = settingText(item.value());
        }
        for (const Json& text : manifest.at("pipeline").at("figure")) {
            const FigureSpec figure = parseFigure(text.get<std::string>());
            table.figures.push_back(figure.name);
            if (!figure.traits().valuesAddUp() || table.settings["window"].starts_with("sliding") ||
                table.settings["window"].starts_with("cumulate"))
                table.notAdditive.insert(figure.name);
        }
        table.keyColumns = manifest.at("source").value("key", std::vector<std::string>());
        std::erase(table.keyColumns, noColumn);
        table.reportZone = Zone(manifest.at("pipeline").value("report-zone", "UTC"));
        table.isSettled = table.isSettled || manifest.at("settled_only").get<bool>();
    } catch (const Json::exception&) {
        throw Error(inQuotes(path) + " is damaged, or is not a run folder's manifest");
    }
}

} // namespace

FigureTable readRunFolder(const std::string& path, bool settled, const Progress& progress) {
    if (std::error_code ignored; !std::filesystem::exists(path + "/manifest.json", ignored))
        throw Error(inQuotes(path) + " is not a run folder: it has no manifest.json. A run of several pipelines has a "
                                     "folder for each inside it");
    FigureTable table{.name = path, .isRun = true, .isSettled = settled};
    readManifest(path + "/manifest.json", table);
    const SourceSettings file{.paths = {path + (table.isSettled ? "/settled.csv" : "/figures.csv")},
                              .decimalMark = DecimalMark::Point,
                              .separator = Separator::Comma,
                              .header = Header::Present};
    readEntries(file, table, progress);
    return table;
}

StoredDiff::StoredDiff(const DiffRequest& request, const Progress& progress) {
    const std::optional<Decimal> tolerance = parseDecimal(request.tolerance);
    if (!tolerance || tolerance->units < 0)
        throw Error("--tolerance: " + inQuotes(request.tolerance) + " is not an amount such as 0.01");
    const std::string& second = request.b.paths.front();
    std::error_code ignored;
    if (!request.columns.empty() && std::filesystem::is_directory(second, ignored))
        throw Error("--column names the columns of a file of figures, and " + inQuotes(second) + " is a run folder");
    a = readRunFolder(request.a, request.settled, progress);
    b = std::filesystem::is_directory(second, ignored) ? readRunFolder(second, request.settled, progress)
                                                       : readFigureFile(request.b, a, request.columns, progress);
    diff = diffRuns(a, b, *tolerance);
}

} // namespace tideline
