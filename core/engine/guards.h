#pragma once

#include "core/base/event_log.h"
#include "core/engine/fate.h"
#include "core/settings/pipeline_settings.h"

namespace tideline {

/// For each row, the guard that stops it, or Fate::OnTime if none does.
PerRow<Fate> applyGuards(const EventLog& log, const PipelineSettings& pipeline);

} // namespace tideline
