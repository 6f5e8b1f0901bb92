#pragma once

#include "core/engine/epoch.h"
#include "core/engine/history.h"
#include "core/engine/watermark/events_by_key.h"
#include "core/engine/watermark/fate.h"
#include "core/engine/watermark/incidents.h"

#include <memory>

namespace tideline {

/// Replays keys one after another against a watermark trace. It applies the WindowAssigner and the Trigger.
///
/// A key catches up with the watermark, the checkpoints and the restarts only when it has an event or ends, and dates
/// each change by the step that caused it. So a replay costs nothing for the steps at which a key has nothing to do.
class WindowOperator {
public:
    /// For a job that never restarts.
    WindowOperator(const EventLog& log, const PipelineSettings& pipeline, const WatermarkTrace& watermarks,
                   AddedEvents addedEvents = AddedEvents::Forget);
    /// The epochs and the incidents must outlive it.
    WindowOperator(const EventLog& log, std::span<const Epoch> epochs, const WatermarkTrace& watermarks,
                   std::span<const Incident> incidents, AddedEvents addedEvents = AddedEvents::Forget);
    ~WindowOperator();

    /// The caller has no use for the windows that end at or before `skippedUpTo`, so they may lack events.
    void beginKey(KeyId key, Instant skippedUpTo = Instant::min());
    /// Whether takeAhead() can take any.
    bool takesEventsAhead() const;
    /// Takes the key's next events from `first` on, which passed the guards, for as long as their windows lie ahead of
    /// any watermark that they can have met. They are then on time, or merely behind. Gives where it stopped.
    std::size_t takeAhead(const EventsByKey& events, std::size_t first, std::size_t end);
    /// The key's next event that passed the guards, as it arrives or where it is read again.
    Fate take(EventRef event);
    Fate take(EventRef event, Position position);
    /// Its next that is stale or was skipped.
    void missStale(Row row);
    /// Lets the watermark take its first `steps` steps, then forgets the key.
    void endKey(std::uint32_t steps);
    /// In place of all that, for a key that did the same under another grace except for closing its windows.
    void adoptKey(KeyId key, const RevisionHistory& other);

    const RevisionHistory& history() const;
    RevisionHistory finish();

private:
    class Windows;
    std::vector<Epoch> ownEpoch_;
    std::unique_ptr<Windows> windows_;
};

} // namespace tideline
