#pragma once

#include "core/analysis/tune/rehearsal.h"
#include "core/report/text/requirement_text.h"

namespace tideline {

/// A row for each, with its verdict on each limit.
TextTable rehearsalTable(const Rehearsals& rehearsals);
/// For each that fails or could not be replayed: why, and what would survive it.
std::vector<std::string> rehearsalRemarks(const Rehearsals& rehearsals, bool withFailures);
bool allPass(const Rehearsals& rehearsals);
/// It starts with PASS, FAIL or NO VERDICT.
std::string verdictText(const Rehearsals& rehearsals);

/// What `tideline sweep --rehearse` prints.
std::string rehearsalsText(const Rehearsals& rehearsals);
std::string rehearsalsJson(const Rehearsals& rehearsals);

} // namespace tideline
