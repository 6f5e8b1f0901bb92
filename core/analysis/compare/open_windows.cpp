#include "core/analysis/compare/scorecard.h"

#include "core/base/parallel/radix_sort.h"
#include "core/base/parallel/warm_cache.h"
#include "core/engine/window/merging_window_set.h"

#include <algorithm>
#include <set>
#include <variant>

namespace tideline {
namespace {

/// The history forgets sessions that joined before they published, so their bounds are followed again.
void countSessions(const Replay& replay, KeyId key, std::vector<std::int32_t>& changes) {
    const WindowAssigner assigner(replay.pipeline);
    std::vector<std::pair<Position, Span>> finals;
    for (const Revision& revision : replay.history.revisions[key]) {
        if (revision.outcome == Outcome::Final)
            finals.emplace_back(revision.closed, revision.window);
    }
    std::ranges::sort(finals);
    auto nextFinal = finals.begin();
    MergingWindowSet<std::monostate> alive(assigner);
    const EventsByKey& events = *replay.watermarked->byKey;
    const JaggedArray<Row>& rows = events.rows();
    for (std::size_t i = rows.starts[key]; i < rows.starts[key + 1]; ++i) {
        for (const Row coming : blockStartingAt(rows.items, i))
            prefetch(&replay.fates[coming]);
        const Row row = rows.items[i];
        if (!isTaken(replay.fates[row]))
            continue;
        for (; nextFinal != finals.end() && !nextFinal->first.includes(row); ++nextFinal)
            alive.erase(nextFinal->second);
        const auto open = [&] {
            ++changes[row.index];
            return std::monostate();
        };
        alive.apply(alive.plan(assigner.sessionOf(events.timeAt(i))), open,
                    [&](auto&, auto&) { --changes[row.index]; });
    }
}

void countWindows(const Replay& replay, KeyId key, std::vector<std::int32_t>& changes) {
    std::set<Span> published;
    for (const Revision& revision : replay.history.revisions[key]) {
        if (revision.outcome != Outcome::Empty)
            changes[revision.firstRow.index] += revision.restates ? 0 : 1;
        if (revision.outcome == Outcome::Standing)
            published.insert(revision.window);
    }
    for (const OpenWindow& open : replay.history.open[key])
        changes[open.firstRow.index] += published.contains(open.window) ? 0 : 1;
}

} // namespace

StepSeries openWindowSeries(const Replay& replay, const Progress& progress) {
    // How the number changes when each row is taken.
    std::vector<std::int32_t> changes(replay.log->size());
    const std::size_t keys = replay.history.revisions.groups();
    for (KeyId key = 0; key < keys; ++key) {
        progress.tick("Counting open windows", key, keys);
        (replay.pipeline.window.isSession() ? countSessions : countWindows)(replay, key, changes);
    }
    std::vector<Position> closings;
    for (const Revision& revision : replay.history.revisions.items) {
        if (revision.outcome == Outcome::Final || revision.outcome == Outcome::Empty)
            closings.push_back(revision.outcome == Outcome::Final ? revision.closed : revision.published);
    }
    radixSort(closings, [](Position position) { return std::uint64_t{position.rows} << 32U | position.steps; });
    StepSeries series;
    Int128 open = 0;
    auto closing = closings.begin();
    const auto closeBefore = [&](Position next) {
        for (; closing != closings.end() && *closing < next; ++closing)
            series.set(*closing, Decimal{--open});
    };
    for (Row row; row.index < changes.size(); ++row.index) {
        if (changes[row.index] == 0)
            continue;
        closeBefore(replay.watermarks().takingOf(row));
        series.set(replay.watermarks().takingOf(row), Decimal{open += changes[row.index]});
    }
    closeBefore({replay.end().rows + 1});
    return series;
}

std::size_t peakOpenWindows(const Replay& replay, const Progress& progress) {
    const StepSeries series = openWindowSeries(replay, progress);
    return static_cast<std::size_t>(series.extremes(0, series.size()).value().maximum.units);
}

} // namespace tideline
