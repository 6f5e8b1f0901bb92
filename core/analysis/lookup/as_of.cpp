#include "core/analysis/lookup/as_of.h"

#include "core/base/parallel/radix_sort.h"
#include "core/base/parallel/warm_cache.h"
#include "core/engine/window_operator.h"

#include <algorithm>
#include <tuple>

namespace tideline {
namespace {

bool overlap(Span a, Span b) {
    return a.start < b.end && b.start < a.end;
}

} // namespace

AsOfIndex::AsOfIndex(std::shared_ptr<const Replay> replay)
    : replay_(std::move(replay)), withoutFigures_(replay_->epochs) {
    for (Epoch& epoch : withoutFigures_) {
        epoch.settings.figures.clear();
        epoch.settings.having = {};
    }
    const RevisionHistory& history = replay_->history;
    reserveToFill(items_.items, history.revisions.items.size() + history.open.items.size());
    for (KeyId key = 0; key < history.revisions.groups(); ++key) {
        for (const Revision& revision : history.revisions[key])
            items_.items.push_back(
                {revision.window.end, revision.window.start, revision.firstRow, history.idOf(revision)});
        for (const OpenWindow& open : history.open[key])
            items_.items.push_back({open.window.end, open.window.start, open.firstRow});
        for (const OpenWindow& emptied :
             history.emptied.groups() > 0 ? history.emptied[key] : std::span<const OpenWindow>())
            items_.items.push_back({emptied.window.end, emptied.window.start, emptied.firstRow});
        const std::span<Item> items = items_.openGroup();
        sortUnlessSorted(items, [](const Item& a, const Item& b) {
            return std::tie(a.end, a.revision) < std::tie(b.end, b.revision);
        });
        for (std::size_t i = items.size(); i > 1; --i) {
            items[i - 2].minStart = std::min(items[i - 2].minStart, items[i - 1].minStart);
            items[i - 2].minRow = std::min(items[i - 2].minRow, items[i - 1].minRow);
        }
        items_.closeGroup();
    }
    for (const Miss& miss : history.misses.items)
        missedRows_.push_back(miss.row);
    radixSort(missedRows_, [](Row row) { return row.index; });
    missedRows_.erase(std::ranges::unique(missedRows_).begin(), missedRows_.end());
}

std::span<const AsOfIndex::Item> AsOfIndex::itemsFrom(KeyId key, Instant end) const {
    const std::span<const Item> items = items_[key];
    return {std::ranges::lower_bound(items, end, {}, &Item::end), items.end()};
}

std::vector<Miss> AsOfIndex::missesAround(KeyId key, Span range, Position position) const {
    const std::span<const Miss> all = replay_->history.misses[key];
    auto first = std::ranges::partition_point(all, [range](const Miss& miss) { return miss.window.end < range.start; });
    auto last = std::ranges::partition_point(all, [range](const Miss& miss) { return miss.window.start <= range.end; });
    // Refused events form sessions among themselves, which may run on beyond the range.
    if (const WindowAssigner assigner(replay_->pipeline); assigner.merges() && first != last) {
        while (first != all.begin() && assigner.mergeable((first - 1)->window, first->window))
            --first;
        while (last != all.end() && assigner.mergeable((last - 1)->window, last->window))
            ++last;
    }
    std::vector<Miss> arrived;
    std::copy_if(first, last, std::back_inserter(arrived),
                 [position](const Miss& miss) { return position.includes(miss.row); });
    return arrived;
}

void AsOfIndex::addPublished(KeyId key, Span range, Position position, std::vector<WindowState>& windows) const {
    for (const Item& item : itemsFrom(key, range.start)) {
        if (item.minStart > range.end || !position.includes(item.minRow))
            break;
        const auto state = item.revision ? stateAt(*replay_, *item.revision, position) : std::nullopt;
        if (state && state->window.start <= range.end)
            windows.push_back(*state);
    }
}

/// Every open window grows into an item that ends beyond the watermark, so the engine needs to see the key's events
/// only from the first row of those items on.
void AsOfIndex::addOpenWindows(KeyId key, Span range, Position position, std::unique_ptr<WindowOperator>& engine,
                               std::vector<WindowState>& windows) const {
    const Replay& replay = *replay_;
    const Instant watermark = replay.watermarks().valueAt(position, key);
    const auto& trigger = replay.epochAt(position).trigger;
    if (watermark == flushedWatermark || trigger.firing() == Firing::EveryEvent)
        return;
    const Instant closed = replay.closedUpTo(position, key);
    const auto items = itemsFrom(key, trigger.firing() >= Firing::ByPanes ? closed : trigger.firedUpTo(watermark));
    if (items.empty() || items.front().minStart > range.end || !position.includes(items.front().minRow))
        return;
    // A batch job has no open windows of its own. Those of a stream that never fires show what its next run will see.
    const std::size_t epoch = replay.watermarks().epochAt(position);
    if (!engine && replay.isBatch())
        engine = std::make_unique<WindowOperator>(*replay.log, withoutFigures_[epoch].settings, replay.watermarks());
    else if (!engine)
        engine =
            std::make_unique<WindowOperator>(*replay.log, withoutFigures_, replay.watermarks(), replay.incidents());
    const WatermarkedLog& watermarked = *replay.watermarked;
    const std::span<const Row> all = watermarked.rowsByKey()[key];
    const std::span<const Row> rows(std::ranges::lower_bound(all, items.front().minRow),
                                    std::ranges::lower_bound(all, Row{position.rows}));
    engine->beginKey(key, closed);
    std::size_t done = 0;
    const auto read = [&](Row row) {
        const std::span<const Row> coming = blockStartingAt(rows, done++);
        for (const Row each : coming) {
            prefetch(&replay.log->eventTime[each]);
            replay.watermarks().prefetchTaking(each);
        }
        for (const Row each : coming)
            replay.watermarks().prefetchMet(each);
        if (replay.isBatch()           ? watermarked.countsInBatch(row, epoch)
            : replay.epochs.size() > 1 ? watermarked.verdictOf(row) == Fate::OnTime
                                       : isTaken(replay.fates[row]))
            engine->take(row);
    };
    forEachReading(watermarked, key, rows, position, read, [&](std::uint32_t index) {
        const Rereading again = replay.watermarks().rereadings()[index];
        if (watermarked.rereadVerdicts[index] == Fate::OnTime)
            engine->take(again.row, replay.watermarks().ofStep(again.step));
    });
    engine->endKey(position.steps);
    const JaggedArray<OpenWindow>& opened = engine->history().open;
    for (const OpenWindow& open : opened[opened.groups() - 1]) {
        // One that waits for its micro-batch or its trigger to restate it is still the same, provisional, window.
        const auto isSame = [&open](const WindowState& state) {
            return state.window == open.window && state.status == Status::Provisional;
        };
        const bool opensOnce = trigger.firing() == Firing::OnWatermark && replay.epochs.size() == 1;
        if (open.window.end > closed && (opensOnce || std::ranges::none_of(windows, isSame)))
            windows.push_back(stateOf(open, key));
    }
}

std::vector<WindowState> AsOfIndex::unfinished(KeyId first, KeyId end, Span range, Position position) const {
    std::vector<WindowState> found;
    std::vector<WindowState> ofKey;
    std::unique_ptr<WindowOperator> engine;
    for (KeyId key = first; key < end; ++key) {
        ofKey.clear();
        addPublished(key, range, position, ofKey);
        addOpenWindows(key, range, position, engine, ofKey);
        std::ranges::copy_if(ofKey, std::back_inserter(found), [range](const WindowState& state) {
            return (state.status == Status::Open || state.status == Status::Provisional) &&
                   overlap(state.window, range);
        });
    }
    return found;
}

std::vector<WindowState> AsOfIndex::windows(KeyId key, Span range, Position position) const {
    return lookUp(key, range, position, Unpublished::All);
}

std::vector<WindowState> AsOfIndex::lookUp(KeyId key, Span range, Position position, Unpublished unpublished) const {
    std::vector<WindowState> found;
    if (range.end < range.start)
        return found;
    std::unique_ptr<WindowOperator> engine;
    const auto collect = [&](Span within) {
        found.clear();
        addPublished(key, within, position, found);
        if (unpublished == Unpublished::All || !replay_->history.misses[key].empty())
            addOpenWindows(key, within, position, engine, found);
    };
    collect(range);

    // A session counts misses anywhere along it, and each of those might belong to its neighbour instead.
    Span reach = range;
    for (const WindowState& state : found)
        reach = hullOf(reach, state.window);
    const std::vector<Miss> misses = missesAround(key, reach, position);
    if (!misses.empty() && replay_->pipeline.window.isSession())
        collect(hullOf(reach, hullOf(misses.front().window, misses.back().window)));
    countMisses(*replay_, key, misses, found);

    std::erase_if(found, [range](const WindowState& state) { return !overlap(state.window, range); });
    std::ranges::sort(found, {}, [](const WindowState& state) {
        return std::tuple(state.window, state.status != Status::Retracted, state.changed);
    });
    return found;
}

std::optional<WindowState> AsOfIndex::missedBy(Row row) const {
    const KeyId key = replay_->log->keyOf(row);
    const Judgement judged = replay_->judgementOf(row);
    Miss miss{{}, row};
    WindowAssigner(judged.epoch.settings).forEachWindow(replay_->log->eventTime[row], [&](Span span) {
        if (std::ranges::binary_search(replay_->history.misses[key], Miss{span, row}))
            miss.window = span;
    });
    if (miss.window == Span{})
        return std::nullopt;
    std::vector<WindowState> nearby =
        windows(key, {miss.window.start - Duration(1), miss.window.end + Duration(1)}, judged.position);
    const std::size_t known = nearby.size();
    const std::size_t owner = countMisses(*replay_, key, {&miss, 1}, nearby).front();
    if (owner < known) {
        --nearby[owner].missed; // windows() had counted it already
        return nearby[owner];
    }
    const auto formed = std::ranges::find_if(nearby, [&miss](const WindowState& state) {
        return state.status == Status::NeverPublished && state.window.start <= miss.window.start &&
               miss.window.end <= state.window.end;
    });
    return formed == nearby.end() ? nearby[owner] : *formed;
}

std::map<KeyId, Span> AsOfIndex::recentSpans(const FigureSelection& selection, Position position,
                                             std::size_t maximum) const {
    if (selection.key)
        return {{*selection.key, selection.period}};
    const Replay& replay = *replay_;
    std::map<KeyId, Span> spans;
    std::size_t count = 0;
    const auto include = [&](KeyId key, Span window) {
        if (!selection.selects(key, window))
            return false;
        Span& span = spans.try_emplace(key, window).first->second;
        span = hullOf(span, window);
        return true;
    };
    const std::span<const LedgerEntry> told = entriesBetween(replay.ledger, {}, position);
    Position oldest;
    for (auto entry = told.rbegin(); entry != told.rend() && count < maximum; ++entry) {
        if (entry->change == Change::Final)
            continue;
        const Revision& revision = replay.history[entry->revision];
        if (entry->change == Change::Retract || stands(revision.outcomeAt(position)))
            count += include(revision.key, revision.window) ? 1 : 0;
        oldest = entry->position;
    }
    // A miss from before that many changes cannot be among the latest.
    const Row earliest{count < maximum ? 0 : std::max(oldest.rows, 1U) - 1};
    WindowAssigner assigner(replay.pipeline);
    const auto arrived = std::ranges::lower_bound(missedRows_, Row{position.rows});
    std::vector<WindowState> published;
    const auto includeMiss = [&](KeyId key, Span miss) {
        // A miss is a change only for a window that has published nothing, and many may fall on one such window.
        published.clear();
        addPublished(key, miss, position, published);
        const auto owns = [&](const WindowState& state) {
            return state.stands() && assigner.mergeable(state.window, miss);
        };
        if (std::ranges::any_of(published, owns))
            return;
        const auto known = spans.find(key);
        const bool repeats = known != spans.end() && assigner.reaches(known->second.end, miss.start) &&
                             assigner.reaches(miss.end, known->second.start);
        count += include(key, miss) && !repeats ? 1 : 0;
    };
    count = 0;
    // The last limit keeps a frame short while one window misses event after event.
    const auto last = arrived - std::min(arrived - missedRows_.begin(), static_cast<std::ptrdiff_t>(100 * maximum));
    for (auto row = arrived; row != last && *(row - 1) >= earliest && count < 2 * maximum;) {
        --row;
        assigner.forEachWindow(replay.log->eventTime[*row],
                               [&](Span span) { includeMiss(replay.log->keyOf(*row), span); });
    }
    return spans;
}

std::vector<WindowState> AsOfIndex::latest(const FigureSelection& selection, Position position,
                                           std::size_t maximum) const {
    const Replay& replay = *replay_;
    std::vector<WindowState> found;
    for (const auto& [key, range] : recentSpans(selection, position, maximum)) {
        for (const WindowState& state : lookUp(key, range, position, Unpublished::WithMisses)) {
            if ((state.revision || state.missed > 0) && selection.selects(key, state.window))
                found.push_back(state);
        }
    }
    // A retracted session follows the one that replaced it.
    const auto rank = [&replay](const WindowState& state) {
        const bool retracted = state.status == Status::Retracted && state.revision;
        const Instant end =
            retracted ? replay.history[replay.history[*state.revision].successor].window.end : state.window.end;
        return std::tuple(state.changed, end, -static_cast<std::int64_t>(state.key), !retracted,
                          -state.window.start.time_since_epoch());
    };
    const auto kept = found.begin() + static_cast<std::ptrdiff_t>(std::min(maximum, found.size()));
    std::ranges::partial_sort(found, kept, std::greater(), rank);
    found.erase(kept, found.end());
    return found;
}

} // namespace tideline
