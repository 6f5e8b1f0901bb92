#include "ui/shell/menus.h"

#include "core/source/load/log_reader.h"
#include "core/source/write/editing.h"
#include "core/source/write/log_text.h"
#include "core/store/scenario_file.h"
#include "ui/dialogs/simulate_dialog.h"
#include "ui/forms/incident_form.h"
#include "ui/shell/main_window.h"
#include "ui/state/event_editor.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/save_path.h"

#include <QMenu>

namespace tideline::ui {
namespace {

void addEditCommands(QMenu& menu, EventEditor& editor, Workspace& workspace) {
    QAction* toggle = menu.addAction(tr("&Edit events"), Qt::Key_E, &editor, &EventEditor::setActive);
    toggle->setCheckable(true);
    QList<QAction*> edits{
        menu.addAction(tr("&Add an event"), Qt::Key_A, &editor, &EventEditor::addNext),
        menu.addAction(tr("&Delete the event"), Qt::Key_Delete, &editor, &EventEditor::removeSelected)};
    const auto addNudge = [&](const QString& text, Qt::Key key, int happened, int arrived) {
        edits.append(menu.addAction(text, Qt::ALT | key, &editor,
                                    [&editor, happened, arrived] { editor.nudge(happened, arrived); }));
    };
    addNudge(tr("It happens earlier"), Qt::Key_Left, -1, 0);
    addNudge(tr("It happens later"), Qt::Key_Right, 1, 0);
    addNudge(tr("It arrives earlier"), Qt::Key_Up, 0, -1);
    addNudge(tr("It arrives later"), Qt::Key_Down, 0, 1);
    QAction* reset = menu.addAction(tr("&Reset the edits"), &editor, &EventEditor::reset);

    const auto enable = [=, &editor, &workspace] {
        toggle->setEnabled(workspace.snapshot() != nullptr);
        toggle->setChecked(editor.active());
        for (QAction* action : edits)
            action->setEnabled(editor.active());
        reset->setEnabled(!workspace.document.scenario().source.edits.empty());
    };
    QObject::connect(&editor, &EventEditor::activeChanged, &menu, enable);
    QObject::connect(&workspace.document, &Document::scenarioChanged, &menu, enable);
    enable();
}

void chooseHandOut(MainWindow& window, JobRunner& jobs) {
    const QString suffix = qs(scenarioSuffix);
    const QString path =
        askSavePath(&window, tr("Save a copy with its events"),
                    window.workspace().document.title().replace('/', ' ') + suffix, {{tr("Scenarios"), suffix}});
    if (!path.isEmpty())
        saveWithEvents(window, path, jobs);
}

} // namespace

void saveWithEvents(MainWindow& window, const QString& path, JobRunner& jobs) {
    Workspace& workspace = window.workspace();
    const auto job = [&workspace, path, given = workspace.document.scenario(),
                      snapshot = workspace.document.sharedSnapshot()](const Progress& progress) -> JobRunner::Delivery {
        Scenario scenario = given;
        if (sameSettings(snapshot->origin.source, scenario.source))
            scenario.source = withGuessesFixed(scenario.source, snapshot->log);
        const OpenTable opened = snapshot->origin.reopenedFor(scenario.source, progress);
        scenario.source = withEventsIncluded(scenario.source, opened.table, progress);
        saveScenario(scenario, path.toStdString());
        return [&workspace, path] { Q_EMIT workspace.remark(tr("Saved %1, which needs no other file").arg(path)); };
    };
    jobs.start(job, [&window](const QString& message) { showWarning(&window, tr("Cannot save"), message); });
}

void addWhatIfCommands(QMenu& menu, MainWindow& window) {
    Workspace& workspace = window.workspace();
    EventEditor& editor = *window.findChild<EventEditor*>();
    menu.addAction(tr("&Simulate a log…"), &window, [&window] {
        const auto confirmLeaving = [&window] { return window.files().confirmLeaving(); };
        (new SimulateDialog(window.workspace().document, confirmLeaving, &window))->open();
    });
    QAction* faults = menu.addAction(tr("&Faults and arrivals…"), &window,
                                     [&window] { (new FaultsDialog(window.workspace().document, &window))->open(); });
    menu.addAction(tr("&New empty scenario"), QKeySequence::New, &window, [&window] {
        if (window.files().confirmLeaving())
            window.workspace().document.open({emptyScenario()});
    });
    menu.addSeparator();
    QAction* restart = menu.addAction(tr("Res&tart the job here…"), Qt::CTRL | Qt::Key_R, &window,
                                      [&window] { openIncidentForm(window.workspace(), window, true); });
    QAction* backfill = menu.addAction(tr("Run a &backfill here…"), &window,
                                       [&window] { openIncidentForm(window.workspace(), window, false); });
    backfill->setObjectName("backfillHere");
    menu.addSeparator();
    addEditCommands(menu, editor, workspace);
    menu.addSeparator();
    auto* jobs = new JobRunner;
    jobs->setParent(&editor);
    QAction* handOut =
        menu.addAction(tr("Save a &copy with its events…"), &window, [&window, jobs] { chooseHandOut(window, *jobs); });

    // The events are edited on that page.
    QObject::connect(&editor, &EventEditor::activeChanged, &menu, [&workspace](bool active) {
        if (active)
            Q_EMIT workspace.pageWanted(Page::Replay, {});
    });
    const auto enable = [=, &workspace] {
        for (QAction* action : {faults, restart, backfill, handOut})
            action->setEnabled(workspace.snapshot() != nullptr);
    };
    QObject::connect(&workspace, &Workspace::snapshotChanged, &menu, enable);
    enable();
}

} // namespace tideline::ui
