#include "ui/charts/option_charts.h"

#include "core/report/commands/comparison_report.h"
#include "core/report/text/promise.h"
#include "ui/charts/chart_points.h"
#include "ui/charts/step_chart.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/time_scale.h"
#include "ui/widgets/widgets.h"

#include <QBoxLayout>
#include <QPushButton>

namespace tideline::ui {

OptionCharts::OptionCharts(Workspace& workspace) : workspace_(workspace) {
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(0, 0, 0, 0);
    row->setSpacing(8);
    connect(&workspace, &Workspace::snapshotChanged, this, [this] { comparison_.reset(); });
    connect(&workspace.playhead, &Playhead::moved, this, &OptionCharts::showValues);
}

OptionCharts::Column OptionCharts::makeColumn(std::size_t index) {
    const ComparedOption& option = comparison_->options[index];
    const QString name = qs(optionName(*comparison_, option));
    auto* card = new Card(name);
    const Column column{card, makeLabel({}), new ElidedLabel("muted", Qt::AlignLeft),
                        new ElidedLabel("muted", Qt::AlignLeft), new StepChart};
    setStyleFlag(card, "chosen", option.chosen);
    card->setToolTip("<p>" + escaped(promiseText(option.pipeline)) + "</p>");
    card->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    QPushButton* use = makeLinkButton(option.chosen ? tr("In use") : tr("Use"), tr("Replay with these settings"));
    use->setObjectName(QString("useOption%1").arg(index));
    use->setAccessibleName(tr("Use %1").arg(name));
    use->setEnabled(!option.chosen);
    card->heading()->addWidget(use);
    column.value->setObjectName(QString("optionValue%1").arg(index));
    column.value->setFont(scaledFont(font(), 1.6, QFont::Bold));
    column.chart->setAccessibleName(tr("The figure under %1").arg(name));
    auto* headline = new QHBoxLayout;
    headline->setSpacing(6);
    headline->addWidget(column.value);
    headline->addWidget(column.unit, 1);
    auto* footnote = new ElidedLabel("muted", Qt::AlignLeft);
    footnote->setText(qs(optionText(*comparison_, option)));
    card->body()->setSpacing(0);
    card->body()->addLayout(headline);
    column.aside->setObjectName(QString("optionAside%1").arg(index));
    card->body()->addWidget(column.aside);
    card->body()->addWidget(column.chart, 1);
    card->body()->addWidget(footnote);
    connect(use, &QPushButton::clicked, this, [this, index] { Q_EMIT optionWanted(index); });
    connect(column.chart, &StepChart::sought, this,
            [this](double x) { workspace_.playhead.seek(TimeScale{workspace_.snapshot()->arrivals}.timeAt(x)); });
    return column;
}

void OptionCharts::setComparison(std::shared_ptr<const OptionComparison> comparison) {
    for (const Column& column : std::exchange(columns_, {}))
        delete column.card;
    comparison_ = std::move(comparison);
    const ReplaySnapshot& snapshot = *workspace_.snapshot();
    std::vector<StepChart::Content> contents;
    double low = 0;
    double high = 0;
    bool whole = true;
    for (const ComparedOption& option : comparison_->options) {
        const auto pointsOf = [&](const StepSeries& series) {
            return stepPoints(series, option.watermarked->watermarks, *option.log, snapshot.arrivals);
        };
        StepChart::Content& content = contents.emplace_back();
        content.curves = {
            {pointsOf(option.missing ? *option.missing : option.held), theme().of(option.pipeline.policy)}};
        if (option.finals)
            content.band = pointsOf(option.missing ? *option.missingFromFinals : *option.finals);
        if (!option.missing)
            content.curves.insert(content.curves.begin(), {pointsOf(option.due), theme().muted, Qt::DashLine});
        if (option.channel)
            content.curves.insert(content.curves.begin(), {pointsOf(*option.repaired), theme().diverted, Qt::DotLine});
        whole = whole && option.score.settled.value_or(Decimal{}).scale == 0;
        low = std::min(low, content.range().first);
        high = std::max(high, content.range().second);
    }
    for (StepChart::Content& content : contents) {
        content.ticks = valueTicks(low, high, whole);
        const Column& column = columns_.emplace_back(makeColumn(columns_.size()));
        static_cast<QBoxLayout*>(layout())->addWidget(column.card, 1);
        column.chart->setContent(content, snapshot);
    }
    showValues();
}

void OptionCharts::showValues() {
    for (std::size_t i = 0; comparison_ && i < columns_.size(); ++i) {
        const ReplaySnapshot& snapshot = *workspace_.snapshot();
        const ComparedOption& option = comparison_->options[i];
        const Position position = option.matching(snapshot.replay, workspace_.position(), workspace_.playhead.time());
        const QString figure = qs(selectionName(option.pipeline, option.selection));
        const auto now = [position](const StepSeries& series) { return qs(amountText(series.at(position))); };
        QStringList asides;
        if (option.channel)
            asides +=
                tr("Repair channel: %1; once applied (dotted): %2").arg(now(*option.channel), now(*option.repaired));
        if (option.finals)
            asides += option.missing ? tr("Missing from finals (shaded): %1").arg(now(*option.missingFromFinals))
                                     : tr("Final (shaded): %1").arg(now(*option.finals));
        const std::optional<Decimal> value = (option.missing ? *option.missing : option.held).at(position);
        const bool isExcess = option.missing && value && *value < Decimal{};
        columns_[i].value->setText(qs(amountText(isExcess ? Decimal{} - *value : value)));
        columns_[i].unit->setText(option.missing ? (isExcess ? tr("%1 too many") : tr("%1 missing")).arg(figure)
                                                 : tr("%1; should be %2 (dashed)").arg(figure, now(option.due)));
        columns_[i].aside->setText(asides.isEmpty() && option.missing ? tr("%1 published").arg(now(option.held))
                                                                      : asides.join(". "));
        columns_[i].chart->setPlayhead(chartX(snapshot, workspace_.playhead.time()), workspace_.layout.hidesFuture());
    }
}

} // namespace tideline::ui
