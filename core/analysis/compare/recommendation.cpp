#include "core/analysis/compare/recommendation.h"

#include "core/engine/window/trigger.h"
#include "core/settings/engines.h"
#include "core/settings/setting_table.h"

namespace tideline {

std::optional<Recommendation> recommend(const PipelineSettings& pipeline, const Review& review, Duration grace) {
    if (!review.bearsChange || !review.recordMatters || !review.repairRead || pipeline.engine == Engine::Batch)
        return std::nullopt;
    Recommendation advice{pipeline};
    PipelineSettings& advised = advice.pipeline;
    advised.consumer = review.destination.value_or(pipeline.consumer);

    Reason onChange = review.bearsChange == Reply::Yes ? Reason::ReadersBearChange : Reason::ReadersBearNoChange;
    if (onChange == Reason::ReadersBearChange && advised.consumer == Consumer::Append && !pipeline.discards())
        onChange = Reason::DestinationAppends;
    if (onChange == Reason::ReadersBearChange && advised.consumer == Consumer::Upsert && pipeline.window.isSession())
        onChange = Reason::DestinationCannotDelete;
    advice.reasons.push_back(onChange);

    const bool matters = review.recordMatters == Reply::Yes;
    const bool diverts = matters && review.repairRead == Reply::Yes;
    const bool waits = onChange != Reason::ReadersBearChange && matters && !diverts;
    advised.policy = diverts ? Policy::Divert : Policy::Drop;
    advised.emitMode = waits ? EmitMode::Final : EmitMode::OnTime;
    if (onChange != Reason::ReadersBearChange)
        advised.early.reset();
    if (onChange == Reason::ReadersBearChange || waits) {
        advised.policy = Policy::Restate;
        advised.grace = grace;
        advised.afterGrace = diverts ? AfterGrace::Divert : AfterGrace::Drop;
    }
    if (waits)
        advice.reasons.push_back(Reason::WaitForRecords);
    advice.reasons.push_back(!matters ? Reason::RecordsDoNotMatter
                                      : (diverts ? Reason::RepairIsRead : Reason::RepairIsUnread));

    const PipelineSettings possible = underEngine(advised, pipeline.engine);
    if (possible.graceInForce() != advised.graceInForce() || possible.diverts() != advised.diverts())
        advice.reasons.push_back(Reason::EngineFallsShort);
    advised = possible;
    return advice;
}

std::vector<BadPair> badPairsOf(const PipelineSettings& pipeline, const Review& review) {
    const Duration grace = pipeline.graceInForce();
    const bool changes = canRevise(pipeline);
    const Consumer destination = review.destination.value_or(pipeline.consumer);
    const bool refuses = grace != endless;
    const bool diverts = refuses && pipeline.diverts();

    std::vector<BadPair> pairs;
    const auto warn = [&pairs](bool bad, BadPair pair) {
        if (bad)
            pairs.push_back(pair);
    };
    warn(changes && destination == Consumer::Append && !pipeline.discards(), BadPair::ChangesIntoAppend);
    warn(changes && destination != Consumer::Append && pipeline.discards(), BadPair::PanesOverwritten);
    warn(changes && destination == Consumer::Upsert && pipeline.window.isSession() && !pipeline.discards(),
         BadPair::RetractionsIntoUpsert);
    warn(review.bearsChange == Reply::No && ((changes && pipeline.emitMode != EmitMode::Dual) || pipeline.lookback),
         BadPair::ChangesForReadersWhoCannotBearThem);
    warn(review.recordMatters == Reply::Yes && refuses && !diverts && !pipeline.lookback,
         BadPair::DropsRecordsThatMatter);
    warn(diverts && review.repairRead == Reply::No, BadPair::UnreadRepairChannel);
    warn(diverts && review.repairRead == Reply::Yes && review.owner.empty(), BadPair::UnownedRepairChannel);
    warn(!refuses && pipeline.emitMode == EmitMode::Final, BadPair::EndlessGraceNeverPublishes);
    warn(pipeline.lookback && *pipeline.lookback < pipeline.delay + grace + *pipeline.recomputeEvery,
         BadPair::LookbackTooShort);
    return pairs;
}

} // namespace tideline
