#pragma once

#include "core/analysis/explain/evidence.h"

namespace tideline {

/// A question as a stakeholder puts it.
struct ExplainRequest {
    Question question;
    /// The value that they saw.
    std::optional<Decimal> saw;
    /// Take the first moment and the consumer from when that value was shown, or else from the first export.
    bool startsAtSighting = false;
    /// The moments as they were asked, where they were times. A position knows only when the last event came.
    std::optional<Instant> fromTime;
    std::optional<Instant> toTime;
    /// Nobody said which figure, key or period is meant: it is the one with that value, or else the exports' biggest
    /// change.
    bool anywhere = false;
    /// Nobody named a moment, so the last export gives the second.
    bool endsAtExport = false;
    /// A column of the exports that no figure gives, in place of the selection's figure.
    std::string column;
    /// The complaint's.
    double searchBits = 0;
};

/// All that the command line and the window say in reply.
struct ExplainResult {
    /// As it was answered, with the sighting filled in.
    Question question;
    std::optional<Decimal> saw;
    std::optional<Instant> fromTime;
    std::optional<Instant> toTime;
    std::vector<Sighting> sightings;
    Explanation explanation;
    /// For a ratio: its numerator, and its denominator.
    std::vector<Explanation> parts;
    ChangeOutlook outlook;
    std::optional<Decimal> settled;
    /// The events in the settled value that repeat an id.
    std::size_t repeatedIds = 0;
    /// The windows that reach across an edge of the period.
    std::size_t straddling = 0;
    /// An unrelated number of its size could have met a value too. inquire() sets it.
    bool sawMayBeChance = false;

    /// Whether the question's consumer ever showed the value that was seen.
    bool showsWhatWasSeen() const {
        return saw && !sightings.empty() && sightings.front().consumer == question.consumer &&
               roundsTo(sightings.front().value, *saw, saw->scale);
    }
};

struct ExplainCache;
/// `onceSighted` gets it when only the question is filled in.
ExplainResult answer(ExplainCache& cache, const AsOfIndex& asOf, const ExplainRequest& explainRequest,
                     const Progress& progress, const std::function<void(const ExplainResult&)>& onceSighted = {});

} // namespace tideline
