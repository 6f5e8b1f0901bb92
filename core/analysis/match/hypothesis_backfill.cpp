#include "core/analysis/match/hypotheses.h"

namespace tideline {
namespace {

/// A row that a backfill rewrote holds all that had arrived by then.
void proposeBackfills(const Evidence& evidence, std::size_t epoch, Guesses& guesses) {
    std::vector<Stretches> times;
    times.reserve(evidence.differing.size());
    for (const RowEvidence& row : evidence.differing) {
        times.push_back(common(row.sums.empty() ? Stretches{{}} : evidence.cutoffsOf(row, epoch),
                               {{microsOf(row.row->period.start), microsOf(row.taken->at) + 1}}));
    }
    const bool isLast = epoch + 1 == evidence.replay.epochs.size();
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
            if (isLast && !found.empty() && found.back().kind == IncidentKind::Deploy && found.back().at.time > at)
                pipeline = withIncidentAt(pipeline, evidence.log(), found.back(), at);
            const std::size_t rows = evidence.hasSums() ? vote.rows : 0;
            guesses.push_back({withBackfill(pipeline, at), rows, 1});
            guesses.push_back({withBackfill(pipeline, at, rewritten), rows, 3});
        }
    }
}

/// It runs with the settings of its time.
Guesses testBackfill(const Evidence& evidence) {
    Guesses guesses;
    for (std::size_t epoch = evidence.replay.epochs.size(); epoch-- > 0;)
        proposeBackfills(evidence, epoch, guesses);
    return guesses;
}

} // namespace

const Hypothesis backfilled{"", testBackfill};

} // namespace tideline
