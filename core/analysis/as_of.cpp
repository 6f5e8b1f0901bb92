#include "core/analysis/as_of.h"

#include "core/engine/key_replay.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace tideline {
AsOf::AsOf(std::shared_ptr<const Replay> replay) : replay_(std::move(replay)) {
    const History& history = replay_->history;
    items_.items.reserve(history.revisions.items.size() + history.open.items.size());
    for (KeyId key = 0; key < history.revisions.groups(); ++key) {
        for (const Revision& revision : history.revisions[key])
            items_.items.push_back(
                {revision.window.end, revision.window.start, revision.firstRow, history.idOf(revision)});
        for (const OpenWindow& open : history.open[key])
            items_.items.push_back({open.window.end, open.window.start, open.firstRow});
        const std::span<Item> items = items_.openGroup();
        std::ranges::sort(items, {}, [](const Item& item) { return std::tuple(item.end, item.revision); });
        for (std::size_t i = items.size(); i > 1; --i) {
            items[i - 2].leastStart = std::min(items[i - 2].leastStart, items[i - 1].leastStart);
            items[i - 2].leastRow = std::min(items[i - 2].leastRow, items[i - 1].leastRow);
        }
        items_.closeGroup();
    }
    for (const Miss& miss : history.misses.items)
        missedRows_.push_back(miss.row);
    std::ranges::sort(missedRows_);
    missedRows_.erase(std::ranges::unique(missedRows_).begin(), missedRows_.end());
}

std::span<const AsOf::Item> AsOf::itemsFrom(KeyId key, Instant end) const {
    const std::span<const Item> items = items_[key];
    return {std::ranges::lower_bound(items, end, {}, &Item::end), items.end()};
}

bool AsOf::hasWindows(KeyId key, Span range, Position position) const {
    const std::span<const Item> items = itemsFrom(key, range.start);
    return !items.empty() && items.front().leastStart <= range.end && position.includes(items.front().leastRow);
}

std::vector<Miss> AsOf::missesAround(KeyId key, Span range, Position position) const {
    const std::span<const Miss> all = replay_->history.misses[key];
    auto first = std::ranges::partition_point(all, [range](const Miss& miss) { return miss.window.end < range.start; });
    auto last = std::ranges::partition_point(all, [range](const Miss& miss) { return miss.window.start <= range.end; });
    // Refused events form sessions among themselves, which may run on beyond the range.
    if (const WindowRule rule(replay_->pipeline); rule.merges() && first != last) {
        while (first != all.begin() && rule.touch((first - 1)->window, first->window))
            --first;
        while (last != all.end() && rule.touch((last - 1)->window, last->window))
            ++last;
    }
    std::vector<Miss> arrived;
    std::copy_if(first, last, std::back_inserter(arrived),
                 [position](const Miss& miss) { return position.includes(miss.row); });
    return arrived;
}

/// Every open window grows into an item that ends beyond the watermark, so the engine needs to see the key's events
/// only from the first row of those items on.
void AsOf::addOpenWindows(KeyId key, Span range, Position position, std::vector<WindowState>& windows) const {
    const Replay& replay = *replay_;
    const Instant watermark = replay.staircase().valueAt(position);
    if (watermark == flushedWatermark ||
        (replay.pipeline.emitMode == EmitMode::Running && !replay.pipeline.publishesByBatch()))
        return;
    const auto items = itemsFrom(key, std::max(watermark, allTime.start) - replay.pipeline.publishWait());
    if (items.empty() || items.front().leastStart > range.end || !position.includes(items.front().leastRow))
        return;
    KeyReplay partial(*replay.log, replay.pipeline, replay.staircase());
    const std::span<const Row> rows = replay.intake->rowsByKey[key];
    for (auto row = std::ranges::lower_bound(rows, items.front().leastRow);
         row != rows.end() && position.includes(*row); ++row) {
        if (isTaken(replay.fates[*row]))
            partial.take(*row);
    }
    partial.endKey(position.steps);
    for (const OpenWindow& open : partial.history().open.items) {
        // One that waits for its micro-batch to restate it is still the same, provisional, window.
        const auto isSame = [&open](const WindowState& state) { return state.window == open.window; };
        if (!replay.pipeline.publishesByBatch() || std::ranges::none_of(windows, isSame))
            windows.push_back(stateOf(open, key));
    }
}

