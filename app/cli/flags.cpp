// The only file that includes CLI11, which is slow to compile.

#include "app/cli/command.h"
#include "core/base/text.h"
#include "core/base/version.h"

#include <CLI/CLI.hpp>

#include <iostream>
#include <memory>
#include <utility>

namespace tideline::app {
namespace {

std::map<std::string, Command>& registered() {
    static std::map<std::string, Command> all;
    return all;
}

} // namespace

const std::map<std::string, Command>& commands() {
    return registered();
}

Registration::Registration(Command command) {
    const std::string name = command.name;
    registered().emplace(name, std::move(command));
}

namespace {

template <typename Settings>
void addSettingFlags(CLI::App& command, Request& request, const std::string& group, bool formatOnly = false) {
    for (const SettingInfo& setting : settingTable<Settings>()) {
        const bool alters = setting.name == "fault" || setting.name == "edit" || setting.name == "deleted";
        if (formatOnly && (alters || setting.type == SettingType::Column || setting.type == SettingType::Switch))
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
            help += " [" + absl::StrJoin(setting.byDefault, ", ") + "]";
        command.add_option(flag, keep, help)
            ->type_name(setting.placeholder)
            ->group(group)
            ->multi_option_policy(setting.repeats ? CLI::MultiOptionPolicy::TakeAll : CLI::MultiOptionPolicy::TakeLast);
    }
}

void addOwnFlag(CLI::App& command, const Flag& flag, Request& request) {
    if (flag.placeholder.empty()) {
        const auto keep = [&request, &flag](std::int64_t count) {
            if (count > 0)
                request.flags[flag.name] = {"true"};
        };
        command.add_flag_function("--" + flag.name, keep, flag.help);
        return;
    }
    const auto keep = [&request, &flag](const CLI::results_t& values) {
        request.flags[flag.name] = values;
        return true;
    };
    command.add_option("--" + flag.name, keep, flag.help + (flag.repeats ? "; may be repeated" : ""))
        ->type_name(flag.placeholder)
        ->type_size(flag.words)
        ->multi_option_policy(flag.repeats ? CLI::MultiOptionPolicy::TakeAll : CLI::MultiOptionPolicy::TakeLast);
}

const std::string commonGroup = "Common flags";

/// The settings that nearly every job needs. A command names others that bear on it among its common flags.
constexpr auto everydaySettings =
    std::to_array<std::string_view>({"--event-time", "--arrival-time", "--id", "--key", "--job", "--engine", "--window",
                                     "--figure", "--delay", "--policy", "--grace", "--report-zone"});

/// Leads with an example and the common flags, which are then left out of the groups below.
class HelpFormatter : public CLI::Formatter {
public:
    explicit HelpFormatter(bool showsAll) : showsAll_(showsAll) {}

    std::string make_description(const CLI::App* app) const override {
        const std::string description = app->get_description() + "\n\nExample:\n";
        if (!app->get_parent())
            return description + exampleOf("open") + exampleOf("run") + "\n";
        std::vector<const CLI::Option*> common;
        for (const std::string& name : commands().at(app->get_name()).common)
            common.push_back(app->get_option("--" + name));
        return description + exampleOf(app->get_name()) + Formatter::make_group(commonGroup, false, common) + "\n";
    }

    std::string make_group(std::string group, bool positional, std::vector<const CLI::Option*> options) const override {
        if (!showsAll_ && !positional && group != "Options")
            std::erase_if(options, [](const CLI::Option* option) {
                return std::ranges::count(everydaySettings, option->get_name()) == 0;
            });
        return group == commonGroup || options.empty() ? ""
                                                       : Formatter::make_group(group, positional, std::move(options));
    }

private:
    static std::string exampleOf(const std::string& name) {
        return "  tideline " + name + " " + commands().at(name).example + "\n";
    }

