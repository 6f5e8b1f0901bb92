#pragma once

#include "core/analysis/compare/policy_comparison.h"
#include "core/analysis/compare/scorecard.h"
#include "core/settings/scenario.h"

namespace tideline {

class Table;

/// What is set side by side.
enum class ComparisonAxis : std::uint8_t { Policies, Publishing, Engines, Pipelines };
constexpr auto namesOf(ComparisonAxis) {
    return std::to_array<std::string_view>({"policies", "publishing", "engines", "pipelines"});
}

/// A scenario's own pipelines if it has several, or else the policies.
inline ComparisonAxis defaultAxis(const Scenario& scenario) {
    return scenario.pipelines.size() > 1 ? ComparisonAxis::Pipelines : ComparisonAxis::Policies;
}

/// One of the alternatives, replayed. It keeps what is needed to find a moment in it, and not the replay.
struct ComparedOption {
    /// Its name is the option's.
    PipelineSettings pipeline;
    /// Whether it is the pipeline that the comparison started from.
    bool chosen = false;
    std::shared_ptr<const EventLog> log;
    std::shared_ptr<const WatermarkedLog> watermarked;
    FigureSelection selection;
    Scorecard score;
    /// As its consumer holds it.
    StepSeries held;
    /// The second output of `dual`.
    std::optional<StepSeries> finals;
    /// The settled value of the windows that are due, which is what `held` should be at the same moment.
    StepSeries due;
    /// What the repair channel's events so far would add. Only an option that diverts any has it.
    std::optional<StepSeries> channel;
    /// What `held` and `finals` lack of the windows that are due. Only a long log has them: its totals look alike.
    std::optional<StepSeries> missing;
    std::optional<StepSeries> missingFromFinals;
    /// With `channel` applied: `missing` if there is that, or else `held`.
    std::optional<StepSeries> repaired;

    /// The same moment as `position` at `time` in another replay.
    Position matching(const Replay& other, Position position, Instant time) const;
};

struct OptionComparison {
    struct Unavailable {
        std::string name;
        std::string reason;
    };

    ComparisonAxis choice = ComparisonAxis::Policies;
    std::vector<ComparedOption> options;
    /// The alternatives that the engine cannot do.
    std::vector<Unavailable> unavailable;
    /// The grace of the alternatives that restate.
    Duration grace{};
    GraceSource graceSource = GraceSource::Set;
};

/// What a comparison starts from: one of the scenario's pipelines, replayed and settled.
struct Baseline {
    const Scenario& scenario;
    /// The scenario's source, open. It is read again for a pipeline that needs other columns or rows.
    std::shared_ptr<const Table> table;
    const Replay& replay;
    const Settled& settled;
};

/// Another pipeline follows the figure of the same name, or else its first; and the same key, if its log has it.
OptionComparison compareOptions(ComparisonAxis choice, const Baseline& baseline, const FigureSelection& selection,
                                const Progress& progress);

} // namespace tideline
