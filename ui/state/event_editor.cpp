#include "ui/state/event_editor.h"

#include "core/analysis/stats/round_durations.h"
#include "core/source/write/editing.h"
#include "ui/widgets/qt_text.h"

#include <algorithm>

namespace tideline::ui {
namespace {

Clocks clocksOf(const EventLog& log, Row row) {
    return {log.eventTime[row], log.arrivalTime[row]};
}

} // namespace

Instant snapped(Instant time, Duration precision) {
    const Duration step = roundAtLeast(precision);
    return floorTo(time + step / 2, step);
}

EventEditor::EventEditor(Workspace& workspace, QObject* parent) : QObject(parent), workspace_(workspace) {
    connect(&workspace.document, &Document::snapshotChanged, this, [this](bool, bool fresh) { follow(fresh); });
    connect(&workspace.document, &Document::problemChanged, this, &EventEditor::withdraw, Qt::QueuedConnection);
}

void EventEditor::setActive(bool active) {
    if (!workspace_.snapshot() || std::exchange(active_, active) == active)
        return;
    workspace_.viewport.holdStill(active);
    Q_EMIT activeChanged(active);
}

void EventEditor::edit(std::optional<SourceOffset> follow,
                       const std::function<void(SourceSettings&, const EventLog&)>& change) {
    Document& document = workspace_.document;
    Scenario scenario = document.scenario();
    try {
        change(scenario.source, workspace_.snapshot()->log);
    } catch (const Error& error) {
        Q_EMIT workspace_.remark(sentenceOf(error) + ".");
        return;
    }
    if (scenario.source.edits == document.scenario().source.edits)
        return;
    followed_ = follow;
    waiting_ = true;
    document.editScenario(scenario);
}

void EventEditor::change(Row row, const Assignments& cells) {
    edit(workspace_.snapshot()->log.sourceOffset[row],
         [&](SourceSettings& source, const EventLog& log) { changeEvent(source, log, row, cells); });
}

void EventEditor::move(Row row, Clocks to) {
    edit(workspace_.snapshot()->log.sourceOffset[row], [&](SourceSettings& source, const EventLog& log) {
        changeEvent(source, log, row, cellsToMove(log, row, to.happened, to.arrived));
    });
}

void EventEditor::add(Instant happened, std::optional<Instant> arrived, std::optional<KeyId> key) {
    const ReplaySnapshot& snapshot = *workspace_.snapshot();
    std::optional<Row> like = workspace_.selection.row();
    if (key && (!like || snapshot.log.keyOf(*like) != *key) && !snapshot.replay.watermarked->rowsByKey()[*key].empty())
        like = snapshot.replay.watermarked->rowsByKey()[*key].front();
    if (!like && snapshot.log.size() > 0)
        like = workspace_.position().lastRow().value_or(Row{});
    const Instant now = workspace_.playhead.atEnd(Direction::Forward) || snapshot.log.size() == 0
                            ? snapshot.log.lastArrival().value_or(happened)
                            : floorTo(workspace_.playhead.time(), std::chrono::milliseconds(1));
    edit(nextSourceOffset(snapshot.log), [&](SourceSettings& source, const EventLog& log) {
        addEvent(source, cellsOfNewEvent(source, log, like, happened, arrived.value_or(std::max(happened, now))));
    });
}

void EventEditor::addNext() {
    if (!workspace_.snapshot())
        return;
    setActive(true);
    const Instant now = workspace_.playhead.time();
    const Instant last = workspace_.snapshot()->log.lastArrival().value_or(emptyScenarioHour().start);
    add(snapped(std::min(now, last) + 5 * step(), step()), std::nullopt, std::nullopt);
}

std::optional<Row> EventEditor::selected() {
    if (!workspace_.selection.row())
        Q_EMIT workspace_.remark(tr("Select an event first: click it, or choose its row in the table of events."));
    return workspace_.selection.row();
}

void EventEditor::removeSelected() {
    if (const std::optional<Row> row = selected())
        edit({}, [row](SourceSettings& source, const EventLog& log) { deleteEvent(source, log, *row); });
}

Duration EventEditor::step() const {
    return roundAtLeast(workspace_.viewport.span().length() / 150);
}

void EventEditor::nudge(int happenedSteps, int arrivedSteps) {
    if (const std::optional<Row> row = selected()) {
        const Clocks now = clocksOf(workspace_.snapshot()->log, *row);
        move(*row, {now.happened + happenedSteps * step(), now.arrived + arrivedSteps * step()});
    }
}

void EventEditor::reset() {
    if (workspace_.snapshot())
        edit({}, [](SourceSettings& source, const EventLog&) { source.edits.clear(); });
}

void EventEditor::beginDrag(Row row) {
    const EventLog& log = workspace_.snapshot()->log;
    const Clocks now = clocksOf(log, row);
    workspace_.playback.pause();
    workspace_.selectEvent(row);
    origin_ = {workspace_.document.sharedSnapshot(), workspace_.document.scenario(), row, now};
    drag_ = {now, now, std::string(log.keys.text(log.keyOf(row)))};
}

void EventEditor::dragTo(Clocks to) {
    if (!drag_ || std::exchange(drag_->to, to) == to)
        return;
    Q_EMIT dragMoved();
    if (!workspace_.document.jobs().busy() && origin_->snapshot->log.size() <= maxReplayedInADrag)
        submitDrag();
}

void EventEditor::submitDrag() {
    if (std::exchange(origin_->submitted, drag_->to) == drag_->to)
        return;
    const EventLog& log = origin_->snapshot->log;
    Scenario scenario = origin_->scenario;
    try {
        const Assignments cells = cellsToMove(log, origin_->row, drag_->to.happened, drag_->to.arrived);
        changeEvent(scenario.source, log, origin_->row, cells);
    } catch (const Error& error) {
        Q_EMIT workspace_.remark(sentenceOf(error) + ".");
        return;
    }
    followed_ = log.sourceOffset[origin_->row];
    waiting_ = true;
    workspace_.document.editScenario(scenario, std::exchange(origin_->recorded, true) ? UndoStep::Same : UndoStep::New);
}

void EventEditor::endDrag() {
    if (drag_)
        submitDrag();
    drag_.reset();
    origin_.reset();
    Q_EMIT dragMoved();
}

void EventEditor::follow(bool fresh) {
    const ReplaySnapshot& snapshot = *workspace_.snapshot();
    const std::optional<SourceOffset> sourceOffset = std::exchange(followed_, std::nullopt);
    waiting_ = false;
    if (fresh) {
        drag_.reset();
        origin_.reset();
        setActive(false);
        setActive(snapshot.log.size() == 0);
        return;
    }
    if (const std::optional<Row> row = sourceOffset ? rowAt(snapshot.log, *sourceOffset) : std::nullopt) {
        if (!workspace_.position().includes(*row))
            workspace_.playhead.moveTo(snapshot.watermarks.after(*row), PlayheadMove::Glide);
        workspace_.selectEvent(*row);
    }
    // The pointer has moved on meanwhile. Not from here, since the document is still announcing its snapshot.
    QMetaObject::invokeMethod(
        this,
        [this] {
            if (drag_ && origin_->recorded)
                submitDrag();
        },
        Qt::QueuedConnection);
}

/// An edit that cannot be read, such as a word for an amount, does not stay in the scenario.
void EventEditor::withdraw() {
    Document& document = workspace_.document;
    if (document.problem().isEmpty() || !std::exchange(waiting_, false))
        return;
    drag_.reset();
    origin_.reset();
    Q_EMIT workspace_.remark(tr("Not changed: %1.").arg(document.problem().section("': ", -1)));
    document.undo();
}

} // namespace tideline::ui
