#pragma once

#include "core/analysis/consumer/figure_selection.h"
#include "core/engine/replay.h"
#include "core/engine/settled.h"

#include <array>

namespace tideline {

/// In the order that a waterfall shows them, but for Recomputed.
enum class CauseKind : std::uint8_t {
    FirstPublished,
    LateEvents,
    NewEvents,
    Deleted,
    Amended,
    Merged,
    Moved,
    DoubleCounted,
    /// The discarding panes that a consumer loses by keeping only the last.
    Overwritten,
    Unpublished,
    SplitSession,
    PartlyLate,
    Dropped,
    Diverted,
    Stale,
    /// The recompute job's corrections. They are shown after the ledger's own causes.
    Recomputed,
    /// What each kind of incident did, in the order of IncidentKind.
    Restart,
    Deploy,
    Outage,
    SkippedRun,
    Backfill,
};
constexpr auto namesOf(CauseKind) {
    return std::to_array<std::string_view>(
        {"first-published", "late-events", "new-events",  "deleted",       "amended",     "merged",      "moved",
         "double-counted",  "overwritten", "unpublished", "split-session", "partly-late", "dropped",     "diverted",
         "stale",           "recomputed",  "restart",     "deploy",        "outage",      "skipped-run", "backfill"});
}
constexpr CauseKind causeOf(IncidentKind kind) {
    return static_cast<CauseKind>(static_cast<int>(CauseKind::Restart) + static_cast<int>(kind));
}

/// Why is the selection different at `to` than at `from`?
struct Question {
    FigureSelection selection;
    Consumer consumer = Consumer::Retract;
    Position from;
    /// Nothing stands for the settled answer.
    std::optional<Position> to;
};

/// One window's part in a cause.
struct WindowShare {
    KeyId key = 0;
    Span window;
    /// For a figure that does not add up, this is the window's own change, or the total's at that step.
    Decimal amount;
    /// What it published when it last changed for this cause. Nothing on the way to the settled answer.
    std::optional<RevisionId> revision;
    /// Its events are in one of these, and eventsOf() lists them. A first publication's are not copied.
    std::vector<Row> added;
    std::span<const Row> published;
    std::size_t events = 0;
};

struct Cause {
    CauseKind kind = CauseKind::FirstPublished;
    Decimal amount;
    /// The largest first.
    std::vector<WindowShare> windows;
    /// The events that it adds or withdraws, each once, the largest first.
    std::vector<Row> events;
    /// The withdrawals that are not among them because the same amendment's other half is. Ascending.
    std::vector<Row> firstHalves;
    /// The replay's incidents that it is the work of, as indexes.
    std::vector<std::size_t> incidents;
    /// What its windows point into.
    std::shared_ptr<const AddedRows> published;
};

/// The causes add up to after − before exactly, with a blank value counting as zero.
struct Explanation {
    std::optional<Decimal> before;
    std::optional<Decimal> after;
    std::vector<Cause> causes;
};

/// The amounts come far sooner without the windows and events behind them. A cause of no amount is then left out.
enum class Depth : std::uint8_t { Amounts, Evidence };

/// What one event is worth to a selection: its amount, or 1 where events are counted. Nothing if it has no part.
/// A withdrawal is worth the opposite of its version.
std::optional<Decimal> worthOf(const Replay& replay, const FigureSelection& selection, Row row);

/// The same for one of a cause's events, which may stand for both halves of an amendment.
std::optional<Decimal> worthOf(const Replay& replay, const FigureSelection& selection, Row row, const Cause& cause);
/// The largest first.
std::vector<Row> eventsOf(const Replay& replay, const FigureSelection& selection, const WindowShare& share);
/// The size of an amount, whatever its sign.
Decimal magnitudeOf(Decimal amount);

} // namespace tideline
