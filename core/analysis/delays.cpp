#include "core/analysis/delays.h"

#include <algorithm>

namespace tideline {

Duration percentile(std::span<const Duration> sorted, int percent) {
    const std::size_t rank = (sorted.size() * static_cast<std::size_t>(percent) + 99) / 100;
    return sorted[std::max<std::size_t>(rank, 1) - 1];
}

DelaySpread spreadOf(std::vector<Duration> delays) {
    if (delays.empty())
        return {};
    std::ranges::sort(delays);
    return {delays.size(),          delays.front(),         percentile(delays, 25), percentile(delays, 50),
            percentile(delays, 75), percentile(delays, 90), percentile(delays, 99), delays.back()};
}

DelaySpread overallDelays(const EventLog& log) {
    std::vector<Duration> delays;
    delays.reserve(log.size());
    for (Row row; row.index < log.size(); ++row.index)
        delays.push_back(log.delayOf(row));
    return spreadOf(std::move(delays));
}

std::vector<DelaySpread> delaysBy(const EventLog& log, const TextColumn& column) {
    const Grouped<Row> groups = groupBy(
        column.ids.values.size(), column.distinct(), [](std::uint32_t index) { return Row{index}; },
        [&column](Row row) { return column.ids[row]; });
    std::vector<DelaySpread> spreads;
    for (TextId id = 0; id < groups.groups(); ++id) {
        std::vector<Duration> delays;
        for (const Row row : groups[id])
            delays.push_back(log.delayOf(row));
        spreads.push_back(spreadOf(std::move(delays)));
    }
    return spreads;
}

std::optional<Duration> suggestedGrace(const Replay& replay) {
    std::vector<Duration> lateness;
    for (Row row; row.index < replay.log->size(); ++row.index) {
        if (isNotable(replay.fates[row]) && !isGuarded(replay.fates[row]))
            lateness.push_back(replay.staircase().metBy(row) - replay.log->eventTime[row]);
    }
    if (lateness.empty())
        return std::nullopt;
    std::ranges::sort(lateness);
    return roundedAbove(percentile(lateness, gracePercentile));
}

Duration roundedAbove(Duration duration) {
    using namespace std::chrono_literals;
    Duration step = 1ms;
    for (const Duration coarser : std::initializer_list<Duration>{10ms, 100ms, 1s, 10s, 1min, 10min, 1h, 24h}) {
        if (duration >= 5 * coarser)
            step = coarser;
    }
    return std::min((duration / step + 1) * step, endless);
}

} // namespace tideline
