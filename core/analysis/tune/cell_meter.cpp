#include "core/analysis/tune/cell_meter.h"

#include "core/analysis/compare/scorecard.h"
#include "core/analysis/consumer/held_results.h"
#include "core/analysis/consumer/shortfall.h"
#include "core/engine/window/window_assigner.h"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

namespace tideline {
namespace {

/// Follows each window from its end to its first figure and until it is final, as a reader of the ledger would.
class WindowTimer {
public:
    WindowTimer(const Replay& replayed, const Target& target, SweepCell& cell)
        : replay_(replayed), target_(target), cell_(cell) {}

    void timeKey(KeyId key) {
        sorted_.clear();
        for (const Revision& revision : replay_.history.revisions[key]) {
            if (revision.outcome != Outcome::Empty)
                sorted_.emplace_back(revision.window, &revision);
        }
        std::ranges::sort(sorted_);
        for (auto first = sorted_.begin(); first != sorted_.end();) {
            const Span window = first->first;
            const auto end = std::find_if(first, sorted_.end(), [window](auto& next) { return next.first != window; });
            const Revision& last = *std::prev(end)->second;
            noteWait(Limit::Wait, key, window, first->second->published);
            if (stands(last.outcome))
                noteWait(Limit::Final, key, window,
                         last.outcome == Outcome::Final ? std::optional(last.closed) : std::nullopt);
            noteChanges(last, static_cast<std::size_t>(std::count_if(first, end, [](auto& each) {
                            return !stands(each.second->outcome) || each.second->reopened;
                        })));
            first = end;
        }
        // A figure that a backfill changes was not final.
        for (const Correction& correction : replay_.recomputation.of(key)) {
            if (!replay_.pipeline.backfills.empty())
                noteWait(Limit::Final, key, correction.window, correction.position);
        }
        for (const OpenWindow& open : replay_.history.open[key]) {
            if (std::ranges::binary_search(sorted_, open.window, {}, &Entry::first))
                continue;
            noteWait(Limit::Wait, key, open.window, std::nullopt);
            noteWait(Limit::Final, key, open.window, std::nullopt);
        }
    }

private:
    using Entry = std::pair<Span, const Revision*>;

    /// `until` is unset for what has not happened when the log ends.
    void noteWait(Limit limit, KeyId key, Span window, std::optional<Position> until) {
        std::optional<Duration>& longest = limit == Limit::Wait ? cell_.firstWait : cell_.finalWait;
        if (!longest)
            return;
        const std::optional<Duration>& allowed = limit == Limit::Wait ? target_.maxWait : target_.maxFinal;
        const Instant at = replay_.timeOf(until.value_or(replay_.end()));
        const Duration wait = at - window.end;
        const bool tooLong = allowed && wait > *allowed;
        cell_.of(limit).failing += tooLong ? 1 : 0;
        const bool cutOff = !until || replay_.watermarks().isFlush(*until);
        if (wait <= *longest || (allowed && !tooLong && cutOff))
            return;
        longest = wait;
        cell_.of(limit).worst = {std::string(replay_.log->keys.text(key)), window, at, cutOff};
    }

    void noteChanges(const Revision& last, std::size_t changes) {
        ++cell_.windows;
        cell_.of(Limit::Changed).failing += changes > 0 ? 1 : 0;
        if (changes <= cell_.mostChanges)
            return;
        cell_.mostChanges = changes;
        cell_.of(Limit::Changed).worst = {std::string(replay_.log->keys.text(last.key)), last.window,
                                          replay_.timeOf(last.published)};
    }

