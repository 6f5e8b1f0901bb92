#pragma once

#include "core/analysis/match/two_reports.h"
#include "core/report/format/text_table.h"

// What `tideline match --two-reports` prints, and the app shows.
namespace tideline {

struct TwoReportsText {
    /// Each report's verdict and settings, and the steps from one to the other.
    std::string summary;
    /// It has no rows if there is nothing to split.
    TextTable table;

    std::string plain() const { return table.rows.empty() ? summary : summary + "\n" + plainText(table); }
};

TwoReportsText twoReportsText(const TwoReports& reports, std::size_t mostListed = 12);
std::string twoReportsJson(const TwoReports& reports);

} // namespace tideline
