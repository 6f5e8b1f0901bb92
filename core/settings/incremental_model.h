#pragma once

#include "core/settings/pipeline_settings.h"

namespace tideline {

/// A batch model, as dbt builds one: each run takes the rows from its table's newest event time on, less a lookback.
/// That newest time acts as a watermark, so the model is a preset of ordinary settings.
struct IncrementalModel {
    Duration every = std::chrono::days(1);
    Duration lookback{};

    /// A pipeline that still has the default window gets calendar days.
    void applyTo(PipelineSettings& pipeline) const;
};

/// Sets the pipeline up as "dbt-incremental:every=1d,lookback=3d", which needs both fields, or as
/// "dbt-microbatch:batch_size=day,lookback=1,every=1d,at=0s", which needs none. Throws Error.
void applyPreset(std::string_view text, PipelineSettings& pipeline);
/// The model that the pipeline's settings amount to, if they do.
std::optional<IncrementalModel> incrementalModelOf(const PipelineSettings& pipeline);

} // namespace tideline
