#pragma once

#include "core/base/jagged_array.h"
#include "core/engine/added_rows.h"
#include "core/engine/aggregate/figure.h"
#include "core/engine/watermark/watermark_trace.h"
#include "core/engine/window/trigger.h"

#include <span>

namespace tideline {

using RevisionId = std::uint32_t;

/// What ended a revision's time as the latest word on its window.
enum class Outcome : std::uint8_t {
    Standing,
    Restated,
    Retracted,
    Final,
    /// It is no word at all, but a tombstone: its window lost its last record, and what it replaces is retracted.
    Empty,
};

/// Whether consumers should still hold a revision with this outcome.
constexpr bool stands(Outcome outcome) {
    return outcome == Outcome::Standing || outcome == Outcome::Final;
}

/// One set of values that was told to consumers.
struct Revision {
    Span window;
    KeyId key = 0;
    std::uint32_t events = 0;
    /// The first of its events to arrive.
    Row firstRow;
    Position published;
    /// When the outcome came, unless it is Standing.
    Position closed;
    /// The revision that restated or retracted it.
    RevisionId successor = 0;
    Outcome outcome = Outcome::Standing;
    /// Its identity was already published.
    bool restates = false;
    /// A session that touches one that was already final.
    bool split = false;
    Timing timing = Timing::OnTime;
    /// It was final, and its successor has replaced it all the same, after a restart or in a backfill.
    bool reopened = false;
    /// It does not go on from what it replaces, so all its events are among those that it adds.
    bool startsOver = false;

    Outcome outcomeAt(Position position) const { return closed <= position ? outcome : Outcome::Standing; }
};

/// A window that has taken events since it last published, or has never published.
struct OpenWindow {
    Span window;
    std::uint32_t events = 0;
    Row firstRow;
};

/// A refused, stale or skipped event, and one window that it belongs to. For sessions that is [time, time + gap).
struct Miss {
    Span window;
    Row row;

    auto operator<=>(const Miss&) const = default;
};

/// Whether a replay fills in RevisionHistory::added.
enum class AddedEvents : std::uint8_t { Forget, Keep };

/// Stage 2 of a replay: what each key's windows did. The groups are keys, except where a comment says revisions.
struct RevisionHistory {
    /// A revision's id is its index among the items.
    JaggedArray<Revision> revisions;
    /// For each revision, what it takes the place of: its own identity first, and the others by start.
    JaggedArray<RevisionId> replaced;
    /// Kept only on request.
    AddedRows added;
    /// See accumulatorsPerWindow().
    std::size_t figureCount = 0;
    /// Over all the events of a revision's window.
    std::vector<Accumulator> accumulators;
    /// Over those that no earlier pane carried. Empty unless panes are discarding.
    std::vector<Accumulator> paneAccumulators;
    /// Ascending.
    JaggedArray<Miss> misses;
    /// Where the replay stopped, ascending.
    JaggedArray<OpenWindow> open;
    /// Windows that went without publishing: they lost their last record, fail `having`, were lost in a restart, or
    /// were beyond every run. Where none of that can happen it has no groups.
    JaggedArray<OpenWindow> emptied;
    /// Events that made a session touch one that was already final.
    std::vector<Row> splitters;
    /// Events at which Flink would fail: they merge a restored session into one that is already too late.
    std::vector<Row> failures;

    const Revision& operator[](RevisionId id) const { return revisions.items[id]; }
    RevisionId idOf(const Revision& revision) const {
        return static_cast<RevisionId>(&revision - revisions.items.data());
    }
    std::span<const Accumulator> accumulatorsOf(RevisionId id) const {
        return std::span(accumulators).subspan(id * figureCount, figureCount);
    }
    /// Whether it replaces its own identity, which is then not retracted.
    bool continues(const Revision& revision) const {
        const std::span<const RevisionId> old = replaced[idOf(revision)];
        return revision.events > 0 && !old.empty() && (*this)[old.front()].window == revision.window;
    }
    /// All that it counts, from what each revision adds.
    void appendEventsOf(RevisionId id, const AddedRows& addedByEach, std::vector<Row>& out) const {
        for (std::vector<RevisionId> pending{id}; !pending.empty();) {
            const RevisionId next = pending.back();
            pending.pop_back();
            std::ranges::copy(addedByEach[next], std::back_inserter(out));
            if (!(*this)[next].startsOver)
                std::ranges::copy(replaced[next], std::back_inserter(pending));
        }
    }
    /// What its line of the ledger carries.
    std::span<const Accumulator> paneOf(RevisionId id) const {
        return std::span(paneAccumulators.empty() ? accumulators : paneAccumulators)
            .subspan(id * figureCount, figureCount);
    }
};

} // namespace tideline
