#include "core/analysis/explain/explanation.h"

#include "core/analysis/consumer/materialized_view.h"
#include "core/analysis/explain/explain_cache.h"
#include "core/analysis/explain/explanation_builder.h"
#include "core/base/error.h"

#include <algorithm>

namespace tideline {
namespace {

/// Reads the ledger as a `retract` consumer and books each change between two positions under its cause.
class LedgerWalk {
public:
    LedgerWalk(ExplainCache& cache, const FigureSelection& selection, ExplanationBuilder& builder,
               const Progress& progress)
        : replay_(cache.replay), history_(replay_.history), selection_(selection), builder_(builder),
          progress_(progress), view_(replay_, selection, progress, cache.addedFor(selection.key, progress)) {}

    /// With `only`, everything goes under that one cause.
    void run(Position from, Position to, std::optional<CauseKind> only = std::nullopt) {
        only_ = only;
        const auto read = [&](const Publication& next) {
            recording_ = next.position > from;
            if (replay_.recomputation.holds(next.id))
                correct(next.id);
            else
                apply(next.id);
        };
        // A change to a count or a sum is the same whatever was held before, so the earlier ledger can be skipped.
        const bool adds = !WindowAssigner(replay_.pipeline).cumulates() && !selection_.metric &&
                          (!selection_.figure || addsUpByEvent(replay_.figures, selection_));
        forEachPublication(replay_, to, progress_, read, adds ? from : Position{});
    }

private:
    bool selected(RevisionId id) const {
        const EmittedResult emitted = emittedResultOf(replay_, id);
        return selection_.selects(emitted.key, emitted.window);
    }
    Decimal value() { return view_.total().value().value_or(Decimal{}); }

    /// Runs `change` and gives what it did to the total.
    template <typename Change>
    Decimal effectOf(Change change) {
        const Decimal before = recording_ ? value() : Decimal{};
        change();
        return recording_ ? value() - before : Decimal{};
    }

    void record(CauseKind kind, RevisionId id, Decimal amount, std::span<const Row> rows) {
        if (recording_)
            builder_.add(only_.value_or(kind), {history_[id].key,
                                                history_[id].window,
                                                amount,
                                                only_ ? std::nullopt : std::optional(id),
                                                {rows.begin(), rows.end()}});
    }

    void apply(RevisionId id) {
        const std::span<const RevisionId> replaced = history_.replaced[id];
        const bool inside = selected(id);
        for (const RevisionId old : replaced) {
            if (selected(old) != inside)
                record(CauseKind::Moved, id, effectOf([&] { view_.hold(old, inside ? 1 : -1); }), {});
        }
        if (!inside)
            return;
        const Decimal change = effectOf([&] {
            view_.hold(id, 1);
            for (const RevisionId old : replaced)
                view_.hold(old, -1);
        });
        if (recording_)
            attribute(id, change);
    }

    void correct(RevisionId id) {
        const Correction& correction = replay_.recomputation[id];
        const bool inside = selected(id);
        const Decimal change = effectOf([&] {
            if (inside)
                view_.hold(id, 1);
            for (const RevisionId old : correction.replaced) {
                if (selected(old))
                    view_.hold(old, -1);
            }
        });
        if (recording_ && (inside || change.units != 0)) {
            builder_.add(CauseKind::Recomputed, {correction.key, correction.window, change, std::nullopt,
                                                 inside ? correction.added : std::vector<Row>()});
        }
    }

    /// What an event is to a window that had published before.
    CauseKind causeOf(Row row) const {
        switch (replay_.log->changeOf(row)) {
        case RecordChange::WithdrawDeleted: return CauseKind::Deleted;
        case RecordChange::WithdrawAmended:
        case RecordChange::Amend: return CauseKind::Amended;
        case RecordChange::Insert:
        case RecordChange::None: break;
        }
        return replay_.latenessOf(row) > Duration::zero() ? CauseKind::LateEvents : CauseKind::NewEvents;
    }

    /// For a figure in which no event has a share of its own.
    CauseKind leadingCause(std::span<const Row> added) const {
        for (const CauseKind kind : {CauseKind::LateEvents, CauseKind::Amended, CauseKind::Deleted}) {
            if (std::ranges::any_of(added, [&](Row row) { return causeOf(row) == kind; }))
                return kind;
        }
        return CauseKind::NewEvents;
    }

