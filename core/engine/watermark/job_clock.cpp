#include "core/engine/watermark/job_clock.h"

#include "core/engine/window/trigger.h"
#include "core/engine/window/work_limits.h"

namespace tideline {
namespace {

/// The instants at which a trigger's timer can be due, descending.
std::vector<Instant> possibleTimers(const EventLog& log, const PipelineSettings& pipeline) {
    std::vector<Instant> timers;
    for (const Duration length : Trigger(pipeline).timerLengths()) {
        const auto before = std::ssize(timers);
        std::ranges::transform(log.arrivalTime.values, std::back_inserter(timers),
                               [length](Instant arrival) { return arrival + length; });
        std::ranges::inplace_merge(timers, timers.begin() + before);
    }
    timers.erase(std::ranges::unique(timers).begin(), timers.end());
    std::ranges::reverse(timers);
    return timers;
}

} // namespace

Instant nextRunOf(const PipelineSettings& pipeline, Instant time) {
    const Duration every = *pipeline.recomputeEvery;
    if (!pipeline.recomputeAt && pipeline.engine != Engine::Batch)
        return ceilTo(time, every);
    const Zone& zone = pipeline.reportZone;
    const Duration at = pipeline.recomputeAt.value_or(Duration());
    const Duration offset = zone.toLocal(time).time_since_epoch() - time.time_since_epoch();
    if (every <= std::chrono::hours(1))
        return ceilTo(time + offset - at, every) + at - offset;
    // A nightly run keeps its hour when the clocks change. An hour that repeats has one run, and so has a skipped one.
    for (Instant reading = floorTo(time + offset - at, every) + at - every;; reading += every) {
        const auto [earlier, later, skipped] = zone.meaningOf(LocalTime(reading.time_since_epoch()));
        if (const Instant run = skipped ? later : earlier; run >= time)
            return run;
    }
}

JobClock::JobClock(WatermarkTrace& trace, const EventLog& log, std::span<const PipelineSettings> epochs,
                   std::span<Incident> incidents)
    : trace_(trace), log_(log), epochs_(epochs), timers_(possibleTimers(log, epochs.front())) {
    for (std::size_t i = incidents.size(); i > 0; --i) {
        if (!incidents[i - 1].restarts())
            backfills_.push_back(&incidents[i - 1]);
    }
    ticks_ = !timers_.empty() || !backfills_.empty() || settings().recomputeEvery;
    const Instant last = std::max(log.arrivalSpan().end, incidents.empty() ? Instant::min() : incidents.back().at.time);
    for (const PipelineSettings& each : epochs)
        requireProportionateClock(log, each, last - log.arrivalSpan().start);
}

JobRun& JobClock::addRun(Instant at, Instant next) {
    JobRun& run = runs_.emplace_back(JobRun{trace_.end(), at, epoch_});
    if (const std::optional<Duration> lookback = settings().lookback) {
        run.endsAfter = at - *lookback;
        run.finalUpTo = next - *lookback;
    }
    return run;
}

void JobClock::runOnSchedule() {
    const Instant next = nextRunOf(settings(), *due_ + Duration(1));
    trace_.runJob(*due_);
    addRun(*due_, next);
    now_ = std::max(now_, *due_ + Duration(1));
    due_ = isBatch() ? std::optional(next) : std::nullopt;
}

void JobClock::runBefore(Instant time) {
    while (true) {
        const Instant backfillAt = backfills_.empty() ? Instant::max() : backfills_.back()->at.time;
        if (due_ && *due_ < time && *due_ <= backfillAt) {
            runOnSchedule();
        } else if (backfillAt < time) {
            trace_.runJob(backfillAt);
            backfills_.back()->position = trace_.end();
            JobRun& run = addRun(backfillAt, due_.value_or(backfillAt));
            std::tie(run.backfill, run.endsAfter, run.starts) =
                std::tuple(true, Instant::min(), backfills_.back()->starts);
            backfills_.pop_back();
        } else {
            break;
        }
    }
    now_ = std::max(now_, time);
    if (!due_ && settings().recomputeEvery)
        due_ = nextRunOf(settings(), now_);
}

void JobClock::passTo(Instant time) {
    for (; !timers_.empty() && timers_.back() < time; timers_.pop_back()) {
        runBefore(timers_.back());
        trace_.passTimer(timers_.back());
    }
    runBefore(time);
}

void JobClock::restart(Incident& incident) {
    passTo(incident.at.time);
    // A run at that very instant comes first, unless rows of the instant are still to come.
    if (const auto [rows, time] = incident.at;
        due_ == time && (rows == log_.size() || log_.arrivalTime[Row{rows}] > time))
        runOnSchedule();
    trace_.restart(incident.at.time);
    incident.position = trace_.end();
    ++epoch_;
    if (settings().recomputeEvery)
        due_ = nextRunOf(settings(), isBatch() ? std::max(now_, incident.resumed.time) : now_);
}

std::vector<JobRun> JobClock::finish(AtEnd atEnd) {
    if (!backfills_.empty() || isBatch())
        passTo(std::max(now_, backfills_.empty() ? now_ : backfills_.front()->at.time) + Duration(1));
    if (atEnd == AtEnd::Flush) {
        trace_.raise(flushedWatermark);
        if (due_)
            addRun(*due_, *due_).finalUpTo = Instant::max();
    }
    std::size_t unusual = runs_.size();
    for (std::size_t i = runs_.size(); i > 0; --i) {
        JobRun& run = runs_[i - 1];
        run.nextUnusual = run.backfill ? i : unusual;
        if (run.backfill || (i > 1 && runs_[i - 2].epoch != run.epoch))
            unusual = i - 1;
    }
    return std::move(runs_);
}

} // namespace tideline
