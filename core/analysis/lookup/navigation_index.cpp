#include "core/analysis/lookup/navigation_index.h"

#include "core/base/parallel/radix_sort.h"

#include <algorithm>

namespace tideline {
namespace {

constexpr std::uint32_t blockRows = 256;

std::vector<Row> byEventTime(const std::vector<Row>& rows, const EventLog& log) {
    std::vector<std::pair<Instant, Row>> timed(rows.size());
    std::ranges::transform(rows, timed.begin(), [&log](Row row) { return std::pair(log.eventTime[row], row); });
    radixSort(timed, [](const auto& entry) { return rankOf(entry.first); });
    std::vector<Row> sorted(rows.size());
    std::ranges::transform(timed, sorted.begin(), [](const auto& entry) { return entry.second; });
    return sorted;
}

std::vector<Position> correctionsIn(const Replay& replay) {
    std::vector<Position> corrections;
    for (const auto& [position, revision, change] : replay.ledger) {
        if (change == Change::Final || (change == Change::Publish && replay.history.replaced[revision].empty()))
            continue;
        const Position whole = std::max(position, replay.watermarks().after(Row{position.rows - 1}));
        if (corrections.empty() || corrections.back() != whole)
            corrections.push_back(whole);
    }
    return corrections;
}

std::vector<Position> runsThatWrote(const Replay& replay) {
    std::vector<Position> runs;
    for (const RevisionId id : replay.recomputation.order) {
        if (const Position position = replay.recomputation[id].position; runs.empty() || runs.back() != position)
            runs.push_back(position);
    }
    for (const Position position : replay.isBatch() ? replay.watermarks().jobRuns() : std::vector<Position>()) {
        if (!entriesAt(replay.ledger, position).empty())
            runs.push_back(position);
    }
    return runs;
}

} // namespace

NavigationIndex::NavigationIndex(const Replay& replay) {
    const EventLog& log = *replay.log;
    constexpr Span noTimes{Instant::max(), Instant::min()};
    eventTimes = noTimes;
    for (std::uint32_t first = 0; first < log.size(); first += blockRows) {
        Span times = noTimes;
        for (Row row{first}; row.index < std::min(first + blockRows, log.size()); ++row.index) {
            const Fate fate = replay.fates[row];
            const Span own{log.eventTime[row], log.eventTime[row]};
            if (isNotable(fate) || fate == Fate::Skipped)
                byFate[static_cast<std::size_t>(fate)].push_back(Row{row});
            if (!isNotable(fate)) {
                times = hullOf(times, own);
                continue;
            }
            notable.push_back(Row{row});
            if (isGuarded(fate))
                guarded.push_back(Row{row});
            if (!isInvalid(fate))
                eventTimes = hullOf(eventTimes, own);
        }
        eventTimes = hullOf(eventTimes, blockTimes.emplace_back(Span{times}));
    }
    if (const Instant fallback = log.lastArrival().value_or(Instant{}); eventTimes == noTimes)
        eventTimes = {fallback, fallback};

    notableByTime = byEventTime(notable, log);
    const JaggedArray<Row>& rowsByKey = replay.watermarked->rowsByKey();
    // A guard also stops events that are not selected. They gather in one more group, which no lane shows.
    const auto hasLane = [&](Row row) { return std::ranges::binary_search(rowsByKey[log.keyOf(row)], row); };
    notableByKey = groupBy(
        notable.size(), rowsByKey.groups() + 1, [this](std::size_t i) { return notableByTime[i]; },
        [&](Row row) { return !isGuarded(replay.fates[row]) || hasLane(row) ? log.keyOf(row) : rowsByKey.groups(); });
    for (KeyId key = 0; key < rowsByKey.groups(); ++key) {
        if (!rowsByKey[key].empty())
            keyOrder.push_back(key);
    }
    std::ranges::stable_sort(keyOrder, std::greater(), [this](KeyId key) { return notableByKey[key].size(); });

    corrections = correctionsIn(replay);
    jobRuns = runsThatWrote(replay);
    std::ranges::inplace_merge(corrections, corrections.insert(corrections.end(), jobRuns.begin(), jobRuns.end()));
    corrections.erase(std::ranges::unique(corrections).begin(), corrections.end());
}

std::vector<KeyId> NavigationIndex::keysActiveIn(const Replay& replay, Span times, Position position) const {
    constexpr std::uint32_t maxVisited = 300'000;
    const EventLog& log = *replay.log;
    std::vector<std::uint32_t> blocks;
    for (std::uint32_t block = 0; block < blockTimes.size() && block * blockRows < position.rows; ++block) {
        if (blockTimes[block].start < times.end && blockTimes[block].end >= times.start)
            blocks.push_back(block);
    }
    // Late events, and those from the future, arrive at any distance from when they happened.
    const auto timeOf = [&log](Row row) { return log.eventTime[row]; };
    const std::span<const Row> strays(std::ranges::lower_bound(notableByTime, times.start, {}, timeOf),
                                      std::ranges::lower_bound(notableByTime, times.end, {}, timeOf));
    if (blocks.size() * blockRows + strays.size() > maxVisited)
        return keyOrder;
    // Without branches, which would be mispredicted for every other row.
    std::vector<std::uint8_t> active(log.keys.distinct());
    const auto visit = [&](Row row) {
        const bool counts = times.contains(log.eventTime[row]) && replay.fates[row] != Fate::Unselected;
        active[log.keyOf(row)] |= static_cast<std::uint8_t>(counts);
    };
    for (const std::uint32_t block : blocks) {
        for (Row row{block * blockRows}; row.index < std::min((block + 1) * blockRows, position.rows); ++row.index)
            visit(row);
    }
    for (const Row row : strays) {
        if (position.includes(row))
            active[log.keyOf(row)] = 1;
    }

    std::vector<KeyId> keys(keyOrder.size());
    std::size_t count = 0;
    for (const KeyId key : keyOrder) {
        keys[count] = key;
        count += active[key];
    }
    keys.resize(count);
    return keys;
}

std::span<const Row> NavigationIndex::rowsWith(Fate fate, Position position) const {
    const std::span<const Row> rows = rowsWith(fate);
    return {rows.begin(), std::ranges::lower_bound(rows, Row{position.rows})};
}

} // namespace tideline
