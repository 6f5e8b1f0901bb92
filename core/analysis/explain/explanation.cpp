#include "core/analysis/explain/explanation.h"

#include "core/analysis/consumer/materialized_view.h"
#include "core/analysis/explain/explain_cache.h"
#include "core/analysis/explain/explanation_builder.h"
#include "core/base/error.h"

#include <algorithm>

namespace tideline {
namespace {

/// The selection's keys that published or retracted anything between the question's moments, ascending.
std::vector<KeyId> keysTouched(const Replay& replay, const Question& question) {
    std::vector<bool> touched(replay.history.revisions.groups(), !question.to);
    for (const LedgerEntry& entry : entriesBetween(replay.ledger, question.from, question.to.value_or(question.from)))
        touched[replay.history[entry.revision].key] = true;
    std::vector<KeyId> keys;
    for (auto [key, end] = question.selection.keysAmong(touched.size()); key < end; ++key) {
        if (touched[key])
            keys.push_back(key);
    }
    return keys;
}

/// Adds `sign` for each of a key's revisions that the consumer holds beyond a `retract` consumer, and takes it away
/// for each that it lacks.
void countExcess(std::span<const Revision> revisions, const Question& question, Position position, int sign,
                 std::vector<int>& change) {
    std::map<Instant, std::size_t> upserted;
    for (std::size_t i = 0; i < revisions.size(); ++i) {
        const Revision& revision = revisions[i];
        if (revision.published > position || revision.outcome == Outcome::Empty ||
            !question.selection.selects(revision.key, revision.window))
            continue;
        const Outcome outcome = revision.outcomeAt(position);
        change[i] += outcome == Outcome::Restated || outcome == Outcome::Retracted ? sign : 0;
        if (question.consumer != Consumer::Upsert)
            continue;
        if (const auto [row, isNew] = upserted.try_emplace(revision.window.start, i); !isNew)
            change[std::exchange(row->second, i)] -= sign;
    }
}

/// Lists the windows that a consumer holds beyond a `retract` consumer, or lacks, at one of two positions but not both.
void listDoubleCounted(const Replay& replay, const Question& question, ExplanationBuilder& builder) {
    const RevisionHistory& history = replay.history;
    std::vector<int> change;
    for (const KeyId key : keysTouched(replay, question)) {
        const std::span<const Revision> revisions = history.revisions[key];
        change.assign(revisions.size(), 0);
        countExcess(revisions, question, question.from, -1, change);
        if (question.to)
            countExcess(revisions, question, *question.to, 1, change);
        for (std::size_t i = 0; i < revisions.size(); ++i) {
            if (change[i] == 0)
                continue;
            const RevisionId id = history.idOf(revisions[i]);
            const Span window = revisions[i].window;
            const Decimal own = ownValue(replay.figures, question.selection, key, window, history.accumulatorsOf(id));
            builder.list(CauseKind::DoubleCounted, {key, window, {own.units * change[i], own.scale}, id});
        }
    }
}

/// Lists the discarding panes that a later one took the place of between the two moments, or that are then given back.
void listOverwritten(const Replay& replay, const Question& question, ExplanationBuilder& builder) {
    const RevisionHistory& history = replay.history;
    for (const KeyId key : keysTouched(replay, question)) {
        for (const Revision& revision : history.revisions[key]) {
            const bool overwritten = revision.outcome == Outcome::Restated ||
                                     (revision.outcome == Outcome::Retracted && question.consumer == Consumer::Upsert &&
                                      history[revision.successor].window.start == revision.window.start);
            const int sign = static_cast<int>(revision.closed <= question.from) -
                             static_cast<int>(question.to && revision.closed <= *question.to);
            if (!overwritten || sign == 0 || !question.selection.selects(key, revision.window))
                continue;
            const RevisionId id = history.idOf(revision);
            const Decimal own = ownValue(replay.figures, question.selection, key, revision.window, history.paneOf(id));
            builder.list(CauseKind::Overwritten, {key, revision.window, {own.units * sign, own.scale}, id});
        }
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
        const bool overwrites = discards && question.consumer != Consumer::Append;
        // In the settled answer nothing is counted twice, or lost.
        builder.addAmount(overwrites ? CauseKind::Overwritten : CauseKind::DoubleCounted,
                          (question.to ? excessAt(to, explanation.after) : Decimal{}) -
                              excessAt(question.from, explanation.before));
        if (depth == Depth::Evidence && overwrites)
            listOverwritten(replay, question, builder);
        else if (depth == Depth::Evidence && !discards)
            listDoubleCounted(replay, question, builder);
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
