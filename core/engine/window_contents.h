#pragma once

#include "core/engine/aggregate/window_filter.h"
#include "core/engine/epoch.h"
#include "core/engine/history.h"
#include "core/engine/window/merging_window_set.h"

#include <absl/container/inlined_vector.h>

namespace tideline {

inline constexpr Row noRow{UINT32_MAX};
using RevisionIds = absl::InlinedVector<RevisionId, 2>;

/// What a job knows of one window that it has not forgotten.
struct LiveState {
    AccumulatorPool::Slot slot{};
    std::uint32_t events = 0;
    Row firstRow = noRow;
    /// It holds events that it has not published.
    bool open = false;
    bool split = false;
    /// None of its clean-up timers fits the grace in force, so it stays until it takes another event.
    bool stranded = false;
    /// Its published forms that still stand. A merged session has several until it publishes.
    RevisionIds standing;
};
using LiveWindows = MergingWindowSet<LiveState>;
using LiveWindow = LiveWindows::Window;

/// What live windows hold. All its pools take and free their slots together, so one number serves for all.
class WindowContents {
public:
    WindowContents(const EventLog& log, const PipelineSettings& pipeline, AddedEvents addedEvents);

    LiveState create(std::span<const Row> rows = {});
    /// Gives the window a copy of what it holds, and leaves the original to whoever else refers to it.
    void detach(LiveState& window);
    void release(const LiveState& window);
    /// Appends its accumulators, and releases it.
    void finish(const LiveState& window, std::vector<Accumulator>& out);
    void add(LiveState& window, EventRef event) {
        forEachPool([&](AccumulatorPool& pool) { pool.add(window.slot, event); });
        const Row row = event.row;
        // A replay that starts in the middle of a key can meet a withdrawal without its version.
        window.events = log_.withdraws(row) ? std::max(window.events, 1U) - 1 : window.events + 1;
        window.firstRow = std::min(window.firstRow, row);
        if (keepsAdded_)
            addedTo(window).push_back(row);
    }
    /// The same for eventAt(i), from `first` up to `end`.
    template <typename EventAt>
    void add(LiveState& window, std::size_t first, std::size_t end, const EventAt& eventAt) {
        if (log_.hasRecords()) {
            for (std::size_t i = first; i < end; ++i)
                add(window, eventAt(i));
            return;
        }
        forEachPool([&](AccumulatorPool& pool) { pool.add(window.slot, first, end, eventAt); });
        window.events += static_cast<std::uint32_t>(end - first);
        Row firstRow = window.firstRow;
        for (std::size_t i = first; i < end; ++i)
            firstRow = std::min(firstRow, eventAt(i).row);
        window.firstRow = firstRow;
        if (keepsAdded_) {
            std::vector<Row>& added = addedTo(window);
            for (std::size_t i = first; i < end; ++i)
                added.push_back(eventAt(i).row);
        }
    }
    /// Takes over what `later` holds, and releases it.
    void absorb(LiveState& kept, LiveState& later);
    /// Adds the events of a slice, which keeps them.
    void include(LiveState& window, const LiveState& slice);
    /// The window that the merge leaves.
    LiveWindow& apply(LiveWindows& windows, const LiveWindows::Merge& merge) {
        return windows.apply(
            merge, [this] { return create(); }, [this](LiveState& kept, LiveState& later) { absorb(kept, later); });
    }

    /// None if it fails `having`.
    std::uint32_t shownEvents(const LiveState& window) const {
        return filter_ && !filter_->passes(window.slot) ? 0 : window.events;
    }
    const AccumulatorPool& figures() const { return figures_; }
    /// Appends the accumulators of a discarding pane, and empties it.
    void takePane(const LiveState& window, std::vector<Accumulator>& out);
    /// The events that it has not published, if they are kept.
    std::vector<Row>& addedTo(const LiveState& window) { return extrasOf(window).added; }
    TriggerState& triggerStateOf(const LiveState& window) { return extrasOf(window).trigger; }

private:
    struct Extras {
        TriggerState trigger;
        std::vector<Row> added;
    };

    template <typename Visit>
    void forEachPool(Visit visit) {
        visit(figures_);
        if (filter_)
            visit(filter_->pool);
        if (panes_)
            visit(*panes_);
    }
    Extras& extrasOf(const LiveState& window) { return extras_[static_cast<std::size_t>(window.slot)]; }

    const EventLog& log_;
    const bool keepsAdded_;
    const bool hasExtras_;
    AccumulatorPool figures_;
    std::unique_ptr<WindowFilter> filter_;
    std::optional<AccumulatorPool> panes_;
    std::vector<Extras> extras_;
};

/// The contents of a job's windows in each of its epochs. Those of one layout share them.
class EpochContents {
public:
    EpochContents(const EventLog& log, AddedEvents addedEvents) : log_(log), addedEvents_(addedEvents) {}

    WindowContents& of(const Epoch& epoch) {
        return byLayout_.try_emplace(epoch.layout, log_, epoch.settings, addedEvents_).first->second;
    }

private:
    const EventLog& log_;
    AddedEvents addedEvents_;
    std::map<std::size_t, WindowContents> byLayout_;
};

} // namespace tideline
