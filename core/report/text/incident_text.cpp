#include "core/report/text/incident_text.h"

#include "core/base/text.h"
#include "core/report/format/words.h"

#include <absl/strings/str_join.h>
#include <fmt/format.h>

namespace tideline {
namespace {

constexpr auto incidentNouns = std::to_array<const char*>({"restart", "deploy", "outage", "pause", "backfill"});

std::string changesText(const Restart& restart) {
    std::vector<std::string> changes;
    changes.reserve(restart.changes.size());
    for (const auto& [name, value] : restart.changes)
        changes.push_back(value.empty() ? "no " + name : name + " " + printable(value));
    return absl::StrJoin(changes, " and ");
}

std::string backfillText(const Incident& backfill, const Replay& replay, const TimeWriter& times) {
    const auto [from, to] = backfill.starts;
    return fmt::format(" runs a backfill of {} {}s{}{}{}.", backfill.starts == allTime ? "all" : "the",
                       windowNoun(replay.pipeline), backfill.starts == allTime ? "" : " that start",
                       from == allTime.start ? "" : " from " + times.time(from),
                       to == allTime.end ? "" : " before " + times.time(to));
}

} // namespace

std::string incidentLabel(IncidentKind kind) {
    return kind == IncidentKind::SkippedRuns ? "Skipped runs"
                                             : capitalised(incidentNouns.at(static_cast<std::size_t>(kind)));
}

std::string incidentText(const Incident& incident, const Replay& replay, const TimeWriter& times) {
    if (!incident.restarts())
        return backfillText(incident, replay, times);
    const Restart& restart = replay.pipeline.restarts[incident.index];
    const EventLog& log = *replay.log;
    const auto eventsBetween = [&log](LogMoment from, LogMoment to) {
        return counted(log.eventsAmong(to.rows) - log.eventsAmong(from.rows), "event");
    };
    std::vector<std::string> deeds;
    if (!restart.changes.empty())
        deeds.push_back("is deployed with " + changesText(restart));
    if (incident.resumed != incident.at)
        deeds.push_back(replay.isBatch() ? "does not run until " + times.time(incident.resumed.time)
                                         : fmt::format("is down until {}, so that it never reads {}",
                                                       times.time(incident.resumed.time),
                                                       eventsBetween(incident.at, incident.resumed)));
    if (!replay.isBatch())
        deeds.emplace_back(incident.restored ? "restarts with its state" : "restarts without its state");
    if (incident.checkpoint.rows < incident.at.rows)
        deeds.push_back(
            fmt::format("reads again {} that arrived after {}", eventsBetween(incident.checkpoint, incident.at),
                        incident.checkpoint.rows == 0 ? "the start" : times.time(incident.checkpoint.time)));
    if (deeds.empty())
        return " restarts, which changes nothing.";
    const std::string last = deeds.back();
    deeds.pop_back();
    return fmt::format(" {}{}{}.", absl::StrJoin(deeds, ", "), deeds.empty() ? "" : ", and ", last);
}

std::string datedIncidentText(const Incident& incident, const Replay& replay, const TimeWriter& times) {
    return fmt::format("At {} the job{}", times.time(incident.at.time), incidentText(incident, replay, times));
}

std::string historyText(const PipelineSettings& pipeline) {
    std::array<std::size_t, incidentNouns.size()> counts{};
    for (const Restart& restart : pipeline.restarts)
        ++counts.at(static_cast<std::size_t>(kindOf(restart, pipeline)));
    counts.back() = pipeline.backfills.size();
    std::vector<std::string> parts;
    for (std::size_t kind = 0; kind < counts.size(); ++kind) {
        if (counts[kind] > 0)
            parts.push_back(counted(counts[kind], incidentNouns[kind]));
    }
    return absl::StrJoin(parts, ", ");
}

} // namespace tideline
