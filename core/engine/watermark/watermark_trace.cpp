#include "core/engine/watermark/watermark_trace.h"

#include "core/base/parallel/memory.h"
#include "core/base/parallel/radix_sort.h"
#include "core/base/parallel/warm_cache.h"

#include <bit>

namespace tideline {
namespace {

/// So many that the directory stays in the cache. Within a stretch, an even pace says where to look.
constexpr std::size_t stepsPerStretch = 64;
/// How far from there a step nearly always is.
constexpr std::size_t nearSteps = 6;
constexpr std::uint32_t maxCeilings = 1U << 13U;

/// Unsigned, since the distance from `noWatermark` would overflow.
std::uint64_t distance(Instant from, Instant to) {
    return rankOf(to) - rankOf(from);
}

/// Without a branch to mispredict.
template <typename T>
std::size_t countBelow(const T* first, std::size_t count, T value) {
    const T* base = first;
    for (; count > 1; count -= count / 2)
        base += static_cast<std::size_t>(base[count / 2 - 1] < value) * (count / 2);
    return static_cast<std::size_t>(base - first) + (count == 1 && *base < value ? 1 : 0);
}

/// Where among the indexes that around() gave the value would be, if the steps between them were evenly spaced.
std::size_t likelyIndex(const auto& directory, Instant value, std::size_t first, std::size_t last) {
    constexpr unsigned shareBits = 16;
    const std::uint64_t share = distance(directory.origin, value) << (63 - directory.shift) << 1U >> (64 - shareBits);
    return first + ((last - first) * share >> shareBits);
}

} // namespace

void WatermarkTrace::raise(Instant value, std::optional<Instant> timer) {
    if (value > valueAfter(steps()))
        step(value, timer);
}

void WatermarkTrace::step(Instant value, std::optional<Instant> timer, std::optional<std::uint64_t> rowNumber) {
    if (timer) {
        timers_.resize(steps(), Instant::min());
        timers_.push_back(*timer);
    }
    if (rowNumber) {
        rowNumbers_.resize(steps());
        rowNumbers_.push_back(*rowNumber);
    }
    values_.push_back(std::max(value, valueAfter(steps())));
    rows_.push_back(arrived_);
    if (arrived_ > 0) {
        RowBlock& block = blocks_.back();
        const std::uint64_t last = std::uint64_t{1} << (arrived_ - 1) % RowBlock::rows;
        block.crowded = block.crowded || (block.followed & last) != 0;
        block.followed |= last;
    }
}

std::uint32_t WatermarkTrace::searchStepsBefore(Row row) const {
    const std::size_t block = row.index / RowBlock::rows;
    const std::uint32_t first = blocks_[block].stepsBefore;
    const std::uint32_t count = (block + 1 < blocks_.size() ? blocks_[block + 1].stepsBefore : steps()) - first;
    // It is most likely where an even pace would put it, and those waits for memory then overlap with the search's.
    const std::size_t likely = first + std::size_t{count} * (row.index % RowBlock::rows) / RowBlock::rows;
    prefetch(rows_.data() + likely);
    return first + static_cast<std::uint32_t>(countBelow(rows_.data() + first, count, row.number()));
}

void WatermarkTrace::runJob(Instant at) {
    step(noWatermark, at);
    jobRuns_.push_back(end());
}

void WatermarkTrace::restart(Instant at) {
    step(noWatermark, at);
    values_.back() = noWatermark;
    restarts_.push_back(steps());
}

void WatermarkTrace::readAgain(Row row, Instant at) {
    step(noWatermark, at);
    rereadings_.push_back({row, steps()});
}

std::optional<Rereading> WatermarkTrace::rereadingAt(Position position) const {
    const auto past = std::ranges::upper_bound(rereadings_, position.steps, {}, &Rereading::step);
    if (past == rereadings_.begin() || !isTimer(position))
        return std::nullopt;
    const Rereading last = *std::prev(past);
    const bool rises = position.steps == last.step + 1 && timers_[last.step] == timers_[last.step - 1] &&
                       values_[last.step] > values_[last.step - 1];
    return position.steps == last.step || rises ? std::optional(last) : std::nullopt;
}

void WatermarkTrace::passTimer(Instant due) {
    step(noWatermark, due);
    paneTimers_.push_back(steps());
}

std::optional<Position> WatermarkTrace::paneTimerAt(Instant due) const {
    const auto dueAt = [this](std::uint32_t step) { return timers_[step - 1]; };
    const auto found = std::ranges::lower_bound(paneTimers_, due, {}, dueAt);
    return found != paneTimers_.end() && dueAt(*found) == due ? std::optional(ofStep(*found)) : std::nullopt;
}

void WatermarkTrace::joinHalves(const EventLog& log) {
    for (Row row; log.hasRecords() && row.index < log.size(); ++row.index)
        firstHalves_.values.push_back(log.isFirstHalf(row));
}

void WatermarkTrace::reserve(std::size_t rows) {
    reserveLarge(blocks_, rows / RowBlock::rows + 1);
    reserveLarge(values_, rows + 1);
    reserveLarge(rows_, rows + 1);
}

void WatermarkTrace::finish() {
    directories_.clear();
    for (std::size_t epoch = 0; epoch <= restarts_.size(); ++epoch)
        directories_.push_back(directoryOf(epoch == 0 ? 0 : restarts_[epoch - 1] - 1,
                                           epoch < restarts_.size() ? restarts_[epoch] - 1 : values_.size()));
    findCeilings();
}

void WatermarkTrace::findCeilings() {
    ceilings_.clear();
    ceilingShift_ = std::bit_width(arrived_ / taskSize(maxCeilings));
    std::size_t epoch = 0;
    for (std::uint64_t first = 0; first < arrived_ && !streamTimes_; first += 1U << ceilingShift_) {
        const auto end = static_cast<std::uint32_t>(std::min<std::uint64_t>(first + (1U << ceilingShift_), arrived_));
        const Position last = takingOf(Row{end - 1});
        // Values ascend only within an epoch.
        const bool restarts = std::exchange(epoch, epochAt(last)) != epochAt(last);
        ceilings_.push_back(restarts ? flushedWatermark : valueAt(last));
    }
}

void WatermarkTrace::shift(Duration by) {
    for (Instant& value : values_)
        value += value == noWatermark || value == flushedWatermark ? Duration() : by;
    finish();
}

WatermarkTrace::Directory WatermarkTrace::directoryOf(std::size_t first, std::size_t end) const {
    Directory directory{first, end};
    const std::span<const Instant> own = std::span(values_).subspan(first, end - first);
    const std::size_t stretches = own.size() / stepsPerStretch;
    if (stretches < 2)
        return directory;
    // The flush and a few stray times must not widen the stretches.
    const std::size_t strays = own.size() / 100 + 1;
    directory.origin = own[strays];
    directory.shift =
        std::min<unsigned>(std::bit_width(distance(directory.origin, own[own.size() - 1 - strays]) / stretches), 63);
    directory.starts.reserve(stretches + 1);
    for (auto value = std::ranges::lower_bound(own, directory.origin); value != own.end(); ++value) {
        while (directory.starts.size() <= std::min(directory.stretchOf(*value), stretches))
            directory.starts.push_back(static_cast<std::uint32_t>(&*value - values_.data()));
    }
    return directory;
}

std::size_t WatermarkTrace::Directory::stretchOf(Instant value) const {
    return distance(origin, value) >> shift;
}

std::pair<std::size_t, std::size_t> WatermarkTrace::Directory::around(Instant value) const {
    if (starts.empty() || value < origin)
        return {first, end};
    const std::size_t stretch = std::min(stretchOf(value), starts.size() - 1);
    return {starts[stretch], stretch + 1 < starts.size() ? starts[stretch + 1] : end};
}

void WatermarkTrace::prefetchReaching(Instant value, std::size_t epoch) const {
    const auto [first, last] = directories_[epoch].around(value);
    const std::size_t likely = likelyIndex(directories_[epoch], value, first, last);
    prefetch(values_.data() + std::max(likely, first + nearSteps) - nearSteps);
    prefetch(values_.data() + likely);
    prefetch(values_.data() + std::min(likely + nearSteps, last));
    prefetch(rows_.data() + likely);
}

Position WatermarkTrace::after(Row row) const {
    const Position taking = takingOf(row);
    const Position next{taking.rows, taking.steps + 1};
    const bool movesWatermark = next.steps <= steps() && ofStep(next.steps) == next && !isTimer(next) && !isFlush(next);
    return movesWatermark ? next : taking;
}

Position WatermarkTrace::next(Position position) const {
    if (position.steps < steps() && ofStep(position.steps + 1).rows == position.rows)
        return ofStep(position.steps + 1);
    return position == end() ? position : after(Row{position.rows});
}

Position WatermarkTrace::previous(Position position) const {
    if (isTimer(position) || isFlush(position))
        return {position.rows, position.steps - 1};
    const std::optional<Row> row = position.lastRow();
    if (!row)
        return position;
    return {row->index - (row->index > 0 && isFirstHalf(Row{row->index - 1}) ? 1 : 0), stepsBefore(*row)};
}

std::uint32_t WatermarkTrace::stepReaching(Instant value, std::size_t epoch) const {
    auto [first, last] = directories_[epoch].around(value);
    const std::size_t likely = likelyIndex(directories_[epoch], value, first, last);
    prefetch(rows_.data() + likely);
    if (likely >= first + nearSteps && values_[likely - nearSteps] < value)
        first = likely - nearSteps + 1;
    if (likely + nearSteps < last && values_[likely + nearSteps] >= value)
        last = likely + nearSteps;
    const std::size_t below = first + countBelow(values_.data() + first, last - first, value);
    return below == directories_[epoch].end ? 0 : static_cast<std::uint32_t>(below) + 1;
}

Instant WatermarkTrace::timeOf(Position position, const EventLog& log) const {
    // The flush comes at the instant of whatever went before it.
    if (isFlush(position))
        --position.steps;
    return isTimer(position) ? timers_[position.steps - 1] : log.arrivalTime[Row{std::max(position.rows, 1U) - 1}];
}

std::uint64_t WatermarkTrace::rowNumberAt(Position position, const EventLog& log) const {
    if (position.steps <= rowNumbers_.size() && isTimer(position) && rowNumbers_[position.steps - 1] != 0)
        return rowNumbers_[position.steps - 1];
    return position.rows == 0 ? 0 : log.numberOf(Row{position.rows - 1});
}

Position WatermarkTrace::at(Instant moment, const EventLog& log) const {
    const std::vector<Instant>& arrivals = log.arrivalTime.values;
    const auto rows = static_cast<std::uint32_t>(std::ranges::upper_bound(arrivals, moment) - arrivals.begin());
    Position position = rows == 0 ? Position{} : after(Row{rows - 1});
    while (isTimer({rows, position.steps + 1}) && timers_[position.steps] <= moment)
        ++position.steps;
    return position;
}

} // namespace tideline
