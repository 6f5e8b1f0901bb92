#include "core/shard/slice/watermark_trace_filter.h"

#include <algorithm>

namespace tideline {

namespace {

/// A grace that is not in force still counts, since the desktop app compares all three policies.
PipelineSettings restating(PipelineSettings pipeline) {
    pipeline.policy = Policy::Restate;
    return pipeline;
}

} // namespace

WatermarkTraceFilter::WatermarkTraceFilter(const PipelineSettings& pipeline, Duration detail)
    : assigner_(pipeline), trigger_(restating(pipeline)), detail_(detail) {}

void WatermarkTraceFilter::step(const RecordedStep& step) {
    lastStepAt_ = step.at;
    // A flat step ends a micro-batch, which matters only if one of the events was in it.
    if (step.watermark <= watermark_ && !afterEvent_)
        return;
    watermark_ = std::max(watermark_, step.watermark);
    latest_ = step;
    const bool addsDetail =
        nextEdge_ != Instant::max() && (kept_.empty() || kept_.back().watermark + detail_ <= watermark_);
    if (afterEvent_ || addsDetail || watermark_ >= nextEdge_)
        keepLatest();
    if (watermark_ >= nextEdge_)
        findNextEdge();
    afterEvent_ = false;
}

void WatermarkTraceFilter::event(Instant time) {
    keepLatest();
    afterEvent_ = true;
    assigner_.forEachWindow(time, [this](Span window) {
        for (const Instant edge : {window.end, trigger_.closesAt(window.end)}) {
            edges_.insert(edge);
            if (edge > watermark_)
                nextEdge_ = std::min(nextEdge_, edge);
        }
    });
}

void WatermarkTraceFilter::forgetSteps() {
    kept_.clear();
    latest_.reset();
    watermark_ = Instant::min();
    findNextEdge();
}

std::vector<RecordedStep> WatermarkTraceFilter::finish(std::uint64_t lastRow, Instant lastArrival) {
    keepLatest();
    // A trigger can fire after the last arrival, and the flush comes after that.
    const Instant end = std::max(lastArrival, lastStepAt_);
    if (lastRow > 0 && (kept_.empty() || kept_.back().row < lastRow || kept_.back().at < end))
        kept_.push_back({lastRow, end, Instant::min()});
    return std::move(kept_);
}

void WatermarkTraceFilter::keepLatest() {
    if (latest_)
        kept_.push_back(*latest_);
    latest_.reset();
}

void WatermarkTraceFilter::findNextEdge() {
    const auto next = edges_.upper_bound(watermark_);
    nextEdge_ = next == edges_.end() ? Instant::max() : *next;
}

} // namespace tideline
