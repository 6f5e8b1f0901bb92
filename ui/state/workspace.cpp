#include "ui/state/workspace.h"

#include "core/analysis/lookup/job_history.h"
#include "core/analysis/lookup/window_details.h"
#include "core/query/user_input.h"
#include "ui/widgets/qt_text.h"

#include <algorithm>

namespace tideline::ui {
namespace {

/// A log opens on the first thing that shows why figures change.
Position openingPosition(const ReplaySnapshot& snapshot) {
    if (!snapshot.navigation.corrections.empty())
        return snapshot.navigation.corrections.front();
    if (!snapshot.navigation.notable.empty())
        return snapshot.watermarks.after(snapshot.navigation.notable.front());
    return snapshot.log.size() == 0 ? Position{} : snapshot.watermarks.after(Row{snapshot.log.size() - 1});
}

} // namespace

Workspace::Workspace() {
    connect(&document, &Document::snapshotChanged, this, &Workspace::attach);
    connect(&playhead, &Playhead::moved, this, &Workspace::follow);
    connect(&selection, &SelectionModel::changed, this, &Workspace::suggestViews);
    connect(&document, &Document::inspectionChanged, this, &Workspace::suggestViews);
}

void Workspace::attach(bool sameRows, bool fresh) {
    const ReplaySnapshot& now = *snapshot();
    {
        // No view may look before the playhead and the selection fit the new log.
        const QSignalBlocker quietPlayhead(playhead);
        const QSignalBlocker quietSelection(selection);
        const QSignalBlocker quietViewport(viewport);
        const QSignalBlocker quietPlayback(playback);
        const QSignalBlocker quietLayout(layout);
        coming.clear();
        playback.attach(now);
        playhead.attach(now, sameRows);
        viewport.attach(now, fresh);
        selection.set(sameRows ? selection.row() : std::nullopt, std::nullopt);
        if (fresh) {
            playback.pause();
            layout.open(now.log.events() > maxShortLog);
            playhead.moveTo(layout.isLong() && layout.isOverview() ? now.replay.end() : openingPosition(now));
        }
    }
    Q_EMIT snapshotChanged();
    Q_EMIT layout.changed();
    Q_EMIT playback.changed();
    Q_EMIT viewport.changed();
    Q_EMIT playhead.moved(position(), PlayheadMove::Reset);
    if (fresh) {
        const Position before = now.watermarks.previous(position());
        animator.reset(now.watermarks.valueAt(before));
        follow(before, PlayheadMove::Jump);
    }
}

void Workspace::follow(Position from, PlayheadMove move) {
    const Instant watermark = snapshot()->watermarks.valueAt(position());
    if (move == PlayheadMove::Reset)
        animator.reset(watermark);
    else
        animator.begin(from, position(), watermark);
    if (from != position() || move != PlayheadMove::Glide) {
        keepInView(move);
        // In a long log that plays, the side would change with every frame.
        if (move != PlayheadMove::Glide || !layout.isLong())
            suggestViews();
        Q_EMIT positionChanged();
    }
}

void Workspace::keepInView(PlayheadMove move) {
    const ReplaySnapshot& now = *snapshot();
    const Row row = currentRow(now.watermarks, position()).value_or(position().lastRow().value_or(Row{}));
    if (now.log.size() == 0 || (move != PlayheadMove::Jump && !viewport.follows()))
        return;
    const Instant happened = now.log.eventTime[row];
    const Instant watermark =
        now.watermarks.valueAt(std::min(position(), now.watermarks.after(row)), now.log.keyOf(row));
    const Instant front = watermark == noWatermark ? happened : watermark;
    if (move != PlayheadMove::Jump) {
        viewport.reveal({front, front});
        return;
    }
    // The event, the watermark and the deadline, as far as that does not shrink the windows to nothing.
    const Span both = hullOf({happened, happened}, {front, front});
    const std::optional<Deadline> deadline = causesOf(now.replay, now.asOf, row, position()).deadline;
    const Instant closes = deadline && !viewport.showsAll() ? deadline->closes.value_or(happened) : happened;
    for (const Span wanted : {hullOf(both, {closes, closes}), both, Span{happened, happened}}) {
        if (wanted.length() <= std::max(viewport.span().length(), 20 * now.pipeline.window.size)) {
            viewport.reveal(wanted);
            return;
        }
    }
}

void Workspace::suggestViews() {
    const ReplaySnapshot* now = snapshot();
    if (!now)
        return;
    const std::vector<Row>& notable = now->navigation.notable;
    const auto next = std::ranges::lower_bound(notable, Row{position().rows});
    const std::optional<Row> row = selection.row() || next == notable.begin() ? selection.row() : *(next - 1);
    const Fate fate = row ? now->replay.fates[*row] : Fate::OnTime;
    const bool hasFindings =
        document.inspection() && !document.inspection()->findings.empty() && document.scenario().stops.empty();
    const View usual = hasFindings && !layout.isLong() && fate != Fate::InGrace ? View::Moments : View::Consumers;
    layout.suggest({View::Sent, isRefused(fate) ? View::Repair : isGuarded(fate) ? View::Rejected : usual});
}

std::vector<KeyId> Workspace::chosenKeys() const {
    std::vector<KeyId> keys;
    for (const std::string& name : layout.lanes()) {
        if (const std::optional<KeyId> key = snapshot()->log.keys.find(name))
            keys.push_back(*key);
    }
    if (const std::optional<KeyId> key = document.comparison()->selection.key; key && keys.empty())
        keys.push_back(*key);
    return keys;
}

std::optional<KeyId> Workspace::spokenKey() const {
    const ReplaySnapshot& now = *snapshot();
    if (!coming.empty())
        return now.log.keyOf(coming.back());
    std::optional<KeyId> key;
    if (const auto entries = entriesAt(now.replay.ledger, position());
        now.watermarks.isTimer(position()) && !entries.empty())
        key = now.replay.history[entries.front().revision].key;
    else if (position().rows > 0 && !now.watermarks.isFlush(position()))
        key = now.log.keyOf(currentRow(now.watermarks, position()).value_or(*position().lastRow()));
    if (layout.captioned() != position())
        return key;
    const std::vector<KeyId> chosen = chosenKeys();
    return chosen.empty() || std::ranges::count(chosen, key) > 0 ? key : chosen.front();
}

std::optional<Row> Workspace::focus() const {
    if (selection.row() && position().includes(*selection.row()))
        return selection.row();
    const std::optional<KeyId> key = spokenKey();
    const std::optional<Row> current = currentRow(snapshot()->watermarks, position());
    if (!key || !coming.empty() || !current)
        return std::nullopt;
    if (snapshot()->log.keyOf(*current) == key)
        return current;
    const std::span<const Row> rows = snapshot()->replay.watermarked->rowsByKey()[*key];
    const auto next = std::ranges::lower_bound(rows, Row{position().rows});
    return next == rows.begin() ? std::nullopt : std::optional(*(next - 1));
}

QString Workspace::narration() const {
    if (document.preview())
        return tr("Replaying the whole log under the new settings…");
    try {
        return qs(snapshot()->narrator.at(position(), document.comparison()->selection.figure.value_or(0)).text());
    } catch (const Error& error) {
        return sentenceOf(error);
    }
}

void Workspace::showStop(const Stop& stop) {
    const ReplaySnapshot& now = *snapshot();
    const auto [position, time] = parseMoment(stop.at, now.replay, now.arrivals.start);
    const std::optional<Span> zoom = zoomOf(stop, now.replay);
    selection.clear();
    layout.showExactly(stop.page == Page::Replay ? stop.views : std::vector<View>());
    layout.setStop(stop.lanes, position);
    if (!layout.isLong())
        viewport.fit();
    if (time)
        playhead.seek(*time, PlayheadMove::Jump);
    else
        playhead.moveTo(position);
    if (zoom)
        viewport.set(*zoom);
    Q_EMIT stopShown(stop);
}

void Workspace::watch(Row row) {
    layout.showEvents();
    goTo(row);
}

void Workspace::selectEvent(Row row) {
    const ReplaySnapshot& now = *snapshot();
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
