#include "core/analysis/explanation.h"

#include "core/analysis/cause_book.h"
#include "core/analysis/holdings.h"
#include "core/analysis/settling_causes.h"
#include "core/base/error.h"

#include <algorithm>

namespace tideline {
namespace {

/// Reads the ledger as a `retract` consumer and books each change between two positions under its cause.
class LedgerWalk {
public:
    LedgerWalk(const Replay& replay, const Subject& subject, CauseBook& book, const Progress& progress)
        : replay_(replay), history_(replay.history), subject_(subject), book_(book), progress_(progress),
          holdings_(replay, subject, progress) {
        if (!holdings_.total().needsEvents())
            added_ = addedEvents(replay, subject.key, progress);
    }

    /// With `only`, everything goes under that one cause.
    void run(Position from, Position to, std::optional<CauseKind> only = std::nullopt) {
        only_ = only;
        forEachPublication(replay_, to, progress_, [&](const Publication& next) {
            booking_ = next.position > from;
            if (replay_.recomputation.holds(next.id))
                correct(next.id);
            else
                apply(next.id);
        });
    }

private:
    bool selected(RevisionId id) const {
        const Edition edition = editionOf(replay_, id);
        return subject_.selects(edition.key, edition.window);
    }
    Decimal value() { return holdings_.total().value().value_or(Decimal{}); }

    /// Runs `change` and gives what it did to the total.
    template <typename Change>
    Decimal effectOf(Change change) {
        const Decimal before = booking_ ? value() : Decimal{};
        change();
        return booking_ ? value() - before : Decimal{};
    }

