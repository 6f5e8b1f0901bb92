#pragma once

#include "core/engine/key_batches.h"
#include "core/engine/replay.h"

namespace tideline {

/// Where the keys' tasks note what became of their events.
struct Fates {
    PerRow<Fate>& live;
    /// For each of the trace's rereadings.
    std::vector<Fate> again;
};

/// What the tasks of one replay share.
struct KeyWork {
    /// The replay so far, without a history.
    const Replay& setup;
    const EventsByKey& events;
    AddedEvents addedEvents = AddedEvents::Forget;
    /// Null if they are not wanted.
    Fates* fates = nullptr;
    /// The same job under another grace, if keys may be taken over from it.
    const Replay* underOtherGrace = nullptr;
    /// Nobody reads the results of the windows that end at or before it.
    Instant skippedUpTo = Instant::min();
};

/// Comes before replayBatch(). In order of arrival it costs next to nothing, and windows then need not look up each
/// event's watermark. With `someKeys`, the other keys' events may stay unmarked.
void markBehind(PerRow<Fate>& fates, const EventLog& log, const WatermarkTrace& trace, const EventsByKey* someKeys);

/// Takes a batch's keys through their windows. Revisions are numbered from 0.
RevisionHistory replayBatch(const KeyWork& work, KeyBatch batch, const Progress& progress);

} // namespace tideline
