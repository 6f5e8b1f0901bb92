#include "core/analysis/policy_replays.h"

#include "core/analysis/delays.h"
#include "core/engine/variants.h"

#include <algorithm>

namespace tideline {
namespace {

/// The replay that the chosen one leaves to be made. Only the charts read it, and only some figures need its events.
Variant otherPolicy(const EventLog& log, const PipelineSettings& chosen, Duration grace) {
    const bool addUp = std::ranges::all_of(bindFigures(chosen.figures, log), &Figure::addsUp);
    return {chosen.policy == Policy::Restate ? underPolicy(chosen, Policy::Divert, {})
                                             : underPolicy(chosen, Policy::Restate, grace),
            addUp ? AddedEvents::Forget : AddedEvents::Keep};
}

PolicyReplays paired(const std::shared_ptr<const Replay>& chosen, Replay other, GraceSource source) {
    const auto shared = std::make_shared<const Replay>(std::move(other));
    return chosen->pipeline.policy == Policy::Restate ? PolicyReplays{shared, chosen}
                                                      : PolicyReplays{chosen, shared, source};
}

} // namespace

std::pair<Duration, GraceSource> graceToCompare(const Replay& chosen) {
    if (chosen.pipeline.grace)
        return {*chosen.pipeline.grace, GraceSource::Set};
    const std::optional<Duration> grace = suggestedGrace(chosen);
    return {grace.value_or(Duration{}), grace ? GraceSource::Percentile : GraceSource::NoLateEvents};
}

PolicyReplays replayPolicies(const std::shared_ptr<const Replay>& chosen, const Progress& progress) {
    const auto [grace, source] = graceToCompare(*chosen);
    const Variant other = otherPolicy(*chosen->log, chosen->pipeline, grace);
    return paired(chosen, replayKeys(chosen->log, other.pipeline, chosen->intake, other.addedEvents, progress), source);
}

ChosenAndPolicies replayWithPolicies(std::shared_ptr<const EventLog> log, const PipelineSettings& pipeline,
                                     const Progress& progress) {
    if (!pipeline.grace) {
        const auto chosen =
            std::make_shared<const Replay>(replay(std::move(log), pipeline, progress, AddedEvents::Keep));
        return {chosen, replayPolicies(chosen, progress)};
    }
    requireReplayable(*log, pipeline);
    auto intake = std::make_shared<const Intake>(takeIn(*log, pipeline, progress));
    const std::array variants{Variant{pipeline, AddedEvents::Keep}, otherPolicy(*log, pipeline, *pipeline.grace)};
    std::vector<Replay> both = replayTogether(std::move(log), std::move(intake), variants, progress);
    const auto chosen = std::make_shared<const Replay>(std::move(both.front()));
    return {chosen, paired(chosen, std::move(both.back()), GraceSource::Set)};
}

} // namespace tideline
