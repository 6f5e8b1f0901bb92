#include "core/engine/batch_engine.h"

#include "core/engine/publisher.h"
#include "core/engine/scheduled_job.h"

namespace tideline {
namespace {

/// The scheduled job as the only one that publishes.
class BatchEngine : public ScheduledJob {
public:
    BatchEngine(const Replay& setup, AddedEvents addedEvents, PerRow<Fate>* fates, const Progress& progress)
        : ScheduledJob(setup, setup.watermarked->runs, progress), out(log_, setup.epochs, addedEvents), fates_(fates) {}

    void replayKey(KeyId key, std::span<const Row> rows) {
        // An event is dropped until a run counts it.
        for (const Row row : fates_ ? rows : std::span<const Row>()) {
            if ((*fates_)[row] == Fate::OnTime)
                (*fates_)[row] = Fate::Dropped;
        }
        out.trackWhatIsHeld();
        runKey(key, rows);
        if (fates_)
            judgeUncounted();
        answer_.forEach([this](const LiveWindow& window) {
            if (window.open && window.events > 0)
                (isInReach(window.span) ? out.history.open : out.history.emptied)
                    .items.push_back({window.span, window.events, window.firstRow});
        });
        provisional_.clear();
        redefinedAt_ = lastRun_ = {};
        forgetAnswer();
        out.endKey();
    }

    Publisher out;

private:
    WindowContents& contentsIn(const Epoch& epoch) override {
        out.enter(epoch);
        return out.contents();
    }
    Instant dueUpTo(const JobRun& run) const override { return replay_.dueUpTo(run); }
    bool awaitsCount(Row, Span) const override { return true; }
    bool hasWorkAt(const JobRun& run) const override {
        return !provisional_.empty() && provisional_.begin()->end <= run.finalUpTo;
    }

    std::vector<Span> served() override {
        std::vector<Span> spans;
        for (const auto& [span, id] : out.held())
            spans.push_back(span);
        redefinedAt_ = lastRun_;
        return spans;
    }

    void rewrite(LiveWindow& window, const JobRun& run) override {
        std::vector<Row>& counted = uncountedIn(window);
        // A session that has grown replaces only those of its earlier forms that this run reaches.
        for (const RevisionId old : RevisionIds(window.standing)) {
            if (const Span span = out.history[old].window; !covers(run, span) && out.held().contains(span)) {
                out.disown(window, old);
                if (!std::exchange(window.split, true))
                    out.history.splitters.push_back(counted.empty() ? window.firstRow : counted.back());
            }
        }
        out.publish(key_, window, run.position, window.span.end > run.at ? Timing::Early : Timing::OnTime);
        provisional_.insert(window.span);
        const Instant due = window.span.end + replay_.epochs[run.epoch].settings.delay;
        for (const Row row : fates_ ? counted : std::span<const Row>()) {
            if (Fate& fate = (*fates_)[row]; log_.arrivalTime[row] > due)
                fate = Fate::InGrace;
            else if (!isTaken(fate))
                fate = Fate::OnTime;
        }
        counted.clear();
    }

    void withdraw(Span served, const JobRun& run) override {
        if (answer_.contains(served) || !out.held().contains(served))
            return;
        LiveWindow nothing{contents_->create(), served};
        out.publish(key_, nothing, run.position, Timing::OnTime);
        contents_->release(nothing);
    }

    void endRun(const JobRun& run) override {
        for (; hasWorkAt(run); provisional_.erase(provisional_.begin()))
            out.makeFinal({{}, *provisional_.begin()}, run.position);
        lastRun_ = run.position;
    }

    /// Of the runs that would follow a log that is held.
    bool isInReach(Span window) const {
        const PipelineSettings& settings = replay_.epochs.back().settings;
        return settings.atEnd == AtEnd::Hold && window.end > *replay_.watermarked->nextRun - *settings.lookback;
    }

    void judgeUncounted() {
        PerRow<Fate>& fates = *fates_;
        answer_.forEach([&](const LiveWindow& window) {
            for (const Row row : isInReach(window.span) ? uncountedIn(window) : std::span<const Row>())
                fates[row] = isTaken(fates[row]) ? fates[row] : Fate::OnTime;
        });
        answer_.forEach([&](const LiveWindow& window) {
            for (const Row row : isInReach(window.span) ? std::span<const Row>() : uncountedIn(window)) {
                if (isTaken(fates[row]) && (!assigner_.overlaps() || redefinedAt_.includes(row)))
                    continue; // it was counted under an earlier definition
                fates[row] = isTaken(fates[row]) ? Fate::PartlyLate : Fate::Dropped;
                out.miss(assigner_.beforeMerging(window.span, log_.eventTime[row]), row);
            }
        });
    }

    PerRow<Fate>* fates_;
    /// What it has published and a later run on the schedule can still reach.
    Spans provisional_;
    Position lastRun_;
    /// The last run before the definition last changed.
    Position redefinedAt_;
};

} // namespace

RevisionHistory runBatchJob(const Replay& setup, const JaggedArray<Row>& rowsByKey, KeyBatch keys,
                            AddedEvents addedEvents, PerRow<Fate>* fates, const Progress& progress) {
    BatchEngine job(setup, addedEvents, fates, progress);
    for (KeyId key = keys.first; key < keys.end; ++key)
        job.replayKey(key, rowsByKey[key]);
    return std::move(job.out.history);
}

} // namespace tideline
