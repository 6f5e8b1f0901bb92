#include "core/settings/setting_table.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/settings/column_spec.h"
#include "core/settings/deploys.h"
#include "core/settings/edit.h"
#include "core/settings/engines.h"
#include "core/settings/setting_codec.h"
#include "core/settings/simulation.h"

namespace tideline {
namespace {

/// Refuses what `parse` does, and keeps the rest in its standard spelling.
template <typename Parse>
Setting<SourceSettings> checkedBy(Parse parse, Setting<SourceSettings> setting) {
    setting.set = [parse, setTexts = setting.set](SourceSettings& source, SettingValue texts) {
        for (std::string& text : texts)
            text = toString(parse(text));
        setTexts(source, texts);
    };
    return setting;
}

/// The library promises `id` as one text, so further columns have a member of their own.
Setting<SourceSettings> idSetting() {
    auto setting =
        describe(&SourceSettings::id, "id", "Id", "What names an event; none takes its line number", "COL|none");
    setting.repeats = true;
    setting.get = [](const SourceSettings& source) {
        return source.id == noColumn ? SettingValue{source.id} : source.idColumns();
    };
    setting.set = [](SourceSettings& source, const SettingValue& value) {
        if (value.size() > 1 && std::ranges::count(value, noColumn) > 0)
            throw Error("'none' cannot be one of several columns");
        source.id = value.empty() ? "" : value.front();
        source.moreIds.assign(value.begin() + (value.empty() ? 0 : 1), value.end());
    };
    return setting;
}

} // namespace

template <>
const std::vector<Setting<SourceSettings>>& settingTable() {
    using S = SourceSettings;
    static const std::vector<Setting<S>> table{
        describe(&S::eventTime, "event-time", "Event time", "When each event happened", "COL"),
        describe(&S::arrivalTime, "arrival-time", "Arrival time",
                 "When it reached the pipeline; none takes the file's order", "COL|none"),
        idSetting(),
        describe(&S::keys, "key", "Key", "What each window belongs to, such as the user", "COL|none"),
        describe(&S::partition, "partition", "Partition", "Each partition holds the watermark back", "COL|none"),
        describe(&S::record, "record", "Record",
                 "Rows that are alike in it are versions of one record, and the latest stands", "COL|none"),
        describe(&S::version, "version", "Version", "The highest version of a record stands, not the latest to arrive",
                 "COL"),
        describe(&S::deleted, "deleted", "Deleted when", "A version that matches ends its record", "CONDITION"),
        describe(&S::sentTime, "sent-time", "Sent time",
                 "The client's clock at sending; corrects event time by arrival minus sent", "COL"),
        describe(&S::rowNumber, "row-number", "Row number", "In a slice: each event's row in the whole log", "COL"),
        describe(&S::timeUnit, "time-unit", "Epoch unit", "The unit of times written as numbers"),
        describe(&S::zone, "zone", "Time zone", "The zone of times written without an offset", "ZONE"),
        describe(&S::dateOrder, "date-order", "Date order", "Whether 02/06/2026 has the day or the month first"),
        describe(&S::clockChange, "clock-change", "Clock change",
                 "Which instant a local time means when the clocks repeat or skip it"),
        describe(&S::decimalMark, "decimal-mark", "Decimal mark", "Whether 1,234 is a fraction (comma) or not (point)"),
        describe(&S::separator, "separator", "Separator", "What divides the cells of a CSV file"),
        describe(&S::header, "header", "Header", "Whether a CSV file names its columns"),
        describe(&S::encoding, "encoding", "Encoding",
                 "The log's encoding, if it is not UTF-8 and has no byte order mark", "NAME"),
        commaSeparated(describe(&S::emptyCells, "empty-cells", "Empty cells",
                                "Text that stands for an empty cell in every column, such as NA", "A,B")),
        describe(&S::rows, "rows", "Rows at",
                 "The array of events inside each JSON document; the path may lead through other arrays", "PATH"),
        describe(&S::sheet, "sheet", "Sheet", "The sheet of a workbook that holds the log", "NAME"),
        checkedBy(parseColumnType,
                  describe(&S::types, "type", "Types",
                           "A column's type in a job: text, integer, decimal(2), number, time or epoch(ms)",
                           "NAME=TYPE")),
        checkedBy(parseComputedColumn, describe(&S::computed, "computed", "Computed",
                                                "Adds a column, as in market=upper(country)", "NAME=EXPR")),
        describe(&S::strict, "strict", "Strict", "Stop at a row that cannot be read instead of setting it aside"),
        checkedBy(parseFault, describe(&S::faults, "fault", "Faults",
                                       "Injects offline, outage, wrong-clock, retries, silent-partition, power-user or "
                                       "slow-network, as in offline:share=20%,for=3h,then=latest",
                                       "KIND")),
        checkedBy(parseEdit, describe(&S::edits, "edit", "Edits",
                                      "Changes events, never the file: 'change 12 set user=u2', 'delete 12' or "
                                      "'add user=u1,...'",
                                      "EDIT")),
    };
    return table;
}

namespace {

/// Other defaults depend on the engine, so it stands first in the table and is to be set first.
Setting<PipelineSettings> engineSetting() {
    auto setting = describe(&PipelineSettings::engine, "engine", "Engine", "Whose rules the replay follows");
    setting.set = [](PipelineSettings& pipeline, const SettingValue& value) {
        switchEngine(pipeline, value.empty() ? Engine::Flink : Codec<Engine>::read(value.back()));
    };
    return setting;
}

/// The only duration that can be negative.
Setting<PipelineSettings> offsetSetting() {
    auto setting = describe(&PipelineSettings::offset, "offset", "Offset",
                            "Moves the starts of tumbling, sliding and cumulating windows; it may be negative");
    setting.get = [](const PipelineSettings& pipeline) {
        const Duration offset = pipeline.offset;
        return offset == Duration::zero()
                   ? SettingValue()
                   : SettingValue{(offset < Duration::zero() ? "-" : "") + durationText(abs(offset))};
    };
    setting.set = [](PipelineSettings& pipeline, const SettingValue& value) {
        const std::string_view text = value.empty() ? "0" : trimmed(value.back());
        const Duration length = parseDuration(text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0));
        pipeline.offset = text.starts_with('-') ? -length : length;
    };
    setting.byDefault.clear();
    return setting;
}

Setting<PipelineSettings> restartSetting() {
    auto setting = describe(&PipelineSettings::restarts, "restart", "Restarts",
                            "The job stops and goes on: at=MOMENT, with checkpoint=MOMENT, state=lost, skip-to=MOMENT "
                            "or changed settings such as delay=30s",
                            "at=MOMENT,...");
    setting.set = [setAll = setting.set](PipelineSettings& pipeline, const SettingValue& value) {
        setAll(pipeline, value);
        sortRestarts(pipeline.restarts);
    };
    return setting;
}

/// The default consumer follows it, so it stands before that in the table.
Setting<PipelineSettings> panesSetting() {
    auto setting = describe(&PipelineSettings::panes, "panes", "Panes",
                            "Whether a pane carries all its window's events, or only the new ones");
    setting.set = [setMode = setting.set](PipelineSettings& pipeline, const SettingValue& value) {
        const bool follows = pipeline.consumer == pipeline.usualConsumer();
        setMode(pipeline, value);
        pipeline.consumer = follows ? pipeline.usualConsumer() : pipeline.consumer;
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
                 "tumbling:60s, sliding:60s/20s, cumulate:1h/10m, calendar:day|week|month or session:20m", "WINDOW"),
        offsetSetting(),
        describe(&P::windowZone, "window-zone", "Window zone",
                 "Whose wall clock tumbling, sliding, cumulating and session windows follow", "ZONE"),
        describe(&P::weekStart, "week-start", "Weeks start on",
                 "The first day of calendar weeks and weekly periods; unset, Monday"),
        describe(&P::delay, "delay", "Watermark delay", "How far the watermark stays behind the newest event"),
        describe(&P::policy, "policy", "Late events", "What happens to an event whose window has closed"),
        describe(&P::grace, "grace", "Grace", "How long after its end a window may still be restated"),
        describe(&P::afterGrace, "after-grace", "After grace", "What restate does with events beyond the grace"),
        describe(&P::figures, "figure", "Figures",
                 "count, sum(COL), distinct(COL), min(COL), max(COL), mean(COL), duration or 'windows with 1 event'; "
                 "each may end in ' where CONDITION'. A ratio of two figures is revenue/orders, or 100*orders/visits",
                 "NAME=EXPR"),
        describe(&P::where, "where", "Keep only", "Removes other events before anything sees them", "CONDITION"),
        describe(&P::select, "select", "Count only", "Other events still move the watermark but join no window",
                 "CONDITION"),
        describe(&P::having, "having", "Only windows with",
                 "Leaves out other windows, as in count>1 and sum(amount)>=100", "CONDITION"),
        describe(&P::lateWhen, "late-when", "Late when", "What makes a window refuse an event"),
        describe(&P::emitMode, "emit", "Publish", "When a window publishes"),
        describe(&P::early, "early", "Early panes",
                 "Fires before a window's end: event:10s in Flink, count:2 or arrival:1m in Beam", "FIRING"),
        describe(&P::lateFire, "late-fire", "Late panes",
                 "Beam: fires after a window's end by count:2 or arrival:1m; unset, with each event", "FIRING"),
        panesSetting(),
        describe(&P::atEnd, "at-end", "At the end", "Whether the end of the log closes every window"),
        describe(&P::gapBoundary, "gap-boundary", "Exactly one gap apart",
                 "Whether events one gap apart share a session"),
        describe(&P::cutSessions, "cut-sessions", "Cut sessions", "No session crosses midnight of the report zone"),
        describe(&P::watermarkFrom, "watermark-from", "Watermark from",
                 "What the delay is taken from: the newest event's time, or the arrival clock"),
        describe(&P::watermarkEvery, "watermark-every", "Watermark every",
                 "Moves the watermark only this often, on the arrival clock"),
        describe(&P::watermarks, "watermarks", "Recorded watermarks",
                 "A CSV file of the watermarks that production logged, with the columns at and watermark", "FILE"),
        describe(&P::batchRows, "batch-rows", "Batch rows", "Spark: how many events make a micro-batch", "N"),
        describe(&P::batchEvery, "batch-every", "Batch every",
                 "Spark: the interval of its timed trigger; without one, each second's rows make a micro-batch"),
        describe(&P::backlog, "backlog", "Backlog", "Spark: it is catching up, so no empty batch follows each batch"),
        describe(&P::idleAfter, "idle-after", "Idle after", "A partition silent this long stops holding the watermark"),
        commaSeparated(describe(&P::partitions, "partitions", "Partitions",
                                "Partitions that count even if the log has no event of theirs", "A,B")),
        describe(&P::maxAhead, "max-ahead", "Max ahead", "Guard: stops events dated this far after their arrival"),
        describe(&P::notBefore, "not-before", "Not before", "Guard: stops events dated before this time or column",
                 "TIME|COL"),
        describe(&P::dedupe, "dedupe", "Dedupe within", "Guard: stops an id that passed at most this long ago"),
        describe(&P::dedupeBy, "dedupe-by", "First copy by",
                 "Dedupes as Flink SQL does: copies move the watermark, and the first by this time stays"),
        describe(&P::staleAfter, "stale-after", "Stale after",
                 "Guard: stops events that took longer than this to arrive"),
        describe(&P::recomputeEvery, "recompute-every", "Recompute every",
                 "How often a batch job recomputes recent windows from all the events that have arrived"),
        describe(&P::recomputeAt, "recompute-at", "Runs counted from",
                 "How long after midnight in the report zone the job's runs are counted from, such as 2h"),
        describe(&P::lookback, "lookback", "Lookback", "The job recomputes windows that ended at most this long ago"),
        restartSetting(),
        describe(&P::backfills, "backfill", "Backfills",
                 "One extra batch run: at=MOMENT, over all windows or those that start in from=TIME,to=TIME",
                 "at=MOMENT,..."),
        describe(&P::reportZone, "report-zone", "Report zone", "The zone of calendar windows and of times on screen",
                 "ZONE"),
        describe(&P::consumer, "consumer", "Consumer", "How the report reads the ledger"),
        describe(&P::repairChannel, "repair-channel", "Repair channel", "The name in each repair record", "NAME"),
    };
    return table;
}

