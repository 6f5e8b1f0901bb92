#include "core/analysis/consumer/shortfall.h"
#include "core/analysis/explain/explain_cache.h"
#include "core/base/parallel/radix_sort.h"
#include "core/engine/window/batch_windows.h"
#include "core/engine/window_contents.h"

#include <algorithm>
#include <bitset>

namespace tideline {
namespace {

/// In the order that they are corrected in. Sessions are never partly late, so there the first joins those that split.
constexpr std::array stageFates{Fate::PartlyLate, Fate::Dropped, Fate::Diverted, Fate::Stale};
constexpr std::array stageCauses{CauseKind::PartlyLate, CauseKind::Dropped, CauseKind::Diverted, CauseKind::Stale};

/// One past the last for a fate that no stage corrects.
std::size_t stageOf(Fate fate) {
    return static_cast<std::size_t>(std::ranges::find(stageFates, fate) - stageFates.begin());
}

/// Some consecutive windows of a settled answer.
struct SettledRange {
    const Settled* settled = nullptr;
    std::size_t first = 0;
    std::size_t end = 0;
};

/// A key that the replay leaves short of the settled answer.
struct UnsettledKey {
    KeyId key = 0;
    std::bitset<stageFates.size()> stages;
    SettledRange inTheEnd;
    /// After its stages so far. Nothing while it is as published.
    std::optional<SettledRange> now;
};

struct StageWindow {
    Span window;
    std::size_t events = 0;
    /// Zero unless it is selected.
    Decimal value;
};

/// Takes keys through the stages that concern them, and books what each stage does to the selection. Only a key with a
/// later stage to come needs its events, since the last one leaves it settled.
class SettlingWalk {
public:
    SettlingWalk(const ExplainCache& cache, const FigureSelection& selection, std::span<const Row> splitters,
                 ExplanationBuilder& builder, const Progress& progress)
        : replay_(cache.replay), settled_(cache.settled), selection_(selection), splitters_(splitters),
          builder_(builder), progress_(progress), view_(replay_, selection, progress) {}

    void holdPublished(KeyId key, int sign) {
        progress_.tick("Settling", key, replay_.history.revisions.groups());
        findResults(key);
        for (auto result = results_.begin(); result != results_.end(); ++result) {
            // Of the cumulating windows that share a start, only the latest counts.
            const auto next = std::next(result);
            const bool isHidden = assigner_.cumulates() && next != results_.end() &&
                                  next->first.start == result->first.start && next->first.end > result->first.end;
            if (!isHidden && selection_.selects(key, result->first))
                view_.hold(result->second, sign);
        }
    }

    /// Ascending.
    void settle(std::vector<UnsettledKey> keys) {
        findSettledWindows(keys);
        for (std::size_t stage = 0; stage < stageFates.size(); ++stage) {
            const Decimal before = amount();
            for (UnsettledKey& key : keys) {
                if (key.stages[stage])
                    advance(key, stage);
            }
            if (std::ranges::any_of(keys, [stage](const UnsettledKey& key) { return key.stages[stage]; }))
                builder_.addAmount(causeOf(stage), amount() - before);
        }
    }

    /// For a key with no stage, the windows whose last events left their values as they were, and so never came out.
    void listWithheld(KeyId key) {
        findResults(key);
        for (const auto& [window, id] : results_) {
            const SettledWindow* whole = settledWindowHolding(settled_, key, window);
            if (replay_.recomputation.holds(id) || !concerns(key, window) || !selection_.selects(key, window) ||
                !whole || whole->window != window)
                continue;
            const Revision& last = replay_.history[id];
            WindowShare share{key, window,
                              stageWindow(settled_, static_cast<std::size_t>(whole - settled_.windows.data())).value -
                                  stageWindow(key, window, last.events, replay_.history.accumulatorsOf(id)).value};
            std::ranges::copy_if(settled_.rowsOf(*whole), std::back_inserter(share.added),
                                 [&last](Row row) { return !last.published.includes(row); });
            builder_.list(CauseKind::Unpublished, std::move(share));
        }
    }

    Decimal amount() { return view_.total().amount(); }

private:
    CauseKind causeOf(std::size_t stage) const {
        return stage == 0 && assigner_.merges() ? CauseKind::SplitSession : stageCauses[stage];
    }

    /// A session outside the period can still move into it.
    bool concerns(KeyId key, Span window) const {
        return assigner_.merges() || (selection_.selects(key, window) && assigner_.isFullLength(window));
    }

    void findResults(KeyId key) {
        results_.clear();
        forEachResultAtEnd(replay_, key, [this](RevisionId id, Span window) { results_.emplace_back(window, id); });
        sortUnlessSorted(std::span(results_));
    }

