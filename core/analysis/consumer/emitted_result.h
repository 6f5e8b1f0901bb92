#pragma once

#include "core/base/parallel/warm_cache.h"
#include "core/engine/replay.h"
#include "core/engine/window/window_assigner.h"

namespace tideline {

// What consumers are served: the ledger's revisions and, numbered on from them, the recompute job's corrections.

/// What a revision and a correction have in common.
struct EmittedResult {
    KeyId key = 0;
    Span window;
    std::uint32_t events = 0;
    std::span<const RevisionId> replaced;
    std::span<const Accumulator> accumulators;
    /// The results whose events it has too.
    std::span<const RevisionId> buildsOn;
};

/// Inlined, a caller pays only for the members that it reads.
[[gnu::always_inline]] inline EmittedResult emittedResultOf(const Replay& replay, RevisionId id) {
    if (replay.recomputation.holds(id)) {
        const Correction& correction = replay.recomputation[id];
        return {correction.key,          correction.window,
                correction.events,       correction.replaced,
                correction.accumulators, correction.allEvents ? std::span<const RevisionId>() : correction.replaced};
    }
    const Revision& revision = replay.history[id];
    const auto& displaced = replay.recomputation.displaced;
    const auto own = displaced.empty() ? displaced.end() : displaced.find(id);
    return {revision.key,
            revision.window,
            revision.events,
            own == displaced.end() ? replay.history.replaced[id] : own->second,
            replay.history.accumulatorsOf(id),
            revision.startsOver ? std::span<const RevisionId>() : replay.history.replaced[id]};
}

/// Whether consumers are served only its pane, and not the whole window.
inline bool isServedAsPane(const Replay& replay, RevisionId id) {
    return replay.pipeline.discards() && !replay.recomputation.holds(id);
}

/// Its events beyond those of the results that it builds on. `added` is from addedEvents().
inline std::span<const Row> ownEventsOf(const Replay& replay, RevisionId id, const AddedRows& added) {
    if (!replay.recomputation.holds(id))
        return added[id];
    const Correction& correction = replay.recomputation[id];
    return correction.allEvents ? *correction.allEvents : correction.added;
}

struct Publication {
    Position position;
    RevisionId id = 0;
};

/// The new set of values that an entry brings, or the tombstone.
inline std::optional<Publication> publicationOf(const RevisionHistory& history, const LedgerEntry& entry) {
    if (entry.change == Change::Publish || entry.change == Change::Restate)
        return Publication{entry.position, entry.revision};
    if (const RevisionId next = history[entry.revision].successor; entry.change == Change::Retract &&
                                                                   history[next].outcome == Outcome::Empty &&
                                                                   history.replaced[next].front() == entry.revision)
        return Publication{entry.position, next};
    return std::nullopt;
}

/// The last `maximum` results that consumers were sent by `position`, for one key or all, oldest first. The job's
/// corrections are among them as restatements. That a window is final is left out.
std::vector<LedgerEntry> latestSent(const Replay& replay, std::optional<KeyId> key, Position position,
                                    std::size_t maximum);

/// Asks for what the entries that carry new values need.
inline void prefetchPublications(const RevisionHistory& history, std::span<const LedgerEntry> entries) {
    // Without a branch, which would be mispredicted for every other entry.
    RevisionId id = 0;
    for (const LedgerEntry& entry : entries) {
        id = entry.change == Change::Final ? id : entry.revision;
        prefetchEnds(std::span(&history[id], 1));
        prefetch(&history.replaced.starts[id]);
        prefetchEnds(history.accumulatorsOf(id));
    }
}

/// Every new set of values up to `to`, in the order that consumers got them. Tombstones are among them.
template <typename Visit>
void forEachPublication(const Replay& replay, Position to, const Progress& progress, Visit visit) {
    const Recomputation& job = replay.recomputation;
    const std::span<const RevisionId> corrections = job.between({}, to);
    auto next = corrections.begin();
    const std::span<const LedgerEntry> entries = entriesBetween(replay.ledger, {}, to);
    for (std::size_t i = 0; i < entries.size(); ++i) {
        progress.tick("Reading the ledger", i, entries.size());
        prefetchPublications(replay.history, blockStartingAt(entries, i));
        const LedgerEntry& entry = entries[i];
        for (; next != corrections.end() && job[*next].position < entry.position; ++next)
            visit(Publication{job[*next].position, *next});
        if (const std::optional<Publication> publication = publicationOf(replay.history, entry))
            visit(*publication);
    }
    for (; next != corrections.end(); ++next)
        visit(Publication{job[*next].position, *next});
}

/// Calls visit(id, window) for the key's revisions and corrections that nothing has replaced by the end.
template <typename Visit>
void forEachResultAtEnd(const Replay& replay, KeyId key, Visit visit) {
    const Recomputation& job = replay.recomputation;
    const auto unlessOverwritten = [&](RevisionId id, Span window) {
        if (!std::ranges::binary_search(job.overwritten, id))
            visit(id, window);
    };
    for (const Revision& revision : replay.history.revisions[key]) {
        if (stands(revision.outcome) && !revision.reopened)
            unlessOverwritten(replay.history.idOf(revision), revision.window);
    }
    for (const Correction& correction : job.of(key)) {
        if (correction.events > 0)
            unlessOverwritten(job.idOf(correction), correction.window);
    }
}

/// The same, by window.
std::vector<RevisionId> resultsAtEnd(const Replay& replay, KeyId key);

/// Whether that window missed the event, and no correction has added it since. For sessions the window is ignored.
bool staysMissed(const Replay& replay, const WindowAssigner& assigner, Row row, Span window);

} // namespace tideline
