#pragma once

#include "core/engine/replay.h"

#include <algorithm>

// Under another grace most keys publish just the same, so a second replay need not take their events again.
namespace tideline {

/// Whether, in a job with these settings, the grace bears only on events that come after a window's end, and each of
/// those leaves a revision or a miss.
inline bool graceOnlyAdmitsLateEvents(const Replay& job) {
    const Trigger& trigger = job.epochs.front().trigger;
    return job.epochs.size() == 1 && trigger.firing() == Firing::OnWatermark && !trigger.waitsForClose() &&
           trigger.refusalRule() == Refusal::WindowClosed && !trigger.takesEventsAtClose() &&
           trigger.restatesEqualValues() && job.pipeline.having.empty() && job.pipeline.atEnd == AtEnd::Flush &&
           !job.log->hasRecords() && !job.watermarks().streamTimes();
}

/// For two such jobs that differ in their policy and grace alone: whether the key does in `other` what it did in
/// `replayed`, except for when its windows close and whether refused events are diverted.
inline bool isAlikeUnder(const Replay& other, const Replay& replayed, KeyId key) {
    const RevisionHistory& history = replayed.history;
    const auto isPlain = [&history](const Revision& revision) {
        return revision.timing == Timing::OnTime && !revision.split && history.replaced[history.idOf(revision)].empty();
    };
    const bool mayAdmitMore = other.pipeline.graceInForce() > replayed.pipeline.graceInForce();
    return (!mayAdmitMore || history.misses[key].empty()) && std::ranges::all_of(history.revisions[key], isPlain);
}

} // namespace tideline
