#include "ui/state/explain_controller.h"

#include "core/analysis/explain/explain_cache.h"
#include "core/base/parallel/parallel.h"
#include "core/query/complaint.h"
#include "core/query/user_input.h"
#include "core/report/format/words.h"
#include "ui/state/async_deleter.h"
#include "ui/widgets/qt_text.h"

namespace tideline::ui {

ExplainController::ExplainController(Workspace& workspace) : matches(workspace), workspace_(workspace) {
    rest_.setSingleShot(true);
    rest_.setInterval(80);
    connect(&rest_, &QTimer::timeout, this, &ExplainController::start);
    connect(&matches, &MatchController::changed, this, [this] {
        if (std::exchange(listed_, std::nullopt) && question_.figure.empty())
            mode_ = Mode::First;
        if (matches.result())
            start();
    });
    connect(&workspace.document, &Document::comparisonChanged, this, [this] {
        if (usesForm() || (!result_ && !jobs_.busy()))
            start();
    });
    connect(&workspace.document, &Document::snapshotChanged, this, [this](bool, bool fresh) {
        jobs_.cancel();
        cache_.reset();
        if (fresh) {
            listed_.reset();
            asked_ = {};
            question_ = workspace_.document.scenario().complaint;
            const bool isAsked = !question_.from.empty() || !question_.saw.empty() ||
                                 (!question_.figure.empty() && !workspace_.document.scenario().published.empty());
            mode_ = isAsked ? Mode::Typed : Mode::First;
        }
        finish(nullptr, {}); // its rows may no longer be the workspace's
    });
    connect(&workspace, &Workspace::positionChanged, this, [this] {
        if (active_ && followsPlayhead() && !rest_.isActive())
            rest_.start();
    });
}

void ExplainController::setActive(bool active) {
    active_ = active;
    matches.setActive(active);
    if (usesForm() || !result_)
        start();
}

void ExplainController::ask(const ExplainInput& asked) {
    mode_ = Mode::Form;
    asked_ = asked;
    listed_.reset();
    start();
}

void ExplainController::choose(const Complaint& question) {
    mode_ = Mode::Typed;
    question_ = question;
    listed_.reset();
    start();
}

void ExplainController::choose(const ExplainRequest& listed) {
    mode_ = Mode::Listed;
    question_ = {};
    listed_ = listed;
    start();
}

void ExplainController::leaveForm() {
    if (!result_ || result_->inquiry.isAdrift) {
        chooseFirst();
        return;
    }
    choose(withQuestion(question_, result_->inquiry, result_->snapshot->replay));
}

void ExplainController::choose(const NumberOrigin& origin) {
    const std::shared_ptr<const Result> answered = result_; // it holds the origin, and an edit may end it
    Complaint question{
        .figure = origin.figure, .key = origin.key.value_or(""), .saw = toString(answered->answer().saw.value())};
    if (origin.period != allTime)
        question.between = {isoTime(origin.period.start), isoTime(origin.period.end)};
    workspace_.document.edit(origin.source, origin.pipeline);
    // The number now has to outweigh the search that led to these settings.
    Scenario scenario = workspace_.document.scenario();
    scenario.complaint.searchBits = origin.searchBits;
    workspace_.document.editScenario(scenario, UndoStep::Same);
    choose(question);
}

void ExplainController::chooseFirst() {
    mode_ = Mode::First;
    start();
}

void ExplainController::setGroupBy(const std::string& column) {
    question_.groupBy = column;
    if (result_ && !question_.figure.empty())
        workspace_.document.setQuestion(question_);
}

void ExplainController::cancel() {
    jobs_.cancel();
    finish(nullptr, tr("The search was cancelled."));
}

void ExplainController::takeFirst() {
    const MatchController::Result& listed = *matches.result();
    const Replay& replay = listed.snapshot->replay;
    const std::vector<FigureChange>& changes = listed.changes.changes;
    const std::vector<ExportCell> differing =
        listed.match ? differingCells(*listed.match, 1) : std::vector<ExportCell>();
    question_ = {.groupBy = question_.groupBy};
    if (!differing.empty() && (changes.empty() || !listed.betweenExports))
        listed_ = requestFor(differing.front(), replay);
    else if (!changes.empty())
        listed_ = requestFor(changes.front());
    else
        listed_ = {{workspace_.document.comparison()->selection, replay.pipeline.consumer, {}, replay.end()}};
}

ExplainRequest ExplainController::explainRequest() const {
    const Replay& replay = workspace_.snapshot()->replay;
    if (listed_)
        return *listed_;
    const Complaint& saved = workspace_.document.scenario().complaint;
    if (!usesForm())
        return explainRequestOf(withQuestion(saved, question_), replay);
    const Instant near = workspace_.playhead.time();
    ExplainRequest request{
        {workspace_.document.comparison()->selection, replay.pipeline.consumer, workspace_.position()}};
    if (!asked_.saw.isEmpty())
        request.saw = parseAmount(asked_.saw.toStdString());
    request.searchBits = saved.searchBits;
    request.startsAtSighting = asked_.from.isEmpty() && request.saw;
    if (!asked_.from.isEmpty())
        setFirstMoment(request, asked_.from.toStdString(), replay, near);
    setSecondMoment(request, asked_.to.isEmpty() ? "end" : asked_.to.toStdString(), replay, near);
    return request;
}

void ExplainController::start() {
    Document& document = workspace_.document;
    const std::shared_ptr<const ReplaySnapshot> snapshot = document.sharedSnapshot();
    const bool needsList = mode_ == Mode::First || !document.scenario().published.empty();
    const bool isCurrent =
        snapshot && (usesForm() || !document.jobs().busy() || sameSettings(snapshot->pipeline, document.pipeline()));
    if (!active_ || !isCurrent || (needsList && !matches.result()))
        return;
    if (mode_ == Mode::First)
        takeFirst();
    const auto fail = [this](const QString& message) { finish(nullptr, qs(capitalised(message.toStdString())) + "."); };
    if (!cache_)
        cache_ = withAsyncDeleter(std::make_shared<ExplainCache>(snapshot->replay, snapshot->settled), TrimHeap::Yes);
    const std::shared_ptr<const PolicyComparison>& charted = document.sharedComparison();
    for (const Consumer consumer : {Consumer::Upsert, Consumer::Retract, Consumer::Append})
        cache_->held.put({charted->selection, consumer},
                         {charted, &charted->consumers[static_cast<std::size_t>(consumer)]});
    cache_->settledValues.put(charted->selection, {charted, &charted->settled});
    std::function<void(Inquiry)> showAmounts = [this, number = ++questions_](Inquiry amounts) {
        const auto unlessStale = [this, number, amounts = std::move(amounts)] {
            if (number == questions_ && jobs_.busy())
                Q_EMIT amountsFound(amounts);
        };
        QMetaObject::invokeMethod(this, unlessStale, Qt::QueuedConnection);
    };
    if (snapshot->log.size() < taskSize(200'000))
        showAmounts = nullptr; // they would only flicker
    try {
        const auto job = [this, showAmounts, snapshot, cache = cache_, request = explainRequest(),
                          match = matches.result() ? matches.result()->match
                                                   : nullptr](const Progress& progress) -> JobRunner::Delivery {
            Result result{snapshot, inquire(*cache, snapshot->asOf, request, match, {}, progress, showAmounts)};
            if (const Question& asked = result.answer().question; result.inquiry.isReplayed()) {
                result.held = cache->heldBy(asked.consumer, asked.selection, progress);
                result.arrived = cache->arrived.get(asked.selection, [&] {
                    return arrivedSeries(snapshot->replay, snapshot->settled, asked.selection,
                                         *result.inquiry.readings);
                });
            }
            return [this, shared = withAsyncDeleter(std::make_shared<const Result>(std::move(result)))] {
                finish(shared, {});
            };
        };
        jobs_.start(job, fail);
    } catch (const Error& error) {
        jobs_.cancel();
        if (mode_ == Mode::Listed)
            chooseFirst(); // other settings have other keys and figures
        else
            fail(messageOf(error));
    }
}

void ExplainController::finish(std::shared_ptr<const Result> result, const QString& problem) {
    result_ = std::move(result);
    problem_ = problem;
    if (result_ && result_->inquiry.isReplayed() && mode_ != Mode::First && !followsPlayhead()) {
        const ExplainResult& answer = result_->answer();
        question_ = withQuestion(question_, result_->inquiry, result_->snapshot->replay);
        if (answer.saw && (!usesForm() || asked_.from.isEmpty()))
            question_.from.clear();
        workspace_.document.setQuestion(question_);
    }
    Q_EMIT changed();
}

} // namespace tideline::ui
