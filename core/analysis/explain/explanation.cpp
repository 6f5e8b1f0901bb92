#include "core/analysis/explain/explanation.h"

#include "core/analysis/consumer/materialized_view.h"
#include "core/analysis/explain/explain_cache.h"
#include "core/analysis/explain/explanation_builder.h"
#include "core/base/error.h"

#include <algorithm>

namespace tideline {
namespace {

/// Marks the keys that were sent anything between two positions.
std::vector<bool> keysTouched(const Replay& replay, Position from, Position to) {
    std::vector<bool> touched(replay.history.revisions.groups());
    for (const LedgerEntry& entry : entriesBetween(replay.ledger, from, to))
        touched[replay.history[entry.revision].key] = true;
    for (const RevisionId id : replay.recomputation.between(from, to))
        touched[replay.recomputation[id].key] = true;
    return touched;
}

/// Lists the windows in which what the consumer holds beyond whole windows, or lacks of them, changes between the
/// question's moments.
void listExcess(const Replay& replay, const Question& question, CauseKind kind, ExplanationBuilder& builder,
                const Progress& progress) {
    const FigureSelection& selection = question.selection;
    const std::vector<bool> keys = question.to ? keysTouched(replay, question.from, *question.to) : std::vector<bool>();
    // Panes that add up to their window show which of them are lost.
    const bool byPanes = kind == CauseKind::Overwritten && addsUpByEvent(replay.figures, selection);
    const std::optional<Consumer> lossless = byPanes ? std::optional(Consumer::Append) : std::nullopt;
    /// How many more times a result counts at the second moment.
    struct Uses {
        int asPane = 0;
        int whole = 0;
    };
    std::vector<Uses> uses(replay.history.revisions.items.size() + replay.recomputation.corrections.size());
    const auto count = [&](Position position, int sign) {
        for (const auto& [consumer, times] : {std::pair(std::optional(question.consumer), sign), {lossless, -sign}}) {
            for (const RevisionId id : resultsCountedAt(replay, selection, consumer, position, keys, progress))
                (consumer && isServedAsPane(replay, id) ? uses[id].asPane : uses[id].whole) += times;
        }
    };
    count(question.from, -1);
    if (question.to)
        count(*question.to, 1);
    for (RevisionId id = 0; id < uses.size(); ++id) {
        if (uses[id].asPane == 0 && uses[id].whole == 0)
            continue;
        const EmittedResult result = emittedResultOf(replay, id);
        const auto valueOf = [&](std::span<const Accumulator> accumulators, int times) {
            const Decimal own = ownValue(replay.figures, selection, result.key, result.window, accumulators);
            return Decimal{own.units * times, own.scale};
        };
        const Decimal amount = valueOf(result.accumulators, uses[id].whole) +
                               (uses[id].asPane == 0 ? Decimal{} : valueOf(replay.history.paneOf(id), uses[id].asPane));
        if (amount.units != 0)
            builder.list(kind, {result.key, result.window, amount,
                                replay.recomputation.holds(id) ? std::nullopt : std::optional(id)});
    }
}

std::shared_ptr<const ExplanationBuilder> settlingOf(ExplainCache& cache, const FigureSelection& selection, Depth depth,
                                                     const Progress& progress) {
    const Replay& replay = cache.replay;
    // Open windows take a second replay, which is not worth making twice.
    const bool isFlushed = replay.history.open.items.empty();
    depth = isFlushed ? depth : Depth::Evidence;
    return cache.settling.get({selection, depth}, [&] {
        ExplanationBuilder causes(depth);
        if (isFlushed) {
            addSettlingCauses(cache, selection, causes, progress);
            return causes;
        }
        PipelineSettings pipeline = replay.pipeline;
        pipeline.atEnd = AtEnd::Flush;
        Replay whole = tideline::replay(replay.log, pipeline, progress, AddedEvents::Keep);
        whole.recomputation = recompute(whole, replay.end(), progress);
        ExplainCache ofWhole{whole, cache.settled};
        addLedgerCauses(ofWhole, selection, replay.end(), whole.end(), causes, progress, CauseKind::Unpublished);
        addSettlingCauses(ofWhole, selection, causes, progress);
        return causes;
    });
}

} // namespace

Explanation explain(ExplainCache& cache, const Question& question, const Progress& progress, Depth depth) {
    const Replay& replay = cache.replay;
    const FigureSelection& selection = question.selection;
    const Position to = question.to.value_or(replay.end());
    if (to < question.from)
        throw Error("the second moment is before the first; swap them");
    if (!replay.incidents().empty() && replay.incidents().front().position <= to)
        return explainWithIncidents(cache, question, progress, depth);
    const auto heldAt = [&](std::optional<Consumer> consumer, Position position) {
        return cache.heldAt(consumer, selection, position, progress);
    };
    Explanation explanation{heldAt(question.consumer, question.from)};
    ExplanationBuilder builder(depth);
    if (question.to) {
        explanation.after = heldAt(question.consumer, to);
    } else {
        builder.append(*settlingOf(cache, selection, depth, progress), 1);
        explanation.after = cache.settledAs(selection);
    }
    addLedgerCauses(cache, selection, question.from, to, builder, progress);
    if (const bool discards = replay.pipeline.discards(); discards || question.consumer != Consumer::Retract) {
        const auto excessAt = [&](Position position, const std::optional<Decimal>& held) {
            const auto whole = heldAt(discards ? std::nullopt : std::optional(Consumer::Retract), position);
            return held.value_or(Decimal{}) - whole.value_or(Decimal{});
        };
        const CauseKind kind =
            discards && question.consumer != Consumer::Append ? CauseKind::Overwritten : CauseKind::DoubleCounted;
        // In the settled answer nothing is counted twice, or lost.
        const Decimal excess =
            (question.to ? excessAt(to, explanation.after) : Decimal{}) - excessAt(question.from, explanation.before);
        builder.addAmount(kind, excess);
        if (depth == Depth::Evidence && excess.units != 0)
            listExcess(replay, question, kind, builder, progress);
    }
    explanation.causes = builder.finish(replay, selection);
    return explanation;
}

std::optional<Decimal> worthOf(const Replay& replay, const FigureSelection& selection, Row row) {
    const int sign = replay.log->signOf(row);
    const Figure* figure = figureOf(replay.figures, selection);
    if (figure && !figure->counts(row))
        return std::nullopt;
    // In a ratio of amounts, as in a mean, an event is worth what it brings to the numerator.
    const Figure* amounts = figure ? &figure->terms().front() : nullptr;
    if (!amounts || amounts->traits().input != FigureInput::Number)
        return Decimal{sign};
    return Decimal{amounts->counts(row) ? amounts->accumulatorOf(row).amount * sign : 0, amounts->scale()};
}

std::optional<Decimal> worthOf(const Replay& replay, const FigureSelection& selection, Row row, const Cause& cause) {
    const std::optional<Decimal> own = worthOf(replay, selection, row);
    const Row first{row.index - 1};
    return own && std::ranges::binary_search(cause.firstHalves, first)
               ? *own + worthOf(replay, selection, first).value_or(Decimal{})
               : own;
}

Decimal magnitudeOf(Decimal amount) {
    return {amount.units < 0 ? -amount.units : amount.units, amount.scale};
}

} // namespace tideline