template <>
const std::vector<Setting<Review>>& settingTable() {
    using R = Review;
    static const std::vector<Setting<R>> table{
        describe(&R::bearsChange, "bears-change", "Can readers bear a changed number?",
                 "Whether a published figure may be corrected later"),
        describe(&R::recordMatters, "record-matters", "Does one record matter?",
                 "Whether a single lost event is a problem, as a payment is"),
        describe(&R::repairRead, "repair-read", "Will anyone read a repair channel?",
                 "Whether somebody will act on diverted events"),
        describe(&R::destination, "destination", "What can the destination do?",
                 "retract: update and delete rows; upsert: update them only; append: add them only"),
        describe(&R::owner, "owner", "Repair channel's owner", "Who acts on diverted events", "NAME"),
        describe(&R::meaning, "correction-means", "What a correction means",
                 "What the business does when a published figure changes", "TEXT"),
        describe(&R::notes, "notes", "Notes", "Anything else that the review should keep", "TEXT"),
    };
    return table;
}

template <>
const std::vector<Setting<Stop>>& settingTable() {
    using S = Stop;
    static const std::vector<Setting<S>> table{
        describe(&S::at, "at", "Moment", "An arrival time, start, end, or #3 for just after the third event"),
        describe(&S::pipeline, "pipeline", "Pipeline", "The pipeline to show"),
        describe(&S::page, "page", "Page", "The page to show"),
        describe(&S::topic, "topic", "Topic", "Which part of that page to show"),
        describe(&S::figure, "figure", "Figure", "The figure that the charts follow"),
        describe(&S::key, "key", "Key", "The key that the charts follow"),
        describe(&S::predict, "predict", "Question", "Put to the class before the replay moves here"),
        describe(&S::choices, "choices", "Choices", "What the class can answer"),
        describe(&S::answer, "answer", "Answer", "The right answer"),
        describe(&S::caption, "caption", "Caption", "What to see here"),
        describe(&S::views, "views", "Views", "The views to show"),
        describe(&S::lanes, "lanes", "Lanes", "The keys whose lanes to show"),
        describe(&S::zoom, "zoom", "Zoom", "The first and the last event time in view"),
    };
    return table;
}

