#pragma once

#include "core/engine/window_contents.h"

#include <absl/container/btree_map.h>

namespace tideline {

/// One key's events for the sliding or cumulating windows that have not ended. Those that have all their windows in
/// common form a slice, so an event is added once, and a window is put together from its slices when it ends.
class WindowSlices {
public:
    /// Slices cannot take a withdrawal, since its version may have been merged into another.
    static bool serve(const WindowAssigner& assigner, const EventLog& log) {
        return assigner.overlaps() && !log.hasRecords();
    }

    /// The assigner must outlive it.
    explicit WindowSlices(const WindowAssigner& assigner) : assigner_(assigner) {}

    bool empty() const { return slices_.empty(); }

    void add(WindowContents& contents, Instant time, EventRef event) {
        const auto [slice, isNew] = slices_.try_emplace(assigner_.sliceOf(time));
        if (isNew)
            slice->second = contents.create();
        contents.add(slice->second, event);
    }

    /// Calls visit(window, fill) for each window that ends after `from` and no later than `to`, in
    /// ascending order. fill(state) adds its events. With no end to `to`, no slice is left.
    template <typename Visit>
    void handOver(WindowContents& contents, Instant from, Instant to, Visit visit) {
        for (Span last; !slices_.empty();) {
            const auto first = slices_.begin();
            const Span readings = assigner_.firstEndingAfter(std::max(handedUpTo_, first->first));
            if (first->first < readings.start) {
                contents.release(first->second);
                slices_.erase(first);
                continue;
            }
            const Span window = assigner_.windowAt(readings);
            if (window.end > to)
                return;
            handedUpTo_ = readings.end;
            if (window.end <= from || std::exchange(last, window) == window)
                continue;
            if (assigner_.cumulates())
                foldUpTo(contents, readings.end);
            visit(window, [&](LiveState& own) {
                for (auto slice = slices_.begin(); slice != slices_.end() && slice->first < readings.end; ++slice)
                    contents.include(own, slice->second);
            });
        }
        handedUpTo_ = Instant::min();
    }

private:
    /// Every later step of a cumulating window has these slices too, so they become one.
    void foldUpTo(WindowContents& contents, Instant end) {
        for (auto next = std::next(slices_.begin()); next != slices_.end() && next->first < end;) {
            contents.absorb(slices_.begin()->second, next->second);
            next = slices_.erase(next);
        }
    }

    const WindowAssigner& assigner_;
    /// By their starts, which are readings of the windows' clock.
    absl::btree_map<Instant, LiveState> slices_;
    Instant handedUpTo_ = Instant::min();
};

} // namespace tideline
