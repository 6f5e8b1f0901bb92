#include "core/engine/watermark/watermark_generator.h"

#include "core/base/error.h"
#include "core/engine/window/trigger.h"

namespace tideline {
namespace {

constexpr Duration defaultBatch = std::chrono::seconds(1);
constexpr std::int64_t ticksPerArrival = 100;

} // namespace

WatermarkGenerator::WatermarkGenerator(const PipelineSettings& pipeline, std::size_t partitions, Sink sink)
    : pipeline_(pipeline), partitions_(pipeline.waitsForPartitions() ? partitions : 1),
      followsNewest_(partitions_ == 1 && pipeline.engine != Engine::Spark && !pipeline.watermarkEvery &&
                     pipeline.watermarkFrom == WatermarkFrom::Events && !pipeline.idleAfter),
      sink_(std::move(sink)) {}

void WatermarkGenerator::arrive(Instant arrival) {
    if (!clocks_) {
        clocks_.emplace(partitions_, pipeline_.idleAfter, arrival);
        nextTick_ = ceilTo(arrival, pipeline_.watermarkEvery.value_or(Duration(1)));
        arrival_ = arrival;
    }
    if (pipeline_.engine == Engine::Spark) {
        const Duration every = pipeline_.batchEvery.value_or(defaultBatch);
        const bool nextBatch = pipeline_.batchRows ? rowsInBatch_ == *pipeline_.batchRows
                                                   : floorTo(arrival, every) != floorTo(arrival_, every);
        if (nextBatch && pipeline_.batchEvery)
            fireTriggers(arrival);
        else if (nextBatch)
            endBatch(pipeline_.backlog ? newestBeforeBatch_ : clocks_->newest());
        ++rowsInBatch_;
    } else if (pipeline_.watermarkEvery) {
        tickUntil(arrival);
    } else if (pipeline_.watermarkFrom == WatermarkFrom::Clock) {
        follow(arrival, arrival);
    } else if (pipeline_.idleAfter) {
        while (const auto timer = clocks_->fireTimersBefore(arrival))
            follow(clocks_->frontier(), timer);
    }
    arrival_ = arrival;
}

void WatermarkGenerator::observe(Instant time, TextId partition) {
    clocks_->observe(partitions_ == 1 ? 0 : partition, time, arrival_);
    if (pipeline_.engine != Engine::Spark && !pipeline_.watermarkEvery &&
        pipeline_.watermarkFrom == WatermarkFrom::Events)
        follow(clocks_->frontier(), std::nullopt);
}

void WatermarkGenerator::finish() {
    if (rowsInBatch_ > 0 && pipeline_.batchEvery)
        fireTriggers(std::nullopt);
    else if (rowsInBatch_ > 0)
        endBatch(clocks_->newest());
}

/// A batch runs at the trigger after its rows, with the watermark of the rows before it. The trigger after that runs an
/// empty batch if no row has come and the watermark has moved.
void WatermarkGenerator::fireTriggers(std::optional<Instant> nextArrival) {
    const Duration every = *pipeline_.batchEvery;
    const Instant trigger = floorTo(arrival_, every) + every;
    if (newestBeforeBatch_ != PartitionClocks::noEvent)
        watermark_ = std::max(watermark_, newestBeforeBatch_ - pipeline_.delay);
    sink_(watermark_, trigger);
    newestBeforeBatch_ = clocks_->newest();
    rowsInBatch_ = 0;
    if (!nextArrival || (!pipeline_.backlog && *nextArrival >= trigger + every))
        follow(newestBeforeBatch_, trigger + every);
}

void WatermarkGenerator::tickUntil(Instant arrival) {
    const Duration every = *pipeline_.watermarkEvery;
    if (pipeline_.watermarkFrom == WatermarkFrom::Clock) {
        ticksLeft_ += ticksPerArrival - std::max<std::int64_t>((arrival - nextTick_) / every, 0);
        if (ticksLeft_ < 0)
            throw Error("the clock would move the watermark over 100 million times; make "
                        "--watermark-every longer, or leave it out");
        for (; nextTick_ < arrival; nextTick_ += every)
            follow(nextTick_, nextTick_);
        return;
    }
    // Only a tick that follows an event or an idle timer can see anything new, so the others are skipped.
    while (nextTick_ < arrival) {
        while (clocks_->fireTimersBefore(nextTick_ + Duration(1))) {
        }
        follow(clocks_->frontier(), nextTick_);
        nextTick_ = ceilTo(clocks_->fireTimersBefore(arrival).value_or(arrival), every);
    }
    while (clocks_->fireTimersBefore(arrival)) {
    }
}

void WatermarkGenerator::endBatch(Instant newest) {
    const Instant before = watermark_;
    follow(newest, std::nullopt);
    if (watermark_ == before && Trigger(pipeline_).firing() == Firing::EveryBatch)
        sink_(watermark_, std::nullopt);
    newestBeforeBatch_ = clocks_->newest();
    rowsInBatch_ = 0;
}

void WatermarkGenerator::follow(Instant frontier, const std::optional<Instant>& timer) {
    if (frontier == PartitionClocks::noEvent || watermarkBehind(frontier, pipeline_) <= watermark_)
        return;
    watermark_ = watermarkBehind(frontier, pipeline_);
    sink_(watermark_, timer);
}

} // namespace tideline
