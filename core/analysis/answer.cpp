#include "core/analysis/answer.h"

#include "core/analysis/shortfall.h"
#include "core/analysis/total.h"

namespace tideline {

Answer answer(const Replay& replay, const Settled& settled, const AsOf& asOf, const Complaint& complaint,
              const Progress& progress) {
    Answer reply{complaint.question, complaint.saw, complaint.fromTime, complaint.toTime};
    Question& question = reply.question;
    if (complaint.saw)
        reply.sightings = findSightings(replay, question.subject, *complaint.saw, question.consumer, progress);
    if (complaint.startsAtSighting && !reply.sightings.empty()) {
        question.from = reply.sightings.front().from;
        question.consumer = reply.sightings.front().consumer;
    }
    reply.explanation = explain(replay, settled, question, progress);
    if (isRatio(replay.figures, question.subject)) {
        for (const Part part : {Part::Numerator, Part::Denominator}) {
            Question ofPart = question;
            ofPart.subject.part = part;
            reply.parts.push_back(explain(replay, settled, ofPart, progress));
        }
    }
    reply.outlook = outlookOf(replay, asOf, question.subject, question.to.value_or(replay.end()), progress);
    reply.settled = question.to ? settledValue(settled, question.subject) : reply.explanation.after;
    return reply;
}

} // namespace tideline
