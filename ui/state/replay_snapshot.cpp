#include "ui/state/replay_snapshot.h"

#include "core/base/text.h"
#include "core/report/format/words.h"
#include "core/settings/setting_table.h"
#include "core/source/load/log_reader.h"
#include "core/source/table/table.h"
#include "core/source/write/editing.h"

#include <future>

namespace tideline::ui {
namespace {

std::shared_ptr<const Replay> replayOf(const OpenTable& opened, const PipelineSettings& pipeline,
                                       const ReplaySnapshot* earlier, const Progress& progress) {
    if (earlier && earlier->sharesLogWith(opened, pipeline))
        return std::make_shared<const Replay>(replayKeys(earlier->replay.log, pipeline,
                                                         watermarksUnder(earlier->replay, pipeline, progress),
                                                         AddedEvents::Keep, progress));
    const auto log = std::make_shared<const EventLog>(readTable(opened.table, opened.source, pipeline, progress));
    return std::make_shared<const Replay>(replay(log, pipeline, progress, AddedEvents::Keep));
}

std::shared_ptr<const Settled> settledOf(const Replay& replay, const ReplaySnapshot* earlier,
                                         const std::shared_ptr<const EventsByKey>& someKeys, const Progress& progress) {
    if (earlier && earlier->replay.log == replay.log && settlesAlike(earlier->pipeline, replay.pipeline))
        return earlier->sharedSettled;
    if (someKeys)
        return std::make_shared<const Settled>(settle(*replay.log, replay.pipeline,
                                                      {.verdicts = replay.watermarked->verdicts,
                                                       .byKey = someKeys,
                                                       .batchVerdicts = replay.watermarked->batchVerdicts},
                                                      progress));
    return std::make_shared<const Settled>(settle(*replay.log, replay.pipeline, *replay.watermarked, progress));
}

Span firstToLastArrival(const EventLog& log) {
    return log.size() == 0 ? emptyScenarioHour() : log.arrivalSpan();
}

/// Something can happen to the job after its last event.
Span arrivalsWithMargins(const Replay& replay) {
    Span span = firstToLastArrival(*replay.log);
    for (const Incident& incident : replay.incidents())
        span.end = std::max(span.end, incident.at.time);
    const Duration margin = span.length() > Duration(40) ? span.length() / 40 : std::chrono::seconds(1);
    return {span.start - margin, span.end + margin};
}

} // namespace

OpenTable OpenTable::reopenedFor(const SourceSettings& wanted, const Progress& progress) const {
    return {wanted, table && opensSameTable(source, wanted) ? table : openTable(wanted, progress)};
}

ReplaySnapshot::ReplaySnapshot(const OpenTable& opened, const PipelineSettings& settings, const ReplaySnapshot* earlier,
                               const Progress& progress)
    : ReplaySnapshot(opened, replayOf(opened, settings, earlier, progress), progress, earlier) {}

/// Each index is mostly the work of one thread, so they are made side by side.
struct ReplaySnapshot::Indexing {
    std::shared_ptr<const Replay> replay;
    /// Null if all keys were replayed.
    std::shared_ptr<const EventsByKey> someKeys;
    std::future<AsOfIndex> asOf = std::async(std::launch::async, [of = replay] { return AsOfIndex(of); });
    std::future<NavigationIndex> navigation =
        std::async(std::launch::async, [of = replay] { return NavigationIndex(*of); });
    std::future<OverviewIndex> overview = std::async(std::launch::async, [of = replay, wanted = !someKeys] {
        return wanted ? OverviewIndex(*of) : OverviewIndex();
    });
    std::future<WatermarkSourceIndex> sources =
        std::async(std::launch::async, [of = replay] { return WatermarkSourceIndex(*of); });
};

ReplaySnapshot::ReplaySnapshot(OpenTable opened, const std::shared_ptr<const Replay>& replayed,
                               const Progress& progress, const ReplaySnapshot* earlier)
    : ReplaySnapshot(std::move(opened), Indexing{replayed}, progress, earlier) {}

ReplaySnapshot::ReplaySnapshot(OpenTable opened, Indexing indexing, const Progress& progress,
                               const ReplaySnapshot* earlier)
    : origin(std::move(opened)), sharedReplay(indexing.replay), replay(*sharedReplay), log(*replay.log),
      pipeline(replay.pipeline), watermarks(replay.watermarks()),
      sharedSettled(settledOf(replay, earlier, indexing.someKeys, progress)), settled(*sharedSettled),
      chartedGrace(graceToCompare(replay)), asOf(indexing.asOf.get()), navigation(indexing.navigation.get()),
      overview(indexing.overview.get()), sources(indexing.sources.get()), arrivals(arrivalsWithMargins(replay)),
      narrator(replay, asOf, TimeWriter(pipeline.reportZone, firstToLastArrival(log))), times(narrator.times()) {}

std::string ReplaySnapshot::titleOf(const FigureSelection& selection) const {
    return capitalised(printable(selectionName(pipeline, selection), 24) +
                       (selection.key ? " of " + printable(keyText(log, *selection.key), 16) : "") +
                       (selection.period == allTime ? "" : " in " + times.span(selection.period)));
}

PolicyReplays ReplaySnapshot::policies(const Progress& progress) const {
    return *policies_.get({}, [&] { return replayPolicies(sharedReplay, progress); });
}

bool ReplaySnapshot::sharesLogWith(const OpenTable& opened, const PipelineSettings& settings) const {
    return origin.table == opened.table && sameSettings(origin.source, opened.source) &&
           readsSameLog(pipeline, settings);
}

std::shared_ptr<const ReplaySnapshot>
ReplaySnapshot::ofKeys(const PipelineSettings& settings, std::span<const KeyId> keys, const Progress& progress) const {
    const std::shared_ptr<const EventsByKey> events = replay.watermarked->byKey->ofKeys(log, keys);
    const auto part = std::make_shared<const Replay>(replayKeys(
        replay.log, settings, watermarksUnder(replay, settings, progress), AddedEvents::Keep, progress, events.get()));
    return std::make_shared<const ReplaySnapshot>(origin, Indexing{part, events}, progress, this);
}

std::shared_ptr<const ReplaySnapshot> ReplaySnapshot::ofAllKeys(const ReplaySnapshot& part,
                                                                const Progress& progress) const {
    const auto whole = std::make_shared<const Replay>(
        replayKeys(replay.log, part.pipeline, part.replay.watermarked, AddedEvents::Keep, progress));
    return std::make_shared<const ReplaySnapshot>(origin, whole, progress, this);
}

} // namespace tideline::ui