template <>
const std::vector<Setting<Complaint>>& settingTable() {
    using C = Complaint;
    static const std::vector<Setting<C>> table{
        describe(&C::figure, "of", "Figure", "The figure that changed"),
        describe(&C::key, "for-key", "Key", "The key that it is about"),
        describe(&C::between, "between", "Period", "The start and the end of the period"),
        describe(&C::from, "from", "From", "The first moment"),
        describe(&C::to, "to", "To", "The second moment"),
        describe(&C::saw, "saw", "Someone saw", "The value that was seen"),
        describe(&C::groupBy, "group-by", "Group by", "The column that groups the evidence"),
        describe(&C::title, "title", "Title", "The reply's title"),
        describe(&C::note, "note", "Note", "Your own words in the reply"),
        describe(&C::currency, "currency", "Currency", "The sign or code for amounts"),
        describe(&C::searchBits, "search-bits", "Size of the search", "How freely a fit chose the settings"),
        describe(&C::otherStories, "other-stories", "Other stories",
                 "Other settings that a fit found to give the same rows"),
        describe(&C::columns, "column", "Columns", "What the exports' columns hold"),
        describe(&C::exportEncoding, "export-encoding", "Encoding of the exports",
                 "For exports that are not UTF-8 and have no byte order mark", "NAME"),
        describe(&C::causeNames, "rename", "Causes", "Your own words for a cause"),
        describe(&C::wording, "reword", "Sentences", "Your own words for a sentence of the reply"),
    };
    return table;
}

