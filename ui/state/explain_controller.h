#pragma once

#include "core/analysis/match/inquiry.h"
#include "core/report/text/answer_text.h"
#include "ui/state/match_controller.h"

#include <QTimer>

namespace tideline::ui {

/// The question of the Explain page's form, as it was typed.
struct ExplainInput {
    /// With no value seen, an empty first moment is the playhead.
    QString from;
    QString to = "end";
    QString saw;
    bool operator==(const ExplainInput&) const = default;
};

/// Answers the Explain page's question in the background.
class ExplainController : public QObject {
    Q_OBJECT
public:
    /// It keeps its snapshot alive, so that it stays whole while the next one is being made.
    struct Result {
        std::shared_ptr<const ReplaySnapshot> snapshot;
        Inquiry inquiry;
        /// The figure as the replay published it, and as its events arrived.
        std::shared_ptr<const StepSeries> held;
        std::shared_ptr<const StepSeries> arrived;

        const ExplainResult& answer() const { return inquiry.answer; }
        ExplainNarrator words() const { return {answer(), snapshot->replay, snapshot->times}; }
    };

    explicit ExplainController(Workspace& workspace);

    /// Nothing is worked out while nobody looks.
    void setActive(bool active);
    /// Asks about the document's figure, key and period from now on.
    void ask(const ExplainInput& asked);
    const ExplainInput& asked() const { return asked_; }
    /// Keeps the question, whatever the document shows from now on.
    void leaveForm();
    bool isListed() const { return mode_ == Mode::Listed; }
    bool usesForm() const { return mode_ == Mode::Form; }
    bool followsPlayhead() const { return usesForm() && asked_.from.isEmpty() && asked_.saw.isEmpty(); }

    void choose(const Complaint& question);
    /// For the document's snapshot and exports.
    void choose(const ExplainRequest& listed);
    /// Takes over its settings too.
    void choose(const NumberOrigin& origin);
    /// Goes back to the biggest change between the exports, a row that differs, or the replay's biggest change.
    void chooseFirst();
    /// The column that the evidence is grouped by, which the reply and the scenario keep.
    void setGroupBy(const std::string& column);
    const std::string& groupBy() const { return question_.groupBy; }

    /// The question as it stands. Throws Error.
    ExplainRequest explainRequest() const;
    /// Null when there is a problem, or no answer for this snapshot yet.
    const std::shared_ptr<const Result>& result() const { return result_; }
    const QString& problem() const { return problem_; }
    bool busy() const { return jobs_.busy() || rest_.isActive() || matches.busy(); }
    JobRunner& jobs() { return jobs_; }
    void cancel();

    MatchController matches;

Q_SIGNALS:
    void changed();
    /// For a long log it comes before changed(), with an answer that has no evidence yet.
    void amountsFound(const tideline::Inquiry& inquiry);

private:
    enum class Mode : std::uint8_t { First, Listed, Typed, Form };

    void start();
    void takeFirst();
    void finish(std::shared_ptr<const Result> result, const QString& problem);

    Workspace& workspace_;
    Mode mode_ = Mode::First;
    ExplainInput asked_;
    /// Unless the form is used.
    Complaint question_;
    std::optional<ExplainRequest> listed_;
    /// For the document's snapshot.
    std::shared_ptr<ExplainCache> cache_;
    bool active_ = false;
    int questions_ = 0;
    std::shared_ptr<const Result> result_;
    QString problem_;
    /// Lets a moving playhead start a new answer only now and then.
    QTimer rest_;
    JobRunner jobs_;
};

} // namespace tideline::ui
