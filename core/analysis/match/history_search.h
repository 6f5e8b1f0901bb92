#pragma once

#include "core/analysis/match/fit.h"

#include <functional>

namespace tideline {

/// Replays a pipeline and holds it against the exports, after a search that used up so many bits. Throws Error.
using TryPipeline = std::function<Fit(const PipelineSettings& pipeline, double searchBits)>;

/// Goes on from a fit that leaves rows unexplained, by the fewest incidents and changed settings. Each incident has to
/// earn its place against chance, and gets the range of its moment. Gives `base` if nothing does better.
Fit searchHistory(const Fit& base, const LogFacts& facts, const TryPipeline& tryPipeline, const Progress& progress);

} // namespace tideline
