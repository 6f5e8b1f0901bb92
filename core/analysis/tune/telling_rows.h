#pragma once

#include "core/engine/replay.h"

#include <optional>

namespace tideline {

/// Each key's rows, less those that only add to a window that is open and unpublished under every delay and grace.
/// Replaying the rest gives the same windows, fates and moments, but not the same values. `zeroWait` is the replay with
/// no delay and no grace. Gives null for a pipeline in which a punctual event can matter too.
std::shared_ptr<const EventsByKey> tellingRows(const Replay& zeroWait);

} // namespace tideline
