#include "core/engine/window_operator.h"

#include "core/engine/known_steps.h"
#include "core/engine/operator_state.h"
#include "core/engine/publisher.h"
#include "core/engine/window_slices.h"

#include <algorithm>

namespace tideline {
class WindowOperator::Windows {
    /// An input other than a row: the checkpoint that a restart will go on from, or the restart itself.
    struct Mark {
        Position position;
        bool isCheckpoint = false;
        const Incident* restart = nullptr;

        /// A checkpoint can be taken at the very step that begins an epoch.
        auto rank() const { return std::pair(position, isCheckpoint); }
    };

public:
    Windows(const EventLog& log, std::span<const Epoch> epochs, const WatermarkTrace& watermarks,
            std::span<const Incident> incidents, AddedEvents addedEvents)
        : log_(log), epochs_(epochs), watermarks_(watermarks), assigner_(epochs.front().settings),
          out(log, epochs, addedEvents) {
        for (const Incident& incident : incidents) {
            if (incident.restarts())
                marks_.push_back({incident.position, false, &incident});
            if (incident.restored)
                marks_.push_back({*incident.restored, true, &incident});
        }
        std::ranges::sort(marks_, {}, &Mark::rank);
        comingMarks_ = marks_;
        enter(0);
    }

    void beginKey(KeyId key, Instant skippedUpTo) {
        key_ = key;
        skippedUpTo_ = skippedUpTo;
    }

    bool takesEventsAhead() const { return takesAhead_; }

    /// What older windows did meanwhile does not bear on such events, so catching up with the watermark can wait.
    std::size_t takeAhead(const EventsByKey& events, std::size_t first, std::size_t end) {
        if (!takesAhead_ || !halfway_.empty() || state_.strands)
            return first;
        while (!comingMarks_.empty() && end > first &&
               events[end - 1].row.number() + 1 >= comingMarks_.front().position.rows)
            --end;
        while (first < end) {
            LiveWindow* window = windowAhead(events[first]);
            if (!window)
                break;
            add(*window, events[first++]);
            if (reachAhead_ && window == &state_.live.newest())
                first = fillAhead(*window, *reachAhead_, events, first, end);
        }
        return first;
    }

    Fate take(EventRef event) { return take(event, watermarks_.takingOf(event.row)); }

    /// All that most events need is inlined here, and what few need is kept out with `noinline`.
    [[gnu::flatten]] Fate take(EventRef event, Position now) {
        const Instant time = log_.timeOf(event);
        if (!halfway_.empty() && now != halfwayAt_)
            publishHalfway();
        if (!comingMarks_.empty() && comingMarks_.front().position < now)
            passMarksBefore(now);
        catchUp(now.steps);
        LiveWindow* newest = overlaps_ || byPanes() ? nullptr : state_.live.newestHolding(time);
        if (!newest || newest->span.end <= watermark_ || trigger_->refuses(time, newest->span.end, watermark_) ||
            (state_.strands && time < watermark_))
            return offerToWindows(event, time, now);
        newest->span = assigner_.extended(newest->span, time);
        add(*newest, event);
        if (trigger_->firesOnEvent(newest->span.end, watermark_))
            fireFor(event.row, *newest, now);
        return time < watermark_ ? Fate::Behind : Fate::OnTime;
    }

    void adoptKey(KeyId key, const RevisionHistory& other) {
        key_ = key;
        const bool closesAtOnce = !trigger_->hasProvisionalPhase();
        for (const Revision& revision : closesAtOnce ? std::span<const Revision>() : other.revisions[key])
            watermarks_.prefetchReaching(trigger_->closesAt(revision.window.end), epoch_);
        for (const Revision& revision : other.revisions[key])
            out.adopt(revision, other.accumulatorsOf(other.idOf(revision)),
                      closesAtOnce ? revision.published : stepReaching(trigger_->closesAt(revision.window.end)));
        for (const Miss& miss : other.misses[key])
            out.miss(miss.window, miss.row);
        out.endKey();
    }

