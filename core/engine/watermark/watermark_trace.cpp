#include "core/engine/watermark/watermark_trace.h"

#include "core/base/parallel/memory.h"
#include "core/base/parallel/radix_sort.h"
#include "core/base/parallel/warm_cache.h"

#include <bit>

namespace tideline {
namespace {

constexpr std::size_t stepsPerStretch = 32;
constexpr std::size_t nearSteps = 7;

/// Unsigned, since the distance from `noWatermark` would overflow.
std::uint64_t distance(Instant from, Instant to) {
    return rankOf(to) - rankOf(from);
}

/// Without a branch to mispredict.
std::size_t countBelow(const Instant* first, std::size_t count, Instant value) {
    const Instant* base = first;
    for (; count > 1; count -= count / 2)
        base += base[count / 2 - 1] < value ? count / 2 : 0;
    return static_cast<std::size_t>(base - first) + (count == 1 && *base < value ? 1 : 0);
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
    rows_.push_back(end().rows);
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
    reserveLarge(stepsBefore_.values, rows);
    reserveLarge(values_, rows + 1);
    reserveLarge(rows_, rows + 1);
}

void WatermarkTrace::finish() {
    directories_.clear();
    for (std::size_t epoch = 0; epoch <= restarts_.size(); ++epoch)
        directories_.push_back(directoryOf(epoch == 0 ? 0 : restarts_[epoch - 1] - 1,
                                           epoch < restarts_.size() ? restarts_[epoch] - 1 : values_.size()));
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
    for (auto value = std::ranges::lower_bound(own, directory.origin); value != own.end(); ++value)
        directory.starts.resize(std::min(directory.stretchOf(*value), stretches) + 1,
                                static_cast<std::uint32_t>(&*value - values_.data()));
    return directory;
}

std::size_t WatermarkTrace::Directory::stretchOf(Instant value) const {
    return distance(origin, value) >> shift;
}

void WatermarkTrace::warmRows(std::span<const Row> rows) const {
    for (const Row row : rows)
        warmCache(stepsBefore_[row]);
    for (const Row row : rows) {
        if (stepsBefore_[row] > 0)
            warmCache(values_[stepsBefore_[row] - 1]);
    }
}

void WatermarkTrace::warmReaching(Instant value, std::size_t epoch) const {
    const Directory& directory = directories_[epoch];
    if (const std::size_t stretch = directory.stretchOf(value);
        value >= directory.origin && stretch + 1 < directory.starts.size()) {
        const std::size_t guess = directory.guessStep(stretch, value);
        for (const std::size_t step :
             {std::max(guess, nearSteps) - nearSteps, guess, std::min(guess + nearSteps, values_.size() - 1)}) {
            __builtin_prefetch(&values_[step]);
            __builtin_prefetch(&rows_[step]);
        }
    }
}

/// Where it would be at an even pace through its stretch.
std::size_t WatermarkTrace::Directory::guessStep(std::size_t stretch, Instant value) const {
    const std::uint64_t into = distance(origin, value) - (stretch << shift);
    const double along = static_cast<double>(into) / static_cast<double>(1ULL << shift);
    return starts[stretch] +
           static_cast<std::size_t>(along * static_cast<double>(starts[stretch + 1] - starts[stretch]));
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
    return {row->index - (row->index > 0 && isFirstHalf(Row{row->index - 1}) ? 1 : 0), stepsBefore_[*row]};
}

std::optional<Position> WatermarkTrace::reaching(Instant value, std::optional<KeyId> key, std::size_t epoch) const {
    // What the key's own partition never reaches, only the flush does.
    if (const auto own = streamTimes_ && key ? streamTimes_->stepReaching(value, *key) : std::nullopt)
        return ofStep(*own);
    const Directory& directory = directories_[epoch];
    std::size_t first = directory.first;
    std::size_t end = directory.end;
    if (!directory.starts.empty() && value >= directory.origin) {
        const std::size_t stretch = std::min(directory.stretchOf(value), directory.starts.size() - 1);
        first = directory.starts[stretch];
        if (stretch + 1 < directory.starts.size()) {
            end = directory.starts[stretch + 1];
            // The step is usually near the guess, and checking that costs one wait for memory instead of three.
            const std::size_t guess = directory.guessStep(stretch, value);
            const std::size_t low = std::max(guess, first + nearSteps) - nearSteps;
            const std::size_t high = std::min(guess + nearSteps, end);
            warmCache(rows_[low]);
            warmCache(rows_[high]);
            first = values_[low] < value ? low : first;
            end = values_[high] >= value ? high : end;
        }
    }
    const std::size_t below = first + countBelow(values_.data() + first, end - first, value);
    if (below == directory.end)
        return std::nullopt;
    return ofStep(static_cast<std::uint32_t>(below) + 1);
}

std::optional<Instant> WatermarkTrace::timerAt(Position position) const {
    if (position.steps == 0 || position.steps > timers_.size() || timers_[position.steps - 1] == Instant::min() ||
        ofStep(position.steps) != position)
        return std::nullopt;
    return timers_[position.steps - 1];
}

Instant WatermarkTrace::timeOf(Position position, const EventLog& log) const {
    // The flush comes at the instant of whatever went before it.
    if (isFlush(position))
        --position.steps;
    return timerAt(position).value_or(log.arrivalTime[position.lastRow().value_or(Row{})]);
}

std::uint64_t WatermarkTrace::rowNumberAt(Position position, const EventLog& log) const {
    if (position.steps <= rowNumbers_.size() && isTimer(position) && rowNumbers_[position.steps - 1] != 0)
        return rowNumbers_[position.steps - 1];
    const std::optional<Row> row = position.lastRow();
    return row ? log.numberOf(*row) : 0;
}

Position WatermarkTrace::at(Instant moment, const EventLog& log) const {
    const std::vector<Instant>& arrivals = log.arrivalTime.values;
    const auto rows = static_cast<std::uint32_t>(std::ranges::upper_bound(arrivals, moment) - arrivals.begin());
    Position position = rows == 0 ? Position{} : after(Row{rows - 1});
    while (timerAt({rows, position.steps + 1}).value_or(Instant::max()) <= moment)
        ++position.steps;
    return position;
}

} // namespace tideline
