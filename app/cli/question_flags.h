#pragma once

#include "app/cli/command.h"
#include "core/analysis/explain/explain_request.h"
#include "core/analysis/tune/sweep.h"
#include "core/engine/replay.h"

namespace tideline::app {

// The flags that say which number a command is about.

inline const Flag forKeyFlag{"for-key", "KEY", "One key's windows"};
inline const Flag betweenFlag{"between", "TIME", "The windows that start in this half-open range", 2};
inline const Flag defaultFigureFlag{"of", "FIGURE", "A figure's name, windows, or a session metric [the first figure]"};
inline const Flag atFlag{"at", "MOMENT", "An arrival time, start or end [end]"};

inline const Flag publishedFlag{"published", "FILE[@TIME]",
                                "An export of what production showed, and when it was taken", 1, true};
inline const Flag columnFlag{"column", "NAME=COL",
                             "Says that an export's column is window_start, window_end, a key, a figure, or to ignore",
                             1, true};
inline const Flag exportEncodingFlag{"export-encoding", "NAME", "The exports' encoding, such as windows-1252 [UTF-8]"};

/// The request, with the scenario's saved question where its own flags ask none.
Request withSavedQuestion(Request request, const Scenario& scenario);

/// Reads --of alone, so that a slip is found before any long work.
FigureSelection figureOf(const Request& request, const PipelineSettings& pipeline);
/// Reads --of, --for-key and --between.
FigureSelection selectionOf(const Request& request, const Replay& replay);
/// Reads --at.
Position momentOf(const Request& request, const Replay& replay);
/// Reads the selection, --saw, --from and --to.
ExplainRequest explainRequestOf(const Request& request, const Replay& replay);

/// `others`, after the sweep's own.
std::vector<Flag> withSweepFlags(const std::vector<Flag>& others);

/// `saved`, with the flags laid over it. These throw Error.
Target targetOf(const Request& request, const PipelineSettings& pipeline, Target saved);
SweepPlan sweepPlanOf(const Request& request, const PipelineSettings& pipeline, const Target& target);

} // namespace tideline::app
