#include "core/analysis/policy_comparison.h"

#include "core/analysis/delays.h"
#include "core/analysis/holdings.h"
#include "core/analysis/shortfall.h"
#include "core/engine/window_rule.h"

namespace tideline {
namespace {

Series refusedSoFar(const Replay& replay, const Subject& subject) {
    WindowRule rule(replay.pipeline);
    Series series;
    Int128 count = 0;
    for (Row row; row.index < replay.log->size(); ++row.index) {
        if (!isRefused(replay.fates[row]))
            continue;
        bool selected = false;
        rule.forEachWindow(replay.log->eventTime[row],
                           [&](Span span) { selected = selected || subject.selects(replay.log->keyOf(row), span); });
        if (selected)
            series.set(replay.staircase().takingOf(row), Decimal{++count});
    }
    return series;
}

Series correctionsSoFar(const Replay& replay, const Subject& subject) {
    Series series;
    Int128 count = 0;
    for (const auto& [position, id, change] : replay.ledger) {
        const Revision& revision = replay.history[id];
        if ((change == Change::Restate || change == Change::Retract) && subject.selects(revision.key, revision.window))
            series.set(position, Decimal{++count});
    }
    return series;
}

PolicyCurves curvesOf(const Replay& replay, bool diverts, const Series& due, const Subject& subject,
                      const Progress& progress) {
    PolicyCurves curves;
    curves.published = heldSeries(replay, subject, replay.pipeline.consumer, progress);
    curves.shortfall = difference(due, curves.published);
    if (diverts)
        curves.recoverable = recoverable(replay, subject, progress);
    curves.refused = refusedSoFar(replay, subject);
    curves.corrections = correctionsSoFar(replay, subject);
    return curves;
}

} // namespace

std::pair<Duration, GraceSource> graceToCompare(const Replay& chosen) {
    if (chosen.pipeline.grace)
        return {*chosen.pipeline.grace, GraceSource::Set};
    const std::optional<Duration> grace = suggestedGrace(chosen);
    return {grace.value_or(Duration{}), grace ? GraceSource::Percentile : GraceSource::NoLateEvents};
}

PolicyReplays replayPolicies(const std::shared_ptr<const Replay>& chosen, const Progress& progress) {
    const auto under = [&](Policy policy, Duration grace) {
        return std::make_shared<const Replay>(replayUnder(*chosen, policy, grace, progress));
    };
    if (chosen->pipeline.policy == Policy::Restate)
        return {under(Policy::Divert, {}), chosen};
    const auto [grace, source] = graceToCompare(*chosen);
    return {chosen, under(Policy::Restate, grace), source};
}

PolicyComparison comparePolicies(const Replay& chosen, const PolicyReplays& replays, const Settled& settled,
                                 const Subject& subject, const Progress& progress) {
    const Series due = settledSoFar(settled, *chosen.intake, subject);
    const PolicyCurves divert = curvesOf(*replays.withoutGrace, true, due, subject, progress);
    PolicyCurves drop = divert;
    drop.recoverable.reset();

    PolicyComparison comparison{subject};
    comparison.policies = {std::move(drop), divert,
                           curvesOf(*replays.restating, replays.restating->pipeline.diverts(), due, subject, progress)};
    // The chosen policy's curve is already what the pipeline's own consumer holds.
    const Series& charted = comparison.policies[static_cast<std::size_t>(chosen.pipeline.policy)].published;
    for (const Consumer consumer : {Consumer::Retract, Consumer::Upsert, Consumer::Append}) {
        comparison.consumers[static_cast<std::size_t>(consumer)] =
            consumer == chosen.pipeline.consumer ? charted : heldSeries(chosen, subject, consumer, progress);
    }
    comparison.settled = settledValue(settled, subject);
    return comparison;
}

} // namespace tideline
