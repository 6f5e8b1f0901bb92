#include "core/engine/replay.h"

#include "core/base/error.h"
#include "core/base/parallel/memory.h"
#include "core/base/text.h"
#include "core/engine/key_batches.h"
#include "core/engine/window/window_assigner.h"
#include "core/engine/window/work_limits.h"
#include "core/engine/window_operator.h"
#include "core/settings/engines.h"
#include "core/settings/scenario.h"

#include <fmt/format.h>

namespace tideline {
namespace {

/// Sessions end at all times, so each would wait for memory to learn at which steps it fires and closes.
void warmSessionEnds(const Replay& setup, std::span<const Row> rows) {
    const WindowAssigner assigner(setup.pipeline);
    const Trigger& trigger = setup.epochs.front().trigger;
    const PerRow<Instant>& times = setup.log->eventTime;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const Span own = assigner.sessionOf(times[rows[i]]);
        if (i + 1 < rows.size() && assigner.mergeable(own, assigner.sessionOf(times[rows[i + 1]])))
            continue;
        setup.watermarks().warmReaching(own.end);
        setup.watermarks().warmReaching(trigger.closesAt(own.end));
    }
}

/// Takes a batch's keys through their windows. With `fates`, it notes there what became of their events.
RevisionHistory replayBatch(const Replay& setup, const JaggedArray<Row>& rowsByKey, KeyBatch batch,
                            AddedEvents addedEvents, PerRow<Fate>* fates, const Progress& progress) {
    const EventLog& log = *setup.log;
    const WatermarkedLog& watermarked = *setup.watermarked;

    WindowOperator keys(log, setup.pipeline, watermarked.watermarks, addedEvents);
    for (KeyId key = batch.first; key < batch.end; ++key) {
        for (std::size_t i = rowsByKey.starts[key]; i < rowsByKey.starts[key + 1]; ++i) {
            if (const std::span<const Row> coming = blockStartingAt(rowsByKey.items, i); !coming.empty()) {
                progress.tick("Replaying", i, rowsByKey.items.size());
                warmEvents(log, watermarked, setup.figures, coming);
                watermarked.watermarks.warmRows(coming);
                if (setup.pipeline.window.isSession())
                    warmSessionEnds(setup, coming);
            }
            const Row row = rowsByKey.items[i];
            if (watermarked.verdictOf(row) == Fate::Stale) {
                keys.missStale(row);
            } else if (watermarked.verdictOf(row) == Fate::OnTime) {
                // Most stay as they are, and not writing those keeps the threads out of each other's caches.
                if (const Fate fate = keys.take(row); fate != Fate::OnTime && fates)
                    (*fates)[row] = fate;
            }
        }
        keys.endKey(watermarked.watermarks.steps());
    }
    return keys.finish();
}

/// `later` numbers its revisions from 0.
void appendHistory(RevisionHistory& history, RevisionHistory& later, double share) {
    const std::size_t before = history.revisions.items.size();
    for (Revision& revision : later.revisions.items) {
        if (revision.outcome == Outcome::Restated || revision.outcome == Outcome::Retracted)
            revision.successor += static_cast<RevisionId>(before);
    }
    for (RevisionId& id : later.replaced.items)
        id += static_cast<RevisionId>(before);
    // A log with one key is one batch, which is then not copied.
    if (share == 1 && history.revisions.groups() == 0) {
        history = std::move(later);
        return;
    }
    appendAll(history.revisions, later.revisions, share);
    appendAll(history.replaced, later.replaced, share);
    appendAll(history.added, later.added, share);
    appendAll(history.accumulators, later.accumulators, share);
    appendAll(history.paneAccumulators, later.paneAccumulators, share);
    appendAll(history.emptied, later.emptied, share);
    appendAll(history.misses, later.misses, share);
    appendAll(history.open, later.open, share);
    appendAll(history.splitters, later.splitters, share);
}

RevisionHistory replayBatches(const Replay& setup, const JaggedArray<Row>& rowsByKey, AddedEvents addedEvents,
                              PerRow<Fate>* fates, const Progress& progress) {
    RevisionHistory whole{.figureCount = accumulatorsPerWindow(setup.figures)};
    const std::vector<KeyBatch> batches = keyBatches(rowsByKey);
    parallelInOrder(batches.size(), progress, "Replaying", [&](std::size_t i) -> OrderedStep {
        return [&whole, &setup, share = batches[i].share,
                part = replayBatch(setup, rowsByKey, batches[i], addedEvents, fates, progress)]() mutable {
            const auto resultsOf = [](const RevisionHistory& history) {
                return history.revisions.items.size() + history.misses.items.size();
            };
            if (resultsOf(whole) + resultsOf(part) > maxResultsFor(setup.log->size()))
                refuseTooManyResults(*setup.log, setup.pipeline);
            appendHistory(whole, part, share);
        };
    });
    return whole;
}

} // namespace

Judgement Replay::judgementOf(Row row) const {
    return {epochs.front(), watermarks().takingOf(row), watermarks().metBy(row)};
}

