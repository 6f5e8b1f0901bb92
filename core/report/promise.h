#pragma once

#include "core/settings/pipeline_settings.h"

#include <string>

namespace tideline {

/// What the pipeline promises its consumers, in plain words.
std::string promiseText(const PipelineSettings& pipeline);

/// "sessions with a gap of 20 min".
std::string windowText(const PipelineSettings& pipeline);

} // namespace tideline
