#include "core/analysis/consumer/shortfall.h"

#include "core/base/parallel/radix_sort.h"
#include "core/base/parallel/warm_cache.h"
#include "core/engine/window/window_assigner.h"

#include <algorithm>

namespace tideline {

namespace {

void addSettledWindow(RunningTotal& total, const Settled& settled, std::size_t index, int sign) {
    const SettledWindow& window = settled.windows[index];
    if (window.events == 0)
        return;
    total.addWindow(window.key, window.window, settled.accumulatorsOf(index), sign);
    if (total.needsEvents())
        total.addEvents(settled.rowsOf(window), sign);
}

} // namespace

void addSettled(RunningTotal& total, const Settled& settled, std::size_t index, int sign) {
    if (!settled.isExtended(index))
        addSettledWindow(total, settled, index, sign);
}

const SettledWindow* settledWindowHolding(const Settled& settled, KeyId key, Span window) {
    const auto identity = [](const SettledWindow& each) { return std::pair(each.key, each.window); };
    const auto past =
        std::ranges::upper_bound(settled.windows, std::pair(key, Span{window.start, Instant::max()}), {}, identity);
    const SettledWindow* last = past == settled.windows.begin() ? nullptr : &*std::prev(past);
    if (!last || last->key != key || last->window.end < window.end)
        return nullptr;
    if (settled.cumulates || last->window.start != window.start || last->window == window)
        return last;
    return &*std::ranges::lower_bound(settled.windows.begin(), past, std::pair(key, window), {}, identity);
}

Span settledSpanOf(const Settled& settled, KeyId key, Span window) {
    const SettledWindow* home = settledWindowHolding(settled, key, window);
    return home ? home->window : window;
}

std::optional<Decimal> settledValue(const Settled& settled, const FigureSelection& selection) {
    RunningTotal total(settled.figures, selection);
    for (std::size_t i = 0; i < settled.windows.size(); ++i) {
        if (selection.selects(settled.windows[i].key, settled.windows[i].window))
            addSettled(total, settled, i);
    }
    return total.value();
}

std::size_t repeatedIdsIn(const Settled& settled, const Replay& replay, const FigureSelection& selection) {
    WindowAssigner assigner(replay.epochs.back().settings);
    return static_cast<std::size_t>(std::ranges::count_if(settled.repeatedRows, [&](Row row) {
        const KeyId key = replay.log->keyOf(row);
        bool selected = false;
        assigner.forEachWindow(replay.log->eventTime[row], [&](Span own) {
            selected = selected || selection.selects(key, settledSpanOf(settled, key, own));
        });
        return selected && (!selection.figure || replay.figures[*selection.figure].counts(row));
    }));
}

std::size_t windowsStraddling(const Settled& settled, const PipelineSettings& pipeline,
                              const FigureSelection& selection) {
    const WindowAssigner assigner(pipeline);
    return static_cast<std::size_t>(std::ranges::count_if(settled.windows, [&](const SettledWindow& each) {
        return each.events > 0 && selection.hasKey(each.key) &&
               (assigner.straddles(each.window, selection.period.start) ||
                assigner.straddles(each.window, selection.period.end));
    }));
}

StepSeries settledSoFar(const Settled& settled, const Replay& replay, const FigureSelection& selection) {
    std::vector<std::pair<Instant, std::size_t>> byEnd;
    reserveLarge(byEnd, settled.windows.size());
    for (std::size_t i = 0; i < settled.windows.size(); ++i) {
        if (selection.selects(settled.windows[i].key, settled.windows[i].window))
            byEnd.emplace_back(settled.windows[i].window.end, i);
    }
    radixSort(byEnd, [](const auto& entry) { return rankOf(entry.first); });
    const auto dueAt = [&](const std::pair<Instant, std::size_t>& entry) {
        return replay.whenPassed(entry.first, settled.windows[entry.second].key);
    };
    if (replay.watermarks().streamTimes())
        std::ranges::stable_sort(byEnd, {}, [&](const auto& entry) {
            return dueAt(entry).value_or(Position{UINT32_MAX, 0});
        });
    RunningTotal total(settled.figures, selection);
    StepSeries series(total.value(), byEnd.size());
    for (std::size_t i = 0; i < byEnd.size(); ++i) {
        for (const auto& coming : blockStartingAt(byEnd, i)) {
            prefetchEnds(std::span(&settled.windows[coming.second], 1));
            prefetchEnds(settled.accumulatorsOf(coming.second));
        }
        const std::optional<Position> due = dueAt(byEnd[i]);
        if (!due)
            break;
        const std::size_t index = byEnd[i].second;
        addSettledWindow(total, settled, index, 1);
        if (index > 0 && settled.isExtended(index - 1))
            addSettledWindow(total, settled, index - 1, -1);
        series.set(*due, total.value());
    }
    return series;
}

} // namespace tideline
