#pragma once

#include "core/analysis/match/fit.h"

namespace tideline {

/// Exports of two different reports on one log, each with the settings that give it.
struct TwoReports {
    /// The settings that bear on one thing, as each report has them.
    struct Step {
        std::string name;
        std::array<std::string, 2> values;
    };
    /// A number that both show. The steps' amounts and the remainder add up to its difference exactly.
    struct Difference {
        std::string key;
        Span period;
        std::string column;
        std::array<Decimal, 2> shown;
        std::vector<Decimal> amounts;
        Decimal remainder;
    };

    std::array<Fit, 2> fits;
    /// From the first report's settings to the second's. Each amount is the change given the steps before it.
    std::vector<Step> steps;
    /// The largest first. Empty unless both fits are beyond chance.
    std::vector<Difference> differences;
};

/// Throws Error, also unless there are two files.
TwoReports compareReports(const Known& known, const std::vector<PublishedFile>& files, const Complaint& complaint,
                          const Progress& progress);

} // namespace tideline
