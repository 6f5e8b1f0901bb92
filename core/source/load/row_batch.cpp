#include "core/source/load/row_batch.h"

#include "core/base/enum_names.h"
#include "core/base/error_context.h"
#include "core/base/parallel/memory.h"
#include "core/base/text.h"
#include "core/source/load/repeated_ids.h"

#include <fmt/format.h>

#include <iterator>

namespace tideline {
namespace {

[[noreturn, gnu::noinline]] void refuseAmount(const std::string& column, const Error& error) {
    throw Error(printable(column) + ": " + error.what());
}

void appendText(JaggedArray<char>& texts, std::string_view text) {
    texts.items.insert(texts.items.end(), text.begin(), text.end());
    texts.closeGroup();
}

/// Stands for an empty cell in the two time columns that may have one. No event is older, so it guards nothing.
constexpr Instant unknownTime = Instant::min();

void correctBySentTime(EventLog& log, const PerRow<Instant>& sent) {
    if (sent.empty())
        return;
    log.clientTime = log.eventTime;
    std::size_t uncorrected = 0;
    for (Row row; row.index < log.size(); ++row.index) {
        if (sent[row] == unknownTime)
            ++uncorrected;
        else
            log.eventTime[row] = correctedBySentTime(log.clientTime[row], log.arrivalTime[row], sent[row]);
    }
    if (uncorrected > 0)
        log.report.notes.push_back("No sent time, so not corrected: " + counted(uncorrected, "event") + ".");
}

void describeTimes(EventLog& log, const RowParser::Time& column, const AmbiguousTimes& kept) {
    if (!kept.ambiguities.empty()) {
        const Row row{kept.ambiguities.front().index};
        inContext("line " + log.lineOf(row), [&] {
            column.reader.refuseClockChange(log.source->cell(log.sourceOffset[row], column.column),
                                            kept.ambiguities.front().skipped);
        });
    }
    log.report.roles.push_back({std::string(nameOf(column.role)), column.column, false, column.reader.detail()});
    const auto odd =
        static_cast<std::size_t>(std::ranges::count_if(kept.times, [](Instant time) { return isOddDate(time); }));
    if (column.reader.unitAssumed()) {
        log.report.notes.push_back(
            printable(column.column) +
            " holds numbers too small to show their unit. They are read as seconds; --time-unit names another.");
    } else if (odd > 0) {
        log.report.notes.push_back(printable(column.column) + " is in 1970 or after 2100 for " + counted(odd, "event") +
                                   ", which suggests a wrong unit or an unset clock.");
    }
}

} // namespace

RowBatch::RowBatch(const RowParser& parser, std::size_t rows)
    : times(parser.times.size()), matches(parser.matches.size()), numbers(parser.numbers.size()),
      texts(parser.texts.size()) {
    sourceOffsets.reserve(rows);
    lines.reserve(rows);
    idHashes.reserve(parser.hasIds() ? rows : 0);
    keys.starts.reserve(rows + 1);
    keys.items.reserve(8 * rows);
    for (AmbiguousTimes& column : times)
        column.times.reserve(rows);
    for (NumberColumn& column : numbers)
        column.reserve(rows);
}

void RowBatch::add(RowParser& parser, SourceOffset sourceOffset, const Record& written) {
    ++records;
    const Record& record = parser.versions ? parser.versions->completed(sourceOffset, written) : written;
    switch (parser.parse(record)) {
    case RowVerdict::FilteredOut: ++filteredOut; return;
    case RowVerdict::Unreadable:
        unreadable.push_back({sourceOffset, record.line, parser.problem(), std::string(record.text)});
        return;
    case RowVerdict::Tombstone: ++tombstones; return;
    case RowVerdict::Event: keep(parser, sourceOffset, record);
    }
}

[[gnu::flatten]] void RowBatch::keep(RowParser& parser, SourceOffset sourceOffset, const Record& record) {
    sourceOffsets.push_back(sourceOffset);
    lines.push_back(record.line);
    if (parser.rowCell)
        originalRows.push_back(parser.rowNumber);
    auto kept = times.begin();
    for (const RowParser::Time& column : parser.times) {
        const std::optional<Zone::Meaning>& time = column.value;
        if (time && time->earlier != time->later)
            kept->ambiguities.push_back(
                {static_cast<std::uint32_t>(kept->times.size()), time->later - time->earlier, time->skipped});
        kept++->times.push_back(time ? time->earlier : unknownTime);
    }
    for (std::size_t i = 0; i < matches.size(); ++i)
        matches[i].values.push_back(parser.matches[i].value);
    for (std::size_t i = 0; i < texts.size(); ++i)
        appendText(texts[i], parser.texts[i].value);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        try {
            numbers[i].append(parser.numbers[i].value);
        } catch (const Error& error) {
            refuseAmount(parser.figureColumns.numbers[i], error);
        }
    }
    appendText(keys, parser.keyOf(record));
    if (parser.partitionCell)
        appendText(partitions, record.cells[*parser.partitionCell]);
    if (parser.hasIds())
        idHashes.push_back(hashOfId(parser.idOf(record)));
    if (parser.versions) {
        marks.push_back(parser.versions->mark);
        if (parser.versions->hasVersions())
            versions.append(parser.versions->version);
        unknownTimes += parser.timeUnknown ? 1 : 0;
    }
    padded += record.padded ? 1 : 0;
    strayQuotes += record.strayQuote ? 1 : 0;
}

void RowBatch::shiftLines(std::uint32_t by) {
    for (std::uint32_t& line : lines)
        line += by;
    for (Unreadable& row : unreadable)
        row.line += by;
}

