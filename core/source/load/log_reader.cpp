#include "core/source/load/log_reader.h"

#include "core/base/enum_names.h"
#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/parallel/radix_sort.h"
#include "core/base/text.h"
#include "core/settings/setting_table.h"
#include "core/source/load/patch.h"
#include "core/source/load/piece_reader.h"
#include "core/source/load/repeated_ids.h"
#include "core/source/load/watermark_file.h"
#include "core/source/table/column_guess.h"
#include "core/source/table/declared_columns.h"

#include <fmt/format.h>

#include "core/settings/deploys.h"
#include "core/source/load/omission_notes.h"
#include "core/source/load/version_pairing.h"
#include <absl/strings/str_replace.h>
#include <algorithm>
#include <set>

namespace tideline {
namespace {

/// A file whose first rows all fail is not worth reading to its end.
constexpr std::size_t hopelessAfter = 100'000;
constexpr std::size_t bytesPerEvent = 100;
constexpr std::size_t eventsPerCheck = std::size_t{1} << 20U;

SourceSettings withColumnsResolved(const Table& table, SourceSettings source, const Progress& progress) {
    for (const auto& setting : settingTable<SourceSettings>()) {
        if (setting.type != SettingType::Column)
            continue;
        SettingValue names = setting.get(source);
        for (std::string& name : names) {
            if ((name == noColumn && contains(setting.placeholder, noColumn)) ||
                (name == processingTime && setting.name == "event-time"))
                continue;
            // These two are a log's own, and no job names them.
            const bool ofJob = setting.name != "arrival-time" && setting.name != "partition";
            name = table.resolve(ofJob ? fieldNamed(name, table.sample(), source) : name, setting.name, progress);
        }
        setting.set(source, names);
    }
    return source;
}

std::optional<ChangeHistory> historyOf(const Table& table, const SourceSettings& source, std::size_t maxRows,
                                       const Progress& progress) {
    const std::optional<ChangeLog> changeLog = changeLogOf(table.sample());
    if (!changeLog || (!source.record.empty() && !source.hasRecords()))
        return std::nullopt;
    return std::optional<ChangeHistory>(std::in_place, table, *changeLog, source.record, maxRows, progress);
}

GuessedColumns guessedFor(const Table& table, SourceSettings source, const std::optional<ChangeHistory>& history,
                          bool guessKey) {
    if (history && source.record.empty())
        source.record = history->keyColumns();
    GuessedColumns guessed = guessColumns(table.sample(), std::move(source), guessKey);
    if (guessed.source.eventTime == processingTime)
        guessed.source.eventTime = fieldNamed(guessed.source.eventTime, table.sample(), guessed.source);
    std::erase(guessed.source.keys, noColumn);
    std::erase(guessed.source.record, noColumn);
    for (std::string* column : {&guessed.source.id, &guessed.source.partition}) {
        if (*column == noColumn)
            column->clear();
    }
    return guessed;
}

/// An empty string is shown as the empty key, unless null is a key too.
void unmarkEmptyStrings(TextColumn& keys) {
    std::vector<std::string> plain(keys.distinct());
    bool isMarked = false;
    for (TextId id = 0; id < plain.size(); ++id) {
        plain[id] = keys.text(id);
        isMarked = absl::StrReplaceAll({{abslView(emptyStringMark), ""}}, &plain[id]) > 0 || isMarked;
    }
    if (!isMarked || std::set(plain.begin(), plain.end()).size() < plain.size())
        return;
    TextColumnBuilder builder;
    for (const TextId id : keys.ids.values)
        builder.append(plain[id]);
    keys = builder.finish();
}

class LogReader {
public:
    LogReader(const std::shared_ptr<const Table>& table, const SourceSettings& given, const PipelineSettings& pipeline,
              std::size_t maxRows, const Progress& progress)
        : table_(*table), given_(given), progress_(progress), dedupe_(pipeline.dedupe),
          resolved_(withColumnsResolved(*table, given, progress)),
          history_(historyOf(*table, resolved_, maxRows, progress)),
          guessed_(guessedFor(*table, resolved_, history_, pipeline.window.isSession())),
          columns_(*table, source_, progress), parser_(pipeline, columns_, history_ ? &*history_ : nullptr),
          store_(parser_) {
        if (history_)
            history_->findUnchangedValues(columns_.names(), progress);
        log_.source = table;
        log_.idColumns = source_.idColumns();
        log_.keyColumns = source_.keys;
        if (!pipeline.watermarks.empty())
            log_.recordings[pipeline.watermarks] = readWatermarks(pipeline.watermarks, source_, progress);
    }

