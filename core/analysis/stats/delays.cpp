#include "core/analysis/stats/delays.h"

#include "core/analysis/stats/round_durations.h"
#include "core/base/parallel/memory.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace tideline {

namespace {

std::size_t indexOfPercentile(std::size_t count, int percent) {
    return std::max<std::size_t>((count * static_cast<std::size_t>(percent) + 99) / 100, 1) - 1;
}

/// Puts many delays in order only as far as the percentiles need.
DelaySpread spreadWithin(std::span<Duration> delays) {
    if (delays.empty())
        return {};
    const bool few = delays.size() <= 500;
    if (few)
        std::ranges::sort(delays);
    auto unsorted = delays.begin();
    const auto next = [&](int percent) {
        const auto wanted = delays.begin() + static_cast<std::ptrdiff_t>(indexOfPercentile(delays.size(), percent));
        if (!few)
            std::nth_element(std::exchange(unsorted, wanted), wanted, delays.end());
        return *wanted;
    };
    return {delays.size(), next(0), next(25), next(50), next(75), next(90), next(99), next(100)};
}

DelaySpread overallDelays(const EventLog& log) {
    std::vector<Duration> delays;
    reserveLarge(delays, log.size());
    for (Row row; row.index < log.size(); ++row.index) {
        if (!log.withdraws(row))
            delays.push_back(log.delayOf(row));
    }
    return spreadOf(std::move(delays));
}

std::vector<NamedDelays> delaysBy(const EventLog& log, const TextColumn& column) {
    // Sending each delay to its group reads the log in order; fetching a group's delays would jump all over it.
    const std::vector<TextId>& ids = column.ids.values;
    std::vector<std::uint32_t> ends(column.distinct() + 1);
    for (Row row; row.index < ids.size(); ++row.index)
        ends[ids[row.index] + 1] += log.withdraws(row) ? 0 : 1;
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    std::vector<Duration> delays = largeVector<Duration>(ids.size());
    for (Row row; row.index < ids.size(); ++row.index) {
        if (!log.withdraws(row))
            delays[ends[ids[row.index]]++] = log.delayOf(row);
    }
    std::vector<NamedDelays> named;
    named.reserve(column.distinct());
    for (TextId id = 0, first = 0; id < column.distinct(); first = ends[id++])
        named.push_back(
            {id, std::string(column.text(id)), spreadWithin(std::span(delays).subspan(first, ends[id] - first))});
    std::ranges::stable_sort(named, std::greater(), [](const NamedDelays& entry) { return abs(entry.delays.median); });
    return named;
}

} // namespace

Duration percentile(std::span<const Duration> sorted, int percent) {
    return sorted[indexOfPercentile(sorted.size(), percent)];
}

DelaySpread spreadOf(std::vector<Duration> delays) {
    return spreadWithin(delays);
}

DelayProfile profileOf(const EventLog& log, const Progress& progress) {
    if (log.size() == 0)
        return {};
    progress.report("Measuring delays", 0, 0);
    const auto [first, last] = std::ranges::minmax(log.eventTime.values);
    DelayProfile profile{{first, last}, log.arrivalSpan(), overallDelays(log)};
    if (!log.keyColumns.empty())
        profile.keys = delaysBy(log, log.keys);
    profile.partitions = delaysBy(log, log.partitions);
    return profile;
}

std::optional<Duration> suggestedGrace(const Replay& replay) {
    std::vector<Duration> lateness;
    for (Row row; row.index < replay.log->size(); ++row.index) {
        if (isNotable(replay.fates[row]) && !isGuarded(replay.fates[row]))
            lateness.push_back(replay.latenessOf(row));
    }
    if (lateness.empty())
        return std::nullopt;
    std::ranges::sort(lateness);
    return roundedAbove(percentile(lateness, gracePercentile));
}

} // namespace tideline
