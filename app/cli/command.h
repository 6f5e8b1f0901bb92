#pragma once

#include "app/cli/request.h"
#include "core/base/error_context.h"

#include <string>

namespace tideline::app {

/// One of a command's own flags. Its values are found in the Request under its name.
struct Flag {
    /// Without the dashes.
    std::string name;
    /// What help shows in place of the value; empty for a switch.
    std::string placeholder;
    std::string help;
    /// How many words follow it: 1 or 2.
    int words = 1;
    bool repeats = false;
    /// Its heading in the help.
    std::string group = "Options";

    /// These are for the help and the man page.
    std::string valueText() const { return words == 2 ? placeholder + " " + placeholder : placeholder; }
    std::string helpText() const { return help + (repeats && placeholder != "A,B" ? "; may be repeated" : ""); }
};

Flag flagOf(const SettingInfo& setting);
/// `flags` under their own heading, and then `others`.
std::vector<Flag> underHeading(const std::string& group, std::vector<Flag> flags, const std::vector<Flag>& others);

/// Every command that reads a log has these.
inline const std::vector<Flag> scenarioFlags{
    {"pipeline", "NAME", "Which of a scenario's pipelines to use"},
    {"job", "FILE", "A Flink SQL script whose DDL and query become the settings; other flags override them"},
    {"sink", "TABLE", "Which of the job's queries to take: the table that it writes, or its line"},
    {"preset", "PRESET",
     "Sets the pipeline up as dbt-microbatch:batch_size=day,lookback=3 or "
     "dbt-incremental:every=1d,lookback=3d; other flags override it"},
    {"save-scenario", "FILE", "Writes the source and the settings to a scenario file"},
    {"force", "", "Lets --out and --save-scenario replace a log, another scenario or a file of your own"}};
inline const Flag jsonFlag{"json", "", "Prints the answer as JSON"};

enum class Inputs : std::uint8_t {
    /// A log or a scenario, with all the source and pipeline flags.
    Log,
    OptionalLog,
    /// Paths that the command checks itself, with the flags that say how a table is written.
    Tables,
};

struct Command {
    std::string name;
    std::string help;
    /// What follows `tideline NAME` in the example that its help leads with.
    std::string example;
    /// The flags that its help lists first, by name: its own, or source and pipeline flags.
    std::vector<std::string> common;
    std::vector<Flag> flags;
    /// Gives the exit status, and throws Error for bad flags or input.
    int (*run)(const Request& request) = nullptr;
    Inputs inputs = Inputs::Log;
    std::string inputHelp = "A log (files, a folder, or - for standard input) or a *.tideline.json scenario";
    /// The other source and pipeline flags that its --help shows. The rest are left to --help-all.
    std::vector<std::string> usualSettings = {"event-time", "arrival-time", "id",          "key",    "job",
                                              "engine",     "window",       "report-zone", "figure", "where",
                                              "delay",      "policy",       "grace"};
};

/// Every command, by name.
const std::map<std::string, Command>& commands();

/// Each command's file defines one of these, which adds it to commands().
struct Registration {
    explicit Registration(Command command);
};

/// Gives nothing once it has printed help or the version. Throws Error.
std::optional<Request> parseFlags(std::vector<std::string> words);

/// tideline(1) in roff, made from the same descriptions as --help.
std::string manPage();

} // namespace tideline::app
