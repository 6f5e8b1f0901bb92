#include "core/engine/watermark/watermarked_log.h"

#include "core/base/parallel/memory.h"
#include "core/base/parallel/parallel.h"
#include "core/engine/watermark/first_copies.h"
#include "core/engine/watermark/guards.h"
#include "core/engine/watermark/recording.h"
#include "core/engine/watermark/watermark_generator.h"
#include "core/engine/window/trigger.h"
#include "core/engine/window/work_limits.h"

#include <algorithm>

namespace tideline {
namespace {

WatermarkTrace generateWatermarks(const EventLog& log, const PipelineSettings& pipeline, const PerRow<Fate>& verdicts,
                                  const Progress& progress) {
    requireProportionateClock(log, pipeline);
    WatermarkTrace watermarks;
    watermarks.reserve(log.size());
    WatermarkGenerator generator(pipeline, partitionNames(log, pipeline).size(),
                                 [&](Instant value, std::optional<Instant> timer) { watermarks.step(value, timer); });
    for (Row row; row.index < log.size(); ++row.index) {
        progress.tick("Moving the watermark", row.index, log.size());
        if (!log.isSecondHalf(row))
            generator.arrive(log.arrivalTime[row]);
        watermarks.nextRow();
        if (movesWatermark(log, verdicts, row))
            generator.observe(log.eventTime[row], partitionOf(log, row));
    }
    generator.finish();
    return watermarks;
}

/// A step for each rise of any partition's stream time, with the value of the slowest.
WatermarkTrace followPartitions(const EventLog& log, const PerRow<Fate>& verdicts, StreamTimes& times,
                                const Progress& progress) {
    WatermarkTrace watermarks;
    watermarks.reserve(log.size());
    PartitionClocks clocks(log.partitions.distinct(), std::nullopt, log.arrivalTime[Row{}]);
    for (Row row; row.index < log.size(); ++row.index) {
        progress.tick("Moving the watermark", row.index, log.size());
        watermarks.nextRow();
        if (times.observe(partitionOf(log, row),
                          movesWatermark(log, verdicts, row) ? std::optional(log.eventTime[row]) : std::nullopt)) {
            clocks.observe(partitionOf(log, row), log.eventTime[row], log.arrivalTime[row]);
            watermarks.step(clocks.frontier(), std::nullopt);
        }
    }
    return watermarks;
}

/// The instants at which a trigger's timer can be due, ascending.
std::vector<Instant> possibleTimers(const EventLog& log, const PipelineSettings& pipeline) {
    std::vector<Instant> timers;
    for (const Duration length : Trigger(pipeline).timerLengths()) {
        const auto before = std::ssize(timers);
        std::ranges::transform(log.arrivalTime.values, std::back_inserter(timers),
                               [length](Instant arrival) { return arrival + length; });
        std::ranges::inplace_merge(timers, timers.begin() + before);
    }
    timers.erase(std::ranges::unique(timers).begin(), timers.end());
    return timers;
}

/// Gives triggers' timers and the runs of the recompute job steps of their own, so that what they do has a position
/// between rows. Each comes after all that happens at its instant, and none after the last arrival or step. The job
/// runs on multiples of `every`, unless nothing is new since its last run. Call it before the flush.
void addClockSteps(WatermarkedLog& watermarked, const EventLog& log, std::span<const Instant> timers,
                   std::optional<Duration> every) {
    const WatermarkTrace plain = std::exchange(watermarked.watermarks, {});
    WatermarkTrace& trace = watermarked.watermarks;
    std::optional<Instant> due;
    const auto runJobBefore = [&](Instant time) {
        if (due && *due < time)
            trace.runJob(*due);
        due = every ? std::optional(ceilTo(time, *every)) : std::nullopt;
    };
    const auto passTo = [&](Instant time) {
        for (; !timers.empty() && timers.front() < time; timers = timers.subspan(1)) {
            runJobBefore(timers.front());
            trace.passTimer(timers.front());
        }
        runJobBefore(time);
    };
    std::uint32_t step = 1;
    for (std::uint32_t rows = 0; rows <= log.size(); ++rows) {
        if (rows > 0) {
            passTo(log.arrivalTime[Row{rows - 1}]);
            trace.nextRow();
        }
        for (; step <= plain.steps() && plain.ofStep(step).rows == rows; ++step) {
            const Position position = plain.ofStep(step);
            const auto timer = plain.isTimer(position) ? std::optional(plain.timeOf(position, log)) : std::nullopt;
            if (timer && rows > 0)
                passTo(*timer);
            trace.step(plain.valueAt(position), timer,
                       log.originalRow.empty() ? std::nullopt : std::optional(plain.rowNumberAt(position, log)));
        }
    }
}

void applyGuardsAndWatermarks(WatermarkedLog& watermarked, const EventLog& log, const PipelineSettings& pipeline,
                              const Progress& progress) {
    watermarked.verdicts = applyGuards(log, pipeline);
    if (log.size() == 0)
        return;
    WatermarkTrace& trace = watermarked.watermarks;
    std::optional<StreamTimes> streamTimes = StreamTimes::of(log, pipeline, watermarked.verdicts);
    if (streamTimes)
        trace = followPartitions(log, watermarked.verdicts, *streamTimes, progress);
    else if (pipeline.watermarks.empty())
        trace = generateWatermarks(log, pipeline, watermarked.verdicts, progress);
    else
        trace = followRecording(log, pipeline);
    if (const std::vector<Instant> timers = possibleTimers(log, pipeline); pipeline.recomputeEvery || !timers.empty())
        addClockSteps(watermarked, log, timers, pipeline.recomputeEvery);
    if (streamTimes) {
        for (Row row; row.index < log.size(); ++row.index) {
            if (const Position after = trace.after(row); after != trace.takingOf(row))
                streamTimes->numberRise(partitionOf(log, row), after.steps);
        }
        trace.setStreamTimes(std::move(*streamTimes));
    }
    if (pipeline.atEnd == AtEnd::Flush)
        watermarked.watermarks.raise(flushedWatermark);
    trace.joinHalves(log);
    watermarked.watermarks.finish();
    if (pipeline.dedupeBy)
        keepFirstCopies(watermarked, log, *pipeline.dedupeBy);
}

void markUnselected(WatermarkedLog& watermarked, const EventLog& log, const PerRow<bool>* selected) {
    for (Row row; selected && row.index < log.size(); ++row.index) {
        if (!(*selected)[row] && !isGuarded(watermarked.verdicts[row]))
            watermarked.verdicts[row] = Fate::Unselected;
    }
    watermarked.passesAll =
        std::ranges::all_of(watermarked.verdicts.values, [](Fate fate) { return fate == Fate::OnTime; });
}

/// A counting sort that asks for each place before it writes there, since the places lie all over.
JaggedArray<Row> groupByKey(const EventLog& log, const PerRow<bool>* selected) {
    const std::vector<KeyId>& keys = log.keys.ids.values;
    const auto counts = [selected](std::size_t index) { return !selected || selected->values[index]; };
    std::vector<std::uint32_t> next = largeVector<std::uint32_t>(log.keys.distinct());
    for (std::size_t i = 0; i < keys.size(); ++i)
        next[keys[i]] += counts(i) ? 1 : 0;
    JaggedArray<Row> rows;
    reserveLarge(rows.starts, next.size() + 1);
    for (std::uint32_t& place : next) {
        const std::uint32_t start = rows.starts.back();
        rows.starts.push_back(start + std::exchange(place, start));
    }
    rows.items = largeVector<Row>(rows.starts.back());
    for (std::uint32_t i = 0; i < keys.size(); ++i) {
        if (constexpr std::size_t ahead = 16; i + 2 * ahead < keys.size()) {
            __builtin_prefetch(&next[keys[i + 2 * ahead]]);
            __builtin_prefetch(rows.items.data() + next[keys[i + ahead]]);
        }
        if (counts(i))
            rows.items[next[keys[i]]++] = Row{i};
    }
    return rows;
}

} // namespace

WatermarkedLog assignWatermarks(const EventLog& log, const PipelineSettings& pipeline, const Progress& progress,
                                const JaggedArray<Row>* rowsByKey) {
    WatermarkedLog watermarked;
    const PerRow<bool>* selected = log.filterOf(pipeline.select.text);
    parallelInvoke(
        log.size(), [&] { applyGuardsAndWatermarks(watermarked, log, pipeline, progress); },
        [&] {
            if (rowsByKey)
                appendAll(watermarked.rowsByKey, *rowsByKey, 1);
            else
                watermarked.rowsByKey = groupByKey(log, selected);
        });
    markUnselected(watermarked, log, selected);
    return watermarked;
}

JaggedArray<Row> rowsOfKeys(const JaggedArray<Row>& rowsByKey, std::span<const KeyId> keys) {
    JaggedArray<Row> rows;
    for (KeyId key = 0; key < rowsByKey.groups(); ++key) {
        if (std::ranges::count(keys, key) > 0)
            rows.items.insert(rows.items.end(), rowsByKey[key].begin(), rowsByKey[key].end());
        rows.closeGroup();
    }
    return rows;
}

} // namespace tideline
