#pragma once

#include "core/base/log/event_log.h"
#include "core/base/parallel/warm_cache.h"
#include "core/engine/watermark/stream_times.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace tideline {

/// A place in a replay: how many rows have arrived, and how many steps the watermark has taken.
/// Timers and the flush are steps between rows. Both numbers only grow, so positions are totally ordered.
struct Position {
    std::uint32_t rows = 0;
    std::uint32_t steps = 0;

    std::optional<Row> lastRow() const { return rows == 0 ? std::nullopt : std::optional(Row{rows - 1}); }
    bool includes(Row row) const { return row.index < rows; }
    auto operator<=>(const Position&) const = default;
};

/// The watermark before anything has moved it, and after the flush.
inline constexpr Instant noWatermark = Instant::min();
inline constexpr Instant flushedWatermark = Instant::max();

/// A step at which a job that has restarted takes an old row.
struct Rereading {
    Row row;
    std::uint32_t step = 0;
};

/// Every value that the watermark takes, and when. Steps count from 1. Values ascend within an epoch; one repeats where
/// a step marks something else, such as the end of a micro-batch.
///
/// Where each partition has its own stream time, the functions that take a key give that key's. Without a key they give
/// the slowest partition's, which holds for all.
class WatermarkTrace {
public:
    /// The next row arrives; the steps that follow carry it.
    void nextRow() {
        if (arrived_++ % RowBlock::rows == 0)
            blocks_.push_back({.stepsBefore = steps()});
    }
    /// Does nothing unless `value` is above the watermark. `timer` is set for a step that no arrival caused.
    void raise(Instant value, std::optional<Instant> timer = std::nullopt);
    /// A step even if the watermark stays. `rowNumber` is set when it follows a row that this log was cut without.
    void step(Instant value, std::optional<Instant> timer, std::optional<std::uint64_t> rowNumber = std::nullopt);
    /// A step at which a batch job runs and the watermark stays.
    void runJob(Instant at);
    /// A step that begins an epoch, with no watermark.
    void restart(Instant at);
    void readAgain(Row row, Instant at);
    /// Call after the last step.
    void setStreamTimes(StreamTimes times) { streamTimes_ = std::move(times); }
    /// A step at which a trigger's timer can be due, and the watermark stays.
    void passTimer(Instant due);
    /// Call after the last step. No position lies between the halves of an amendment.
    void joinHalves(const EventLog& log);
    void reserve(std::size_t rows);
    /// Call after the last step, for `reaching` and `ceilingFor`.
    void finish();
    /// Adds to every value of a finished trace.
    void shift(Duration by);

    std::uint32_t steps() const { return static_cast<std::uint32_t>(values_.size()); }
    Instant valueAfter(std::uint32_t steps) const { return steps == 0 ? noWatermark : values_[steps - 1]; }
    Instant valueAt(Position position) const { return valueAfter(position.steps); }
    Instant valueAfter(std::uint32_t steps, std::optional<KeyId> key) const {
        const Instant shared = valueAfter(steps);
        return streamTimes_ && key && shared != flushedWatermark ? streamTimes_->valueAfter(steps, *key) : shared;
    }
    Instant valueAt(Position position, std::optional<KeyId> key) const { return valueAfter(position.steps, key); }
    /// The watermark that an event meets.
    Instant metBy(Row row) const { return streamTimes_ ? streamTimes_->metBy(row) : valueAt(takingOf(row)); }
    /// No less than that, and near it. It comes from a table that stays in the cache.
    Instant ceilingFor(Row row) const {
        return ceilings_.empty() ? flushedWatermark : ceilings_[row.index >> ceilingShift_];
    }
    const std::optional<StreamTimes>& streamTimes() const { return streamTimes_; }
    /// Ascending.
    const std::vector<Position>& jobRuns() const { return jobRuns_; }
    bool isJobRun(Position position) const { return std::ranges::binary_search(jobRuns_, position); }

    /// How many restarts have happened by then.
    std::size_t epochAt(Position position) const {
        return static_cast<std::size_t>(std::ranges::upper_bound(restarts_, position.steps) - restarts_.begin());
    }
    bool isRestart(Position position) const {
        return isTimer(position) && std::ranges::binary_search(restarts_, position.steps);
    }
    /// The highest watermark of an epoch, as far as `until`.
    Instant highestIn(std::size_t epoch, Position until, std::optional<KeyId> key) const {
        return valueAfter(epoch < restarts_.size() ? std::min(until.steps, restarts_[epoch] - 1) : until.steps, key);
    }
    /// In order of their steps.
    const std::vector<Rereading>& rereadings() const { return rereadings_; }
    /// The row that is read again there, or whose second reading moves the watermark there.
    std::optional<Rereading> rereadingAt(Position position) const;

