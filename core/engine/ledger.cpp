#include "core/engine/ledger.h"

#include "core/base/parallel/radix_sort.h"
#include "core/base/parallel/warm_cache.h"

#include <algorithm>

namespace tideline {
namespace {

/// Rows and steps both only grow, so their sum orders positions.
std::uint64_t placeOf(Position position) {
    return std::uint64_t{position.rows} + position.steps;
}

/// The entries of some revisions. Those with one position and one end come in the ledger's order, since revisions are
/// numbered key by key.
template <typename Visit>
void forEachEntry(const RevisionHistory& history, std::span<const Revision> revisions, PaneMode mode, Visit visit) {
    for (const Revision& revision : revisions) {
        const RevisionId id = history.idOf(revision);
        if (mode == PaneMode::Accumulating) {
            for (const RevisionId old : history.replaced[id].subspan(history.continues(revision) ? 1 : 0))
                visit(LedgerEntry{revision.published, old, Change::Retract});
        }
        if (revision.outcome != Outcome::Empty) // a tombstone has no line of its own
            visit(LedgerEntry{revision.published, id, revision.restates ? Change::Restate : Change::Publish});
        if (revision.outcome == Outcome::Final)
            visit(LedgerEntry{revision.closed, id, Change::Final});
    }
}

/// Sorts by position and then by end, and otherwise keeps the order. A retraction stays with what replaces it.
void sortStretch(std::span<LedgerEntry> entries, const RevisionHistory& history) {
    struct Order {
        std::uint64_t place = 0;
        Instant end;
        std::size_t index = 0;

        auto operator<=>(const Order&) const = default;
    };
    std::vector<Order> order(entries.size());
    Span ends{Instant::max(), Instant::min()};
    for (std::size_t i = 0; i < entries.size(); ++i) {
        for (const LedgerEntry& coming : blockStartingAt(entries, i))
            prefetch(&history[coming.revision].window.end);
        const auto& [position, id, change] = entries[i];
        order[i] = {placeOf(position), history[change == Change::Retract ? history[id].successor : id].window.end, i};
        ends = hullOf(ends, {order[i].end, order[i].end});
    }
    // One step can close most windows, as the flush does, and the leading bits of their ends then tell them apart.
    constexpr unsigned endBits = 30;
    const auto shift = std::max<unsigned>(std::bit_width(rankOf(ends.end) - rankOf(ends.start)), endBits) - endBits;
    stableRadixSort(order, [&](const Order& next) {
        return next.place << endBits | (rankOf(next.end) - rankOf(ends.start)) >> shift;
    });
    const std::vector<LedgerEntry> unsorted(entries.begin(), entries.end());
    std::ranges::transform(order, entries.begin(), [&unsorted](const Order& next) { return unsorted[next.index]; });
}

} // namespace

/// Entries go straight to their stretch of the ledger, which is then sorted while it is in the cache.
Ledger mergeLedger(const RevisionHistory& history, PaneMode mode, Position end) {
    const std::span<const Revision> revisions = history.revisions.items;
    const std::size_t perTask = std::max(taskSize(1U << 15U), revisions.size() / 256);
    const std::size_t tasks = (revisions.size() + perTask - 1) / perTask;
    const auto shift =
        std::bit_width(placeOf(end) / std::clamp<std::size_t>(revisions.size() / taskSize(2048), 1, 1024));
    const auto forEachEntryOf = [&](std::size_t task, auto visit) {
        const std::span<const Revision> rest = revisions.subspan(task * perTask);
        forEachEntry(history, rest.first(std::min(perTask, rest.size())), mode,
                     [&](const LedgerEntry& entry) { visit(placeOf(entry.position) >> shift, entry); });
    };
    Ledger ledger;
    const std::vector<std::size_t> bounds = partition(
        tasks, (placeOf(end) >> shift) + 1,
        [&](std::size_t task, std::size_t* counts) {
            forEachEntryOf(task, [counts](std::size_t stretch, const LedgerEntry&) { ++counts[stretch]; });
        },
        [&](std::size_t entries) {
            requireMemory(entries * sizeof(LedgerEntry), "a ledger this long");
            ledger = largeVector<LedgerEntry>(entries);
        },
        [&](std::size_t task, std::size_t* next) {
            forEachEntryOf(task,
                           [&](std::size_t stretch, const LedgerEntry& entry) { ledger[next[stretch]++] = entry; });
        });
    parallelForIf(tasks > 1, bounds.size() - 1, [&](std::size_t i) {
        sortStretch(std::span(ledger).first(bounds[i + 1]).subspan(bounds[i]), history);
    });
    return ledger;
}

std::span<const LedgerEntry> entriesBetween(const Ledger& ledger, Position from, Position to) {
    const auto past = [&ledger](Position position) {
        return std::ranges::upper_bound(ledger, position, {}, &LedgerEntry::position);
    };
    return {past(from), past(std::max(from, to))};
}

std::span<const LedgerEntry> entriesAt(const Ledger& ledger, Position position) {
    const auto found = std::ranges::equal_range(ledger, position, {}, &LedgerEntry::position);
    return {found.begin(), found.end()};
}

std::size_t countOf(std::span<const LedgerEntry> entries, Change change) {
    return static_cast<std::size_t>(std::ranges::count(entries, change, &LedgerEntry::change));
}

} // namespace tideline
