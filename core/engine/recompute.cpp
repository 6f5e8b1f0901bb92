#include "core/engine/recompute.h"

#include "core/engine/aggregate/accumulator_pool.h"
#include "core/engine/replay.h"
#include "core/engine/window/batch_windows.h"

#include "core/engine/window/merging_window_set.h"
#include <algorithm>
#include <tuple>

namespace tideline {
namespace {

struct JobRun {
    Position position;
    Instant at;
};

/// A window that is served: what the stream left of it, or a correction.
struct ServedWindow {
    RevisionId id = 0;
    Span window;
    std::uint32_t events = 0;
    Position finished;
};

/// What the events that have arrived make of a settled window so far: all of it, or one of its sessions.
struct Part {
    AccumulatorPool::Slot slot{};
    std::uint32_t events = 0;
    /// What is served for it and is no longer the stream's to change, and how many events that holds.
    std::vector<ServedWindow> served;
    std::uint32_t servedEvents = 0;
    /// The missed events that no correction has counted.
    std::vector<Row> uncounted;
    bool changed = false;
};

Instant runAfterTheLog(const Replay& replay) {
    return ceilTo(replay.timeOf(replay.end()), *replay.pipeline.recomputeEvery);
}

std::vector<JobRun> runsOf(const Replay& replay, Position until) {
    std::vector<JobRun> runs;
    for (const Position position : replay.watermarks().jobRuns())
        runs.push_back({position, replay.timeOf(position)});
    if (replay.watermarks().isFlush(replay.end()))
        runs.push_back({replay.end(), runAfterTheLog(replay)});
    std::erase_if(runs, [until](const JobRun& run) { return run.position > until; });
    return runs;
}

/// Works on one window of the settled answer at a time, since no correction reaches beyond one.
class RecomputeJob {
public:
    RecomputeJob(const Replay& replay, Position until, Recomputation& out, const Progress& progress)
        : replay_(replay), log_(*replay.log), out_(out), assigner_(replay.pipeline), pool_(replay.figures),
          runs_(runsOf(replay, until)), progress_(progress) {}

    void correctKey(KeyId key) {
        key_ = key;
        std::vector<Row> rows;
        std::ranges::copy_if(replay_.watermarked->rowsByKey[key], std::back_inserter(rows),
                             [this](Row row) { return !isInvalid(replay_.fates[row]); });
        std::ranges::stable_sort(rows, {}, [this](Row row) { return log_.eventTime[row]; });
        const std::vector<ServedWindow> finals = finalWindowsOfKey();
        const std::span<const Miss> misses = replay_.history.misses[key];
        for (const BatchWindow& whole :
             assigner_.merges() ? partsOf(allTime, rows, log_, assigner_) : missedWindows(rows, misses)) {
            const auto itsFinals = within(std::span(finals), whole.window);
            misses_ = within(misses, whole.window);
            served_.assign(itsFinals.begin(), itsFinals.end());
            std::ranges::stable_sort(served_, {}, &ServedWindow::finished);
            if (!misses_.empty() || served_.size() > 1)
                correctWindow(whole);
        }
    }

private:
    /// Of items in order of their windows, those that belong to `window`.
    template <typename Item>
    std::span<const Item> within(std::span<const Item> items, Span window) const {
        const auto isBefore = [&](const Item& item) {
            return assigner_.merges() ? item.window.start < window.start : item.window < window;
        };
        const auto first = std::ranges::partition_point(items, isBefore);
        return {first, std::find_if(first, items.end(),
                                    [&](const Item& item) { return hullOf(item.window, window) != window; })};
    }

    std::vector<ServedWindow> finalWindowsOfKey() const {
        std::vector<ServedWindow> finals;
        for (const Revision& revision : replay_.history.revisions[key_]) {
            if (revision.outcome == Outcome::Final)
                finals.push_back({replay_.history.idOf(revision), revision.window, revision.events, revision.closed});
        }
        std::ranges::stable_sort(finals, {}, &ServedWindow::window);
        return finals;
    }

    std::vector<BatchWindow> missedWindows(std::span<const Row> rows, std::span<const Miss> misses) const {
        const auto from = [&](Instant time) {
            return std::ranges::lower_bound(rows, time, {}, [this](Row row) { return log_.eventTime[row]; });
        };
        std::vector<BatchWindow> windows;
        for (const Miss& miss : misses) {
            if (windows.empty() || windows.back().window != miss.window)
                windows.push_back({miss.window, {from(miss.window.start), from(miss.window.end)}});
        }
        return windows;
    }

    bool isMissed(Row row, Span window) const {
        return std::ranges::binary_search(misses_, Miss{assigner_.beforeMerging(window, log_.eventTime[row]), row});
    }

    /// When a window that is not a session can take no more events.
    std::optional<Position> closingOf(Span window) const {
        return assigner_.merges() ? Position{} : replay_.whenClosed(window.end, key_);
    }

    /// The runs that can find something new in the window.
    std::vector<std::size_t> runsFor(Position closing) const {
        std::vector<std::size_t> runs;
        const auto after = [&](Position position) {
            const auto run = std::ranges::lower_bound(runs_, std::max(position, closing), {}, &JobRun::position);
            if (run != runs_.end())
                runs.push_back(static_cast<std::size_t>(run - runs_.begin()));
        };
        for (const Miss& miss : misses_)
            after(replay_.watermarks().takingOf(miss.row));
        for (const ServedWindow& served : served_)
            after(served.finished);
        std::ranges::sort(runs);
        runs.erase(std::ranges::unique(runs).begin(), runs.end());
        return runs;
    }

