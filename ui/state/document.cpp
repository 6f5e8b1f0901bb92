#include "ui/state/document.h"

#include "core/query/complaint.h"
#include "core/query/user_input.h"
#include "core/settings/setting_table.h"
#include "core/source/load/log_reader.h"
#include "core/store/scenario_file.h"
#include "ui/widgets/qt_text.h"

#include <QFileInfo>

namespace tideline::ui {

Document::Document() {
    connect(&replays_, &ReplayRunner::previewChanged, this, &Document::previewChanged);
    connect(&inspector_, &Inspector::finished, this, &Document::inspectionChanged);
    connect(&inspector_, &Inspector::failed, this, &Document::setProblem);
    connect(this, &Document::scenarioChanged, this, [this] {
        inputs_ = {protectInputsOf(draft_.scenario), {{path_.toStdString()}, InputKind::Scenario}};
    });
}

void Document::open(const OpenRequest& opening) {
    const auto show = [this, opening](const Replayed& replayed) {
        shown_ = draft_ = {withStopsHeld(opening.scenario, replayed.snapshot->replay), opening.pipeline};
        history_ = {};
        path_ = opening.path;
        savedText_ = opening.modified ? "" : draft_.text();
        viewFilter_ = {};
        question_.reset();
        adopt(replayed, true);
        Q_EMIT scenarioChanged();
    };
    replays_.start({opening.scenario, opening.pipeline, opening.table, {opening.sibling}}, show,
                   [this, opening](const QString& message) {
                       if (snapshot_)
                           refresh(); // an edit may have been waiting for its replay
                       Q_EMIT openFailed(opening, message);
                   });
}

void Document::present(const Scenario& scenario, std::size_t pipeline, std::shared_ptr<const ReplaySnapshot> snapshot,
                       std::shared_ptr<const PolicyComparison> comparison) {
    shown_ = draft_ = {scenario, pipeline};
    snapshot_ = std::move(snapshot);
    comparison_ = std::move(comparison);
    Q_EMIT snapshotChanged(false, true);
    Q_EMIT comparisonChanged();
}

void Document::reload() {
    if (snapshot_)
        refresh(true);
}

void Document::save(const QString& path) {
    Scenario scenario = draft_.scenario;
    if (snapshot_ && sameSettings(snapshot_->origin.source, scenario.source))
        scenario.source = withGuessesFixed(scenario.source, snapshot_->log);
    if (question_)
        scenario.complaint = withQuestion(scenario.complaint, *question_);
    saveScenario(scenario, path.toStdString());
    draft_.trialOf.reset(); // what is saved is meant to stay
    path_ = path;
    savedText_ = draft_.text();
    Q_EMIT scenarioChanged();
}

QString Document::title() const {
    if (!scenario().title.empty())
        return qs(scenario().title);
    const std::vector<std::string>& paths = scenario().source.paths;
    if (!path_.isEmpty() || paths.empty())
        return QFileInfo(path_).fileName().remove(qs(scenarioSuffix));
    const QString first =
        paths.front() == "-" ? tr("Standard input") : qs(paths.front()).section('/', -1, -1, QString::SectionSkipEmpty);
    return paths.size() == 1 ? first : tr("%1 and %2 more").arg(first).arg(paths.size() - 1);
}

bool Document::modified() const {
    return snapshot_ && savedText_ != draft_.text();
}

void Document::edit(const SourceSettings& source, PipelineSettings pipeline, UndoStep step) {
    // Restate needs a grace; the one that its chart already uses keeps the numbers as they were.
    if (snapshot_ && pipeline.policy == Policy::Restate && !pipeline.grace)
        pipeline.grace =
            snapshot_->chartedGrace.first > Duration::zero() ? snapshot_->chartedGrace.first : pipeline.window.size;
    change(draft_.withSettings(source, std::move(pipeline)), step);
}

void Document::change(Draft draft, UndoStep step) {
    if (!snapshot_ || draft.text() == draft_.text())
        return;
    history_.record(draft_, step);
    draft_ = std::move(draft);
    showChange();
}

void Document::choosePipeline(std::size_t index) {
    draft_.pipeline = index;
    showChange();
}

void Document::undo() {
    if (history_.undo(draft_))
        showChange();
}

void Document::redo() {
    if (history_.redo(draft_))
        showChange();
}

void Document::showChange() {
    refresh();
    Q_EMIT scenarioChanged();
}

void Document::show(const ViewFilter& viewFilter) {
    viewFilter_ = viewFilter;
    if (snapshot_)
        refresh();
}

void Document::cancel() {
    jobs().cancel();
    if (!snapshot_)
        return;
    if (draft_.text() != shown_.text())
        history_.offerRedo(draft_);
    draft_ = shown_;
    stopped_ = !comparison_->whole();
    setProblem({});
    Q_EMIT scenarioChanged();
    Q_EMIT comparisonChanged();
    if (!stopped_)
        carryOn();
}

void Document::refresh(bool reread) {
    const auto show = [this, draft = draft_](const Replayed& replayed) {
        shown_ = draft;
        adopt(replayed, false);
    };
    replays_.start({draft_.scenario,
                    draft_.pipeline,
                    reread ? OpenTable{} : snapshot_->origin,
                    {snapshot_, comparison_},
                    viewFilter_},
                   show, [this](const QString& message) { setProblem(message); });
}

void Document::adopt(const Replayed& replayed, bool fresh) {
    // The views still point into the earlier snapshot until they have been told.
    const std::shared_ptr<const ReplaySnapshot> earlier = std::exchange(snapshot_, replayed.snapshot);
    comparison_ = replayed.comparison;
    stopped_ = false;
    setProblem({});
    if (snapshot_ != earlier) {
        const bool sameRows = earlier && &earlier->log == &snapshot_->log;
        inspector_.reset(sameRows);
        Q_EMIT snapshotChanged(sameRows, fresh);
        Q_EMIT inspectionChanged();
    }
    Q_EMIT comparisonChanged();
    carryOn();
}

void Document::carryOn() {
    if (comparison_->whole())
        inspector_.start(snapshot_);
    else if (!jobs().busy()) // whatever a view has started in reply ends with the whole comparison too
        refresh();
}

void Document::setProblem(const QString& problem) {
    if (std::exchange(problem_, problem) != problem)
        Q_EMIT problemChanged();
}

} // namespace tideline::ui
