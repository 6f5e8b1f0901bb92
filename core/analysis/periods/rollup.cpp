#include "core/analysis/periods/rollup.h"

#include "core/analysis/consumer/materialized_view.h"
#include "core/analysis/consumer/shortfall.h"
#include "core/analysis/explain/explanation_builder.h"
#include "core/engine/window/window_assigner.h"

#include <algorithm>
#include <map>

namespace tideline {

using namespace std::chrono_literals;

Span periodOf(Instant time, PeriodUnit unit, const PipelineSettings& pipeline) {
    const Zone& zone = pipeline.reportZone;
    if (unit != PeriodUnit::Hour)
        return zone.periodOf(time, static_cast<CalendarUnit>(static_cast<int>(unit) - 1), pipeline.firstDayOfWeek());
    const Duration offset = zone.toLocal(time).time_since_epoch() - time.time_since_epoch();
    const Instant start = floorTo(time + offset, 1h) - offset;
    return {start, start + 1h};
}

PeriodUnit defaultUnit(const Replay& replay, const Settled& settled) {
    if (settled.windows.empty())
        return PeriodUnit::Day;
    const auto startOf = [](const SettledWindow& window) { return window.window.start; };
    const auto [first, last] = std::ranges::minmax(settled.windows, {}, startOf);
    const Duration covered = startOf(last) - startOf(first);
    const Duration size = WindowAssigner(replay.pipeline).spacing();
    if (size <= 1h && covered <= 30h)
        return PeriodUnit::Hour;
    if (size <= 24h && covered <= 60 * 24h)
        return PeriodUnit::Day;
    return size <= 7 * 24h && covered <= 365 * 24h ? PeriodUnit::Week : PeriodUnit::Month;
}

/// Sorts publications, settled windows and misses into periods, and then reads each period by itself.
class Rollup::Builder {
public:
    Builder(const Replay& replay, const Settled& settled, const FigureSelection& selection, PeriodUnit unit,
            const Progress& progress)
        : replay_(replay), settled_(settled), selection_(selection), unit_(unit), progress_(progress),
          view_(replay, selection, progress) {}

    std::size_t straddling = 0;

    std::vector<Period> build() {
        forEachPublication(replay_, replay_.end(), progress_, [this](const Publication& next) { sortIn(next); });
        for (std::size_t i = 0; i < settled_.windows.size(); ++i) {
            if (settled_.windows[i].events > 0 &&
                selection_.selects(settled_.windows[i].key, settled_.windows[i].window))
                contentsAt(settled_.windows[i].window.start).settled.push_back(i);
        }
        const auto [firstKey, endKey] = selection_.keysAmong(replay_.history.misses.groups());
        for (KeyId key = firstKey; key < endKey; ++key) {
            for (const Miss& miss : replay_.history.misses[key]) {
                const Span home = settledSpanOf(settled_, key, miss.window);
                if (WindowAssigner(replay_.pipeline).isFullLength(miss.window))
                    contentsAt(home.start).misses.push_back(miss);
            }
            for (const OpenWindow& open : replay_.history.open[key])
                stretch(contentsAt(open.window.start), open.window);
        }
        std::vector<Period> periods;
        for (auto& [span, contents] : contents_) {
            progress_.report("Rolling up", periods.size(), contents_.size());
            Period& period = periods.emplace_back(Period{span});
            readValues(period, contents);
            readMisses(period, contents.misses);
            date(period, contents);
        }
        return periods;
    }

private:
    struct Contents {
        std::vector<Publication> publications;
        std::vector<std::size_t> settled;
        std::vector<Miss> misses;
        /// Of the stream's windows.
        Instant lastEnd = allTime.start;
        Position lastFinal;
    };

    static void stretch(Contents& contents, Span window) { contents.lastEnd = std::max(contents.lastEnd, window.end); }

    Contents& contentsAt(Instant time) {
        const auto later = contents_.upper_bound({time, allTime.end});
        if (later != contents_.begin() && std::prev(later)->first.contains(time))
            return std::prev(later)->second;
        return contents_[periodOf(time, unit_, replay_.pipeline)];
    }

    void sortIn(const Publication& publication) {
        const EmittedResult emitted = emittedResultOf(replay_, publication.id);
        if (!selection_.selects(emitted.key, emitted.window))
            return;
        Contents& own = contentsAt(emitted.window.start);
        own.publications.push_back(publication);
        if (!replay_.recomputation.holds(publication.id)) {
            stretch(own, emitted.window);
            if (const Revision& revision = replay_.history[publication.id]; revision.outcome == Outcome::Final)
                own.lastFinal = std::max(own.lastFinal, revision.closed);
        }
        for (const RevisionId old : emitted.replaced) {
            std::vector<Publication>& list = contentsAt(emittedResultOf(replay_, old).window.start).publications;
            if (list.empty() || list.back().id != publication.id)
                list.push_back(publication);
        }
    }

