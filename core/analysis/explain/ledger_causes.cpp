#include "core/analysis/explain/explain_cache.h"
#include "core/base/parallel/radix_sort.h"
#include "core/engine/window/window_assigner.h"

#include <algorithm>

namespace tideline {
namespace {

/// Appends those of a key's publications between two positions that can bear on the selection, in the ledger's order.
void appendPublications(std::vector<Publication>& found, const Replay& replay, const FigureSelection& selection,
                        KeyId key, Position from, Position to) {
    const std::size_t first = found.size();
    const RevisionHistory& history = replay.history;
    const Recomputation& job = replay.recomputation;
    for (RevisionId id = history.revisions.starts[key]; id < history.revisions.starts[key + 1]; ++id) {
        const Revision& revision = history[id];
        if (from < revision.published && revision.published <= to &&
            (selection.period.contains(revision.window.start) || !history.replaced[id].empty() ||
             !job.displaced.empty()))
            found.push_back({revision.published, id});
    }
    for (const Correction& correction : job.corrections.empty() ? std::span<const Correction>() : job.of(key)) {
        if (from < correction.position && correction.position <= to)
            found.push_back({correction.position, job.idOf(correction)});
    }
    const auto tieBreak = [&](RevisionId id) {
        return std::tuple(job.holds(id), emittedResultOf(replay, id).window.end, id);
    };
    sortUnlessSorted(std::span(found).subspan(first), [&](const Publication& a, const Publication& b) {
        return a.position != b.position ? a.position < b.position : tieBreak(a.id) < tieBreak(b.id);
    });
}

/// Gives those publications to `read`, some keys at a time on any thread, and takes its steps in the keys' order.
/// `keys`, unless it is empty, marks the only keys that are wanted.
void readByKey(const Replay& replay, const FigureSelection& selection, Position from, Position to,
               const std::vector<bool>& keys, const Progress& progress,
               const std::function<OrderedStep(std::vector<Publication>&, double done)>& read) {
    if (from >= to)
        return;
    forEachKeyRange(replay, selection, "Reading the ledger", progress, [&](KeyId first, KeyId end, double done) {
        std::vector<Publication> publications;
        for (KeyId key = first; key < end; ++key) {
            if (selection.hasKey(key) && (keys.empty() || keys[key]))
                appendPublications(publications, replay, selection, key, from, to);
        }
        return read(publications, done);
    });
}

/// Takes out those that replace nothing, which are nearly all, and gives what they add to a count or a sum.
Decimal takeFirstPublications(std::vector<Publication>& publications, const Replay& replay,
                              const FigureSelection& selection) {
    RunningTotal total(replay.figures, selection);
    std::erase_if(publications, [&](const Publication& next) {
        if (replay.recomputation.holds(next.id) || !replay.history.replaced[next.id].empty())
            return false;
        const Revision& revision = replay.history[next.id];
        if (selection.selects(revision.key, revision.window))
            total.addWindow(revision.key, revision.window, replay.history.accumulatorsOf(next.id), 1);
        return true;
    });
    return total.amount();
}

/// Of the cumulating windows that share a start, only the latest counts.
void keepLatestSteps(std::vector<RevisionId>& ids, const Replay& replay) {
    std::map<std::pair<KeyId, Instant>, Instant> latestEnds;
    for (const RevisionId id : ids) {
        const EmittedResult step = emittedResultOf(replay, id);
        Instant& end = latestEnds.try_emplace({step.key, step.window.start}, step.window.end).first->second;
        end = std::max(end, step.window.end);
    }
    std::erase_if(ids, [&](RevisionId id) {
        const EmittedResult step = emittedResultOf(replay, id);
        return step.window.end < latestEnds.at({step.key, step.window.start});
    });
}

/// Reads the ledger as a `retract` consumer and books each change between two positions under its cause.
struct LedgerWalk {
    const Replay& replay;
    const std::shared_ptr<const AddedRows>& addedRows;
    const FigureSelection& selection;
    /// It books only what comes later.
    Position from;
    ExplanationBuilder& builder;
    const Progress& progress;
    /// If it is set, all but the recompute job's changes go under this cause.
    std::optional<CauseKind> only;
    ExplainCache::CauseTotals* totals = nullptr;
    MaterializedView view{replay, selection, progress, addedRows};
    Position now;

    void read(const Publication& next) {
        now = next.position;
        if (replay.recomputation.holds(next.id))
            correct(next.id);
        else
            apply(next.id);
    }