    void findSettledWindows(std::span<UnsettledKey> keys) const {
        const std::vector<SettledWindow>& all = settled_.windows;
        auto next = std::ranges::lower_bound(all, keys.empty() ? 0 : keys.front().key, {}, &SettledWindow::key);
        const auto firstFrom = [&](KeyId key) {
            next = std::find_if(next, all.end(), [key](const SettledWindow& window) { return window.key >= key; });
            return static_cast<std::size_t>(next - all.begin());
        };
        for (UnsettledKey& each : keys)
            each.inTheEnd = {&settled_, firstFrom(each.key), firstFrom(each.key + 1)};
    }

    void advance(UnsettledKey& key, std::size_t stage) {
        const SettledRange next = (key.stages >> (stage + 1)).none() ? key.inTheEnd : narrowed(key.inTheEnd, stage);
        if (builder_.depth() == Depth::Evidence)
            listChanges(key, next, stage);
        hold(next, 1);
        if (key.now)
            hold(*key.now, -1);
        else
            holdPublished(key.key, -1);
        key.now = next;
    }

    void hold(SettledRange range, int sign) {
        for (std::size_t i = range.first; i < range.end; ++i) {
            if (selection_.period.contains(range.settled->windows[i].window.start))
                addSettled(view_.total(), *range.settled, i, sign);
        }
    }

    /// What those settled windows are with only the events that they count at that stage. A sliding event may be in
    /// some alone, and a session may fall apart.
    SettledRange narrowed(SettledRange wholes, std::size_t stage) {
        if (!contents_)
            contents_.emplace(*replay_.log, replay_.epochs.back().settings, AddedEvents::Forget);
        Settled& parts = narrowed_[stage];
        std::vector<Row>& rows = parts.rowsByTime.items;
        const std::size_t firstPart = parts.windows.size();
        for (const SettledWindow& whole : std::span(settled_.windows).first(wholes.end).subspan(wholes.first)) {
            if (!concerns(whole.key, whole.window))
                continue;
            progress_.report("Settling", whole.firstEvent, settled_.rowsByTime.items.size());
            auto first = static_cast<std::uint32_t>(rows.size());
            std::ranges::copy_if(settled_.rowsOf(whole), std::back_inserter(rows), [&](Row row) {
                return replay_.fates[row] <= stageFates[stage] || !staysMissed(replay_, assigner_, row, whole.window);
            });
            for (const auto& [window, own] :
                 partsOf(whole.window, std::span(rows).subspan(first), *replay_.log, assigner_)) {
                const LiveState state = contents_->create(own);
                const auto end = static_cast<std::uint32_t>(first + own.size());
                parts.windows.push_back(
                    {window, whole.key, std::exchange(first, end), end, contents_->shownEvents(state)});
                contents_->finish(state, parts.accumulators);
            }
        }
        return {&parts, firstPart, parts.windows.size()};
    }

    StageWindow stageWindow(KeyId key, Span window, std::size_t events,
                            std::span<const Accumulator> accumulators) const {
        return {window, events,
                events > 0 && selection_.selects(key, window)
                    ? ownValue(replay_.figures, selection_, key, window, accumulators)
                    : Decimal{}};
    }

    StageWindow stageWindow(const Settled& stage, std::size_t index) const {
        const SettledWindow& own = stage.windows[index];
        return stageWindow(own.key, own.window, own.events, stage.accumulatorsOf(index));
    }

    std::vector<StageWindow> windowsSoFar(const UnsettledKey& key) {
        std::vector<StageWindow> windows;
        if (key.now) {
            windows.reserve(key.now->end - key.now->first);
            for (std::size_t i = key.now->first; i < key.now->end; ++i)
                windows.push_back(stageWindow(*key.now->settled, i));
            return windows;
        }
        findResults(key.key);
        for (const auto& [window, id] : results_) {
            if (concerns(key.key, window)) {
                const EmittedResult served = emittedResultOf(replay_, id);
                windows.push_back(stageWindow(key.key, window, served.events, served.accumulators));
            }
        }
        return windows;
    }

    bool isCorrectedAt(std::size_t stage, Row row, Span window) const {
        if (causeOf(stage) == CauseKind::SplitSession)
            return std::ranges::binary_search(splitters_, row);
        return replay_.fates[row] == stageFates[stage] && staysMissed(replay_, assigner_, row, window);
    }

    void listChanges(const UnsettledKey& key, SettledRange next, std::size_t stage) {
        // Both lists are by start, and every earlier window lies within one of the new ones.
        const std::vector<StageWindow> soFar = windowsSoFar(key);
        auto earlier = soFar.begin();
        for (std::size_t i = next.first; i < next.end; ++i) {
            if (!concerns(key.key, next.settled->windows[i].window))
                continue;
            const StageWindow now = stageWindow(*next.settled, i);
            WindowShare share{key.key, now.window, now.value};
            bool unchanged = false;
            for (; earlier != soFar.end() &&
                   (assigner_.merges() ? earlier->window.end <= now.window.end : earlier->window == now.window);
                 ++earlier) {
                share.amount = share.amount - earlier->value;
                unchanged = earlier->events == now.events && !replay_.log->hasRecords();
            }
            if (unchanged || (share.amount.units == 0 && !selection_.selects(key.key, now.window)))
                continue;
            std::ranges::copy_if(next.settled->rowsOf(next.settled->windows[i]), std::back_inserter(share.added),
                                 [&](Row row) { return isCorrectedAt(stage, row, now.window); });
            builder_.list(causeOf(stage), std::move(share));
        }
    }

