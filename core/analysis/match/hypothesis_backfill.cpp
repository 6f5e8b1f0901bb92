#include "core/analysis/match/hypotheses.h"

#include "core/analysis/match/fit_rows.h"

namespace tideline {
namespace {

using namespace std::chrono_literals;

/// The moments at which a backfill would leave a row as it is, or give it.
Stretches harmlessTimes(const Evidence& evidence, const RowEvidence& row, std::size_t epoch) {
    const auto last =
        std::find_if(row.events.rbegin(), row.events.rend(), [](const auto& each) { return each.counted; });
    const Instant written = last == row.events.rend() ? row.row->period.start : evidence.log().arrivalTime[last->row];
    const Stretch exposed{microsOf(written), std::max(microsOf(written), microsOf(row.taken->at) + 1)};
    Stretches times{{-Stretch::limit, exposed.from}};
    for (const Stretch stretch : common(evidence.cutoffsOf(row, epoch), {exposed}))
        extend(times, stretch);
    extend(times, {exposed.to, Stretch::limit});
    return times;
}

/// Beside a stream it rewrites only windows that are final, and the wait may have been taken for longer than it is.
std::optional<PipelineSettings> withWaitOver(PipelineSettings pipeline, const Evidence& evidence, Duration longest) {
    const Duration wait = floorTo(Instant(longest - 1h), 1h).time_since_epoch();
    if (!evidence.facts || evidence.replay.isBatch() || wait < pipeline.delay ||
        pipeline.graceInForce() <= wait - pipeline.delay)
        return std::nullopt;
    setWait(pipeline, evidence.facts->known, wait, pipeline.delay);
    return pipeline;
}

/// What the rows that vote for some moments say of a backfill.
struct Rewrite {
    Stretch moments;
    /// Those of them that spoil fewest other rows.
    Stretch likeliest;
    std::size_t rows = 0;
    Span starts{allTime.end, allTime.start};
    Instant lastEnd = allTime.start;
};

/// A row that a backfill rewrote holds all that had arrived by then.
std::vector<Rewrite> rewritesIn(const Evidence& evidence, std::size_t epoch) {
    std::vector<Stretches> times;
    times.reserve(evidence.differing.size() + evidence.agreeing.size());
    for (const RowEvidence& row : evidence.differing) {
        times.push_back(common(row.sums.empty() ? Stretches{{}} : evidence.cutoffsOf(row, epoch),
                               {{microsOf(row.row->period.start), microsOf(row.taken->at) + 1}}));
    }
    const std::vector<Vote> votes = leadingVotes(times, 2);
    for (const RowEvidence& row :
         votes.empty() || !evidence.hasSums() ? std::span<const RowEvidence>() : evidence.agreeing)
        times.push_back(harmlessTimes(evidence, row, epoch));
    std::vector<Rewrite> rewrites;
    for (const Vote& vote : votes) {
        Rewrite& rewrite = rewrites.emplace_back(
            Rewrite{vote.stretch, voteOn(times, vote.stretch).stretch, evidence.hasSums() ? vote.rows : 0});
        for (std::size_t i = 0; i < evidence.differing.size(); ++i) {
            if (common(times[i], {vote.stretch}).empty())
                continue;
            rewrite.starts = hullOf(rewrite.starts, evidence.differing[i].row->starts);
            rewrite.lastEnd = std::max(rewrite.lastEnd, evidence.differing[i].row->period.end);
        }
    }
    return rewrites;
}

void proposeBackfills(const Evidence& evidence, const Rewrite& rewrite, bool inLastEpoch, Guesses& guesses) {
    const PipelineSettings& now = evidence.replay.pipeline;
    const std::vector<Incident> found = foundIncidents(now, evidence.log());
    // One that was found may have reached further.
    for (const Incident& own : found) {
        if (!own.restarts() && own.starts != allTime && rewrite.moments.contains(microsOf(own.at.time)))
            guesses.push_back({withBackfill(withoutIncident(now, own), own.at.time, hullOf(own.starts, rewrite.starts)),
                               rewrite.rows});
    }
    const std::vector<Instant> moments = evidence.momentsIn(rewrite.likeliest);
    for (const Instant at : moments) {
        // It has the settings that were deployed last, so that deploy came before it.
        const bool comesFirst =
            inLastEpoch && !found.empty() && found.back().kind == IncidentKind::Deploy && found.back().at.time > at;
        const PipelineSettings pipeline = comesFirst ? withIncidentAt(now, evidence.log(), found.back(), at) : now;
        guesses.push_back({withBackfill(pipeline, at), rewrite.rows, 1});
        guesses.push_back({withBackfill(pipeline, at, rewrite.starts), rewrite.rows, 3});
        if (const auto shorter = withWaitOver(pipeline, evidence, at - rewrite.lastEnd);
            shorter && at == moments.back())
            guesses.push_back({withBackfill(*shorter, at), rewrite.rows, 5});
    }
}

/// It runs with the settings of its time.
Guesses testBackfill(const Evidence& evidence) {
    Guesses guesses;
    const std::size_t epochs = evidence.replay.epochs.size();
    for (std::size_t epoch = epochs; epoch-- > 0;) {
        for (const Rewrite& rewrite : rewritesIn(evidence, epoch))
            proposeBackfills(evidence, rewrite, epoch + 1 == epochs, guesses);
    }
    return guesses;
}

} // namespace

const Hypothesis backfilled{"", testBackfill};

} // namespace tideline
