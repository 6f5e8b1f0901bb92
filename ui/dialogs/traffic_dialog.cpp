#include "ui/dialogs/traffic_dialog.h"

#include "core/base/time/duration_text.h"
#include "core/report/text/arrivals_text.h"
#include "ui/charts/arrivals_chart.h"
#include "ui/dialogs/summary_html.h"
#include "ui/forms/fault_list.h"
#include "ui/widgets/widgets.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QScrollArea>

namespace tideline::ui {

TrafficDialog::TrafficDialog(const QString& title, const std::vector<std::string>& faults,
                             const PipelineSettings& pipeline, QWidget* parent)
    : Dialog(title, "trafficProblem", parent), zone_(pipeline.reportZone),
      faults_(new FaultList(faults, [this] { preview(); })), card_(new Card(tr("Arrivals over time"))),
      chart_(new ArrivalsChart), staleAfter_(new QLineEdit),
      discard_(new QCheckBox(tr("Discard stale events in the pipeline"))),
      summary_(makeSummaryLabel("arrivalsSummary")), columns_(new QHBoxLayout) {
    staleAfter_->setObjectName("staleLimit");
    staleAfter_->setAccessibleName(tr("Stale after"));
    staleAfter_->setToolTip(tr("<p>An event that takes longer than this to arrive is stale.</p>"));
    staleAfter_->setText(pipeline.staleAfter ? qs(durationText(*pipeline.staleAfter)) : QString());
    staleAfter_->setFixedWidth(10 * fontMetrics().horizontalAdvance('0'));
    discard_->setObjectName("discardStale");
    discard_->setChecked(pipeline.staleAfter.has_value());
    summary_->setMinimumHeight(4 * fontMetrics().lineSpacing());
    auto* stale = new QHBoxLayout;
    stale->addWidget(makeLabel(staleAfter_->accessibleName(), "muted"));
    stale->addWidget(staleAfter_);
    stale->addSpacing(10);
    stale->addWidget(discard_, 1);
    card_->body()->addWidget(chart_, 1);
    card_->body()->addLayout(stale);
    card_->body()->addWidget(summary_);
    card_->body()->addWidget(problemLine());
    columns_->addWidget(card_, 1);
    addColumn(tr("Faults"), faults_, 39);

    layOut(columns_);
    resize(QSize(1240, 660).boundedTo(parent->size()));
    connect(staleAfter_, &QLineEdit::editingFinished, this, &TrafficDialog::preview);
}

void TrafficDialog::addColumn(const QString& title, QWidget* content, int width) {
    QScrollArea* scroller = makeScroller(content);
    scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    auto* card = new Card(title);
    card->body()->addWidget(scroller, 1);
    card->setFixedWidth(width * fontMetrics().horizontalAdvance('0'));
    columns_->insertWidget(0, card);
}

void TrafficDialog::preview() {
    showProblem({});
    attempt([this] {
        startJob([this, count = counter(), limit = typedLimit()](const Progress& progress) -> JobRunner::Delivery {
            return [this, arrivals = count(limit, progress)] { showArrivals(arrivals); };
        });
    });
}

std::vector<Fault> TrafficDialog::faults() const {
    return faults_->faults();
}

std::optional<Duration> TrafficDialog::typedLimit() const {
    const std::string text = staleAfter_->text().trimmed().toStdString();
    return text.empty() ? std::nullopt : std::optional(parseDuration(text));
}

std::optional<Duration> TrafficDialog::guard() const {
    if (!discard_->isChecked())
        return std::nullopt;
    if (!typedLimit() && !chart_->arrivals())
        throw Error("say after how long an event is stale");
    return typedLimit() ? typedLimit() : chart_->arrivals()->staleAfter;
}

void TrafficDialog::showArrivals(const Arrivals& arrivals) {
    const TimeWriter times(zone_, arrivals.span());
    chart_->setArrivals(arrivals, times);
    card_->setNote(tr("%1, in steps of %2").arg(qs(counted(arrivals.total, "event")), qs(shortWords(arrivals.step))));
    staleAfter_->setPlaceholderText(qs(durationText(arrivals.staleAfter)));
    summary_->setText(summaryHtml(arrivalsSummary(arrivals, times)));
}

} // namespace tideline::ui
