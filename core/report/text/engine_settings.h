#pragma once

#include "core/settings/pipeline_settings.h"
#include "core/settings/source_settings.h"

#include <array>
#include <string>
#include <vector>

namespace tideline {

/// One of a pipeline's settings in the terms of each engine.
struct EngineSetting {
    struct Cell {
        /// How the engine says it, or why it cannot.
        std::string text;
        bool cannot = false;
        /// How what it says differs from the replay; empty if it means the same.
        std::string differs;
    };

    std::string label;
    std::string value;
    /// In the order of Engine.
    std::array<Cell, enginesWithApis> cells;
};

/// The settings that shape what is published. `source.keys` holds the key columns in use.
/// Of the settings in force at the end. A batch job has none.
std::vector<EngineSetting> engineSettings(const SourceSettings& source, const PipelineSettings& job);

/// The flags that turn the pipeline into the nearest one that the engine can run.
std::string nearestFlags(const PipelineSettings& pipeline, Engine engine);

/// The table, and then what each engine cannot do and where it differs from the replay.
std::string engineSettingsMarkdown(const SourceSettings& source, const PipelineSettings& pipeline);

} // namespace tideline
