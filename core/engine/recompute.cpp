#include "core/engine/recompute.h"

#include "core/engine/scheduled_job.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace tideline {
namespace {

/// The scheduled job beside a stream, whose final windows it overwrites.
class RecomputeJob : public ScheduledJob {
public:
    RecomputeJob(const Replay& replay, std::span<const JobRun> runs, Recomputation& out, const Progress& progress)
        : ScheduledJob(replay, runs, progress), history_(replay.history), out_(out),
          restarts_(replay.epochs.size() > 1), allContents_(log_, restarts_ ? AddedEvents::Keep : AddedEvents::Forget) {
    }

    void correctKey(KeyId key) {
        news_.clear();
        for (const Revision& revision : history_.revisions[key]) {
            news_.push_back({revision.published, history_.idOf(revision), Change::Publish});
            if (revision.outcome == Outcome::Final)
                news_.push_back({revision.closed, history_.idOf(revision), Change::Final});
        }
        std::ranges::stable_sort(news_, {}, &LedgerEntry::position);
        unheard_ = news_;
        runKey(key, replay_.watermarked->rowsByKey()[key]);
        if (restarts_)
            hearUpTo(replay_.end());
        noteNeverCorrected();
        forgetAnswer();
        served_.clear();
        counted_.clear();
    }

private:
    struct Served {
        std::uint32_t events = 0;
        /// It is no longer the stream's to change.
        bool finished = false;
    };
    using Table = std::map<std::pair<Span, RevisionId>, Served>;

    WindowContents& contentsIn(const Epoch& epoch) override { return allContents_.of(epoch); }
    /// Without restarts, a session is known to be left by the stream when its final parts and misses hold all its
    /// events.
    bool countsEvents() const { return assigner_.merges() && !restarts_; }
    Instant dueUpTo(const JobRun& run) const override {
        return countsEvents() ? Instant::max() : replay_.everClosedUpTo(run.position, key_);
    }
    bool awaitsCount(Row row, Span own) const override {
        return replay_.fates[row] >= Fate::PartlyLate &&
               std::ranges::binary_search(history_.misses[key_], Miss{own, row}) && !counted_.contains({own, row});
    }
    bool hasWorkAt(const JobRun& run) const override {
        return !unheard_.empty() && unheard_.front().position <= run.position;
    }
    std::vector<Span> served() override {
        std::vector<Span> spans;
        for (const auto& entry : served_)
            spans.push_back(entry.first.first);
        return spans;
    }
    void beginRun(const JobRun& run) override { hearUpTo(run.position); }

    void hearUpTo(Position position) {
        for (; !unheard_.empty() && unheard_.front().position <= position; unheard_ = unheard_.subspan(1)) {
            const RevisionId id = unheard_.front().revision;
            const Revision& revision = history_[id];
            if (unheard_.front().change != Change::Final)
                hearPublication(id, revision);
            else if (const auto held = served_.find({revision.window, id}); held != served_.end())
                held->second.finished = true;
            if (restarts_ || unheard_.front().change == Change::Final)
                suspect(revision.window);
        }
    }

    void hearPublication(RevisionId id, const Revision& revision) {
        std::vector<RevisionId> displaced;
        const auto displace = [&](Span span) {
            auto held = served_.lower_bound({span, 0});
            for (; held != served_.end() && held->first.first == span; held = served_.erase(held))
                displaced.push_back(held->first.second);
        };
        if (restarts_)
            displace(revision.window);
        for (const RevisionId old : history_.replaced[id]) {
            if (restarts_)
                displace(history_[old].window);
            served_.erase({history_[old].window, old});
        }
        if (restarts_ && !std::ranges::equal(displaced, history_.replaced[id])) {
            out_.overwritten.insert(out_.overwritten.end(), displaced.begin(), displaced.end());
            out_.displaced[id] = std::move(displaced);
        }
        if (revision.events > 0)
            served_[{revision.window, id}] = {revision.events};
    }

    /// That window itself, or the sessions within it.
    std::vector<Table::iterator> servedIn(Span window) {
        std::vector<Table::iterator> found;
        for (auto held = served_.lower_bound({assigner_.merges() ? Span{window.start, window.start} : window, 0});
             held != served_.end() &&
             (assigner_.merges() ? held->first.first.start < window.end : held->first.first == window);
             ++held) {
            if (held->first.first.end <= window.end)
                found.push_back(held);
        }
        return found;
    }

    bool shows(const Table::value_type& held, const LiveWindow& window) const {
        const auto [span, id] = held.first;
        return span == window.span && held.second.events == window.events &&
               contents_->figures().hasValuesOf(window.slot,
                                                out_.holds(id) ? out_[id].accumulators : history_.accumulatorsOf(id));
    }

    void rewrite(LiveWindow& window, const JobRun& run) override {
        window.open = false;
        std::vector<Row>& uncounted = uncountedIn(window);
        const std::vector<Table::iterator> old = servedIn(window.span);
        std::size_t left = uncounted.size();
        for (const auto& held : old)
            left += held->second.finished ? held->second.events : 0;
        if (countsEvents() && left != window.events)
            return;
        const bool differs =
            restarts_ ? old.size() != 1 || !shows(*old.front(), window) : !uncounted.empty() || old.size() > 1;
        for (const Row row : uncounted)
            counted_.insert({assigner_.beforeMerging(window.span, log_.eventTime[row]), row});
        std::vector<Row> added = std::exchange(uncounted, {});
        if (differs)
            overwrite(window, old, std::move(added), run);
    }

