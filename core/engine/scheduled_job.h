#pragma once

#include "core/engine/replay.h"
#include "core/engine/window_contents.h"

#include <deque>

namespace tideline {

/// A query that runs again and again over all that has arrived: the batch engine, or the recompute job beside a stream.
///
/// It keeps one key's answer up to date as rows arrive, and visits only the runs that can find something new, and in
/// them only the windows that changed. So its time grows with the events and the windows that it rewrites.
class ScheduledJob {
public:
    virtual ~ScheduledJob() = default;

protected:
    struct ByEnd {
        bool operator()(Span a, Span b) const { return std::pair(a.end, a.start) < std::pair(b.end, b.start); }
    };
    using Spans = absl::btree_set<Span, ByEnd>;

    ScheduledJob(const Replay& replay, std::span<const JobRun> runs, const Progress& progress);

    /// Afterwards `answer_` has all the key's rows, also those that came after the last run.
    void runKey(KeyId key, std::span<const Row> rows);
    void forgetAnswer();
    /// The next run that reaches it is to look at what consumers hold in that place.
    void suspect(Span served);
    /// The rows that the window has taken, that await a count, and that no run has counted there.
    std::vector<Row>& uncountedIn(const LiveState& window);
    bool covers(const JobRun& run, Span window) const { return run.reaches(window) && window.end <= dueUpTo(run); }

    virtual WindowContents& contentsIn(const Epoch& epoch) = 0;
    /// A run leaves out the windows that end after this.
    virtual Instant dueUpTo(const JobRun& run) const = 0;
    virtual bool awaitsCount(Row row, Span own) const = 0;
    /// Whether it has work of its own for this run, and so for the later ones.
    virtual bool hasWorkAt(const JobRun& run) const = 0;
    /// What consumers hold.
    virtual std::vector<Span> served() = 0;
    virtual void beginRun(const JobRun&) {}
    virtual void rewrite(LiveWindow& window, const JobRun& run) = 0;
    /// The answer may have no such window any more.
    virtual void withdraw(Span served, const JobRun& run) = 0;
    virtual void endRun(const JobRun&) {}

    const Replay& replay_;
    const EventLog& log_;
    KeyId key_ = 0;
    WindowAssigner assigner_;
    LiveWindows answer_{assigner_};
    WindowContents* contents_ = nullptr;

private:
    void takeRows(std::span<const Row> rows, std::size_t epoch, Position until);
    void take(Row row, Span own);
    /// Takes those that the run covers out of `spans`.
    std::vector<Span> takeCovered(Spans& spans, const JobRun& run) const;
    std::size_t nextRunAfter(std::size_t index, std::span<const Row> rows) const;

    std::span<const JobRun> runs_;
    const Progress& progress_;
    std::size_t definition_ = 0;
    std::size_t rowsTaken_ = 0;
    /// The windows of the answer that have changed since a run looked at them.
    Spans changed_;
    Spans suspects_;
    /// By slot. Its lists stay in place as it grows.
    std::deque<std::vector<Row>> uncounted_;
};

} // namespace tideline
