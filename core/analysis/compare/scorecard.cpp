#include "core/analysis/compare/scorecard.h"

#include "core/analysis/consumer/materialized_view.h"
#include "core/analysis/consumer/shortfall.h"
#include "core/analysis/explain/explanation_builder.h"
#include "core/analysis/stats/delays.h"
#include "core/engine/window/window_assigner.h"

#include <algorithm>

namespace tideline {
namespace {

std::optional<Wait> waitOf(std::vector<Duration> waits) {
    if (waits.empty())
        return std::nullopt;
    std::ranges::sort(waits);
    return Wait{percentile(waits, 50), percentile(waits, 99)};
}

class Scorer {
public:
    Scorer(const Replay& replay, const Settled& settled, const FigureSelection& selection)
        : replay_(replay), settled_(settled), selection_(selection) {
        if (addsUpByEvent(replay.figures, selection))
            card_.lost.worth = card_.diverted.worth = card_.partlyLate.worth =
                RunningTotal(replay.figures, selection).value();
    }

    /// `first` is the index of the key's first settled window. Gives that of the next key's.
    std::size_t scoreKey(KeyId key, std::size_t first) {
        std::vector<RevisionId> firsts;
        for (const Revision& revision : replay_.history.revisions[key]) {
            if (replay_.history.replaced[replay_.history.idOf(revision)].empty())
                firsts.push_back(replay_.history.idOf(revision));
            if (selection_.selects(key, revision.window))
                noteChanges(revision);
        }
        std::ranges::stable_sort(firsts, {}, [this](RevisionId id) { return replay_.history[id].window; });
        // A window that lost its last record can be published a second time.
        if (replay_.log->hasRecords())
            firsts.erase(
                std::ranges::unique(firsts, {}, [this](RevisionId id) { return replay_.history[id].window; }).begin(),
                firsts.end());
        const std::vector<RevisionId> finals = resultsAtEnd(replay_, key);
        std::span<const RevisionId> firstsLeft = firsts;
        std::span<const RevisionId> finalsLeft = finals;
        std::size_t index = first;
        for (; index < settled_.windows.size() && settled_.windows[index].key == key; ++index) {
            const Span window = settled_.windows[index].window;
            const Decimal firstValue = valueOf(take(firstsLeft, window));
            const Decimal finalValue = valueOf(take(finalsLeft, window));
            if (selection_.selects(key, window))
                noteErrors(index, firstValue, finalValue);
        }
        noteLosses(key);
        for (const Correction& correction : replay_.recomputation.of(key))
            card_.recomputed += selection_.selects(key, correction.window) ? 1 : 0;
        for (const OpenWindow& open : replay_.history.open[key])
            card_.unfinished += selection_.selects(key, open.window) && !isReopened(finals, open.window) ? 1 : 0;
        return index;
    }

    Scorecard finish() {
        for (FigureError* error : {&card_.firstError, &card_.finalError}) {
            error->percent = percentOf(error->amount, settledSize_);
            error->isMean = isRatio(replay_.figures, selection_);
            if (error->isMean && windows_ > 0)
                error->amount = divided(error->amount, windows_, 0);
        }
        card_.toFirst = waitOf(std::move(toFirst_));
        card_.toFinal = waitOf(std::move(toFinal_));
        return card_;
    }

private:
    bool isReopened(std::span<const RevisionId> served, Span open) const {
        const auto startOf = [this](RevisionId id) { return emittedResultOf(replay_, id).window.start; };
        const std::span<const RevisionId> within(std::ranges::lower_bound(served, open.start, {}, startOf),
                                                 std::ranges::lower_bound(served, open.end, {}, startOf));
        return std::ranges::any_of(within, [&](RevisionId id) {
            return !replay_.recomputation.holds(id) && replay_.history[id].outcome == Outcome::Standing &&
                   hullOf(replay_.history[id].window, open) == open;
        });
    }

    /// Takes from the front of `ids` those that are part of a settled window.
    std::span<const RevisionId> take(std::span<const RevisionId>& ids, Span window) const {
        const auto beyond = std::ranges::find_if(
            ids, [&](RevisionId id) { return hullOf(emittedResultOf(replay_, id).window, window) != window; });
        const std::span<const RevisionId> taken(ids.begin(), beyond);
        ids = ids.subspan(taken.size());
        return taken;
    }