    void missStale(Row row) {
        const Epoch& its = epochs_[epochs_.size() == 1 ? 0 : watermarks_.epochAt(watermarks_.takingOf(row))];
        WindowAssigner(its.settings).forEachWindow(log_.eventTime[row], [&](Span span) { out.miss(span, row); });
    }

    void endKey(std::uint32_t steps) {
        publishHalfway();
        takeSlices(watermark_, Instant::max());
        if (!state_.live.empty() || !checkpoints_.empty())
            passMarks([steps](const Mark& mark) { return mark.position.steps <= steps; });
        catchUp(steps);
        state_.live.forEach([this](const LiveWindow& window) { out.leave(window); });
        out.endKey();
        for (auto& [restart, state] : checkpoints_) {
            WindowContents& contents = out.contentsOf(epochs_[watermarks_.epochAt(*restart->restored)]);
            state.live.forEach([&contents](const LiveWindow& window) { contents.release(window); });
        }
        checkpoints_.clear();
        comingMarks_ = marks_;
        enter(0);
        batch_.clear();
    }

private:
    bool byPanes() const { return trigger_->firing() == Firing::ByPanes; }

    bool isAhead(EventRef event, Instant windowEnd) const {
        const Instant ceiling = watermarks_.ceilingFor(event.row);
        return windowEnd > ceiling && !trigger_->refuses(log_.timeOf(event), windowEnd, ceiling);
    }

    /// The event's window, which now holds its time. Null if that, or any that it joins, is not ahead.
    LiveWindow* windowAhead(EventRef event) {
        const Instant time = log_.timeOf(event);
        if (LiveWindow* newest = state_.live.newestHolding(time)) {
            if (!isAhead(event, newest->span.end))
                return nullptr;
            newest->span = assigner_.extended(newest->span, time);
            return newest;
        }
        // A busy key must not keep all its windows.
        constexpr std::size_t mostWaiting = 16;
        Span own;
        assigner_.forEachWindow(time, [&own](Span span) { own = span; });
        if (!isAhead(event, own.end) || state_.live.size() >= mostWaiting)
            return nullptr;
        const auto merge = state_.live.plan(own);
        return isAhead(event, merge.earliestEnd()) ? &out.contents().apply(state_.live, merge) : nullptr;
    }

    /// Adds events to the newest window until one is not for it, or is not ahead. Gives that one's index.
    [[gnu::flatten]] std::size_t fillAhead(LiveWindow& newest, Duration reach, const EventsByKey& events,
                                           std::size_t first, std::size_t end) {
        Span span = newest.span;
        std::size_t next = first;
        for (; next < end && span.contains(events.timeAt(next)) && span.end > watermarks_.ceilingFor(events[next].row);
             ++next)
            span.end = std::max(span.end, events.timeAt(next) + reach);
        newest.span = span;
        // Sessions end at all times, so each would wait for memory to learn at which steps it fires and closes.
        if (assigner_.merges()) {
            watermarks_.prefetchReaching(span.end, epoch_);
            if (trigger_->closesAt(span.end) != span.end)
                watermarks_.prefetchReaching(trigger_->closesAt(span.end), epoch_);
        }
        out.contents().add(newest, first, next, [&events](std::size_t i) { return events[i]; });
        return next;
    }

    [[gnu::noinline]] Fate offerToWindows(EventRef event, Instant time, Position now) {
        bool taken = false;
        bool refused = false;
        bool overdue = false;
        const auto offer = [&](Span span) {
            const auto merge = state_.live.plan(span);
            if (trigger_->refuses(time, merge.mergedEnd(), watermark_)) {
                refused = true;
                out.miss(span, event.row);
                if (state_.strands && assigner_.merges())
                    refuseStranded(merge, event.row, now);
                return;
            }
            taken = true;
            overdue = overdue || merge.earliestEnd() <= watermark_;
            join(merge, event, now);
        };
        // The windows that have not ended all take it, or all refuse it.
        const bool sliced = bySlices_ && !trigger_->refuses(time, watermark_ + Duration(1), watermark_);
        if (assigner_.forEachWindow(time, offer, sliced ? watermark_ : Instant::max())) {
            taken = true;
            slices_.add(out.contents(), time, event);
        }
        if (trigger_->takesEventsAtClose())
            finaliseClosed(now);
        if (!taken)
            return epochs_[epoch_].settings.diverts() ? Fate::Diverted : Fate::Dropped;
        if (refused)
            return Fate::PartlyLate;
        if (time >= watermark_)
            return Fate::OnTime;
        return overdue ? Fate::InGrace : Fate::Behind;
    }