std::vector<WindowState> AsOf::windows(KeyId key, Span range, Position position) const {
    std::vector<WindowState> found;
    if (range.end < range.start)
        return found;
    const auto collect = [&](Span within) {
        found.clear();
        for (const Item& item : itemsFrom(key, within.start)) {
            if (item.leastStart > within.end)
                break;
            const auto state = item.revision ? stateAt(*replay_, *item.revision, position) : std::nullopt;
            if (state && state->window.start <= within.end)
                found.push_back(*state);
        }
        addOpenWindows(key, within, position, found);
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

    std::erase_if(found, [range](const WindowState& state) {
        return state.window.end <= range.start || state.window.start >= range.end;
    });
    std::ranges::sort(found, {}, [](const WindowState& state) { return std::tuple(state.window, state.changed); });
    return found;
}

std::map<KeyId, Span> AsOf::recentSpans(const Subject& subject, Position position, std::size_t most) const {
    if (subject.key)
        return {{*subject.key, subject.period}};
    const Replay& replay = *replay_;
    std::map<KeyId, Span> spans;
    std::size_t count = 0;
    const auto include = [&](KeyId key, Span window) {
        if (!subject.selects(key, window))
            return;
        Span& span = spans.try_emplace(key, window).first->second;
        span = hullOf(span, window);
        ++count;
    };
    const std::span<const LedgerEntry> told = entriesBetween(replay.ledger, {}, position);
    for (auto entry = told.rbegin(); entry != told.rend() && count < most; ++entry) {
        const Revision& revision = replay.history[entry->revision];
        const Outcome outcome = revision.outcomeAt(position);
        const bool stands =
            entry->change != Change::Final && (outcome == Outcome::Standing || outcome == Outcome::Final);
        if (stands || entry->change == Change::Retract)
            include(revision.key, revision.window);
    }
    WindowRule rule(replay.pipeline);
    const auto arrived = std::ranges::lower_bound(missedRows_, Row{position.rows});
    count = 0;
    for (auto row = std::make_reverse_iterator(arrived); row != missedRows_.rend() && count < most; ++row)
        rule.forEachWindow(replay.log->eventTime[*row], [&](Span span) { include(replay.log->keyOf(*row), span); });
    return spans;
}

std::vector<WindowState> AsOf::latest(const Subject& subject, Position position, std::size_t most) const {
    const Replay& replay = *replay_;
    std::vector<WindowState> found;
    for (const auto& [key, range] : recentSpans(subject, position, most)) {
        for (const WindowState& state : windows(key, range, position)) {
            if ((state.revision || state.missed > 0) && subject.selects(key, state.window))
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
    const auto kept = found.begin() + static_cast<std::ptrdiff_t>(std::min(most, found.size()));
    std::ranges::partial_sort(found, kept, std::greater(), rank);
    found.erase(kept, found.end());
    return found;
}

std::optional<WindowState> AsOf::missedBy(Row row) const {
    const KeyId key = replay_->log->keyOf(row);
    const Position arrival = replay_->staircase().takingOf(row);
    Miss miss{{}, row};
    WindowRule(replay_->pipeline).forEachWindow(replay_->log->eventTime[row], [&](Span span) {
        if (std::ranges::binary_search(replay_->history.misses[key], Miss{span, row}))
            miss.window = span;
    });
    if (miss.window == Span{})
        return std::nullopt;
    std::vector<WindowState> nearby =
        windows(key, {miss.window.start - Duration(1), miss.window.end + Duration(1)}, arrival);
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
    return *formed;
}

} // namespace tideline
