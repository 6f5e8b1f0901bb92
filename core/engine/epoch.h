#pragma once

#include "core/engine/window/trigger.h"

namespace tideline {

/// A stretch of a job's life under one set of settings, with a watermark of its own. A restart begins the next.
struct Epoch {
    explicit Epoch(PipelineSettings its) : settings(std::move(its)), trigger(settings) {}

    PipelineSettings settings;
    Trigger trigger;
    /// The first epoch whose windows hold the same kinds of things, so that one can hand them to the other.
    std::size_t layout = 0;
    /// It is the same while a batch query would give the same answer.
    std::size_t definition = 0;
};

std::vector<Epoch> epochsOf(const PipelineSettings& pipeline);

} // namespace tideline