    /// The step for a trigger's timer, unless nothing happens after it is due.
    std::optional<Position> paneTimerAt(Instant due) const;
    bool isPaneTimer(Position position) const {
        return isTimer(position) && paneTimerAt(timers_[position.steps - 1]) == position;
    }
    /// These ask for what takingOf(), metBy() and reaching() will read. The second reads what the first asks for.
    void prefetchTaking(Row row) const { prefetch(&blocks_[row.index / RowBlock::rows]); }
    void prefetchMet(Row row) const { prefetch(values_.data() + std::max(stepsBefore(row), 1U) - 1); }
    void prefetchReaching(Instant value, std::size_t epoch) const;

    /// Where windows take or refuse the row, before it moves the watermark.
    Position takingOf(Row row) const { return {row.number() + (isFirstHalf(row) ? 1 : 0), stepsBefore(row)}; }
    /// The row with all that it causes itself, but no timer after it.
    Position after(Row row) const;
    Position ofStep(std::uint32_t step) const { return {rows_[step - 1], step}; }
    /// The epoch's first step at or above `value`, if there is one.
    std::optional<Position> reaching(Instant value, std::optional<KeyId> key = std::nullopt,
                                     std::size_t epoch = 0) const {
        // What the key's own partition never reaches, only the flush does.
        const std::uint32_t own = streamTimes_ && key ? streamTimes_->stepReaching(value, *key).value_or(0) : 0;
        const std::uint32_t step = own != 0 ? own : stepReaching(value, epoch);
        return step == 0 ? std::nullopt : std::optional(ofStep(step));
    }
    Position end() const { return {arrived_, steps()}; }
    bool isFlush(Position position) const {
        return position.rows >= end().rows && valueAt(position) == flushedWatermark;
    }

    /// One event, timer or flush further on or back. They stop at the ends.
    Position next(Position position) const;
    Position previous(Position position) const;

    /// Whether the latest thing to happen by `position` is a step that no arrival caused, other than the flush.
    bool isTimer(Position position) const {
        return position.steps != 0 && position.steps <= timers_.size() &&
               timers_[position.steps - 1] != Instant::min() && ofStep(position.steps) == position;
    }
    /// On the arrival clock. The log must have a row.
    Instant timeOf(Position position, const EventLog& log) const;
    /// The row that a change there carries, as users count.
    std::uint64_t rowNumberAt(Position position, const EventLog& log) const;
    /// Everything at or before that arrival time, except the flush.
    Position at(Instant moment, const EventLog& log) const;

private:
    /// Where in `values_` an epoch reaches a value. Event time from `origin` on is cut into stretches of 2^`shift`
    /// microseconds.
    struct Directory {
        std::size_t first = 0;
        std::size_t end = 0;
        Instant origin;
        unsigned shift = 0;
        /// For each stretch, the index of the first value that does not lie before it.
        std::vector<std::uint32_t> starts;

        std::size_t stretchOf(Instant value) const;
        /// The first and the last index that the first value at or above `value` can have.
        std::pair<std::size_t, std::size_t> around(Instant value) const;
    };

    /// Where the steps lie among some consecutive rows. It is small enough for all to stay in the cache.
    struct RowBlock {
        static constexpr std::uint32_t rows = 64;

        /// A bit for each row that a step follows.
        std::uint64_t followed = 0;
        std::uint32_t stepsBefore = 0;
        /// Several steps follow one of its rows, so the bits do not count them.
        bool crowded = false;
    };

    std::uint32_t stepsBefore(Row row) const {
        const RowBlock& block = blocks_[row.index / RowBlock::rows];
        const std::uint64_t earlier = (std::uint64_t{1} << row.index % RowBlock::rows) - 1;
        return block.crowded ? searchStepsBefore(row)
                             : block.stepsBefore + static_cast<std::uint32_t>(std::popcount(block.followed & earlier));
    }
    std::uint32_t searchStepsBefore(Row row) const;
    void findCeilings();
    Directory directoryOf(std::size_t first, std::size_t end) const;
    /// Zero if there is none.
    std::uint32_t stepReaching(Instant value, std::size_t epoch) const;

    bool isFirstHalf(Row row) const { return !firstHalves_.empty() && firstHalves_[row]; }

    std::uint32_t arrived_ = 0;
    std::vector<RowBlock> blocks_;
    PerRow<bool> firstHalves_;
    std::vector<Instant> values_;
    std::vector<std::uint32_t> rows_;
    /// For each step, or empty if no step has one. Instant::min() and 0 stand for none.
    std::vector<Instant> timers_;
    std::vector<std::uint64_t> rowNumbers_;
    std::vector<Position> jobRuns_;
    /// The steps of triggers' timers, ascending.
    std::vector<std::uint32_t> paneTimers_;
    std::optional<StreamTimes> streamTimes_;
    /// The steps that begin the epochs after the first.
    std::vector<std::uint32_t> restarts_;
    std::vector<Rereading> rereadings_;
    /// For each epoch.
    std::vector<Directory> directories_{1};
    /// For each 2^`ceilingShift_` rows. Empty where partitions have their own stream times.
    std::vector<Instant> ceilings_;
    unsigned ceilingShift_ = 0;
};

} // namespace tideline
