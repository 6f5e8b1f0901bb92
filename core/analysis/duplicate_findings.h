#pragma once

#include "core/analysis/finding.h"
#include "core/analysis/settled.h"

namespace tideline {

/// A repeat is a retry if its row equals the first with that id, apart from what transport adds; else an amendment.
std::optional<Finding> findDuplicateIds(const EventLog& log, const Settled& settled, const Progress& progress);

} // namespace tideline
