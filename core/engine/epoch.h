#pragma once

#include "core/engine/window/trigger.h"

namespace tideline {

/// A stretch of a job's life under one set of settings, with a watermark of its own.
struct Epoch {
    explicit Epoch(PipelineSettings its) : settings(std::move(its)), trigger(settings) {}

    PipelineSettings settings;
    Trigger trigger;
};

} // namespace tideline
