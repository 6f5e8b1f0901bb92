#pragma once

#include "core/analysis/match/two_reports.h"

// What `tideline match --two-reports` prints.
namespace tideline {

std::string twoReportsText(const TwoReports& reports);
std::string twoReportsJson(const TwoReports& reports);

} // namespace tideline
