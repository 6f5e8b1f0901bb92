#include "core/engine/replay.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/engine/key_batches.h"
#include "core/engine/key_replay.h"
#include "core/settings/engines.h"
#include "core/settings/scenario.h"

#include <fmt/core.h>

namespace tideline {
namespace {

void refuseInventedLateness(const EventLog& log) {
    if (!log.report.arrivalImplausible)
        return;
    throw Error(
        fmt::format("no arrival time is named and {} of {} are out of order, so the file is sorted by something "
                    "else and its lateness would be invented; name --arrival-time, insist with --arrival-time "
                    "none, or use run --settled-only",
                    grouped(log.report.outOfOrder), counted(log.size(), "row")));
}

/// Takes a batch's keys through their windows, and notes in the result what became of their events.
History replayBatch(Replay& result, KeyBatch batch, const Progress& progress) {
    const EventLog& log = *result.log;
    const Staircase& staircase = result.staircase();
    const Grouped<Row>& rowsByKey = result.intake->rowsByKey;
    const PerRow<Fate>& verdicts = result.intake->verdicts;
    KeyReplay keys(log, result.pipeline, staircase);
    for (KeyId key = batch.first; key < batch.end; ++key) {
        for (std::size_t i = rowsByKey.starts[key]; i < rowsByKey.starts[key + 1]; ++i) {
            progress.tick("Replaying", i, rowsByKey.items.size());
            if (i + 2 * prefetchDistance < rowsByKey.items.size()) {
                const Row coming = rowsByKey.items[i + 2 * prefetchDistance];
                prefetchEvent(log, *result.intake, result.figures, coming);
                staircase.prefetchTaking(coming);
                staircase.prefetchMetBy(rowsByKey.items[i + prefetchDistance]);
            }
            const Row row = rowsByKey.items[i];
            if (verdicts[row] == Fate::Stale) {
                keys.missStale(row);
            } else if (verdicts[row] == Fate::OnTime) {
                // Most stay as they are, and not writing those keeps the threads out of each other's caches.
                if (const Fate fate = keys.take(row); fate != Fate::OnTime)
                    result.fates[row] = fate;
            }
        }
        keys.endKey(staircase.steps());
    }
    return keys.finish();
}

/// `later` numbers its revisions from 0.
void join(History& history, History& later, double share) {
    const std::size_t before = history.revisions.items.size();
    if (before + later.revisions.items.size() > limits::events)
        throw Error("the replay has more than two billion windows, the limit; use fewer windows for each event");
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
    appendAll(history.tallies, later.tallies, share);
    appendAll(history.misses, later.misses, share);
    appendAll(history.open, later.open, share);
    appendAll(history.splitters, later.splitters, share);
}

Replay replayKeys(std::shared_ptr<const EventLog> log, const PipelineSettings& pipeline,
                  std::shared_ptr<const Intake> intake, const Progress& progress) {
    Replay result{std::move(log), pipeline, {}, std::move(intake)};
    result.figures = bindFigures(pipeline.figures, *result.log);
    appendAll(result.fates.values, result.intake->verdicts.values, 1);
    result.history.figureCount = result.figures.size();

    const std::vector<KeyBatch> batches = keyBatches(result.intake->rowsByKey);
    parallelInOrder(batches.size(), progress, "Replaying", [&](std::size_t i) -> OrderedStep {
        return [&result, share = batches[i].share, history = replayBatch(result, batches[i], progress)]() mutable {
            join(result.history, history, share);
        };
    });
    result.ledger = mergeLedger(result.history);
    result.recomputation = recompute(result, result.end(), progress);
    return result;
}

} // namespace

Replay replay(std::shared_ptr<const EventLog> log, const PipelineSettings& pipeline, const Progress& progress) {
    validate(pipeline);
    refuseInventedLateness(*log);
    auto intake = std::make_shared<const Intake>(takeIn(*log, pipeline, progress));
    return replayKeys(std::move(log), pipeline, std::move(intake), progress);
}

Replay replayUnder(const Replay& original, Policy policy, Duration grace, const Progress& progress) {
    const bool lacksGrace = policy == Policy::Restate && original.pipeline.engine == Engine::Spark;
    PipelineSettings pipeline = lacksGrace ? underEngine(original.pipeline, Engine::Flink) : original.pipeline;
    pipeline.policy = policy;
    pipeline.grace = grace;
    return replayKeys(original.log, pipeline, original.intake, progress);
}

Grouped<Row> addedEvents(const Replay& replay, std::optional<KeyId> key, const Progress& progress) {
    const Grouped<Row>& rowsByKey = replay.intake->rowsByKey;
    KeyReplay keys(*replay.log, replay.pipeline, replay.staircase(), AddedEvents::Keep);
    std::size_t done = 0;
    for (KeyId next = key.value_or(0); next < (key ? *key + 1 : rowsByKey.groups()); ++next) {
        for (const Row row : rowsByKey[next]) {
            progress.tick("Tracing events", done++, rowsByKey.items.size());
            if (isTaken(replay.fates[row]))
                keys.take(row);
        }
        keys.endKey(replay.staircase().steps());
    }
    // Empty groups for the revisions of the other keys keep the ids the same.
    Grouped<Row> added = keys.finish().added;
    added.starts.insert(added.starts.begin(), replay.history.revisions.starts[key.value_or(0)], 0);
    added.starts.resize(replay.history.revisions.items.size() + 1, added.items.size());
    return added;
}

} // namespace tideline
