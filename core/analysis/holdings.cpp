#include "core/analysis/holdings.h"

#include <absl/container/flat_hash_map.h>

namespace tideline {

Holdings::Holdings(const Replay& replay, const Subject& subject, const Progress& progress)
    : replay_(replay), subject_(subject), progress_(progress), total_(replay.figures, subject) {
    if (total_.needsEvents()) {
        added_ = addedEvents(replay, subject.key, progress);
        uses_.resize(replay.history.revisions.items.size());
    }
}

void Holdings::hold(RevisionId id, int sign) {
    const History& history = replay_.history;
    if (!total_.needsEvents()) {
        total_.addWindow(history.talliesOf(id), sign);
        return;
    }
    for (std::vector<RevisionId> pending{id}; !pending.empty();) {
        const RevisionId next = pending.back();
        pending.pop_back();
        if (sign > 0 ? uses_[next]++ > 0 : --uses_[next] > 0)
            continue;
        for (const Row row : added_[next])
            total_.addEvent(row, sign);
        pending.insert(pending.end(), history.replaced[next].begin(), history.replaced[next].end());
    }
}

Series Holdings::read(Consumer consumer) {
    const History& history = replay_.history;
    const auto selected = [&](RevisionId id) { return subject_.selects(history[id].key, history[id].window); };
    Series series(total_.value());
    absl::flat_hash_map<std::pair<KeyId, Duration::rep>, RevisionId> upserted;
    std::size_t done = 0;
    for (const auto& [position, id, change] : replay_.ledger) {
        progress_.tick("Adding up", done++, replay_.ledger.size());
        if (change != Change::Publish && change != Change::Restate)
            continue;
        // The new revision comes in before the old ones go, so the events that they share are never touched.
        if (selected(id))
            hold(id, 1);
        if (consumer == Consumer::Retract) {
            for (const RevisionId old : history.replaced[id]) {
                if (selected(old))
                    hold(old, -1);
            }
        } else if (consumer == Consumer::Upsert && selected(id)) {
            const auto [row, isNew] =
                upserted.try_emplace({history[id].key, history[id].window.start.time_since_epoch().count()}, id);
            if (!isNew)
                hold(std::exchange(row->second, id), -1);
        }
        series.set(position, total_.value());
    }
    return series;
}

Series heldSeries(const Replay& replay, const Subject& subject, Consumer consumer, const Progress& progress) {
    return Holdings(replay, subject, progress).read(consumer);
}

} // namespace tideline
