#pragma once

#include "core/analysis/explain/explain_request.h"
#include "core/settings/scenario.h"

// Reads what people type about a replay. Times without an offset are in the report zone. All of these throw Error.
namespace tideline {

/// A bare clock time such as "09:05" means the one within the log that is nearest to `near`, by day.
/// A date may lack its year.
Instant parseTypedTime(std::string_view text, const Replay& replay, Instant near);

/// A time, "start", "end", or "#3" for just after the third event. "#3 id=e3" and "#3 line=4" follow that event if it
/// is no longer the third. The instant is there if a time was typed.
std::pair<Position, std::optional<Instant>> parseMoment(std::string_view text, const Replay& replay, Instant near);
/// Adds the event's name to each stop that is only "#3", if its pipeline reads the same events as this replay.
Scenario withStopsHeld(Scenario scenario, const Replay& replay);
/// The number that a moment's named event has in this log, or "#0" if it has none. Other moments stay as they are.
std::string withoutEventName(std::string_view moment, const EventLog& log);
/// A stop's stretch of event time, if it has one.
std::optional<Span> zoomOf(const Stop& stop, const Replay& replay);

/// The last of the scenario's stops that shows this replay at this position on the Replay page; null if none does.
const Stop* stopAt(const Scenario& scenario, const Replay& replay, Position position);

/// The second moment may also be "settled".
void setFirstMoment(ExplainRequest& explainRequest, std::string_view text, const Replay& replay, Instant near);
void setSecondMoment(ExplainRequest& explainRequest, std::string_view text, const Replay& replay, Instant near);

/// A number as a report shows it, such as "1,204.50".
Decimal parseAmount(std::string_view text);

/// Nothing for the figure that counts windows.
std::optional<std::size_t> parseFigureName(std::string_view name, const PipelineSettings& pipeline);
/// A figure, or for sessions a metric, over all keys and the whole log.
FigureSelection parseSelection(std::string_view name, const PipelineSettings& pipeline);
/// The same, but an unknown name gives the usual figure: the number of sessions, or else the first.
FigureSelection selectionOrUsual(const std::string& name, const PipelineSettings& pipeline);

/// Every name that parseSelection() takes.
std::vector<std::string> selectableNames(const PipelineSettings& pipeline);
/// The name that gives this selection's figure or metric.
std::string selectableName(const FigureSelection& selection, const PipelineSettings& pipeline);

} // namespace tideline
