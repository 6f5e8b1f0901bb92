#pragma once

#include "core/analysis/answer.h"

// Reads what people type about a replay. Times without an offset are in the report zone. All of these throw Error.
namespace tideline {

/// A bare clock time such as "09:05" means the one within the log that is nearest to `near`, by day.
Instant typedTime(std::string_view text, const Replay& replay, Instant near);

/// A moment is a time, "start" or "end". The second may also be "settled".
void setFirstMoment(Complaint& complaint, std::string_view text, const Replay& replay, Instant near);
void setSecondMoment(Complaint& complaint, std::string_view text, const Replay& replay, Instant near);

/// A number as a report shows it, such as "1,204.50".
Decimal typedAmount(std::string_view text);

/// Nothing for the figure that counts windows.
std::optional<std::size_t> typedFigure(std::string_view name, const PipelineSettings& pipeline);

} // namespace tideline
