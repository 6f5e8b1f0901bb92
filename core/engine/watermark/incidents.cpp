#include "core/engine/watermark/incidents.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/time/time_writer.h"
#include "core/source/cells/time_reader.h"

#include <fmt/format.h>

namespace tideline {
namespace {

/// Reads the fields of one incident, and names them in its errors.
struct IncidentFields {
    const EventLog& log;
    const Zone& zone;
    std::string name;

    [[noreturn]] void refuse(std::string_view field, std::string_view why) const {
        throw Error(fmt::format("{}: '{}': {}", name, field, why));
    }
    LogMoment moment(std::string_view field, const std::string& text, Instant near) const {
        try {
            return parseMoment(text, log, zone, near);
        } catch (const Error& error) {
            refuse(field, error.what());
        }
    }
    std::optional<Span> possible(const PossibleTimes& times, Instant at) const {
        if (times.earliest.empty())
            return std::nullopt;
        const Span span{moment("earliest", times.earliest, at).time, moment("latest", times.latest, at).time};
        if (at < span.start || at > span.end)
            refuse("at", "it must lie between 'earliest' and 'latest'");
        return span;
    }
    /// A mistyped year would otherwise give a job to which nothing happened.
    LogMoment at(const std::string& text) const {
        const Span arrivals = log.arrivalSpan();
        const LogMoment found = moment("at", text, arrivals.start);
        if (found.time < arrivals.start || found.time - arrivals.end > std::chrono::days(366))
            refuse("at", fmt::format("the log's events arrive from {} to {}", isoTime(arrivals.start),
                                     isoTime(arrivals.end)));
        return found;
    }
};

Incident placeRestart(const PipelineSettings& pipeline, std::size_t index, const EventLog& log) {
    const Restart& restart = pipeline.restarts[index];
    const IncidentFields fields{log, pipeline.reportZone, "--restart at=" + printable(restart.at)};
    const LogMoment at = fields.at(restart.at);
    Incident incident{kindOf(restart, pipeline), index, at,
                      restart.checkpoint.empty() ? at : fields.moment("checkpoint", restart.checkpoint, at.time),
                      restart.skipTo.empty() ? at : fields.moment("skip-to", restart.skipTo, at.time)};
    incident.possible = fields.possible(restart.possible, at.time);
    if (!restart.losesState)
        incident.restored.emplace();
    if (incident.checkpoint > at)
        fields.refuse("checkpoint", "it is after the restart; a job goes on from a checkpoint that it took before");
    if (incident.resumed < at)
        fields.refuse("skip-to", "it is before the restart; to read rows again, say checkpoint");
    return incident;
}

Incident placeBackfill(const PipelineSettings& pipeline, std::size_t index, const EventLog& log) {
    const Backfill& backfill = pipeline.backfills[index];
    const IncidentFields fields{log, pipeline.reportZone, "--backfill at=" + printable(backfill.at)};
    Incident incident{IncidentKind::Backfill, index, fields.at(backfill.at)};
    incident.possible = fields.possible(backfill.possible, incident.at.time);
    if (!backfill.from.empty())
        incident.starts.start = fields.moment("from", backfill.from, incident.at.time).time;
    if (!backfill.to.empty())
        incident.starts.end = fields.moment("to", backfill.to, incident.at.time).time;
    if (incident.starts.end <= incident.starts.start)
        fields.refuse("to", "it must be after 'from'");
    return incident;
}

} // namespace

Instant parseTypedTime(std::string_view text, const EventLog& log, const Zone& zone, Instant near) {
    const std::string typed(trimmed(text));
    if (typed.find(':') > 2)
        return parseInstantNear(typed, zone, near);
    const auto onDay = [&](int days) {
        return parseInstant(TimeWriter(zone, {}).isoDate(near + std::chrono::days(days)) + " " + typed, zone);
    };
    const Duration slack = std::chrono::hours(1);
    const Span around{log.arrivalSpan().start - slack, log.arrivalSpan().end + slack};
    for (const int days : {0, -1, 1}) {
        if (log.size() > 0 && around.contains(onDay(days)))
            return onDay(days);
    }
    return onDay(0);
}

LogMoment parseMoment(std::string_view text, const EventLog& log, const Zone& zone, Instant near) {
    const std::string word = lowered(trimmed(text));
    if (word == "start" || word == "end")
        return word == "end" ? LogMoment{log.size(), log.arrivalSpan().end} : LogMoment{0, log.arrivalSpan().start};
    if (word.starts_with('#')) {
        const std::optional<Decimal> number = allDigits(word.substr(1)) ? parseDecimal(word.substr(1)) : std::nullopt;
        if (!number || number->units < 1 || number->units > log.events())
            throw Error(inQuotes(text) + " names no row; the log has " + counted(log.events(), "event"));
        const Row row = log.rowOfEvent(static_cast<std::uint64_t>(number->units));
        return {row.number(), log.arrivalTime[row]};
    }
    const Instant time = parseTypedTime(text, log, zone, near);
    const std::vector<Instant>& arrivals = log.arrivalTime.values;
    return {static_cast<std::uint32_t>(std::ranges::upper_bound(arrivals, time) - arrivals.begin()), time};
}

IncidentKind kindOf(const Restart& restart, const PipelineSettings& pipeline) {
    if (!restart.changes.empty())
        return IncidentKind::Deploy;
    if (restart.skipTo.empty())
        return IncidentKind::Restart;
    return pipeline.engine == Engine::Batch ? IncidentKind::SkippedRuns : IncidentKind::Outage;
}

std::vector<Incident> incidentsOf(const PipelineSettings& pipeline, const EventLog& log) {
    std::vector<Incident> incidents;
    for (std::size_t i = 0; i < pipeline.restarts.size(); ++i) {
        const Incident next = placeRestart(pipeline, i, log);
        const IncidentFields fields{log, pipeline.reportZone, "--restart at=" + printable(pipeline.restarts[i].at)};
        if (i > 0 && next.at < incidents.back().at)
            fields.refuse("at", "it is before the restart that is listed before it; list them in order");
        if (i > 0 && next.at < incidents.back().resumed)
            fields.refuse("at", "the job is still down then, until the 'skip-to' of the restart before");
        incidents.push_back(next);
    }
    for (std::size_t i = 0; i < pipeline.backfills.size(); ++i)
        incidents.push_back(placeBackfill(pipeline, i, log));
    std::ranges::stable_sort(incidents, {}, [](const Incident& incident) { return incident.at.time; });
    return incidents;
}

PipelineSettings withOnly(std::span<const Incident> incidents, PipelineSettings pipeline) {
    const std::vector<Restart> restarts = std::exchange(pipeline.restarts, {});
    const std::vector<Backfill> backfills = std::exchange(pipeline.backfills, {});
    for (const Incident& incident : incidents) {
        if (incident.restarts())
            pipeline.restarts.push_back(restarts[incident.index]);
        else
            pipeline.backfills.push_back(backfills[incident.index]);
    }
    return pipeline;
}

PipelineSettings withoutIncident(PipelineSettings pipeline, const Incident& incident) {
    const auto index = static_cast<std::ptrdiff_t>(incident.index);
    if (incident.restarts())
        pipeline.restarts.erase(pipeline.restarts.begin() + index);
    else
        pipeline.backfills.erase(pipeline.backfills.begin() + index);
    return pipeline;
}

} // namespace tideline
