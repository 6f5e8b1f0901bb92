#pragma once

#include "core/engine/window_contents.h"

#include <queue>
#include <set>

namespace tideline {

/// All that a streaming job remembers of one key. A checkpoint is a copy of it.
struct OperatorState {
    /// When a timer or a tick is due, and a span within the window that had it then. It may since have been stopped.
    using Alarm = std::pair<Instant, Span>;
    using Alarms = std::priority_queue<Alarm, std::vector<Alarm>, std::greater<>>;

    explicit OperatorState(const WindowAssigner& assigner) : live(assigner) {}

    /// With contents of its own.
    OperatorState checkpoint(WindowContents& contents) const;
    /// It was taken under `before`, at `watermark`, and is now to be used under `after`.
    void restore(const Trigger& before, Instant watermark, const Trigger& after);

    LiveWindows live;
    Alarms timers;
    Alarms ticks;
    /// The clean-up timers that windows got under an earlier grace.
    std::set<Alarm> oldCleanUps;
    /// A window may be stranded.
    bool strands = false;
};

} // namespace tideline