    void withdraw(Span served, const JobRun& run) override {
        const auto merge = answer_.plan(served);
        if (merge.first != merge.last && hullOf(merge.first->window.span, served) == merge.first->window.span)
            return;
        std::vector<Table::iterator> old = servedIn(served);
        std::erase_if(old,
                      [served](const auto& held) { return held->first.first != served || held->second.events == 0; });
        const LiveWindow nothing{contents_->create(), served};
        if (!old.empty())
            overwrite(nothing, old, {}, run);
        contents_->release(nothing);
    }

    void overwrite(const LiveWindow& window, std::vector<Table::iterator> old, std::vector<Row> added,
                   const JobRun& run) {
        Correction correction{key_, window.span, window.events, run.position, run.at};
        // The stream's windows in their order, and then earlier corrections in theirs.
        std::ranges::stable_sort(old, {},
                                 [this](const auto& held) { return std::max(held->first.second + 1, out_.firstId); });
        for (const auto& held : old) {
            correction.replaced.push_back(held->first.second);
            served_.erase(held);
        }
        correction.added = std::move(added);
        std::ranges::sort(correction.added, {}, [this](Row row) { return std::pair(log_.eventTime[row], row); });
        std::ranges::copy(contents_->figures().accumulators(window.slot), std::back_inserter(correction.accumulators));
        if (restarts_)
            correction.allEvents = contents_->addedTo(window);
        served_[{window.span, static_cast<RevisionId>(out_.firstId + out_.corrections.size())}] = {window.events, true};
        out_.corrections.push_back(std::move(correction));
    }

    void noteNeverCorrected() {
        const std::optional<Instant> next = replay_.watermarked->nextRun;
        for (const Miss& miss : next ? history_.misses[key_] : std::span<const Miss>()) {
            // A run after the end of a log that is held could still reach it.
            const bool awaited = !replay_.watermarks().isFlush(replay_.end()) &&
                                 answer_.plan(miss.window).mergedEnd() > *next - *replay_.pipeline.lookback;
            if (!awaited && !counted_.contains(miss))
                out_.neverCorrected.push_back(miss);
        }
    }

    const RevisionHistory& history_;
    Recomputation& out_;
    const bool restarts_;
    EpochContents allContents_;
    /// What the stream tells consumers of this key.
    std::vector<LedgerEntry> news_;
    std::span<const LedgerEntry> unheard_;
    /// What they hold.
    Table served_;
    std::set<Miss> counted_;
};

void index(Recomputation& made) {
    for (const Correction& correction : made.corrections) {
        made.order.push_back(made.idOf(correction));
        made.overwritten.insert(made.overwritten.end(), correction.replaced.begin(), correction.replaced.end());
        for (const Row row : correction.added)
            made.corrected.emplace_back(row, made.order.back());
    }
    std::ranges::sort(made.order, {},
                      [&made](RevisionId id) { return std::tuple(made[id].position, made[id].window.end, id); });
    std::ranges::sort(made.overwritten);
    std::ranges::sort(made.corrected);
    std::ranges::sort(made.neverCorrected);
}

} // namespace

std::span<const Correction> Recomputation::of(KeyId key) const {
    const auto found = std::ranges::equal_range(corrections, key, {}, &Correction::key);
    return {found.begin(), found.end()};
}

std::span<const RevisionId> Recomputation::between(Position from, Position to) const {
    const auto past = [this](Position position) {
        return std::ranges::upper_bound(order, position, {}, [this](RevisionId id) { return (*this)[id].position; });
    };
    return {past(from), past(std::max(from, to))};
}

const Correction* Recomputation::correctionOf(const Miss& miss) const {
    for (const auto& [row, id] :
         std::ranges::equal_range(corrected, miss.row, {}, &std::pair<Row, RevisionId>::first)) {
        if (hullOf((*this)[id].window, miss.window) == (*this)[id].window)
            return &(*this)[id];
    }
    return nullptr;
}

bool Recomputation::neverReaches(const Miss& miss) const {
    return std::ranges::binary_search(neverCorrected, miss);
}

Recomputation recompute(const Replay& replay, Position until, const Progress& progress, bool someKeysOnly) {
    const RevisionHistory& history = replay.history;
    Recomputation made{static_cast<RevisionId>(history.revisions.items.size())};
    if (!replay.pipeline.hasRecomputeJob() || replay.log->size() == 0)
        return made;
    const std::vector<JobRun>& runs = replay.watermarked->runs;
    RecomputeJob job(replay, {runs.begin(), std::ranges::upper_bound(runs, until, {}, &JobRun::position)}, made,
                     progress);
    for (KeyId key = 0; key < history.revisions.groups(); ++key) {
        progress.tick("Recomputing", key, history.revisions.groups());
        const bool wasReplayed = !history.revisions[key].empty() || !someKeysOnly;
        if (!history.misses[key].empty() || std::ranges::any_of(history.revisions[key], &Revision::split) ||
            (replay.epochs.size() > 1 && wasReplayed))
            job.correctKey(key);
    }
    index(made);
    return made;
}

} // namespace tideline
