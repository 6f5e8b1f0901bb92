#include "ui/state/tune_controller.h"

#include "core/settings/setting_table.h"
#include "core/settings/simulation.h"
#include "ui/widgets/qt_text.h"

#include <utility>

namespace tideline::ui {

TuneController::TuneController(Workspace& workspace) : workspace_(workspace), document_(workspace.document) {
    connect(&document_, &Document::snapshotChanged, this, &TuneController::followSnapshot);
    connect(&document_, &Document::scenarioChanged, this, &TuneController::followTarget);
}

void TuneController::followSnapshot(bool sameRows, bool fresh) {
    if (fresh)
        steps_ = {};
    const PipelineSettings& pipeline = document_.snapshot()->pipeline;
    // A sweep outlasts a click on one of its cells.
    const SweepCell any{.grace = std::chrono::seconds(1)};
    const bool holds = words_ && sameRows && words_->target == target() &&
                       sameSettings(withSetting(words_->sweep->pipeline, any), withSetting(pipeline, any));
    words_ = holds ? std::make_shared<const SweepNarrator>(words_->sweep, pipeline) : nullptr;
    if (words_ && !words_->inForce)
        words_.reset();
    play(std::exchange(wanted_, std::nullopt));
    gapIsCurrent_ = false;
    if (!sameRows)
        gap_.reset();
    refresh();
}

void TuneController::followTarget() {
    rehearsing_ = false;
    if (sweptFor_ == target())
        return;
    words_.reset();
    refresh();
}

void TuneController::setTopic(std::optional<Topic> topic) {
    if (std::exchange(topic_, topic) == topic)
        return;
    if (topic && std::exchange(rehearsing_, false)) {
        workspace_.playback.pause();
        document_.undo();
    }
    refresh();
}

void TuneController::refresh() {
    jobs_.cancel();
    problem_.clear();
    sweptFor_ = target();
    const std::shared_ptr<const ReplaySnapshot> snapshot = document_.sharedSnapshot();
    const auto fail = [this](const QString& message) {
        problem_ = qs(capitalised(message.toStdString())) + ".";
        Q_EMIT changed();
    };
    if (snapshot && topic_ == Topic::Waits && !rehearsals()) {
        const auto job = [this, snapshot, wanted = plan(), goal = target(),
                          known = words_ ? words_->sweep : nullptr](const Progress& progress) -> JobRunner::Delivery {
            const std::shared_ptr<const EventLog>& log = snapshot->replay.log;
            const auto words = std::make_shared<SweepNarrator>(
                known ? known
                      : std::make_shared<const Sweep>(tideline::sweep(log, snapshot->pipeline, wanted, goal, progress)),
                snapshot->pipeline);
            words->rehearsals = std::make_shared<const Rehearsals>(
                rehearse(log, withSetting(snapshot->pipeline, words->chosen()), goal, progress));
            return [this, words] {
                words_ = words;
                Q_EMIT changed();
            };
        };
        jobs_.start(job, fail);
    }
    if (snapshot && topic_ == Topic::Gap && !gapIsCurrent_) {
        const auto job = [this, snapshot](const Progress& progress) -> JobRunner::Delivery {
            return [this, found = std::make_shared<const GapAnalysis>(
                              analyseGap(snapshot->log, snapshot->pipeline, progress))] {
                gap_ = found;
                gapIsCurrent_ = true;
                Q_EMIT changed();
            };
        };
        jobs_.start(job, fail);
    }
    Q_EMIT changed();
}

void TuneController::cancel() {
    jobs_.cancel();
    problem_ = tr("Cancelled.");
    Q_EMIT changed();
}

SweepPlan TuneController::plan() const {
    return {tunedFigure(document_.snapshot()->pipeline, target()), steps_.delays, steps_.graces};
}

void TuneController::setSteps(std::vector<Duration> SweepPlan::*axis, const std::vector<Duration>& steps) {
    if (std::exchange(steps_.*axis, steps) == steps)
        return;
    words_.reset();
    refresh();
}

void TuneController::editTarget(const std::function<void(Target&)>& change) {
    Scenario scenario = document_.scenario();
    change(scenario.target);
    document_.editScenario(scenario);
}

void TuneController::applyCell(std::size_t cell) {
    if (!words_ || cell >= words_->sweep->cells.size())
        return;
    document_.edit(document_.scenario().source, withSetting(document_.pipeline(), words_->sweep->cells[cell]));
}

void TuneController::playRehearsal(std::size_t rehearsal, Limit limit) {
    const Rehearsal* row = rehearsals() ? &rehearsals()->rows.at(rehearsal) : nullptr;
    if (!row || !row->cell || !row->cell->of(limit).worst)
        return;
    if (row->trouble.empty() && words_->inForce == &words_->chosen()) {
        play(row->cell->of(limit).worst);
        return;
    }
    SourceSettings source = document_.scenario().source;
    PipelineSettings pipeline = rehearsals()->pipeline;
    addTrouble(row->trouble, source, pipeline);
    wanted_ = row->cell->of(limit).worst;
    Q_EMIT workspace_.pageWanted(Page::Replay, {});
    document_.edit(source, pipeline);
    rehearsing_ = true;
    Q_EMIT workspace_.remark(tr("A rehearsal, until you go back to Tune."));
}

void TuneController::play(const std::optional<WorstMoment>& moment) {
    if (!moment)
        return;
    Q_EMIT workspace_.pageWanted(Page::Replay, {});
    workspace_.layout.showEvents();
    workspace_.playhead.seek(moment->at - 2 * workspace_.playback.pace(), PlayheadMove::Jump);
    if (const std::optional<KeyId> key = document_.snapshot()->log.keys.find(moment->key);
        key && moment->window != Span{}) {
        workspace_.viewport.reveal(hullOf(moment->window, {moment->at, moment->at}));
        workspace_.selection.set(std::nullopt, WindowIdentity{*key, moment->window});
        Q_EMIT workspace_.keyWanted(*key);
    }
    workspace_.playback.pause();
    workspace_.playback.toggle(Direction::Forward);
}

void TuneController::applyGap(Duration gap) {
    document_.edit(document_.scenario().source, withGap(document_.pipeline(), gap));
}

} // namespace tideline::ui
