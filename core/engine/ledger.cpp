#include "core/engine/ledger.h"

#include <algorithm>

namespace tideline {
namespace {

/// Its members are in the order that sorts it.
struct Announcement {
    Position position;
    Instant end;
    KeyId key = 0;
    bool final = false;
    RevisionId revision = 0;

    auto operator<=>(const Announcement&) const = default;
};

} // namespace

Ledger mergeLedger(const History& history) {
    std::vector<Announcement> announcements;
    announcements.reserve(2 * history.revisions.items.size());
    for (const Revision& revision : history.revisions.items) {
        const RevisionId id = history.idOf(revision);
        announcements.push_back({revision.published, revision.window.end, revision.key, false, id});
        if (revision.outcome == Outcome::Final)
            announcements.push_back({revision.closed, revision.window.end, revision.key, true, id});
    }
    std::ranges::sort(announcements);

    Ledger ledger;
    ledger.reserve(announcements.size() + history.replaced.items.size());
    for (const Announcement& next : announcements) {
        if (next.final || history[next.revision].restates) {
            ledger.push_back({next.position, next.revision, next.final ? Change::Final : Change::Restate});
            continue;
        }
        for (const RevisionId old : history.replaced[next.revision])
            ledger.push_back({next.position, old, Change::Retract});
        ledger.push_back({next.position, next.revision, Change::Publish});
    }
    return ledger;
}

std::span<const LedgerEntry> entriesBetween(const Ledger& ledger, Position from, Position to) {
    const auto past = [&ledger](Position position) {
        return std::ranges::upper_bound(ledger, position, {}, &LedgerEntry::position);
    };
    return {past(from), past(std::max(from, to))};
}

} // namespace tideline
