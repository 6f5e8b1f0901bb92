#include "core/engine/window/work_limits.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/parallel/memory.h"
#include "core/base/text.h"
#include "core/base/time/duration_text.h"
#include "core/engine/window/batch_windows.h"

#include <fmt/format.h>

#include <algorithm>

namespace tideline {
namespace {

/// So many for any log, and so many more for each of its events. docs/reading.md lists them.
struct WorkLimit {
    std::size_t always = 0;
    std::size_t perEvent = 0;
    /// What one takes in memory at the peak.
    std::size_t bytesEach = 0;

    std::size_t of(std::size_t events) const { return always + perEvent * events; }
};

constexpr WorkLimit resultLimit{2'000'000, 100, 200};
/// Putting an event into a window. A day that slides by the minute stays within it.
constexpr WorkLimit assignmentLimit{100'000'000, 1500, 0};
/// Flink's usual 200 ms stay within it for three weeks.
constexpr WorkLimit clockStepLimit{10'000'000, 100, 40};
constexpr WorkLimit rereadLimit{2'000'000, 20, 80};
/// A run every minute stays within it for years.
constexpr WorkLimit runLimit{2'000'000, 1, 120};

/// A setting as it is typed, and what to change.
struct Multiplier {
    std::string flag;
    std::string advice;
};

Multiplier windowMultiplier(const PipelineSettings& pipeline) {
    return {"--window " + toString(pipeline.window),
            WindowAssigner(pipeline).cumulates() ? "use a longer step" : "use a longer slide"};
}

void requireWithin(const WorkLimit& limit, std::size_t count, std::string_view noun, const EventLog& log,
                   const Multiplier& cause) {
    if (count > limit.of(log.size()))
        throw Error(fmt::format("{} would give {} {}, and the limit for a log of {} is {}; {}", cause.flag,
                                grouped(count), noun, counted(log.size(), "event"), grouped(limit.of(log.size())),
                                cause.advice));
    requireMemory(count * limit.bytesEach, cause.flag, cause.advice);
}

struct ResultCounts {
    std::size_t windows = 0;
    /// Of `--early event:D`, which fires from a window's first event to its end, also when nothing is new.
    std::size_t ticks = 0;
};

/// Of windows that overlap. A day is added for what a zone can do to the times.
std::size_t mostWindowsOfOneKey(const EventLog& log, const WindowSpec& window) {
    const auto [first, last] = std::ranges::minmax(log.eventTime.values);
    return static_cast<std::size_t>((last - first + std::chrono::days(1)) / window.slide) + window.maxWindowsPerEvent();
}

ResultCounts countResults(const EventLog& log, const PipelineSettings& pipeline, std::optional<Duration> tick) {
    const PerRow<bool>* selected = log.filterOf(pipeline.select.text);
    std::vector<std::pair<KeyId, Instant>> events;
    for (Row row; row.index < log.size(); ++row.index) {
        if (!selected || (*selected)[row])
            events.emplace_back(log.keyOf(row), log.eventTime[row]);
    }
    std::ranges::sort(events);
    const Instant lastTick = pipeline.atEnd == AtEnd::Flush ? Instant::max() : std::ranges::max(log.eventTime.values);
    WindowAssigner assigner(pipeline);
    ResultCounts counts;
    for (auto own = events.begin(); own != events.end();) {
        const auto end = std::upper_bound(own, events.end(), std::pair(own->first, Instant::max()));
        const auto timeAt = [own](std::size_t i) { return own[static_cast<std::ptrdiff_t>(i)].second; };
        forEachBatchWindow(assigner, static_cast<std::size_t>(end - own), timeAt,
                           [&](Span window, std::size_t first, std::size_t) {
                               ++counts.windows;
                               const auto ticks = tick ? (std::min(window.end, lastTick) - timeAt(first)) / *tick : 0;
                               if (__builtin_add_overflow(counts.ticks, ticks, &counts.ticks))
                                   counts.ticks = SIZE_MAX;
                           });
        own = end;
    }
    return counts;
}

} // namespace

std::size_t maxResultsFor(std::size_t events) {
    return std::min(resultLimit.of(events), limits::events);
}

void refuseTooManyResults(const EventLog& log, const PipelineSettings& pipeline) {
    const Multiplier window = windowMultiplier(pipeline);
    throw Error(fmt::format("{} gives more than {} publications and missed windows, the limit for a log of {}; {}, or "
                            "let windows publish less often",
                            window.flag, grouped(maxResultsFor(log.size())), counted(log.size(), "event"),
                            window.advice));
}

void requireProportionateClock(const EventLog& log, const PipelineSettings& pipeline, Duration length) {
    if (pipeline.engine == Engine::Batch)
        requireWithin(runLimit, static_cast<std::size_t>(length / *pipeline.recomputeEvery), "runs", log,
                      {"--recompute-every " + durationText(*pipeline.recomputeEvery), "make it longer"});
    if (pipeline.watermarkFrom != WatermarkFrom::Clock || !pipeline.watermarkEvery)
        return;
    requireWithin(clockStepLimit, static_cast<std::size_t>(length / *pipeline.watermarkEvery), "steps of the watermark",
                  log,
                  {"--watermark-every " + durationText(*pipeline.watermarkEvery), "make it longer, or leave it out"});
}

void requireProportionateRereading(const EventLog& log, std::size_t rows) {
    requireWithin(rereadLimit, rows, "rows that are read again", log, {"--restart", "use later checkpoints"});
}

void requireProportionateWork(const EventLog& log, const PipelineSettings& pipeline) {
    if (log.size() == 0)
        return;
    const std::size_t assignments = log.size() * pipeline.window.maxWindowsPerEvent();
    requireWithin(assignmentLimit, assignments, "pairs of an event and a window", log, windowMultiplier(pipeline));
    const bool ticks = pipeline.early && pipeline.early->kind == PaneFiring::Kind::Event;
    const std::size_t limit = resultLimit.of(log.size());
    if (!ticks && (assignments <= limit || mostWindowsOfOneKey(log, pipeline.window) <= limit / log.keys.distinct()))
        return;
    const ResultCounts counts =
        countResults(log, pipeline, ticks ? std::optional(pipeline.early->interval) : std::nullopt);
    requireWithin(resultLimit, counts.windows, "windows", log, windowMultiplier(pipeline));
    // A discarding pane with nothing new is not published, so its tick is only a little work.
    if (ticks)
        requireWithin(pipeline.discards() ? assignmentLimit : resultLimit, counts.ticks, "early firings", log,
                      {"--early " + toString(*pipeline.early), "use a longer interval"});
}

} // namespace tideline
