#include "core/analysis/findings/findings.h"

#include "core/analysis/stats/round_durations.h"
#include "core/base/time/duration_text.h"
#include "core/engine/watermark/partition_clocks.h"
#include "core/engine/window/window_assigner.h"

#include <algorithm>
#include <map>

namespace tideline {
namespace {

constexpr Duration tolerableLead = std::chrono::minutes(1);

bool missesSome(Fate fate) {
    return isRefused(fate) || fate == Fate::PartlyLate;
}

std::vector<std::string> worstFirst(const std::map<TextId, Duration>& extents, const std::vector<std::string>& all) {
    std::vector<std::pair<TextId, Duration>> sorted(extents.begin(), extents.end());
    std::ranges::stable_sort(sorted, std::greater(), &std::pair<TextId, Duration>::second);
    std::vector<std::string> names;
    names.reserve(sorted.size());
    for (const auto& [partition, extent] : sorted)
        names.push_back(all[partition]);
    return names;
}

} // namespace

std::optional<Finding> findFutureTimestamps(const Replay& replay, const Progress& progress) {
    const EventLog& log = *replay.log;
    Finding finding{FindingKind::FutureTimestamp};
    for (Row row; row.index < log.size(); ++row.index) {
        if (-log.delayOf(row) <= tolerableLead)
            continue;
        finding.rows.push_back(row);
        finding.extent = std::max(finding.extent, -log.delayOf(row));
        finding.count += isGuarded(replay.fates[row]) ? 0 : 1;
    }
    if (finding.count == 0)
        return finding.rows.empty() ? std::nullopt : std::optional(finding);

    // What they made late is what a replay without them would have taken.
    PipelineSettings guarded = replay.pipeline;
    guarded.maxAhead = tolerableLead;
    const Replay without = tideline::replay(replay.log, guarded, progress);
    for (Row row; row.index < log.size(); ++row.index) {
        if (isNotable(replay.fates[row]) && isTaken(without.fates[row]) && without.fates[row] < replay.fates[row])
            finding.harmed.push_back(row);
    }
    finding.fix = {"max-ahead", durationText(tolerableLead)};
    return finding;
}

std::optional<Finding> findStalledWatermark(const Replay& replay, const Progress& progress) {
    const EventLog& log = *replay.log;
    const PipelineSettings& pipeline = replay.pipeline;
    const bool ownStreamTimes = replay.watermarks().streamTimes().has_value();
    if (log.partitions.ids.empty() || (!pipeline.waitsForPartitions() && !ownStreamTimes))
        return std::nullopt;
    Finding finding{FindingKind::StalledWatermark};
    const std::vector<std::string> names = partitionNames(log, pipeline);
    PartitionClocks clocks(names.size(), pipeline.idleAfter, log.arrivalTime[Row{}]);
    std::map<TextId, Duration> lags;
    Instant oldest = Instant::max();
    for (Row row; row.index < log.size(); ++row.index) {
        progress.tick("Checking partitions", row.index, log.size());
        while (clocks.fireTimersBefore(log.arrivalTime[row])) {
        }
        if (isGuarded(replay.fates[row]))
            continue;
        clocks.observe(partitionOf(log, row), log.eventTime[row], log.arrivalTime[row]);
        oldest = std::min(oldest, clocks.newest());
        const std::optional<TextId> slowest = clocks.slowest();
        if (!slowest)
            continue;
        // One that has had no event yet counts as standing where the log began.
        const Instant clock = clocks.clockOf(*slowest);
        const Duration lag = clocks.newest() - (clock == PartitionClocks::noEvent ? oldest : clock);
        if (lag > pipeline.window.size) {
            finding.rows.push_back(row);
            finding.extent = std::max(finding.extent, lag);
            lags[*slowest] = std::max(lags[*slowest], lag);
        }
    }
    if (lags.empty())
        return std::nullopt;
    finding.names = worstFirst(lags, names);
    if (!ownStreamTimes && pipeline.idleAfter.value_or(endless) > pipeline.window.size / 2)
        finding.fix = {"idle-after", durationText(pipeline.window.size / 2)};
    return finding;
}

std::optional<Finding> findIdleLoss(const Replay& replay) {
    const EventLog& log = *replay.log;
    const PipelineSettings& pipeline = replay.pipeline;
    if (!pipeline.idleAfter || log.partitions.ids.empty() || !pipeline.waitsForPartitions())
        return std::nullopt;
    Finding finding{FindingKind::IdleLoss};
    std::vector<Instant> clocks(log.partitions.distinct(), allTime.start);
    WindowAssigner assigner(pipeline);
    std::vector<Instant> lastHeard(log.partitions.distinct(), log.arrivalTime[Row{}]);
    std::vector<Duration> longestSilence(log.partitions.distinct());
    std::map<TextId, Duration> silences;
    for (Row row; row.index < log.size(); ++row.index) {
        if (isGuarded(replay.fates[row]))
            continue;
        const TextId partition = partitionOf(log, row);
        const Duration silence = log.arrivalTime[row] - std::exchange(lastHeard[partition], log.arrivalTime[row]);
        longestSilence[partition] = std::max(longestSilence[partition], silence);
        if (missesSome(replay.fates[row])) {
            // The watermark can pass a partition's own clock only while that partition is taken for idle.
            const Judgement judged = replay.judgementOf(row);
            const Instant own = clocks[partition] - judged.epoch.settings.delay;
            bool lost = false;
            assigner.forEachWindow(log.eventTime[row], [&](Span window) {
                lost = lost || (judged.epoch.trigger.refuses(log.eventTime[row], window.end, judged.watermark) &&
                                !judged.epoch.trigger.refuses(log.eventTime[row], window.end, own));
            });
            if (lost) {
                finding.rows.push_back(row);
                silences[partition] = longestSilence[partition];
                finding.extent = std::max(finding.extent, longestSilence[partition]);
            }
        }
        clocks[partition] = std::max(clocks[partition], log.eventTime[row]);
    }
    if (finding.rows.empty())
        return std::nullopt;
    finding.harmed = finding.rows;
    finding.names = worstFirst(silences, partitionNames(log, pipeline));
    finding.fix = {"idle-after", durationText(roundedAbove(finding.extent))};
    return finding;
}

std::optional<Finding> findRepartitioning(const Replay& replay) {
    Finding finding{FindingKind::Repartitioned,
                    rowsInOtherPartitions(*replay.log, replay.pipeline, replay.watermarked->verdicts)};
    if (finding.rows.empty())
        return std::nullopt;
    finding.names = {std::string(replay.log->keys.text(replay.log->keyOf(finding.rows.front())))};
    return finding;
}

} // namespace tideline
