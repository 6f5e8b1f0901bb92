#include "core/analysis/held_at_end.h"

#include "core/analysis/holdings.h"

namespace tideline {

std::optional<Decimal> heldAtEnd(const Replay& replay, const Subject& subject, Consumer consumer,
                                 const Progress& progress) {
    Total total(replay.figures, subject);
    if (consumer == Consumer::Upsert || total.needsEvents() || replay.pipeline.recomputeEvery)
        return heldSeries(replay, subject, consumer, progress).last();
    for (const Revision& revision : replay.history.revisions.items) {
        const bool stands = revision.outcome == Outcome::Standing || revision.outcome == Outcome::Final;
        if ((stands || consumer == Consumer::Append) && subject.selects(revision.key, revision.window))
            total.addWindow(revision.key, revision.window, replay.history.talliesOf(replay.history.idOf(revision)), 1);
    }
    return total.value();
}

std::optional<Decimal> fastAtEnd(const Replay& replay, const Subject& subject, Consumer consumer,
                                 const Progress& progress) {
    std::vector<Publication> ofStream;
    forEachPublication(replay, replay.end(), progress, [&](const Publication& next) {
        if (!replay.recomputation.holds(next.id))
            ofStream.push_back(next);
    });
    return Holdings(replay, subject, progress).read(consumer, subject.period, ofStream).last();
}

} // namespace tideline
