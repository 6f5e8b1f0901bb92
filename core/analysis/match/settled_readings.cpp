#include "core/analysis/match/settled_readings.h"

#include "core/analysis/consumer/shortfall.h"
#include "core/analysis/explain/explain_cache.h"
#include "core/analysis/explain/pattern.h"
#include "core/analysis/findings/findings.h"
#include "core/base/parallel/radix_sort.h"
#include "core/engine/window/window_assigner.h"
#include "core/source/load/log_reader.h"
#include "core/source/table/row_fetcher.h"

#include <map>
#include <set>

namespace tideline {

namespace {

/// Whether an event of that time could lie in one of the selection's windows. A session can go on for any time.
bool couldReach(const FigureSelection& selection, const PipelineSettings& pipeline, Instant time) {
    WindowAssigner assigner(pipeline);
    bool reaches = false;
    assigner.forEachWindow(time, [&](Span window) {
        reaches = reaches ||
                  (assigner.merges() ? window.end >= selection.period.start : selection.period.contains(window.start));
    });
    return reaches;
}

bool couldCount(const Replay& replay, const FigureSelection& selection, Row row) {
    return selection.hasKey(replay.log->keyOf(row)) &&
           couldReach(selection, replay.pipeline, replay.log->eventTime[row]);
}

std::vector<Row> eventsByArrival(const Replay& replay, const Settled& settled, const FigureSelection& selection) {
    std::vector<Row> rows = eventsOf(replay, settled, selection);
    radixSort(rows, [](Row row) { return std::uint64_t{row.index}; });
    return rows;
}

/// The rows of those ids that stand on several rows, of which one could count.
struct RepeatedRows {
    /// Each equals an earlier row of its id.
    std::set<Row> copies;
    /// For each id with rows that differ: those rows, in their order.
    std::vector<std::vector<Row>> unlike;
};

RepeatedRows repeatedRowsOf(const Replay& replay, const FigureSelection& selection, const Progress& progress) {
    const EventLog& log = *replay.log;
    std::map<Row, std::vector<Row>> rowsById;
    for (const RepeatedId& repeat : log.repeatedIds)
        rowsById.try_emplace(repeat.first, 1, repeat.first).first->second.push_back(repeat.row);
    const PerRow<Instant>& written = log.clientTime.empty() ? log.eventTime : log.clientTime;
    RowFetcher source(log, contentColumns(log.report));
    RepeatedRows repeated;
    std::size_t done = 0;
    for (auto& [first, rows] : rowsById) {
        progress.tick("Comparing repeated ids", done++, rowsById.size());
        std::erase_if(rows,
                      [&](Row row) { return isInvalid(replay.fates[row]) && replay.fates[row] != Fate::Duplicate; });
        if (std::ranges::none_of(rows, [&](Row row) { return couldCount(replay, selection, row); }))
            continue;
        std::set<std::pair<Instant, std::string>> contents;
        std::vector<Row> versions;
        for (const Row row : rows) {
            if (contents.emplace(written[row], joinedCells(source.cellsOf(row))).second)
                versions.push_back(row);
            else
                repeated.copies.insert(row);
        }
        if (versions.size() > 1)
            repeated.unlike.push_back(std::move(versions));
    }
    return repeated;
}

void readRepeats(SettledReadings& readings, const Replay& replay, const Settled& settled,
                 const FigureSelection& selection, const Progress& progress) {
    const EventLog& log = *replay.log;
    const RepeatedRows repeated = repeatedRowsOf(replay, selection, progress);
    if (repeated.copies.empty() && repeated.unlike.empty())
        return;
    std::ranges::copy_if(eventsByArrival(replay, settled, selection), std::back_inserter(readings.retries),
                         [&](Row row) { return repeated.copies.contains(row) && worthOf(replay, selection, row); });

    const bool standingOnly = log.hasRecords() && replay.pipeline.window.isSession();
    const std::size_t lastEpoch = replay.epochs.size() - 1;
    const auto valueWith = [&](const auto& keeps) {
        std::map<Row, bool> verdicts;
        for (const Row row : repeated.copies)
            verdicts[row] = false;
        for (const std::vector<Row>& rows : repeated.unlike) {
            for (const Row row : rows)
                verdicts[row] = keeps(rows, row);
        }
        const auto counts = [&](Row row) {
            if (!selection.hasKey(log.keyOf(row)) ||
                replay.watermarked->verdictsIn(lastEpoch)[row] == Fate::Unselected ||
                (standingOnly && !log.standsToTheEnd(row)))
                return false;
            const auto verdict = verdicts.find(log.versionOf(row));
            return verdict == verdicts.end() ? replay.watermarked->countsInBatch(row, lastEpoch) : verdict->second;
        };
        return settledValue(settleOnly(log, replay.pipeline, *replay.watermarked, counts, progress), selection);
    };
    readings.value = valueWith([](const std::vector<Row>&, Row) { return true; });
    if (repeated.unlike.empty())
        return;
    readings.byFirstRows = valueWith([](const std::vector<Row>& rows, Row row) { return row == rows.front(); });
    readings.byLastRows = valueWith([](const std::vector<Row>& rows, Row row) { return row == rows.back(); });
    if (readings.byFirstRows != readings.value || readings.byLastRows != readings.value)
        readings.unlikeIds = repeated.unlike.size();
}

std::size_t suspectsOf(const Replay& replay, const Settled& settled, const FigureSelection& selection,
                       const Progress& progress) {
    std::optional<Finding> finding = findRedelivered(*replay.log, progress);
    if (!finding)
        finding = findDuplicateIds({*replay.log, replay.pipeline, &replay, settled, {}, progress});
    const auto counts = [&](Row row) { return couldCount(replay, selection, row); };
    return finding ? static_cast<std::size_t>(std::ranges::count_if(finding->harmed, counts)) : 0;
}

/// A row is ruled out only by a key or a time that can still be read.
std::size_t unreadableRowsOf(const Replay& replay, const FigureSelection& selection, const Progress& progress) {
    const EventLog& log = *replay.log;
    if (log.report.unreadable.empty() || !log.origin)
        return log.report.unreadable.size();
    std::set<std::string> lines;
    for (const UnreadableRow& row : log.report.unreadable)
        lines.insert(row.line);
    // A bare count reads no amount, so it takes the rows that only an amount spoils. A record's time rules nothing out,
    // since an earlier version may have had another.
    const EventLog bare = log.hasRecords()
                              ? EventLog()
                              : readTable(log.origin->table, withGuessesFixed(log.origin->source, log), {}, progress);
    for (Row row; row.index < bare.size(); ++row.index) {
        if (!couldReach(selection, replay.pipeline, bare.eventTime[row]))
            lines.erase(bare.lineOf(row));
    }
    if (!selection.key && !selection.group)
        return lines.size();
    log.origin->table->scan(log.keyColumns, progress, [&](SourceOffset offset, const Record& record) {
        const bool isWhole = record.problem.empty() && !record.padded && !record.cells.empty();
        const std::optional<KeyId> key = isWhole ? log.keys.find(joinedCells(record.cells)) : std::nullopt;
        if (key && !selection.hasKey(*key))
            lines.erase(log.source->lineName(offset, record.line));
        return !lines.empty();
    });
    return lines.size();
}

} // namespace

SettledReadings readingsOf(ExplainCache& cache, const FigureSelection& selection, bool seeksSuspects,
                           const Progress& progress) {
    const Replay& replay = cache.replay;
    const Settled& settled = cache.settled;
    SettledReadings readings{cache.settledAs(selection)};
    if (!replay.log->repeatedIds.empty())
        readRepeats(readings, replay, settled, selection, progress);
    else if (seeksSuspects && replay.log->idColumns.empty())
        readings.suspects = suspectsOf(replay, settled, selection, progress);
    readings.unreadable = unreadableRowsOf(replay, selection, progress);
    return readings;
}

StepSeries arrivedSeries(const Replay& replay, const Settled& settled, const FigureSelection& selection,
                         const SettledReadings& readings) {
    constexpr std::size_t steps = 400;
    if (!addsUpByEvent(replay.figures, selection) || replay.log->hasRecords() || readings.unlikeIds > 0 ||
        WindowAssigner(replay.pipeline).overlaps())
        return StepSeries(readings.value);
    const std::vector<Row> rows = eventsByArrival(replay, settled, selection);
    StepSeries series;
    Decimal sum;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        if (!std::ranges::binary_search(readings.retries, rows[i]))
            sum = sum + worthOf(replay, selection, rows[i]).value_or(Decimal{});
        if ((rows.size() - 1 - i) % (rows.size() / steps + 1) == 0)
            series.set(replay.watermarks().after(rows[i]), sum);
    }
    return series;
}

} // namespace tideline
