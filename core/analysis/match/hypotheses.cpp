#include "core/analysis/match/hypotheses.h"

#include "core/settings/setting_table.h"

namespace tideline {

PipelineSettings withSetting(PipelineSettings pipeline, const std::string& name, const std::string& value) {
    findSetting<PipelineSettings>(name)->set(pipeline, value.empty() ? SettingValue() : SettingValue{value});
    return pipeline;
}

PipelineSettings withRestart(PipelineSettings pipeline, const EventLog& log, Instant at, Restart restart) {
    // A job that is down is deployed when it comes back.
    const Instant resumed =
        restart.skipTo.empty() ? at : parseMoment(restart.skipTo, log, pipeline.reportZone, at).time;
    for (const Incident& other : foundIncidents(pipeline, log)) {
        if (other.kind == IncidentKind::Deploy && at < other.at.time && other.at.time < resumed)
            pipeline = withIncidentAt(pipeline, log, other, resumed);
    }
    const std::ptrdiff_t earlier = std::ranges::count_if(incidentsOf(pipeline, log), [at](const Incident& incident) {
        return incident.restarts() && incident.at.time <= at;
    });
    restart.at = isoTime(at);
    restart.possible = {restart.at, restart.at};
    pipeline.restarts.insert(pipeline.restarts.begin() + earlier, std::move(restart));
    return pipeline;
}

PipelineSettings withBackfill(PipelineSettings pipeline, Instant at, Span starts) {
    pipeline.backfills.push_back({isoTime(at),
                                  starts == allTime ? "" : isoTime(starts.start),
                                  starts == allTime ? "" : isoTime(starts.end),
                                  {isoTime(at), isoTime(at)}});
    return pipeline;
}

PipelineSettings withIncidentAt(PipelineSettings pipeline, const EventLog& log, const Incident& incident, Instant at) {
    const auto move = [at](auto& own) { own.at = own.possible.earliest = own.possible.latest = isoTime(at); };
    bool isBefore = true;
    for (const Incident& other : foundIncidents(pipeline, log)) {
        const bool isIt = other.restarts() == incident.restarts() && other.index == incident.index;
        isBefore = isBefore && !isIt;
        if (!isIt && (isBefore ? other.at.time <= at : other.at.time >= at))
            continue;
        if (other.restarts())
            move(pipeline.restarts[other.index]);
        else
            move(pipeline.backfills[other.index]);
    }
    return pipeline;
}

Guesses withoutEachIncident(const PipelineSettings& pipeline, const EventLog& log) {
    Guesses guesses;
    for (const Incident& incident : foundIncidents(pipeline, log))
        guesses.push_back({withoutIncident(pipeline, incident)});
    return guesses;
}

Guesses withIncidentsFolded(const PipelineSettings& pipeline, const EventLog& log) {
    const std::vector<Incident> found = foundIncidents(pipeline, log);
    Guesses guesses;
    for (const Incident& deploy : found) {
        if (deploy.kind != IncidentKind::Deploy)
            continue;
        PipelineSettings always = withoutIncident(pipeline, deploy);
        for (const auto& [name, value] : pipeline.restarts[deploy.index].changes)
            always = name == "figure" ? always : withSetting(always, name, value);
        guesses.push_back({always});
    }
    for (std::size_t i = 1; i < found.size(); ++i) {
        for (const auto& [stays, goes] : {std::pair(found[i - 1], found[i]), std::pair(found[i], found[i - 1])}) {
            PipelineSettings moved = pipeline;
            if (stays.restarts() && stays.resumed > stays.at && goes.at > stays.at)
                moved.restarts[stays.index].skipTo = isoTime(std::max(goes.at.time, goes.resumed.time));
            else
                moved = withIncidentAt(moved, log, stays, goes.at.time);
            guesses.push_back({withoutIncident(moved, goes)});
        }
    }
    return guesses;
}

Guesses withFewerFilters(const PipelineSettings& pipeline) {
    Guesses guesses;
    if (!pipeline.select.empty())
        guesses.emplace_back(Guess{pipeline, 1}).pipeline.select = {};
    for (std::size_t i = 0; i < pipeline.restarts.size(); ++i) {
        const Assignments& changes = pipeline.restarts[i].changes;
        if (wasFound(pipeline.restarts[i]) && changes.size() == 1 && changes.front().first == "select" &&
            !changes.front().second.empty())
            guesses.emplace_back(Guess{pipeline, 1}).pipeline.restarts[i].changes.front().second.clear();
    }
    return guesses;
}

std::vector<Incident> foundIncidents(const PipelineSettings& pipeline, const EventLog& log) {
    std::vector<Incident> found = incidentsOf(pipeline, log);
    std::erase_if(found, [](const Incident& incident) { return !incident.possible; });
    return found;
}

} // namespace tideline
