#include "ui/dialogs/match_dialog.h"

#include "ui/dialogs/two_reports_dialog.h"
#include "ui/forms/export_columns_form.h"
#include "ui/forms/setting_editor.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/widgets.h"

#include <QFileDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>

namespace tideline::ui {

namespace {

/// How the log is read stays, and what an earlier fit or guess may have got wrong is searched for again.
Known knownOf(const OpenTable& table, const Scenario& scenario, const std::string& name) {
    Known known{.table = table.table, .source = scenario.source, .pipeline = {.name = name}, .doubted = {"event-time"}};
    SourceSettings& source = known.source;
    source.keys = source.record = {};
    source.version.clear();
    source.deleted = {};
    if (source.eventTime == source.arrivalTime)
        source.eventTime.clear();
    return known;
}

/// A file dialog lists "Report (1)" and "Report v2" before "Report", which was saved first.
QStringList inLikelyOrder(QStringList paths) {
    const auto stemOf = [](const QString& path) { return QFileInfo(path).completeBaseName(); };
    for (auto path = paths.begin(); path != paths.end(); ++path) {
        const auto isCopy = [&](const QString& other) { return stemOf(other).startsWith(stemOf(*path) + " "); };
        std::rotate(std::find_if(paths.begin(), path, isCopy), path, path + 1);
    }
    return paths;
}

} // namespace

MatchDialog::MatchDialog(Workspace& workspace, std::optional<SourceSettings> newLog, const QStringList& paths,
                         QWidget* parent, Task task)
    : Dialog(tr("What production showed"), "fitProblem", parent), workspace_(workspace), newLog_(std::move(newLog)),
      earlierTable_(newLog_ ? OpenTable() : workspace.document.snapshot()->origin), rows_(new QFormLayout),
      choices_(new QWidget),
      columnsButton_(makeLinkButton(tr("Columns of the exports…"), tr("Say what a column holds, or ignore it"))) {
    setMinimumWidth(92 * fontMetrics().horizontalAdvance('0'));
    const bool isOneReport = task == Task::OneReport;
    QLabel* hint = makeParagraph(
        (isOneReport
             ? tr("Tideline holds its replay of %1 against these exports. If you know when one was taken, say so, "
                  "in the report's own time zone. Otherwise list the earliest first, and the moments that fit best are "
                  "found.")
             : tr("List one export of each of two reports on %1. Tideline finds the settings of each, and splits their "
                  "difference among those that differ. If you know when one was taken, say so, in its own time zone."))
            .arg(newLog_ ? QFileInfo(qs(newLog_->paths.front())).fileName() : workspace.document.title()));
    QPushButton* add = makeLinkButton(tr("Add an export…"));
    auto* choices = new QVBoxLayout(choices_);
    choices->setContentsMargins(0, 6, 0, 0);
    choices->addLayout(rows_);
    auto* links = new QHBoxLayout;
    links->addWidget(add);
    links->addStretch();
    links->addWidget(columnsButton_);
    choices->addLayout(links);
    choices->addLayout(makeEncodingRows());
    columnsButton_->setObjectName("exportColumns");
    auto* layout = new QVBoxLayout;
    layout->addWidget(hint);
    layout->addWidget(choices_);
    layOut(layout);
    check_ = addButton("keepSettings", tr("Keep my settings"), [this] { adopt(chosenScenario(), {}); });
    split_ = addButton("splitDifference", tr("Compare as two reports"), [this] { splitDifference(); });
    split_->setToolTip(tr("For one export of each of two different reports, such as two teams' numbers"));
    fit_ = addButton("findSettings", tr("Find the settings"), [this] { fit(); });
    (isOneReport ? fit_ : split_)->setDefault(true);
    fit_->setVisible(isOneReport);
    check_->setVisible(isOneReport && !newLog_);

    if (isOneReport && !newLog_) {
        for (const PublishedFile& file : workspace.document.scenario().published)
            addRow(file);
    }
    for (const QString& path : inLikelyOrder(paths))
        addRow({path.toStdString()});
    showProblem({});
    if (!chosenScenario().complaint.columns.empty())
        showColumns();
    connect(add, &QPushButton::clicked, this, &MatchDialog::chooseFiles);
    connect(columnsButton_, &QPushButton::clicked, this, &MatchDialog::showColumns);
}

void MatchDialog::addRow(const PublishedFile& file) {
    const QString name = QFileInfo(qs(file.path)).fileName();
    auto* taken = new QLineEdit(qs(file.taken));
    taken->setObjectName("taken");
    taken->setProperty("path", qs(file.path));
    taken->setAccessibleName(tr("When %1 was taken").arg(name));
    taken->setPlaceholderText(tr("taken at, such as 16 Dec 09:00"));
    QPushButton* remove = makeLinkButton(tr("Remove"));
    auto* row = new QHBoxLayout;
    row->addWidget(taken, 1);
    QPushButton* first = makeLinkButton(tr("Move up"), tr("It comes before the one above it"));
    first->setObjectName("moveUp");
    row->addWidget(first);
    row->addWidget(remove);
    connect(
        first, &QPushButton::clicked, this,
        [this, row] {
            int index = 0;
            rows_->getLayoutPosition(row, &index, nullptr);
            std::vector<PublishedFile> files = chosenScenario().published;
            std::swap(files.at(static_cast<std::size_t>(index)),
                      files.at(static_cast<std::size_t>(std::max(index - 1, 0))));
            while (rows_->rowCount() > 0)
                rows_->removeRow(0);
            for (const PublishedFile& each : files)
                addRow(each);
            showProblem({});
        },
        Qt::QueuedConnection);
    QLabel* label = makeLabel(fontMetrics().elidedText(name, Qt::ElideMiddle, minimumWidth() * 2 / 5));
    label->setToolTip("<p>" + name.toHtmlEscaped() + "</p>");
    rows_->addRow(label, row);
    connect(
        remove, &QPushButton::clicked, this,
        [this, row] {
            rows_->removeRow(row);
            filesChanged();
        },
        Qt::QueuedConnection);
}

QLayout* MatchDialog::makeEncodingRows() {
    auto* form = new QFormLayout;
    const auto add = [&](const SettingInfo& setting, const QString& label, std::string* encoding) {
        SettingEditor* editor = SettingEditor::create(setting);
        editor->setValue({*encoding});
        connect(editor, &SettingEditor::edited, this, [this, encoding](const SettingValue& value) {
            *encoding = value.empty() ? "" : value.front();
            filesChanged();
        });
        form->addRow(makeLabel(label, "muted"), editor);
    };
    if (newLog_)
        add(*findSetting<SourceSettings>("encoding"), tr("Encoding of the log"), &newLog_->encoding);
    else
        encoding_ = workspace_.document.scenario().complaint.exportEncoding;
    add(*findSetting<Complaint>("export-encoding"), tr("Encoding of the exports"), &encoding_);
    return form;
}

void MatchDialog::chooseFiles() {
    for (const QString& path : QFileDialog::getOpenFileNames(this, tr("Add exports of the report")))
        addRow({path.toStdString()});
    filesChanged();
}

void MatchDialog::filesChanged() {
    if (columns_)
        showColumns();
    showProblem({});
}

void MatchDialog::showColumns() {
    std::vector<std::string> figures;
    if (!newLog_)
        std::ranges::transform(workspace_.document.pipeline().figures, std::back_inserter(figures), &FigureSpec::name);
    const auto job = [this, figures, scenario = chosenScenario()](const Progress& progress) -> JobRunner::Delivery {
        return
            [this, figures,
             names = columnsOfExports(scenario.published, exportContextOf(scenario.complaint, timesOfAnyLog), progress),
             roles = scenario.complaint.columns] {
                delete columns_;
                columns_ = new ExportColumnsForm(names, figures, roles);
                choices_->layout()->addWidget(columns_);
                columns_->show();
                showProblem({});
                columnsButton_->setFocus();
            };
    };
    startJob(job);
    showProblem({});
}

Scenario MatchDialog::chosenScenario() const {
    Scenario scenario;
    if (newLog_)
        scenario.source = *newLog_;
    else
        scenario = workspace_.document.scenario();
    if (columns_)
        scenario.complaint.columns = columns_->roles();
    scenario.complaint.exportEncoding = encoding_;
    scenario.published.clear();
    for (const QLineEdit* taken : findChildren<QLineEdit*>("taken"))
        scenario.published.push_back(
            {taken->property("path").toString().toStdString(), taken->text().trimmed().toStdString()});
    return scenario;
}

void MatchDialog::fit() {
    const auto job = [this, given = chosenScenario(), index = newLog_ ? 0 : workspace_.document.pipelineIndex(),
                      earlier = earlierTable_](const Progress& progress) -> JobRunner::Delivery {
        Scenario scenario = given;
        const OpenTable table = earlier.reopenedFor(scenario.source, progress);
        const Known known = knownOf(table, scenario, scenario.pipelines[index].name);
        const Fit found = fitExports(known, scenario.published, scenario.complaint, progress);
        // Nothing of an earlier search is kept.
        scenario.complaint.searchBits = 0;
        found.storeIn(scenario, index);
        return [this, scenario, table, note = std::pair(found.replay->pipeline, found.leeway)] {
            workspace_.lastFit = note;
            adopt(scenario, table);
        };
    };
    startJob(job);
    showProblem({});
}

void MatchDialog::splitDifference() {
    startJob([this, given = chosenScenario(), earlier = earlierTable_](const Progress& progress) {
        const Known known = knownOf(earlier.reopenedFor(given.source, progress), given, given.pipelines.front().name);
        const TwoReports reports = compareReports(known, given.published, given.complaint, progress);
        return [this, split = twoReportsText(reports, reports.differences.size()), json = twoReportsJson(reports)] {
            showProblem({});
            (new TwoReportsDialog(split, json, this))->open();
        };
    });
    showProblem({});
}

void MatchDialog::adopt(const Scenario& scenario, const OpenTable& table) {
    if (newLog_)
        workspace_.document.open({.scenario = scenario, .modified = true, .table = table});
    else
        workspace_.document.editScenario(scenario);
    accept();
}

void MatchDialog::showProblem(const QString& problem) {
    choices_->setEnabled(!busy());
    columnsButton_->setEnabled(rows_->rowCount() > 0);
    check_->setEnabled(!busy());
    split_->setEnabled(!busy() && rows_->rowCount() == 2);
    fit_->setEnabled(!busy() && rows_->rowCount() > 0);
    const QList<QPushButton*> movers = findChildren<QPushButton*>("moveUp");
    for (QPushButton* mover : movers)
        mover->setEnabled(mover != movers.front());
    Dialog::showProblem(problem);
    choices_->layout()->activate();
    resize(width(), layout()->totalHeightForWidth(width()));
}

} // namespace tideline::ui
