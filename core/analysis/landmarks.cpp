#include "core/analysis/landmarks.h"

#include <algorithm>

namespace tideline {

Landmarks::Landmarks(const Replay& replay) {
    const EventLog& log = *replay.log;
    std::optional<Span> times;
    for (Row row; row.index < log.size(); ++row.index) {
        const Fate fate = replay.fates[row];
        if (isNotable(fate)) {
            byFate[static_cast<std::size_t>(fate)].push_back(row);
            notable.push_back(row);
        }
        if (isGuarded(fate))
            guarded.push_back(row);
        if (const Instant time = log.eventTime[row]; !isInvalid(fate))
            times = times ? Span{std::min(times->start, time), std::max(times->end, time)} : Span{time, time};
    }
    const Instant fallback = log.lastArrival().value_or(Instant{});
    eventTimes = times.value_or(Span{fallback, fallback});

    const Grouped<Row>& rowsByKey = replay.intake->rowsByKey;
    // A guard also stops events that are not selected. They gather in one more group, which no lane shows.
    const PerRow<bool>* selected =
        replay.pipeline.select.empty() ? nullptr : &log.matchesOf(replay.pipeline.select.text);
    notableByKey = groupBy(
        notable.size(), rowsByKey.groups() + 1, [this](std::size_t i) { return notable[i]; },
        [&](Row row) { return !selected || (*selected)[row] ? log.keyOf(row) : rowsByKey.groups(); });
    for (KeyId key = 0; key < rowsByKey.groups(); ++key) {
        std::ranges::sort(notableByKey[key], {}, [&log](Row row) { return std::pair(log.eventTime[row], row); });
        if (!rowsByKey[key].empty())
            keyOrder.push_back(key);
    }
    std::ranges::stable_sort(keyOrder, std::greater(), [this](KeyId key) { return notableByKey[key].size(); });

    keyRank.resize(rowsByKey.groups());
    for (std::uint32_t rank = 0; rank < keyOrder.size(); ++rank)
        keyRank[keyOrder[rank]] = rank;

    for (const auto& [position, revision, change] : replay.ledger) {
        if (change != Change::Restate && change != Change::Retract)
            continue;
        const Position whole = std::max(position, replay.staircase().after(Row{position.rows - 1}));
        if (corrections.empty() || corrections.back() != whole)
            corrections.push_back(whole);
    }
    for (const RevisionId id : replay.recomputation.order) {
        if (const Position position = replay.recomputation[id].position; jobRuns.empty() || jobRuns.back() != position)
            jobRuns.push_back(position);
    }
    std::ranges::inplace_merge(corrections, corrections.insert(corrections.end(), jobRuns.begin(), jobRuns.end()));
}

std::vector<KeyId> Landmarks::keysActiveIn(const Replay& replay, Span times, Position position) const {
    constexpr std::uint32_t mostVisited = 300'000;
    const EventLog& log = *replay.log;
    const std::uint32_t first = std::min(replay.staircase().at(times.start - Duration(1), log).rows, position.rows);
    const std::uint32_t last =
        std::min(replay.staircase().at(times.end + times.length() + replay.pipeline.delay, log).rows, position.rows);
    if (last - first > mostVisited)
        return keyOrder;
    std::vector<bool> active(keyOrder.size());
    const auto visit = [&](Row row) {
        const KeyId key = log.keyOf(row);
        if (times.contains(log.eventTime[row]) && replay.fates[row] != Fate::Unselected &&
            !replay.intake->rowsByKey[key].empty())
            active[keyRank[key]] = true;
    };
    for (Row row{first}; row.index < last; ++row.index)
        visit(row);
    // Late events, and those from the future, arrive at any distance from when they happened.
    for (auto row = notable.begin(); row != notable.end() && position.includes(*row); ++row)
        visit(*row);
    if (const std::optional<Row> current = position.lastRow())
        visit(*current);
    std::vector<KeyId> keys;
    for (std::size_t rank = 0; rank < active.size(); ++rank) {
        if (active[rank])
            keys.push_back(keyOrder[rank]);
    }
    return keys;
}

std::span<const Row> Landmarks::rowsWith(Fate fate, Position position) const {
    const std::span<const Row> rows = rowsWith(fate);
    return {rows.begin(), std::ranges::lower_bound(rows, Row{position.rows})};
}

} // namespace tideline
