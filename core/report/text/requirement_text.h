#pragma once

#include "core/analysis/tune/requirement.h"
#include "core/base/time/time_writer.h"
#include "core/report/format/text_table.h"

#include <string>
#include <vector>

// Words for a target's limits. They name no flag, so the desktop app shows them too.
namespace tideline {

inline constexpr std::string_view noArrivalTimes =
    "The log has no arrival times, so it cannot show how long readers wait. Name their column to have that judged.";

/// "99.93%", rounded down so that only a complete share reads as 100%.
std::string shareText(Ratio share, int places);
/// "0.07%": the rest, rounded up.
std::string missingText(Ratio share, int places);
/// "18 h 59 min 40 s": never cut off, since a setting is there to be copied.
std::string exactWords(Duration duration);

/// "a delay of 2 min and a grace of 6 h".
std::string settingText(const SweepCell& cell);

/// One letter for each, as the grid marks the limits that a cell fails.
std::string limitMarks(const std::vector<Limit>& failed);
/// "too many change".
std::string failureText(Limit limit);
std::string measuredText(Limit limit, const Target& target, const SweepCell& cell);
/// Each limit that fails, with the number of windows and the worst of them. Empty if none does.
std::string failuresText(const Target& target, const SweepCell& cell, const TimeWriter& times);

/// "Revenue is 99.9% complete when final, over the whole log, and is final within 6 h."
std::string requirementText(const Target& target, const std::string& noun);
/// After the first, it has a column for each Limit in order: with a verdict if the target sets it, or else its measure.
TextTable verdictTable(const Target& target, const std::string& title);
/// Null stands for a replay that could not be made.
void addVerdicts(TextTable& table, const Target& target, const std::string& title, const SweepCell* cell);

/// "wait 5 min for a first figure (3 min more)".
std::string relaxationText(const Target& target, const Relaxation& relaxation);
/// "Wait 5 min", for a button.
std::string relaxationLabel(const Relaxation& relaxation);

} // namespace tideline
