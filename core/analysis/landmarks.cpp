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
    for (KeyId key = 0; key < rowsByKey.groups(); ++key) {
        std::ranges::copy_if(rowsByKey[key], std::back_inserter(notableByKey.items),
                             [&replay](Row row) { return isNotable(replay.fates[row]); });
        std::ranges::stable_sort(notableByKey.openGroup(), {}, [&log](Row row) { return log.eventTime[row]; });
        notableByKey.closeGroup();
        if (!rowsByKey[key].empty())
            keyOrder.push_back(key);
    }
    std::ranges::stable_sort(keyOrder, std::greater(), [this](KeyId key) { return notableByKey[key].size(); });

    for (const auto& [position, revision, change] : replay.ledger) {
        if (change != Change::Restate && change != Change::Retract)
            continue;
        const Position whole = std::max(position, replay.staircase().after(Row{position.rows - 1}));
        if (corrections.empty() || corrections.back() != whole)
            corrections.push_back(whole);
    }
}

std::span<const Row> Landmarks::rowsWith(Fate fate, Position position) const {
    const std::span<const Row> rows = rowsWith(fate);
    return {rows.begin(), std::ranges::lower_bound(rows, Row{position.rows})};
}

} // namespace tideline
