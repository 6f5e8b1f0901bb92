#include "core/analysis/match/hypotheses.h"

namespace tideline {
namespace {

/// A row that a backfill rewrote holds all that had arrived by then.
Guesses testBackfill(const Evidence& evidence) {
    std::vector<Stretches> times;
    for (const RowEvidence& row : evidence.differing) {
        const RunningSums all(evidence.replay, row, RunningSums::Goal::Shown,
                              [&](const auto& event) { return evidence.isValid(event.row) ? 1 : 0; });
        times.push_back(common(row.sums.empty() ? Stretches{{}} : all.endsFrom(),
                               {{microsOf(row.row->period.start), microsOf(row.taken->at) + 1}}));
    }
    Guesses guesses;
    const std::vector<Incident> found = foundIncidents(evidence.replay.pipeline, evidence.log());
    for (const Vote& vote : leadingVotes(times, 2)) {
        Span rewritten{allTime.end, allTime.start};
        for (std::size_t i = 0; i < times.size(); ++i) {
            if (!common(times[i], {vote.stretch}).empty())
                rewritten = hullOf(rewritten, evidence.differing[i].row->starts);
        }
        for (const Instant at : evidence.momentsIn(vote.stretch)) {
            PipelineSettings pipeline = evidence.replay.pipeline;
            // It has the settings that were deployed last, so that deploy came before it.
            if (!found.empty() && found.back().kind == IncidentKind::Deploy && found.back().at.time > at)
                pipeline = withIncidentAt(pipeline, evidence.log(), found.back(), at);
            const std::size_t rows = evidence.hasSums() ? vote.rows : 0;
            guesses.push_back({withBackfill(pipeline, at), rows, 1});
            guesses.push_back({withBackfill(pipeline, at, rewritten), rows, 3});
        }
    }
    return guesses;
}

} // namespace

const Hypothesis backfilled{"", testBackfill};

} // namespace tideline
