#pragma once

#include "core/base/progress.h"
#include "core/engine/history.h"

namespace tideline {

struct Replay;

/// A window that the recompute job found different from what was being served, and overwrote.
struct Correction {
    KeyId key = 0;
    Span window;
    /// With none left, it only removes what it overwrites.
    std::uint32_t events = 0;
    Position position;
    /// When the job ran.
    Instant at;
    /// The final revisions and earlier corrections that it overwrites.
    std::vector<RevisionId> replaced;
    /// The missed events that it is the first to count.
    std::vector<Row> added;
    std::vector<Accumulator> accumulators;
    /// All its events, in a job that restarts: there it does not go on from what it overwrites.
    std::optional<std::vector<Row>> allEvents;
};

/// What a scheduled batch job adds to a replay. At each run it recomputes, from the events that have arrived, the
/// windows that end within its lookback. It leaves a window alone until the stream has made it final, so the ledger is
/// the same with or without it. Only after a restart can the stream overwrite a correction.
struct Recomputation {
    /// Corrections are numbered on from the revisions.
    RevisionId firstId = 0;
    /// By key.
    std::vector<Correction> corrections;
    /// Their ids in the order that they were made.
    std::vector<RevisionId> order;
    /// Ascending.
    std::vector<RevisionId> overwritten;
    /// For a revision that finds corrections in the place of what it replaces, what it does replace.
    std::map<RevisionId, std::vector<RevisionId>> displaced;
    /// Each missed event with the corrections that add it, ascending.
    std::vector<std::pair<Row, RevisionId>> corrected;
    /// The misses that no run reaches, ascending.
    std::vector<Miss> neverCorrected;

    bool holds(RevisionId id) const { return !corrections.empty() && id >= firstId; }
    const Correction& operator[](RevisionId id) const { return corrections[id - firstId]; }
    std::span<const Correction> of(KeyId key) const;
    RevisionId idOf(const Correction& correction) const {
        return firstId + static_cast<RevisionId>(&correction - corrections.data());
    }
    /// The ids of those made after `from`, up to and including `to`.
    std::span<const RevisionId> between(Position from, Position to) const;
    /// Null if none does.
    const Correction* correctionOf(const Miss& miss) const;
    bool neverReaches(const Miss& miss) const;
};

/// The job's runs up to `until`. When the log is flushed, its next scheduled run comes with the flush.
Recomputation recompute(const Replay& replay, Position until, const Progress& progress, bool someKeysOnly = false);

} // namespace tideline
