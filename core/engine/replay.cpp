#include "core/engine/replay.h"

#include "core/base/error.h"
#include "core/base/parallel/memory.h"
#include "core/base/text.h"
#include "core/engine/batch_engine.h"
#include "core/engine/key_batches.h"
#include "core/engine/window/window_assigner.h"
#include "core/engine/window/work_limits.h"
#include "core/engine/window_operator.h"
#include "core/settings/deploys.h"
#include "core/settings/engines.h"
#include "core/settings/scenario.h"
#include "core/settings/setting_table.h"

#include <fmt/format.h>

#include <bit>

namespace tideline {
namespace {

/// Asks for what the next rows will need, a few at a time: the processor drops more, and fewer do not overlap.
/// The second stage reads what the first has fetched.
class Lookahead {
public:
    Lookahead(const Replay& setup, std::span<const Row> rows)
        : setup_(setup), trace_(setup.watermarks()), assigner_(setup.pipeline), rows_(rows) {}

    void reach(std::size_t index) const {
        if (index % atOnce == 0 && index + 3 * atOnce <= rows_.size())
            fetch(rows_.subspan(index + atOnce - 1, 2 * atOnce + 1));
    }

private:
    static constexpr std::size_t atOnce = 8;

    [[gnu::flatten]] void fetch(std::span<const Row> coming) const {
        for (const Row row : coming.last(atOnce)) {
            prefetchEvent(*setup_.log, *setup_.watermarked, setup_.figures, row);
            trace_.prefetchTaking(row);
            if (setup_.epochs.front().trigger.firing() == Firing::ByPanes)
                prefetch(&setup_.log->arrivalTime[row]);
        }
        for (const Row row : coming.first(atOnce))
            trace_.prefetchMet(row);
        // Sessions end at all times, so each would wait for memory to learn at which steps it fires and closes.
        const PerRow<Instant>& times = setup_.log->eventTime;
        unsigned ends = 0;
        for (std::size_t i = 0; assigner_.merges() && i < atOnce; ++i)
            ends |= (abs(times[coming[i + 1]] - times[coming[i]]) >= assigner_.spacing() ? 1U : 0U) << i;
        for (; ends != 0; ends &= ends - 1) {
            const Row last = coming[static_cast<std::size_t>(std::countr_zero(ends))];
            const std::size_t epoch = setup_.epochs.size() == 1 ? 0 : trace_.epochAt(trace_.takingOf(last));
            const Instant end = assigner_.sessionOf(times[last]).end;
            trace_.prefetchReaching(end, epoch);
            trace_.prefetchReaching(setup_.epochs[epoch].trigger.closesAt(end), epoch);
        }
    }

    const Replay& setup_;
    const WatermarkTrace& trace_;
    const WindowAssigner assigner_;
    std::span<const Row> rows_;
};

/// Where the keys' tasks note what became of their events.
struct Fates {
    PerRow<Fate>& live;
    /// For each of the trace's rereadings.
    std::vector<Fate> again;
};

/// Only a job that goes back to before an outage reads what it skipped.
bool isReadLater(const Replay& setup, Row row) {
    return std::ranges::any_of(setup.incidents(), [row](const Incident& incident) {
        return incident.restarts() && incident.checkpoint.rows <= row.index && row.index < incident.at.rows;
    });
}

/// Takes a batch's keys through their windows.
RevisionHistory replayBatch(const Replay& setup, const JaggedArray<Row>& rowsByKey, KeyBatch batch,
                            AddedEvents addedEvents, Fates* fates, const Progress& progress) {
    if (setup.isBatch())
        return runBatchJob(setup, rowsByKey, batch, addedEvents, fates ? &fates->live : nullptr, progress);
    const WatermarkedLog& watermarked = *setup.watermarked;
    const WatermarkTrace& trace = watermarked.watermarks;
    WindowOperator keys(*setup.log, setup.epochs, trace, watermarked.incidents, addedEvents);
    const Lookahead lookahead(setup, rowsByKey.items);
    std::size_t done = rowsByKey.starts[batch.first];
    const auto read = [&](Row row) {
        progress.tick("Replaying", done, rowsByKey.items.size());
        lookahead.reach(done++);
        if (const Fate verdict = watermarked.verdictOf(row); verdict == Fate::OnTime) {
            // Most stay as they are, and not writing those keeps the threads out of each other's caches.
            if (const Fate fate = keys.take(row); fate != Fate::OnTime && fates)
                fates->live[row] = fate;
        } else if (verdict == Fate::Stale || (verdict == Fate::Skipped && !isReadLater(setup, row))) {
            keys.missStale(row);
        }
    };
    const auto readAgain = [&](std::uint32_t index) {
        const auto [row, step] = trace.rereadings()[index];
        if (watermarked.rereadVerdicts[index] == Fate::Stale)
            keys.missStale(row);
        if (watermarked.rereadVerdicts[index] != Fate::OnTime)
            return;
        if (const Fate fate = keys.take(row, trace.ofStep(step)); fates)
            fates->again[index] = fate;
    };
    for (KeyId key = batch.first; key < batch.end; ++key) {
        keys.beginKey(key);
        forEachReading(watermarked, key, rowsByKey[key], trace.end(), read, readAgain);
        keys.endKey(trace.steps());
    }
    return keys.finish();
}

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

RevisionHistory replayBatches(const Replay& setup, const JaggedArray<Row>& rowsByKey, AddedEvents addedEvents,
                              Fates* fates, const Progress& progress) {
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
                  const JaggedArray<Row>* someRows) {
    Replay result{std::move(log), pipeline, {}, std::move(watermarked)};
    result.epochs = epochsOf(pipeline);
    result.figures = bindFigures(result.epochs.back().settings.figures, *result.log);
    requireFiguresAlike(result);
    appendAll(result.fates.values, result.watermarked->verdicts.values, 1);
    Fates fates{result.fates, result.watermarked->rereadVerdicts};
    result.history =
        replayBatches(result, someRows ? *someRows : result.watermarked->rowsByKey, addedEvents, &fates, progress);
    weighSecondReadings(result, fates.again);
    if (addedEvents == AddedEvents::Keep)
        result.added = std::make_shared<const AddedRows>(std::exchange(result.history.added, {}));
    result.ledger = mergeLedger(result.history, pipeline.panes.value_or(PaneMode::Accumulating));
    result.recomputation = recompute(result, result.end(), progress, someRows != nullptr);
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
    return replayKeys(original.log, pipeline, original.watermarked, addedEvents, progress);
}

AddedRows addedEvents(const Replay& replay, std::optional<KeyId> key, const Progress& progress) {
    if (!key)
        return replayBatches(replay, replay.watermarked->rowsByKey, AddedEvents::Keep, nullptr, progress).added;
    // Empty lists for the revisions of the other keys keep the ids the same.
    AddedRows added;
    added.fillTo(replay.history.revisions.starts[*key]);
    added.append(
        replayBatch(replay, replay.watermarked->rowsByKey, {*key, *key + 1}, AddedEvents::Keep, nullptr, progress)
            .added,
        1);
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
        assignWatermarks(*earlier.log, pipeline, progress, &earlier.watermarked->rowsByKey));
}

} // namespace tideline