    bool selected(RevisionId id) const {
        const EmittedResult emitted = emittedResultOf(replay, id);
        return selection.selects(emitted.key, emitted.window);
    }

    /// Runs `change` and gives what it did to the total.
    template <typename Change>
    Decimal effectOf(Change change) {
        const Decimal before = now > from ? view.total().amount() : Decimal{};
        change();
        return now > from ? view.total().amount() - before : Decimal{};
    }

    void record(CauseKind kind, RevisionId id, Decimal amount, std::span<const Row> rows) {
        if (now <= from)
            return;
        const bool ofJob = kind == CauseKind::Recomputed;
        // Only a restart or a withdrawal can bring an event twice.
        const bool lends = kind == CauseKind::FirstPublished && replay.epochs.size() == 1 && !replay.log->hasRecords();
        kind = ofJob ? kind : only.value_or(kind);
        builder.addAmount(kind, amount);
        if (StepSeries* total = totals ? &(*totals)[static_cast<std::size_t>(kind)] : nullptr)
            total->set(now, *total->last() + amount);
        if (builder.depth() == Depth::Amounts)
            return;
        const EmittedResult emitted = emittedResultOf(replay, id);
        WindowShare share{emitted.key, emitted.window, amount, only || ofJob ? std::nullopt : std::optional(id)};
        if (lends)
            share.published = rows;
        else
            share.added.assign(rows.begin(), rows.end());
        builder.list(kind, std::move(share), addedRows);
    }

    void apply(RevisionId id) {
        const std::span<const RevisionId> replaced = replay.history.replaced[id];
        const bool inside = selected(id);
        for (const RevisionId old : replaced) {
            if (selected(old) != inside)
                record(CauseKind::Moved, id, effectOf([&] { view.hold(old, inside ? 1 : -1); }), {});
        }
        if (!inside)
            return;
        const Decimal change = effectOf([&] {
            view.hold(id, 1);
            for (const RevisionId old : replaced)
                view.hold(old, -1);
        });
        if (now > from)
            attribute(id, change);
    }

    void correct(RevisionId id) {
        const Correction& correction = replay.recomputation[id];
        const bool inside = selected(id);
        const Decimal change = effectOf([&] {
            if (inside)
                view.hold(id, 1);
            for (const RevisionId old : correction.replaced) {
                if (selected(old))
                    view.hold(old, -1);
            }
        });
        if (inside || change.units != 0)
            record(CauseKind::Recomputed, id, change, inside ? correction.added : std::span<const Row>());
    }

