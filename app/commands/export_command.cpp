#include "app/cli/command.h"
#include "app/cli/terminal_progress.h"
#include "core/report/text/engine_settings.h"
#include "core/settings/setting_codec.h"
#include "core/source/load/log_reader.h"
#include "core/source/table/table.h"
#include "core/sql/settled_query.h"
#include "core/store/staging.h"

#include <iostream>

namespace tideline::app {
namespace {

constexpr std::size_t rowsToFindColumns = 20'000;

int exportCommand(const Request& request) {
    const std::string to = request.text("to");
    if (to != "sql" && to != "settings")
        throw Error("export needs --to sql or --to settings");
    if (to != "sql" && (request.has("dialect") || request.has("table")))
        throw Error("--dialect and --table belong to --to sql");
    const SqlOptions options{
        inContext("--dialect", [&] { return Codec<SqlDialect>::read(request.text("dialect", "duckdb")); }),
        request.text("table")};
    const Scenario scenario = scenarioOf(request);
    const PipelineSettings& pipeline = onePipeline(request, scenario);

    requireOutReplaceable(request);
    TerminalProgress progress;
    const auto table = openTable(scenario.source, progress);
    const EventLog log = readTable(table, scenario.source, pipeline, progress,
                                   to == "sql" ? std::numeric_limits<std::size_t>::max() : rowsToFindColumns);
    SourceSettings keyed = scenario.source;
    keyed.keys = log.keyColumns;
    keyed.record = log.recordColumns;
    const std::string text = to == "sql" ? settledQuery(*table, log, scenario.source, pipeline, options, progress)
                                         : engineSettingsMarkdown(keyed, pipeline);
    saveIfAsked(request, scenario, log);
    progress.clear();
    if (request.has("out"))
        replaceFile(request.text("out"), text);
    else
        std::cout << text;
    return 0;
}

const Registration exportRegistration({
    .name = "export",
    .help = "Writes the settled query, or the pipeline in each engine's own terms",
    .example = "events.csv --window tumbling:1h --to sql",
    .common = {"to", "dialect", "out", "window", "figure", "key"},
    .flags = {{"to", "sql|settings", "The query that gives settled.csv, or a table of settings in Markdown"},
              {"dialect", "duckdb|spark", "Whose SQL to write [duckdb]"},
              {"table", "NAME", "The query reads this table instead of the log's files"},
              {"out", "FILE", "Writes here instead of to standard output"}},
    .run = exportCommand,
});

} // namespace
} // namespace tideline::app
