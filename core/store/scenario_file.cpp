#include "core/store/scenario_file.h"

#include "core/base/error_context.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/store/scenario_migration.h"
#include "core/store/settings_json.h"
#include "core/store/staging.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <filesystem>
#include <set>

namespace tideline {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuseField(const std::string& field, const std::string& why) {
    throw Error(fmt::format("field {}: {}", inQuotes(field), why));
}

[[noreturn]] void refuseUnknown(const std::string& field, const std::string& name,
                                const std::vector<std::string>& known) {
    for (const std::string& other : known) {
        if (looseName(other) == looseName(name) || looseName(other) + "s" == looseName(name))
            refuseField(field, "unknown; did you mean " + inQuotes(other) + "?");
    }
    refuseField(field, "unknown; the fields here are: " + absl::StrJoin(known, ", "));
}

std::string textOf(const Json& value, const std::string& field) {
    if (!value.is_string())
        refuseField(field, "it must be text in double quotes");
    return value.get<std::string>();
}

/// One text, or a list of them.
SettingValue listOf(const Json& value, const std::string& field) {
    if (!value.is_array())
        return {textOf(value, field)};
    SettingValue texts;
    for (const Json& item : value)
        texts.push_back(textOf(item, field));
    return texts;
}

const Json& objectAt(const Json& value, const std::string& field) {
    if (!value.is_object())
        refuseField(field, "it must be an object in braces");
    return value;
}

/// `own` lists the fields beside the settings, which the caller reads.
template <typename Settings>
void readSettings(const Json& object, const std::string& where, std::vector<std::string> own, Settings& settings) {
    for (const Setting<Settings>& known : settingTable<Settings>())
        own.push_back(known.name);
    for (const auto& item : objectAt(object, where).items()) {
        if (std::ranges::count(own, item.key()) == 0)
            refuseUnknown(fmt::format("{}.{}", where, item.key()), item.key(), own);
    }
    for (const Setting<Settings>& setting : settingTable<Settings>()) {
        if (!object.contains(setting.name))
            continue;
        const std::string field = fmt::format("{}.{}", where, setting.name);
        const Json& value = object[setting.name];
        SettingValue texts;
        if (!value.is_null() &&
            (setting.type == SettingType::Switch || (setting.placeholder == "N" && value.is_number())))
            texts = {value.dump()};
        else if (!value.is_null())
            texts = setting.repeats ? listOf(value, field) : SettingValue{textOf(value, field)};
        inContext("field " + inQuotes(field), [&] { setting.set(settings, texts); });
    }
}

/// JSON lets a repeated field win silently, which hides a slip in a file edited by hand.
Json parseJson(std::string_view text) {
    std::vector<std::set<std::string>> fields;
    const auto watch = [&fields](int depth, Json::parse_event_t event, const Json& parsed) {
        if (static_cast<std::size_t>(depth) > limits::nesting)
            throw Error("it is nested too deeply to be a scenario");
        if (event == Json::parse_event_t::object_start)
            fields.emplace_back();
        else if (event == Json::parse_event_t::object_end)
            fields.pop_back();
        else if (event == Json::parse_event_t::key && !fields.back().insert(parsed.get<std::string>()).second)
            refuseField(parsed.get<std::string>(), "it is given twice");
        return true;
    };
    try {
        return Json::parse(text, watch);
    } catch (const Json::exception& error) {
        const std::string_view message = error.what();
        throw Error("it is not valid JSON: " + printable(message.substr(message.find("] ") + 2), 160));
    }
}

void checkFormat(const Json& root) {
    if (!root.is_object() || !root.contains("format"))
        refuseField("format", fmt::format("it is missing; a scenario starts with \"format\": {}", scenarioFormat));
    const Json& format = root["format"];
    if (!format.is_number_unsigned() || format == 0)
        refuseField("format", "it must be a whole number from 1 up");
    if (format > scenarioFormat) {
        refuseField("format", fmt::format("{} is newer than the format {} that this Tideline reads; update Tideline",
                                          format.dump(), scenarioFormat));
    }
}

SourceSettings readSource(const Json& object, const std::string& folder) {
    SourceSettings source;
    readSettings(object, "source", {"path", "events"}, source);
    if (object.contains("path") == object.contains("events"))
        refuseField("source.path", "give either a path or the events themselves");
    if (object.contains("events")) {
        source.events = absl::StrJoin(listOf(object["events"], "source.events"), "\n") + "\n";
        return source;
    }
    for (const std::string& path : listOf(object["path"], "source.path"))
        source.paths.push_back(path == "-" || path.empty() ? path : (fs::path(folder) / path).string());
    if (source.paths.empty() || std::ranges::count(source.paths, "") > 0)
        refuseField("source.path", "it is empty");
    return source;
}

std::vector<PipelineSettings> readPipelines(const Json& list, const std::string& folder) {
    if (!list.is_array())
        refuseField("pipelines", "it must be a list in square brackets");
    std::vector<PipelineSettings> pipelines;
    for (const Json& object : list) {
        const std::string where = fmt::format("pipelines[{}]", pipelines.size());
        PipelineSettings& pipeline = pipelines.emplace_back();
        readSettings(object, where, {"name"}, pipeline);
        if (!pipeline.watermarks.empty())
            pipeline.watermarks = fs::path(folder) / pipeline.watermarks;
        if (object.contains("name"))
            pipeline.name = textOf(object["name"], where + ".name");
    }
    return pipelines;
}

/// The parts that change no result: the design review, the target of a sweep and a lesson's stops.
void readNotes(const Json& root, Scenario& scenario) {
    if (root.contains("review"))
        readSettings(root["review"], "review", {}, scenario.review);
    if (root.contains("tune"))
        readSettings(root["tune"], "tune", {}, scenario.target);
    if (!root.contains("stops"))
        return;
    if (!root["stops"].is_array())
        refuseField("stops", "it must be a list in square brackets");
    for (const Json& object : root["stops"]) {
        const std::string where = fmt::format("stops[{}]", scenario.stops.size());
        Stop& stop = scenario.stops.emplace_back();
        readSettings(object, where, {}, stop);
        if (!stop.pipeline.empty() &&
            std::ranges::count(scenario.pipelines, stop.pipeline, &PipelineSettings::name) == 0)
            refuseField(where + ".pipeline", "there is no pipeline " + inQuotes(stop.pipeline));
        if (!stop.zoom.empty() && stop.zoom.size() != 2)
            refuseField(where + ".zoom", "it must be a list of a first and a last time");
        if (!stop.choices.empty() && std::ranges::count(stop.choices, stop.answer) == 0)
            refuseField(where + ".answer", "it must be one of the choices");
    }
}

void addNotes(Json& root, const Scenario& scenario) {
    if (!sameSettings(scenario.review, Review{}))
        addSettings(root["review"], scenario.review, Defaults::Omit);
    if (scenario.target != Target{})
        addSettings(root["tune"], scenario.target, Defaults::Omit);
    for (const Stop& stop : scenario.stops) {
        Json object = Json::object();
        addSettings(object, stop, Defaults::Omit);
        root["stops"].push_back(std::move(object));
    }
}

void readComplaint(const Json& root, const std::string& folder, Scenario& scenario) {
    if (root.contains("complaint"))
        readSettings(root["complaint"], "complaint", {}, scenario.complaint);
    if (const std::size_t ends = scenario.complaint.between.size(); ends != 0 && ends != 2)
        refuseField("complaint.between", "it must be a list of a start and an end");
    const Json files = root.value("published", Json::array());
    if (!files.is_array())
        refuseField("published", "it must be a list in square brackets");
    for (const Json& object : files) {
        const std::string where = fmt::format("published[{}]", scenario.published.size());
        for (const auto& item : objectAt(object, where).items()) {
            if (item.key() != "path" && item.key() != "taken")
                refuseUnknown(where + "." + item.key(), item.key(), {"path", "taken"});
        }
        scenario.published.push_back({fs::path(folder) / textOf(object.value("path", Json()), where + ".path"),
                                      textOf(object.value("taken", Json("")), where + ".taken")});
    }
}

std::string relativeTo(const std::string& folder, const std::string& path) {
    // Both folders are resolved, since ".." from a linked folder leads to its target's parent.
    std::error_code failure;
    const fs::path whole = fs::absolute(path, failure);
    const fs::path parent = fs::proximate(whole.parent_path(), folder.empty() ? "." : folder, failure);
    return failure ? whole.string() : (parent / whole.filename()).lexically_normal().string();
}

Json sourceJson(const SourceSettings& source, const std::string& folder) {
    Json object = Json::object();
    for (const std::string& path : source.paths)
        object["path"].push_back(path == "-" ? path : relativeTo(folder, path));
    if (source.paths.size() == 1)
        object["path"] = Json(object["path"].front());
    addSettings(object, source, Defaults::Omit);
    if (source.paths.empty()) {
        for (std::string_view rest = source.events; !rest.empty();) {
            const std::string_view line = rest.substr(0, rest.find('\n'));
            object["events"].push_back(line);
            rest.remove_prefix(std::min(rest.size(), line.size() + 1));
        }
    }
    return object;
}

} // namespace

