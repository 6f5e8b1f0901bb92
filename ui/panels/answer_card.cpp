#include "ui/panels/answer_card.h"

#include "core/base/text.h"
#include "core/query/user_input.h"
#include "core/report/text/finding_text.h"
#include "core/report/text/incident_text.h"
#include "core/report/text/match_text.h"
#include "core/report/text/reply_text.h"
#include "ui/charts/figure_trend.h"
#include "ui/charts/waterfall.h"
#include "ui/panels/evidence_panel.h"
#include "ui/panels/progress_row.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/text_line.h"

#include <QBoxLayout>
#include <QPushButton>
#include <QStackedWidget>
#include <QTimer>
#include <absl/strings/str_join.h>

namespace tideline::ui {

namespace {

void setTextAndFont(QLabel& label, const QString& text) {
    label.setFont(fontFor(text, label.font()));
    label.setText(text);
    label.setVisible(!text.isEmpty());
}

} // namespace

AnswerCard::AnswerCard(Workspace& workspace, ExplainController& controller)
    : Card({}), workspace_(workspace), controller_(controller), headline_(makeParagraph({}, "", "headline")),
      story_(makeParagraph({}, "", "story")), advice_(makeParagraph({}, "", "advice")),
      warnings_(makeParagraph({}, "muted", "warnings")), reply_(new QPushButton(tr("Write the reply…"))),
      waterfall_(new Waterfall), trend_(new FigureTrend), evidence_(new EvidencePanel(workspace, controller)),
      views_(new QStackedWidget), watch_(makeLinkButton(tr("Watch it happen"))), events_(makeLinkButton({})),
      lower_(makeLowerPart()) {
    headline_->setFont(scaledFont(font(), 1.45, QFont::DemiBold));
    for (QLabel* label : {headline_, story_, advice_, warnings_})
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    reply_->setObjectName("writeReply");
    setStyleFlag(reply_, "primary", true);
    heading()->addWidget(headline_, 1);
    heading()->addWidget(reply_, 0, Qt::AlignTop);
    body()->setContentsMargins(20, 14, 20, 10);
    body()->setSpacing(8);
    body()->addWidget(makeProgressRow(controller.jobs(), [&controller] { controller.cancel(); }));
    for (QWidget* part : std::initializer_list<QWidget*>{story_, advice_, waterfall_, warnings_})
        body()->addWidget(part);
    body()->addWidget(lower_, 1);

    connect(reply_, &QPushButton::clicked, this, [this] {
        if (const auto result = controller_.result(); result->inquiry.origins.empty())
            Q_EMIT replyWanted();
        else
            controller_.choose(result->inquiry.origins.front());
    });
    connect(&controller, &ExplainController::amountsFound, this, &AnswerCard::showAmounts);
    connect(&controller, &ExplainController::changed, this, &AnswerCard::showAnswer);
    for (const auto signal : {&Document::inspectionChanged, &Document::scenarioChanged})
        connect(&workspace.document, signal, this, &AnswerCard::showAnswer);
    connect(waterfall_, &Waterfall::causeChosen, this, [this](std::size_t cause) {
        if (lower_->isHidden())
            return;
        evidence_->chooseCause(cause);
        showEvidence(true);
    });
    connect(evidence_, &EvidencePanel::causeChosen, this, &AnswerCard::showLinks);
    connect(watch_, &QPushButton::clicked, this, [this] { watched_ ? watch(*watched_) : evidence_->watch(); });
    connect(events_, &QPushButton::clicked, this, [this] { showEvidence(views_->currentWidget() != evidence_); });
}

bool AnswerCard::busy() const {
    return evidence_->busy();
}

QWidget* AnswerCard::makeLowerPart() {
    auto* moved = new QWidget;
    auto* column = new QVBoxLayout(moved);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(0);
    column->addWidget(makeLabel(trend_->accessibleName(), "title"));
    column->addWidget(trend_, 1);
    views_->addWidget(moved);
    views_->addWidget(evidence_);
    // It gives way, so that the links stay on a small screen.
    views_->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
    views_->setMinimumHeight(12 * fontMetrics().height());
    watch_->setObjectName("watchCause");
    events_->setObjectName("showEvents");
    auto* links = new QHBoxLayout;
    links->addWidget(watch_);
    links->addWidget(events_);
    links->addStretch();
    auto* lower = new QWidget;
    auto* layout = new QVBoxLayout(lower);
    layout->setContentsMargins(0, 6, 0, 0);
    layout->addWidget(views_, 1);
    layout->addLayout(links);
    QSizePolicy keepsItsPlace = lower->sizePolicy();
    keepsItsPlace.setRetainSizeWhenHidden(true);
    lower->setSizePolicy(keepsItsPlace);
    return lower;
}

void AnswerCard::showAmounts(const Inquiry& inquiry) {
    const ReplyWriter reply(inquiry, workspace_.snapshot()->replay, workspace_.document.scenario().complaint);
    // The waterfall stays where the last one was.
    story_->setMinimumHeight(advice_->isVisible() ? advice_->geometry().bottom() - story_->y() + 1
                                                  : story_->minimumHeight());
    setTextAndFont(*headline_, qs(reply.headline()));
    setTextAndFont(*story_, tr("Looking for the events behind these amounts…"));
    for (QWidget* part : std::initializer_list<QWidget*>{advice_, warnings_, lower_})
        part->hide();
    reply_->setEnabled(false);
    waterfall_->setChosen(std::nullopt);
    waterfall_->setSteps(reply.steps());
}

void AnswerCard::showAnswer() {
    if (controller_.jobs().busy() && !waterfall_->steps().empty())
        return; // these may be newer amounts than the last answer's
    story_->setMinimumHeight(0);
    const ExplainController::Result* result = controller_.result().get();
    const bool hasOrigin = result && !result->inquiry.origins.empty();
    reply_->setText(hasOrigin ? tr("Use these settings") : tr("Write the reply…"));
    reply_->setEnabled(result != nullptr);
    lower_->setVisible(result && result->held);
    if (!result) {
        setTextAndFont(*headline_, controller_.problem().isEmpty() ? tr("Working it out…") : controller_.problem());
        for (QLabel* label : {story_, advice_, warnings_})
            label->hide();
        waterfall_->setSteps({});
        trend_->setContent(nullptr, {}, {});
        return;
    }
    const ReplyWriter reply(result->inquiry, result->snapshot->replay, workspace_.document.scenario().complaint);
    const ReplyText text = reply.text();
    const std::vector<std::string> doubts = doubtsOf(result->inquiry, result->snapshot->replay);
    setTextAndFont(*headline_, qs(paragraphOf(text.headline)));
    setTextAndFont(*story_, qs(doubts.empty() ? paragraphOf(text.story) : absl::StrJoin(doubts, "\n")));
    setTextAndFont(*advice_, qs(paragraphOf(text.advice)));
    setTextAndFont(*warnings_, warnings());
    waterfall_->setSteps(reply.steps());
    showTrend(reply);
    showLinks();
}

QString AnswerCard::warnings() const {
    const ExplainController::Result& result = *controller_.result();
    const ReplaySnapshot& snapshot = *result.snapshot;
    const Inspection* inspection = workspace_.document.inspection();
    if (!result.inquiry.isReplayed())
        return {};
    std::vector<std::string> lines = result.words().warnings();
    // Once production bears the settings out, what could be wrong with them is beside the point.
    if (inspection && !result.inquiry.isBorneOut) {
        for (const Finding& finding :
             findingsAbout(result.answer().question.selection, snapshot.replay, inspection->findings)) {
            const auto title = [&] {
                return qs(describe(finding, snapshot.log, snapshot.pipeline, snapshot.times).title);
            };
            lines.push_back("Finding: " + textOrError(title).toStdString() + ".");
        }
    }
    return qs(absl::StrJoin(lines, " "));
}

void AnswerCard::showTrend(const ReplyWriter& reply) {
    const std::shared_ptr<const ExplainController::Result>& result = controller_.result();
    if (!result->held) {
        trend_->setContent(nullptr, {}, {});
        return;
    }
    const Inquiry& inquiry = result->inquiry;
    const ExplainResult& answer = inquiry.answer;
    std::vector<FigureTrend::Mark> marks;
    if (const std::optional<ShownFigure>& shown = inquiry.shown) {
        for (const auto& [taken, value] :
             {std::pair(shown->first, shown->change.before), {shown->second, shown->change.after}}) {
            if (taken)
                marks.push_back({taken->at, toDouble(value.value_or(Decimal{})), qs(reply.exportName(*taken))});
        }
    }
    if (answer.showsWhatWasSeen() && !(inquiry.shown && inquiry.shown->first))
        marks.push_back({result->snapshot->replay.timeOf(answer.sightings.front().from),
                         toDouble(answer.sightings.front().value),
                         tr("%1 is first shown").arg(qs(amountText(answer.saw)))});
    trend_->setContent(
        result, std::move(marks),
        tr("every %1 in the log: %2")
            .arg(qs(eventNoun(result->snapshot->log)), qs(reply.amounts().number(inquiry.readings->value))));
}

/// From just before it to the figure's next change, with time to see each step, unless someone takes the playhead.
void AnswerCard::watch(const Incident& incident) {
    const std::shared_ptr<const ExplainController::Result> result = controller_.result();
    std::vector<Position> steps{result->snapshot->watermarks.previous(incident.position), incident.position};
    for (std::size_t i = 0; i < result->held->size() && steps.size() < 3; ++i) {
        if (const Position change = result->held->position(i); change >= incident.position && change.rows > 0)
            steps.push_back(std::max(change, result->snapshot->watermarks.after(*change.lastRow())));
    }
    const FigureSelection& selection = result->answer().question.selection;
    Q_EMIT workspace_.pageWanted(Page::Replay, {});
    workspace_.layout.showEvents();
    workspace_.document.show({.figure = selectableName(selection, result->snapshot->pipeline)});
    const Span all = hullOf(selection.period, {incident.at.time, result->snapshot->replay.timeOf(steps.back())});
    for (std::size_t i = 0; i < steps.size(); ++i)
        QTimer::singleShot(static_cast<int>(i) * 1800, this, [=, this] {
            if (workspace_.snapshot() != result->snapshot.get() || (i > 0 && workspace_.position() != steps[i - 1]))
                return;
            workspace_.playhead.moveTo(steps[i]);
            if (all != allTime)
                workspace_.viewport.set({all.start - all.length() / 10, all.end + all.length() / 5});
        });
}

void AnswerCard::showEvidence(bool shown) {
    views_->setCurrentIndex(shown ? 1 : 0);
    showLinks();
}

void AnswerCard::showLinks() {
    const ExplainController::Result* result = controller_.result().get();
    const Cause* cause = result ? evidence_->cause() : nullptr;
    if (result && !cause)
        views_->setCurrentIndex(0);
    const bool showsEvidence = views_->currentWidget() == evidence_;
    watched_ = trend_->incidents().empty() || showsEvidence ? nullptr : trend_->incidents().front();
    watch_->setVisible(watched_ || (cause && !cause->events.empty()));
    watch_->setText(tr("Watch ") + qs(watched_ ? "the " + lowered(incidentLabel(watched_->kind)) : "it happen"));
    events_->setVisible(cause != nullptr);
    waterfall_->setChosen(cause && showsEvidence ? std::optional(evidence_->causeIndex()) : std::nullopt);
    if (!cause)
        return;
    const std::string events = counted(cause->events.size(), eventNoun(result->snapshot->log));
    const QString opens = cause->events.empty() ? tr("The evidence") : tr("The %1 behind it").arg(qs(events));
    events_->setText(showsEvidence ? trend_->accessibleName() : opens);
}

} // namespace tideline::ui