    /// With no state and no watermark.
    void enter(std::size_t epoch) {
        if (epochs_[epoch].definition != epochs_[epoch_].definition)
            assigner_ = WindowAssigner(epochs_[epoch].settings);
        epoch_ = epoch;
        trigger_ = &epochs_[epoch].trigger;
        out.enter(epochs_[epoch]);
        state_ = OperatorState(assigner_);
        overlaps_ = assigner_.overlaps();
        bySlices_ = trigger_->firing() == Firing::OnWatermark && WindowSlices::serve(assigner_, log_);
        takesAhead_ = trigger_->firing() == Firing::OnWatermark && !overlaps_ && !watermarks_.streamTimes();
        reachAhead_ = trigger_->refusalRule() == Refusal::WindowClosed ? assigner_.plainReach() : std::nullopt;
        watermark_ = noWatermark;
        lastFinalEnd_ = Instant::min();
    }

    /// Gives the windows that end in that range the events that have waited in slices.
    [[gnu::noinline]] void takeSlices(Instant from, Instant to) {
        // Most windows of a quiet key fire and close between two of its events, and need no place in the state.
        const bool passThrough =
            from < watermark_ && !state_.strands && (state_.live.empty() || state_.live.newest().span.end <= from);
        if (passThrough)
            finaliseClosed({});
        slices_.handOver(out.contents(), std::max(from, skippedUpTo_), to, [&](Span span, const auto& fill) {
            if (passThrough && trigger_->closesAt(span.end) <= watermark_) {
                LiveWindow window{out.contents().create(), span};
                fill(window);
                window.open = true;
                if (trigger_->wait() == Duration::zero())
                    publish(window, stepReaching(span.end), Timing::OnTime);
                finalise(window, stepReaching(trigger_->closesAt(span.end)));
                return;
            }
            LiveWindow& window = out.contents().apply(state_.live, state_.live.plan(span));
            fill(window);
            window.stranded = false;
            window.open = true;
        });
    }

    [[gnu::noinline]] void passMarksBefore(Position now) {
        takeSlices(watermark_, Instant::max());
        passMarks([now](const Mark& mark) { return mark.position < now; });
    }

    template <typename IsDue>
    void passMarks(IsDue isDue) {
        auto due = comingMarks_.first(
            static_cast<std::size_t>(std::ranges::partition_point(comingMarks_, isDue) - comingMarks_.begin()));
        comingMarks_ = comingMarks_.subspan(due.size());
        for (; !due.empty() && (!state_.live.empty() || !checkpoints_.empty()); due = due.subspan(1)) {
            const Mark& mark = due.front();
            catchUp(mark.position.steps - (mark.isCheckpoint ? 0 : 1));
            if (!mark.isCheckpoint)
                restart(*mark.restart);
            else if (!state_.live.empty())
                checkpoints_.emplace(mark.restart, state_.checkpoint(out.contents()));
        }
        // A key that holds nothing has nothing to save or to lose.
        if (const std::size_t epoch = due.empty() ? epoch_ : watermarks_.epochAt(due.back().position);
            epoch != epoch_) {
            enter(epoch);
            out.trackWhatIsHeld();
        }
    }

    void restart(const Incident& incident) {
        state_.live.forEach([this](const LiveWindow& window) { out.lose(window); });
        enter(incident.index + 1);
        out.trackWhatIsHeld();
        if (auto saved = checkpoints_.extract(&incident)) {
            state_ = std::move(saved.mapped());
            state_.restore(epochs_[watermarks_.epochAt(*incident.restored)].trigger,
                           watermarks_.valueAt(*incident.restored), *trigger_);
        }
    }

