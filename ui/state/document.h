#pragma once

#include "core/base/protected_inputs.h"
#include "ui/state/draft.h"
#include "ui/state/inspector.h"
#include "ui/state/replay_runner.h"
#include "ui/state/undo_stack.h"

namespace tideline::ui {

/// A longer log is replayed when a drag ends, and not on the way.
inline constexpr std::uint32_t maxReplayedInADrag = 200'000;

/// A scenario to open.
struct OpenRequest {
    Scenario scenario;
    /// Empty unless it came from a scenario file.
    QString path;
    std::size_t pipeline = 0;
    /// It differs from its file, or holds choices that no file has.
    bool modified = false;
    /// Saves opening the input again.
    OpenTable table;
    /// Saves reading the log again, if it was read from that table.
    std::shared_ptr<const ReplaySnapshot> sibling;
};

/// The scenario being edited and the latest results for it. Results come from the background; until they do, and if
/// they fail, the earlier ones stay.
class Document : public QObject {
    Q_OBJECT
public:
    Document();

    void open(const OpenRequest& opening);
    /// Shows results that were made elsewhere, at once and without findings, for views that are only drawn.
    void present(const Scenario& scenario, std::size_t pipeline, std::shared_ptr<const ReplaySnapshot> snapshot,
                 std::shared_ptr<const PolicyComparison> comparison);
    /// Reads the input again.
    void reload();
    /// Throws Error.
    void save(const QString& path);

    const Scenario& scenario() const { return draft_.scenario; }
    std::size_t pipelineIndex() const { return draft_.pipeline; }
    const PipelineSettings& pipeline() const { return draft_.scenario.pipelines[draft_.pipeline]; }
    const QString& path() const { return path_; }
    QString title() const;
    bool modified() const;

    /// It may start a trial; see Draft.
    void edit(const SourceSettings& source, PipelineSettings pipeline, UndoStep step = UndoStep::New);
    std::optional<std::size_t> trialOf() const { return draft_.trialOf; }
    /// As one step of undo.
    void dropTrial() {
        if (trialOf())
            change(draft_.withoutTrial(), UndoStep::New);
    }
    /// Changes anything in the scenario, as one step of undo.
    void editScenario(const Scenario& scenario, UndoStep step = UndoStep::New) {
        change(draft_.withScenario(scenario), step);
    }
    void choosePipeline(std::size_t index);
    bool canUndo() const { return history_.canUndo(); }
    bool canRedo() const { return history_.canRedo(); }
    void undo();
    void redo();

    /// It is saved with the scenario, but asking is no edit.
    void setQuestion(const Complaint& asked) { question_ = asked; }

    const ViewFilter& viewFilter() const { return viewFilter_; }
    void show(const ViewFilter& viewFilter);

    /// Null until something has opened.
    const ReplaySnapshot* snapshot() const { return snapshot_.get(); }
    /// For a background job, which must keep it alive.
    const std::shared_ptr<const ReplaySnapshot>& sharedSnapshot() const { return snapshot_; }
    /// Belongs to snapshot(). For a long log it is not whole at first.
    const PolicyComparison* comparison() const { return comparison_.get(); }
    const std::shared_ptr<const PolicyComparison>& sharedComparison() const { return comparison_; }
    /// Null while it is being made.
    const Inspection* inspection() const { return inspector_.inspection(); }
    /// Why snapshot() does not show scenario(); empty when it does or soon will.
    const QString& problem() const { return problem_; }

    const std::optional<Preview>& preview() const { return replays_.preview(); }
    void setKeysInView(std::function<std::vector<KeyId>()> keys) { replays_.setKeysInView(std::move(keys)); }
    JobRunner& jobs() { return replays_.jobs(); }
    /// Stops the work under way and goes back to the settings on screen.
    void cancel();
    /// The comparison was cancelled before it was whole. The next change completes it.
    bool stopped() const { return !replays_.busy() && stopped_; }

Q_SIGNALS:
    void scenarioChanged();
    /// `sameRows`: the log is the one before, so rows and keys still mean the same. `fresh`: another document.
    void snapshotChanged(bool sameRows, bool fresh);
    void comparisonChanged();
    void inspectionChanged();
    void problemChanged();
    void previewChanged();
    void openFailed(const tideline::ui::OpenRequest& opening, const QString& message);

private:
    void change(Draft draft, UndoStep step);
    void showChange();
    void refresh(bool reread = false);
    void adopt(const Replayed& replayed, bool fresh);
    /// Starts what the snapshot on screen still lacks: the other policy, and then the findings.
    void carryOn();
    void setProblem(const QString& problem);

    Draft draft_;
    /// The one that snapshot_ was made from.
    Draft shown_;
    UndoStack<Draft> history_;
    QString path_;
    /// The scenario as it was opened or saved; empty if it never was.
    std::string savedText_;
    ViewFilter viewFilter_;
    std::optional<Complaint> question_;
    QString problem_;
    bool stopped_ = false;

    std::shared_ptr<const ReplaySnapshot> snapshot_;
    std::shared_ptr<const PolicyComparison> comparison_;
    std::vector<ProtectedInputs> inputs_;
    ReplayRunner replays_;
    Inspector inspector_;
};

} // namespace tideline::ui
