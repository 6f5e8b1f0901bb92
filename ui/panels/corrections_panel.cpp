#include "ui/panels/corrections_panel.h"

#include "core/analysis/consumer/shortfall.h"
#include "core/base/text.h"
#include "core/report/text/correction_tables.h"
#include "core/report/text/promise.h"
#include "core/store/correction_files.h"
#include "ui/state/background_refresher.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/text_table.h"

#include <QBoxLayout>
#include <QFileDialog>
#include <QPushButton>
#include <QTabBar>

namespace tideline::ui {
namespace {

enum Tab : std::uint8_t { Repairs, Corrections, NeverCorrected };

} // namespace

CorrectionsPanel::CorrectionsPanel(Workspace& workspace)
    : Card({}), workspace_(workspace), tabs_(new QTabBar),
      export_(makeLinkButton(tr("Export CSV…"), tr("Every window and figure of the repair channel, at the playhead"))),
      summary_(makeParagraph({}, "", "correctionSummary")), table_(new TextTableView("correctionPath")) {
    tabs_->setObjectName("correctionTabs");
    tabs_->setAccessibleName(tr("The correction path"));
    table_->setAccessibleName(tabs_->accessibleName());
    tabs_->setDrawBase(false);
    for (int tab = Repairs; tab <= NeverCorrected; ++tab)
        tabs_->addTab({});
    heading()->addWidget(tabs_);
    heading()->addStretch();
    heading()->addWidget(export_);
    body()->addWidget(summary_);
    body()->addWidget(table_, 1);

    auto* refresher =
        new BackgroundRefresher(*this, workspace, [this](const auto& snapshot, const FigureSelection& selection) {
            return [this, snapshot, selection, position = workspace_.position()](const Progress& progress) {
                return
                    [this, result = std::make_shared<const Result>(gather(snapshot, selection, position, progress))] {
                        result_ = result;
                        showResult();
                    };
            };
        });
    connect(&workspace, &Workspace::positionChanged, refresher, &BackgroundRefresher::request);
    connect(tabs_, &QTabBar::currentChanged, this, &CorrectionsPanel::showResult);
    connect(table_, &QTableView::clicked, this,
            [this](const QModelIndex& index) { goTo(static_cast<std::size_t>(index.row())); });
    connect(table_, &QTableView::activated, table_, &QTableView::clicked);
    connect(export_, &QPushButton::clicked, this, [this] {
        const QString path = QFileDialog::getSaveFileName(this, tr("Export the reconciliation"), "reconciliation.csv",
                                                          tr("CSV (*.csv)"));
        if (!path.isEmpty())
            exportRepairs(path);
    });
}

CorrectionsPanel::Result CorrectionsPanel::gather(const std::shared_ptr<const ReplaySnapshot>& snapshot,
                                                  const FigureSelection& selection, Position position,
                                                  const Progress& progress) {
    Result result{snapshot, selection.figure.value_or(0),
                  reconcile(snapshot->replay, snapshot->settled, selection, position, progress)};
    const Recomputation& job = snapshot->replay.recomputation;
    std::ranges::copy_if(job.between({}, position), std::back_inserter(result.corrections),
                         [&](RevisionId id) { return selection.selects(job[id].key, job[id].window); });
    std::ranges::reverse(result.corrections);
    std::ranges::copy_if(job.neverCorrected, std::back_inserter(result.neverCorrected), [&](const Miss& miss) {
        const KeyId key = snapshot->log.keyOf(miss.row);
        return position.includes(miss.row) &&
               selection.selects(key, settledSpanOf(snapshot->settled, key, miss.window));
    });
    return result;
}

void CorrectionsPanel::showResult() {
    if (!result_)
        return;
    const ReplaySnapshot& snapshot = *result_->snapshot;
    const bool hasJob = snapshot.pipeline.hasRecomputeJob();
    const auto title = [this](Tab tab, const QString& name, std::size_t count, const char* noun) {
        tabs_->setTabText(tab, count == 0 ? name : name + " · " + qs(counted(count, noun)));
    };
    title(Repairs, tr("To repair"), result_->repairs.size(),
          snapshot.pipeline.window.isSession() ? "session" : "window");
    title(Corrections, tr("Recompute job"), result_->corrections.size(), "correction");
    title(NeverCorrected, tr("Never corrected"), result_->neverCorrected.size(), "missed event");
    tabs_->setTabVisible(NeverCorrected, hasJob);
    export_->setVisible(tabs_->currentIndex() == Repairs && snapshot.pipeline.diverts());

    const CorrectionTables tables{snapshot.replay, snapshot.times, result_->figure};
    if (tabs_->currentIndex() == Repairs) {
        summary_->setText(qs(tables.repairSummary(result_->repairs)));
        table_->setRows(tables.repairColumns(), result_->repairs.size(),
                        [tables, result = result_](std::size_t row) { return tables.repairRow(result->repairs[row]); });
    } else if (tabs_->currentIndex() == Corrections) {
        summary_->setText(snapshot.replay.isBatch() ? qs(promiseText(snapshot.pipeline))
                          : hasJob                  ? qs(jobText(snapshot.pipeline))
                                   : tr("No job is scheduled. Set “Recompute every” at the left to model one."));
        table_->setRows(tables.correctionColumns(), result_->corrections.size(),
                        [tables, result = result_](std::size_t row) {
                            return tables.correctionRow(tables.replay.recomputation[result->corrections[row]]);
                        });
    } else {
        summary_->setText(tr("No run of the job has these events' windows within its lookback."));
        table_->setRows(
            tables.uncorrectedColumns(), result_->neverCorrected.size(),
            [tables, result = result_](std::size_t row) { return tables.uncorrectedRow(result->neverCorrected[row]); });
    }
}

void CorrectionsPanel::goTo(std::size_t row) {
    const std::shared_ptr<const Result> result = result_;
    if (result->snapshot.get() != workspace_.snapshot())
        return;
    Q_EMIT workspace_.pageWanted(Page::Replay, {});
    workspace_.layout.showEvents();
    if (tabs_->currentIndex() == Corrections) {
        const Correction& correction = result->snapshot->replay.recomputation[result->corrections[row]];
        workspace_.playhead.moveTo(correction.position);
        workspace_.selectWindow({correction.window, correction.key});
    } else {
        workspace_.goTo(tabs_->currentIndex() == Repairs ? result->repairs[row].lastHeld
                                                         : result->neverCorrected[row].row);
    }
}

void CorrectionsPanel::exportRepairs(const QString& path) {
    if (!result_)
        return;
    const auto job = [this, path, result = result_](const Progress&) -> JobRunner::Delivery {
        saveReconciliation(result->snapshot->replay, result->repairs, path.toStdString());
        return [this, path] { Q_EMIT workspace_.remark(tr("Saved %1").arg(path)); };
    };
    exporting_.start(job, [this](const QString& message) { showWarning(this, tr("Cannot export"), message); });
}

} // namespace tideline::ui