    const Replay& replay_;
    const Settled& settled_;
    const FigureSelection& selection_;
    std::span<const Row> splitters_;
    ExplanationBuilder& builder_;
    const Progress& progress_;
    WindowAssigner assigner_{replay_.pipeline};
    MaterializedView view_;
    std::optional<WindowContents> contents_;
    /// For each stage but the last.
    std::vector<Settled> narrowed_{stageFates.size() - 1,
                                   Settled{.figures = settled_.figures, .cumulates = settled_.cumulates}};
    /// Of one key, by window.
    std::vector<std::pair<Span, RevisionId>> results_;
};

/// Those of the selection from `first` up to `end`. `splitKeys` ascend.
std::vector<UnsettledKey> unsettledKeys(const Replay& replay, const FigureSelection& selection,
                                        std::span<const KeyId> splitKeys, KeyId first, KeyId end) {
    const JaggedArray<Miss>& misses = replay.history.misses;
    std::vector<UnsettledKey> keys;
    auto split = std::ranges::lower_bound(splitKeys, first);
    for (KeyId key = first; key < end; ++key) {
        UnsettledKey next{key};
        for (; split != splitKeys.end() && *split == key; ++split)
            next.stages.set(0);
        for (std::size_t i = misses.starts[key]; i < misses.starts[key + 1]; ++i) {
            for (const Miss& coming : blockStartingAt(misses.items, i))
                prefetch(&replay.fates[coming.row]);
            if (const std::size_t stage = stageOf(replay.fates[misses.items[i].row]); stage < stageFates.size())
                next.stages.set(stage);
        }
        if (next.stages.any() && selection.hasKey(key))
            keys.push_back(next);
    }
    return keys;
}

} // namespace

void addSettlingCauses(ExplainCache& cache, const FigureSelection& selection, ExplanationBuilder& builder,
                       const Progress& progress) {
    const Replay& replay = cache.replay;
    std::vector<Row> splitters = replay.history.splitters;
    std::vector<KeyId> splitKeys(splitters.size());
    std::ranges::transform(splitters, splitKeys.begin(), [&replay](Row row) { return replay.log->keyOf(row); });
    std::ranges::sort(splitters);
    const bool byKey = addsUpByKey(replay, selection);
    // A count or a sum that is known need not be added up again, since its changes are right whatever is held.
    const auto known = byKey && !replay.pipeline.discards() ? cache.held.find({selection, Consumer::Retract}) : nullptr;
    // Most keys lack only refused events. Where nothing else can keep them from the settled value, they are the rest.
    const bool restIsRefused = byKey && builder.depth() == Depth::Amounts && replay.pipeline.having.empty() &&
                               replay.epochs.front().trigger.restatesEqualValues();
    const std::size_t refusal = stageOf(replay.pipeline.diverts() ? Fate::Diverted : Fate::Dropped);
    const auto settleKeys = [&](KeyId first, KeyId end, ExplanationBuilder& into) {
        SettlingWalk walk(cache, selection, splitters, into, progress);
        for (KeyId key = first; key < end && !known; ++key)
            walk.holdPublished(key, 1);
        std::vector<UnsettledKey> keys = unsettledKeys(replay, selection, splitKeys, first, end);
        std::erase_if(keys, [&](const UnsettledKey& key) { return restIsRefused && key.stages == 1U << refusal; });
        walk.settle(std::move(keys));
        return walk.amount();
    };
    Decimal reached = known ? known->last().value_or(Decimal{}) : Decimal{};
    if (byKey) {
        forEachKeyRange(replay, selection, "Settling", progress, [&](KeyId first, KeyId end, double done) {
            ExplanationBuilder part(builder.depth());
            const Decimal own = settleKeys(first, end, part);
            return OrderedStep([&, part = std::move(part), own, done] {
                builder.append(part, done);
                reached = reached + own;
            });
        });
    } else {
        const auto [first, end] = selection.keysAmong(replay.history.revisions.groups());
        reached = settleKeys(first, end, builder);
    }
    // Otherwise the rest is what windows keep to themselves, since they restate only new values.
    const Decimal rest = cache.settledAs(selection).value_or(Decimal{}) - reached;
    builder.addAmount(restIsRefused ? stageCauses[refusal] : CauseKind::Unpublished, rest);
    if (rest.units == 0 || builder.depth() == Depth::Amounts)
        return;
    SettlingWalk walk(cache, selection, splitters, builder, progress);
    for (auto [key, end] = selection.keysAmong(replay.history.revisions.groups()); key < end; ++key) {
        progress.tick("Settling", key, end);
        if (unsettledKeys(replay, selection, splitKeys, key, key + 1).empty())
            walk.listWithheld(key);
    }
}

} // namespace tideline
