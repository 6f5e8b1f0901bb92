#pragma once

#include "core/engine/watermark/watermark_trace.h"
#include "core/settings/pipeline_settings.h"

// A pipeline's restarts and backfills, placed in one log.
namespace tideline {

/// A time in the report zone. A bare time of day is on the day of `near`, or on a neighbour if only that is in the log.
Instant parseTypedTime(std::string_view text, const EventLog& log, const Zone& zone, Instant near);

/// So many rows have arrived, and the arrival clock shows this.
struct LogMoment {
    std::uint32_t rows = 0;
    Instant time;

    auto operator<=>(const LogMoment&) const = default;
};

/// Reads a time, "start", "end", or "#3" for just after the third event. Throws Error.
LogMoment parseMoment(std::string_view text, const EventLog& log, const Zone& zone, Instant near);

enum class IncidentKind : std::uint8_t { Restart, Deploy, Outage, SkippedRuns, Backfill };
constexpr auto namesOf(IncidentKind) {
    return std::to_array<std::string_view>({"restart", "deploy", "outage", "skipped-run", "backfill"});
}
IncidentKind kindOf(const Restart& restart, const PipelineSettings& pipeline);

struct Incident {
    IncidentKind kind = IncidentKind::Restart;
    /// Among the pipeline's backfills, or else its restarts.
    std::size_t index = 0;
    LogMoment at;
    /// After a restart the job reads the rows from `checkpoint` up to `at` again, and goes on after `resumed`.
    LogMoment checkpoint;
    LogMoment resumed;
    /// A backfill's windows start in it.
    Span starts = allTime;
    /// If its moment is not known for sure, the earliest and the latest that it can have been.
    std::optional<Span> possible;

    /// Its step.
    Position position;
    /// Where the state that a restart goes on with was taken. Nothing if it was lost.
    std::optional<Position> restored;

    bool restarts() const { return kind != IncidentKind::Backfill; }
};

/// In the order that they happen, without their positions. Throws Error, which names the field.
std::vector<Incident> incidentsOf(const PipelineSettings& pipeline, const EventLog& log);

/// The same job with only these of its incidents.
PipelineSettings withOnly(std::span<const Incident> incidents, PipelineSettings pipeline);
PipelineSettings withoutIncident(PipelineSettings pipeline, const Incident& incident);

} // namespace tideline
