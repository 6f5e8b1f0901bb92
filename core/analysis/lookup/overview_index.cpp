#include "core/analysis/lookup/overview_index.h"

#include "core/base/parallel/memory.h"
#include "core/base/parallel/parallel.h"

#include <algorithm>
#include <bit>

namespace tideline {
namespace {

using Mark = OverviewIndex::Mark;

/// Cells are this many doublings longer in arrival time, since that axis is drawn shorter.
constexpr unsigned taller = 2;
constexpr unsigned doublingsPerGrid = 2;
constexpr int cellsAcross = 256;
constexpr std::size_t marksPerTask = std::size_t{1} << 18U;

/// A small table remembers the recent cells. One that it forgets merely gets a second mark.
template <typename MarkAt>
std::vector<Mark> thinned(std::size_t count, MarkAt markAt, unsigned shift) {
    constexpr unsigned slotBits = 12;
    std::vector<std::vector<Mark>> parts((count + marksPerTask - 1) / marksPerTask);
    parallelFor(parts.size(), [&](std::size_t task) {
        using Cell = std::pair<std::int64_t, std::int64_t>;
        std::vector<Mark> kept;
        std::vector<Cell> seen(std::size_t{1} << slotBits, Cell(INT64_MIN, 0));
        for (std::size_t i = task * marksPerTask; i < std::min((task + 1) * marksPerTask, count); ++i) {
            const Mark mark = markAt(i);
            const Cell cell((mark.happened.time_since_epoch().count() >> shift) * static_cast<int>(fateCount) +
                                static_cast<int>(mark.fate),
                            mark.arrived.time_since_epoch().count() >> (shift + taller));
            const std::uint64_t slot = static_cast<std::uint64_t>(cell.first) * 0x9e3779b97f4a7c15U >> (64 - slotBits);
            if (std::exchange(seen[slot], cell) != cell)
                kept.push_back(mark);
        }
        parts[task] = std::move(kept);
    });
    std::size_t total = 0;
    for (const std::vector<Mark>& part : parts)
        total += part.size();
    std::vector<Mark> marks;
    reserveToFill(marks, total);
    for (const std::vector<Mark>& part : parts)
        marks.insert(marks.end(), part.begin(), part.end());
    return marks;
}

} // namespace

OverviewIndex::OverviewIndex(const Replay& replay) {
    const EventLog& log = *replay.log;
    if (log.size() <= fewEvents)
        return;
    // The finest grid suits a view of few events at the log's usual pace, which stray times must not distort.
    const std::vector<Instant>& arrivals = log.arrivalTime.values;
    const Duration half = arrivals[arrivals.size() / 4 * 3] - arrivals[arrivals.size() / 4];
    const auto cell = static_cast<std::uint64_t>(half.count()) / (log.size() / fewEvents * cellsAcross / 2);
    auto shift = static_cast<unsigned>(std::bit_width(cell));
    const auto ofRow = [&](std::size_t i) {
        const Row row{static_cast<std::uint32_t>(i)};
        return Mark{log.eventTime[row], log.arrivalTime[row], row, replay.fates[row]};
    };
    grids_.emplace_back(Duration(std::int64_t{1} << shift), thinned(log.size(), ofRow, shift));
    const Duration widest = (arrivals.back() - arrivals.front()) / cellsAcross;
    while (grids_.back().first < widest && grids_.back().second.size() > fewEvents / 10) {
        shift += doublingsPerGrid;
        const std::vector<Mark>& finer = grids_.back().second;
        std::vector<Mark> marks = thinned(
            finer.size(), [&finer](std::size_t i) { return finer[i]; }, shift);
        grids_.emplace_back(Duration(std::int64_t{1} << shift), std::move(marks));
    }
    // A grid that thins little costs more memory than it saves time.
    std::erase_if(grids_, [&log](const auto& grid) { return grid.second.size() > log.size() / 4; });
}

const std::vector<Mark>* OverviewIndex::marks(Duration ofEventTime, Duration ofArrivalTime) const {
    const std::vector<Mark>* coarsest = nullptr;
    for (const auto& [cell, marks] : grids_) {
        if (cell <= ofEventTime && cell <= ofArrivalTime / (1 << taller))
            coarsest = &marks;
    }
    return coarsest;
}

} // namespace tideline
