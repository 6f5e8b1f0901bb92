#pragma once

#include "core/engine/epoch.h"
#include "core/engine/window_contents.h"

namespace tideline {

/// Writes down what windows tell consumers, one key after another.
class Publisher {
public:
    Publisher(const EventLog& log, const Epoch& epoch, AddedEvents addedEvents);

    WindowContents& contents() { return *contents_; }

    void publish(KeyId key, LiveWindow& window, Position now, Timing timing);
    void makeFinal(const LiveWindow& window, Position now);
    void miss(Span span, Row row);
    /// The job forgets the window.
    void release(const LiveWindow& window);
    /// The same at the end of a key.
    void leave(const LiveWindow& window);
    void endKey();

    RevisionHistory history;

private:
    /// It has no record or fails `having`, and consumers hold nothing of it.
    bool isBlank(const LiveState& window) const {
        return window.standing.empty() && contents_->shownEvents(window) == 0;
    }
    bool showsTheSame(const LiveWindow& window) const;
    template <typename T>
    void requireRoomToGrow(const std::vector<T>& items, std::size_t bytesEach) const;

    const EventLog& log_;
    const Epoch* epoch_;
    const bool keepsAdded_;
    const std::size_t maxResults_;
    std::unique_ptr<WindowContents> contents_;
};

} // namespace tideline
