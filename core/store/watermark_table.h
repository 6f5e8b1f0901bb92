#pragma once

#include "core/base/event_log.h"
#include "core/base/file.h"

namespace tideline {

/// Writes the table that --watermarks reads.
void writeWatermarks(const std::vector<RecordedStep>& steps, File file);

} // namespace tideline
