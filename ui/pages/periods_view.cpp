#include "ui/pages/periods_view.h"

#include "core/base/enum_names.h"
#include "ui/charts/period_chart.h"
#include "ui/forms/settings_form.h"
#include "ui/pages/page_layout.h"
#include "ui/panels/corrections_panel.h"
#include "ui/panels/view_filter_panel.h"
#include "ui/state/background_refresher.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/text_table.h"
#include "ui/widgets/theme.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QPushButton>
#include <QSplitter>

namespace tideline::ui {
namespace {

/// The job's two settings go together, so setting or clearing one does the same to the other.
PipelineSettings withWholeJob(PipelineSettings edited, const PipelineSettings& before) {
    if (edited.recomputeEvery.has_value() == edited.lookback.has_value())
        return edited;
    if (before.recomputeEvery && before.lookback)
        edited.recomputeEvery = edited.lookback = std::nullopt;
    else if (edited.recomputeEvery)
        edited.lookback = std::max<Duration>(2 * *edited.recomputeEvery, std::chrono::days(1));
    else
        edited.recomputeEvery = std::chrono::hours(1);
    return edited;
}

} // namespace

PeriodsView::PeriodsView(Workspace& workspace)
    : workspace_(workspace), unit_(new QComboBox), card_(new Card(tr("Periods"))), chart_(new PeriodChart),
      table_(new TextTableView("periods")), remarks_(makeParagraph({}, "muted", "periodRemarks")),
      refresher_(
          new BackgroundRefresher(*this, workspace, [this](const auto& snapshot, const FigureSelection& selection) {
              return rollUp(snapshot, selection);
          })) {
    QPushButton* explain = makeLinkButton(tr("Explain…"), tr("Why the chosen period's figure changed"));
    explain->setObjectName("explainPeriod");
    card_->heading()->addWidget(explain);
    card_->body()->addWidget(split(Qt::Vertical, {{chart_, 48}, {table_, 52}}), 1);
    card_->body()->addWidget(remarks_);
    layOutPage(*this, new ViewFilterPanel(workspace), makeSettings(),
               split(Qt::Vertical, {{card_, 67}, {new CorrectionsPanel(workspace), 33}}));
    layout()->setContentsMargins(0, 0, 0, 0);
    setFocusPolicy(Qt::ClickFocus);

    const auto showExplanation = [this] { Q_EMIT workspace_.pageWanted(Page::Explain, {}); };
    connect(explain, &QPushButton::clicked, this, showExplanation);
    connect(table_, &QTableView::activated, this, showExplanation);
    connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this, [this](const QModelIndex& index) {
        if (index.isValid() && table_->hasFocus())
            choosePeriod(static_cast<std::size_t>(index.row()));
    });
    connect(chart_, &PlotView::chosen, this, &PeriodsView::choosePeriod);
    connect(unit_, &QComboBox::currentIndexChanged, refresher_, &BackgroundRefresher::request);
    connect(refresher_, &BackgroundRefresher::busyChanged, this,
            [this](bool busy) { card_->setNote(busy ? tr("working…") : tr("at the playhead")); });
    connect(&workspace, &Workspace::positionChanged, this, &PeriodsView::showValues);
    connect(&workspace, &Workspace::pageWanted, this, [this](Page page, const QString& topic) {
        if (page == Page::Periods && !topic.isEmpty())
            unit_->setCurrentIndex(std::max(unit_->findData(topic), 0));
    });
    connect(&workspace, &Workspace::stopMade, this, [this](Stop& stop) {
        if (stop.page == Page::Periods)
            stop.topic = unit_->currentData().toString().toStdString();
    });
    connect(&workspace.document, &Document::comparisonChanged, this, &PeriodsView::markPeriod);
}

void PeriodsView::showEvent(QShowEvent* /*event*/) {
    showValues();
}