    bool showsAll_;
};

void addCommand(CLI::App& app, const Command& described, Request& request) {
    CLI::App& command = *app.add_subcommand(described.name, described.help);
    command.allow_extras();
    command.add_option("input", request.inputs, described.inputHelp)->type_name("");
    for (const Flag& flag : described.flags)
        addOwnFlag(command, flag, request);
    if (described.inputs == Inputs::Tables) {
        addSettingFlags<SourceSettings>(command, request, "Reading a file of figures", true);
        return;
    }
    command.add_option("--pipeline", request.pipeline, "Which of a scenario's pipelines to use")
        ->type_name("NAME")
        ->take_last();
    command
        .add_option("--save-scenario", request.saveScenario, "Writes the source and the settings to a scenario file")
        ->type_name("FILE")
        ->take_last();
    command.add_flag("--force", request.force, forceHelp);
    command.add_option("--job", request.job, jobHelp)->type_name("FILE")->group("Pipeline")->take_last();
    command.add_option("--sink", request.sink, sinkHelp)->type_name("TABLE")->group("Pipeline")->take_last();
    command.add_option("--preset", request.preset, presetHelp)->type_name("PRESET")->group("Pipeline")->take_last();
    addSettingFlags<SourceSettings>(command, request, "Source");
    addSettingFlags<PipelineSettings>(command, request, "Pipeline");
}

void refuseUnknownFlags(const CLI::App& command) {
    for (const std::string& word : command.remaining()) {
        if (word == "--")
            continue;
        const std::string typed = word.substr(0, word.find('='));
        std::string advice = "see tideline " + command.get_name() + " --help-all";
        for (const CLI::Option* option : command.get_options()) {
            const std::string known = looseName(option->get_name());
            if (option->nonpositional() && looseName(typed).size() > 2 &&
                (known.starts_with(looseName(typed)) || looseName(typed).starts_with(known)))
                advice = "did you mean " + option->get_name() + "?";
        }
        throw Error("there is no flag " + inQuotes(typed) + "; " + advice);
    }
}

/// The last one counts, so that a script can override its own defaults.
void warnOfRepeatedFlags(const CLI::App& command) {
    for (const CLI::Option* option : command.get_options()) {
        const CLI::results_t& given = option->results();
        const auto words = static_cast<std::size_t>(option->get_type_size_max());
        if (words == 0 || !option->nonpositional() || given.size() <= words ||
            option->get_multi_option_policy() == CLI::MultiOptionPolicy::TakeAll)
            continue;
        if (std::equal(given.begin() + static_cast<std::ptrdiff_t>(words), given.end(), given.begin()))
            continue;
        const std::string last = absl::StrJoin(given.end() - static_cast<std::ptrdiff_t>(words), given.end(), " ");
        std::cerr << "tideline: warning: " << option->get_name() << " is given more than once, and only the last, "
                  << inQuotes(last) << ", is used\n";
    }
}

/// `open` may be left out, but a slip such as `tideline rnu log.csv` should not open a window.
void supplyCommand(const CLI::App& app, std::vector<std::string>& words) {
    std::vector<std::string> names;
    for (const CLI::App* command : app.get_subcommands({}))
        names.push_back(command->get_name());
    const std::string first = words.empty() ? "" : words.front();
    if (first == "help")
        words = {"--help"};
    if (std::ranges::count(names, first) > 0 || first == "help" || first == "--help" || first == "-h" ||
        first == "--version")
        return;
    if (!first.empty() && std::ranges::all_of(first, absl::ascii_isalpha) && !CLI::ExistingPath(first).empty())
        throw Error(inQuotes(first) +
                    " is neither a command nor a file; the commands are: " + absl::StrJoin(names, ", "));
    words.insert(words.begin(), "open");
}

} // namespace

std::optional<Request> parseFlags(std::vector<std::string> words) {
    if (words == std::vector<std::string>{"--man"}) {
        std::cout << manPage();
        return std::nullopt;
    }
    Request request;
    CLI::App app("Replays an event log through event-time windows and shows why published figures change.", "tideline");
    app.set_version_flag("--version", "tideline " + std::string(version()));
    app.require_subcommand(0, 1);
    app.formatter(std::make_shared<HelpFormatter>(std::ranges::count(words, "--help-all") > 0));
    std::ranges::replace(words, std::string("--help-all"), std::string("--help"));
    app.get_formatter()->column_width(34);
    app.footer("With no command it opens the desktop app. 'tideline COMMAND --help' lists a command's main flags, and\n"
               "--help-all every setting too.");

    for (const auto& [name, command] : commands()) {
        addCommand(app, command, request);
        for (const std::string& flag : command.common)
            app.get_subcommand(name)->get_option("--" + flag)->group(commonGroup);
    }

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
    warnOfRepeatedFlags(*app.get_subcommands().front());
    request.command = app.get_subcommands().front()->get_name();
    if (commands().at(request.command).inputs == Inputs::Log && request.inputs.empty())
        throw Error("name a log or a scenario file, or - for standard input");
    return request;
}

} // namespace tideline::app
