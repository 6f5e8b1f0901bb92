#pragma once

#include "core/base/progress.h"
#include "core/engine/epoch.h"
#include "core/engine/ledger.h"
#include "core/engine/recompute.h"
#include "core/engine/watermark/watermarked_log.h"

#include <memory>

namespace tideline {

/// What decides, or decided, whether a window takes an event.
struct Deadline {
    /// The grace is counted from here: the window's end, or the event's own time or session under some rules.
    Instant graceStart;
    /// The watermark at which it closes. Nothing under an endless grace.
    std::optional<Instant> closes;
};

/// Where an event got its fate.
struct Judgement {
    const Epoch& epoch;
    Position position;
    Instant watermark;
};

/// What became of an event when a job that had restarted read it again.
struct SecondReading {
    Row row;
    Position position;
    Fate fate = Fate::OnTime;
    /// It is the event's fate in the replay: the first refusal, or else the first time that it was taken.
    bool decides = false;
};

/// The result of a pure function of a log and a pipeline. Everything else is a look-up in it.
struct Replay {
    std::shared_ptr<const EventLog> log;
    /// With the settings that the job starts with. Ask epochAt() for those in force.
    PipelineSettings pipeline;
    /// As they are defined at the end.
    std::vector<Figure> figures;
    std::shared_ptr<const WatermarkedLog> watermarked;
    PerRow<Fate> fates;
    RevisionHistory history;
    Ledger ledger;
    Recomputation recomputation;
    /// What addedEvents() gives for all keys. Null unless it was asked for.
    std::shared_ptr<const AddedRows> added;
    std::vector<Epoch> epochs;
    /// By row, and then by position.
    std::vector<SecondReading> secondReadings;

    const WatermarkTrace& watermarks() const { return watermarked->watermarks; }
    Position end() const { return watermarks().end(); }
    Instant timeOf(Position position) const { return watermarks().timeOf(position, *log); }

    bool isBatch() const { return pipeline.engine == Engine::Batch; }
    const std::vector<Incident>& incidents() const { return watermarked->incidents; }
    const Epoch& epochAt(Position position) const { return epochs[watermarks().epochAt(position)]; }
    /// The latest by then. Null if there is none.
    const JobRun* lastRunBy(Position position) const;
    std::span<const SecondReading> secondReadingsOf(Row row) const;
    /// The same moment in a replay of the same log.
    Position counterpartOf(Position position, const Replay& other) const;
    Judgement judgementOf(Row row) const;
    /// How far it was behind the watermark that judged it, if it was. In a batch job, how long a late one took to
    /// arrive.
    Duration latenessOf(Row row) const;
    Deadline deadlineOf(Instant graceStart, Position position) const;
    /// The windows that end at or before this have closed.
    Instant closedUpTo(Position position, std::optional<KeyId> key) const;
    /// The same at the furthest that it has ever been.
    Instant everClosedUpTo(Position position, std::optional<KeyId> key) const;
    /// A batch job's run publishes the windows that end at or before this.
    Instant dueUpTo(const JobRun& run) const;
    /// When the job first takes a window with this end to be over, when that is first due, and when it first closes.
    std::optional<Position> whenPassed(Instant end, std::optional<KeyId> key) const;
    std::optional<Position> whenDue(Instant end, std::optional<KeyId> key) const;
    std::optional<Position> whenClosed(Instant end, std::optional<KeyId> key) const;
};

/// Goes through the times that the job reads some consecutive rows of a key, up to `until`. It calls read(row) as one
/// arrives, and readAgain(index) with the index among the trace's rereadings.
template <typename Read, typename ReadAgain>
void forEachReading(const WatermarkedLog& watermarked, KeyId key, std::span<const Row> rows, Position until, Read read,
                    ReadAgain readAgain) {
    const WatermarkTrace& trace = watermarked.watermarks;
    const auto& byKey = watermarked.rereadingsByKey;
    std::span<const std::uint32_t> again = byKey.groups() == 0 ? std::span<const std::uint32_t>() : byKey[key];
    const auto readAgainUpTo = [&](std::uint32_t steps) {
        for (; !again.empty() && trace.rereadings()[again.front()].step <= steps; again = again.subspan(1)) {
            if (std::ranges::binary_search(rows, trace.rereadings()[again.front()].row))
                readAgain(again.front());
        }
    };
    for (const Row row : rows) {
        if (!until.includes(row))
            break;
        if (!again.empty())
            readAgainUpTo(trace.takingOf(row).steps);
        read(row);
    }
    readAgainUpTo(until.steps);
}

/// The log must have been read for this pipeline. Throws Error.
Replay replay(std::shared_ptr<const EventLog> log, const PipelineSettings& pipeline,
              const Progress& progress = Progress(), AddedEvents addedEvents = AddedEvents::Forget);

/// Throws the Error that replay() would begin with.
void requireReplayable(const EventLog& log, const PipelineSettings& pipeline);
/// The stages of replay() that follow assignWatermarks(). With `someKeys`, from EventsByKey::ofKeys(), only those keys
/// get windows, and the fates of the others mean nothing.
Replay replayKeys(std::shared_ptr<const EventLog> log, const PipelineSettings& pipeline,
                  std::shared_ptr<const WatermarkedLog> watermarked, AddedEvents addedEvents, const Progress& progress,
                  const EventsByKey* someKeys = nullptr);

/// Says only what becomes of events and which windows stay open, and far sooner. It has no ledger and no recompute job,
/// and may lack figures and revisions.
Replay replayOutline(std::shared_ptr<const EventLog> log, PipelineSettings pipeline,
                     std::shared_ptr<const WatermarkedLog> watermarked, const Progress& progress);

/// The first stage for the log of `earlier`, under a pipeline that reads it alike. Throws as replay() does.
std::shared_ptr<const WatermarkedLog> watermarksUnder(const Replay& earlier, const PipelineSettings& pipeline,
                                                      const Progress& progress);

/// The same log and watermark under another policy and grace.
Replay replayUnder(const Replay& original, Policy policy, Duration grace, const Progress& progress,
                   AddedEvents addedEvents = AddedEvents::Forget);

/// For each revision, the events that are new in it. Only `key`'s revisions are filled in, if it is given.
AddedRows addedEvents(const Replay& replay, std::optional<KeyId> key, const Progress& progress);

} // namespace tideline
