#include "core/engine/scheduled_job.h"

namespace tideline {

ScheduledJob::ScheduledJob(const Replay& replay, std::span<const JobRun> runs, const Progress& progress)
    : replay_(replay), log_(*replay.log), assigner_(replay.epochs.front().settings), runs_(runs), progress_(progress) {}

std::vector<Row>& ScheduledJob::uncountedIn(const LiveState& window) {
    const auto slot = static_cast<std::size_t>(window.slot);
    uncounted_.resize(std::max(uncounted_.size(), slot + 1));
    return uncounted_[slot];
}

void ScheduledJob::forgetAnswer() {
    answer_.forEach([this](const LiveWindow& window) {
        uncountedIn(window).clear();
        contents_->release(window);
    });
    answer_.clear();
    changed_.clear();
    suspects_.clear();
    rowsTaken_ = 0;
}

void ScheduledJob::suspect(Span served) {
    suspects_.insert(served);
    const auto merge = answer_.plan(served);
    for (auto touched = merge.first; touched != merge.last; ++touched)
        changed_.insert(touched->window.span);
}

void ScheduledJob::take(Row row, Span own) {
    const auto merge = answer_.plan(own);
    const bool reshapes =
        merge.first != merge.last && hullOf(merge.first->window.span, own) != merge.first->window.span;
    for (auto joined = merge.first; reshapes && joined != merge.last; ++joined) {
        changed_.erase(joined->window.span);
        if (!joined->window.open)
            suspects_.insert(joined->window.span);
        if (joined != merge.first)
            moveAll(uncountedIn(joined->window), uncountedIn(merge.first->window));
    }
    LiveWindow& window = contents_->apply(answer_, merge);
    contents_->add(window, row);
    if (!std::exchange(window.open, true) || reshapes)
        changed_.insert(window.span);
    if (awaitsCount(row, own))
        uncountedIn(window).push_back(row);
}

void ScheduledJob::takeRows(std::span<const Row> rows, std::size_t epoch, Position until) {
    const Epoch& now = replay_.epochs[epoch];
    if (std::exchange(definition_, now.definition) != now.definition) {
        forgetAnswer();
        assigner_ = WindowAssigner(now.settings);
        std::ranges::for_each(served(), [this](Span span) { suspects_.insert(span); });
    }
    contents_ = &contentsIn(now);
    for (; rowsTaken_ < rows.size() && until.includes(rows[rowsTaken_]); ++rowsTaken_) {
        const Row row = rows[rowsTaken_];
        progress_.tick("Recomputing", rowsTaken_ + 1, rows.size() + 1);
        if (replay_.watermarked->countsInBatch(row, epoch))
            assigner_.forEachWindow(log_.eventTime[row], [&](Span own) { take(row, own); });
    }
}

std::vector<Span> ScheduledJob::takeCovered(Spans& spans, const JobRun& run) const {
    std::vector<Span> covered;
    const Instant due = dueUpTo(run);
    for (auto next = spans.upper_bound({Instant::max(), run.endsAfter}); next != spans.end() && next->end <= due;) {
        const bool reached = run.reaches(*next);
        if (reached)
            covered.push_back(*next);
        next = reached ? spans.erase(next) : std::next(next);
    }
    return covered;
}

std::size_t ScheduledJob::nextRunAfter(std::size_t index, std::span<const Row> rows) const {
    const JobRun& last = runs_[index];
    std::optional<Instant> waiting;
    for (const Spans* spans : {&changed_, &suspects_}) {
        if (const auto next = spans->upper_bound({Instant::max(), dueUpTo(last)}); next != spans->end())
            waiting = std::min(waiting.value_or(next->end), next->end);
    }
    const auto isIdle = [&](const JobRun& run) {
        const bool takesRows = rowsTaken_ < rows.size() && run.position.includes(rows[rowsTaken_]);
        const bool endsWait = waiting && *waiting <= dueUpTo(run);
        return !takesRows && !endsWait && !hasWorkAt(run);
    };
    const std::span<const JobRun> usual = runs_.first(std::min(last.nextUnusual, runs_.size())).subspan(index + 1);
    return index + 1 + static_cast<std::size_t>(std::ranges::partition_point(usual, isIdle) - usual.begin());
}

void ScheduledJob::runKey(KeyId key, std::span<const Row> rows) {
    key_ = key;
    if (rows.empty())
        return;
    const auto first =
        std::ranges::partition_point(runs_, [&](const JobRun& run) { return !run.position.includes(rows.front()); });
    for (auto index = static_cast<std::size_t>(first - runs_.begin()); index < runs_.size();
         index = nextRunAfter(index, rows)) {
        const JobRun& run = runs_[index];
        takeRows(rows, run.epoch, run.position);
        beginRun(run);
        for (const Span span : takeCovered(changed_, run))
            rewrite(answer_.at(span), run);
        for (const Span span : takeCovered(suspects_, run))
            withdraw(span, run);
        endRun(run);
    }
    takeRows(rows, replay_.epochs.size() - 1, replay_.end());
}

} // namespace tideline
