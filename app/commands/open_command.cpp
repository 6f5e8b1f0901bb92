#include "app/cli/command.h"
#include "app/cli/question_flags.h"
#include "app/cli/terminal_progress.h"
#include "core/base/text.h"
#include "core/source/load/log_reader.h"
#include "core/source/table/table.h"
#include "core/store/scenario_file.h"
#include "ui/shell/main_window.h"
#include "ui/state/samples.h"

#include <QApplication>
#include <QSettings>
#include <atomic>
#include <cstdlib>
#include <iostream>

namespace tideline::app {
namespace {

/// Enough to catch a wrong column before the window opens.
constexpr std::size_t rowsChecked = 20'000;

ui::OpenRequest openingOf(const Request& request) {
    ui::OpenRequest opening;
    if (request.inputs.empty()) {
        opening.scenario = ui::lessons().front();
        applyFlags(request, opening.scenario);
    } else {
        opening.scenario = scenarioOf(request);
        if (isScenarioPath(request.inputs.front())) {
            opening.path = QString::fromStdString(request.inputs.front());
            opening.modified = !request.settings.empty() || request.has("preset") || request.has("job");
        }
    }
    opening.pipeline = chosenPipeline(request, opening.scenario).value_or(0);

    const Scenario& scenario = opening.scenario;
    const TerminalProgress progress;
    // With no flags to blame, a doubt about the format or the columns is better settled in the import dialog.
    const bool dialogAsks = request.settings.empty() && !request.has("save-scenario");
    try {
        opening.table = {scenario.source, openTable(scenario.source, progress)};
    } catch (const Error& error) {
        // The window meets it again, and offers the setting that it names.
        if (!dialogAsks || !contains(error.what(), " with --"))
            throw;
    }
    if (dialogAsks)
        return opening;
    const EventLog start =
        readTable(opening.table.table, scenario.source, scenario.pipelines[opening.pipeline], progress, rowsChecked);
    if (request.has("save-scenario")) {
        saveIfAsked(request, scenario, start);
        opening.path = QString::fromStdString(request.text("save-scenario"));
        opening.modified = false;
    }
    return opening;
}

/// Qt aborts if it can reach no display, after warnings that bury the cause.
void explainMissingDisplay(QtMsgType type, const QMessageLogContext& /*context*/, const QString& /*message*/) {
    if (type != QtFatalMsg)
        return;
    std::vector<std::string> tried;
    for (const char* name : {"QT_QPA_PLATFORM", "WAYLAND_DISPLAY", "DISPLAY"}) {
        if (!qEnvironmentVariableIsEmpty(name))
            tried.push_back(std::string(name) + "=" + printable(qgetenv(name).toStdString()));
    }
    const bool wayland = !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY");
    std::cerr << "tideline: there is no display to open the desktop app on"
              << (tried.empty() ? "" : ", as Qt cannot start with " + absl::StrJoin(tried, " and "))
              << (wayland ? "; Wayland needs the package qt6-wayland" : "") << "; the other commands need none\n";
    std::_Exit(2);
}

int openCommand(const Request& request) {
    const bool asksNothing = request.inputs.empty() && request.settings.empty() && request.flags.empty();
    const ui::OpenRequest opening = openingOf(request);
    std::string name = "tideline";
    std::array<char*, 2> arguments{name.data()};
    int count = 1;
    const QtMessageHandler usualHandler = qInstallMessageHandler(explainMissingDisplay);
    const QApplication application(count, arguments.data());
    qInstallMessageHandler(usualHandler);
    QApplication::setDesktopFileName("tideline"); // where Wayland finds the icon
    QApplication::setOrganizationName("tideline");
    std::atomic<bool> quitting = false;
    // It outlives the window, whose jobs may be slow to notice that they are cancelled.
    const StopDeadline deadline([&quitting] { return quitting.load(); }, [](bool) { return 0; });
    ui::MainWindow window;
    if (asksNothing)
        window.showStartPage();
    else
        window.workspace().document.open(opening);
    window.show();
    const int status = QApplication::exec();
    QSettings().sync();
    quitting = true;
    return status;
}

const Registration openRegistration({
    .name = "open",
    .help = "Opens the desktop app; with no input, on its start page",
    .example = "events.csv --window session:30m --key user",
    .common = {"window", "key", "figure", "delay", "policy", "grace"},
    .flags = {publishedFlag},
    .run = openCommand,
    .inputs = Inputs::OptionalLog,
});

} // namespace
} // namespace tideline::app
