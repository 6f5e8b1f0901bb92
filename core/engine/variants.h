#pragma once

#include "core/engine/replay.h"

namespace tideline {

struct Variant {
    PipelineSettings pipeline;
    AddedEvents addedEvents = AddedEvents::Forget;
};

/// What replayUnder() replays.
PipelineSettings underPolicy(const PipelineSettings& original, Policy policy, Duration grace);

/// replayKeys() for pipelines that differ in policy and grace alone. Most of a replay is waiting for its events to come
/// from memory, and here they come once for all.
std::vector<Replay> replayTogether(std::shared_ptr<const EventLog> log, std::shared_ptr<const Intake> intake,
                                   std::span<const Variant> variants, const Progress& progress);

} // namespace tideline