    EventLog read(std::size_t maxRows) {
        const bool whole = maxRows == std::numeric_limits<std::size_t>::max();
        RowBatch& rows = store_.rows;
        readPieces(table_, columns_.names(), parser_, maxRows, progress_, [&](RowBatch& batch, std::uint64_t reached) {
            store_.append(batch,
                          whole ? requireRoom(rows.sourceOffsets.size() + batch.sourceOffsets.size(), reached) : 0);
            if (rows.records >= hopelessAfter && rows.unreadable.size() == rows.records)
                refuseIfMostRowsFail();
        });
        refuseIfMostRowsFail();
        idHashes_.values = std::move(rows.idHashes);
        versions_.marks.values = std::move(rows.marks);
        store_.moveInto(log_, parser_);
        if (keepsEmptyStrings(source_))
            unmarkEmptyStrings(log_.keys);
        sortByArrival();
        refuseRowsOutOfOrder();
        // Where ids name records, a repeat is a version and no fault.
        if (log_.idColumns != source_.record || dedupe_)
            log_.repeatedIds = findRepeatedIds(log_, idHashes_, log_.idColumns, progress_);
        if (parser_.versions)
            pairRecords();
        describe(whole);
        return std::move(log_);
    }

private:
    /// Projects the whole log from the part read so far, to refuse early what cannot fit. Gives its number of events.
    std::size_t requireRoom(std::size_t kept, std::uint64_t reached) {
        const auto expected = static_cast<std::size_t>(static_cast<double>(kept) * static_cast<double>(table_.bytes()) /
                                                       static_cast<double>(reached));
        // A filter can keep much more of the beginning than of the rest.
        if (kept < nextCheck_)
            return std::min(expected, nextCheck_ == eventsPerCheck ? 64 * eventsPerCheck : expected);
        nextCheck_ = kept + eventsPerCheck;
        if (expected > limits::events)
            throw Error(fmt::format("the log has more than {} events, the limit", grouped(limits::events)));
        requireMemory((expected - kept / 2) * bytesPerEvent, "a log of about " + counted(expected, "event"));
        return expected;
    }

    void pairRecords() {
        if (history_) {
            findVersions(versions_, log_, *history_);
        } else {
            idHashes_.values.resize(log_.size());
            std::ranges::transform(versions_.marks.values, idHashes_.values.begin(), &VersionMark::recordHash);
            versions_.repeats = findRepeatedIds(log_, std::exchange(idHashes_, {}), source_.record, progress_);
        }
        versions_.numbers = parser_.versions->hasVersions() ? &store_.rows.versions : nullptr;
        pairVersions(log_, versions_, dedupe_, progress_);
        log_.recordColumns = source_.record;
        std::vector<std::string>& notes = log_.report.notes;
        if (history_)
            notes.push_back(
                fmt::format("It is a {} change log, so an update replaces its row and a deletion removes it.",
                            nameOf(history_->changeLog().format)));
        if (store_.rows.tombstones > 0)
            notes.push_back("Skipped: " + counted(store_.rows.tombstones, "message") +
                            " without a row, such as tombstones.");
        if (store_.rows.unknownTimes > 0)
            notes.push_back("The snapshot has no time for " + counted(store_.rows.unknownTimes, "row") +
                            ", so the arrival time stands in; --event-time can name a column of the table.");
    }

