#include "app/cli/command.h"
#include "app/cli/terminal_progress.h"
#include "core/base/text.h"
#include "core/report/text/arrivals_text.h"
#include "core/source/load/log_reader.h"
#include "core/source/load/patch.h"
#include "core/source/write/simulator.h"
#include "core/store/own_output.h"
#include "core/store/scenario_file.h"
#include "core/store/staging.h"

#include <filesystem>
#include <fstream>
#include <iostream>

namespace tideline::app {
namespace {

LogFormat formatOf(const std::string& out, LogFormat forStandardOutput) {
    const std::string ending = lowered(std::filesystem::path(out).extension().string());
    if (out == "-")
        return forStandardOutput;
    if (ending != ".csv" && ending != ".jsonl" && ending != ".ndjson")
        throw Error("--out: the name must end in .csv or .jsonl, or be - for standard output");
    return ending == ".csv" ? LogFormat::Csv : LogFormat::JsonLines;
}

/// A simulated log cannot be told from a real one, so without --force only the same bytes may be written again.
void requireSameLog(const std::string& path, const std::function<void(const TextSink&)>& write) {
    std::ifstream earlier(path, std::ios::binary);
    std::string part;
    write([&](std::string_view text) {
        part.resize(text.size());
        if (!earlier.read(part.data(), std::ssize(part)) || part != text)
            refuseUnforced(path, "another log");
    });
    if (earlier.peek() != std::ifstream::traits_type::eof())
        refuseUnforced(path, "another log");
}

void writeLog(const Request& request, const Scenario& scenario, const std::function<void(const TextSink&)>& write) {
    const std::string out = request.text("out");
    requireSavable(request, scenario);
    if (out == "-") {
        write([](std::string_view text) { std::cout << text; });
    } else {
        requireReplaceable(out);
        if (!request.has("force") && holdsAnything(out))
            requireSameLog(out, write);
        replaceFile(out, [&write](File& file) { write([&file](std::string_view text) { file.write(text); }); });
    }
    saveIfAsked(request, scenario);
}

void report(const Request& request, Summary summary, const Arrivals& arrivals, const PipelineSettings& pipeline) {
    const TimeWriter times(pipeline.reportZone, arrivals.span());
    for (const Summary& part : {arrivalsSketch(arrivals, times), arrivalsSummary(arrivals, times)})
        summary.insert(summary.end(), part.begin(), part.end());
    if (request.text("out") == "-")
        std::cerr << plainText(summary);
    else
        std::cout << plainText(summary) << plainText(Summary{{"Wrote", request.text("out")}});
}

Simulation simulationOf(const Request& request) {
    Simulation simulation;
    for (const Setting<Simulation>& setting : settingTable<Simulation>()) {
        if (request.has(setting.name))
            inContext("--" + setting.name, [&] { setting.set(simulation, request.all(setting.name)); });
    }
    if (request.settings.contains("edit"))
        throw Error("--edit changes a log that exists; name one");
    for (const std::string& fault : request.settings.contains("fault") ? request.settings.at("fault") : SettingValue{})
        simulation.faults.push_back(inContext("--fault", [&] { return parseFault(fault); }));
    return simulation;
}

void makeLog(const Request& request) {
    const std::string out = request.text("out");
    const LogFormat format = formatOf(out, LogFormat::Csv);
    const Simulation simulation = simulationOf(request);
    Scenario scenario = scenarioOver(simulation);
    scenario.source.paths = {out};
    applyFlags(request, scenario);
    scenario.source.faults.clear(); // they are in the file

    TerminalProgress progress;
    const ProtectedInputs recorded({scenario.pipelines.front().watermarks}, InputKind::Data);
    const SimulatedLog log(simulation, progress);
    const std::vector<Delivery>& deliveries = log.deliveries();
    const PipelineSettings& pipeline = scenario.pipelines.front();
    writeLog(request, scenario, [&](const TextSink& sink) { log.write(format, sink, progress); });
    progress.clear();
    report(request,
           {{"Simulated", counted(deliveries.size(), "event") + " of " + counted(log.users(), "user") +
                              (log.lost() > 0 ? "; " + grouped(log.lost()) + " more never arrive" : "")}},
           arrivalsOf(deliveries, pipeline.staleAfter), pipeline);
}

void alterLog(const Request& request) {
    for (const Setting<Simulation>& setting : settingTable<Simulation>()) {
        if (request.has(setting.name)) {
            throw Error("--" + setting.name + " shapes a new log, so it takes no input" +
                        (setting.name == "seed" ? "; a fault has its own, as in --fault offline:seed=2" : ""));
        }
    }
    const std::string out = request.text("out");
    Scenario scenario = scenarioOf(request);
    if (!scenario.source.altered())
        throw Error("there is nothing to lay over the log; give a --fault or an --edit, or no input for a new log");
    const PipelineSettings& pipeline = onePipeline(request, scenario);
    TerminalProgress progress;
    const auto table = openTable(scenario.source, progress);
    const LogFormat format = formatOf(out, naturalFormat(*table));
    if (out != "-")
        requireReplaceable(out);
    const EventLog log = readTable(table, scenario.source, pipeline, progress);
    scenario.source = withGuessesFixed(scenario.source, log);
    writeLog(request, scenario, [&](const TextSink& sink) {
        writeTable(dynamic_cast<const Table&>(*log.source), format, sink, progress, Formulas::Guard);
    });
    progress.clear();
    report(request, readingSummary(log), arrivalsOf(log, pipeline.staleAfter), pipeline);
}

int simulateCommand(const Request& request) {
    if (request.text("out").empty())
        throw Error("simulate needs --out FILE, the log to write");
    if (request.has("save-scenario") &&
        (!isScenarioPath(request.text("save-scenario")) || (request.inputs.empty() && request.text("out") == "-")))
        throw Error("--save-scenario needs a name that ends in .tideline.json, and a file as --out");
    (request.inputs.empty() ? makeLog : alterLog)(request);
    return 0;
}

std::vector<Flag> flags() {
    std::vector<Flag> all{{"out", "FILE", "The log to write: .csv, .jsonl, or - for standard output"}};
    std::ranges::transform(settingTable<Simulation>(), std::back_inserter(all), flagOf);
    return all;
}

const Registration simulateRegistration({
    .name = "simulate",
    .help = "Makes a seeded log, or a copy of a log with faults in it",
    .example = "--events 2000 --out simulated.csv",
    .common = {"out", "events", "seed", "fault"},
    .flags = flags(),
    .run = simulateCommand,
    .inputs = Inputs::OptionalLog,
    .inputHelp = "A log or a scenario to write out with its --fault and --edit flags carried out; none for a new log",
    .usualSettings = {"event-time", "arrival-time", "key", "partition", "edit"},
});

} // namespace
} // namespace tideline::app