    const Replay& replay_;
    const Target& target_;
    SweepCell& cell_;
    std::vector<Entry> sorted_;
};

void countOpenWindows(SweepCell& cell, const Replay& replayed, const Progress& progress) {
    const StepSeries open = openWindowSeries(replayed, progress);
    std::size_t peak = 0;
    for (std::size_t i = 0; i < open.size(); ++i)
        peak = open.value(i)->units > open.value(peak)->units ? i : peak;
    cell.peakOpen = static_cast<std::size_t>(open.value(peak)->units);
    if (peak > 0)
        cell.of(Limit::Open).worst = {.at = replayed.timeOf(open.position(peak))};
}

/// Exact, and quick for the many shares that are whole.
bool isLess(Ratio a, Ratio b) {
    return a.part < a.whole && (b.part == b.whole || a.percent(12).units < b.percent(12).units);
}

} // namespace

CellMeter::CellMeter(const Replay& sample, const Target& target, std::optional<std::size_t> figure,
                     const Progress& progress)
    : log_(sample.log), pipeline_(sample.pipeline), target_(target), eventWeight_(*log_, pipeline_, figure) {
    if (pipeline_.restarts.empty()) // a deploy can name one
        pipeline_.figures.clear();
    settled_ = settle(*log_, pipeline_, *sample.watermarked, progress);
    // An event is in a run of windows. Its weight is noted at the run's two ends, and then added up along them all.
    const std::vector<SettledWindow>& windows = settled_.windows;
    const std::vector<Row>& rows = settled_.rowsByTime.items;
    std::vector<Int128>& byWindow = whole_.byWindow;
    byWindow.resize(windows.size() + 1);
    for (std::size_t i = 0, first = 0, end = 0; i < rows.size(); ++i) {
        for (const Row coming : blockStartingAt(rows, i))
            eventWeight_.warm(coming);
        while (windows[first].endEvent <= i)
            ++first;
        while (end < windows.size() && windows[end].firstEvent <= i)
            ++end;
        const Int128 weight = eventWeight_(rows[i]);
        addToDay(whole_, rows[i], checkedProduct(weight, end - first));
        byWindow[first] = checkedSum(byWindow[first], weight);
        byWindow[end] = checkedSum(byWindow[end], -weight);
    }
    std::partial_sum(byWindow.begin(), byWindow.end(), byWindow.begin(), checkedSum);
}

std::optional<std::size_t> CellMeter::indexOf(KeyId key, Span window) const {
    const SettledWindow* home = settledWindowHolding(settled_, key, window);
    // Cumulating windows share their start.
    while (home && home != settled_.windows.data() && home[-1].key == key && home[-1].window.start == window.start &&
           home[-1].window.end >= window.end)
        --home;
    return home ? std::optional(home - settled_.windows.data()) : std::nullopt;
}

void CellMeter::addToDay(Weights& weights, Row row, Int128 weight) const {
    if (weight == 0)
        return;
    if (!weights.lastDay.contains(log_->eventTime[row]))
        weights.lastDay = pipeline_.reportZone.periodOf(log_->eventTime[row], CalendarUnit::Day);
    Int128& ofDay = weights.byDay[weights.lastDay.start];
    ofDay = checkedSum(ofDay, weight);
}

void CellMeter::add(Weights& missing, std::optional<std::size_t> window, Row row) const {
    if (!window)
        return;
    // Under a history an event can be both late and lost.
    const Int128 weight = std::min(eventWeight_(row), whole_.byWindow[*window] - missing.byWindow[*window]);
    addToDay(missing, row, weight);
    missing.byWindow[*window] += weight;
}

/// A restart loses events that were taken, and a backfill adds some that were not, so only the last results can tell.
void CellMeter::addWhatIsNotHeld(Weights& missing, const Replay& replayed, const Progress& progress) const {
    const auto added =
        replayed.added ? replayed.added : std::make_shared<const AddedRows>(addedEvents(replayed, {}, progress));
    std::vector<std::vector<RevisionId>> results(settled_.windows.size());
    for (KeyId key = 0; key < replayed.history.revisions.groups(); ++key) {
        forEachResultAtEnd(replayed, key, [&](RevisionId id, Span window) {
            if (const std::optional<std::size_t> index = indexOf(key, window))
                results[*index].push_back(id);
        });
    }
    for (std::size_t i = 0; i < results.size(); ++i) {
        std::vector<Row> held;
        for (const RevisionId id : results[i])
            appendEventsOf(replayed, id, *added, held);
        std::ranges::sort(held);
        const SettledWindow& whole = settled_.windows[i];
        const bool isOpen = std::ranges::any_of(replayed.history.open[whole.key], [&](const OpenWindow& open) {
            return indexOf(whole.key, open.window) == i;
        });
        for (const Row row : whole.events == 0 ? std::span<const Row>() : settled_.rowsOf(whole)) {
            if (!std::ranges::binary_search(held, row) && !(isOpen && isTaken(replayed.fates[row])))
                add(missing, i, row);
        }
    }
}

void CellMeter::addAfterFirstFigure(Weights& missing, const Replay& replayed) const {
    WindowAssigner assigner(pipeline_);
    for (Row row; row.index < log_->size(); ++row.index) {
        if (replayed.fates[row] != Fate::InGrace && replayed.fates[row] != Fate::PartlyLate)
            continue;
        const KeyId key = log_->keyOf(row);
        const Instant passed =
            replayed.isBatch() ? log_->arrivalTime[row] - replayed.pipeline.delay : replayed.judgementOf(row).watermark;
        const auto addIfTaken = [&](Span span) {
            if ((assigner.merges() || span.end <= passed) &&
                !std::ranges::binary_search(replayed.history.misses[key], Miss{span, row}))
                add(missing, indexOf(key, span), row);
        };
        assigner.forEachWindow(log_->eventTime[row], addIfTaken, passed);
    }
}

Completeness CellMeter::completenessLeft(const Weights& missing) const {
    Completeness result;
    for (const auto& [day, weight] : whole_.byDay) {
        const auto lost = missing.byDay.find(day);
        const Ratio share{weight - (lost == missing.byDay.end() ? 0 : lost->second), weight};
        result.overall = {result.overall.part + share.part, checkedSum(result.overall.whole, weight)};
        if (result.worstDay.whole == 0 || isLess(share, result.worstDay)) {
            result.worstDay = share;
            result.worstDayStart = day;
        }
    }
    return result;
}

void CellMeter::judgeWindows(SweepCell& cell, const Weights& missing, const Replay& replayed, Detail detail) const {
    const SettledWindow* worst = nullptr;
    for (std::size_t i = 0; i < settled_.windows.size(); ++i) {
        const Ratio share{whole_.byWindow[i] - missing.byWindow[i], whole_.byWindow[i]};
        if (detail == Detail::All) {
            const Instant start = settled_.windows[i].window.start;
            Ratio& ofHour =
                cell.worstByHour[std::chrono::floor<std::chrono::hours>(pipeline_.reportZone.toLocal(start))];
            ofHour = isLess(share, ofHour) ? share : ofHour;
        }
        if (share.part == share.whole)
            continue;
        cell.of(Limit::Completeness).failing += share.reaches(target_.percent) ? 0 : 1;
        if (isLess(share, cell.worstWindow))
            std::tie(cell.worstWindow, worst) = std::pair(share, &settled_.windows[i]);
    }
    if (!worst)
        return;
    // What there is to see is an event that it lacks, or else one that came after its first figure.
    const Row telling = std::ranges::max(settled_.rowsOf(*worst), {}, [&](Row row) { return replayed.fates[row]; });
    cell.of(Limit::Completeness).worst = {std::string(log_->keys.text(worst->key)), worst->window,
                                          log_->arrivalTime[telling]};
}

SweepCell CellMeter::measure(const Replay& replayed, Detail detail, const Progress& progress) const {
    const PipelineSettings& pipeline = replayed.pipeline;
    SweepCell cell{.delay = pipeline.delay,
                   .grace = pipeline.graceInForce(),
                   .idleAfter = pipeline.idleAfter,
                   .lookback = pipeline.engine == Engine::Batch ? pipeline.lookback : std::nullopt};
    cell.refused = static_cast<std::size_t>(std::ranges::count_if(
        replayed.fates.values, [](Fate fate) { return isRefused(fate) || fate == Fate::PartlyLate; }));
    cell.corrections = countOf(replayed.ledger, Change::Restate) + countOf(replayed.ledger, Change::Retract);

    Weights missing{std::vector<Int128>(settled_.windows.size())};
    const auto addMisses = [&](bool corrected) {
        for (const Miss& miss : replayed.history.misses.items) {
            if (!corrected || replayed.recomputation.correctionOf(miss))
                add(missing, indexOf(log_->keyOf(miss.row), miss.window), miss.row);
        }
    };
    if (replayed.incidents().empty())
        addMisses(false);
    else
        addWhatIsNotHeld(missing, replayed, progress);
    cell.final = completenessLeft(missing);
    if (!target_.firstFigure)
        judgeWindows(cell, missing, replayed, detail);
    if (!replayed.incidents().empty())
        addMisses(true);
    if (pipeline.emitMode != EmitMode::Final)
        addAfterFirstFigure(missing, replayed);
    cell.first = completenessLeft(missing);
    if (target_.firstFigure)
        judgeWindows(cell, missing, replayed, detail);

    if (!log_->report.arrivalAssumed)
        cell.firstWait = cell.finalWait = Duration{};
    WindowTimer timer(replayed, target_, cell);
    for (KeyId key = 0; key < replayed.history.revisions.groups(); ++key)
        timer.timeKey(key);
    if (target_.maxOpen || detail == Detail::All)
        countOpenWindows(cell, replayed, progress);
    return cell;
}

} // namespace tideline
