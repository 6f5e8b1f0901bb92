#pragma once

#include "core/base/log/event_log.h"
#include "core/engine/watermark/fate.h"
#include "core/settings/pipeline_settings.h"

#include <absl/container/flat_hash_map.h>

namespace tideline {

/// The guard that stops one event, or Fate::OnTime. `isDuplicate` is called only if the event gets as far as `dedupe`.
template <typename IsDuplicate>
Fate guardVerdict(const PipelineSettings& pipeline, Instant time, Instant arrival, Instant notBefore,
                  IsDuplicate isDuplicate) {
    if (time - arrival > pipeline.maxAhead.value_or(endless))
        return Fate::Future;
    if (time < notBefore)
        return Fate::TooOld;
    if (pipeline.dedupe && !pipeline.dedupeBy && isDuplicate())
        return Fate::Duplicate;
    return arrival - time > pipeline.staleAfter.value_or(endless) ? Fate::Stale : Fate::OnTime;
}

/// What `dedupe` remembers. Only ids that occur more than once can be duplicates, so it keeps only those.
class DuplicateGuard {
public:
    /// For each id, by its first row, when it last passed.
    using Memory = absl::flat_hash_map<std::uint32_t, Instant>;

    explicit DuplicateGuard(const EventLog& log);
    /// For events that reach this guard.
    bool stops(Row row, Duration within);

    Memory memory;

private:
    const EventLog& log_;
    /// Empty if no id repeats.
    std::vector<bool> hasTwin_;
};

/// The guard that stops a row by itself, or Fate::OnTime.
Fate guardVerdict(const PipelineSettings& pipeline, const EventLog& log, Row row, DuplicateGuard& duplicates);

/// For each row, the guard that stops it, or Fate::OnTime if none does.
PerRow<Fate> applyGuards(const EventLog& log, const PipelineSettings& pipeline);

} // namespace tideline
