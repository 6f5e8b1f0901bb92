#include "core/engine/window_contents.h"

namespace tideline {

WindowContents::WindowContents(const EventLog& log, const PipelineSettings& pipeline, AddedEvents addedEvents)
    : log_(log), keepsAdded_(addedEvents == AddedEvents::Keep),
      hasExtras_(keepsAdded_ || Trigger(pipeline).firing() == Firing::ByPanes),
      figures_(bindFigures(pipeline.figures, log)), filter_(WindowFilter::of(pipeline, log)) {
    if (pipeline.discards())
        panes_.emplace(bindFigures(pipeline.figures, log));
}

LiveState WindowContents::create(std::span<const Row> rows) {
    LiveState window;
    forEachPool([&window](AccumulatorPool& pool) { window.slot = pool.acquire(); });
    if (hasExtras_ && static_cast<std::size_t>(window.slot) == extras_.size())
        extras_.emplace_back();
    for (const Row row : rows)
        add(window, row);
    return window;
}

void WindowContents::detach(LiveState& window) {
    const LiveState original = window;
    window.slot = create().slot;
    forEachPool([&](AccumulatorPool& pool) { pool.include(window.slot, original.slot); });
    if (hasExtras_)
        extrasOf(window) = extrasOf(original);
}

void WindowContents::release(const LiveState& window) {
    forEachPool([&window](AccumulatorPool& pool) { pool.release(window.slot); });
    if (hasExtras_) {
        triggerStateOf(window) = {};
        addedTo(window).clear();
    }
}

void WindowContents::finish(const LiveState& window, std::vector<Accumulator>& out) {
    std::ranges::copy(figures_.accumulators(window.slot), std::back_inserter(out));
    release(window);
}

void WindowContents::absorb(LiveState& kept, LiveState& later) {
    forEachPool([&](AccumulatorPool& pool) { pool.merge(kept.slot, later.slot); });
    kept.events += later.events;
    kept.firstRow = std::min(kept.firstRow, later.firstRow);
    moveAll(later.standing, kept.standing);
    if (hasExtras_) {
        triggerStateOf(kept).absorb(std::exchange(triggerStateOf(later), {}));
        moveAll(addedTo(later), addedTo(kept));
    }
}

void WindowContents::include(LiveState& window, const LiveState& slice) {
    forEachPool([&](AccumulatorPool& pool) { pool.include(window.slot, slice.slot); });
    window.events += slice.events;
    window.firstRow = std::min(window.firstRow, slice.firstRow);
    if (keepsAdded_)
        addedTo(window).insert(addedTo(window).end(), addedTo(slice).begin(), addedTo(slice).end());
}

void WindowContents::takePane(const LiveState& window, std::vector<Accumulator>& out) {
    if (!panes_)
        return;
    std::ranges::copy(panes_->accumulators(window.slot), std::back_inserter(out));
    panes_->release(window.slot);
    panes_->acquire(); // the same slot, now empty
}

} // namespace tideline
