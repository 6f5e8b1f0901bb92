#pragma once

#include "core/analysis/tune/gap_analysis.h"
#include "core/report/text/sweep_text.h"
#include "ui/state/workspace.h"

namespace tideline::ui {

/// Keeps the sweep, the rehearsals and the gap analysis of the document's log up to date, in the background.
class TuneController : public QObject {
    Q_OBJECT
public:
    enum class Topic : std::uint8_t { Waits, Gap };

    explicit TuneController(Workspace& workspace);

    /// Only what someone looks at is worked out.
    void setTopic(std::optional<Topic> topic);
    /// Works out what is missing, also after a cancel.
    void refresh();
    void cancel();

    void setSteps(std::vector<Duration> SweepPlan::*axis, const std::vector<Duration>& steps);
    /// Edits the scenario, which saves it.
    void editTarget(const std::function<void(Target&)>& change);
    SweepPlan plan() const;
    const Target& target() const { return document_.scenario().target; }

    /// Null unless it belongs to the document's snapshot.
    const std::shared_ptr<const SweepNarrator>& sweep() const { return words_; }
    const Rehearsals* rehearsals() const { return words_ ? words_->rehearsals.get() : nullptr; }
    /// While the next is being made, the one before stays if the log is the same.
    const std::shared_ptr<const GapAnalysis>& gap() const { return gap_; }
    /// Why the topic has no result and none is coming.
    const QString& problem() const { return problem_; }
    JobRunner& jobs() { return jobs_; }

    /// These edit the pipeline, as one step of undo.
    void applyCell(std::size_t cell);
    void applyGap(Duration gap);
    /// Puts that rehearsal into the scenario and plays its worst moment. Coming back undoes the edit.
    void playRehearsal(std::size_t rehearsal, Limit limit);
    void play(const std::optional<WorstMoment>& moment);

Q_SIGNALS:
    void changed();

private:
    void followSnapshot(bool sameRows, bool fresh);
    void followTarget();

    Workspace& workspace_;
    Document& document_;
    std::optional<Topic> topic_;
    SweepPlan steps_;
    /// The one that the sweep, or the job under way, is for.
    Target sweptFor_;
    std::shared_ptr<const SweepNarrator> words_;
    std::shared_ptr<const GapAnalysis> gap_;
    bool gapIsCurrent_ = false;
    std::optional<WorstMoment> wanted_;
    /// The scenario is still as playRehearsal() left it.
    bool rehearsing_ = false;
    QString problem_;
    JobRunner jobs_;
};

} // namespace tideline::ui
