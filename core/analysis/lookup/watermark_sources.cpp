#include "core/analysis/lookup/watermark_sources.h"

#include "core/engine/watermark/partition_clocks.h"
#include "core/engine/watermark/watermark_generator.h"

#include <algorithm>
#include <numeric>

namespace tideline {

WatermarkSourceIndex::WatermarkSourceIndex(const Replay& replay)
    : replay_(replay), names_(replay.pipeline.waitsForPartitions() || replay.watermarks().streamTimes()
                                  ? partitionNames(*replay.log, replay.pipeline)
                                  : std::vector<std::string>(1)),
      stride_(std::max<std::uint32_t>(4096, 16 * static_cast<std::uint32_t>(names_.size()))) {
    const EventLog& log = *replay.log;
    std::vector<Clock> clocks(names_.size(), {PartitionClocks::noEvent, log.arrivalSpan().start});
    for (std::uint64_t first = 0; first <= log.size(); first += stride_) {
        checkpoints_.push_back(clocks);
        advance(clocks, static_cast<std::uint32_t>(first),
                {static_cast<std::uint32_t>(std::min<std::uint64_t>(first + stride_, log.size())), 0});
    }
}

void WatermarkSourceIndex::follow(std::vector<Clock>& clocks, Row first, std::uint32_t end) const {
    const EventLog& log = *replay_.log;
    if (clocks.size() == 1 && first.index < end && replay_.watermarked->passesAll && !log.hasRecords()) {
        const Instant newest = std::ranges::max(std::span(log.eventTime.values).first(end).subspan(first.index));
        clocks[0] = {std::max(clocks[0].newest, newest), log.arrivalTime[Row{end - 1}]};
        return;
    }
    for (Row row = first; row.index < end; ++row.index) {
        if (!movesWatermark(log, replay_.watermarked->verdicts, row))
            continue;
        Clock& clock = clocks[clocks.size() == 1 ? 0 : partitionOf(log, row)];
        clock = {std::max(clock.newest, log.eventTime[row]), log.arrivalTime[row]};
    }
}

/// A restart forgets the clocks, and the rows that it reads again wind them up anew.
void WatermarkSourceIndex::advance(std::vector<Clock>& clocks, std::uint32_t first, Position to) const {
    const std::optional<Rereading> again = replay_.watermarks().rereadingAt(to);
    for (const Incident& restart : replay_.incidents()) {
        if (!restart.restarts() || restart.at.rows < first || restart.position > to)
            continue;
        const bool isLast = replay_.watermarks().epochAt(to) == restart.index + 1;
        std::ranges::fill(clocks, Clock{PartitionClocks::noEvent, restart.resumed.time});
        if (restart.position != to)
            follow(clocks, Row{restart.checkpoint.rows}, isLast && again ? again->row.number() : restart.at.rows);
        for (Clock& clock : clocks)
            clock.lastArrival = restart.resumed.time;
        first = restart.at.rows;
    }
    follow(clocks, Row{first}, to.rows);
}

WatermarkSources WatermarkSourceIndex::at(Position position, Instant now, std::size_t maxPartitions) const {
    const PipelineSettings& pipeline = replay_.epochAt(position).settings;
    if (position.rows == 0 || replay_.isBatch() || !pipeline.watermarks.empty() ||
        replay_.watermarks().isFlush(position))
        return {};
    std::vector<Clock> known = checkpoints_[position.rows / stride_];
    advance(known, position.rows / stride_ * stride_, position);

    // Each partition's last event is all that the engine's own clocks need to hear.
    std::vector<TextId> order(known.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&known](TextId partition) { return known[partition].lastArrival; });
    PartitionClocks clocks(known.size(), pipeline.idleAfter, replay_.log->arrivalSpan().start);
    for (const TextId partition : order)
        clocks.observe(partition, known[partition].newest, known[partition].lastArrival);
    const Instant stepTime = replay_.timeOf(position);
    const Instant passed = std::max(now, stepTime + Duration(replay_.watermarks().isTimer(position) ? 1 : 0));
    while (clocks.fireTimersBefore(std::min(passed, replay_.log->arrivalSpan().end))) {
    }

    WatermarkSources sources;
    if (const Instant frontier = pipeline.watermarkFrom == WatermarkFrom::Clock ? stepTime : clocks.frontier();
        frontier != PartitionClocks::noEvent) {
        sources.frontier = frontier;
        sources.caughtUp = watermarkBehind(frontier, pipeline) == replay_.watermarks().valueAt(position);
    }
    if (known.size() == 1)
        return sources;
    std::ranges::sort(order, {}, [&](TextId partition) {
        return std::tuple(partition != clocks.slowest(), known[partition].newest, partition);
    });
    sources.omitted = order.size() - std::min(order.size(), maxPartitions);
    order.resize(order.size() - sources.omitted);
    for (const TextId partition : order) {
        PartitionState& state = sources.partitions.emplace_back(
            PartitionState{.name = names_[partition],
                           .silence = std::max(now, stepTime) - known[partition].lastArrival,
                           .idle = clocks.isIdle(partition),
                           .holds = partition == clocks.slowest()});
        if (known[partition].newest != PartitionClocks::noEvent) {
            state.newest = known[partition].newest;
            state.watermark = watermarkBehind(*state.newest, pipeline);
        }
    }
    return sources;
}

} // namespace tideline
