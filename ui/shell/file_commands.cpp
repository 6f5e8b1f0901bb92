#include "ui/shell/file_commands.h"

#include "core/source/published/published_table.h"
#include "core/source/table/table.h"
#include "core/store/scenario_file.h"
#include "ui/dialogs/import_dialog.h"
#include "ui/dialogs/match_dialog.h"
#include "ui/pages/explain_page.h"
#include "ui/state/samples.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/save_path.h"
#include "ui/widgets/widgets.h"

#include <QFileDialog>
#include <QMenu>
#include <QMessageBox>
#include <QSettings>

namespace tideline::ui {
namespace {

constexpr int maxRecent = 10;
constexpr const char* recentKey = "recentFiles";

/// Exports are told from a log by their rows. Among files that all look like exports, those with the largest one's
/// columns are the log.
QStringList exportsAmong(const QStringList& paths, bool logIsOpen) {
    constexpr int maxFiles = 12;
    QStringList exports;
    std::ranges::copy_if(paths, std::back_inserter(exports), [&](const QString& path) {
        return paths.size() <= maxFiles && !isScenarioPath(path.toStdString()) && looksPublished(path.toStdString());
    });
    if (exports.isEmpty() || (logIsOpen && exports == paths))
        return exports;
    const auto columnsOf = [](const QString& path) {
        // Any single-byte encoding tells whether two headers are the same.
        return openTable({.paths = {path.toStdString()}, .encoding = "latin1"}, Progress())->sample().columns;
    };
    const QString largest = std::ranges::max(paths, {}, [](const QString& path) { return QFileInfo(path).size(); });
    if (exports.contains(largest))
        exports.removeIf([&](const QString& path) { return columnsOf(path) == columnsOf(largest); });
    return exports;
}

void remember(const Document& document) {
    const std::vector<std::string>& logs = document.scenario().source.paths;
    const QString path = document.path().isEmpty() && logs.size() == 1 ? qs(logs.front()) : document.path();
    if (path.isEmpty() || path == "-")
        return;
    QStringList recent = recentFiles();
    recent.prepend(QFileInfo(path).absoluteFilePath());
    recent.removeDuplicates();
    QSettings().setValue(recentKey, recent.mid(0, maxRecent));
}

} // namespace

QStringList recentFiles() {
    return QSettings().value(recentKey).toStringList();
}

FileCommands::FileCommands(Workspace& workspace, QWidget& window) : workspace_(workspace), window_(window) {
    Document& document = workspace.document;
    connect(&document, &Document::snapshotChanged, this, [&document](bool, bool fresh) {
        if (fresh)
            remember(document);
    });
    connect(&document, &Document::openFailed, this, &FileCommands::import);
}

QString FileCommands::lastFolder() const {
    const QString path = workspace_.document.path().isEmpty() ? recentFiles().value(0) : workspace_.document.path();
    return path.isEmpty() ? QString() : QFileInfo(path).absolutePath();
}

bool FileCommands::chooseFiles() {
    const QStringList paths = QFileDialog::getOpenFileNames(
        &window_, tr("Open a log, with any exports of its report, or a scenario"), lastFolder(),
        tr("Logs and scenarios (*.csv *.tsv *.txt *.log *.json *.jsonl *.ndjson "
           "*.geojson *.parquet *.xlsx *.gz *.zst);;All files (*)"));
    openPaths(paths);
    return !paths.isEmpty();
}

void FileCommands::chooseFolder() {
    if (const QString folder =
            QFileDialog::getExistingDirectory(&window_, tr("Open a folder as one log"), lastFolder());
        !folder.isEmpty())
        openPaths({folder});
}

void FileCommands::openPaths(const QStringList& paths) {
    if (paths.isEmpty())
        return;
    const auto* explain = window_.findChild<ExplainPage*>();
    const auto sort = [this, paths,
                       logIsOpen = explain && explain->isVisible()](const Progress&) -> JobRunner::Delivery {
        const QStringList exports = exportsAmong(paths, logIsOpen);
        std::vector<std::string> inputs;
        for (const QString& path : paths) {
            if (!exports.contains(path))
                inputs.push_back(path.toStdString());
        }
        return [this, paths, exports, scenario = scenarioFor(inputs)] { openSorted(paths, exports, {scenario}); };
    };
    jobs_.start(sort, [this](const QString& message) { showWarning(&window_, tr("Cannot open"), message); });
}

void FileCommands::openSorted(const QStringList& paths, const QStringList& exports, OpenRequest opening) {
    if (exports == paths) {
        (new MatchDialog(workspace_, std::nullopt, exports, &window_))->open();
        return;
    }
    if (!confirmLeaving())
        return;
    if (const auto scenario =
            std::ranges::find_if(paths, [](const QString& path) { return isScenarioPath(path.toStdString()); });
        scenario != paths.end()) {
        for (const QString& path : exports)
            opening.scenario.published.push_back({path.toStdString()});
        opening.modified = !exports.isEmpty();
        opening.path = *scenario;
        workspace_.document.open(opening);
    } else if (!exports.isEmpty()) {
        (new MatchDialog(workspace_, opening.scenario.source, exports, &window_))->open();
    } else {
        import(opening, {});
    }
}

void FileCommands::openSample(std::size_t index) {
    if (confirmLeaving())
        workspace_.document.open({withExportsOnDisk(samples().at(index))});
}

void FileCommands::import(const OpenRequest& opening, const QString& problem) {
    auto* dialog = new ImportDialog(opening, problem, &window_);
    connect(dialog, &QDialog::accepted, this, [this, dialog] { workspace_.document.open(dialog->opening()); });
    dialog->open();
}

void FileCommands::changeSource() {
    Document& document = workspace_.document;
    if (!document.snapshot())
        return;
    auto* dialog = new ImportDialog(
        {document.scenario(), {}, document.pipelineIndex(), false, document.snapshot()->origin}, {}, &window_);
    dialog->setWindowTitle(tr("Columns and format"));
    connect(dialog, &QDialog::accepted, this, [&document, dialog] {
        const OpenRequest& chosen = dialog->opening();
        document.edit(chosen.scenario.source, chosen.scenario.pipelines[chosen.pipeline]);
    });
    dialog->open();
}

void FileCommands::changeExports() {
    if (!workspace_.snapshot())
        return;
    const bool hasNone = workspace_.document.scenario().published.empty();
    const QStringList paths =
        hasNone ? QFileDialog::getOpenFileNames(&window_, tr("Add exports of the report"), lastFolder())
                : QStringList();
    if (!hasNone || !paths.isEmpty())
        (new MatchDialog(workspace_, std::nullopt, paths, &window_))->open();
}

void FileCommands::compareReports() {
    if (!workspace_.snapshot()) {
        chooseFiles();
        return;
    }
    const QStringList paths =
        QFileDialog::getOpenFileNames(&window_, tr("Choose an export of each report"), lastFolder());
    if (!paths.isEmpty())
        (new MatchDialog(workspace_, std::nullopt, paths, &window_, MatchDialog::Task::TwoReports))->open();
}

bool FileCommands::save() {
    return workspace_.document.path().isEmpty() ? saveAs() : saveTo(workspace_.document.path());
}

bool FileCommands::saveAs() {
    const Document& document = workspace_.document;
    if (!document.snapshot())
        return false;
    const QString suffix = qs(scenarioSuffix);
    const QString name = document.title().section('.', 0, 0).replace('/', ' ');
    const QString path = askSavePath(&window_, tr("Save the scenario"), QDir(lastFolder()).filePath(name + suffix),
                                     {{tr("Scenarios"), suffix}});
    return !path.isEmpty() && saveTo(path);
}

bool FileCommands::saveTo(const QString& path) {
    try {
        workspace_.document.save(path);
    } catch (const Error& error) {
        showWarning(&window_, tr("Cannot save"), messageOf(error));
        return false;
    }
    remember(workspace_.document);
    Q_EMIT workspace_.remark(tr("Saved %1").arg(path));
    return true;
}

bool FileCommands::confirmLeaving() {
    const Document& document = workspace_.document;
    if (!document.modified())
        return true;
    QMessageBox question(
        QMessageBox::Question, tr("Unsaved changes"),
        (document.path().isEmpty()
             ? tr("Save these settings as a scenario file?")
             : tr("Save the changes to the scenario “%1”?").arg(QFileInfo(document.path()).fileName())) +
            (document.scenario().source.paths.empty() ? "" : tr(" The log itself is never changed.")),
        QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, &window_);
    question.setTextFormat(Qt::PlainText);
    const int answer = question.exec();
    return answer == QMessageBox::Save ? save() : answer == QMessageBox::Discard;
}

void FileCommands::listRecent(QMenu& menu) {
    menu.clear();
    for (const QString& path : recentFiles())
        menu.addAction(QString(path).replace("&", "&&"), this, [this, path] { openPaths({path}); });
    if (menu.isEmpty())
        menu.addAction(tr("None yet"))->setEnabled(false);
}

} // namespace tideline::ui
