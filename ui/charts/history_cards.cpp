#include "ui/charts/history_cards.h"

#include "core/analysis/compare/scorecard.h"
#include "core/base/limits.h"
#include "core/settings/engines.h"
#include "ui/charts/chart_points.h"
#include "ui/charts/step_chart.h"
#include "ui/state/background_refresher.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/time_scale.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPainter>

namespace tideline::ui {
namespace {

enum MissingCurve : std::uint8_t { Unrepaired, Restating, Repaired };

StepChart::Curve styleOfCurve(std::size_t curve) {
    if (curve == Unrepaired)
        return {{}, theme().dropped, Qt::SolidLine};
    return curve == Restating ? StepChart::Curve{{}, theme().restated, Qt::DashLine}
                              : StepChart::Curve{{}, theme().diverted, Qt::DotLine};
}

QPixmap sampleOf(const StepChart::Curve& curve, double ratio) {
    QPixmap pixmap(QSize(26, 6) * ratio);
    pixmap.setDevicePixelRatio(ratio);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    painter.setPen(QPen(curve.colour, 2, curve.style, Qt::FlatCap));
    painter.drawLine(0, 3, 26, 3);
    return pixmap;
}

} // namespace

StepChart* makeSeekingChart(Workspace& workspace, const char* name, const QString& description) {
    auto* chart = new StepChart;
    chart->setObjectName(name);
    chart->setAccessibleName(description);
    QObject::connect(chart, &StepChart::sought, &workspace, [&workspace](double x) {
        if (const ReplaySnapshot* snapshot = workspace.snapshot())
            workspace.playhead.seek(TimeScale{snapshot->arrivals}.timeAt(x));
    });
    const auto follow = [chart, &workspace] {
        if (const ReplaySnapshot* snapshot = workspace.snapshot())
            chart->setPlayhead(chartX(*snapshot, workspace.playhead.time()), workspace.layout.hidesFuture());
    };
    QObject::connect(&workspace.playhead, &Playhead::moved, chart, follow);
    QObject::connect(&workspace.layout, &ViewLayout::changed, chart, follow);
    follow();
    return chart;
}

MissingCard::MissingCard(Workspace& workspace)
    : Card(tr("Missing")), workspace_(workspace),
      chart_(makeSeekingChart(workspace, "missingChart", tr("What is missing under each policy"))) {
    auto* key = new QHBoxLayout;
    for (std::size_t curve = 0; curve < readings_.size(); ++curve) {
        const Reading& reading =
            readings_[curve] = {new QLabel, new ElidedLabel("title", Qt::AlignLeft), new ElidedLabel("", Qt::AlignLeft),
                                new ElidedLabel("muted", Qt::AlignLeft)};
        const QString name = QStringList{"drop", "restate", "repaired"}[static_cast<int>(curve)];
        reading.value->setObjectName(name + "Value");
        reading.note->setObjectName(name + "Footnote");
        auto* grid = new QGridLayout;
        grid->setVerticalSpacing(0);
        grid->addWidget(reading.sample, 0, 0);
        grid->addWidget(reading.title, 0, 1);
        grid->addWidget(reading.value, 1, 1);
        grid->addWidget(reading.note, 2, 1);
        grid->setColumnStretch(1, 1);
        key->addLayout(grid, 1);
    }
    body()->addWidget(chart_, 1);
    body()->addLayout(key);
    connect(&workspace.document, &Document::comparisonChanged, this, &MissingCard::redraw);
    connect(&workspace, &Workspace::positionChanged, this, &MissingCard::showValues);
}

const StepSeries* MissingCard::seriesOf(std::size_t curve) const {
    const PolicyComparison& comparison = *workspace_.document.comparison();
    const PolicyCurves& curves =
        comparison.policies[static_cast<std::size_t>(curve == Restating ? Policy::Restate : Policy::Divert)];
    if (!comparison.whole() || (curve == Repaired && !curves.unrecoverable) ||
        (curve != Unrepaired && workspace_.snapshot()->replay.isBatch()))
        return nullptr;
    return curve == Repaired ? &*curves.unrecoverable : &curves.shortfall;
}

QString MissingCard::noteOf(std::size_t curve) const {
    const ReplaySnapshot& snapshot = *workspace_.snapshot();
    const Engine engine = snapshot.pipeline.engine;
    if (curve != Unrepaired &&
        !termOf(engine, "policy", nameOf(curve == Restating ? Policy::Restate : Policy::Divert)).lack.empty())
        return tr("not possible in %1").arg(qs(titleOf(engine)));
    if (curve != Restating)
        return {};
    const auto [grace, source] = snapshot.chartedGrace;
    if (source == GraceSource::Percentile)
        return tr("grace %1: p%2 of lateness").arg(qs(shortWords(grace))).arg(gracePercentile);
    return source == GraceSource::Set ? tr("grace %1").arg(qs(shortWords(grace))) : tr("no event is late");
}

void MissingCard::showEvent(QShowEvent* /*event*/) {
    redraw();
}

void MissingCard::redraw() {
    const ReplaySnapshot* snapshot = workspace_.snapshot();
    if (!snapshot || !isVisible())
        return;
    const PolicyComparison& comparison = *workspace_.document.comparison();
    const bool restates = snapshot->pipeline.policy == Policy::Restate;
    const QStringList titles{restates ? tr("Drop, divert") : tr("Drop, divert (in use)"),
                             restates ? tr("Restate (in use)") : tr("Restate"), tr("Divert, once repaired")};
    const bool isBatch = snapshot->replay.isBatch();
    StepChart::Content content;
    for (std::size_t curve = 0; curve < readings_.size(); ++curve) {
        StepChart::Curve& drawn = content.curves.emplace_back(styleOfCurve(curve));
        if (const StepSeries* series = seriesOf(curve))
            drawn.points = stepPoints(*series, *snapshot);
        readings_[curve].sample->setPixmap(sampleOf(drawn, devicePixelRatioF()));
        readings_[curve].title->setText(isBatch ? tr("After each run") : titles[static_cast<int>(curve)]);
        for (QWidget* part : std::initializer_list<QWidget*>{readings_[curve].sample, readings_[curve].title,
                                                             readings_[curve].value, readings_[curve].note})
            part->setHidden(isBatch && curve != Unrepaired);
        readings_[curve].note->setText(noteOf(curve));
    }
    content.ticks =
        valueTicks(content.range().first, content.range().second, comparison.settled.value_or(Decimal{}).scale == 0);
    chart_->setContent(content, *snapshot);
    setTitle((isBatch ? tr("%1 missing from the report") : tr("%1 missing from the report, under each policy"))
                 .arg(qs(capitalised(selectionName(snapshot->pipeline, comparison.selection)))));
    setNote(tr("of the %1s that are due; all settle at %2")
                .arg(qs(windowNoun(snapshot->pipeline)), qs(amountText(comparison.settled))));
    showValues();
}

void MissingCard::showValues() {
    for (std::size_t curve = 0; isVisible() && curve < readings_.size(); ++curve) {
        const StepSeries* series = seriesOf(curve);
        const std::optional<Decimal> value = series ? series->at(workspace_.position()) : std::nullopt;
        QString text = workspace_.document.stopped() ? tr("cancelled") : tr("still replaying…");
        if (workspace_.document.comparison()->whole())
            text = value && *value < Decimal{} ? tr("%1 too many").arg(qs(amountText(Decimal{} - *value)))
                                               : tr("%1 missing").arg(qs(amountText(value)));
        readings_[curve].value->setText(text);
    }
}

OpenWindowsCard::OpenWindowsCard(Workspace& workspace)
    : Card(tr("Windows that the job keeps in its state")), workspace_(workspace),
      chart_(makeSeekingChart(workspace, "openWindowsChart", tr("Open windows over arrival time"))) {
    body()->addWidget(chart_, 1);
    new BackgroundRefresher(*this, workspace, [this](const auto& snapshot, const FigureSelection&) {
        return [this, snapshot](const Progress& progress) {
            return [this, snapshot,
                    series = std::make_shared<const StepSeries>(openWindowSeries(snapshot->replay, progress))] {
                series_ = snapshot.get() == workspace_.snapshot() ? series : nullptr;
                redraw();
            };
        };
    });
    connect(&workspace.document, &Document::snapshotChanged, this, [this] { series_.reset(); });
    connect(&workspace.document, &Document::comparisonChanged, this, &OpenWindowsCard::redraw);
    connect(&workspace, &Workspace::positionChanged, this, &OpenWindowsCard::showValue);
}

void OpenWindowsCard::redraw() {
    if (!series_)
        return;
    StepChart::Content content{{{stepPoints(*series_, *workspace_.snapshot()), theme().accent}}};
    content.ticks = valueTicks(0, content.range().second, true);
    chart_->setContent(content, *workspace_.snapshot());
    showValue();
}

void OpenWindowsCard::showValue() {
    if (isVisible())
        setNote(
            series_
                ? tr("%1 now, of all keys · over arrival time").arg(qs(amountText(series_->at(workspace_.position()))))
                : tr("working it out…"));
}

} // namespace tideline::ui
