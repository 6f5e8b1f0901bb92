#include "core/report/text/incident_text.h"

#include "core/base/text.h"
#include "core/report/format/words.h"
#include "core/settings/setting_table.h"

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

std::string backfillText(const Incident& backfill, const PipelineSettings& pipeline, const TimeWriter& times) {
    const auto [from, to] = backfill.starts;
    return fmt::format(" runs a backfill of {} {}s{}{}{}.", backfill.starts == allTime ? "all" : "the",
                       windowNoun(pipeline), backfill.starts == allTime ? "" : " that start",
                       from == allTime.start ? "" : " from " + times.time(from),
                       to == allTime.end ? "" : " before " + times.time(to));
}

} // namespace

std::string minuteText(Instant time, const TimeWriter& times) {
    return times.date(time) + " " + times.clock(floorTo(time, std::chrono::minutes(1)));
}

std::string momentRangeText(Span fitting, const TimeWriter& times) {
    const std::string from = minuteText(fitting.start, times);
    if (fitting.end == allTime.end)
        return "at " + from + " or later";
    const Instant last = ceilTo(fitting.end, std::chrono::minutes(1));
    return fmt::format("between {} and {}", from,
                       times.date(last) == times.date(fitting.start) ? times.clock(last) : minuteText(last, times));
}

std::string incidentLabel(IncidentKind kind) {
    return kind == IncidentKind::SkippedRuns ? "Skipped runs"
                                             : capitalised(incidentNouns.at(static_cast<std::size_t>(kind)));
}

std::string IncidentWriter::deeds(const Incident& incident) const {
    if (!incident.restarts())
        return backfillText(incident, pipeline, times);
    const Restart& restart = pipeline.restarts[incident.index];
    const bool isBatch = pipeline.engine == Engine::Batch;
    const std::string until = incident.possible
                                  ? "about " + times.time(ceilTo(incident.resumed.time, std::chrono::minutes(1)))
                                  : times.time(incident.resumed.time);
    const auto eventsBetween = [this](LogMoment from, LogMoment to) {
        return counted(log.eventsAmong(to.rows) - log.eventsAmong(from.rows), "event");
    };
    std::vector<std::string> all;
    if (!restart.changes.empty())
        all.push_back("is deployed with " + changesText(restart));
    if (incident.resumed != incident.at)
        all.push_back(isBatch ? "does not run until " + until
                              : fmt::format("is down until {}, so that it never reads {}", until,
                                            eventsBetween(incident.at, incident.resumed)));
    if (!isBatch)
        all.emplace_back(incident.restored ? "restarts with its state" : "restarts without its state");
    if (incident.checkpoint.rows < incident.at.rows)
        all.push_back(fmt::format("reads again {} that arrived after {}",
                                  eventsBetween(incident.checkpoint, incident.at),
                                  incident.checkpoint.rows == 0 ? "the start" : times.time(incident.checkpoint.time)));
    if (all.empty())
        return " restarts, which changes nothing.";
    const std::string last = all.back();
    all.pop_back();
    return fmt::format(" {}{}{}.", absl::StrJoin(all, ", "), all.empty() ? "" : ", and ", last);
}

std::string IncidentWriter::sentence(const Incident& incident) const {
    return capitalised(incident.possible ? momentRangeText(*incident.possible, times)
                                         : "at " + times.time(incident.at.time)) +
           " the job" + deeds(incident);
}

std::string IncidentWriter::plainLabel(const Incident& incident) const {
    switch (incident.kind) {
    case IncidentKind::Restart: return incident.restored ? "The job restarted" : "The job restarted without its state";
    case IncidentKind::Outage: return "The job went down";
    case IncidentKind::SkippedRuns: return "The scheduled updates stopped";
    case IncidentKind::Backfill: return "The report was rebuilt";
    case IncidentKind::Deploy: break;
    }
    const auto& [name, value] = pipeline.restarts[incident.index].changes.front();
    if (name == "select")
        return value.empty() ? "The report's filter was removed"
                             : "The report began to count only where " + printable(value);
    if (name == "dedupe")
        return value.empty() ? "The report began to count repeats" : "The report stopped counting repeats";
    return groupOf(name) <= SettingGroup::Filters ? "The report's definition changed" : "The report's cut-off changed";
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
