#pragma once

#include "core/analysis/lookup/window_state.h"

// What a job's restarts and runs have done by some position.
namespace tideline {

/// The row that was read last, perhaps for the second time. Nothing at a restart, a run or the flush.
inline std::optional<Row> currentRow(const WatermarkTrace& trace, Position position) {
    if (const std::optional<Rereading> again = trace.rereadingAt(position))
        return again->row;
    const bool isJobsOwn = trace.isFlush(position) || trace.isRestart(position) || trace.isJobRun(position);
    return isJobsOwn ? std::nullopt : position.lastRow();
}

inline bool isReadTwice(const Replay& replay, Row row, Position position) {
    return !replay.secondReadingsOf(row).empty() && replay.secondReadingsOf(row).front().position <= position;
}

/// The event times that a run rewrites.
inline Span reachOf(const Replay& replay, const JobRun& run) {
    const Instant start = std::max(run.endsAfter, run.starts.start);
    return {start, std::max(start, std::min({run.at, replay.dueUpTo(run), run.starts.end}))};
}

/// Whether it lacks its first events, because a restart made the job forget them after it had published.
inline bool isCountedAfresh(const Replay& replay, const WindowState& state) {
    const RevisionHistory& all = replay.history;
    if (replay.isBatch() || replay.incidents().empty() || !state.stands())
        return false;
    RevisionId first = *state.revision;
    while (all.continues(all[first]) && all[first].published >= replay.incidents().front().position)
        first = all.replaced[first].front();
    return all[first].firstRow < all[*state.revision].firstRow && !replay.log->hasRecords();
}

} // namespace tideline