SettingGroup groupOf(std::string_view setting) {
    const auto isOneOf = [setting](std::initializer_list<std::string_view> names) {
        return std::ranges::count(names, setting) > 0;
    };
    if (isOneOf({"window", "offset", "window-zone", "week-start", "gap-boundary", "cut-sessions", "report-zone"}))
        return SettingGroup::Windows;
    if (isOneOf({"figure", "having"}))
        return SettingGroup::Figures;
    if (isOneOf({"where", "select", "max-ahead", "not-before", "dedupe", "dedupe-by", "stale-after"}))
        return SettingGroup::Filters;
    if (isOneOf({"policy", "grace", "after-grace", "late-when", "emit", "early", "late-fire", "panes"}))
        return SettingGroup::Lateness;
    if (isOneOf({"recompute-every", "recompute-at", "lookback", "restart", "backfill"}))
        return SettingGroup::History;
    return isOneOf({"at-end", "consumer", "repair-channel"}) ? SettingGroup::Output : SettingGroup::Watermark;
}

bool sameSettings(const PipelineSettings& a, const PipelineSettings& b, std::initializer_list<SettingGroup> groups) {
    return std::ranges::all_of(settingTable<PipelineSettings>(), [&](const Setting<PipelineSettings>& setting) {
        return std::ranges::count(groups, groupOf(setting.name)) == 0 || setting.get(a) == setting.get(b);
    });
}

void setByName(std::string_view name, const SettingValue& value, SourceSettings& source, PipelineSettings& pipeline) {
    if (const auto* ofSource = findSetting<SourceSettings>(name))
        ofSource->set(source, value);
    else if (const auto* ofPipeline = findSetting<PipelineSettings>(name))
        ofPipeline->set(pipeline, value);
    else
        throw Error("there is no setting " + inQuotes(name));
}

} // namespace tideline
