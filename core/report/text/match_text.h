#pragma once

#include "core/analysis/match/changes.h"
#include "core/analysis/match/fit.h"
#include "core/analysis/match/inquiry.h"
#include "core/base/time/time_writer.h"
#include "core/report/format/text_table.h"
#include "core/report/text/incident_text.h"

namespace tideline {

/// The sentence at the top of every answer and report. A mask hides the exports' names.
std::string agreementText(Agreement agreement, const Match* match, std::optional<Decimal> saw, bool masked = false);

/// What would settle a match that has too little evidence, or with a null `match` a number that has.
std::string whatToSend(const Match* match);

/// "Days in Europe/Berlin · the latest row of each order stands · any grace over 31 h fits". `leeway` may be null.
std::string settingsLine(const SourceSettings& source, const PipelineSettings& pipeline, const std::string& noun,
                         const FitLeeway* leeway);

/// A sentence for each of the job's incidents, and for each other story that fits as well.
std::vector<std::string> historyLines(const Match& match, const Replay& replay);
/// When it was taken, how many rows agree, and which figure each column is.
std::string exportText(const ExportMatch& match, const Replay& replay);

/// "DE · Tue 15 Dec".
std::string rowName(const std::string& key, Span period, const TimeWriter& times);
/// "+5.8%"; empty for a change from nothing, and for one that rounds to nothing.
std::string percentChange(const Explanation& explanation);
/// "all with App Version 5.3.1", and how rare that is among the others.
std::string patternText(const Pattern& pattern);

/// What the export shows and what the replay gives.
std::string mismatchText(const ExportMatch& match, const MatchedRow& row, std::size_t figure, const Replay& replay);
std::string reasonsText(const RowReasons& reasons, const Replay& replay);

/// Under which settings, and when, a report would have shown the number.
std::string originText(const NumberOrigin& origin, const EventLog& log);
/// Why the replay may not give the number that was seen. Empty if it does.
std::vector<std::string> doubtsOf(const Inquiry& inquiry, const Replay& replay);

} // namespace tideline
