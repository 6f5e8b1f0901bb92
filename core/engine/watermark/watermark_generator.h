#pragma once

#include "core/engine/watermark/partition_clocks.h"

#include <functional>

namespace tideline {

/// The watermark that an event time gives. Flink's own generator takes a millisecond off, which WATERMARK FOR does not.
inline Instant watermarkBehind(Instant frontier, const PipelineSettings& pipeline) {
    const bool isInclusive = pipeline.engine == Engine::FlinkSql && pipeline.watermarkFrom == WatermarkFrom::Events;
    return frontier - pipeline.delay + std::chrono::milliseconds(isInclusive ? 1 : 0);
}

/// Computes the watermark of any engine as events stream past. It keeps nothing for each event.
class WatermarkGenerator {
public:
    /// Hears each step, which follows the last row that has arrived. `timer` is set when that row did not cause it.
    /// The value stays the same only where a micro-batch ends.
    using Sink = std::function<void(Instant watermark, std::optional<Instant> timer)>;

    WatermarkGenerator(const PipelineSettings& pipeline, std::size_t partitions, Sink sink);

    /// Whether a row of that event time would change nothing, so that it need not be told of it.
    bool ignores(Instant time) const { return followsNewest_ && clocks_ && time <= clocks_->newest(); }
    /// Takes the steps that come before the next row. Call it for the others, in order of arrival.
    void arrive(Instant arrival);
    /// That row passed the guards.
    void observe(Instant time, TextId partition);
    /// After the last row. The flush is not its business.
    void finish();
    /// For a replay that starts in the middle of a micro-batch: the newest event time before that batch.
    void resumeBatch(Instant newestBefore) { newestBeforeBatch_ = newestBefore; }

private:
    void fireTriggers(std::optional<Instant> nextArrival);
    void tickUntil(Instant arrival);
    void endBatch(Instant newest);
    void follow(Instant frontier, const std::optional<Instant>& timer);

    const PipelineSettings& pipeline_;
    const std::size_t partitions_;
    /// Nothing but the newest event time moves it.
    const bool followsNewest_;
    Sink sink_;
    /// Made at the first arrival.
    std::optional<PartitionClocks> clocks_;
    Instant arrival_;
    Instant watermark_ = Instant::min();
    Instant nextTick_;
    /// A slice keeps few steps and does not know the log's length, so it is allowed more than a replay.
    std::int64_t ticksLeft_ = 100'000'000;
    std::uint32_t rowsInBatch_ = 0;
    Instant newestBeforeBatch_ = PartitionClocks::noEvent;
};

} // namespace tideline
