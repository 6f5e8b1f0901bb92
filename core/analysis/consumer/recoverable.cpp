#include "core/analysis/consumer/materialized_view.h"
#include "core/analysis/consumer/shortfall.h"
#include "core/base/parallel/radix_sort.h"
#include "core/engine/window_contents.h"

#include <algorithm>
#include <array>

namespace tideline {
namespace {

/// The accumulators of the terms of the selection's figure.
using TermStates = std::array<Accumulator, 2>;

/// A window that comes into a total or leaves it when a refused event is applied.
struct Repair {
    Row row;
    KeyId key = 0;
    int sign = 1;
    Span window;
    TermStates states;
    /// For a total that is taken from events: those that come and go with it.
    std::vector<Row> events;
};

/// Applies each key's refused events, one by one, to its windows that stand at the end of a replay.
class Repairer {
public:
    Repairer(const Replay& replay, const FigureSelection& selection, std::span<const Figure> terms)
        : replay_(replay), selection_(selection), assigner_(replay.pipeline), terms_(terms) {}

    void repair(KeyId key, std::span<const Row> refused) {
        if (replay_.log->hasRecords() || !replay_.pipeline.having.empty()) {
            rebuild(key, refused);
            return;
        }
        windows_.clear();
        forEachResultAtEnd(replay_, key, [this](RevisionId id, Span window) {
            windows_.insert(window, statesOf(emittedResultOf(replay_, id).accumulators));
        });
        for (const Row row : refused) {
            assigner_.forEachWindow(replay_.log->eventTime[row], [&](Span span) {
                if (assigner_.isFullLength(span) && staysMissed(replay_, assigner_, row, span))
                    apply(key, row, span);
            });
        }
    }

    std::vector<Repair> repairs;

private:
    using Repaired = MergingWindowSet<TermStates>::Window;

    TermStates statesOf(std::span<const Accumulator> all) const {
        TermStates states;
        std::ranges::transform(terms_, states.begin(), [all](const Figure& term) { return all[term.place()]; });
        return states;
    }

    /// A published value cannot forget a version, and a window that fails `having` has none, so these windows are built
    /// again from their events.
    void rebuild(KeyId key, std::span<const Row> refused) {
        const EventLog& log = *replay_.log;
        WindowContents contents(log, replay_.epochs.back().settings, AddedEvents::Keep);
        LiveWindows windows(assigner_);
        const auto count = [&](Row row, const LiveWindow& window, int sign) {
            if (contents.shownEvents(window) > 0)
                note(key, row, {statesOf(contents.figures().accumulators(window.slot)), window.span}, sign,
                     contents.addedTo(window));
        };
        const auto add = [&](Row row, bool missed) {
            assigner_.forEachWindow(log.eventTime[row], [&](Span span) {
                if (!assigner_.isFullLength(span) || staysMissed(replay_, assigner_, row, span) != missed)
                    return;
                const auto merge = windows.plan(span);
                for (auto joined = merge.first; missed && joined != merge.last; ++joined)
                    count(row, joined->window, -1);
                LiveWindow& window = contents.apply(windows, merge);
                contents.add(window, row);
                if (missed)
                    count(row, window, 1);
            });
        };
        for (const Row row : replay_.watermarked->rowsByKey()[key]) {
            if (!isInvalid(replay_.fates[row]))
                add(row, false);
        }
        for (const Row row : refused)
            add(row, true);
    }

    void apply(KeyId key, Row row, Span span) {
        const auto merge = windows_.plan(span);
        for (auto joined = merge.first; joined != merge.last; ++joined)
            note(key, row, joined->window, -1, {});
        const auto absorb = [this](TermStates& kept, const TermStates& other) {
            for (std::size_t i = 0; i < terms_.size(); ++i)
                terms_[i].merge(kept[i], other[i]);
        };
        Repaired& repaired = windows_.apply(
            merge, [] { return TermStates(); }, absorb);
        TermStates own;
        std::ranges::transform(terms_, own.begin(), [row](const Figure& term) {
            return term.counts(row) ? term.accumulatorOf(row) : Accumulator();
        });
        absorb(repaired, own);
        note(key, row, repaired, 1, {&row, 1});
    }

    void note(KeyId key, Row row, const Repaired& repaired, int sign, std::span<const Row> events) {
        if (!selection_.selects(key, repaired.span))
            return;
        makeRoom(repairs, 1, 0.5);
        repairs.push_back({row, key, sign, repaired.span, repaired});
        if (std::ranges::any_of(terms_, &Figure::needsEvents))
            repairs.back().events.assign(events.begin(), events.end());
    }

    const Replay& replay_;
    const FigureSelection& selection_;
    WindowAssigner assigner_;
    std::span<const Figure> terms_;
    MergingWindowSet<TermStates> windows_{assigner_};
};

/// By key, which is how the replay keeps its windows.
std::vector<Repair> repairsOf(const Replay& replay, const FigureSelection& selection, std::span<const Figure> terms,
                              const Progress& progress) {
    Repairer repairer(replay, selection, terms);
    // Most take one window out and put one in.
    reserveLarge(repairer.repairs, selection.key ? 0 : 2 * replay.history.misses.items.size());
    const JaggedArray<Miss>& misses = replay.history.misses;
    std::vector<Row> refused;
    for (auto [key, end] = selection.keysAmong(misses.groups()); key < end; ++key) {
        progress.tick("Applying repairs", key, end);
        refused.clear();
        for (std::size_t i = misses.starts[key]; i < misses.starts[key + 1]; ++i) {
            for (const Miss& coming : blockStartingAt(misses.items, i)) {
                prefetch(&replay.fates[coming.row]);
                prefetch(&replay.log->eventTime[coming.row]);
                prefetch(&replay.log->keys.ids[coming.row]);
                for (const Figure& term : terms)
                    term.prefetchRow(coming.row);
            }
            if (isRefused(replay.fates[misses.items[i].row]))
                refused.push_back(misses.items[i].row);
        }
        std::ranges::sort(refused);
        refused.erase(std::ranges::unique(refused).begin(), refused.end());
        if (!refused.empty())
            repairer.repair(key, refused);
    }
    return std::move(repairer.repairs);
}

} // namespace

StepSeries recoverable(const Replay& replay, const FigureSelection& selection, const Progress& progress) {
    MaterializedView view(replay, selection, progress);
    view.holdWhatStands();
    RunningTotal& total = view.total();
    const std::optional<Decimal> published = total.value();
    const std::vector<Repair> repairs = repairsOf(replay, selection, total.terms(), progress);
    // Repairs are too heavy to be moved about by a sort.
    std::vector<std::pair<Row, std::size_t>> order(repairs.size());
    for (std::size_t i = 0; i < order.size(); ++i)
        order[i] = {repairs[i].row, i};
    radixSort(order, [](const auto& entry) { return entry.first.index; });
    StepSeries repaired(published, repairs.size());
    std::vector<Accumulator> accumulators(accumulatorsPerWindow(replay.figures));
    for (std::size_t next = 0; next < order.size(); ++next) {
        for (const auto& coming : blockStartingAt(order, next))
            prefetchEnds(std::span(&repairs[coming.second], 1));
        const Repair& repair = repairs[order[next].second];
        for (std::size_t i = 0; i < total.terms().size(); ++i)
            accumulators[total.terms()[i].place()] = repair.states[i];
        total.addWindow(repair.key, repair.window, accumulators, repair.sign);
        total.addEvents(repair.events, repair.sign);
        repaired.set(replay.watermarks().takingOf(repair.row), total.value());
    }
    return difference(repaired, StepSeries(published));
}

} // namespace tideline
