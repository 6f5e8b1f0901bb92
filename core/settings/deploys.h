#pragma once

#include "core/settings/pipeline_settings.h"

// The settings that a job has over its life.
namespace tideline {

/// Those that it starts with, and then those after each restart. They have no restarts of their own. Throws Error for
/// a change that a restart cannot make.
std::vector<PipelineSettings> settingsOverTime(const PipelineSettings& pipeline);
inline PipelineSettings settingsAtEnd(const PipelineSettings& pipeline) {
    return settingsOverTime(pipeline).back();
}

/// Whether a job with the one can take over the state of a job with the other.
bool sharesState(const PipelineSettings& a, const PipelineSettings& b);

/// Puts the restarts in order, if their moments can be compared without a log.
void sortRestarts(std::vector<Restart>& restarts);

/// Throws Error for a history that the pipeline cannot have.
void validateHistory(const PipelineSettings& pipeline);

/// Throws Error, in the name of `who`, if the pipeline is more than one streaming job that runs for ever.
void refuseHistory(const PipelineSettings& pipeline, std::string_view who);

} // namespace tideline
