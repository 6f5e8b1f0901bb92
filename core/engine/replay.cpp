#include "core/engine/replay.h"

#include "core/base/error.h"
#include "core/base/parallel/memory.h"
#include "core/base/text.h"
#include "core/engine/key_reader.h"
#include "core/engine/other_grace.h"
#include "core/engine/window/work_limits.h"
#include "core/settings/deploys.h"
#include "core/settings/engines.h"
#include "core/settings/scenario.h"
#include "core/settings/setting_table.h"

#include <fmt/format.h>

namespace tideline {
namespace {

/// An event that was read several times has the fate that matters most.
void weighSecondReadings(Replay& replay, const std::vector<Fate>& again) {
    const auto weightOf = [](Fate fate) {
        return isRefused(fate) ? 4 : fate == Fate::PartlyLate ? 3 : isTaken(fate) ? 2 : fate == Fate::Skipped ? 0 : 1;
    };
    std::vector<SecondReading>& all = replay.secondReadings;
    for (const auto [row, step] : replay.watermarks().rereadings())
        all.push_back({row, replay.watermarks().ofStep(step), again[all.size()]});
    std::ranges::stable_sort(all, {}, &SecondReading::row);
    SecondReading* deciding = nullptr;
    for (SecondReading& reading : all) {
        if (weightOf(reading.fate) <= weightOf(replay.fates[reading.row]))
            continue;
        if (deciding && deciding->row == reading.row)
            deciding->decides = false;
        deciding = &reading;
        reading.decides = true;
        replay.fates[reading.row] = reading.fate;
    }
}

/// One column of the ledger holds a figure under all its definitions.
void requireFiguresAlike(const Replay& replay) {
    for (const Epoch& epoch : replay.epochs) {
        const std::vector<Figure> own = bindFigures(epoch.settings.figures, *replay.log);
        for (std::size_t i = 0; i < own.size(); ++i) {
            if (own[i].scale() != replay.figures[i].scale())
                throw Error(fmt::format("--restart: 'figure': {} has other decimal places before and after the deploy; "
                                        "multiply the shorter one, as in sum(amount * 1.00)",
                                        inQuotes(epoch.settings.figures[i].name)));
        }
    }
}

/// `later` numbers its revisions from 0.
void appendHistory(RevisionHistory& history, RevisionHistory& later, double share) {
    const std::size_t before = history.revisions.items.size();
    for (Revision& revision : later.revisions.items) {
        if (revision.outcome == Outcome::Restated || revision.outcome == Outcome::Retracted || revision.reopened)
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
    history.added.append(later.added, share);
    appendAll(history.accumulators, later.accumulators, share);
    appendAll(history.paneAccumulators, later.paneAccumulators, share);
    appendAll(history.emptied, later.emptied, share);
    appendAll(history.misses, later.misses, share);
    appendAll(history.open, later.open, share);
    appendAll(history.splitters, later.splitters, share);
    appendAll(history.failures, later.failures, share);
}

RevisionHistory replayBatches(const KeyWork& work, const Progress& progress) {
    const Replay& setup = work.setup;
    RevisionHistory whole{.figureCount = accumulatorsPerWindow(setup.figures)};
    const std::vector<KeyBatch> batches = keyBatches(work.events.rows(), setup.pipeline.window);
    parallelInOrder(batches.size(), progress, "Replaying", [&](std::size_t i) -> OrderedStep {
        return [&whole, &setup, share = batches[i].share, part = replayBatch(work, batches[i], progress)]() mutable {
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

/// A replay that has all but its windows.
Replay setupOf(std::shared_ptr<const EventLog> log, const PipelineSettings& pipeline,
               std::shared_ptr<const WatermarkedLog> watermarked) {
    Replay setup{std::move(log), pipeline, {}, std::move(watermarked)};
    setup.epochs = epochsOf(pipeline);
    setup.figures = bindFigures(setup.epochs.back().settings.figures, *setup.log);
    requireFiguresAlike(setup);
    appendAll(setup.fates.values, setup.watermarked->verdicts.values, 1);
    return setup;
}

/// Stage 2 of a replay. `work` is for `result`, and is given the place for its fates here.
void replayWindows(Replay& result, KeyWork work, const Progress& progress) {
    const bool isWhole = &work.events == result.watermarked->byKey.get();
    if (!result.isBatch() && !result.watermarks().streamTimes())
        markBehind(result.fates, *result.log, result.watermarks(), isWhole ? nullptr : &work.events);
    Fates fates{result.fates, result.watermarked->rereadVerdicts};
    work.fates = &fates;
    result.history = replayBatches(work, progress);
    weighSecondReadings(result, fates.again);
    if (work.addedEvents == AddedEvents::Keep)
        result.added = std::make_shared<const AddedRows>(std::exchange(result.history.added, {}));
}

/// What consumers hear of those windows.
void addLedger(Replay& result, const Progress& progress, bool someKeysOnly = false) {
    result.ledger = mergeLedger(result.history, result.pipeline.panes.value_or(PaneMode::Accumulating), result.end());
    result.recomputation = recompute(result, result.end(), progress, someKeysOnly);
}

/// Under another delay a generated watermark takes the same steps, each further or less far behind.
bool onlyShiftsWatermark(const Replay& earlier, PipelineSettings pipeline) {
    pipeline.delay = earlier.pipeline.delay;
    return sameSettings(pipeline, earlier.pipeline) && !earlier.isBatch() && earlier.epochs.size() == 1 &&
           pipeline.watermarks.empty() && !earlier.watermarks().streamTimes() && !pipeline.dedupeBy;
}

} // namespace

void requireReplayable(const EventLog& log, const PipelineSettings& pipeline) {
    validate(pipeline);
    for (const PipelineSettings& settings : settingsOverTime(pipeline))
        requireProportionateWork(log, settings);
    if (log.hasRecords() && pipeline.window.isSession())
        throw Error("sessions cannot be replayed with --record, since a withdrawal could split one and no engine does "
                    "that; use run --settled-only, or say --record none");
    if (log.hasRecords() && !pipeline.restarts.empty() && pipeline.engine != Engine::Batch)
        throw Error("--restart cannot go with --record or a change log, since the job would lose track of which "
                    "version stands; --engine batch takes both");
    if (log.hasRecords() && settingsAtEnd(pipeline).dedupe != pipeline.dedupe)
        throw Error("--restart: 'dedupe': among records it holds for the job's whole life");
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
                  const EventsByKey* someKeys) {
    Replay result = setupOf(std::move(log), pipeline, std::move(watermarked));
    replayWindows(result, {result, someKeys ? *someKeys : *result.watermarked->byKey, addedEvents}, progress);
    addLedger(result, progress, someKeys != nullptr);
    return result;
}

Replay replayOutline(std::shared_ptr<const EventLog> log, PipelineSettings pipeline,
                     std::shared_ptr<const WatermarkedLog> watermarked, const Progress& progress) {
    // Figures decide what is published under `having`, and what a deploy leaves of the state.
    if (pipeline.having.empty() && pipeline.restarts.empty())
        pipeline.figures.clear();
    Replay result = setupOf(std::move(log), pipeline, std::move(watermarked));
    // The flush leaves no window open, so those that wait in slices need never be put together.
    const Instant skippedUpTo = pipeline.atEnd == AtEnd::Flush ? Instant::max() : Instant::min();
    replayWindows(result, {.setup = result, .events = *result.watermarked->byKey, .skippedUpTo = skippedUpTo},
                  progress);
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
    if (!original.isBatch()) {
        pipeline.policy = policy;
        pipeline.grace = grace;
    }
    Replay result = setupOf(original.log, pipeline, original.watermarked);
    const bool sharesKeys = addedEvents == AddedEvents::Forget && !lacksGrace && graceOnlyAdmitsLateEvents(original) &&
                            graceOnlyAdmitsLateEvents(result);
    replayWindows(result, {result, *result.watermarked->byKey, addedEvents, nullptr, sharesKeys ? &original : nullptr},
                  progress);
    addLedger(result, progress);
    return result;
}

AddedRows addedEvents(const Replay& replay, std::optional<KeyId> key, const Progress& progress) {
    const KeyWork work{replay, *replay.watermarked->byKey, AddedEvents::Keep};
    if (!key)
        return replayBatches(work, progress).added;
    // Empty lists for the revisions of the other keys keep the ids the same.
    AddedRows added;
    added.fillTo(replay.history.revisions.starts[*key]);
    added.append(replayBatch(work, {*key, *key + 1}, progress).added, 1);
    added.fillTo(replay.history.revisions.items.size());
    return added;
}

std::shared_ptr<const WatermarkedLog> watermarksUnder(const Replay& earlier, const PipelineSettings& pipeline,
                                                      const Progress& progress) {
    requireReplayable(*earlier.log, pipeline);
    if (onlyShiftsWatermark(earlier, pipeline)) {
        const auto shifted = std::make_shared<WatermarkedLog>(*earlier.watermarked);
        shifted->watermarks.shift(earlier.pipeline.delay - pipeline.delay);
        return shifted;
    }
    return std::make_shared<const WatermarkedLog>(
        assignWatermarks(*earlier.log, pipeline, progress, earlier.watermarked->byKey));
}

} // namespace tideline