    void book(CauseKind kind, RevisionId id, Decimal amount, std::span<const Row> rows) {
        if (booking_)
            book_.add(only_.value_or(kind), {history_[id].key,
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
                book(CauseKind::Moved, id, effectOf([&] { holdings_.hold(old, inside ? 1 : -1); }), {});
        }
        if (!inside)
            return;
        const Decimal change = effectOf([&] {
            holdings_.hold(id, 1);
            for (const RevisionId old : replaced)
                holdings_.hold(old, -1);
        });
        if (booking_)
            attribute(id, change);
    }

    void correct(RevisionId id) {
        const Correction& correction = replay_.recomputation[id];
        const bool inside = selected(id);
        const Decimal change = effectOf([&] {
            if (inside)
                holdings_.hold(id, 1);
            for (const RevisionId old : correction.replaced) {
                if (selected(old))
                    holdings_.hold(old, -1);
            }
        });
        if (booking_ && (inside || change.units != 0)) {
            book_.add(CauseKind::Recomputed, {correction.key, correction.window, change, std::nullopt,
                                              inside ? correction.added : std::vector<Row>()});
        }
    }

    void attribute(RevisionId id, Decimal change) {
        const std::span<const Row> added =
            holdings_.total().needsEvents() ? holdings_.added()[id] : std::as_const(added_)[id];
        const auto isLate = [this](Row row) { return replay_.log->eventTime[row] < replay_.staircase().metBy(row); };
        if (history_.replaced[id].empty()) {
            book(CauseKind::FirstPublished, id, change, added);
        } else if (addsUpByEvent(replay_.figures, subject_)) {
            for (const Row row : added) {
                if (const auto worth = worthOf(replay_, subject_, row))
                    book(isLate(row) ? CauseKind::LateEvents : CauseKind::NewEvents, id, *worth, {&row, 1});
            }
        } else if (history_.replaced[id].size() > 1) {
            book(CauseKind::Merged, id, change, added);
        } else {
            book(std::ranges::any_of(added, isLate) ? CauseKind::LateEvents : CauseKind::NewEvents, id, change, added);
        }
    }

    const Replay& replay_;
    const History& history_;
    const Subject& subject_;
    CauseBook& book_;
    const Progress& progress_;
    Holdings holdings_;
    Grouped<Row> added_;
    std::optional<CauseKind> only_;
    bool booking_ = false;
};

Decimal orZero(const std::optional<Decimal>& value) {
    return value.value_or(Decimal{});
}

/// Lists the windows that a consumer holds beyond a `retract` consumer, or lacks, at one of two positions but not both.
void listDoubleCounted(const Replay& replay, const Question& question, CauseBook& book) {
    const History& history = replay.history;
    std::map<RevisionId, int> change;
    const auto count = [&](Position position, int sign) {
        std::map<std::pair<KeyId, Instant>, RevisionId> upserted;
        for (const auto& [at, id, kind] : entriesBetween(replay.ledger, {}, position)) {
            if ((kind != Change::Publish && kind != Change::Restate) ||
                !question.subject.selects(history[id].key, history[id].window))
                continue;
            const Outcome outcome = history[id].outcomeAt(position);
            change[id] += outcome == Outcome::Restated || outcome == Outcome::Retracted ? sign : 0;
            const auto [row, isNew] = upserted.try_emplace({history[id].key, history[id].window.start}, id);
            if (!isNew && question.consumer == Consumer::Upsert)
                change[std::exchange(row->second, id)] -= sign;
        }
    };
    count(question.from, -1);
    if (question.to)
        count(*question.to, 1);
    for (const auto& [id, sign] : change) {
        if (sign == 0)
            continue;
        const Decimal own =
            ownValue(replay.figures, question.subject, history[id].key, history[id].window, history.talliesOf(id));
        book.list(CauseKind::DoubleCounted, {history[id].key, history[id].window, {own.units * sign, own.scale}, id});
    }
}

} // namespace

Explanation explain(const Replay& replay, const Settled& settled, const Question& question, const Progress& progress) {
    const Subject& subject = question.subject;
    const Position to = question.to.value_or(replay.end());
    if (to < question.from)
        throw Error("the second moment is before the first; swap them");
    CauseBook book;
    LedgerWalk(replay, subject, book, progress).run(question.from, to);

    const Series held = heldSeries(replay, subject, question.consumer, progress);
    Explanation explanation{held.at(question.from), held.at(to)};
    if (question.consumer != Consumer::Retract) {
        const Series right = heldSeries(replay, subject, Consumer::Retract, progress);
        const auto excessAt = [&](Position position) { return orZero(held.at(position)) - orZero(right.at(position)); };
        // In the settled answer nothing is counted twice.
        book.addAmount(CauseKind::DoubleCounted, (question.to ? excessAt(to) : Decimal{}) - excessAt(question.from));
        listDoubleCounted(replay, question, book);
    }
    if (!question.to) {
        std::optional<Replay> flushed;
        if (!replay.history.open.items.empty()) {
            PipelineSettings pipeline = replay.pipeline;
            pipeline.atEnd = AtEnd::Flush;
            Replay& whole = flushed.emplace(tideline::replay(replay.log, pipeline, progress));
            whole.recomputation = recompute(whole, replay.end(), progress);
            LedgerWalk(whole, subject, book, progress).run(replay.end(), whole.end(), CauseKind::Unpublished);
        }
        explanation.after = addSettlingCauses(flushed ? *flushed : replay, settled, subject, book, progress);
    }
    explanation.causes = book.finish(replay, subject);
    return explanation;
}

std::optional<Decimal> worthOf(const Replay& replay, const Subject& subject, Row row) {
    if (!subject.figure)
        return Decimal{1};
    const Figure& figure = replay.figures[*subject.figure];
    if (!figure.counts(row))
        return std::nullopt;
    const bool hasAmount = replay.pipeline.figures[*subject.figure].readsNumbers() && subject.part != Part::Denominator;
    return hasAmount ? Decimal{figure.tallyOf(row).amount, figure.scale()} : Decimal{1};
}

Decimal magnitudeOf(Decimal amount) {
    return {amount.units < 0 ? -amount.units : amount.units, amount.scale};
}

} // namespace tideline
