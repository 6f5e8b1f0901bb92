#include "core/analysis/compare/policy_comparison.h"

#include "core/analysis/consumer/materialized_view.h"
#include "core/analysis/consumer/shortfall.h"
#include "core/analysis/stats/delays.h"
#include "core/base/parallel/parallel.h"

namespace tideline {

std::pair<Duration, GraceSource> graceToCompare(const Replay& chosen) {
    if (chosen.pipeline.grace)
        return {*chosen.pipeline.grace, GraceSource::Set};
    const std::optional<Duration> grace = suggestedGrace(chosen);
    return {grace.value_or(Duration{}), grace ? GraceSource::Percentile : GraceSource::NoLateEvents};
}

PolicyReplays replayPolicies(const std::shared_ptr<const Replay>& chosen, const Progress& progress) {
    // Only the charts read the other replay, and only some figures need its events.
    const bool needsEvents = std::ranges::any_of(chosen->figures, &Figure::needsEvents);
    const auto under = [&](Policy policy, Duration grace) {
        return std::make_shared<const Replay>(
            replayUnder(*chosen, policy, grace, progress, needsEvents ? AddedEvents::Keep : AddedEvents::Forget));
    };
    if (chosen->pipeline.policy == Policy::Restate)
        return {under(Policy::Divert, {}), chosen};
    return {chosen, under(Policy::Restate, graceToCompare(*chosen).first)};
}

PolicyReplays chosenAlone(const std::shared_ptr<const Replay>& chosen) {
    return chosen->pipeline.policy == Policy::Restate ? PolicyReplays{nullptr, chosen} : PolicyReplays{chosen, nullptr};
}

PolicyComparison comparePolicies(const Replay& chosen, const PolicyReplays& replays, const Settled& settled,
                                 const FigureSelection& selection, const Progress& progress,
                                 const PolicyComparison* earlier) {
    const bool resumes = earlier && earlier->selection == selection;
    PolicyComparison comparison = resumes ? *earlier : PolicyComparison{selection};
    PolicyCurves& drop = comparison.policies[static_cast<std::size_t>(Policy::Drop)];
    PolicyCurves& divert = comparison.policies[static_cast<std::size_t>(Policy::Divert)];
    PolicyCurves& restate = comparison.policies[static_cast<std::size_t>(Policy::Restate)];
    drop.pending = divert.pending = !replays.withoutGrace;
    restate.pending = !replays.restating;
    std::vector<std::function<void()>> tasks;
    if (!resumes) {
        tasks.emplace_back([&] { comparison.consumers = MaterializedView::readAsEach(chosen, selection, progress); });
        tasks.emplace_back([&] {
            comparison.due = settledSoFar(settled, chosen, selection);
            comparison.settled = settledValue(settled, selection);
        });
    }
    const bool restates = chosen.pipeline.policy == Policy::Restate;
    if (comparison.whole()) {
        const Replay& other = restates ? *replays.withoutGrace : *replays.restating;
        tasks.emplace_back([&] { divert.recoverable = recoverable(*replays.withoutGrace, selection, progress); });
        tasks.emplace_back([&] {
            (restates ? divert : restate).published = heldSeries(other, selection, other.pipeline.consumer, progress);
        });
    }
    parallelFor(tasks.size(), [&tasks](std::size_t task) { tasks[task](); });

    (restates ? restate : divert).published = comparison.consumers[static_cast<std::size_t>(chosen.pipeline.consumer)];
    if (comparison.whole()) {
        parallelInvoke(
            comparison.due.size(),
            [&] {
                divert.shortfall = difference(comparison.due, divert.published);
                divert.unrecoverable = difference(divert.shortfall, *divert.recoverable);
            },
            [&] { restate.shortfall = difference(comparison.due, restate.published); });
    }
    drop.published = divert.published;
    drop.shortfall = divert.shortfall;
    return comparison;
}

} // namespace tideline