    /// Only a stranded session can be too late and still be there. Flink fails if the event would change its bounds,
    /// and otherwise forgets it.
    void refuseStranded(const LiveWindows::Merge& merge, Row row, Position now) {
        if (merge.first == merge.last || trigger_->isOpen(merge.mergedEnd(), watermark_))
            return;
        const Span session = merge.first->window.span;
        if (std::next(merge.first) != merge.last || hullOf(session, merge.added) != session) {
            out.history.failures.push_back(row);
            return;
        }
        finalise(merge.first->window, now);
        state_.live.erase(session);
    }

    void join(const LiveWindows::Merge& merge, EventRef event, Position now) {
        TakenEvent taken;
        if (byPanes()) {
            const bool creates = merge.first == merge.last;
            taken = {.time = log_.timeOf(event),
                     .arrival = log_.arrivalTime[event.row],
                     .windowEnd = merge.mergedEnd(),
                     .late = merge.mergedEnd() <= watermark_,
                     .creates = creates,
                     .reshapes = !creates && hullOf(merge.first->window.span, merge.added) != merge.first->window.span,
                     .joinsLatePart = !creates && merge.earliestEnd() <= watermark_};
        }
        LiveWindow& window = out.contents().apply(state_.live, merge);
        add(window, event);
        if (byPanes() ? firesPane(window, taken) : trigger_->firesOnEvent(window.span.end, watermark_))
            fireFor(event.row, window, now);
    }

    bool firesPane(const LiveWindow& window, const TakenEvent& event) {
        TriggerState& state = out.contents().triggerStateOf(window);
        const TriggerState before = state;
        const bool fires = trigger_->onEvent(state, event);
        for (const auto timer : {&TriggerState::earlyTimer, &TriggerState::lateTimer}) {
            if (state.*timer && state.*timer != before.*timer)
                state_.timers.emplace(*(state.*timer), window.span);
        }
        if (state.tick && !state.spent && (!before.tick || event.reshapes))
            state_.ticks.emplace(*state.tick, window.span);
        return fires;
    }

    /// One event changes a window once, so the first half of an amendment waits for the second.
    [[gnu::noinline]] void fireFor(Row row, LiveWindow& window, Position now) {
        if (!log_.isFirstHalf(row)) {
            publish(window, now, timingAt(window, watermark_));
            return;
        }
        halfway_.push_back(window.span);
        halfwayAt_ = now;
    }

    [[gnu::noinline]] void publishHalfway() {
        for (const Span span : halfway_) {
            if (LiveWindow& window = state_.live.at(span); window.open)
                publish(window, halfwayAt_, timingAt(window, watermark_));
        }
        halfway_.clear();
    }

    static Timing timingAt(const LiveWindow& window, Instant watermark) {
        return window.span.end <= watermark ? Timing::Late : Timing::Early;
    }

    void add(LiveWindow& window, EventRef event) {
        out.contents().add(window, event);
        window.stranded = false;
        if (!std::exchange(window.open, true) && trigger_->firing() == Firing::EveryBatch)
            batch_.push_back(window.span);
        if (assigner_.merges() && !window.split && assigner_.reaches(lastFinalEnd_, window.span.start)) {
            window.split = true;
            out.history.splitters.push_back(event.row);
        }
    }

    Position stepReaching(Instant value) {
        const auto lookUp = [&] { return watermarks_.reaching(value, key_, epoch_).value_or(watermarks_.end()); };
        return assigner_.merges() || watermarks_.streamTimes()
                   ? lookUp()
                   : knownSteps_.reaching(value, epoch_, assigner_.spacing(), lookUp);
    }

    void catchUp(std::uint32_t steps) {
        for (std::uint32_t step = std::exchange(steps_, steps) + 1; !batch_.empty() && step <= steps; ++step) {
            if (!watermarks_.isJobRun(watermarks_.ofStep(step)))
                publishBatch(watermarks_.ofStep(step));
        }
        if (!state_.timers.empty())
            fireTimers(steps);
        moveWatermark(steps);
    }