    /// Where a session's parts cannot be added up, the one with most events stands for it.
    Decimal valueOf(std::span<const RevisionId> parts) const {
        RunningTotal total(replay_.figures, selection_);
        if (!total.addsUp() && !parts.empty()) {
            const EmittedResult largest = emittedResultOf(replay_, std::ranges::max(parts, {}, [this](RevisionId id) {
                                                              return emittedResultOf(replay_, id).events;
                                                          }));
            return ownValue(replay_.figures, selection_, largest.key, largest.window, largest.accumulators);
        }
        for (const RevisionId id : parts) {
            const EmittedResult part = emittedResultOf(replay_, id);
            total.addWindow(part.key, part.window, part.accumulators, 1);
        }
        return total.value().value_or(Decimal{});
    }

    void noteErrors(std::size_t index, Decimal first, Decimal last) {
        const SettledWindow& whole = settled_.windows[index];
        const Decimal right = whole.events == 0 ? Decimal{}
                                                : ownValue(replay_.figures, selection_, whole.key, whole.window,
                                                           settled_.accumulatorsOf(index));
        windows_ += whole.events > 0 ? 1 : 0;
        settledSize_ = settledSize_ + magnitudeOf(right);
        card_.firstError.amount = card_.firstError.amount + magnitudeOf(first - right);
        card_.finalError.amount = card_.finalError.amount + magnitudeOf(last - right);
        if (magnitudeOf(last - right) > (card_.worst ? magnitudeOf(card_.worst->off) : Decimal{}))
            card_.worst = WorstWindow{whole.key, whole.window, last - right};
    }

    void noteChanges(const Revision& revision) {
        const Instant from = assigner_.endOfEvents(revision.window);
        const auto waited = [&](Position position) { return std::max(replay_.timeOf(position) - from, Duration{}); };
        card_.restatements += revision.outcome == Outcome::Restated ? 1 : 0;
        card_.retractions += revision.outcome == Outcome::Retracted && !replay_.pipeline.discards() ? 1 : 0;
        if (replay_.history.replaced[replay_.history.idOf(revision)].empty() &&
            !replay_.watermarks().isFlush(revision.published))
            toFirst_.push_back(waited(revision.published));
        if (revision.outcome == Outcome::Final && !replay_.watermarks().isFlush(revision.closed))
            toFinal_.push_back(waited(revision.closed));
        else if (revision.outcome == Outcome::Final || revision.outcome == Outcome::Standing)
            ++card_.unfinished;
    }

    void noteLosses(KeyId key) {
        std::vector<Row> rows;
        for (const Miss& miss : replay_.history.misses[key]) {
            const Span home = settledSpanOf(settled_, key, miss.window);
            if (selection_.selects(key, home) && assigner_.isFullLength(miss.window) &&
                !replay_.recomputation.correctionOf(miss))
                rows.push_back(miss.row);
        }
        std::ranges::sort(rows);
        rows.erase(std::ranges::unique(rows).begin(), rows.end());
        for (const Row row : rows) {
            const Fate fate = replay_.fates[row];
            Loss& loss = fate == Fate::Diverted     ? card_.diverted
                         : fate == Fate::PartlyLate ? card_.partlyLate
                                                    : card_.lost;
            ++loss.events;
            if (loss.worth)
                loss.worth = *loss.worth + worthOf(replay_, selection_, row).value_or(Decimal{});
        }
    }

    const Replay& replay_;
    const Settled& settled_;
    const FigureSelection& selection_;
    WindowAssigner assigner_{replay_.pipeline};
    Scorecard card_;
    std::size_t windows_ = 0;
    Decimal settledSize_;
    std::vector<Duration> toFirst_;
    std::vector<Duration> toFinal_;
};

} // namespace

Scorecard scoreOf(const Replay& replay, const Settled& settled, const FigureSelection& selection,
                  const Progress& progress) {
    Scorer scorer(replay, settled, selection);
    const auto [firstKey, endKey] = selection.keysAmong(replay.history.revisions.groups());
    auto next = static_cast<std::size_t>(std::ranges::lower_bound(settled.windows, firstKey, {}, &SettledWindow::key) -
                                         settled.windows.begin());
    for (KeyId key = firstKey; key < endKey; ++key) {
        progress.tick("Scoring", key, endKey);
        next = scorer.scoreKey(key, next);
    }
    Scorecard card = scorer.finish();
    card.published = wholeAtEnd(replay, selection, progress);
    card.settled = settledValue(settled, selection);
    card.peakOpen = peakOpenWindows(replay, progress);
    return card;
}

} // namespace tideline
