#include "core/engine/publisher.h"

#include "core/base/parallel/memory.h"
#include "core/engine/window/work_limits.h"

namespace tideline {

Publisher::Publisher(const EventLog& log, std::span<const Epoch> epochs, AddedEvents addedEvents)
    : log_(log), keepsAdded_(addedEvents == AddedEvents::Keep),
      keepsEmptied_(log.hasRecords() || epochs.size() > 1 || !epochs.front().settings.having.empty() ||
                    epochs.front().trigger.firing() == Firing::ByRuns),
      maxResults_(maxResultsFor(log.size())), allContents_(log, addedEvents) {
    enter(epochs.front());
    history.figureCount = contents_->figures().accumulatorsPerSlot();
}

void Publisher::enter(const Epoch& epoch) {
    if (!epoch_ || epoch_->layout != epoch.layout)
        contents_ = &allContents_.of(epoch);
    epoch_ = &epoch;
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

const absl::btree_map<Span, RevisionId>& Publisher::held() {
    for (; heldUpTo_ < history.revisions.items.size(); ++heldUpTo_) {
        if (const Revision& revision = history[heldUpTo_]; stands(revision.outcome) && !revision.reopened)
            held_[revision.window] = heldUpTo_;
    }
    return held_;
}

RevisionIds Publisher::heldFor(const LiveWindow& window) {
    RevisionIds old;
    const auto addHeld = [&](Span span) {
        if (const auto found = held().find(span); found != held_.end() && std::ranges::count(old, found->second) == 0)
            old.push_back(found->second);
    };
    if (tracks_) {
        addHeld(window.span);
        for (const RevisionId own : window.standing)
            addHeld(history[own].window);
    } else { // assigning the list takes several times as long
        for (const RevisionId own : window.standing)
            old.push_back(own);
    }
    if (old.size() > 1)
        std::ranges::sort(
            old, {}, [&](RevisionId id) { return std::pair(history[id].window != window.span, history[id].window); });
    return old;
}

bool Publisher::hasNews(const LiveWindow& window, const RevisionIds& old) const {
    // A stream retracts only what it remembers, while a batch job sees the table.
    if (contents_->shownEvents(window) == 0)
        return !old.empty() && (!window.standing.empty() || epoch_->trigger.firing() == Firing::ByRuns);
    return epoch_->trigger.restatesEqualValues() || old.size() != 1 || history[old.front()].window != window.span ||
           !contents_->figures().hasValuesOf(window.slot, history.accumulatorsOf(old.front()));
}

void Publisher::replace(const RevisionIds& old, Revision& revision) {
    for (const RevisionId id : old) {
        Revision& earlier = history.revisions.items[id];
        earlier.successor = static_cast<RevisionId>(history.revisions.items.size());
        history.replaced.items.push_back(id);
        if (tracks_)
            held_.erase(earlier.window);
        if (earlier.outcome == Outcome::Final) {
            earlier.reopened = true;
            continue;
        }
        const bool restates = revision.events > 0 && earlier.window == revision.window;
        earlier.outcome = restates ? Outcome::Restated : Outcome::Retracted;
        earlier.closed = revision.published;
        revision.restates = revision.restates || restates;
    }
    history.replaced.closeGroup();
}

void Publisher::noteEvents(LiveWindow& window, const Revision& revision) {
    std::vector<Row>& added = contents_->addedTo(window);
    if (revision.startsOver) {
        for (const RevisionId own : window.standing)
            history.appendEventsOf(own, history.added, added);
        std::ranges::sort(added);
    }
    if (window.standing.empty() && epoch_->settings.window.kind == WindowKind::Cumulate && !log_.hasRecords())
        history.added.addContinuing(added);
    else
        history.added.add(added);
    added.clear();
    // If a window that has failed `having` passes again, all its events are new to consumers.
    if (revision.events < window.events)
        history.appendEventsOf(history.idOf(revision), history.added, added);
}

void Publisher::publish(KeyId key, LiveWindow& window, Position now, Timing timing) {
    window.open = false;
    const RevisionIds old = heldFor(window);
    if (!hasNews(window, old))
        return;
    std::vector<Revision>& revisions = history.revisions.items;
    requireRoomToGrow(revisions, 2 * sizeof(Revision) + history.figureCount * sizeof(Accumulator));
    Revision revision{.window = window.span,
                      .key = key,
                      .events = contents_->shownEvents(window),
                      .firstRow = window.firstRow,
                      .published = now,
                      .split = window.split,
                      .timing = timing,
                      .startsOver = tracks_ && !std::ranges::is_permutation(old, window.standing)};
    replace(old, revision);
    revisions.push_back(revision);
    if (keepsAdded_)
        noteEvents(window, revisions.back());
    const auto accumulators = contents_->figures().accumulators(window.slot);
    history.accumulators.insert(history.accumulators.end(), accumulators.begin(), accumulators.end());
    if (revision.events < window.events)
        std::ranges::fill(std::span(history.accumulators).last(accumulators.size()), Accumulator{});
    contents_->takePane(window, history.paneAccumulators);
    window.standing = {history.idOf(revisions.back())};
    if (revision.events == 0) {
        revisions.back().outcome = Outcome::Empty;
        revisions.back().closed = now;
        window.standing.clear();
        window.firstRow = window.events == 0 ? noRow : window.firstRow;
    }
}

void Publisher::adopt(const Revision& revision, std::span<const Accumulator> accumulators, Position closed) {
    history.revisions.items.emplace_back(revision).closed = closed;
    history.replaced.closeGroup();
    history.accumulators.insert(history.accumulators.end(), accumulators.begin(), accumulators.end());
}

void Publisher::disown(LiveWindow& window, RevisionId old) {
    window.standing.erase(std::ranges::find(window.standing, old));
    if (keepsAdded_)
        history.appendEventsOf(old, history.added, contents_->addedTo(window));
}

void Publisher::makeFinal(const LiveWindow& window, Position now) {
    const RevisionIds old = heldFor(window);
    if (old.empty() || history[old.front()].outcome != Outcome::Standing)
        return;
    Revision& last = history.revisions.items[old.front()];
    last.outcome = Outcome::Final;
    last.closed = now;
}

void Publisher::miss(Span span, Row row) {
    requireRoomToGrow(history.misses.items, 2 * sizeof(Miss));
    history.misses.items.push_back({span, row});
}

void Publisher::release(const LiveWindow& window) {
    if (window.standing.empty() && contents_->shownEvents(window) == 0 && window.firstRow != noRow)
        history.emptied.items.push_back({window.span, 0, window.firstRow});
    contents_->release(window);
}

void Publisher::lose(const LiveWindow& window) {
    if (window.open)
        history.emptied.items.push_back({window.span, 0, window.firstRow});
    contents_->release(window);
}

void Publisher::leave(const LiveWindow& window) {
    if (window.open && (window.events > 0 || !window.standing.empty()))
        history.open.items.push_back({window.span, window.events, window.firstRow});
    release(window);
}

void Publisher::endKey() {
    if (keepsEmptied_)
        history.emptied.closeGroup();
    // A row that is read again can miss a window twice.
    std::ranges::sort(history.misses.openGroup());
    history.misses.items.resize(history.misses.items.size() - std::ranges::unique(history.misses.openGroup()).size());
    if (std::exchange(tracks_, false))
        held_.clear();
    heldUpTo_ = static_cast<RevisionId>(history.revisions.items.size());
    history.revisions.closeGroup();
    history.misses.closeGroup();
    history.open.closeGroup();
}

} // namespace tideline
