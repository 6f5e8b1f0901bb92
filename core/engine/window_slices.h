#pragma once

#include "core/engine/window_contents.h"

#include <absl/container/btree_map.h>

namespace tideline {

/// One key's events for the sliding or cumulating windows that have not ended. Those that have all their windows in
/// common form a slice, so an event is added once, and a window is put together from its slices when it ends.
class WindowSlices {
    /// By their starts, which are readings of the windows' clock.
    using Slices = absl::btree_map<Instant, LiveState>;

public:
    struct Range {
        Slices::const_iterator first;
        Slices::const_iterator end;

        void addTo(WindowContents& contents, LiveState& window) const {
            for (auto slice = first; slice != end; ++slice)
                contents.include(window, slice->second);
        }
    };

    /// Slices cannot take a withdrawal, since its version may have been merged into another.
    static bool serve(const WindowAssigner& assigner, const EventLog& log) {
        return assigner.overlaps() && !log.hasRecords();
    }

    /// The assigner must outlive it.
    explicit WindowSlices(const WindowAssigner& assigner) : assigner_(assigner) {}

    bool empty() const { return slices_.empty(); }

    void add(WindowContents& contents, Instant time, Row row) {
        const Instant start = assigner_.sliceOf(time);
        auto slice = slices_.empty() ? slices_.end() : std::prev(slices_.end());
        if (slice == slices_.end() || slice->first != start) {
            bool isNew = false;
            if (std::tie(slice, isNew) = slices_.try_emplace(start); isNew)
                slice->second = contents.create();
        }
        contents.add(slice->second, row);
    }

    /// Calls visit(window, slices) for each window that ends after `from` and no later than `to`, in
    /// ascending order. Those that ended by `from` have had their events. With no end to `to` it is left empty.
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
            visit(window, Range{slices_.begin(), slices_.lower_bound(readings.end)});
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
    Slices slices_;
    Instant handedUpTo_ = Instant::min();
};

} // namespace tideline
