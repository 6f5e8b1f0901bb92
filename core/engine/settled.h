#pragma once

#include "core/engine/aggregate/figure.h"
#include "core/engine/watermark/watermarked_log.h"

#include <span>

namespace tideline {

struct SettledWindow {
    Span window;
    KeyId key = 0;
    /// Its events are these of Settled::rowsByTime.
    std::uint32_t firstEvent = 0;
    std::uint32_t endEvent = 0;
    /// Less those that are withdrawn. A window that is left with none is no part of the answer.
    std::uint32_t events = 0;
};

/// The batch answer: one pass over the whole log with no watermark, under the settings in force at the end.
struct Settled {
    std::vector<Figure> figures;
    /// Each key's events, by event time and then by row. Invalid and unselected ones are not among them.
    /// Except in sessions, withdrawn versions are, along with their withdrawals.
    JaggedArray<Row> rowsByTime;
    /// By key, then by start.
    std::vector<SettledWindow> windows;
    std::vector<Accumulator> accumulators;
    /// Events in it whose id an earlier event in it has too.
    std::vector<Row> repeatedRows;
    /// Sliding windows share a start too, where the clock skips theirs.
    bool cumulates = false;

    std::span<const Accumulator> accumulatorsOf(std::size_t window) const {
        const std::size_t size = accumulatorsPerWindow(figures);
        return std::span(accumulators).subspan(window * size, size);
    }
    /// Whether a cumulating window has a longer one after it, which stands for it in totals.
    bool isExtended(std::size_t window) const {
        return cumulates && window + 1 < windows.size() && windows[window + 1].key == windows[window].key &&
               windows[window + 1].window.start == windows[window].window.start;
    }
    std::span<const Row> rowsOf(const SettledWindow& window) const {
        return std::span(rowsByTime.items).subspan(window.firstEvent, window.endEvent - window.firstEvent);
    }
};

/// How many of these rows stand, when each withdrawal among them has its version there too.
std::uint32_t netEventsOf(const EventLog& log, std::span<const Row> rows);

Settled settle(const EventLog& log, const PipelineSettings& pipeline, const WatermarkedLog& watermarked,
               const Progress& progress);

/// Whether one log has the same settled answer under both.
bool settlesAlike(const PipelineSettings& a, const PipelineSettings& b);

/// The pass of settle() over only the selected events that `counts` accepts. It leaves `repeatedRows` empty.
Settled settleOnly(const EventLog& log, const PipelineSettings& pipeline, const WatermarkedLog& watermarked,
                   const std::function<bool(Row)>& counts, const Progress& progress);

} // namespace tideline
