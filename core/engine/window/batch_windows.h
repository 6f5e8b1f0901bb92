#pragma once

#include "core/base/log/event_log.h"
#include "core/engine/window/window_assigner.h"

// The windows of one key's events in order of event time, as a batch job finds them in one pass.

namespace tideline {

/// Takes `count` ascending windows, and calls visit(merged, first, end) for each run of them that is one window.
template <typename WindowAt, typename Visit>
void mergeSorted(const WindowAssigner& assigner, std::size_t count, WindowAt windowAt, Visit visit) {
    for (std::size_t first = 0, end = 0; first < count; first = end) {
        Span merged = windowAt(first);
        for (end = first + 1; end < count; ++end) {
            const Span next = windowAt(end);
            if (assigner.precedes(merged, next))
                break;
            merged.end = next.end;
        }
        visit(merged, first, end);
    }
}

/// Takes `count` times in the order of their places, and calls visit(window, first, end) for each window that holds
/// some, ascending.
template <typename TimeAt, typename Visit>
void forEachBatchWindow(WindowAssigner& assigner, std::size_t count, TimeAt timeAt, Visit visit) {
    if (assigner.merges()) {
        const auto sessionAt = [&](std::size_t i) { return assigner.sessionOf(timeAt(i)); };
        mergeSorted(assigner, count, sessionAt, visit);
        return;
    }
    Span last{Instant::min(), Instant::min()};
    for (std::size_t first = 0, end = 0; first < count; first = assigner.overlaps() ? first + 1 : end) {
        // Most events open no window. The last step of a cumulating window has all the events of its steps.
        if (first > 0 && assigner.overlaps() &&
            (assigner.cumulates() ? first < end : assigner.assignsAlike(timeAt(first - 1), timeAt(first))))
            continue;
        assigner.forEachWindow(timeAt(first), [&](Span window) {
            if (window <= last)
                return;
            const Instant bound = assigner.placeOfEnd(window);
            while (end < count && assigner.placeOf(timeAt(end)) < bound)
                ++end;
            visit(last = window, first, end);
        });
    }
}

struct BatchWindow {
    Span window;
    std::span<const Row> rows;
};

/// What some of the events of the window `whole` form by themselves: sessions, or else that window. It points into
/// `rows`, which are in order of event time.
inline std::vector<BatchWindow> partsOf(Span whole, std::span<const Row> rows, const EventLog& log,
                                        const WindowAssigner& assigner) {
    std::vector<BatchWindow> parts;
    const auto windowAt = [&](std::size_t i) { return assigner.beforeMerging(whole, log.eventTime[rows[i]]); };
    mergeSorted(assigner, rows.size(), windowAt, [&](Span window, std::size_t first, std::size_t end) {
        parts.push_back({window, rows.subspan(first, end - first)});
    });
    return parts;
}

} // namespace tideline
