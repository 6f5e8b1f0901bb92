#pragma once

#include "core/analysis/match/match.h"
#include "core/settings/scenario.h"

namespace tideline {

/// Exports without a time were taken in the order given. `searchBits` is Match's. Throws Error for an export that
/// cannot be placed against the log.
/// With `readAs`, it tries no further readings of an export than that match needed.
Match matchExports(const Replay& replay, const std::vector<PublishedTable>& tables, double searchBits,
                   const Progress& progress, const Match* readAs = nullptr);

/// The scenario's exports held against one of its replays. Null if it has none.
std::shared_ptr<const Match> matchScenario(const Scenario& scenario, const Replay& replay, const Progress& progress);

/// The figure with its amounts in a unit that has `places` fewer: euros for cents.
FigureSpec inMajorUnits(FigureSpec figure, int places, const EventLog& log);
/// Its pipeline with each figure in the unit that the exports show it in. Nothing if they are already.
std::optional<PipelineSettings> inExportsUnits(const Replay& replay, const Match& match);

} // namespace tideline
