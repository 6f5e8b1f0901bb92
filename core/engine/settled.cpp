#include "core/engine/settled.h"

#include "core/base/parallel/radix_sort.h"
#include "core/engine/key_batches.h"
#include "core/engine/window/batch_windows.h"
#include "core/engine/window_slices.h"
#include "core/settings/deploys.h"
#include "core/settings/setting_table.h"

#include <algorithm>
#include <unordered_set>

namespace tideline {
namespace {

/// An event's place in time, and its index in an EventsByKey.
using TimedRow = std::pair<Instant, std::uint32_t>;

/// Most keys have a few events, which arrive nearly in order.
void sortByTime(std::vector<TimedRow>& events) {
    if (events.size() > 128) {
        radixSort(events, [](const TimedRow& event) { return rankOf(event.first); });
        return;
    }
    for (std::size_t i = 1; i < events.size(); ++i) {
        const TimedRow event = events[i];
        std::size_t place = i;
        for (; place > 0 && event.first < events[place - 1].first; --place)
            events[place] = events[place - 1];
        events[place] = event;
    }
}

template <typename Counts>
Settled settleBatch(const EventLog& log, const PipelineSettings& pipeline, const WatermarkedLog& watermarked,
                    const Counts& counts, KeyBatch batch, const Progress& progress) {
    const EventsByKey& byKey = *watermarked.byKey;
    const JaggedArray<Row>& rowsByKey = byKey.rows();
    Settled settled{bindFigures(pipeline.figures, log)};
    std::vector<Row>& ordered = settled.rowsByTime.items;
    reserveLarge(ordered, rowsByKey.starts[batch.end] - rowsByKey.starts[batch.first]);
    WindowAssigner assigner(pipeline);
    WindowContents contents(log, pipeline, AddedEvents::Forget);
    WindowSlices slices(assigner);
    const bool inUtc = WallClock(pipeline.windowZone).isUtc();
    std::size_t unreported = 0;
    std::vector<TimedRow> events;
    for (KeyId key = batch.first; key < batch.end; ++key) {
        events.resize(rowsByKey[key].size());
        std::size_t counted = 0;
        for (std::uint32_t i = rowsByKey.starts[key]; i < rowsByKey.starts[key + 1]; ++i) {
            if (const std::span<const Row> coming = blockStartingAt(rowsByKey.items, i); !coming.empty())
                prefetchEvents(log, watermarked, settled.figures, coming);
            if (const EventRef event = byKey[i]; counts(event.row))
                events[counted++] = {assigner.placeOf(log.timeOf(event)), i};
        }
        events.resize(counted);
        sortByTime(events);
        ordered.resize(ordered.size() + counted);
        std::ranges::transform(events, settled.rowsByTime.openGroup().begin(),
                               [&](const TimedRow& event) { return rowsByKey.items[event.second]; });
        const std::span<const Row> rows = settled.rowsByTime.openGroup();
        const std::size_t before = ordered.size() - rows.size();
        const auto eventAt = [&](std::size_t i) { return byKey[events[i].second]; };
        const auto timeAt = [&](std::size_t i) { return inUtc ? events[i].first : log.timeOf(eventAt(i)); };
        const auto keep = [&](Span window, std::size_t first, std::size_t end, const LiveState& state) {
            unreported += end - first;
            if (unreported >= Progress::tickEvery) {
                unreported = 0;
                progress.report("Settling", rowsByKey.starts[key] + first, rowsByKey.items.size());
            }
            makeRoom(settled.windows, 1, 0.5);
            makeRoom(settled.accumulators, accumulatorsPerWindow(settled.figures), 0.5);
            settled.windows.push_back({window, key, static_cast<std::uint32_t>(before + first),
                                       static_cast<std::uint32_t>(before + end), contents.shownEvents(state)});
            contents.finish(state, settled.accumulators);
        };
        if (WindowSlices::serve(assigner, log)) {
            for (std::size_t i = 0; i < events.size(); ++i)
                slices.add(contents, timeAt(i), eventAt(i));
            slices.handOver(contents, Instant::min(), Instant::max(), [&](Span window, const auto& fill) {
                LiveState state = contents.create();
                fill(state);
                const auto end = static_cast<std::size_t>(
                    std::ranges::lower_bound(events, assigner.placeOfEnd(window), {}, &TimedRow::first) -
                    events.begin());
                keep(window, end - state.events, end, state);
            });
        } else {
            forEachBatchWindow(assigner, rows.size(), timeAt, [&](Span window, std::size_t first, std::size_t end) {
                LiveState state = contents.create();
                contents.add(state, first, end, eventAt);
                keep(window, first, end, state);
            });
        }
        settled.rowsByTime.closeGroup();
    }
    return settled;
}

void appendSettled(Settled& settled, Settled& later, double share) {
    if (share == 1 && settled.rowsByTime.groups() == 0) {
        settled = std::move(later);
        return;
    }
    const auto before = static_cast<std::uint32_t>(settled.rowsByTime.items.size());
    for (SettledWindow& window : later.windows) {
        window.firstEvent += before;
        window.endEvent += before;
    }
    appendAll(settled.rowsByTime, later.rowsByTime, share);
    appendAll(settled.windows, later.windows, share);
    appendAll(settled.accumulators, later.accumulators, share);
}

template <typename Counts>
Settled settleKeys(const EventLog& log, const PipelineSettings& pipeline, const WatermarkedLog& watermarked,
                   const Counts& counts, const Progress& progress) {
    Settled settled{bindFigures(pipeline.figures, log)};
    const std::vector<KeyBatch> batches = keyBatches(watermarked.rowsByKey(), pipeline.window);
    parallelInOrder(batches.size(), progress, "Settling", [&](std::size_t i) -> OrderedStep {
        return [&settled, share = batches[i].share,
                part = settleBatch(log, pipeline, watermarked, counts, batches[i], progress)]() mutable {
            appendSettled(settled, part, share);
        };
    });
    settled.cumulates = WindowAssigner(pipeline).cumulates();
    return settled;
}

std::vector<Row> repeatedRowsIn(const EventLog& log, const PerRow<Fate>& verdicts, const PerRow<bool>* selected) {
    const auto included = [&](Row row) { return !isInvalid(verdicts[row]) && (!selected || (*selected)[row]); };
    std::vector<Row> repeated;
    std::unordered_set<std::uint32_t> includedLater;
    for (const auto [row, first] : log.repeatedIds) {
        if (included(row) && (included(first) || !includedLater.insert(first.index).second))
            repeated.push_back(row);
    }
    return repeated;
}

} // namespace

std::uint32_t netEventsOf(const EventLog& log, std::span<const Row> rows) {
    const auto withdrawals =
        log.hasRecords() ? std::ranges::count_if(rows, [&log](Row row) { return log.withdraws(row); }) : 0;
    return static_cast<std::uint32_t>(std::ssize(rows) - 2 * withdrawals);
}

Settled settle(const EventLog& log, const PipelineSettings& pipeline, const WatermarkedLog& watermarked,
               const Progress& progress) {
    const PipelineSettings last = settingsAtEnd(pipeline);
    // A withdrawn version must not hold a session together.
    const bool standingOnly = log.hasRecords() && pipeline.window.isSession();
    const auto isValid = [&](Row row) {
        return watermarked.countsInBatch(row, pipeline.restarts.size()) && (!standingOnly || log.standsToTheEnd(row));
    };
    Settled settled = settleKeys(log, last, watermarked, isValid, progress);
    settled.repeatedRows =
        repeatedRowsIn(log, watermarked.verdictsIn(pipeline.restarts.size()), log.filterOf(last.select.text));
    return settled;
}

/// The watermark has no part in it, unless it decides which copy of an event stays.
bool settlesAlike(const PipelineSettings& a, const PipelineSettings& b) {
    return !a.dedupeBy && sameSettings(settingsAtEnd(a), settingsAtEnd(b),
                                       {SettingGroup::Windows, SettingGroup::Figures, SettingGroup::Filters});
}

Settled settleOnly(const EventLog& log, const PipelineSettings& pipeline, const WatermarkedLog& watermarked,
                   const std::function<bool(Row)>& counts, const Progress& progress) {
    return settleKeys(log, settingsAtEnd(pipeline), watermarked, counts, progress);
}

} // namespace tideline
