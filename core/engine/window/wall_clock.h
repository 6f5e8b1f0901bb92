#pragma once

#include "core/base/time/zone.h"

namespace tideline {

/// The clock on which windows are cut, as Flink SQL has it. A reading is written as the instant at which UTC shows it.
///
/// A window lasts from the first instant that shows its start to the last that shows a time before its end. So where an
/// hour repeats, a window within it takes the events of both passes, and none of those between them.
class WallClock {
public:
    explicit WallClock(const Zone& zone) : zone_(zone), isUtc_(zone.name() == "UTC") {}

    bool isUtc() const { return isUtc_; }
    Instant readingAt(Instant time) const { return isUtc_ ? time : Instant(zone_.toLocal(time).time_since_epoch()); }
    Instant readingAtEnd(Instant end) const { return readingAt(end - Duration(1)) + Duration(1); }
    Span spanOf(Span readings) const {
        return isUtc_ ? readings : Span{instantOf(readings.start, false), instantOf(readings.end - Duration(1), true)};
    }
    /// How far the reading before `end` lies into an hour that the clock skips; else zero.
    Duration skippedBefore(Instant end) const {
        return isUtc_ ? Duration() : end - readingAtEnd(spanOf({end, end}).end);
    }

private:
    /// The first instant that shows the reading, or the one after the last. A skipped one gives the change itself.
    [[gnu::noinline]] Instant instantOf(Instant reading, bool afterLast) const {
        auto [earlier, later, skipped] = zone_.meaningOf(LocalTime(reading.time_since_epoch()));
        if (!skipped)
            return afterLast ? later + Duration(1) : earlier;
        while (later - earlier > Duration(1)) {
            const Instant middle = earlier + (later - earlier) / 2;
            (readingAt(middle) < reading ? earlier : later) = middle;
        }
        return later;
    }

    Zone zone_;
    bool isUtc_;
};

} // namespace tideline
