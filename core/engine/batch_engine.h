#pragma once

#include "core/engine/key_batches.h"
#include "core/engine/replay.h"

namespace tideline {

/// Stage 2 of a replay under `--engine batch`, for some keys. With `fates`, it notes there what became of their events.
RevisionHistory runBatchJob(const Replay& setup, const JaggedArray<Row>& rowsByKey, KeyBatch keys,
                            AddedEvents addedEvents, PerRow<Fate>* fates, const Progress& progress);

} // namespace tideline
