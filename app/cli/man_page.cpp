
#include "app/cli/command.h"
#include "core/base/text.h"
#include "core/base/version.h"

namespace tideline::app {
namespace {

std::string roff(std::string_view text) {
    std::string escaped = "\\&"; // a leading dot would make the line a request
    for (const char c : text) {
        switch (c) {
        case '\\': escaped += "\\e"; break;
        case '-': escaped += "\\-"; break;
        case '\'': escaped += "\\(aq"; break;
        default: escaped += c;
        }
    }
    return escaped;
}

std::string entry(const std::string& term, const std::string& value, const std::string& help) {
    return ".TP\n\\fB" + roff(term) + "\\fR" + (value.empty() ? "" : " \\fI" + roff(value) + "\\fR") + "\n" +
           roff(help) + ".\n";
}

std::string entries(const std::vector<Flag>& flags) {
    std::string text;
    for (const Flag& flag : flags)
        text += entry("--" + flag.name, flag.valueText(), flag.helpText());
    return text;
}

std::string commandSection(const Command& command) {
    std::string text = ".SS " + roff("tideline " + command.name) + "\n" + roff(command.help) + ".\n";
    text += ".PP\nExample: \\fB" + roff("tideline " + command.name + " " + command.example) + "\\fR\n";
    return text + entry("INPUT", "", command.inputHelp) + entries(command.flags);
}

template <typename Settings>
std::string settingEntries() {
    std::vector<Flag> flags;
    std::ranges::transform(settingTable<Settings>(), std::back_inserter(flags), flagOf);
    return entries(flags);
}

} // namespace

std::string manPage() {
    std::string page = ".TH TIDELINE 1 \"\" \"Tideline " + std::string(version()) + "\" \"User Commands\"\n";
    page += R"(.ad l
.nh
.SH NAME
tideline \- replay an event log and show why published figures change
.SH SYNOPSIS
.B tideline
.RI [ COMMAND ]\ [ INPUT ]\ [ FLAGS ]
.br
.B tideline
.BR \-\-help " | " \-\-version " | " \-\-man
.SH DESCRIPTION
Tideline replays an event log through event-time windows under a watermark.
With no command it opens the desktop app; only that needs a display.
A command that reads a log takes all the source and pipeline flags, which override a scenario.
Defaults stand in square brackets.
.SH COMMANDS
)";
    for (const auto& [name, command] : commands())
        page += commandSection(command);
    page += ".SH SCENARIO FLAGS\n" + entries(scenarioFlags);
    page += ".SH SOURCE FLAGS\nCOL is a header name or a dotted JSON path.\n" + settingEntries<SourceSettings>();
    page += ".SH PIPELINE FLAGS\nA DURATION is written 250ms, 20s, 1h30m, 2d or PT8M29S.\n" +
            settingEntries<PipelineSettings>();
    page += ".SH EXIT STATUS\n" + entry("0", "", "Done") + entry("1", "", "diff found differences, or match no match") +
            entry("2", "", "Bad flags or input") + entry("130", "", "Interrupted");
    return page + R"(.SH FILES
.TP
.I share/doc/tideline/README.md
The start of the full manual, under the prefix of the installation.
.TP
.I share/tideline/sample_data
The scenarios and logs of the lessons.
)";
}

} // namespace tideline::app