QWidget* PeriodsView::makeSettings() {
    unit_->setObjectName("periodUnit");
    unit_->setAccessibleName(tr("Roll up by"));
    unit_->addItem(tr("To suit the log"));
    for (const std::string_view name : namesOf(PeriodUnit{}))
        unit_->addItem(tr("By %1").arg(qs(name)), qs(name));
    auto* form =
        new SettingsForm({"report-zone", "consumer", "recompute-every", "lookback"}, SettingsForm::Labels::Above);
    auto* card = new Card(tr("Roll up"));
    card->body()->addWidget(unit_);
    card->body()->addWidget(form);
    QLabel* legend = makeParagraph(tr("Open: some windows have not published.\nProvisional: they can still change.\n"
                                      "Final: they cannot, but the value is not the settled one.\n"
                                      "Settled: final, and nothing in this log is missing.\n"
                                      "Flushed: closed only because the log ended.")
                                       .replace("\n", "\n\n"),
                                   "muted");
    card->body()->addStretch();
    card->body()->addWidget(legend);

    Document& document = workspace_.document;
    connect(form, &SettingsForm::edited, this,
            [&document](const SourceSettings& source, const PipelineSettings& edited) {
                document.edit(source, withWholeJob(edited, document.pipeline()));
            });
    connect(&document, &Document::scenarioChanged, form,
            [&document, form] { form->setSettings(document.scenario().source, document.pipeline()); });
    return card;
}

JobRunner::Job PeriodsView::rollUp(const std::shared_ptr<const ReplaySnapshot>& snapshot,
                                   const FigureSelection& selection) {
    const auto chosen = enumNamed<PeriodUnit>(unit_->currentData().toString().toStdString());
    return [this, snapshot, selection, chosen, earlier = result_](const Progress& progress) -> JobRunner::Delivery {
        const PeriodUnit unit = chosen ? *chosen : defaultUnit(snapshot->replay, snapshot->settled);
        FigureSelection whole = selection;
        whole.period = allTime;
        if (earlier && earlier->snapshot == snapshot && earlier->rollup.selection() == whole &&
            earlier->rollup.unit() == unit)
            return [] {};
        auto result = std::make_shared<const Result>(
            Result{snapshot, Rollup(snapshot->replay, snapshot->settled, whole, unit, progress)});
        return [this, result] {
            result_ = result;
            showResult();
        };
    };
}

void PeriodsView::showResult() {
    const PeriodReport report = result_->report();
    card_->setTitle(qs(report.title()));
    remarks_->setText(qs(absl::StrJoin(report.remarks(), " ")));
    const auto stateOf = [this, result = result_](std::size_t row) {
        return result->rollup.at(row, workspace_.position());
    };
    table_->setRows(
        report.emptyTable(), report.rollup.size(),
        [report, stateOf](std::size_t row) { return report.cells(stateOf(row)); },
        [stateOf](std::size_t row, std::size_t column) {
            // Here a final period is one that lacks something, so only a settled one is green.
            const Status status = stateOf(row).status;
            return column != 1 || status == Status::Final
                       ? QColor()
                       : theme().textOf(status == Status::Settled ? Status::Final : status);
        });
    showValues();
    markPeriod();
}

void PeriodsView::showValues() {
    if (!result_ || result_->snapshot.get() != workspace_.snapshot() || !isVisible())
        return;
    std::vector<PeriodState> states;
    states.reserve(result_->rollup.size());
    for (std::size_t i = 0; i < result_->rollup.size(); ++i)
        states.push_back(result_->rollup.at(i, workspace_.position()));
    chart_->setPeriods(std::move(states),
                       [result = result_](Span period) { return qs(result->report().nameOf(period)); });
    table_->refreshRows();
}

void PeriodsView::markPeriod() {
    const Span shown = workspace_.document.viewFilter().period;
    chart_->setChosen(shown);
    table_->clearSelection();
    for (std::size_t i = 0; result_ && i < result_->rollup.size(); ++i) {
        if (result_->rollup.at(i, {}).period == shown)
            table_->selectRow(static_cast<int>(i));
    }
}

void PeriodsView::choosePeriod(std::size_t index) {
    ViewFilter viewFilter = workspace_.document.viewFilter();
    const Span period = result_->rollup.at(index, {}).period;
    if (std::exchange(viewFilter.period, period) != period)
        workspace_.document.show(viewFilter);
}

} // namespace tideline::ui
