#pragma once

#include "core/engine/epoch.h"
#include "core/engine/window_contents.h"

#include <absl/container/btree_map.h>

namespace tideline {

/// Writes down what windows tell consumers, one key after another.
///
/// After a restart, and in a batch job, what a window remembers of its publications is not what consumers hold. From
/// then on it keeps track of that by identity, and a new revision replaces whatever they have.
class Publisher {
public:
    /// The epochs must outlive it.
    Publisher(const EventLog& log, std::span<const Epoch> epochs, AddedEvents addedEvents);

    void enter(const Epoch& epoch);
    WindowContents& contents() { return *contents_; }
    WindowContents& contentsOf(const Epoch& epoch) { return allContents_.of(epoch); }
    /// For the rest of this key.
    void trackWhatIsHeld() { tracks_ = true; }
    /// While it is tracked, what consumers hold of this key.
    const absl::btree_map<Span, RevisionId>& held();

    void publish(KeyId key, LiveWindow& window, Position now, Timing timing);
    /// The only revision of a window, from another history. Here it is final at `closed`.
    void adopt(const Revision& revision, std::span<const Accumulator> accumulators, Position closed);
    /// Its next revision leaves that earlier one standing.
    void disown(LiveWindow& window, RevisionId old);
    void makeFinal(const LiveWindow& window, Position now);
    void miss(Span span, Row row);
    /// The job forgets the window.
    void release(const LiveWindow& window);
    /// The same with what it has not published: for good, or at the end of a key.
    void lose(const LiveWindow& window);
    void leave(const LiveWindow& window);
    void endKey();

    RevisionHistory history;

private:
    /// What consumers hold in the window's place, its own identity first.
    RevisionIds heldFor(const LiveWindow& window);
    bool hasNews(const LiveWindow& window, const RevisionIds& old) const;
    void replace(const RevisionIds& old, Revision& revision);
    void noteEvents(LiveWindow& window, const Revision& revision);
    template <typename T>
    void requireRoomToGrow(const std::vector<T>& items, std::size_t bytesEach) const;

    const EventLog& log_;
    const bool keepsAdded_;
    const bool keepsEmptied_;
    const std::size_t maxResults_;
    EpochContents allContents_;
    const Epoch* epoch_ = nullptr;
    WindowContents* contents_ = nullptr;
    bool tracks_ = false;
    absl::btree_map<Span, RevisionId> held_;
    /// The revisions before it are in `held_`, if they stand.
    RevisionId heldUpTo_ = 0;
};

} // namespace tideline
