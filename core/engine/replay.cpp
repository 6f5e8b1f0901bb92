#include "core/engine/replay.h"

#include "core/base/error.h"
#include "core/base/text.h"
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

Replay replayKeys(std::shared_ptr<const EventLog> log, const PipelineSettings& pipeline,
                  std::shared_ptr<const Intake> intake, const Progress& progress) {
    Replay result{std::move(log), pipeline, {}, std::move(intake)};
    result.figures = bindFigures(pipeline.figures, *result.log);
    result.fates = result.intake->verdicts;

    const Grouped<Row>& rowsByKey = result.intake->rowsByKey;
    KeyReplay keys(*result.log, pipeline, result.staircase());
    std::size_t done = 0;
    for (KeyId key = 0; key < rowsByKey.groups(); ++key) {
        for (const Row row : rowsByKey[key]) {
            progress.tick("Replaying", done++, rowsByKey.items.size());
            if (result.fates[row] == Fate::OnTime)
                result.fates[row] = keys.take(row);
            else if (result.fates[row] == Fate::Stale)
                keys.missStale(row);
        }
        keys.endKey(result.staircase().steps());
    }
    result.history = keys.finish();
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
