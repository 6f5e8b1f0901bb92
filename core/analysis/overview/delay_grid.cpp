#include "core/analysis/overview/delay_grid.h"

#include "core/analysis/stats/natural_break.h"

#include <algorithm>

namespace tideline {

DelayGrid::DelayGrid(const Replay& replay, const Progress& progress)
    : arrivals(replay.log->arrivalSpan()), counts(columns * levels) {
    using namespace std::chrono_literals;
    const EventLog& log = *replay.log;
    Duration shortest = 1s;
    Duration longest = 1s;
    for (Row row; row.index < log.size(); ++row.index) {
        const Duration delay = log.delayOf(row);
        shortest = delay > 0s ? std::min(shortest, delay) : shortest;
        longest = std::max(longest, delay);
    }
    // Six powers of ten are as many as can be read.
    low = logSeconds(std::clamp<Duration>(longest / 1'000'000, shortest, 1s)) - 0.2;
    high = std::max(logSeconds(longest), low + 2) + 0.2;

    std::vector<std::uint32_t> markOfCell(counts.size() * fateCount);
    const auto length = static_cast<double>(arrivals.length().count() + 1);
    for (Row row; row.index < log.size(); ++row.index) {
        progress.tick("Laying out the delays", row.index, log.size());
        const double across = static_cast<double>((log.arrivalTime[row] - arrivals.start).count()) / length;
        const double up = (heightOf(log.delayOf(row)) - low) / (high - low);
        const std::size_t cell = std::min(static_cast<std::size_t>(across * columns), columns - 1) * levels +
                                 std::min(static_cast<std::size_t>(up * levels), levels - 1);
        const Fate fate = replay.fates[row];
        if (!isNotable(fate)) {
            ++counts[cell];
            continue;
        }
        std::uint32_t& number = markOfCell[cell * fateCount + static_cast<std::size_t>(fate)];
        if (number == 0) {
            marks.push_back({row, fate});
            number = static_cast<std::uint32_t>(marks.size());
        }
        ++marks[number - 1].events;
    }
}

double DelayGrid::heightOf(Duration delay) const {
    return delay <= Duration::zero() ? low : std::clamp(logSeconds(delay), low, high);
}

} // namespace tideline
