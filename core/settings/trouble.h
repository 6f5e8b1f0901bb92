#pragma once

#include "core/settings/pipeline_settings.h"
#include "core/settings/source_settings.h"

namespace tideline {

/// Adds what a rehearsal names to a source as a fault, or to a pipeline's history. Empty text adds nothing. Throws
/// Error.
void addTrouble(const std::string& trouble, SourceSettings& source, PipelineSettings& pipeline);

} // namespace tideline
