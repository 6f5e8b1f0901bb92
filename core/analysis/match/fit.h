#pragma once

#include "core/analysis/match/log_facts.h"
#include "core/analysis/match/match_exports.h"
#include "core/analysis/match/stretches.h"

namespace tideline {

/// What a fit leaves open.
struct FitLeeway {
    /// The values of delay + grace, and of the session gap, that give the same rows.
    std::optional<Stretch> waits;
    std::optional<Stretch> gaps;
    /// The zone stands for all that have its offsets on these dates.
    bool zoneFound = false;
    /// The search ran out of its budget.
    bool cutShort = false;
};

/// The simplest settings that were found to give the most rows, and their replay held against the exports.
struct Fit {
    SourceSettings source;
    std::shared_ptr<const Replay> replay;
    Match match;
    FitLeeway leeway;

    /// With how freely they were chosen, so that a later match weighs them alike.
    void storeIn(Scenario& scenario, std::size_t pipeline) const;
};

/// Of the complaint it takes how exports are read. Throws Error for an export that cannot be read, or placed against
/// the log.
Fit fitExports(const Known& given, const std::vector<PublishedFile>& files, const Complaint& complaint,
               const Progress& progress);

/// The known settings alone, except that a sum of cents becomes one of euros if the exports show those.
Fit matchAsGiven(const Known& known, const Scenario& scenario, const Progress& progress);

} // namespace tideline