    /// Each run takes in only what is new since the one before, and looks only at the parts that this changed.
    void correctWindow(const BatchWindow& whole) {
        const std::optional<Position> closing = closingOf(whole.window);
        const Duration lookback = *replay_.pipeline.lookback;
        counted_.clear();
        std::vector<Row> rows(whole.rows.begin(), whole.rows.end());
        std::ranges::sort(rows);
        auto row = rows.begin();
        auto served = served_.begin();
        for (const std::size_t index : closing ? runsFor(*closing) : std::vector<std::size_t>()) {
            const JobRun& run = runs_[index];
            if (whole.window.end <= run.at - lookback)
                break;
            for (; row != rows.end() && run.position.includes(*row); ++row)
                take(*row, whole.window);
            for (; served != served_.end() && served->finished <= run.position; ++served) {
                Part& part = changedPartAt(served->window);
                part.served.push_back(*served);
                part.servedEvents += served->events;
            }
            std::ranges::sort(changed_);
            for (const Span span : std::exchange(changed_, {})) {
                auto& part = parts_.plan(span).first->window;
                if (std::exchange(part.changed, false) && part.span.end > run.at - lookback)
                    overwrite(part, part.span, run);
            }
        }
        parts_.forEachEnding(Instant::min(), Instant::max(), [this](const Part& part) { pool_.release(part.slot); });
        parts_.clear();
        if (!replay_.watermarks().isFlush(replay_.end()) && whole.window.end > runAfterTheLog(replay_) - lookback)
            return; // a run after the log's end could still reach them
        std::ranges::sort(counted_);
        std::ranges::copy_if(misses_, std::back_inserter(out_.neverCorrected),
                             [this](const Miss& miss) { return !std::ranges::binary_search(counted_, miss.row); });
    }

    Part& changedPartAt(Span span) {
        const auto absorb = [this](Part& kept, Part& later) {
            pool_.merge(kept.slot, later.slot);
            kept.events += later.events;
            kept.servedEvents += later.servedEvents;
            moveAll(later.served, kept.served);
            moveAll(later.uncounted, kept.uncounted);
        };
        Part& part = parts_.apply(
            parts_.plan(span), [this] { return Part{pool_.acquire()}; }, absorb);
        if (!std::exchange(part.changed, true))
            changed_.push_back(span);
        return part;
    }

    void take(Row row, Span whole) {
        progress_.tick("Recomputing", taken_++ % log_.size(), log_.size());
        Part& part = changedPartAt(assigner_.beforeMerging(whole, log_.eventTime[row]));
        pool_.add(part.slot, row);
        part.events = log_.withdraws(row) ? part.events - 1 : part.events + 1;
        if (isMissed(row, whole))
            part.uncounted.push_back(row);
    }

    void overwrite(Part& part, Span window, const JobRun& run) {
        // Any other window is looked at only once it has closed.
        const bool streamIsDone = !assigner_.merges() || part.servedEvents + part.uncounted.size() == part.events;
        if (!streamIsDone || (part.uncounted.empty() && part.served.size() < 2))
            return;
        Correction correction{key_, window, part.events, run.position, run.at};
        // The stream's windows in their order, and then earlier corrections in theirs.
        std::ranges::sort(part.served, {}, [this](const ServedWindow& served) {
            return std::tuple(std::max(served.id + 1, out_.firstId), served.window, served.id);
        });
        std::ranges::transform(part.served, std::back_inserter(correction.replaced), &ServedWindow::id);
        correction.added = std::exchange(part.uncounted, {});
        std::ranges::sort(correction.added, {}, [this](Row row) { return std::pair(log_.eventTime[row], row); });
        std::ranges::copy(pool_.accumulators(part.slot), std::back_inserter(correction.accumulators));
        part.served = {
            {static_cast<RevisionId>(out_.firstId + out_.corrections.size()), window, part.events, run.position}};
        part.servedEvents = part.events;
        counted_.insert(counted_.end(), correction.added.begin(), correction.added.end());
        out_.corrections.push_back(std::move(correction));
    }

    const Replay& replay_;
    const EventLog& log_;
    Recomputation& out_;
    WindowAssigner assigner_;
    AccumulatorPool pool_;
    std::vector<JobRun> runs_;

    const Progress& progress_;
    std::size_t taken_ = 0;
    KeyId key_ = 0;
    std::span<const Miss> misses_;
    /// The stream's final windows within this one, in the order that they became final.
    std::vector<ServedWindow> served_;
    MergingWindowSet<Part> parts_{assigner_};
    /// Each lies within a part that has changed since the last run.
    std::vector<Span> changed_;
    /// The missed events that a correction of this window has counted.
    std::vector<Row> counted_;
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

Recomputation recompute(const Replay& replay, Position until, const Progress& progress) {
    const RevisionHistory& history = replay.history;
    Recomputation made{static_cast<RevisionId>(history.revisions.items.size())};
    if (!replay.pipeline.recomputeEvery || replay.log->size() == 0)
        return made;
    RecomputeJob job(replay, until, made, progress);
    for (KeyId key = 0; key < history.revisions.groups(); ++key) {
        progress.tick("Recomputing", key, history.revisions.groups());
        if (!history.misses[key].empty() || std::ranges::any_of(history.revisions[key], &Revision::split))
            job.correctKey(key);
    }
    index(made);
    return made;
}

} // namespace tideline