    void moveWatermark(std::uint32_t steps) {
        const Instant watermark = watermarks_.valueAfter(steps, key_);
        const Instant before = std::exchange(watermark_, watermark);
        if (watermark == before)
            return;
        if (!slices_.empty())
            takeSlices(before, watermark);
        if (!state_.ticks.empty())
            fireTicks(before);
        if (!state_.live.empty() && state_.live.oldest().span.end <= watermark)
            fireAndClose(before);
    }

    [[gnu::noinline]] void fireAndClose(Instant before) {
        // One that waits until it closes publishes there.
        if (trigger_->wait() == Duration::zero() && !trigger_->ticks()) {
            state_.live.forEachEnding(before, watermark_, [this](LiveWindow& window) {
                if (window.open || byPanes())
                    publish(window, stepReaching(window.span.end), Timing::OnTime);
            });
        }
        if (state_.strands)
            finaliseUnstranded(before);
        else
            finaliseClosed({});
    }

    /// Null if that window has closed.
    LiveWindow* windowAround(Span span) {
        const auto merge = state_.live.plan(span);
        return merge.first == merge.last ? nullptr : &merge.first->window;
    }

    [[gnu::noinline]] void fireTimers(std::uint32_t steps) {
        for (; !state_.timers.empty(); state_.timers.pop()) {
            const auto [due, span] = state_.timers.top();
            const std::optional<Position> position = watermarks_.paneTimerAt(due);
            if (!position || position->steps > steps)
                return;
            moveWatermark(position->steps);
            LiveWindow* window = windowAround(span);
            if (window && Trigger::onTimer(out.contents().triggerStateOf(*window), due, window->span.end <= watermark_))
                publish(*window, *position, timingAt(*window, watermark_));
        }
    }

    /// A tick that was already overdue when it was set has waited for the watermark to rise above `before`.
    [[gnu::noinline]] void fireTicks(Instant before) {
        while (!state_.ticks.empty() && Trigger::dueAt(state_.ticks.top().first) <= watermark_) {
            const auto [tick, span] = state_.ticks.top();
            state_.ticks.pop();
            LiveWindow* window = windowAround(span);
            if (!window || out.contents().triggerStateOf(*window).tick != tick ||
                out.contents().triggerStateOf(*window).spent)
                continue;
            TriggerState& state = out.contents().triggerStateOf(*window);
            const Timing timing = trigger_->onTick(state, window->span.end);
            if (!state.spent)
                state_.ticks.emplace(*state.tick, window->span);
            if (window->open || trigger_->firesWithoutNews())
                publish(*window, stepReaching(std::max(Trigger::dueAt(tick), before + Duration(1))),
                        window->span.end <= before ? Timing::Late : timing);
        }
    }

    /// Every micro-batch ends with a step.
    [[gnu::noinline]] void publishBatch(Position end) {
        std::ranges::sort(batch_);
        for (const Span span : batch_) {
            LiveWindow& window = state_.live.at(span);
            publish(window, end, window.span.end <= watermarks_.valueAt(end) ? Timing::OnTime : Timing::Early);
        }
        batch_.clear();
    }

    void finaliseClosed(Position notBefore) {
        while (!state_.live.empty() && trigger_->closesAt(state_.live.oldest().span.end) <= watermark_) {
            LiveWindow& window = state_.live.oldest();
            finalise(window, std::max(notBefore, stepReaching(trigger_->closesAt(window.span.end))));
            state_.live.eraseOldest();
        }
    }

