#pragma once

#include "core/base/log/event_log.h"
#include "core/query/flink_job.h"
#include "core/settings/scenario.h"
#include "core/settings/setting_table.h"

#include <map>
#include <optional>

namespace tideline::app {

/// What the command line asks for.
struct Request {
    std::string command;
    std::vector<std::string> inputs;
    /// Source and pipeline flags by name.
    std::map<std::string, SettingValue> settings;
    /// All other flags by name.
    std::map<std::string, SettingValue> flags;

    bool has(const std::string& flag) const { return flags.contains(flag); }
    std::string text(const std::string& flag, const std::string& otherwise = {}) const {
        return has(flag) ? flags.at(flag).back() : otherwise;
    }
    SettingValue all(const std::string& flag) const { return has(flag) ? flags.at(flag) : SettingValue{}; }
};

/// The scenario that the inputs name, or one made for a log, with the flags applied. Throws Error.
Scenario scenarioOf(const Request& request);
/// Applies the source flags, and the pipeline flags to the pipeline that --pipeline names or else to all.
void applyFlags(const Request& request, Scenario& scenario);
/// The job that --job names, as it is for one of a scenario's pipelines.
FlinkJob jobOf(const Request& request, SourceSettings source, PipelineSettings pipeline);
/// The index of the pipeline that --pipeline names.
std::optional<std::size_t> chosenPipeline(const Request& request, const Scenario& scenario);

/// For a command that takes one pipeline: the chosen one, or else the first, which it then says.
const PipelineSettings& onePipeline(const Request& request, const Scenario& scenario);
/// Carries out --save-scenario, with the columns that were guessed for `log`.
void saveIfAsked(const Request& request, Scenario scenario, const EventLog& log);
void saveIfAsked(const Request& request, const Scenario& scenario);
/// Throws the Error that saveIfAsked() would, for a command that has work to do or other files to write first.
void requireSavable(const Request& request, const Scenario& scenario);

/// Throws Error unless --out is absent, new, Tideline's own earlier output, or forced.
void requireOutReplaceable(const Request& request);
[[noreturn]] void refuseUnforced(const std::string& path, std::string_view holds);

/// To standard output. Names from a log or a scenario cannot steer the terminal.
void print(std::string_view text);

} // namespace tideline::app
