#include "core/engine/operator_state.h"

namespace tideline {

OperatorState OperatorState::checkpoint(WindowContents& contents) const {
    OperatorState copy = *this;
    copy.live.forEach([&contents](LiveWindow& window) { contents.detach(window); });
    return copy;
}

/// A timer forgets its window only if it is due at the window's end plus the grace then in force.
void OperatorState::restore(const Trigger& before, Instant watermark, const Trigger& after) {
    if (!strands && before.closesAt({}) == after.closesAt({}))
        return;
    strands = true;
    std::erase_if(oldCleanUps, [watermark](const Alarm& timer) { return timer.first <= watermark; });
    live.forEach([&](LiveWindow& window) {
        const Instant end = window.span.end;
        if (!window.stranded)
            oldCleanUps.emplace(before.closesAt(end), window.span);
        // With no grace, the timer that fires a window is its clean-up timer too.
        const bool firingCloses =
            window.open && before.firing() == Firing::OnWatermark && before.firesAt(end) == after.closesAt(end);
        window.stranded = !firingCloses && !oldCleanUps.contains({after.closesAt(end), window.span});
    });
}

} // namespace tideline
