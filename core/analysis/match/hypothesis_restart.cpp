#include "core/analysis/match/hypotheses.h"

namespace tideline {
namespace {

/// A window that was open lacks all that had arrived before the restart.
Guesses testLostState(const Evidence& evidence) {
    Guesses guesses;
    if (evidence.replay.pipeline.engine != Engine::Flink)
        return guesses;
    const auto propose = [&](const std::vector<Instant>& moments, std::size_t rows) {
        for (const Instant at : moments)
            guesses.push_back({withRestart(evidence.replay.pipeline, evidence.log(), at, {.losesState = true}), rows});
    };
    std::vector<Stretches> ends;
    ends.reserve(evidence.differing.size());
    for (const RowEvidence& row : evidence.differing)
        ends.push_back(RunningSums(evidence.replay, row, RunningSums::Goal::Difference, [](const auto& event) {
                           return event.counted ? -1 : 0;
                       }).endsFrom());
    for (const Vote& vote : leadingVotes(ends, 3))
        propose(evidence.momentsIn(vote.stretch), vote.rows);
    if (!evidence.hasSums())
        propose(evidence.spreadMoments(12), 0);
    return guesses;
}

/// The job goes on at that moment, after the restart that was found nearest to it. Nothing if none was.
std::optional<PipelineSettings> withNearestRestartAt(const Evidence& evidence, Instant at) {
    std::vector<Incident> found = foundIncidents(evidence.replay.pipeline, evidence.log());
    std::erase_if(found, [](const Incident& incident) { return !incident.restarts(); });
    if (found.empty())
        return std::nullopt;
    const Incident nearest =
        std::ranges::min(found, {}, [at](const Incident& each) { return std::chrono::abs(each.resumed.time - at); });
    PipelineSettings pipeline = evidence.replay.pipeline;
    if (nearest.resumed == nearest.at)
        return withIncidentAt(pipeline, evidence.log(), nearest, at);
    pipeline.restarts[nearest.index].skipTo = isoTime(at);
    return pipeline;
}

/// A window that was final holds only the stragglers that came before the new watermark had risen.
Guesses testReopenedWindow(const Evidence& evidence) {
    constexpr std::size_t mostTried = 12;
    Guesses guesses;
    for (const RowEvidence& row : evidence.differing) {
        const auto isStraggler = [&](const RowEvidence::Event& event) {
            return isRefused(evidence.replay.fates[event.row]) ? 1 : 0;
        };
        const RunningSums stragglers(evidence.replay, row, RunningSums::Goal::Shown, isStraggler);
        for (const std::int64_t arrival : stragglers.places()) {
            const bool gives = !common(stragglers.endsFrom(arrival - 1), {{arrival, Stretch::limit}}).empty();
            if (evidence.replay.pipeline.engine != Engine::Flink || guesses.size() >= mostTried ||
                (!gives && !row.sums.empty()))
                continue;
            const Instant at(Duration(arrival - 1));
            if (const std::optional<PipelineSettings> moved = withNearestRestartAt(evidence, at))
                guesses.push_back({*moved, gives ? 1U : 0U});
            guesses.push_back({withRestart(evidence.replay.pipeline, evidence.log(), at), gives ? 1U : 0U});
        }
    }
    return guesses;
}

} // namespace

const Hypothesis lostState{"the job had restarted and lost what it had counted so far", testLostState};
const Hypothesis reopenedWindow{"the job had restarted and begun the finished period again with a straggler",
                                testReopenedWindow};

} // namespace tideline
