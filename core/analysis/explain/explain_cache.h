#pragma once

#include "core/analysis/consumer/materialized_view.h"
#include "core/analysis/consumer/series.h"
#include "core/analysis/consumer/shortfall.h"
#include "core/analysis/explain/evidence.h"
#include "core/analysis/explain/explanation_builder.h"
#include "core/analysis/explain/pattern.h"
#include "core/base/parallel/memo.h"
#include "core/base/parallel/parallel.h"

namespace tideline {

struct EarlierJob;
struct SettledReadings;

/// What questions about one replay share, worked out for the first that needs it.
struct ExplainCache {
    struct SettledFacts {
        std::size_t repeatedIds = 0;
        std::size_t straddling = 0;
    };

    /// Each cause's amount since the start.
    using CauseTotals = std::array<StepSeries, namesOf(CauseKind{}).size()>;

    ExplainCache(const Replay& ofReplay, const Settled& itsSettled) : replay(ofReplay), settled(itsSettled) {}

    std::shared_ptr<const StepSeries> heldBy(std::optional<Consumer> consumer, const FigureSelection& selection,
                                             const Progress& progress) {
        return held.get({selection, consumer}, [&] { return heldSeries(replay, selection, consumer, progress); });
    }
    /// One value of that series, which for a count or a sum need not be made.
    std::optional<Decimal> heldAt(std::optional<Consumer> consumer, const FigureSelection& selection, Position position,
                                  const Progress& progress);
    std::optional<Decimal> settledAs(const FigureSelection& selection) {
        return *settledValues.get(selection, [&] { return settledValue(settled, selection); });
    }
    std::shared_ptr<const AddedRows> addedFor(std::optional<KeyId> key, const Progress& progress) {
        return replay.added ? replay.added : added.get(key, [&] { return addedEvents(replay, key, progress); });
    }

    const Replay& replay;
    const Settled& settled;
    MemoCache<std::optional<KeyId>, AddedRows> added{2};
    /// A ratio, its two parts and three consumers.
    MemoCache<std::pair<FigureSelection, std::optional<Consumer>>, StepSeries> held{7};
    MemoCache<FigureSelection, CauseTotals> causeTotals{2};
    /// From the replay's end to the settled answer.
    MemoCache<std::pair<FigureSelection, Depth>, ExplanationBuilder> settling{4};
    MemoCache<FigureSelection, std::optional<Decimal>> settledValues{3};
    MemoCache<FigureSelection, SettledFacts> settledFacts{3};
    MemoCache<std::pair<FigureSelection, bool>, SettledReadings> readings{3};
    /// By how many of the incidents it has.
    MemoCache<std::size_t, std::shared_ptr<EarlierJob>> earlierJobs{4};
    MemoCache<FigureSelection, StepSeries> arrived{1};
    MemoCache<FigureSelection, Population> populations{1};
    MemoCache<std::pair<FigureSelection, Position>, ChangeOutlook> outlooks{3};
};

/// Throws Error if `to` is before `from`.
Explanation explain(ExplainCache& cache, const Question& question, const Progress& progress,
                    Depth depth = Depth::Evidence);

/// A count or a sum changes by the same whatever else is held, so each key can be read by itself.
bool addsUpByKey(const Replay& replay, const FigureSelection& selection);

/// Gives the selection's keys to `read`, some at a time on any thread, and takes its steps in the keys' order.
void forEachKeyRange(const Replay& replay, const FigureSelection& selection, std::string_view stage,
                     const Progress& progress,
                     const std::function<OrderedStep(KeyId first, KeyId end, double done)>& read);

/// The results that count in what `consumer` holds of the selection at that position. Without a
/// consumer they are whole windows. `keys`, unless it is empty, marks the only keys that are wanted.
std::vector<RevisionId> resultsCountedAt(const Replay& replay, const FigureSelection& selection,
                                         std::optional<Consumer> consumer, Position position,
                                         const std::vector<bool>& keys, const Progress& progress);

/// Books what a `retract` consumer reads between two positions. With `only`, the ledger's part goes under that cause.
void addLedgerCauses(ExplainCache& cache, const FigureSelection& selection, Position from, Position to,
                     ExplanationBuilder& builder, const Progress& progress, std::optional<CauseKind> only = {});

/// Books the way from the end of a replay that has published all it took, to the settled answer: each cause is the
/// change from recomputing with it corrected.
void addSettlingCauses(ExplainCache& cache, const FigureSelection& selection, ExplanationBuilder& builder,
                       const Progress& progress);

/// For a question that reaches beyond an incident. The usual causes are those of the job as it would have run with no
/// incident. To these each incident adds the difference that it made, given those before it.
Explanation explainWithIncidents(ExplainCache& cache, const Question& question, const Progress& progress, Depth depth);

} // namespace tideline