bool isScenarioPath(std::string_view path) {
    return lowered(path).ends_with(scenarioSuffix);
}

Scenario parseScenario(std::string_view text, const std::string& folder, FilesAt files) {
    const Json root = parseJson(text);
    checkFormat(root);
    const std::vector<std::string> known{"format", "title", "description", "source",    "pipelines",
                                         "review", "stops", "published",   "complaint", "tune"};
    for (const auto& item : root.items()) {
        if (std::ranges::count(known, item.key()) == 0)
            refuseUnknown(item.key(), item.key(), known);
    }
    for (const char* required : {"source", "pipelines"}) {
        if (!root.contains(required))
            refuseField(required, "it is missing");
    }
    Scenario scenario;
    scenario.title = textOf(root.value("title", Json("")), "title");
    scenario.description = textOf(root.value("description", Json("")), "description");
    scenario.source = readSource(root["source"], folder);
    scenario.pipelines = readPipelines(root["pipelines"], folder);
    if (scenario.pipelines.empty())
        refuseField("pipelines", "it needs at least one pipeline");
    readNotes(root, scenario);
    readComplaint(root, folder, scenario);
    if (files == FilesAt::Hand)
        migrateScenario(scenario, root["format"].get<int>());
    return scenario;
}

Scenario loadScenario(const std::string& path) {
    const std::string text = File::open(path).readAll(limits::scenarioBytes);
    return inContext(inQuotes(path), [&] {
        if (text.size() > limits::scenarioBytes)
            throw Error("a scenario file is at most 64 MiB; keep the events in a file of their own");
        return parseScenario(text, fs::path(path).parent_path());
    });
}

