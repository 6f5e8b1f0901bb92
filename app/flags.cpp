// The only file that includes CLI11, which is slow to compile.
#include "app/flags.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/version.h"

#include <CLI/CLI.hpp>

namespace tideline::app {
namespace {

template <typename Settings>
void addSettingFlags(CLI::App& command, Request& request, const std::string& group, bool formatOnly = false) {
    for (const SettingInfo& setting : settingTable<Settings>()) {
        if (formatOnly && (setting.type == SettingType::Column || setting.type == SettingType::Switch))
            continue;
        const std::string flag = "--" + setting.name;
        if (setting.type == SettingType::Switch) {
            const auto keep = [&request, &setting](std::int64_t count) {
                request.settings[setting.name] = {count > 0 ? "true" : "false"};
            };
            command.add_flag_function(flag, keep, setting.help)->group(group);
            continue;
        }
        const auto keep = [&request, &setting](const CLI::results_t& values) {
            request.settings[setting.name] = values;
            return true;
        };
        std::string help = setting.help + (setting.repeats && setting.placeholder != "A,B" ? "; may be repeated" : "");
        if (!setting.byDefault.empty())
            help += " [" + joined(setting.byDefault) + "]";
        command.add_option(flag, keep, help)
            ->type_name(setting.placeholder)
            ->group(group)
            ->multi_option_policy(setting.repeats ? CLI::MultiOptionPolicy::TakeAll : CLI::MultiOptionPolicy::TakeLast);
    }
}

CLI::App& addCommand(CLI::App& app, Request& request, Command which, const std::string& name, const std::string& help) {
    CLI::App& command = *app.add_subcommand(name, help);
    command.callback([&request, which] { request.command = which; });
    command.allow_extras();
    command
        .add_option("input", request.inputs,
                    "A log (files, a folder, or - for standard input) or a *.tideline.json scenario")
        ->type_name("");
    command.add_option("--pipeline", request.pipeline, "Which of a scenario's pipelines to use")->type_name("NAME");
    command
        .add_option("--save-scenario", request.saveScenario, "Writes the source and the settings to a scenario file")
        ->type_name("FILE");
    addSettingFlags<SourceSettings>(command, request, "Source");
    addSettingFlags<PipelineSettings>(command, request, "Pipeline");
    return command;
}

void addExplainFlags(CLI::App& command, Request& request) {
    ExplainRequest& asked = request.explain;
    command.add_option("--of", asked.figure, "The figure's name, or windows for their number")->type_name("FIGURE");
    command.add_option("--from", asked.from, "An arrival time, start or end")->type_name("MOMENT");
    command.add_option("--to", asked.to, "The same, or settled [end]")->type_name("MOMENT");
    command.add_option("--saw", asked.saw, "Finds when a report showed this; without --from, starts there")
        ->type_name("VALUE");
    command
        .add_option_function<std::string>(
            "--for-key", [&asked](const std::string& key) { asked.key = key; }, "One key's windows")
        ->type_name("KEY");
    command.add_option("--between", asked.between, "The windows that start in this half-open range")
        ->expected(2)
        ->allow_extra_args(false)
        ->type_name("TIME");
    command.add_option("--group-by", asked.groupBy, "Groups each cause's events by a column")->type_name("COL");
    command.add_flag("--json", request.json, "Prints the answer as JSON");
}

void addDiffCommand(CLI::App& app, Request& request) {
    CLI::App& command = *app.add_subcommand("diff", "Compares two run folders, or one with a file of figures");
    command.callback([&request] { request.command = Command::Diff; });
    command.allow_extras();
    command.add_option("input", request.inputs, "A, a run folder; and B, another or a file of figures")->type_name("");
    command
        .add_option("--column", request.diff.columns,
                    "B's own name for key, window_start, window_end or a figure; may be repeated")
        ->allow_extra_args(false)
        ->type_name("NAME=COL");
    command.add_option("--tolerance", request.diff.tolerance, "Values this close are equal [0]")->type_name("AMOUNT");
    command.add_flag("--settled", request.diff.settled, "Compares the settled answers");
    command.add_flag("--json", request.json, "Prints the answer as JSON");
    addSettingFlags<SourceSettings>(command, request, "Reading a file of figures", true);
}

void refuseUnknownFlags(const CLI::App& command) {
    for (const std::string& word : command.remaining()) {
        if (word == "--")
            continue;
        const std::string typed = word.substr(0, word.find('='));
        std::string advice = "see tideline " + command.get_name() + " --help";
        for (const CLI::Option* option : command.get_options()) {
            const std::string known = looseName(option->get_name());
            if (option->nonpositional() && looseName(typed).size() > 2 &&
                (known.starts_with(looseName(typed)) || looseName(typed).starts_with(known)))
                advice = "did you mean " + option->get_name() + "?";
        }
        throw Error("there is no flag " + inQuotes(typed) + "; " + advice);
    }
}

/// `open` may be left out, but a slip such as `tideline rnu log.csv` should not open a window.
void supplyCommand(const CLI::App& app, std::vector<std::string>& words) {
    std::vector<std::string> commands;
    for (const CLI::App* command : app.get_subcommands({}))
        commands.push_back(command->get_name());
    const std::string first = words.empty() ? "" : words.front();
    if (first == "help")
        words = {"--help"};
    if (std::ranges::count(commands, first) > 0 || first == "help" || first == "--help" || first == "-h" ||
        first == "--version")
        return;
    if (!first.empty() && std::ranges::all_of(first, isLetter) && !CLI::ExistingPath(first).empty())
        throw Error(inQuotes(first) + " is neither a command nor a file; the commands are: " + joined(commands));
    words.insert(words.begin(), "open");
}

} // namespace

std::optional<Request> parseFlags(std::vector<std::string> words) {
    Request request;
    CLI::App app("Replays an event log through event-time windows and shows why published figures change.", "tideline");
    app.set_version_flag("--version", "tideline " + std::string(version()));
    app.require_subcommand(0, 1);
    app.get_formatter()->column_width(34);
    app.footer("With no command it opens the window. 'tideline COMMAND --help' lists a command's flags.");

    addCommand(app, request, Command::Open, "open", "Opens the window; with no input, on the first sample");
    CLI::App& inspect =
        addCommand(app, request, Command::Inspect, "inspect", "Shows what was read and how, the delays, and findings");
    inspect.add_flag("--json", request.json, "Prints the answer as JSON");
    CLI::App& run = addCommand(app, request, Command::Run, "run", "Replays a log and writes a run folder");
    run.add_option("--out", request.out, "The run folder, which must not exist yet")->type_name("DIR");
    run.add_flag("--settled-only", request.settledOnly, "Writes the settled answer and skips the replay");
    run.add_flag("--session-index", request.sessionIndex,
                 "Also writes each event with its session's number for its key");

    addExplainFlags(
        addCommand(app, request, Command::Explain, "explain", "Says why a figure changed, down to the events"),
        request);

    addDiffCommand(app, request);

    supplyCommand(app, words);
    try {
        std::ranges::reverse(words); // as CLI11 takes them
        app.parse(words);
    } catch (const CLI::Success& done) {
        app.exit(done);
        return std::nullopt;
    } catch (const CLI::ParseError& error) {
        throw Error(printable(error.what(), 300));
    }
    refuseUnknownFlags(*app.get_subcommands().front());
    if (request.command != Command::Open && request.command != Command::Diff && request.inputs.empty())
        throw Error("name a log or a scenario file, or - for standard input");
    if (request.command == Command::Run && request.out.empty())
        throw Error("run needs --out DIR, the folder to write");
    if (request.command == Command::Explain &&
        (request.explain.figure.empty() || (request.explain.from.empty() && request.explain.saw.empty())))
        throw Error("explain needs --of FIGURE, and --from MOMENT or --saw VALUE");
    return request;
}

} // namespace tideline::app