    void readValues(Period& period, Contents& contents) {
        const Consumer consumer = replay_.pipeline.consumer;
        period.latest = view_.read(consumer, period.span, contents.publications);
        if (std::erase_if(contents.publications,
                          [this](const Publication& each) { return replay_.recomputation.holds(each.id); }) > 0)
            period.fast = view_.read(consumer, period.span, contents.publications);
        RunningTotal total(replay_.figures, selection_);
        const WindowAssigner assigner(replay_.pipeline);
        for (const std::size_t index : contents.settled) {
            addSettled(total, settled_, index);
            straddling += assigner.straddles(settled_.windows[index].window, period.span.end) ? 1 : 0;
        }
        period.settled = total.value();
    }

    void readMisses(Period& period, std::vector<Miss>& misses) const {
        std::ranges::stable_sort(misses, {}, &Miss::row);
        Decimal worth = RunningTotal(replay_.figures, selection_).value().value_or(Decimal{});
        if (addsUpByEvent(replay_.figures, selection_))
            period.missedWorth.emplace(worth);
        period.corrected = Position{};
        // A sliding event can be missed by several windows, and counts once.
        std::optional<Row> counted;
        std::optional<Row> lost;
        for (const Miss& miss : misses) {
            const Position arrived = replay_.watermarks().takingOf(miss.row);
            if (std::exchange(counted, miss.row) != miss.row) {
                period.missed.set(arrived, *period.missed.last() + Decimal{1});
                worth = worth + worthOf(replay_, selection_, miss.row).value_or(Decimal{});
                if (period.missedWorth)
                    period.missedWorth->set(arrived, worth);
            }
            if (replay_.recomputation.neverReaches(miss) && std::exchange(lost, miss.row) != miss.row)
                period.neverCorrected.set(arrived, *period.neverCorrected.last() + Decimal{1});
            const Correction* correction = replay_.recomputation.correctionOf(miss);
            period.corrected = period.corrected && correction
                                   ? std::optional(std::max(*period.corrected, correction->position))
                                   : std::nullopt;
        }
    }

    void date(Period& period, const Contents& contents) const {
        // A window that has no event yet can still appear, so the last one that could start in the period counts too.
        const Instant lastEnd =
            std::max(contents.lastEnd, WindowAssigner(replay_.epochs.back().settings).lastEnd(period.span.end - 1us));
        const WatermarkTrace& watermarks = replay_.watermarks();
        period.complete = replay_.whenDue(lastEnd, selection_.key);
        period.finished = replay_.whenClosed(lastEnd, selection_.key);
        if (const std::optional<Duration> lookback = replay_.pipeline.lookback; lookback && !replay_.isBatch()) {
            // The job can join sessions into one that ends later than any of the stream's.
            Instant end = lastEnd;
            for (const std::size_t index : contents.settled)
                end = std::max(end, settled_.windows[index].window.end);
            const bool beyondTheLog = end + *lookback > replay_.timeOf(replay_.end());
            period.inReachUntil = beyondTheLog ? replay_.end() : watermarks.at(end + *lookback - 1us, *replay_.log);
        }
        if (period.finished) {
            period.finished = std::max(*period.finished, contents.lastFinal);
            period.flushed = watermarks.isFlush(*period.finished);
        }
    }

    const Replay& replay_;
    const Settled& settled_;
    const FigureSelection& selection_;
    PeriodUnit unit_;
    const Progress& progress_;
    MaterializedView view_;
    std::map<Span, Contents> contents_;
};

Rollup::Rollup(const Replay& replay, const Settled& settled, FigureSelection selection, PeriodUnit unit,
               const Progress& progress)
    : selection_(std::move(selection)), unit_(unit) {
    selection_.period = allTime;
    Builder builder(replay, settled, selection_, unit, progress);
    periods_ = builder.build();
    straddling_ = builder.straddling;
}

PeriodState Rollup::at(std::size_t index, Position position) const {
    const Period& period = periods_[index];
    const auto passed = [position](const std::optional<Position>& when) { return when && *when <= position; };
    const auto countIn = [position](const StepSeries& series) {
        return static_cast<std::size_t>(series.at(position)->units);
    };
    PeriodState state{period.span};
    state.latest = period.latest.at(position);
    state.fast = period.fast ? period.fast->at(position) : state.latest;
    state.settled = period.settled;
    state.share = percentOf(state.latest, state.settled);
    state.missed = countIn(period.missed);
    state.missedWorth = period.missedWorth ? period.missedWorth->at(position) : std::nullopt;
    state.neverCorrected = countIn(period.neverCorrected);
    if (passed(period.complete)) {
        state.first = (period.fast ? *period.fast : period.latest).at(*period.complete);
        state.status = Status::Provisional;
    }
    if (passed(period.finished)) {
        const bool lacksNothing = passed(period.corrected) && state.latest == state.settled;
        // Late events can also stretch a later session back into the period.
        const bool changesLater = period.latest.countUpTo(position) < period.latest.size();
        if (lacksNothing && !changesLater)
            state.status = Status::Settled;
        else if (!changesLater && period.inReachUntil < position)
            state.status = Status::Final;
        state.status = period.flushed ? Status::Flushed : state.status;
    }
    return state;
}

} // namespace tideline