Duration Replay::latenessOf(Row row) const {
    return std::max(judgementOf(row).watermark, log->eventTime[row]) - log->eventTime[row];
}

Deadline Replay::deadlineOf(Instant graceStart, Position position) const {
    const Instant closes = epochAt(position).trigger.closesAt(graceStart);
    return {graceStart, closes - graceStart == endless ? std::nullopt : std::optional(closes)};
}

Instant Replay::closedUpTo(Position position, std::optional<KeyId> key) const {
    return epochAt(position).trigger.closedUpTo(watermarks().valueAt(position, key));
}

std::optional<Position> Replay::whenDue(Instant end, std::optional<KeyId> key) const {
    return watermarks().reaching(epochs.front().trigger.firesAt(end), key);
}

std::optional<Position> Replay::whenClosed(Instant end, std::optional<KeyId> key) const {
    return watermarks().reaching(epochs.front().trigger.closesAt(end), key);
}

void requireReplayable(const EventLog& log, const PipelineSettings& pipeline) {
    validate(pipeline);
    requireProportionateWork(log, pipeline);
    if (log.hasRecords() && pipeline.window.isSession())
        throw Error("sessions cannot be replayed with --record, since a withdrawal could split one and no engine does "
                    "that; use run --settled-only, or say --record none");
    if (log.hasRecords() && pipeline.discards())
        throw Error("--panes discarding cannot go with --record, since a discarded pane cannot take a version back");
    if (!log.report.arrivalImplausible)
        return;
    throw Error(
        fmt::format("no arrival time is named and {} of {} are out of order, so the file is sorted by something "
                    "else and its lateness would be invented; name --arrival-time, insist with --arrival-time "
                    "none, or use run --settled-only",
                    grouped(log.report.outOfOrder), counted(log.size(), "row")));
}

Replay replayKeys(std::shared_ptr<const EventLog> log, const PipelineSettings& pipeline,
                  std::shared_ptr<const WatermarkedLog> watermarked, AddedEvents addedEvents, const Progress& progress,
                  const JaggedArray<Row>* someRows) {
    Replay result{std::move(log), pipeline, {}, std::move(watermarked)};
    result.epochs.emplace_back(pipeline);
    result.figures = bindFigures(pipeline.figures, *result.log);
    appendAll(result.fates.values, result.watermarked->verdicts.values, 1);
    result.history = replayBatches(result, someRows ? *someRows : result.watermarked->rowsByKey, addedEvents,
                                   &result.fates, progress);
    if (addedEvents == AddedEvents::Keep)
        result.added = std::make_shared<const JaggedArray<Row>>(std::exchange(result.history.added, {}));
    result.ledger = mergeLedger(result.history, pipeline.panes.value_or(PaneMode::Accumulating));
    result.recomputation = recompute(result, result.end(), progress);
    return result;
}

Replay replay(std::shared_ptr<const EventLog> log, const PipelineSettings& pipeline, const Progress& progress,
              AddedEvents addedEvents) {
    requireReplayable(*log, pipeline);
    auto watermarked = std::make_shared<const WatermarkedLog>(assignWatermarks(*log, pipeline, progress));
    return replayKeys(std::move(log), pipeline, std::move(watermarked), addedEvents, progress);
}

Replay replayUnder(const Replay& original, Policy policy, Duration grace, const Progress& progress,
                   AddedEvents addedEvents) {
    const bool lacksGrace = policy == Policy::Restate && original.pipeline.engine == Engine::Spark;
    PipelineSettings pipeline = lacksGrace ? underEngine(original.pipeline, Engine::Flink) : original.pipeline;
    pipeline.policy = policy;
    pipeline.grace = grace;
    return replayKeys(original.log, pipeline, original.watermarked, addedEvents, progress);
}

JaggedArray<Row> addedEvents(const Replay& replay, std::optional<KeyId> key, const Progress& progress) {
    if (!key)
        return replayBatches(replay, replay.watermarked->rowsByKey, AddedEvents::Keep, nullptr, progress).added;
    // Empty groups for the revisions of the other keys keep the ids the same.
    JaggedArray<Row> added =
        replayBatch(replay, replay.watermarked->rowsByKey, {*key, *key + 1}, AddedEvents::Keep, nullptr, progress)
            .added;
    added.starts.insert(added.starts.begin(), replay.history.revisions.starts[*key], 0);
    added.starts.resize(replay.history.revisions.items.size() + 1, static_cast<std::uint32_t>(added.items.size()));
    return added;
}

std::shared_ptr<const WatermarkedLog> watermarksUnder(const Replay& earlier, const PipelineSettings& pipeline,
                                                      const Progress& progress) {
    requireReplayable(*earlier.log, pipeline);
    return std::make_shared<const WatermarkedLog>(
        assignWatermarks(*earlier.log, pipeline, progress, &earlier.watermarked->rowsByKey));
}

} // namespace tideline
