#pragma once

#include "core/base/time/time_writer.h"
#include "core/engine/watermark/incidents.h"

namespace tideline {

/// "8 Jun 19:02".
std::string minuteText(Instant time, const TimeWriter& times);
/// "between 8 Jun 19:02 and 19:11", or "at 8 Jun 19:02 or later".
std::string momentRangeText(Span fitting, const TimeWriter& times);

/// "Restart", "Skipped runs".
std::string incidentLabel(IncidentKind kind);
/// "2 restarts, 1 backfill"; empty if the job has none.
std::string historyText(const PipelineSettings& pipeline);

/// Words for the incidents of one job.
struct IncidentWriter {
    const PipelineSettings& pipeline;
    const EventLog& log;
    const TimeWriter& times;

    /// What follows "The job": " restarts without its state, and reads 3 rows again."
    std::string deeds(const Incident& incident) const;
    /// The same as a sentence that starts with its time, or with its range of times.
    std::string sentence(const Incident& incident) const;
    /// For a reader who knows no engine: "The job restarted without its state".
    std::string plainLabel(const Incident& incident) const;
};

} // namespace tideline
