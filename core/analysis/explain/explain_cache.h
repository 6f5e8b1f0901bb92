#pragma once

#include "core/analysis/consumer/materialized_view.h"
#include "core/analysis/consumer/series.h"
#include "core/analysis/explain/evidence.h"
#include "core/analysis/explain/explanation_builder.h"
#include "core/analysis/explain/pattern.h"
#include "core/base/parallel/memo.h"

namespace tideline {

struct EarlierJob;
struct SettledReadings;

/// What questions about one replay share, worked out for the first that needs it. With it, a further question about
/// the same selection costs only as much as happened between its two moments.
struct ExplainCache {
    /// From the replay's end to the settled answer.
    struct Settling {
        ExplanationBuilder causes;
        std::optional<Decimal> value;
    };

    struct SettledFacts {
        std::optional<Decimal> value;
        std::size_t repeatedIds = 0;
        std::size_t straddling = 0;
    };

    ExplainCache(const Replay& ofReplay, const Settled& itsSettled) : replay(ofReplay), settled(itsSettled) {}

    std::shared_ptr<const StepSeries> heldBy(Consumer consumer, const FigureSelection& selection,
                                             const Progress& progress) {
        return held.get({selection, consumer}, [&] { return heldSeries(replay, selection, consumer, progress); });
    }
    std::shared_ptr<const AddedRows> addedFor(std::optional<KeyId> key, const Progress& progress) {
        return replay.added ? replay.added : added.get(key, [&] { return addedEvents(replay, key, progress); });
    }

    const Replay& replay;
    const Settled& settled;
    MemoCache<std::optional<KeyId>, AddedRows> added{2};
    /// A ratio, its two parts and three consumers.
    MemoCache<std::pair<FigureSelection, Consumer>, StepSeries> held{7};
    MemoCache<FigureSelection, Settling> settling{3};
    MemoCache<FigureSelection, SettledFacts> settledFacts{3};
    MemoCache<std::pair<FigureSelection, bool>, SettledReadings> readings{3};
    /// By how many of the incidents it has.
    MemoCache<std::size_t, std::shared_ptr<EarlierJob>> earlierJobs{4};
    MemoCache<FigureSelection, StepSeries> arrived{1};
    MemoCache<FigureSelection, Population> populations{1};
    MemoCache<std::pair<FigureSelection, Position>, ChangeOutlook> outlooks{3};
};

Explanation explain(ExplainCache& cache, const Question& question, const Progress& progress);

/// For a question that reaches beyond an incident. The usual causes are those of the job as it would have run with no
/// incident. To these each incident adds the difference that it made, given those before it.
Explanation explainWithIncidents(ExplainCache& cache, const Question& question, const Progress& progress);

} // namespace tideline
