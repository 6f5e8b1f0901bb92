#include "core/analysis/tune/gap_analysis.h"

#include "core/analysis/consumer/total.h"
#include "core/analysis/stats/round_durations.h"
#include "core/base/parallel/parallel.h"
#include "core/base/time/duration_text.h"
#include "core/engine/watermark/watermarked_log.h"
#include "core/engine/window/batch_windows.h"

#include <algorithm>

namespace tideline {
namespace {

constexpr std::size_t maxPoints = 32;

/// Each key's event times, ascending. Keys without events are left out.
JaggedArray<Instant> timesByKey(const EventLog& log, const PipelineSettings& pipeline, const Progress& progress) {
    const WatermarkedLog watermarked = assignWatermarks(log, pipeline, progress);
    JaggedArray<Instant> times;
    for (KeyId key = 0; key < watermarked.rowsByKey().groups(); ++key) {
        for (const Row row : watermarked.rowsByKey()[key]) {
            progress.tick("Measuring intervals", times.items.size(), log.size());
            if (!isInvalid(watermarked.verdicts[row]) && log.standsToTheEnd(row))
                times.items.push_back(log.eventTime[row]);
        }
        std::ranges::sort(times.openGroup());
        if (!times.openGroup().empty())
            times.closeGroup();
    }
    return times;
}

std::vector<Duration> gapsFor(const GapAnalysis& analysis, std::span<const Duration> intervals) {
    std::vector<Duration> gaps;
    if (!intervals.empty()) {
        const auto [minimum, maximum] = std::ranges::minmax(intervals);
        std::ranges::copy_if(
            roundDurations(), std::back_inserter(gaps),
            [low = minimum / 2, high = maximum * 2](Duration gap) { return gap >= low && gap <= high; });
    }
    // The two ends are far from any gap that one would choose.
    while (gaps.size() > maxPoints)
        gaps.erase(gaps.size() % 2 == 0 ? gaps.begin() : gaps.end() - 1);
    std::vector<std::optional<Duration>> named{analysis.current, analysis.natural.gap, analysis.natural.otherGap};
    if (const auto& valley = analysis.natural.valley)
        named.insert(named.end(), {valley->from, valley->to});
    for (const std::optional<Duration> gap : named) {
        if (gap && std::ranges::count(gaps, *gap) == 0)
            gaps.push_back(*gap);
    }
    std::ranges::sort(gaps);
    return gaps;
}

GapPoint pointOf(const JaggedArray<Instant>& times, const PipelineSettings& pipeline) {
    WindowAssigner assigner(pipeline);
    GapPoint point{pipeline.window.size};
    const std::vector<Figure> noFigures;
    std::vector<RunningTotal> totals{RunningTotal(noFigures, {})};
    for (std::size_t kind = 0; kind + 1 < gapMetricCount; ++kind) {
        const SessionMetric metric{static_cast<MetricKind>(kind), point.gap, pipeline.reportZone};
        totals.emplace_back(noFigures, FigureSelection{.metric = metric});
    }
    for (KeyId key = 0; key < times.groups(); ++key) {
        const std::span<const Instant> own = times[key];
        const auto timeAt = [own](std::size_t i) { return own[i]; };
        forEachBatchWindow(assigner, own.size(), timeAt, [&](Span session, std::size_t, std::size_t) {
            for (RunningTotal& total : totals)
                total.addWindow(key, session, {}, 1);
        });
    }
    for (std::size_t i = 0; i < gapMetricCount; ++i)
        point.metrics[i] = totals[i].value().value_or(Decimal{});
    return point;
}

} // namespace

const GapPoint* GapAnalysis::at(std::optional<Duration> gap) const {
    const auto found = std::ranges::find_if(points, [gap](const GapPoint& point) { return point.gap == gap; });
    return found == points.end() ? nullptr : &*found;
}

GapAnalysis analyseGap(const EventLog& log, const PipelineSettings& pipeline, const Progress& progress) {
    const JaggedArray<Instant> times = timesByKey(log, pipeline, progress);
    GapAnalysis analysis{times.items.size(), times.groups(), log.keyColumns};
    std::vector<Duration> intervals;
    for (std::size_t key = 0; key < times.groups(); ++key) {
        const std::span<const Instant> own = times[key];
        for (std::size_t i = 1; i < own.size(); ++i) {
            if (own[i] > own[i - 1])
                intervals.push_back(own[i] - own[i - 1]);
        }
    }
    analysis.zeros = analysis.events - analysis.keys - intervals.size();
    progress.report("Fitting the intervals", 0, 0);
    analysis.natural = findBreak(intervals);
    if (pipeline.window.isSession())
        analysis.current = pipeline.window.size;
    if (analysis.events == 0)
        return analysis;
    const std::vector<Duration> gaps = gapsFor(analysis, intervals);
    analysis.points.resize(gaps.size());
    parallelFor(gaps.size(), progress, "Trying gaps",
                [&](std::size_t i) { analysis.points[i] = pointOf(times, withGap(pipeline, gaps[i])); });
    return analysis;
}

PipelineSettings withGap(PipelineSettings pipeline, Duration gap) {
    pipeline.window = parseWindow("session:" + durationText(gap));
    return pipeline;
}

} // namespace tideline
