#pragma once

#include "core/analysis/consumer/emitted_result.h"

namespace tideline {

/// The revisions and corrections that a `retract` consumer holds at that position, ascending.
inline std::vector<RevisionId> resultsHeldAt(const Replay& replay, Position position, const Progress& progress) {
    std::vector<bool> held(replay.history.revisions.items.size() + replay.recomputation.corrections.size());
    forEachPublication(replay, position, progress, [&](const Publication& next) {
        const EmittedResult emitted = emittedResultOf(replay, next.id);
        held[next.id] = emitted.events > 0;
        for (const RevisionId old : emitted.replaced)
            held[old] = false;
    });
    std::vector<RevisionId> ids;
    for (RevisionId id = 0; id < held.size(); ++id) {
        if (held[id])
            ids.push_back(id);
    }
    return ids;
}

/// All that one of them counts. `added` is from addedEvents().
inline void appendEventsOf(const Replay& replay, RevisionId id, const AddedRows& added, std::vector<Row>& rows) {
    for (std::vector<RevisionId> pending{id}; !pending.empty();) {
        const RevisionId next = pending.back();
        pending.pop_back();
        std::ranges::copy(ownEventsOf(replay, next, added), std::back_inserter(rows));
        std::ranges::copy(emittedResultOf(replay, next).buildsOn, std::back_inserter(pending));
    }
}

} // namespace tideline
