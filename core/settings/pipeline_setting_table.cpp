#include "core/settings/engines.h"
#include "core/settings/setting_codec.h"

namespace tideline {
namespace {

/// Other defaults depend on the engine, so it stands first in the table and is to be set first.
Setting<PipelineSettings> engineSetting() {
    auto setting = describe(&PipelineSettings::engine, "engine", "Engine", "Whose rules the replay follows");
    setting.set = [](PipelineSettings& pipeline, const SettingValue& value) {
        switchEngine(pipeline, value.empty() ? Engine::Flink : Codec<Engine>::read(value.back()));
    };
    return setting;
}

} // namespace

template <>
const std::vector<Setting<PipelineSettings>>& settingTable() {
    using P = PipelineSettings;
    static const std::vector<Setting<P>> table{
        engineSetting(),
        describe(&P::window, "window", "Window",
                 "tumbling:60s, sliding:60s/20s, calendar:day|week|month or session:20m", "WINDOW"),
        describe(&P::delay, "delay", "Watermark delay", "How far the watermark stays behind the newest event"),
        describe(&P::policy, "policy", "Late events", "What happens to an event whose window has closed"),
        describe(&P::grace, "grace", "Grace", "How long after its end a window may still be restated"),
        describe(&P::afterGrace, "after-grace", "After grace", "What restate does with events beyond the grace"),
        describe(&P::figures, "figure", "Figures",
                 "count, sum(COL), distinct(COL), min(COL), max(COL), mean(COL) or duration; "
                 "each may end in ' where CONDITION'",
                 "NAME=EXPR"),
        describe(&P::where, "where", "Keep only", "Removes other events before anything sees them", "CONDITION"),
        describe(&P::select, "select", "Study only", "Other events still move the watermark but join no window",
                 "CONDITION"),
        describe(&P::lateWhen, "late-when", "Late when", "What makes a window refuse an event"),
        describe(&P::emitMode, "emit", "Publish", "When a window publishes"),
        describe(&P::atEnd, "at-end", "At the end", "Whether the end of the log closes every window"),
        describe(&P::gapBoundary, "gap-boundary", "Exactly one gap apart", "Whether such events share a session"),
        describe(&P::watermarkFrom, "watermark-from", "Watermark from",
                 "What the delay is taken from: the newest event's time, or the arrival clock"),
        describe(&P::watermarkEvery, "watermark-every", "Watermark every",
                 "Moves the watermark only this often, on the arrival clock"),
        describe(&P::watermarks, "watermarks", "Recorded watermarks",
                 "A CSV file of the watermarks that production logged, with the columns at and watermark", "FILE"),
        describe(&P::batchRows, "batch-rows", "Batch rows", "Spark: how many events make a micro-batch", "N"),
        describe(&P::batchEvery, "batch-every", "Batch every",
                 "Spark: how much arrival time makes a micro-batch; by default 1s"),
        describe(&P::backlog, "backlog", "Backlog", "Spark: it is catching up, so no empty batch follows each batch"),
        describe(&P::idleAfter, "idle-after", "Idle after", "A partition silent this long stops holding the watermark"),
        commaSeparated(describe(&P::partitions, "partitions", "Partitions",
                                "Partitions that count even if the log has no event of theirs", "A,B")),
        describe(&P::maxAhead, "max-ahead", "Max ahead", "Guard: stops events dated this far after their arrival"),
        describe(&P::notBefore, "not-before", "Not before", "Guard: stops events dated before this time or column",
                 "TIME|COL"),
        describe(&P::dedupe, "dedupe", "Dedupe within", "Guard: stops an id that passed at most this long ago"),
        describe(&P::staleAfter, "stale-after", "Stale after",
                 "Guard: stops events that took longer than this to arrive"),
        describe(&P::recomputeEvery, "recompute-every", "Recompute every",
                 "How often a batch job recomputes recent windows from all the events that have arrived"),
        describe(&P::lookback, "lookback", "Lookback", "The job recomputes windows that ended at most this long ago"),
        describe(&P::reportZone, "report-zone", "Report zone", "The zone of calendar windows and of times on screen",
                 "ZONE"),
        describe(&P::consumer, "consumer", "Consumer", "How the report reads the ledger"),
        describe(&P::repairChannel, "repair-channel", "Repair channel", "The name in each repair record", "NAME"),
    };
    return table;
}

} // namespace tideline
