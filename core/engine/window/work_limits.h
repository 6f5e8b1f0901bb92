#pragma once

#include "core/base/log/event_log.h"
#include "core/settings/pipeline_settings.h"

// A short slide or interval multiplies a log. These refuse what grows out of all proportion to it, by naming the
// setting.
namespace tideline {

/// How many windows, publications or missed windows a log of so many events may give.
std::size_t maxResultsFor(std::size_t events);
[[noreturn]] void refuseTooManyResults(const EventLog& log, const PipelineSettings& pipeline);

/// These throw Error before any work is done, as far as the times of the events show how much it would be.
void requireProportionateClock(const EventLog& log, const PipelineSettings& pipeline, Duration length);
void requireProportionateRereading(const EventLog& log, std::size_t rows);
void requireProportionateWork(const EventLog& log, const PipelineSettings& pipeline);

} // namespace tideline