Scenario scenarioFor(const std::vector<std::string>& inputs) {
    if (std::ranges::none_of(inputs, isScenarioPath))
        return {.source = {.paths = inputs}};
    if (inputs.size() > 1)
        throw Error("a scenario file names its own log, so it must be the only input");
    return loadScenario(inputs.front());
}

std::string scenarioText(const Scenario& scenario, const std::string& folder) {
    Json root{{"format", scenarioFormat}};
    if (!scenario.title.empty())
        root["title"] = scenario.title;
    if (!scenario.description.empty())
        root["description"] = scenario.description;
    root["source"] = sourceJson(scenario.source, folder);
    for (const PipelineSettings& pipeline : scenario.pipelines) {
        Json object{{"name", pipeline.name}};
        addSettings(object, pipeline, Defaults::Omit);
        if (!pipeline.watermarks.empty())
            object["watermarks"] = relativeTo(folder, pipeline.watermarks);
        root["pipelines"].push_back(std::move(object));
    }
    addNotes(root, scenario);
    for (const auto& [path, taken] : scenario.published) {
        Json& object = root["published"].emplace_back(Json{{"path", relativeTo(folder, path)}});
        if (!taken.empty())
            object["taken"] = taken;
    }
    if (!sameSettings(scenario.complaint, Complaint{}))
        addSettings(root["complaint"], scenario.complaint, Defaults::Omit);
    return jsonText(root);
}

ProtectedInputs protectInputsOf(const Scenario& scenario) {
    std::vector<std::string> paths = scenario.source.paths;
    for (const PipelineSettings& pipeline : scenario.pipelines)
        paths.push_back(pipeline.watermarks);
    for (const PublishedFile& file : scenario.published)
        paths.push_back(file.path);
    return {paths, InputKind::Data};
}

void saveScenario(const Scenario& scenario, const std::string& path) {
    // Any other name would open as a log, and could be the log itself.
    if (!isScenarioPath(path))
        throw Error(
            fmt::format("a scenario's file name must end in {}, and {} does not", scenarioSuffix, inQuotes(path)));
    const ProtectedInputs inputs = protectInputsOf(scenario);
    replaceFile(path, scenarioText(scenario, fs::path(path).parent_path()), Saving::Scenario);
}

} // namespace tideline