    void refuseIfMostRowsFail() const {
        const RowBatch& rows = store_.rows;
        if (rows.unreadable.size() * 2 <= rows.records - rows.filteredOut - rows.tombstones)
            return;
        const RowBatch::Unreadable& typical = rows.unreadable[rows.unreadable.size() / 2];
        const char* advice = "check that the flags name the right columns";
        if (contains(typical.reason, "is not in quotes"))
            advice = "export the file again, with quotes around such numbers or with no commas in them";
        else if (contains(typical.reason, " cells where "))
            advice = "check --separator and --header";
        else if (history_ && contains(typical.reason, "is not a number"))
            advice =
                "if it is a decimal in base64, dump the topic with its schemas or set decimal.handling.mode=string";
        else if (contains(typical.reason, "JSON") || contains(typical.reason, "lost its"))
            advice = "export the file again";
        throw Error(fmt::format("{} of {} cannot be read. For example, line {}: {}; {}",
                                grouped(rows.unreadable.size()), counted(rows.records, "row"),
                                table_.lineName(typical.sourceOffset, typical.line), typical.reason, advice));
    }

    void refuseRowsOutOfOrder() const {
        const std::vector<std::uint64_t>& numbers = log_.originalRow.values;
        if (const auto fault = std::ranges::adjacent_find(numbers, std::greater_equal()); fault != numbers.end()) {
            throw Error(fmt::format("--row-number: row {} arrives after row {}, so {} does not number the events in "
                                    "their order of arrival",
                                    *(fault + 1), *fault, inQuotes(source_.rowNumber)));
        }
    }

    void sortByArrival() {
        const std::vector<Instant>& arrival = log_.arrivalTime.values;
        const std::vector<std::uint64_t>& numbers = log_.originalRow.values;
        if (std::ranges::is_sorted(arrival) && std::ranges::is_sorted(numbers))
            return;
        progress_.report("Sorting", 0, 0);
        std::vector<std::pair<Instant, std::uint32_t>> sorted;
        reserveLarge(sorted, arrival.size());
        for (const Instant time : arrival)
            sorted.emplace_back(time, sorted.size());
        const auto tieBreak = [&numbers](std::uint32_t index) {
            return std::pair(numbers.empty() ? 0 : numbers[index], index);
        };
        radixSort(
            sorted, [](const auto& entry) { return rankOf(entry.first); },
            [&](const auto& a, const auto& b) {
                return a.first != b.first ? a.first < b.first : tieBreak(a.second) < tieBreak(b.second);
            });
        std::vector<std::uint32_t> order(sorted.size());
        std::ranges::transform(std::exchange(sorted, {}), order.begin(),
                               [](const auto& entry) { return entry.second; });

        reorderRows(log_, order,
                    {[&] { idHashes_.reorder(order); }, [&] { versions_.marks.reorder(order); },
                     [&] { store_.rows.versions.reorder(order); }});
    }

    void describeRoles() {
        std::vector<ColumnRole>& roles = log_.report.roles;
        for (const std::string& id : log_.idColumns)
            roles.push_back({"id", id});
        for (const std::string& key : source_.keys)
            roles.push_back({"key", key});
        if (!source_.partition.empty())
            roles.push_back({"partition", source_.partition});
        for (const std::string& column : source_.record)
            roles.push_back({"record", column});
        if (!source_.version.empty())
            roles.push_back({"version", source_.version});
        for (ColumnRole& role : roles) {
            const auto* setting = findSetting<SourceSettings>(role.setting);
            role.guessed = setting && setting->get(given_).empty();
        }
    }

