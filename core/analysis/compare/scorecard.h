#pragma once

#include "core/analysis/consumer/figure_selection.h"
#include "core/analysis/consumer/series.h"
#include "core/engine/replay.h"
#include "core/engine/settled.h"

namespace tideline {

/// Events that no window counts in the end.
struct Loss {
    std::size_t events = 0;
    /// Nothing unless each event has its own share of the figure.
    std::optional<Decimal> worth;
};

/// The sum over settled windows of how far a published value is from the settled one, in either direction.
struct FigureError {
    Decimal amount;
    /// Errors of a ratio do not add up, so its amount is their mean.
    bool isMean = false;
    /// Of the sum of the settled values' sizes.
    std::optional<Decimal> percent;
};

struct WorstWindow {
    KeyId key = 0;
    Span window;
    /// Final less settled.
    Decimal off;
};

/// On the arrival clock, from a window's end or a session's last event. What the flush does is left out.
struct Wait {
    Duration median{};
    Duration p99{};
};

/// What one pipeline costs, for one selection. Values are as a `retract` consumer holds them.
struct Scorecard {
    std::optional<Decimal> published;
    std::optional<Decimal> settled;
    /// Dropped or stale.
    Loss lost;
    Loss diverted;
    Loss partlyLate;
    /// Of each window's first publication, and of what stands at the end.
    FigureError firstError;
    FigureError finalError;
    std::optional<WorstWindow> worst;
    std::size_t restatements = 0;
    std::size_t retractions = 0;
    std::size_t recomputed = 0;
    std::optional<Wait> toFirst;
    std::optional<Wait> toFinal;
    /// Windows that only the flush closed, or that are not final at the end.
    std::size_t unfinished = 0;
    /// The most windows, of all keys, that the engine keeps at once.
    std::size_t peakOpen = 0;
};

Scorecard scoreOf(const Replay& replay, const Settled& settled, const FigureSelection& selection,
                  const Progress& progress);

/// The windows that are alive: from their first event until they are final or join another.
StepSeries openWindowSeries(const Replay& replay, const Progress& progress);
/// The most of them at once.
std::size_t peakOpenWindows(const Replay& replay, const Progress& progress);

} // namespace tideline
