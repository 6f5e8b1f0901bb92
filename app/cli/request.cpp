#include "app/cli/request.h"

#include "app/cli/command.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/settings/incremental_model.h"
#include "core/source/load/log_reader.h"
#include "core/source/published/published_table.h"
#include "core/store/own_output.h"
#include "core/store/scenario_file.h"
#include "core/store/staging.h"

#include <filesystem>
#include <iostream>

namespace tideline::app {
namespace {

template <typename Settings>
void apply(const Request& request, Settings& settings) {
    for (const Setting<Settings>& setting : settingTable<Settings>()) {
        if (const auto given = request.settings.find(setting.name); given != request.settings.end())
            inContext("--" + setting.name, [&] { setting.set(settings, given->second); });
    }
}

} // namespace

Scenario scenarioOf(const Request& request) {
    Scenario scenario = scenarioFor(request.inputs);
    applyFlags(request, scenario);
    if (request.has("published"))
        scenario.published.clear();
    for (const std::string& text : request.all("published"))
        scenario.published.push_back(parsePublishedFile(text));
    for (const char* name : {"column", "title", "note", "currency", "rename", "reword"}) {
        if (request.has(name))
            findSetting<Complaint>(name)->set(scenario.complaint, request.all(name));
    }
    scenario.complaint.exportEncoding = request.text("export-encoding", scenario.complaint.exportEncoding);
    // Until the program ends. The app can go on to other files, so it protects its own.
    static std::vector<ProtectedInputs> inputs;
    if (request.command != "open")
        inputs = {
            protectInputsOf(scenario), {request.inputs, InputKind::Scenario}, {{request.text("job")}, InputKind::Data}};
    return scenario;
}

FlinkJob jobOf(const Request& request, SourceSettings source, PipelineSettings pipeline) {
    for (const char* name : {"zone", "report-zone"}) {
        if (request.settings.contains(name))
            inContext(std::string("--") + name, [&] { setByName(name, request.settings.at(name), source, pipeline); });
    }
    JobChoices choices = jobChoicesOf(source, pipeline);
    choices.sink = request.text("sink");
    if (request.settings.contains("report-zone"))
        choices.reportZone = pipeline.reportZone;
    return inContext("--job", [&] { return loadFlinkJob(request.text("job"), choices); });
}

void applyFlags(const Request& request, Scenario& scenario) {
    const std::optional<std::size_t> chosen = chosenPipeline(request, scenario);
    if (!request.has("job") && request.has("sink"))
        throw Error("--sink chooses among the queries of a --job");
    if (request.has("job")) {
        const FlinkJob job = jobOf(request, scenario.source, scenario.pipelines[chosen.value_or(0)]);
        for (const std::string& warning : job.warnings)
            std::cerr << "tideline: warning: " << warning << '\n';
        for (std::size_t i = 0; i < scenario.pipelines.size(); ++i) {
            if (chosen.value_or(i) == i)
                inContext("--job", [&] { job.applyTo(scenario.source, scenario.pipelines[i]); });
        }
    }
    apply(request, scenario.source);
    for (std::size_t i = 0; i < scenario.pipelines.size(); ++i) {
        if (chosen.value_or(i) != i)
            continue;
        if (request.has("preset"))
            inContext("--preset", [&] { applyPreset(request.text("preset"), scenario.pipelines[i]); });
        apply(request, scenario.pipelines[i]);
    }
    validate(scenario);
}

std::optional<std::size_t> chosenPipeline(const Request& request, const Scenario& scenario) {
    if (!request.has("pipeline"))
        return std::nullopt;
    std::vector<std::string> names;
    for (const PipelineSettings& pipeline : scenario.pipelines) {
        if (pipeline.name == request.text("pipeline"))
            return names.size();
        names.push_back(pipeline.name);
    }
    throw Error("--pipeline: there is no pipeline " + inQuotes(request.text("pipeline")) +
                "; the pipelines are: " + listed(names, 20));
}

const PipelineSettings& onePipeline(const Request& request, const Scenario& scenario) {
    const PipelineSettings& pipeline = scenario.pipelines[chosenPipeline(request, scenario).value_or(0)];
    if (scenario.pipelines.size() > 1 && !request.has("pipeline"))
        std::cerr << "tideline: using the pipeline " << pipeline.name << "; --pipeline names another\n";
    return pipeline;
}

void saveIfAsked(const Request& request, Scenario scenario, const EventLog& log) {
    if (!request.has("save-scenario"))
        return;
    scenario.source = withGuessesFixed(scenario.source, log);
    saveIfAsked(request, scenario);
}

void saveIfAsked(const Request& request, const Scenario& scenario) {
    requireSavable(request, scenario);
    if (request.has("save-scenario"))
        saveScenario(scenario, request.text("save-scenario"));
}

void requireSavable(const Request& request, const Scenario& scenario) {
    const std::string path = request.text("save-scenario");
    if (request.has("force") || !isScenarioPath(path) || !holdsAnything(path))
        return;
    std::error_code absent;
    if (!request.inputs.empty() && std::filesystem::equivalent(request.inputs.front(), path, absent))
        return;
    const std::string text = scenarioText(scenario, std::filesystem::path(path).parent_path());
    if (File::open(path).readAll(text.size()) != text)
        refuseUnforced(path, "another scenario");
}

void requireOutReplaceable(const Request& request) {
    const std::string path = request.text("out");
    requireReplaceable(path);
    if (!request.has("force") && holdsAnything(path) && !isOwnOutput(path))
        refuseUnforced(path, "something that Tideline did not write");
}

void refuseUnforced(const std::string& path, std::string_view holds) {
    throw Error(inQuotes(path) + " exists and holds " + std::string(holds) +
                "; name another file, or replace it with --force");
}

void print(std::string_view text) {
    std::cout << withControlsEscaped(text, "\n");
}

} // namespace tideline::app
