#pragma once

#include "core/base/log/event_log.h"
#include "core/settings/edit.h"
#include "core/settings/scenario.h"

// Turns what a user does to the events of a log into the edits of its source. All of these throw Error.
namespace tideline {

/// An event has one edit at most, however often it is changed.
void changeEvent(SourceSettings& source, const EventLog& log, Row row, const Assignments& cells);
void deleteEvent(SourceSettings& source, const EventLog& log, Row row);
void addEvent(SourceSettings& source, const Assignments& cells);

/// The cells to change so that the event has these times. A sent time moves along, so as to correct by as much.
Assignments cellsToMove(const EventLog& log, Row row, Instant happened, Instant arrived);
/// A new event with an id of its own. Its other cells are those of `like`, so that it passes the same conditions.
Assignments cellsOfNewEvent(const SourceSettings& source, const EventLog& log, std::optional<Row> like,
                            Instant happened, Instant arrived);

/// An event's name that outlasts edits, as a row does not. Added events are told apart by their order.
std::optional<Row> rowAt(const EventLog& log, SourceOffset sourceOffset);
/// Where the next addEvent() will put its event.
SourceOffset nextSourceOffset(const EventLog& log);

inline constexpr std::string_view untitledScenario = "New scenario";
/// Sessions over a log with columns and no events, and the hour in which to begin placing them.
Scenario emptyScenario();
Span emptyScenarioHour();

} // namespace tideline