void RowStore::reserve(const RowBatch& like, std::size_t count) {
    reserveLarge(rows.sourceOffsets, count);
    reserveLarge(rows.lines, count);
    reserveLarge(rows.originalRows, like.originalRows.empty() ? 0 : count);
    reserveLarge(rows.idHashes, like.idHashes.empty() ? 0 : count);
    reserveLarge(rows.marks, like.marks.empty() ? 0 : count);
    keys.reserve(count);
    partitions.reserve(like.partitions.groups() == 0 ? 0 : count);
    for (AmbiguousTimes& column : rows.times)
        reserveLarge(column.times, count);
    for (NumberColumn& column : rows.numbers)
        column.reserve(count);
    for (TextColumnBuilder& column : texts)
        column.reserve(count);
}

void RowStore::append(RowBatch& batch, std::size_t expected) {
    const std::size_t before = rows.sourceOffsets.size();
    if (const std::size_t needed = before + batch.sourceOffsets.size(); needed > rows.sourceOffsets.capacity())
        reserve(batch, std::max(needed, expected) / 4 * 5 + 4);
    appendAll(rows.sourceOffsets, batch.sourceOffsets);
    appendAll(rows.lines, batch.lines);
    appendAll(rows.originalRows, batch.originalRows);
    appendAll(rows.idHashes, batch.idHashes);
    appendAll(rows.marks, batch.marks);
    rows.versions.append(batch.versions);
    keys.append(batch.keys);
    partitions.append(batch.partitions);
    for (std::size_t i = 0; i < rows.times.size(); ++i) {
        for (AmbiguousTimes::Ambiguity& ambiguity : batch.times[i].ambiguities)
            ambiguity.index += static_cast<std::uint32_t>(before);
        appendAll(rows.times[i].times, batch.times[i].times);
        appendAll(rows.times[i].ambiguities, batch.times[i].ambiguities);
    }
    for (std::size_t i = 0; i < rows.matches.size(); ++i)
        std::ranges::copy(batch.matches[i].values, std::back_inserter(rows.matches[i].values));
    for (std::size_t i = 0; i < rows.numbers.size(); ++i)
        rows.numbers[i].append(batch.numbers[i]);
    for (std::size_t i = 0; i < texts.size(); ++i)
        texts[i].append(batch.texts[i]);
    std::ranges::move(batch.unreadable, std::back_inserter(rows.unreadable));
    rows.records += batch.records;
    rows.filteredOut += batch.filteredOut;
    rows.padded += batch.padded;
    rows.strayQuotes += batch.strayQuotes;
    rows.tombstones += batch.tombstones;
    rows.unknownTimes += batch.unknownTimes;
}

void RowStore::moveInto(EventLog& log, const RowParser& parser) {
    for (RowBatch::Unreadable& row : rows.unreadable)
        log.report.unreadable.push_back(
            {log.source->lineName(row.sourceOffset, row.line), std::move(row.reason), std::move(row.text)});
    log.report.filteredOut = rows.filteredOut;
    log.sourceOffset.values = std::move(rows.sourceOffsets);
    log.line.values = std::move(rows.lines);
    log.originalRow.values = std::move(rows.originalRows);
    moveTimesInto(log, parser);
    moveFigureColumnsInto(log, parser);
    log.keys = keys.finish();
    log.partitions = partitions.finish();
}

void RowStore::moveTimesInto(EventLog& log, const RowParser& parser) {
    log.report.arrivalAssumed = parser.times.size() < 2 || parser.times[1].role != TimeRole::Arrival;
    AmbiguousTimes none;
    settleClockChanges(rows.times[0], log.report.arrivalAssumed ? none : rows.times[1]);
    PerRow<Instant> sent;
    const std::array byRole{&log.eventTime, &log.arrivalTime, &sent, &log.notBefore};
    for (std::size_t i = 0; i < parser.times.size(); ++i) {
        describeTimes(log, parser.times[i], rows.times[i]);
        byRole[static_cast<std::size_t>(parser.times[i].role)]->values = std::move(rows.times[i].times);
    }
    if (parser.fixedNotBefore)
        log.notBefore.values.assign(log.size(), *parser.fixedNotBefore);
    correctBySentTime(log, sent);
    if (log.report.arrivalAssumed) {
        Instant newest = Instant::min();
        for (const Instant time : log.eventTime.values)
            log.arrivalTime.values.push_back(newest = std::max(newest, time));
    }
}

void RowStore::moveFigureColumnsInto(EventLog& log, const RowParser& parser) {
    const FigureColumns& names = parser.figureColumns;
    for (std::size_t i = 0; i < names.conditions.size(); ++i)
        log.matches[names.conditions[i].text] = std::move(rows.matches[i]);
    for (std::size_t i = 0; i < names.numbers.size(); ++i) {
        log.numbers[names.numbers[i]] = std::move(rows.numbers[i]);
        if (parser.numbers[i].reader.rounded())
            log.report.roundedColumns.push_back(names.numbers[i]);
        if (parser.numbers[i].reader.sawDecimalComma())
            log.report.notes.push_back(printable(names.numbers[i]) + " is read with a decimal comma.");
    }
    for (std::size_t i = 0; i < names.texts.size(); ++i) {
        const TextColumn& column = log.texts[names.texts[i]] = texts[i].finish();
        for (const char* word : {"NA", "N/A", "null", "NULL", "\\N"}) {
            if (column.find(word))
                log.report.notes.push_back(fmt::format(
                    "{0} counts '{1}' as a distinct value; if it means an empty cell, say --empty-cells {1}.",
                    printable(names.texts[i]), word));
        }
    }
}

} // namespace tideline
