#pragma once

#include "core/base/time/time_writer.h"
#include "core/engine/replay.h"

namespace tideline {

/// "Restart", "Skipped runs".
std::string incidentLabel(IncidentKind kind);
/// What follows "The job": " restarts without its state, and reads 3 rows again."
std::string incidentText(const Incident& incident, const Replay& replay, const TimeWriter& times);
/// The same as a sentence that starts with its time.
std::string datedIncidentText(const Incident& incident, const Replay& replay, const TimeWriter& times);
/// "2 restarts, 1 backfill"; empty if the job has none.
std::string historyText(const PipelineSettings& pipeline);

} // namespace tideline