    void attribute(RevisionId id, Decimal change) {
        const std::span<const Row> added = view_.added()[id];
        if (!view_.counts(id))
            return;
        if (history_.replaced[id].empty()) {
            const bool moved =
                std::ranges::all_of(added, [this](Row row) { return causeOf(row) == CauseKind::Amended; });
            record(moved ? CauseKind::Amended : CauseKind::FirstPublished, id, change, added);
        } else if (addsUpByEvent(replay_.figures, selection_) && !history_[id].startsOver) {
            for (const Row row : added) {
                if (const auto worth = worthOf(replay_, selection_, row)) {
                    record(causeOf(row), id, *worth, {&row, 1});
                    change = change - *worth;
                }
            }
            // A cumulating window that is retracted uncovers the one before it.
            if (change.units != 0)
                record(leadingCause(added), id, change, {});
        } else {
            record(history_.replaced[id].size() > 1 ? CauseKind::Merged : leadingCause(added), id, change, added);
        }
    }

    const Replay& replay_;
    const RevisionHistory& history_;
    const FigureSelection& selection_;
    ExplanationBuilder& builder_;
    const Progress& progress_;
    MaterializedView view_;
    std::optional<CauseKind> only_;
    bool recording_ = false;
};

Decimal orZero(const std::optional<Decimal>& value) {
    return value.value_or(Decimal{});
}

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

ExplainCache::Settling settlingOf(const Replay& replay, const Settled& settled, const FigureSelection& selection,
                                  const Progress& progress) {
    ExplainCache::Settling settling;
    std::optional<Replay> flushed;
    if (!replay.history.open.items.empty()) {
        PipelineSettings pipeline = replay.pipeline;
        pipeline.atEnd = AtEnd::Flush;
        Replay& whole = flushed.emplace(tideline::replay(replay.log, pipeline, progress, AddedEvents::Keep));
        whole.recomputation = recompute(whole, replay.end(), progress);
        ExplainCache ofWhole{whole, settled};
        LedgerWalk(ofWhole, selection, settling.causes, progress)
            .run(replay.end(), whole.end(), CauseKind::Unpublished);
    }
    settling.value = addSettlingCauses(flushed ? *flushed : replay, settled, selection, settling.causes, progress);
    return settling;
}

} // namespace

Explanation explain(const Replay& replay, const Settled& settled, const Question& question, const Progress& progress) {
    ExplainCache cache{replay, settled};
    return explain(cache, question, progress);
}

Explanation explain(ExplainCache& cache, const Question& question, const Progress& progress) {
    const Replay& replay = cache.replay;
    const FigureSelection& selection = question.selection;
    const Position to = question.to.value_or(replay.end());
    if (to < question.from)
        throw Error("the second moment is before the first; swap them");
    if (!replay.incidents().empty() && replay.incidents().front().position <= to)
        return explainWithIncidents(cache, question, progress);
    const auto heldBy = [&](Consumer consumer) { return cache.heldBy(consumer, selection, progress); };
    const std::shared_ptr<const StepSeries> held = heldBy(question.consumer);
    Explanation explanation{held->at(question.from), held->at(to)};
    ExplanationBuilder builder;
    if (!question.to) {
        const auto settling =
            cache.settling.get(selection, [&] { return settlingOf(replay, cache.settled, selection, progress); });
        builder = settling->causes;
        explanation.after = settling->value;
    }
    LedgerWalk(cache, selection, builder, progress).run(question.from, to);
    if (const bool discards = replay.pipeline.discards(); discards || question.consumer != Consumer::Retract) {
        const auto whole = discards ? std::make_shared<const StepSeries>(wholeSeries(replay, selection, progress))
                                    : heldBy(Consumer::Retract);
        const auto excessAt = [&](Position position) {
            return orZero(held->at(position)) - orZero(whole->at(position));
        };
        const bool overwrites = discards && question.consumer != Consumer::Append;
        // In the settled answer nothing is counted twice, or lost.
        builder.addAmount(overwrites ? CauseKind::Overwritten : CauseKind::DoubleCounted,
                          (question.to ? excessAt(to) : Decimal{}) - excessAt(question.from));
        if (overwrites)
            listOverwritten(replay, question, builder);
        else if (!discards)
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
