#pragma once

#include "core/settings/pipeline_settings.h"

#include <string>

namespace tideline {

/// What the pipeline promises its consumers, in plain words.
std::string promiseText(const PipelineSettings& pipeline);
/// "Every day at 02:00", for a pipeline that has a batch job.
std::string scheduleText(const PipelineSettings& pipeline);

/// The recompute job's schedule and reach as a sentence; empty if there is none.
std::string jobText(const PipelineSettings& pipeline);
/// "sessions with a gap of 20 min".
std::string windowText(const PipelineSettings& pipeline);

/// "delay 30 s", with the engine and how the watermark moves where those are not the default.
std::string watermarkText(const PipelineSettings& pipeline);

/// For `count` windows that reach across an edge of a period, which `where` names.
std::string straddlingWarning(const PipelineSettings& pipeline, std::size_t count, std::string_view where);

} // namespace tideline
