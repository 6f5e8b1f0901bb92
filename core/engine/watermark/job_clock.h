#pragma once

#include "core/engine/watermark/incidents.h"

namespace tideline {

/// One run of a batch job, on its schedule or as a backfill.
struct JobRun {
    Position position;
    Instant at;
    std::size_t epoch = 0;
    bool backfill = false;
    /// It reaches the windows that end after this and start in `starts`.
    Instant endsAfter = Instant::min();
    Span starts = allTime;
    /// No later run on the schedule reaches the windows that end at or before this.
    Instant finalUpTo = Instant::min();
    /// The index of the next run that is a backfill, follows one, or has another epoch. Up to there, reaches only move
    /// on.
    std::size_t nextUnusual = 0;

    bool reaches(Span window) const { return window.end > endsAfter && starts.contains(window.start); }
};

/// The first run on the pipeline's schedule that is not before `time`.
Instant nextRunOf(const PipelineSettings& pipeline, Instant time);

/// Gives triggers' timers and the runs of a batch job steps of their own, so that what they do has a position between
/// rows. Each comes after all that happens at its instant.
class JobClock {
public:
    /// It gives the backfills among `incidents` their positions. `epochs` are from settingsOverTime().
    JobClock(WatermarkTrace& trace, const EventLog& log, std::span<const PipelineSettings> epochs,
             std::span<Incident> incidents);

    /// False if it adds no step at all.
    bool ticks() const { return ticks_; }
    /// Call before each row and each timed step.
    void passTo(Instant time);
    /// Adds the restart's own step.
    void restart(Incident& incident);
    /// Adds what is still to come, and the flush. With the flush comes the next run on the schedule.
    std::vector<JobRun> finish(AtEnd atEnd);
    /// After finish(), the first run that the log does not reach.
    std::optional<Instant> nextRun() const { return due_; }

private:
    const PipelineSettings& settings() const { return epochs_[epoch_]; }
    bool isBatch() const { return settings().engine == Engine::Batch; }
    void runBefore(Instant time);
    void runOnSchedule();
    JobRun& addRun(Instant at, Instant next);

    WatermarkTrace& trace_;
    const EventLog& log_;
    std::span<const PipelineSettings> epochs_;
    std::size_t epoch_ = 0;
    /// Those that are still to come, the next one last.
    std::vector<Instant> timers_;
    std::vector<Incident*> backfills_;
    bool ticks_ = false;
    Instant now_ = Instant::min();
    /// A recompute job's run is left out if nothing is new since the last, so it may have none due.
    std::optional<Instant> due_;
    std::vector<JobRun> runs_;
};

} // namespace tideline
