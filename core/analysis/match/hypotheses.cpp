#include "core/analysis/match/hypotheses.h"

namespace tideline {

PipelineSettings withRestart(PipelineSettings pipeline, const EventLog& log, Instant at, Restart restart) {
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

std::vector<Incident> foundIncidents(const PipelineSettings& pipeline, const EventLog& log) {
    std::vector<Incident> found = incidentsOf(pipeline, log);
    std::erase_if(found, [](const Incident& incident) { return !incident.possible; });
    return found;
}

} // namespace tideline
