#include "ui/state/viewport.h"

#include "core/source/write/editing.h"

#include <algorithm>

namespace tideline::ui {
namespace {

constexpr Duration narrowest = std::chrono::milliseconds(5);
/// A longer log opens on this many windows' length, so that single windows can be seen.
constexpr int windowsInView = 14;

Span padded(Span span) {
    const Duration margin = std::max(span.length() / 25, narrowest);
    return {span.start - margin, span.end + margin};
}

} // namespace

void Viewport::attach(const ReplaySnapshot& snapshot, bool fresh) {
    const bool wasWhole = showsAll();
    const Duration size = snapshot.pipeline.window.size;
    const bool resized = size > 3 * windowSize_ || 3 * size < windowSize_;
    windowSize_ = size;
    Span windows = snapshot.navigation.eventTimes;
    WindowAssigner assigner(snapshot.pipeline);
    for (const Instant time : {snapshot.navigation.eventTimes.start, snapshot.navigation.eventTimes.end})
        assigner.forEachWindow(time, [&](Span window) { windows = hullOf(windows, window); });
    const Instant closes = snapshot.replay.deadlineOf(windows.end, snapshot.replay.end()).closes.value_or(windows.end);
    // A deadline far beyond the log would shrink the windows to nothing.
    if (closes - windows.end <= windows.length() / 3)
        windows.end = closes;
    const Span earlierReach = reach_;
    reach_ = whole_ = padded(snapshot.log.size() == 0 ? emptyScenarioHour() : windows);
    if (snapshot.log.size() > 0)
        reach_ = hullOf(reach_, {closes, closes});
    for (const Row row : snapshot.navigation.guarded)
        reach_ = hullOf(reach_, {snapshot.log.eventTime[row], snapshot.log.eventTime[row]});
    if (reach_ != whole_)
        reach_ = padded(reach_);

    still_ = still_ && !fresh;
    if (still_)
        reach_ = hullOf(reach_, earlierReach);

    follows_ = follows_ || fresh;
    if (!fresh && !resized)
        set(wasWhole && !still_ ? whole_ : span_);
    else if (whole_.length() / (2 * windowsInView) <= size)
        fit();
    else
        set({fresh ? whole_.start : span_.start, (fresh ? whole_.start : span_.start) + windowsInView * size});
}

void Viewport::setFollows(bool follows) {
    follows_ = follows;
    Q_EMIT changed();
}

void Viewport::holdStill(bool still) {
    still_ = still;
    setFollows(!still);
}

void Viewport::zoom(double factor, Instant anchor) {
    const auto length = static_cast<double>(span_.length().count());
    factor = std::clamp(factor, static_cast<double>(narrowest.count()) / length,
                        static_cast<double>(reach_.length().count()) / length);
    const auto moved = [&](Instant time) {
        return anchor + Duration(static_cast<Duration::rep>(static_cast<double>((time - anchor).count()) * factor));
    };
    set({moved(span_.start), moved(span_.end)});
}

void Viewport::reveal(Span wanted) {
    if (showsAll() && hullOf(span_, wanted) == span_)
        return;
    const Duration length = std::max(span_.length(), wanted.length() / 2 * 3);
    // More room at the right, where the open windows are.
    const Instant start = std::clamp(span_.start, wanted.end + length / 5 - length, wanted.start - length / 10);
    set({start, start + length});
}

void Viewport::share(Span span) {
    reach_ = hullOf(reach_, span);
    set(span);
}

void Viewport::set(Span span) {
    const Duration length = std::clamp(span.length(), narrowest, reach_.length());
    const Instant start = std::clamp(span.start, reach_.start, reach_.end - length);
    if (std::exchange(span_, {start, start + length}) != Span{start, start + length})
        Q_EMIT changed();
}

} // namespace tideline::ui
