#pragma once

#include "core/engine/window/wall_clock.h"
#include "core/settings/pipeline_settings.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace tideline {

/// Which windows an event belongs to, and when two windows are one. A window's identity is its start and its end.
class WindowAssigner {
public:
    explicit WindowAssigner(const PipelineSettings& pipeline)
        : spec_(pipeline.window), zone_(pipeline.reportZone), boundary_(pipeline.gapBoundary), offset_(pipeline.offset),
          weekStart_(pipeline.firstDayOfWeek()), cutsSessions_(pipeline.cutSessions.has_value()),
          clock_(spec_.kind == WindowKind::Calendar ? Zone() : pipeline.windowZone) {}

    bool merges() const { return spec_.isSession(); }
    /// Whether an event can be in several windows.
    bool overlaps() const { return spec_.maxWindowsPerEvent() > 1; }
    /// Windows that share a start, of which a total counts only the latest.
    bool cumulates() const { return spec_.kind == WindowKind::Cumulate; }
    /// Whether a total over its windows counts an event more than once.
    bool countsTwice() const { return overlaps() && !cumulates(); }
    /// False for a cumulating window that a longer one follows.
    bool isFullLength(Span window) const {
        const Instant start = cumulates() ? aligned(placeOf(window.start), spec_.size) : Instant();
        return !cumulates() || window.end == windowAt({start, start + spec_.size}).end;
    }
    /// From one window's start to the next one's; for calendar windows and sessions, only roughly.
    Duration spacing() const { return spec_.slide; }
    /// Consecutive windows get consecutive numbers.
    std::int64_t ordinalOf(Span window) const {
        return ((cumulates() ? placeOfEnd(window) - spec_.slide : placeOf(window.start)) - offset_).time_since_epoch() /
               spec_.slide;
    }

    /// In ascending order. For sessions, the event's own session before any merging. Of overlapping windows it leaves
    /// out those that end after `endsBy`, and then gives true.
    template <typename Visit>
    bool forEachWindow(Instant time, Visit visit, Instant endsBy = Instant::max()) {
        switch (spec_.kind) {
        case WindowKind::Session: visit(sessionOf(time)); break;
        case WindowKind::Calendar:
            if (!lastPeriod_.contains(time))
                lastPeriod_ = zone_.periodOf(time, spec_.unit, weekStart_);
            visit(lastPeriod_);
            break;
        case WindowKind::Cumulate:
        case WindowKind::Tumbling:
        case WindowKind::Sliding:
            time = placeOf(time);
            Span last;
            for (Span next = firstEndingAfter(time); next.start <= time && next.length() <= spec_.size;
                 next = {cumulates() ? next.start : next.start + spec_.slide, next.end + spec_.slide}) {
                const Span window = windowAt(next);
                if (window.end > endsBy && overlaps())
                    return true;
                if (std::exchange(last, window) != window)
                    visit(window);
            }
        }
        return false;
    }

    // For tumbling, sliding and cumulating windows, in readings of their clock.
    /// Where the stretch begins in which events have the same windows as one at `time`.
    Instant sliceOf(Instant time) const {
        const Instant step = aligned(placeOf(time), spec_.slide);
        return cumulates() ? step : std::max(step, firstEndingAfter(placeOf(time)).end - spec_.slide);
    }
    Span firstEndingAfter(Instant reading) const {
        if (cumulates())
            return {aligned(reading, spec_.size), aligned(reading, spec_.slide) + spec_.slide};
        const Instant start = aligned(reading - spec_.size, spec_.slide) + spec_.slide;
        return {start, start + spec_.size};
    }
    /// Cumulating steps that end in a skipped hour all end when the clock jumps. Each is still published, so they are
    /// kept apart by a microsecond for each minute that was skipped.
    Span windowAt(Span readings) const {
        Span window = clock_.spanOf(readings);
        if (cumulates())
            window.end += Duration(std::chrono::ceil<std::chrono::minutes>(clock_.skippedBefore(readings.end)).count());
        return window;
    }

    /// In this order, the events of each window are consecutive. It is that of time, except where an hour repeats.
    Instant placeOf(Instant time) const { return clock_.readingAt(time); }
    Instant placeOfEnd(Span window) const {
        return clock_.readingAtEnd(cumulates() && !clock_.isUtc() ? floorTo(window.end, std::chrono::milliseconds(1))
                                                                  : window.end);
    }
    bool holds(Span window, Instant time) const {
        return window.contains(time) &&
               (clock_.isUtc() || Span{placeOf(window.start), placeOfEnd(window)}.contains(placeOf(time)));
    }

    /// Of the last window that an event at `time` would open.
    Instant lastEnd(Instant time) {
        Instant end;
        forEachWindow(time, [&end](Span window) { end = window.end; });
        return end;
    }

    /// For two events that have a window in common: whether they have all in common.
    bool assignsAlike(Instant a, Instant b) const { return !overlaps() || sliceOf(a) == sliceOf(b); }

    [[gnu::always_inline]] Span sessionOf(Instant time) const {
        Span own = clock_.spanOf({placeOf(time), placeOf(time) + spec_.size});
        if (cutsSessions_)
            own.end = std::min(own.end, zone_.periodOf(time, CalendarUnit::Day).end);
        return own;
    }
    /// What a window that holds the time becomes by taking an event of it.
    Span extended(Span window, Instant time) const {
        return merges() ? Span{window.start, std::max(window.end, sessionOf(time).end)} : window;
    }
    /// How far past such an event the window then reaches at least, where no clock's readings bear on that or on
    /// whether it holds the time.
    std::optional<Duration> plainReach() const {
        return clock_.isUtc() && !cutsSessions_ ? std::optional(merges() ? spec_.size : Duration()) : std::nullopt;
    }
    /// The window that an event of `window` was assigned, before any merging.
    Span beforeMerging(Span window, Instant time) const { return merges() ? sessionOf(time) : window; }
    /// Where the window's events end: a session without its trailing gap, and any other window's own end.
    Instant endOfEvents(Span window) const {
        return merges() ? std::max(window.start, window.end - spec_.size) : window.end;
    }

    /// Whether the window can hold events both before `edge` and from it on.
    bool straddles(Span window, Instant edge) const {
        return window.start < edge && (merges() ? endOfEvents(window) >= edge : window.end > edge);
    }

    /// Whether a session that ends at `end` is not wholly before one that starts at `start`.
    bool reaches(Instant end, Instant start) const {
        if (cutsSessions_ && end == start && zone_.periodOf(start, CalendarUnit::Day).start == start)
            return false;
        if (!clock_.isUtc() && end != Instant::min())
            std::tie(end, start) = std::pair(clock_.readingAtEnd(end), placeOf(start));
        return boundary_ == GapBoundary::Joins ? end >= start : end > start;
    }
    /// Whether the two are one window: sessions that touch, or else the same bounds.
    bool mergeable(Span a, Span b) const {
        return merges() ? reaches(a.end, b.start) && reaches(b.end, a.start) : a == b;
    }
    /// Whether `a` comes before `b` and stays apart from it.
    bool precedes(Span a, Span b) const { return merges() ? !reaches(a.end, b.start) : a < b; }

private:
    Instant aligned(Instant time, Duration step) const { return floorTo(time - offset_, step) + offset_; }

    WindowSpec spec_;
    Zone zone_;
    GapBoundary boundary_;
    Duration offset_;
    Weekday weekStart_;
    bool cutsSessions_;
    WallClock clock_;
    Span lastPeriod_;
};

} // namespace tideline