    void describe(bool whole) {
        describeRoles();
        ReadReport& report = log_.report;
        for (const InputText& file : table_.input().files) {
            if (file.sheet.empty() || report.files.empty() || report.files.back().name != file.name)
                report.files.push_back(
                    {file.name, file.storedBytes, whole ? file.sha256 : std::shared_future<std::string>()});
        }
        report.format = table_.format();
        report.columns = table_.sample().columns;
        report.timeColumns = timeColumns(table_.sample());
        const std::vector<std::string> notes = table_.notes();
        report.notes.insert(report.notes.begin(), notes.begin(), notes.end());
        if (store_.rows.padded > 0)
            report.notes.push_back("Missing last cells count as empty in " + counted(store_.rows.padded, "short row") +
                                   ".");

        if (store_.rows.strayQuotes > 0)
            report.notes.push_back("A quote that only a later row would close is read as text, in " +
                                   counted(store_.rows.strayQuotes, "row") + ".");
        for (const std::vector<std::string>& more :
             {guessed_.notes, omissionNotes(table_, columns_.names(), log_, whole, progress_)})
            report.notes.insert(report.notes.end(), more.begin(), more.end());
        report.arrivalCandidates = guessed_.arrivalCandidates;
        Instant newest = Instant::min();
        for (Row row; row.index < log_.size(); ++row.index) {
            if (log_.changeOf(row) != RecordChange::Insert)
                continue; // a later version is meant to be older
            const Instant time = log_.eventTime[row];
            report.outOfOrder += time < newest ? 1 : 0;
            newest = std::max(newest, time);
        }
        if (report.arrivalAssumed && given_.arrivalTime != noColumn) {
            report.arrivalImplausible = report.outOfOrder * 2 > log_.size();
            if (const std::vector<std::string>& others = report.arrivalCandidates; !others.empty())
                report.notes.push_back(
                    "Other columns hold times too, and --arrival-time can name one: " + listed(others, 5) + ".");
        }
    }

    const Table& table_;
    const SourceSettings& given_;
    const Progress& progress_;
    std::optional<Duration> dedupe_;
    SourceSettings resolved_;
    std::optional<ChangeHistory> history_;
    GuessedColumns guessed_;
    const SourceSettings& source_ = guessed_.source;
    ColumnSet columns_;
    RowParser parser_;
    RowStore store_;
    std::size_t nextCheck_ = eventsPerCheck;
    PerRow<std::uint64_t> idHashes_;
    Versions versions_;
    EventLog log_;
};

} // namespace

EventLog readLog(const SourceSettings& source, const PipelineSettings& pipeline, const Progress& progress) {
    return readTable(openTable(source, progress), source, pipeline, progress);
}

EventLog readTable(const std::shared_ptr<const Table>& table, const SourceSettings& source,
                   const PipelineSettings& pipeline, const Progress& progress, std::size_t maxRows) {
    try {
        // A preview shows the file as it is.
        EventLog log = source.altered() && maxRows == std::numeric_limits<std::size_t>::max()
                           ? readPatched(table, source, pipeline, progress)
                           : LogReader(table, source, pipeline, maxRows, progress).read(maxRows);
        log.origin = std::make_shared<const LogOrigin>(LogOrigin{table, source});
        return log;
    } catch (const Error&) {
        table->verifyUnchanged(); // a file that changed meanwhile can fail in any way
        throw;
    }
}

bool readsSameLog(const PipelineSettings& a, const PipelineSettings& b) {
    const auto valuesOf = [](const PipelineSettings& pipeline, std::string_view name) {
        std::set<SettingValue> values;
        for (const PipelineSettings& settings : settingsOverTime(pipeline))
            values.insert(findSetting<PipelineSettings>(name)->get(settings));
        return values;
    };
    const auto same = [&](std::string_view name) { return valuesOf(a, name) == valuesOf(b, name); };
    return same("where") && same("select") && same("figure") && same("having") && same("not-before") &&
           same("watermarks") && a.window.isSession() == b.window.isSession() && same("dedupe");
}

SourceSettings withGuessesFixed(SourceSettings source, const EventLog& log) {
    for (const ColumnRole& role : log.report.roles) {
        // The key is guessed for sessions alone, so fixing it would change a scenario's other pipelines.
        // A change log's key stays open too, so that it is checked again when the log has grown.
        const bool ofRecord = role.setting == "record" || (role.setting == "id" && log.idColumns == log.recordColumns);
        if (role.guessed && role.setting != "key" && !ofRecord)
            findSetting<SourceSettings>(role.setting)->set(source, {role.column});
    }
    return source;
}

} // namespace tideline
