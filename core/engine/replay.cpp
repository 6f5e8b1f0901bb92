#include "core/engine/replay.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/engine/key_batches.h"
#include "core/engine/key_replay.h"
#include "core/engine/variants.h"
#include "core/settings/engines.h"
#include "core/settings/scenario.h"

#include <fmt/core.h>

namespace tideline {
namespace {

/// One pipeline's part in a pass over the keys.
struct Target {
    const PipelineSettings& pipeline;
    AddedEvents addedEvents;
    /// Where to note what became of the events, if anywhere.
    PerRow<Fate>* fates = nullptr;
};

void offer(KeyReplay& keys, Row row, Fate verdict, PerRow<Fate>* fates) {
    if (verdict == Fate::Stale) {
        keys.missStale(row);
    } else if (verdict == Fate::OnTime) {
        // Most stay as they are, and not writing those keeps the threads out of each other's caches.
        if (const Fate fate = keys.take(row); fate != Fate::OnTime && fates)
            (*fates)[row] = fate;
    }
}

/// Takes a batch's keys through the windows of each target, which all have the log, figures and intake of `setup`.
std::vector<History> replayBatch(const Replay& setup, KeyBatch batch, std::span<const Target> targets,
                                 const Progress& progress) {
    const Intake& intake = *setup.intake;
    const Grouped<Row>& rowsByKey = intake.rowsByKey;
    std::vector<std::unique_ptr<KeyReplay>> engines;
    for (const Target& target : targets)
        engines.push_back(
            std::make_unique<KeyReplay>(*setup.log, target.pipeline, intake.staircase, target.addedEvents));
    for (KeyId key = batch.first; key < batch.end; ++key) {
        for (std::size_t i = rowsByKey.starts[key]; i < rowsByKey.starts[key + 1]; ++i) {
            if (const std::span<const Row> coming = upcoming(rowsByKey.items, i); !coming.empty()) {
                progress.tick("Replaying", i, rowsByKey.items.size());
                touchEvents(*setup.log, intake, setup.figures, coming);
                intake.staircase.touchRows(coming);
            }
            const Row row = rowsByKey.items[i];
            for (std::size_t target = 0; target < targets.size(); ++target)
                offer(*engines[target], row, intake.verdictOf(row), targets[target].fates);
        }
        for (const std::unique_ptr<KeyReplay>& engine : engines)
            engine->endKey(intake.staircase.steps());
    }
    std::vector<History> histories(engines.size());
    std::ranges::transform(engines, histories.begin(), &KeyReplay::finish);
    return histories;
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
    appendAll(history.added, later.added, share);
    appendAll(history.tallies, later.tallies, share);
    appendAll(history.misses, later.misses, share);
    appendAll(history.open, later.open, share);
    appendAll(history.splitters, later.splitters, share);
}

std::vector<History> replayBatches(const Replay& setup, std::span<const Target> targets, const Progress& progress) {
    std::vector<History> wholes(targets.size(), {.figureCount = setup.figures.size()});
    const std::vector<KeyBatch> batches = keyBatches(setup.intake->rowsByKey);
    parallelInOrder(batches.size(), progress, "Replaying", [&](std::size_t i) -> OrderedStep {
        return
            [&wholes, share = batches[i].share, parts = replayBatch(setup, batches[i], targets, progress)]() mutable {
                for (std::size_t target = 0; target < parts.size(); ++target)
                    join(wholes[target], parts[target], share);
            };
    });
    return wholes;
}

} // namespace

void requireReplayable(const EventLog& log, const PipelineSettings& pipeline) {
    validate(pipeline);
    if (!log.report.arrivalImplausible)
        return;
    throw Error(
        fmt::format("no arrival time is named and {} of {} are out of order, so the file is sorted by something "
                    "else and its lateness would be invented; name --arrival-time, insist with --arrival-time "
                    "none, or use run --settled-only",
                    grouped(log.report.outOfOrder), counted(log.size(), "row")));
}

std::vector<Replay> replayTogether(std::shared_ptr<const EventLog> log, std::shared_ptr<const Intake> intake,
                                   std::span<const Variant> variants, const Progress& progress) {
    std::vector<Replay> results(variants.size(), {.log = std::move(log), .intake = std::move(intake)});
    std::vector<Target> targets;
    for (Replay& result : results) {
        const Variant& variant = variants[targets.size()];
        result.pipeline = variant.pipeline;
        result.figures = bindFigures(result.pipeline.figures, *result.log);
        appendAll(result.fates.values, result.intake->verdicts.values, 1);
        targets.push_back({result.pipeline, variant.addedEvents, &result.fates});
    }
    std::vector<History> histories = replayBatches(results.front(), targets, progress);
    for (std::size_t i = 0; i < results.size(); ++i) {
        Replay& result = results[i];
        result.history = std::move(histories[i]);
        if (variants[i].addedEvents == AddedEvents::Keep)
            result.added = std::make_shared<const Grouped<Row>>(std::exchange(result.history.added, {}));
    }
    // Much of a merge is the work of one thread.
    parallelFor(results.size(), [&](std::size_t i) { results[i].ledger = mergeLedger(results[i].history); });
    for (Replay& result : results)
        result.recomputation = recompute(result, result.end(), progress);
    return results;
}

PipelineSettings underPolicy(const PipelineSettings& original, Policy policy, Duration grace) {
    const bool lacksGrace = policy == Policy::Restate && original.engine == Engine::Spark;
    PipelineSettings pipeline = lacksGrace ? underEngine(original, Engine::Flink) : original;
    pipeline.policy = policy;
    pipeline.grace = grace;
    return pipeline;
}

Replay replayKeys(std::shared_ptr<const EventLog> log, const PipelineSettings& pipeline,
                  std::shared_ptr<const Intake> intake, AddedEvents addedEvents, const Progress& progress) {
    const std::array alone{Variant{pipeline, addedEvents}};
    return std::move(replayTogether(std::move(log), std::move(intake), alone, progress).front());
}

Replay replay(std::shared_ptr<const EventLog> log, const PipelineSettings& pipeline, const Progress& progress,
              AddedEvents addedEvents) {
    requireReplayable(*log, pipeline);
    auto intake = std::make_shared<const Intake>(takeIn(*log, pipeline, progress));
    return replayKeys(std::move(log), pipeline, std::move(intake), addedEvents, progress);
}

Replay replayUnder(const Replay& original, Policy policy, Duration grace, const Progress& progress,
                   AddedEvents addedEvents) {
    return replayKeys(original.log, underPolicy(original.pipeline, policy, grace), original.intake, addedEvents,
                      progress);
}

Grouped<Row> addedEvents(const Replay& replay, std::optional<KeyId> key, const Progress& progress) {
    const std::array tracing{Target{replay.pipeline, AddedEvents::Keep}};
    if (!key)
        return std::move(replayBatches(replay, tracing, progress).front().added);
    // Empty groups for the revisions of the other keys keep the ids the same.
    Grouped<Row> added = std::move(replayBatch(replay, {*key, *key + 1}, tracing, progress).front().added);
    added.starts.insert(added.starts.begin(), replay.history.revisions.starts[*key], 0);
    added.starts.resize(replay.history.revisions.items.size() + 1, static_cast<std::uint32_t>(added.items.size()));
    return added;
}

} // namespace tideline
