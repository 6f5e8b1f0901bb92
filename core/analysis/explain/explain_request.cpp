#include "core/analysis/explain/explain_request.h"

#include "core/analysis/consumer/total.h"
#include "core/analysis/explain/explain_cache.h"

namespace tideline {

ExplainResult answer(ExplainCache& cache, const AsOfIndex& asOf, const ExplainRequest& explainRequest,
                     const Progress& progress, const std::function<void(const ExplainResult&)>& onceSighted) {
    const Replay& replay = cache.replay;
    ExplainResult reply{explainRequest.question, explainRequest.saw, explainRequest.fromTime, explainRequest.toTime};
    Question& question = reply.question;
    if (explainRequest.saw)
        reply.sightings = findSightings(replay, question.selection, *explainRequest.saw, question.consumer, progress);
    // Another consumer's value that only comes near says nothing about production's.
    const auto isTelling = [&](const Sighting& first) {
        return first.consumer == question.consumer || roundsTo(first.value, *reply.saw, reply.saw->scale);
    };
    if (explainRequest.startsAtSighting && !reply.sightings.empty() && isTelling(reply.sightings.front())) {
        question.from = reply.sightings.front().from;
        question.consumer = reply.sightings.front().consumer;
    }
    if (onceSighted)
        onceSighted(reply);
    reply.explanation = explain(cache, question, progress);
    if (isRatio(replay.figures, question.selection)) {
        for (const RatioPart part : {RatioPart::Numerator, RatioPart::Denominator}) {
            Question ofPart = question;
            ofPart.selection.part = part;
            reply.parts.push_back(explain(cache, ofPart, progress));
        }
    }
    const FigureSelection& selection = question.selection;
    const Position to = question.to.value_or(replay.end());
    reply.outlook =
        *cache.outlooks.get({selection, to}, [&] { return outlookOf(replay, asOf, selection, to, progress); });
    const auto facts = cache.settledFacts.get(selection, [&] {
        return ExplainCache::SettledFacts{repeatedIdsIn(cache.settled, replay, selection),
                                          windowsStraddling(cache.settled, replay.pipeline, selection)};
    });
    reply.settled = cache.settledAs(selection);
    reply.repeatedIds = facts->repeatedIds;
    reply.straddling = facts->straddling;
    return reply;
}

} // namespace tideline
