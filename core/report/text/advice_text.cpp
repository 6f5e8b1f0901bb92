#include "core/report/text/advice_text.h"

#include "core/base/enum_names.h"
#include "core/report/format/words.h"
#include "core/report/text/promise.h"

#include <fmt/format.h>

namespace tideline {
namespace {

std::string textOf(Reason reason, const PipelineSettings& advised) {
    switch (reason) {
    case Reason::ReadersBearChange:
        return "Readers can bear a changed number and the destination can take one, so publish early and correct.";
    case Reason::ReadersBearNoChange: return "Readers cannot bear a changed number, so each figure is published once.";
    case Reason::DestinationAppends:
        return "The destination only appends and would count a correction twice, so each figure is published once.";
    case Reason::DestinationCannotDelete:
        return "The destination cannot delete, and merged sessions would leave orphans, so each is published once.";
    case Reason::WaitForRecords:
        return "Waiting out the grace before publishing is the one way left to count late records.";
    case Reason::RepairIsRead:
        return "One record matters and someone reads the repair channel, so nothing is thrown away.";
    case Reason::RepairIsUnread:
        return "One record matters, but nobody would read a repair channel: what comes after the grace is lost. "
               "Give the channel an owner, or schedule a recompute job.";
    case Reason::RecordsDoNotMatter:
        return "One record does not matter, so what comes too late is counted and dropped, and nobody has to repair "
               "it.";
    default: return fmt::format("The engine {} cannot do all of that; this is the nearest.", nameOf(advised.engine));
    }
}

std::string textOf(BadPair pair) {
    switch (pair) {
    case BadPair::ChangesIntoAppend:
        return "Published values can change, and the destination only appends: it will count them twice.";
    case BadPair::PanesOverwritten:
        return "Each pane carries only its new events, and the destination keeps only the last: it will lose the "
               "others.";
    case BadPair::RetractionsIntoUpsert:
        return "Published sessions can merge, and the destination cannot delete: it will keep orphans.";
    case BadPair::ChangesForReadersWhoCannotBearThem:
        return "Published values can change, and the readers cannot bear that.";
    case BadPair::DropsRecordsThatMatter:
        return "One record matters, and this pipeline drops those that come too late.";
    case BadPair::UnreadRepairChannel:
        return "Nobody will read the repair channel, so diverting loses as much as dropping.";
    case BadPair::UnownedRepairChannel: return "The repair channel has no owner.";
    case BadPair::EndlessGraceNeverPublishes:
        return "With endless grace nothing becomes final, so a final-only output stays empty.";
    default:
        return "The job's lookback is shorter than delay, grace and its schedule together, so some windows leave its "
               "reach before a run sees them final.";
    }
}

} // namespace

std::string policyText(const PipelineSettings& pipeline) {
    const std::string late = pipeline.diverts() ? "divert" : "drop";
    const Duration grace = pipeline.graceInForce();
    if (pipeline.engine == Engine::Batch)
        return pipeline.lookback == endless ? "Rewrite all"
                                            : "Look back " + inWords(*pipeline.lookback) + ", then drop";
    if (grace == Duration::zero())
        return capitalised(late) + " late events";
    if (grace == endless)
        return "Restate without end";
    return fmt::format(fmt::runtime(pipeline.emitMode == EmitMode::Final ? "Wait {}, publish once, then {}"
                                                                         : "Restate for {}, then {}"),
                       inWords(grace), late);
}

AdviceText adviceText(const PipelineSettings& pipeline, const Review& review,
                      const std::optional<Recommendation>& advice) {
    AdviceText text{pipeline.engine == Engine::Batch ? "A batch job has no policy to choose; its lookback decides"
                                                     : "Answer the three questions to get a recommended promise"};
    if (advice) {
        text = {policyText(advice->pipeline), promiseText(advice->pipeline)};
        for (const Reason reason : advice->reasons)
            text.reasons.push_back(textOf(reason, advice->pipeline));
    }
    for (const BadPair pair : badPairsOf(pipeline, review))
        text.warnings.push_back(textOf(pair));
    return text;
}

} // namespace tideline