    /// The flush closes stranded windows too.
    void finaliseUnstranded(Instant before) {
        const bool flushes = watermark_ == flushedWatermark;
        std::vector<Span> closed;
        state_.live.forEachEnding(flushes ? Instant::min() : trigger_->closedUpTo(before),
                                  trigger_->closedUpTo(watermark_), [&](LiveWindow& window) {
                                      if (window.stranded && !flushes)
                                          return;
                                      finalise(window, window.stranded
                                                           ? watermarks_.end()
                                                           : stepReaching(trigger_->closesAt(window.span.end)));
                                      closed.push_back(window.span);
                                  });
        for (const Span span : closed)
            state_.live.erase(span);
    }

    void publish(LiveWindow& window, Position now, Timing timing) {
        if (byPanes())
            Trigger::onPane(out.contents().triggerStateOf(window), timing);
        out.publish(key_, window, now, timing);
    }

    void finalise(LiveWindow& window, Position now) {
        if (window.open)
            publish(window, now,
                    trigger_->closesAt(window.span.end) == window.span.end ? Timing::OnTime : Timing::Late);
        out.makeFinal(window, now);
        lastFinalEnd_ = window.span.end;
        out.release(window);
    }

    const EventLog& log_;
    std::span<const Epoch> epochs_;
    const WatermarkTrace& watermarks_;
    std::vector<Mark> marks_;
    std::span<const Mark> comingMarks_;
    std::size_t epoch_ = 0;
    const Trigger* trigger_ = &epochs_.front().trigger;
    WindowAssigner assigner_;
    OperatorState state_{assigner_};
    /// They are emptied into the state before a checkpoint or a restart.
    WindowSlices slices_{assigner_};
    bool overlaps_ = false;
    bool bySlices_ = false;
    bool takesAhead_ = false;
    /// Set where a window that is ahead takes any event within its bounds.
    std::optional<Duration> reachAhead_;
    KnownSteps knownSteps_;
    /// By the restart that will go on from each. One that holds nothing is left out.
    std::map<const Incident*, OperatorState> checkpoints_;
    /// The windows that are to fire for the first half of an amendment, and where.
    std::vector<Span> halfway_;
    Position halfwayAt_;
    KeyId key_ = 0;
    Instant skippedUpTo_ = Instant::min();
    /// The windows that will publish when this micro-batch ends.
    std::vector<Span> batch_;
    std::uint32_t steps_ = 0;
    Instant watermark_ = noWatermark;
    Instant lastFinalEnd_ = Instant::min();

public:
    Publisher out;
};

WindowOperator::WindowOperator(const EventLog& log, const PipelineSettings& pipeline, const WatermarkTrace& watermarks,
                               AddedEvents addedEvents)
    : ownEpoch_{Epoch(pipeline)},
      windows_(std::make_unique<Windows>(log, ownEpoch_, watermarks, std::span<const Incident>(), addedEvents)) {}

WindowOperator::WindowOperator(const EventLog& log, std::span<const Epoch> epochs, const WatermarkTrace& watermarks,
                               std::span<const Incident> incidents, AddedEvents addedEvents)
    : windows_(std::make_unique<Windows>(log, epochs, watermarks, incidents, addedEvents)) {}

WindowOperator::~WindowOperator() = default;

void WindowOperator::beginKey(KeyId key, Instant skippedUpTo) {
    windows_->beginKey(key, skippedUpTo);
}

bool WindowOperator::takesEventsAhead() const {
    return windows_->takesEventsAhead();
}

std::size_t WindowOperator::takeAhead(const EventsByKey& events, std::size_t first, std::size_t end) {
    return windows_->takeAhead(events, first, end);
}

Fate WindowOperator::take(EventRef event) {
    return windows_->take(event);
}

Fate WindowOperator::take(EventRef event, Position position) {
    return windows_->take(event, position);
}

void WindowOperator::adoptKey(KeyId key, const RevisionHistory& other) {
    windows_->adoptKey(key, other);
}

void WindowOperator::missStale(Row row) {
    windows_->missStale(row);
}

void WindowOperator::endKey(std::uint32_t steps) {
    windows_->endKey(steps);
}

const RevisionHistory& WindowOperator::history() const {
    return windows_->out.history;
}

RevisionHistory WindowOperator::finish() {
    return std::move(windows_->out.history);
}

} // namespace tideline
