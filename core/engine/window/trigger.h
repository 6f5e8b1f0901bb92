#pragma once

#include "core/settings/pipeline_settings.h"

namespace tideline {

enum class Firing : std::uint8_t {
    OnWatermark,
    EveryEvent,
    /// Spark's update mode: a window that takes events publishes when their micro-batch ends.
    EveryBatch,
    /// By `early` and `late-fire`, for which each window has a TriggerState.
    ByPanes,
    /// When a batch job runs.
    ByRuns,
};

/// Why a window refused an event.
enum class Refusal : std::uint8_t {
    WindowClosed,
    /// `late-when behind-watermark`, while the window was still open.
    BehindWatermark,
    /// Spark and Beam test an event's own session, before it joins any other.
    GapBehindWatermark,
};

/// Whether a pane fires before the watermark reaches its window's end, as it does, or later.
enum class Timing : std::uint8_t { Early, OnTime, Late };
constexpr auto namesOf(Timing) {
    return std::to_array<std::string_view>({"early", "on-time", "late"});
}

/// What a trigger keeps for one window.
struct TriggerState {
    /// Events since the last pane.
    std::uint32_t count = 0;
    /// When they are due, on the arrival clock.
    std::optional<Instant> earlyTimer;
    std::optional<Instant> lateTimer;
    /// In event time. One that has fired the on-time pane is spent, but a merge revives it.
    std::optional<Instant> tick;
    bool spent = false;

    /// For each further session of a merge.
    void absorb(const TriggerState& other);
};

/// An event that a window has just taken, after any merge.
struct TakenEvent {
    Instant time;
    Instant arrival;
    Instant windowEnd;
    /// The watermark has reached that end.
    bool late = false;
    /// It joined no window that existed.
    bool creates = false;
    /// It changed a session's bounds.
    bool reshapes = false;
    /// The watermark had reached the end of a session that it joined.
    bool joinsLatePart = false;
};

/// When a window fires, refuses events and closes, under one engine and emit mode. A closed window is final, and the
/// engine forgets it. Windows are given by their end.
class Trigger {
public:
    explicit Trigger(const PipelineSettings& pipeline);

    /// Flink SQL's own watermark is this far below ours, and deduplication by event time drops what is behind it.
    static constexpr Duration dedupeTolerance = std::chrono::milliseconds(1);

    Firing firing() const { return firing_; }
    /// Whether a window can publish before the watermark reaches its end.
    bool firesEarly() const { return firesEarly_; }
    /// Whether a window can publish again after it has published.
    bool canRevise() const { return firesEarly_ || hasProvisionalPhase() || firing_ == Firing::ByRuns; }
    /// Whether the watermark fires a window before it closes it.
    bool hasProvisionalPhase() const { return wait_ < grace_; }
    bool restatesEqualValues() const { return restatesEqualValues_; }
    /// Whether it holds a window back until that closes, even with a grace.
    bool waitsForClose() const { return waitsForClose_; }
    /// Whether the watermark moves only between micro-batches.
    bool hasMicroBatches() const { return microBatches_; }
    /// Kafka Streams lets an event open a session that the watermark has reached but not passed.
    bool takesEventsAtClose() const { return lateTest_ == LateTest::PastClose; }

    /// How far past a window's end the watermark must be for the window to fire.
    Duration wait() const { return wait_; }
    /// The watermarks at which a window fires and closes.
    Instant firesAt(Instant end) const { return end + wait_; }
    Instant closesAt(Instant end) const { return end + grace_; }
    /// The windows that end at or before these have fired, and have closed.
    Instant firedUpTo(Instant watermark) const { return behind(watermark, wait_); }
    Instant closedUpTo(Instant watermark) const { return behind(watermark, grace_); }

    /// Whether a window that has just taken an event fires at once.
    bool firesOnEvent(Instant end, Instant watermark) const {
        return firing_ == Firing::OnWatermark ? firesAt(end) <= watermark : firing_ == Firing::EveryEvent;
    }
    /// Whether any event could still get into the window.
    bool isOpen(Instant end, Instant watermark) const {
        return takesEventsAtClose() ? watermark <= closesAt(end) : watermark < closesAt(end);
    }
    /// Whether a window that would end at `end` refuses an event of `time` that meets `watermark`.
    bool refuses(Instant time, Instant end, Instant watermark) const {
        switch (lateTest_) {
        case LateTest::OwnSession: return closesAt(time + gap_) <= watermark;
        case LateTest::EventTime: return !isOpen(end, watermark) || time + eventGrace_ < watermark;
        case LateTest::AtClose:
        case LateTest::PastClose: break;
        }
        return !isOpen(end, watermark);
    }
    /// The time that `refuses` counts the grace from.
    Instant graceStart(Instant time, Instant end) const {
        if (lateTest_ == LateTest::OwnSession)
            return time + gap_;
        return lateTest_ == LateTest::EventTime ? time : end;
    }

    /// Whether an event can be late although its window is still open.
    bool judgesEventTime() const { return judgesEventTime_; }
    /// What holds for every event that it refuses.
    Refusal refusalRule() const;
    /// For an event that was refused, and the window that counts it as missed.
    Refusal whyRefused(Instant end, Instant watermark) const;

    // Early and late firings: Flink's ContinuousEventTimeTrigger, and Beam's AfterWatermark. See docs/engines.md.
    /// Flink's ticks replace the firing at a window's end.
    bool ticks() const { return early_ && early_->kind == PaneFiring::Kind::Event; }
    /// Whether a tick or the window's end fires a pane even when no event is new.
    bool firesWithoutNews() const { return !ticks() || !discards_; }
    /// How long after an arrival a timer can be due.
    std::vector<Duration> timerLengths() const;
    /// The watermark at which a tick fires.
    static Instant dueAt(Instant tick) { return tick + lastMoment; }

    /// Gives whether the window fires at once. The window's state may then have a new timer or tick.
    bool onEvent(TriggerState& state, const TakenEvent& event) const;
    /// Gives whether the window fires.
    static bool onTimer(const TriggerState& state, Instant due, bool late) {
        return (late ? state.lateTimer : state.earlyTimer) == due;
    }
    /// Moves the tick on, and gives the timing of its pane.
    Timing onTick(TriggerState& state, Instant windowEnd) const;
    /// Call for every pane.
    static void onPane(TriggerState& state, Timing timing);

private:
    /// Flink's windows end at their last millisecond.
    static constexpr Duration lastMoment = std::chrono::milliseconds(1);

    bool onFlinkEvent(TriggerState& state, const TakenEvent& event) const;

    enum class LateTest : std::uint8_t { AtClose, PastClose, EventTime, OwnSession };

    /// The watermark before the first event and after the flush lies beyond all times, and stays there.
    static Instant behind(Instant watermark, Duration by) {
        return watermark == Instant::min() || watermark == Instant::max() ? watermark : watermark - by;
    }

    std::optional<PaneFiring> early_;
    PaneFiring late_;
    bool discards_;
    bool sessions_;
    Duration grace_;
    /// How far behind the watermark an event may be, where that is judged.
    Duration eventGrace_ = grace_;
    Duration gap_;
    Duration wait_{};
    Firing firing_ = Firing::OnWatermark;
    LateTest lateTest_ = LateTest::AtClose;
    bool judgesEventTime_;
    bool waitsForClose_ = false;
    bool microBatches_ = false;
    bool firesEarly_ = false;
    bool restatesEqualValues_ = true;
};

/// Whether a window of this pipeline can publish again after it has published.
inline bool canRevise(const PipelineSettings& pipeline) {
    return Trigger(pipeline).canRevise();
}

} // namespace tideline
