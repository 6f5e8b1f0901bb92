#include "core/analysis/consumer/emitted_result.h"

#include <algorithm>
#include <set>

namespace tideline {

std::vector<RevisionId> resultsAtEnd(const Replay& replay, KeyId key) {
    std::vector<RevisionId> ids;
    forEachResultAtEnd(replay, key, [&ids](RevisionId id, Span) { ids.push_back(id); });
    std::ranges::sort(ids, {}, [&replay](RevisionId id) { return std::pair(emittedResultOf(replay, id).window, id); });
    return ids;
}

bool staysMissed(const Replay& replay, const WindowAssigner& assigner, Row row, Span window) {
    if (replay.fates[row] < Fate::PartlyLate)
        return false;
    const Miss miss{assigner.beforeMerging(window, replay.log->eventTime[row]), row};
    return std::ranges::binary_search(replay.history.misses[replay.log->keyOf(row)], miss) &&
           !replay.recomputation.correctionOf(miss);
}

std::vector<LedgerEntry> latestSent(const Replay& replay, std::optional<KeyId> key, Position position,
                                    std::size_t maximum) {
    const RevisionHistory& history = replay.history;
    std::vector<LedgerEntry> sent;
    const auto addLatest = [&](std::span<const LedgerEntry> entries) {
        for (auto entry = entries.rbegin(); entry != entries.rend() && sent.size() < maximum; ++entry) {
            const bool isOwn = !key || (entry->revision >= history.revisions.starts[*key] &&
                                        entry->revision < history.revisions.starts[*key + 1]);
            if (isOwn && entry->change != Change::Final)
                sent.push_back(*entry);
        }
    };
    if (key && history.revisions[*key].size() < 100 * maximum) {
        // A quiet key's entries lie far apart, so only the positions that can have one are visited.
        std::set<Position, std::greater<>> positions;
        for (const Revision& revision : history.revisions[*key]) {
            positions.insert(revision.published);
            if (revision.outcome == Outcome::Retracted)
                positions.insert(revision.closed);
        }
        for (auto at = positions.lower_bound(position); at != positions.end() && sent.size() < maximum; ++at)
            addLatest(entriesAt(replay.ledger, *at));
    } else {
        addLatest(entriesBetween(replay.ledger, {}, position));
    }
    std::ranges::reverse(sent);
    const Recomputation& job = replay.recomputation;
    if (key) {
        for (const Correction& correction : job.of(*key)) {
            if (correction.position <= position)
                sent.push_back({correction.position, job.idOf(correction), Change::Restate});
        }
    } else {
        const std::span<const RevisionId> made = job.between({}, position);
        for (const RevisionId id : made.last(std::min(made.size(), maximum)))
            sent.push_back({job[id].position, id, Change::Restate});
    }
    std::ranges::stable_sort(sent, {}, &LedgerEntry::position);
    sent.erase(sent.begin(), sent.end() - static_cast<std::ptrdiff_t>(std::min(sent.size(), maximum)));
    return sent;
}

} // namespace tideline
