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
    const bool needsEvents =
        std::ranges::any_of(chosen->figures, [](const Figure& figure) { return !figure.addsUp(); });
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
    const auto heldBy = [&](Consumer consumer) -> StepSeries& {
        return comparison.consumers[static_cast<std::size_t>(consumer)];
    };
    drop.pending = divert.pending = !replays.withoutGrace;
    restate.pending = !replays.restating;
    StepSeries due;
    std::vector<std::function<void()>> tasks;
    if (comparison.whole())
        tasks.emplace_back([&] { due = settledSoFar(settled, chosen, selection); });
    const auto addTasks = [&](PolicyCurves& curves, const Replay& replay, bool diverts) {
        if (diverts && comparison.whole())
            tasks.emplace_back([&] { curves.recoverable = recoverable(replay, selection, progress); });
        if (!resumes || &replay != &chosen)
            tasks.emplace_back(
                [&] { curves.published = heldSeries(replay, selection, replay.pipeline.consumer, progress); });
    };
    if (!divert.pending)
        addTasks(divert, *replays.withoutGrace, true);
    if (!restate.pending)
        addTasks(restate, *replays.restating, false);
    for (const Consumer consumer : {Consumer::Upsert, Consumer::Retract, Consumer::Append}) {
        if (!resumes && consumer != chosen.pipeline.consumer)
            tasks.emplace_back([&, consumer] { heldBy(consumer) = heldSeries(chosen, selection, consumer, progress); });
    }
    if (!resumes)
        tasks.emplace_back([&] { comparison.settled = settledValue(settled, selection); });
    parallelFor(tasks.size(), [&tasks](std::size_t task) { tasks[task](); });

    if (comparison.whole()) {
        parallelInvoke(
            due.size(), [&] { divert.shortfall = difference(due, divert.published); },
            [&] { restate.shortfall = difference(due, restate.published); });
    }
    drop = divert;
    drop.recoverable.reset();
    if (comparison.whole())
        divert.unrecoverable = difference(divert.shortfall, *divert.recoverable);
    // The chosen policy's curve is already what the pipeline's own consumer holds.
    heldBy(chosen.pipeline.consumer) = comparison.policies[static_cast<std::size_t>(chosen.pipeline.policy)].published;
    return comparison;
}

} // namespace tideline
