#include "core/engine/ledger.h"

#include "core/base/parallel/radix_sort.h"

#include <algorithm>

namespace tideline {
namespace {

/// Its members are in the order that sorts it. Revisions are numbered key by key.
struct LedgerSortEntry {
    Position position;
    Instant end;
    RevisionId revision = 0;
    Change change = Change::Publish;
    bool retracts = false;

    auto operator<=>(const LedgerSortEntry&) const = default;
};

} // namespace

Ledger mergeLedger(const RevisionHistory& history, PaneMode mode) {
    const std::size_t maximum = 2 * history.revisions.items.size();
    requireMemory(maximum * (sizeof(LedgerSortEntry) + sizeof(LedgerEntry)), "a ledger this long");
    std::vector<LedgerSortEntry> entries;
    reserveLarge(entries, maximum);
    for (const Revision& revision : history.revisions.items) {
        const RevisionId id = history.idOf(revision);
        entries.push_back(
            {revision.published, revision.window.end, id,
             revision.restates                    ? Change::Restate
             : revision.outcome == Outcome::Empty ? Change::Retract
                                                  : Change::Publish,
             mode == PaneMode::Accumulating && history.replaced[id].size() > (history.continues(revision) ? 1U : 0U)});
        if (revision.outcome == Outcome::Final)
            entries.push_back({revision.closed, revision.window.end, id, Change::Final});
    }
    // Rows and steps both only grow, so their sum orders positions. One step can close most windows, as the flush
    // does, and the leading bits of their ends then tell them apart.
    Span ends{Instant::max(), Instant::min()};
    for (const LedgerSortEntry& next : entries)
        ends = hullOf(ends, {next.end, next.end});
    constexpr unsigned endBits = 30;
    const auto shift = std::max<unsigned>(std::bit_width(rankOf(ends.end) - rankOf(ends.start)), endBits) - endBits;
    radixSort(entries, [&](const LedgerSortEntry& next) {
        return (std::uint64_t{next.position.rows} + next.position.steps) << endBits |
               (rankOf(next.end) - rankOf(ends.start)) >> shift;
    });

    Ledger ledger;
    reserveLarge(ledger, entries.size() + history.replaced.items.size());
    for (const LedgerSortEntry& next : entries) {
        if (next.retracts) {
            for (const RevisionId old :
                 history.replaced[next.revision].subspan(history.continues(history[next.revision]) ? 1 : 0))
                ledger.push_back({next.position, old, Change::Retract});
        }
        if (next.change != Change::Retract) // a tombstone has no line of its own
            ledger.push_back({next.position, next.revision, next.change});
    }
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
