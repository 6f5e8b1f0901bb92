#pragma once

#include "core/base/jagged_array.h"
#include "core/base/progress.h"
#include "core/engine/watermark/events_by_key.h"
#include "core/engine/watermark/fate.h"
#include "core/engine/watermark/job_clock.h"
#include "core/settings/pipeline_settings.h"

namespace tideline {

/// Stage 1 of a replay: all that is decided before any window. Windows, policy and grace have no part in it.
struct WatermarkedLog {
    /// A guard's fate, Fate::Unselected, Fate::Skipped, or Fate::OnTime for an event that goes on to its windows.
    PerRow<Fate> verdicts;
    WatermarkTrace watermarks;

    /// Those that are ever selected. No watermark bears on them, so replays of one log share them.
    std::shared_ptr<const EventsByKey> byKey;
    /// Every verdict is Fate::OnTime.
    bool passesAll = false;

    /// For each epoch, the verdicts of one pass over the whole log under its settings. Empty without restarts.
    std::vector<std::shared_ptr<const PerRow<Fate>>> batchVerdicts;
    std::vector<Incident> incidents;
    /// For each of the trace's rereadings.
    std::vector<Fate> rereadVerdicts;
    /// Each key's, as indexes among those.
    JaggedArray<std::uint32_t> rereadingsByKey;
    std::vector<JobRun> runs;
    /// The first on the schedule that the log does not reach.
    std::optional<Instant> nextRun;

    const JaggedArray<Row>& rowsByKey() const { return byKey->rows(); }
    /// Of a batch query with that epoch's settings.
    const PerRow<Fate>& verdictsIn(std::size_t epoch) const {
        return batchVerdicts.empty() ? verdicts : *batchVerdicts[epoch];
    }
    /// Whether that query counts one of rowsByKey().
    bool countsInBatch(Row row, std::size_t epoch) const {
        const Fate verdict = passesAll && batchVerdicts.empty() ? Fate::OnTime : verdictsIn(epoch)[row];
        return verdict == Fate::OnTime || verdict == Fate::Stale;
    }
    /// Spares a jump into `verdicts` where it can.
    Fate verdictOf(Row row) const { return passesAll ? Fate::OnTime : verdicts[row]; }
};

inline bool movesWatermark(const EventLog& log, const PerRow<Fate>& verdicts, Row row) {
    return !isGuarded(verdicts[row]) && verdicts[row] != Fate::Skipped && !log.withdraws(row);
}

/// `byKey` spares the grouping, if the caller has it for the same log and selection.
WatermarkedLog assignWatermarks(const EventLog& log, const PipelineSettings& pipeline, const Progress& progress,
                                std::shared_ptr<const EventsByKey> byKey = nullptr);

} // namespace tideline
