#include "core/engine/window/trigger.h"

#include <algorithm>

namespace tideline {
namespace {

std::optional<Instant> earliest(std::optional<Instant> a, std::optional<Instant> b) {
    return a && b ? std::min(a, b) : std::max(a, b);
}

void startTimer(std::optional<Instant>& timer, const std::optional<PaneFiring>& firing, Instant arrival) {
    if (!timer && firing && firing->kind == PaneFiring::Kind::Arrival)
        timer = arrival + firing->interval;
}

bool hasCounted(const TriggerState& state, const std::optional<PaneFiring>& firing) {
    return firing && firing->kind == PaneFiring::Kind::Count && state.count >= firing->count;
}

} // namespace

void TriggerState::absorb(const TriggerState& other) {
    count += other.count;
    earlyTimer = earliest(earlyTimer, other.earlyTimer);
    lateTimer = earliest(lateTimer, other.lateTimer);
    tick = earliest(tick, other.tick);
}

Trigger::Trigger(const PipelineSettings& pipeline)
    : early_(pipeline.early), late_(pipeline.lateFire.value_or(PaneFiring())), discards_(pipeline.discards()),
      sessions_(pipeline.window.isSession()), grace_(pipeline.graceInForce()), gap_(pipeline.window.size),
      judgesEventTime_(pipeline.lateWhen == LateWhen::BehindWatermark) {
    if (pipeline.dedupeBy == DedupeBy::EventTime)
        std::tie(judgesEventTime_, eventGrace_) = std::pair(true, dedupeTolerance);
    if (judgesEventTime_)
        lateTest_ = LateTest::EventTime;
    switch (pipeline.engine) {
    case Engine::Flink: break;
    case Engine::Batch:
    case Engine::FlinkSql: restatesEqualValues_ = false; break;
    case Engine::Spark:
        microBatches_ = true;
        lateTest_ = pipeline.window.isSession() ? LateTest::OwnSession : lateTest_;
        break;
    case Engine::Beam: lateTest_ = pipeline.window.isSession() ? LateTest::OwnSession : lateTest_; break;
    case Engine::KafkaStreams: lateTest_ = pipeline.window.isSession() ? LateTest::PastClose : lateTest_; break;
    }
    switch (pipeline.emitMode) {
    case EmitMode::OnTime:
    case EmitMode::Dual: break;
    case EmitMode::Running: firing_ = microBatches_ ? Firing::EveryBatch : Firing::EveryEvent; break;
    case EmitMode::Final:
        waitsForClose_ = true;
        wait_ = grace_;
        break;
    }
    firesEarly_ = firing_ != Firing::OnWatermark || pipeline.early;
    if (pipeline.early || pipeline.lateFire)
        firing_ = Firing::ByPanes;
    if (pipeline.engine == Engine::Batch)
        firing_ = Firing::ByRuns;
}

Refusal Trigger::refusalRule() const {
    if (lateTest_ == LateTest::OwnSession)
        return Refusal::GapBehindWatermark;
    return judgesEventTime_ ? Refusal::BehindWatermark : Refusal::WindowClosed;
}

Refusal Trigger::whyRefused(Instant end, Instant watermark) const {
    if (closesAt(end) <= watermark)
        return Refusal::WindowClosed;
    return lateTest_ == LateTest::OwnSession ? Refusal::GapBehindWatermark : Refusal::BehindWatermark;
}

std::vector<Duration> Trigger::timerLengths() const {
    std::vector<Duration> lengths;
    for (const PaneFiring& firing : {early_.value_or(PaneFiring()), late_}) {
        if (firing.kind == PaneFiring::Kind::Arrival)
            lengths.push_back(firing.interval);
    }
    return lengths;
}

bool Trigger::onEvent(TriggerState& state, const TakenEvent& event) const {
    if (ticks())
        return onFlinkEvent(state, event);
    if (event.reshapes) {
        (event.late ? state.earlyTimer : state.lateTimer).reset();
        state.count = !event.late && event.joinsLatePart ? 0 : state.count;
    }
    ++state.count;
    if (!event.late) {
        // Only a timer that came due while its session was late can be overdue.
        const bool overdue = state.earlyTimer && *state.earlyTimer < event.arrival;
        startTimer(state.earlyTimer, early_, event.arrival);
        return overdue || hasCounted(state, early_);
    }
    if (event.creates)
        return true;
    if (sessions_)
        startTimer(state.earlyTimer, early_, event.arrival);
    startTimer(state.lateTimer, late_, event.arrival);
    return hasCounted(state, late_);
}

bool Trigger::onFlinkEvent(TriggerState& state, const TakenEvent& event) const {
    state.spent = state.spent && !event.reshapes;
    if (!event.late && !state.tick)
        state.tick = std::min(floorTo(event.time, early_->interval) + early_->interval, event.windowEnd - lastMoment);
    return event.late;
}

Timing Trigger::onTick(TriggerState& state, Instant windowEnd) const {
    state.spent = *state.tick >= windowEnd - lastMoment;
    state.tick = std::min(*state.tick + early_->interval, windowEnd - lastMoment);
    return state.spent ? Timing::OnTime : Timing::Early;
}

void Trigger::onPane(TriggerState& state, Timing timing) {
    state.count = 0;
    state.lateTimer.reset();
    if (timing != Timing::Late)
        state.earlyTimer.reset();
}

} // namespace tideline
