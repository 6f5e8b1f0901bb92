#pragma once

#include "core/analysis/match/row_evidence.h"

// What could have happened to a job. A hypothesis only proposes, from the rows that differ; a replay judges.
namespace tideline {

/// The job of the evidence with one more incident, or with another setting.
struct Guess {
    PipelineSettings pipeline;
    /// How many of the rows that differ it should give. 0 if it is only worth a try.
    std::size_t rows = 0;
    /// What its choices use up, apart from its moments; see chance.h.
    double bits = 0;
    /// Set for a fresh start, which may give few rows until its incidents are found: the bits that it is expected to
    /// leave unexplained then. The search never expects more than it leaves now.
    std::optional<double> expectedMisfit;
};
using Guesses = std::vector<Guess>;

struct Hypothesis {
    /// It follows "It is what the row would hold if". Empty if one row cannot suggest it.
    std::string_view sentence;
    Guesses (*test)(const Evidence& evidence);
};

// Each has a file of its own.
extern const Hypothesis lostState;
extern const Hypothesis reopenedWindow;
extern const Hypothesis outage;
extern const Hypothesis deployedFilter;
extern const Hypothesis skippedRuns;
extern const Hypothesis backfilled;
extern const Hypothesis scheduledJob;
extern const Hypothesis otherWait;
extern const Hypothesis otherZone;
extern const Hypothesis otherDefinition;

/// The simplest first.
inline constexpr std::array hypotheses{&otherWait,      &otherZone,      &scheduledJob, &backfilled,  &lostState,
                                       &reopenedWindow, &deployedFilter, &outage,       &skippedRuns, &otherDefinition};

/// An empty value clears it.
PipelineSettings withSetting(PipelineSettings pipeline, const std::string& name, const std::string& value);
/// With one window for each row, in place of shorter ones.
PipelineSettings inWholePeriods(PipelineSettings pipeline, const Evidence& evidence);
/// A setting that gives some rows and spoils others may have been deployed. These go from `before` to `after`.
Guesses deploysBetween(const PipelineSettings& before, const PipelineSettings& after, const Evidence& evidence);

// An incident that a search has found has a range of times. One that the user gave has none, and is never moved.
inline bool wasFound(const auto& restartOrBackfill) {
    return !restartOrBackfill.possible.earliest.empty();
}
PipelineSettings withRestart(PipelineSettings pipeline, const EventLog& log, Instant at, Restart restart = {});
PipelineSettings withBackfill(PipelineSettings pipeline, Instant at, Span starts = allTime);
/// Found incidents that it passes move along with it.
PipelineSettings withIncidentAt(PipelineSettings pipeline, const EventLog& log, const Incident& incident, Instant at);
/// Without each of those found, in turn.
Guesses withoutEachIncident(const PipelineSettings& pipeline, const EventLog& log);
/// With what each deploy changed from the start, and with one of two neighbours in the place of both.
Guesses withIncidentsFolded(const PipelineSettings& pipeline, const EventLog& log);
/// Without one of its filters, which may only have stood for events that came too late or were never read.
Guesses withFewerFilters(const PipelineSettings& pipeline);
std::vector<Incident> foundIncidents(const PipelineSettings& pipeline, const EventLog& log);

} // namespace tideline
