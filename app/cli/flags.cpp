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

Flag flagOf(const SettingInfo& setting) {
    const bool showsDefault = setting.type != SettingType::Switch && !setting.byDefault.empty();
    return {setting.name, setting.placeholder,
            setting.help + (showsDefault ? " [" + absl::StrJoin(setting.byDefault, ", ") + "]" : ""), 1,
            setting.repeats};
}

std::vector<Flag> underHeading(const std::string& group, std::vector<Flag> flags, const std::vector<Flag>& others) {
    for (Flag& flag : flags)
        flag.group = group;
    flags.insert(flags.end(), others.begin(), others.end());
    return flags;
}

namespace {

const std::string commonGroup = "Common flags";
/// In the order of SettingGroup.
constexpr std::array pipelineGroups{
    "Windows",           "Figures", "Filters and guards", "Engine and watermark", "Late events and publishing",
    "The job's history", "Output"};

/// Its values go to `given`, under its name.
void addFlag(CLI::App& command, const Flag& flag, decltype(Request::flags)& given, bool isSetting = false) {
    if (flag.placeholder.empty()) {
        // Only a setting needs to be switched off, which overrides a scenario.
        const auto keep = [&given, name = flag.name, isSetting](std::int64_t count) {
            if (count > 0 || isSetting)
                given[name] = {count > 0 ? "true" : "false"};
        };
        command.add_flag_function("--" + flag.name, keep, flag.help)->group(flag.group);
        return;
    }
    const auto keep = [&given, name = flag.name](const CLI::results_t& values) {
        given[name] = values;
        return true;
    };
    command.add_option("--" + flag.name, keep, flag.helpText())
        ->type_name(flag.valueText())
        ->group(flag.group)
        ->type_size(flag.words)
        ->multi_option_policy(flag.repeats ? CLI::MultiOptionPolicy::TakeAll : CLI::MultiOptionPolicy::TakeLast);
}

template <typename Settings>
void addSettingFlags(CLI::App& command, Request& request, bool formatOnly = false) {
    for (const SettingInfo& setting : settingTable<Settings>()) {
        const bool alters = setting.name == "fault" || setting.name == "edit" || setting.name == "deleted";
        if (formatOnly && (alters || setting.type == SettingType::Column || setting.type == SettingType::Switch))
            continue;
        Flag flag = flagOf(setting);
        flag.group = setting.type == SettingType::Column || setting.name == "deleted" ? "Columns" : "Reading";
        if constexpr (std::is_same_v<Settings, PipelineSettings>)
            flag.group = pipelineGroups.at(static_cast<std::size_t>(groupOf(setting.name)));
        addFlag(command, flag, request.settings, true);
    }
}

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
        return description + exampleOf(app->get_name()) + make_group(commonGroup, false, common) + "\n";
    }

    std::string make_help(const CLI::App* app, std::string name, CLI::AppFormatMode mode) const override {
        std::vector<std::string> groups = app->get_groups();
        std::erase(groups, commonGroup);
        std::ranges::stable_sort(groups, {}, [](const std::string& group) {
            const auto* place = std::ranges::find(pipelineGroups, group);
            return place == pipelineGroups.end() ? -1 : place - pipelineGroups.begin();
        });
        std::string text = make_description(app) + make_usage(app, name) + make_positionals(app);
        for (const std::string& group : groups) {
            const std::vector<const CLI::Option*> options = app->get_options([&](const CLI::Option* option) {
                return option->get_group() == group && option->nonpositional() && isShown(*app, *option);
            });
            text += options.empty() ? "" : make_group(group, false, options);
        }
        return text + make_subcommands(app, mode) + (showsAll_ ? "" : "\n" + make_footer(app));
    }

    std::string make_option_desc(const CLI::Option* option) const override {
        constexpr std::size_t lineWidth = 100;
        const std::size_t room = lineWidth - get_column_width();
        std::string text = option->get_description();
        for (std::size_t start = 0; text.size() - start > room; ++start) {
            const std::size_t space = text.rfind(' ', start + room);
            if (space == std::string::npos || space < start)
                break;
            text[start = space] = '\n';
        }
        return text;
    }

private:
    bool isShown(const CLI::App& app, const CLI::Option& option) const {
        const std::string& name = option.get_single_name();
        const bool isSetting = findSetting<SourceSettings>(name) || findSetting<PipelineSettings>(name) ||
                               name == "job" || name == "sink" || name == "preset";
        return showsAll_ || !app.get_parent() || !isSetting ||
               std::ranges::count(commands().at(app.get_name()).usualSettings, name) > 0;
    }

    static std::string exampleOf(const std::string& name) {
        return "  tideline " + name + " " + commands().at(name).example + "\n";
    }

    bool showsAll_;
};

void addCommand(CLI::App& app, const Command& described, Request& request) {
    CLI::App& command = *app.add_subcommand(described.name, described.help);
    command.allow_extras()->footer("--help-all lists every setting.");
    command.add_option("input", request.inputs, described.inputHelp)->type_name("");
    for (const Flag& flag : described.flags)
        addFlag(command, flag, request.flags);
    if (described.inputs == Inputs::Tables) {
        addSettingFlags<SourceSettings>(command, request, true);
        return;
    }
    for (const Flag& flag : underHeading("Scenarios and jobs", scenarioFlags, {}))
        addFlag(command, flag, request.flags);
    addSettingFlags<SourceSettings>(command, request);
    addSettingFlags<PipelineSettings>(command, request);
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
    app.footer("With no command it opens the desktop app. 'tideline COMMAND --help' lists a command's main flags.");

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
