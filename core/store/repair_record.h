#pragma once

#include "core/analysis/ending.h"

namespace tideline {

/// One line of repair.jsonl, without its newline, for a diverted event.
std::string repairRecord(const Replay& replay, const LateRecord& late);

} // namespace tideline
