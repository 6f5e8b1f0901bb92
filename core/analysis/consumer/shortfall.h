#pragma once

#include "core/analysis/consumer/figure_selection.h"
#include "core/analysis/consumer/series.h"
#include "core/analysis/consumer/total.h"
#include "core/engine/replay.h"
#include "core/engine/settled.h"

namespace tideline {

/// Adds nothing for a window that totals leave out.
void addSettled(RunningTotal& total, const Settled& settled, std::size_t index, int sign = 1);
/// The settled window that a revision's or a miss's window is part of. Null if a deploy has left it none.
const SettledWindow* settledWindowHolding(const Settled& settled, KeyId key, Span window);
/// Its bounds, or else `window`.
Span settledSpanOf(const Settled& settled, KeyId key, Span window);

/// The selection's value in the settled answer.
std::optional<Decimal> settledValue(const Settled& settled, const FigureSelection& selection);

/// How many of the events in that value repeat the id of an earlier one.
std::size_t repeatedIdsIn(const Settled& settled, const Replay& replay, const FigureSelection& selection);

/// How many settled windows of the selection's key hold times on both sides of an edge of its period.
std::size_t windowsStraddling(const Settled& settled, const PipelineSettings& pipeline,
                              const FigureSelection& selection);

/// The settled value of the windows whose end the watermark has passed: what a perfect pipeline would have published.
StepSeries settledSoFar(const Settled& settled, const Replay& replay, const FigureSelection& selection);

/// How much the selection's value at the end would change if the refused events so far were applied to it.
StepSeries recoverable(const Replay& replay, const FigureSelection& selection, const Progress& progress);

} // namespace tideline