    /// What an event is to a window that had published before.
    CauseKind causeOf(Row row) const {
        switch (replay.log->changeOf(row)) {
        case RecordChange::WithdrawDeleted: return CauseKind::Deleted;
        case RecordChange::WithdrawAmended:
        case RecordChange::Amend: return CauseKind::Amended;
        case RecordChange::Insert:
        case RecordChange::None: break;
        }
        return replay.latenessOf(row) > Duration::zero() ? CauseKind::LateEvents : CauseKind::NewEvents;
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
        const std::span<const Row> added = (*addedRows)[id];
        if (!view.counts(id))
            return;
        if (replay.history.replaced[id].empty()) {
            const bool moved = std::ranges::all_of(
                added, [this](Row row) { return replay.log->hasRecords() && causeOf(row) == CauseKind::Amended; });
            record(moved ? CauseKind::Amended : CauseKind::FirstPublished, id, change, added);
        } else if (addsUpByEvent(replay.figures, selection) && !replay.history[id].startsOver) {
            for (const Row row : added) {
                if (const auto worth = worthOf(replay, selection, row)) {
                    record(causeOf(row), id, *worth, {&row, 1});
                    change = change - *worth;
                }
            }
            // A cumulating window that is retracted uncovers the one before it.
            if (change.units != 0)
                record(leadingCause(added), id, change, {});
        } else {
            record(replay.history.replaced[id].size() > 1 ? CauseKind::Merged : leadingCause(added), id, change, added);
        }
    }
};

} // namespace

bool addsUpByKey(const Replay& replay, const FigureSelection& selection) {
    return !selection.metric && (!selection.figure || addsUpByEvent(replay.figures, selection));
}

void forEachKeyRange(const Replay& replay, const FigureSelection& selection, std::string_view stage,
                     const Progress& progress,
                     const std::function<OrderedStep(KeyId first, KeyId end, double done)>& read) {
    const auto& starts = replay.history.revisions.starts;
    const auto [firstKey, endKey] = selection.keysAmong(replay.history.revisions.groups());
    std::vector<KeyId> bounds{firstKey};
    while (bounds.back() < endKey) {
        const auto first = starts.begin() + bounds.back();
        bounds.push_back(static_cast<KeyId>(
            std::lower_bound(first + 1, starts.begin() + endKey, *first + taskSize(1U << 13U)) - starts.begin()));
    }
    parallelInOrder(bounds.size() - 1, progress, stage, [&](std::size_t task) {
        return read(bounds[task], bounds[task + 1],
                    static_cast<double>(task + 1) / static_cast<double>(bounds.size() - 1));
    });
}

std::optional<Decimal> ExplainCache::heldAt(std::optional<Consumer> consumer, const FigureSelection& selection,
                                            Position position, const Progress& progress) {
    if (!addsUpByKey(replay, selection) || held.find({selection, consumer}))
        return heldBy(consumer, selection, progress)->at(position);
    std::optional<Decimal> value = RunningTotal(replay.figures, selection).value();
    readByKey(replay, selection, {}, position, {}, progress, [&](std::vector<Publication>& own, double) -> OrderedStep {
        for (Publication& each : own)
            each.position = position;
        return [&value,
                part = MaterializedView(replay, selection, progress).read(consumer, selection.period, own).last()] {
            value = part ? *part + value.value_or(Decimal{}) : value;
        };
    });
    return value;
}

std::vector<RevisionId> resultsCountedAt(const Replay& replay, const FigureSelection& selection,
                                         std::optional<Consumer> consumer, Position position,
                                         const std::vector<bool>& keys, const Progress& progress) {
    // Without a figure the view needs no events.
    FigureSelection windows = selection;
    windows.figure.reset();
    std::vector<RevisionId> counted;
    readByKey(replay, selection, {}, position, keys, progress, [&](auto& own, double) -> OrderedStep {
        std::vector<RevisionId> rows = MaterializedView(replay, windows, progress).rowsAfter(consumer, own);
        if (WindowAssigner(replay.pipeline).cumulates())
            keepLatestSteps(rows, replay);
        return [&counted, rows = std::move(rows)] { appendAll(counted, rows); };
    });
    return counted;
}

void addLedgerCauses(ExplainCache& cache, const FigureSelection& selection, Position from, Position to,
                     ExplanationBuilder& builder, const Progress& progress, std::optional<CauseKind> only) {
    const Replay& replay = cache.replay;
    if (from >= to)
        return;
    const std::shared_ptr<const AddedRows> added = cache.addedFor(selection.key, progress);
    if (addsUpByKey(replay, selection)) {
        // What a cumulating window adds depends on the step before it.
        const bool cumulates = WindowAssigner(replay.pipeline).cumulates();
        const Position start = cumulates ? Position{} : from;
        const bool sumsFirsts = builder.depth() == Depth::Amounts && !cumulates && !replay.log->hasRecords();
        readByKey(replay, selection, start, to, {}, progress, [&](auto& own, double done) -> OrderedStep {
            ExplanationBuilder part(builder.depth());
            LedgerWalk walk{replay, added, selection, from, part, progress, only};
            if (sumsFirsts)
                part.addAmount(only.value_or(CauseKind::FirstPublished), takeFirstPublications(own, replay, selection));
            for (const Publication& next : own)
                walk.read(next);
            part.joinShares();
            return [&builder, part = std::move(part), done] { builder.append(part, done); };
        });
    } else if (builder.depth() == Depth::Evidence) {
        LedgerWalk walk{replay, added, selection, from, builder, progress, only};
        forEachPublication(replay, to, progress, [&walk](const Publication& next) { walk.read(next); });
    } else {
        const auto totals = cache.causeTotals.get(selection, [&] {
            ExplainCache::CauseTotals running;
            ExplanationBuilder unused(Depth::Amounts);
            LedgerWalk walk{replay, added, selection, {}, unused, progress, only, &running};
            forEachPublication(replay, replay.end(), progress, [&walk](const Publication& next) { walk.read(next); });
            return running;
        });
        for (std::size_t kind = 0; kind < totals->size(); ++kind)
            builder.addAmount(static_cast<CauseKind>(kind), *(*totals)[kind].at(to) - *(*totals)[kind].at(from));
    }
}

} // namespace tideline
