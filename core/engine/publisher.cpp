#include "core/engine/publisher.h"

#include "core/base/parallel/memory.h"
#include "core/engine/window/work_limits.h"

namespace tideline {

Publisher::Publisher(const EventLog& log, const Epoch& epoch, AddedEvents addedEvents)
    : log_(log), epoch_(&epoch), keepsAdded_(addedEvents == AddedEvents::Keep), maxResults_(maxResultsFor(log.size())),
      contents_(std::make_unique<WindowContents>(log, epoch.settings, addedEvents)) {
    history.figureCount = contents_->figures().accumulatorsPerSlot();
}

/// Sliding windows multiply a log, so what fitted when it was read may not fit here.
template <typename T>
void Publisher::requireRoomToGrow(const std::vector<T>& items, std::size_t bytesEach) const {
    if (history.revisions.items.size() + history.misses.items.size() >= maxResults_)
        refuseTooManyResults(log_, epoch_->settings);
    if (items.size() == items.capacity())
        requireMemory(2 * items.size() * bytesEach,
                      "keeping the windows of --window " + toString(epoch_->settings.window));
}

bool Publisher::showsTheSame(const LiveWindow& window) const {
    return contents_->shownEvents(window) > 0 && window.standing.size() == 1 &&
           history[window.standing.front()].window == window.span &&
           contents_->figures().hasValuesOf(window.slot, history.accumulatorsOf(window.standing.front()));
}

void Publisher::publish(KeyId key, LiveWindow& window, Position now, Timing timing) {
    window.open = false;
    if (isBlank(window) || (!epoch_->trigger.restatesEqualValues() && showsTheSame(window)))
        return;
    std::vector<Revision>& revisions = history.revisions.items;
    requireRoomToGrow(revisions, 2 * sizeof(Revision) + history.figureCount * sizeof(Accumulator));
    const auto id = static_cast<RevisionId>(revisions.size());
    const std::uint32_t events = contents_->shownEvents(window);
    const bool restates =
        events > 0 && window.standing.size() == 1 && revisions[window.standing.front()].window == window.span;
    if (window.standing.size() > 1)
        std::ranges::sort(window.standing, {}, [&revisions](RevisionId old) { return revisions[old].window; });
    for (const RevisionId old : window.standing) {
        revisions[old].outcome = restates ? Outcome::Restated : Outcome::Retracted;
        revisions[old].closed = now;
        revisions[old].successor = id;
        history.replaced.items.push_back(old);
    }
    history.replaced.closeGroup();
    revisions.push_back({.window = window.span,
                         .key = key,
                         .events = events,
                         .firstRow = window.firstRow,
                         .published = now,
                         .restates = restates,
                         .split = window.split,
                         .timing = timing});
    if (keepsAdded_) {
        std::vector<Row>& added = contents_->addedTo(window);
        history.added.items.insert(history.added.items.end(), added.begin(), added.end());
        history.added.closeGroup();
        added.clear();
        // If a window that has failed `having` passes again, all its events are new to consumers.
        if (events < window.events)
            history.appendEventsOf(id, history.added, added);
    }
    const auto accumulators = contents_->figures().accumulators(window.slot);
    history.accumulators.insert(history.accumulators.end(), accumulators.begin(), accumulators.end());
    if (events < window.events)
        std::ranges::fill(std::span(history.accumulators).last(accumulators.size()), Accumulator{});
    contents_->takePane(window, history.paneAccumulators);
    window.standing = {id};
    if (events == 0) {
        revisions.back().outcome = Outcome::Empty;
        revisions.back().closed = now;
        window.standing.clear();
        window.firstRow = window.events == 0 ? noRow : window.firstRow;
    }
}

void Publisher::makeFinal(const LiveWindow& window, Position now) {
    if (window.standing.empty())
        return;
    Revision& last = history.revisions.items[window.standing.front()];
    last.outcome = Outcome::Final;
    last.closed = now;
}

void Publisher::miss(Span span, Row row) {
    requireRoomToGrow(history.misses.items, 2 * sizeof(Miss));
    history.misses.items.push_back({span, row});
}

void Publisher::release(const LiveWindow& window) {
    if (isBlank(window) && window.firstRow != noRow)
        history.emptied.items.push_back({window.span, 0, window.firstRow});
    contents_->release(window);
}

void Publisher::leave(const LiveWindow& window) {
    if (window.open && (window.events > 0 || !window.standing.empty()))
        history.open.items.push_back({window.span, window.events, window.firstRow});
    release(window);
}

void Publisher::endKey() {
    if (log_.hasRecords() || !epoch_->settings.having.empty())
        history.emptied.closeGroup();
    std::ranges::sort(history.misses.openGroup());
    history.revisions.closeGroup();
    history.misses.closeGroup();
    history.open.closeGroup();
}

} // namespace tideline
