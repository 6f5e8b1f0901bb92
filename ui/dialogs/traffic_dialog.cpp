#include "ui/dialogs/traffic_dialog.h"

#include "core/base/time/duration_text.h"
#include "core/report/text/arrivals_text.h"
#include "ui/charts/arrivals_chart.h"
#include "ui/dialogs/summary_html.h"
#include "ui/forms/fault_list.h"
#include "ui/panels/progress_row.h"
#include "ui/widgets/widgets.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QPushButton>
#include <QScrollArea>

namespace tideline::ui {

TrafficDialog::TrafficDialog(const std::vector<std::string>& faults, const PipelineSettings& pipeline, QWidget* parent)
    : QDialog(parent), zone_(pipeline.reportZone), faults_(new FaultList(faults, [this] { preview(); })),
      card_(new Card(tr("Arrivals over time"))), chart_(new ArrivalsChart), staleAfter_(new QLineEdit),
      discard_(new QCheckBox(tr("Discard stale events in the pipeline"))), summary_(new QLabel),
      problem_(makeParagraph({}, "error", "trafficProblem")), columns_(new QHBoxLayout), buttons_(new QHBoxLayout) {
    setAttribute(Qt::WA_DeleteOnClose);
    staleAfter_->setObjectName("staleLimit");
    staleAfter_->setAccessibleName(tr("Stale after"));
    staleAfter_->setToolTip(tr("<p>An event that takes longer than this to arrive is stale.</p>"));
    staleAfter_->setText(pipeline.staleAfter ? qs(durationText(*pipeline.staleAfter)) : QString());
    staleAfter_->setFixedWidth(10 * fontMetrics().horizontalAdvance('0'));
    discard_->setObjectName("discardStale");
    discard_->setChecked(pipeline.staleAfter.has_value());
    summary_->setObjectName("arrivalsSummary");
    summary_->setMinimumHeight(4 * fontMetrics().lineSpacing());
    summary_->setWordWrap(true);
    auto* stale = new QHBoxLayout;
    stale->addWidget(makeLabel(staleAfter_->accessibleName(), "muted"));
    stale->addWidget(staleAfter_);
    stale->addSpacing(10);
    stale->addWidget(discard_, 1);
    card_->body()->addWidget(chart_, 1);
    card_->body()->addLayout(stale);
    card_->body()->addWidget(summary_);
    card_->body()->addWidget(problem_);
    columns_->addWidget(card_, 1);
    addColumn(tr("Faults"), faults_, 39);

    auto* cancel = new QPushButton(tr("Cancel"));
    cancel->setAutoDefault(false);
    buttons_->addWidget(makeProgressBar(jobs_), 1);
    buttons_->addStretch(2);
    buttons_->addWidget(cancel);
    auto* layout = new QVBoxLayout(this);
    layout->addLayout(columns_, 1);
    layout->addLayout(buttons_);
    resize(QSize(1240, 660).boundedTo(parent->size()));

    connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
    connect(this, &QDialog::rejected, &jobs_, &JobRunner::cancel);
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

QPushButton* TrafficDialog::addButton(const char* name, const QString& text, const std::function<void()>& run) {
    auto* button = actions_.emplace_back(new QPushButton(text));
    button->setObjectName(name);
    button->setAutoDefault(false);
    buttons_->addWidget(button);
    connect(button, &QPushButton::clicked, this, [this, run] {
        try {
            run();
        } catch (const Error& error) {
            showProblem(messageOf(error));
        }
    });
    return button;
}

void TrafficDialog::preview() {
    showProblem({});
    try {
        startJob([this, count = counter(), limit = typedLimit()](const Progress& progress) -> JobRunner::Delivery {
            return [this, arrivals = count(limit, progress)] { showArrivals(arrivals); };
        });
    } catch (const Error& error) {
        jobs_.cancel();
        showProblem(messageOf(error));
    }
}

void TrafficDialog::startJob(JobRunner::Job job) {
    jobs_.start(std::move(job), [this](const QString& message) { showProblem(message); });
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

void TrafficDialog::showProblem(const QString& problem) {
    problem_->setText(qs(capitalised(problem.toStdString())) + ".");
    problem_->setVisible(!problem.isEmpty());
}

} // namespace tideline::ui
