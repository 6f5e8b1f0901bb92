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

/// The result of a pure function of a log and a pipeline. Everything else is a look-up in it.
struct Replay {
    std::shared_ptr<const EventLog> log;
    PipelineSettings pipeline;
    std::vector<Figure> figures;
    std::shared_ptr<const WatermarkedLog> watermarked;
    PerRow<Fate> fates;
    RevisionHistory history;
    Ledger ledger;
    Recomputation recomputation;
    /// What addedEvents() gives for all keys. Null unless it was asked for.
    std::shared_ptr<const JaggedArray<Row>> added;
    std::vector<Epoch> epochs;

    const WatermarkTrace& watermarks() const { return watermarked->watermarks; }
    Position end() const { return watermarks().end(); }
    Instant timeOf(Position position) const { return watermarks().timeOf(position, *log); }

    const Epoch& epochAt(Position) const { return epochs.front(); }
    Judgement judgementOf(Row row) const;
    /// How far it was behind the watermark that judged it, if it was.
    Duration latenessOf(Row row) const;
    Deadline deadlineOf(Instant graceStart, Position position) const;
    /// The windows that end at or before this have closed.
    Instant closedUpTo(Position position, std::optional<KeyId> key) const;
    /// When a window with this end is first due, and when it first closes.
    std::optional<Position> whenDue(Instant end, std::optional<KeyId> key) const;
    std::optional<Position> whenClosed(Instant end, std::optional<KeyId> key) const;
};

/// The log must have been read for this pipeline. Throws Error.
Replay replay(std::shared_ptr<const EventLog> log, const PipelineSettings& pipeline,
              const Progress& progress = Progress(), AddedEvents addedEvents = AddedEvents::Forget);

/// Throws the Error that replay() would begin with.
void requireReplayable(const EventLog& log, const PipelineSettings& pipeline);
/// The stages of replay() that follow assignWatermarks(). With `someRows`, from rowsOfKeys(), only those keys get
/// windows, and the fates of the others mean nothing.
Replay replayKeys(std::shared_ptr<const EventLog> log, const PipelineSettings& pipeline,
                  std::shared_ptr<const WatermarkedLog> watermarked, AddedEvents addedEvents, const Progress& progress,
                  const JaggedArray<Row>* someRows = nullptr);

/// The first stage for the log of `earlier`, under a pipeline that reads it alike. Throws as replay() does.
std::shared_ptr<const WatermarkedLog> watermarksUnder(const Replay& earlier, const PipelineSettings& pipeline,
                                                      const Progress& progress);

/// The same log and watermark under another policy and grace.
Replay replayUnder(const Replay& original, Policy policy, Duration grace, const Progress& progress,
                   AddedEvents addedEvents = AddedEvents::Forget);

/// For each revision, the events that are new in it. Only `key`'s revisions are filled in, if it is given.
JaggedArray<Row> addedEvents(const Replay& replay, std::optional<KeyId> key, const Progress& progress);

} // namespace tideline
