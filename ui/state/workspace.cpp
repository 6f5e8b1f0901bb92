#include "ui/state/workspace.h"

#include <algorithm>

namespace tideline::ui {
namespace {

/// A log opens on the first thing that shows why figures change.
Position openingPosition(const Study& study) {
    if (!study.landmarks.corrections.empty())
        return study.landmarks.corrections.front();
    if (!study.landmarks.notable.empty())
        return study.staircase.after(study.landmarks.notable.front());
    return study.log.size() == 0 ? Position{} : study.staircase.after(Row{study.log.size() - 1});
}

} // namespace

Workspace::Workspace() {
    connect(&document, &Document::studyChanged, this, &Workspace::attach);
    connect(&playhead, &Playhead::moved, this, &Workspace::follow);
}

void Workspace::attach(bool sameRows, bool fresh) {
    const Study& now = *study();
    {
        // No view may look before the playhead and the selection fit the new log.
        const QSignalBlocker quietPlayhead(playhead);
        const QSignalBlocker quietSelection(selection);
        const QSignalBlocker quietViewport(viewport);
        const QSignalBlocker quietPlayback(playback);
        playback.attach(now);
        playhead.attach(now, sameRows);
        viewport.attach(now, fresh);
        selection.set(sameRows ? selection.row() : std::nullopt, std::nullopt);
        if (fresh) {
            playback.pause();
            playhead.moveTo(openingPosition(now));
        }
    }
    Q_EMIT studyChanged();
    Q_EMIT playback.changed();
    Q_EMIT viewport.changed();
    Q_EMIT playhead.moved(position(), Move::Reset);
    if (fresh) {
        const Position before = now.staircase.previous(position());
        motion.reset(now.staircase.valueAt(before));
        follow(before, Move::Jump);
    }
}

void Workspace::follow(Position from, Move move) {
    const Instant watermark = study()->staircase.valueAt(position());
    if (move == Move::Reset)
        motion.reset(watermark);
    else
        motion.begin(from, position(), watermark);
    if (from != position() || move != Move::Glide) {
        keepInView(move);
        Q_EMIT positionChanged();
    }
}

void Workspace::keepInView(Move move) {
    const Study& now = *study();
    const Row row = position().lastRow().value_or(Row{});
    if (now.log.size() == 0 || (move != Move::Jump && !viewport.follows()))
        return;
    const Instant happened = now.log.eventTime[row];
    const Instant watermark = now.staircase.valueAt(std::min(position(), now.staircase.after(row)));
    const Instant front = watermark == noWatermark ? happened : watermark;
    if (move != Move::Jump) {
        viewport.reveal({front, front});
        return;
    }
    // Both the event and the watermark, unless that would shrink the windows to nothing.
    const Span both = hullOf({happened, happened}, {front, front});
    const bool fits = both.length() <= std::max(viewport.span().length(), 40 * now.pipeline.window.size);
    viewport.reveal(fits ? both : Span{happened, happened});
    Q_EMIT keyWanted(now.log.keyOf(row));
}

void Workspace::selectEvent(Row row) {
    const Study& now = *study();
    const Instant time = now.log.eventTime[row];
    std::optional<WindowState> owner = now.asOf.missedBy(row);
    if (!owner && isTaken(now.replay.fates[row])) {
        for (const WindowState& state : now.asOf.windows(now.log.keyOf(row), {time, time + Duration(1)}, position())) {
            if (state.status != Status::Retracted)
                owner = state;
        }
    }
    selection.set(row, owner ? std::optional(WindowIdentity{owner->key, owner->window}) : std::nullopt);
    if (!viewport.span().contains(time))
        viewport.reveal({time, time});
    Q_EMIT keyWanted(now.log.keyOf(row));
}

void Workspace::selectWindow(const WindowState& state) {
    selection.set(std::nullopt, WindowIdentity{state.key, state.window});
    if (state.window.end <= viewport.span().start || state.window.start >= viewport.span().end)
        viewport.reveal(state.window);
    Q_EMIT keyWanted(state.key);
}

void Workspace::goTo(Row row) {
    playhead.moveTo(row);
    selectEvent(row);
}

} // namespace tideline::ui
