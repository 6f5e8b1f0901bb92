#include "core/source/log_reader.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/settings/setting_table.h"
#include "core/source/column_guess.h"
#include "core/source/figure_inputs.h"
#include "core/source/log_clocks.h"
#include "core/source/patch.h"
#include "core/source/repeated_ids.h"
#include "core/source/watermark_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace tideline {
namespace {

/// A file whose first rows all fail is not worth reading to its end.
constexpr std::size_t hopelessAfter = 100'000;
constexpr std::size_t bytesPerEvent = 100;

SourceSettings resolveAndGuess(const Table& table, SourceSettings source, bool guessKey, const Progress& progress) {
    for (const auto& setting : settingTable<SourceSettings>()) {
        if (setting.type != SettingType::Column)
            continue;
        SettingValue names = setting.get(source);
        for (std::string& name : names) {
            if (name != noColumn || !contains(setting.placeholder, noColumn))
                name = table.resolve(name, setting.name, progress);
        }
        setting.set(source, names);
    }
    source = guessColumns(table.sample(), std::move(source), guessKey);
    std::erase(source.keys, noColumn);
    if (source.id == noColumn)
        source.id.clear();
    return source;
}

/// Several key columns join as "a|b", escaped so that different parts never give the same key.
void appendKeyPart(std::string& key, std::string_view part) {
    for (const char c : part) {
        if (c == '|' || c == '\\')
            key += '\\';
        key += c;
    }
    key += '|';
}

class LogReader {
public:
    LogReader(const std::shared_ptr<const Table>& table, const SourceSettings& given, const PipelineSettings& pipeline,
              const Progress& progress)
        : table_(*table), given_(given), progress_(progress),
          source_(resolveAndGuess(*table, given, pipeline.window.isSession(), progress)),
          columns_(*table, source_, progress), clocks_(pipeline.notBefore, columns_),
          where_(pipeline.where, "where", columns_), figures_(pipeline, columns_) {
        log_.source = table;
        log_.idColumn = source_.id;
        log_.keyColumns = source_.keys;
        for (const std::string& key : source_.keys)
            keyCells_.push_back(columns_.add(key, "key"));
        if (!source_.id.empty())
            idCell_ = columns_.add(source_.id, "id");
        else if (pipeline.dedupe)
            throw Error("--dedupe needs an id column; name it with --id");
        if (!source_.partition.empty())
            partitionCell_ = columns_.add(source_.partition, "partition");
        if (!source_.rowNumber.empty())
            rowCell_ = columns_.add(source_.rowNumber, "row-number");
        if (!pipeline.watermarks.empty())
            log_.recordings[pipeline.watermarks] = readWatermarks(pipeline.watermarks, source_, progress);
    }

    EventLog read(std::size_t mostRows) {
        std::size_t rows = 0;
        table_.scan(columns_.names(), progress_, [&](Place place, const Record& record) {
            take(place, record);
            if (++rows % (1U << 20U) == 0)
                requireRoom(place);
            const bool hopeless = rows == hopelessAfter && log_.report.unreadable.size() == rows;
            return rows < mostRows && !hopeless;
        });
        refuseIfMostRowsFail(rows);
        clocks_.moveInto(log_);
        figures_.moveInto(log_);
        log_.keys = keys_.finish();
        log_.partitions = partitions_.finish();
        sortByArrival();
        refuseRowsOutOfOrder();
        log_.repeatedIds = findRepeatedIds(log_, idHashes_, progress_);
        describe(mostRows == std::numeric_limits<std::size_t>::max());
        return std::move(log_);
    }

private:
    void take(Place place, const Record& record) {
        std::string problem = record.problem;
        try {
            if (problem.empty() && parse(record))
                keep(place, record);
        } catch (const BadCell& cell) {
            problem = cell.what();
        } catch (const Error& error) {
            throw Error(fmt::format("line {}: {}", table_.lineName(place, record.line), error.what()));
        }
        if (problem.empty())
            return;
        const std::string line = table_.lineName(place, record.line);
        if (source_.strict)
            throw Error(fmt::format("line {}: {}", line, problem));
        log_.report.unreadable.push_back({line, problem, std::string(record.text)});
    }

    bool parse(const Record& record) {
        if (!where_.matches(record)) {
            ++log_.report.filteredOut;
            return false;
        }
        if (rowCell_ && parseRowNumber(record.cells[*rowCell_]).value_or(0) == 0)
            throw BadCell(source_.rowNumber, record.cells[*rowCell_], "is not a row's number");
        clocks_.parse(record);
        figures_.parse(record);
        return true;
    }

    void keep(Place place, const Record& record) {
        log_.place.values.push_back(place);
        log_.line.values.push_back(record.line);
        if (rowCell_)
            log_.originalRow.values.push_back(*parseRowNumber(record.cells[*rowCell_]));
        clocks_.keep();
        figures_.keep(record);
        keys_.append(keyOf(record));
        if (partitionCell_)
            partitions_.append(record.cells[*partitionCell_]);
        if (idCell_)
            idHashes_.values.push_back(hashOfId(record.cells[*idCell_]));
        paddedRows_ += record.padded ? 1 : 0;
    }

    std::string_view keyOf(const Record& record) {
        if (keyCells_.size() <= 1)
            return keyCells_.empty() ? "" : record.cells[keyCells_.front()];
        compositeKey_.clear();
        for (const std::size_t cell : keyCells_)
            appendKeyPart(compositeKey_, record.cells[cell]);
        compositeKey_.pop_back();
        return compositeKey_;
    }

    /// Projects the whole log from the part read so far, to refuse early what cannot fit.
    void requireRoom(Place place) const {
        const auto kept = static_cast<double>(log_.place.values.size());
        const auto expected = static_cast<std::size_t>(kept * static_cast<double>(table_.bytes()) /
                                                       static_cast<double>(static_cast<std::uint64_t>(place)));
        if (expected > limits::events)
            throw Error(fmt::format("the log has more than {} events, the limit", grouped(limits::events)));
        requireMemory((expected - log_.place.values.size() / 2) * bytesPerEvent,
                      "a log of about " + counted(expected, "event"));
    }

    void refuseIfMostRowsFail(std::size_t rows) const {
        const auto& unreadable = log_.report.unreadable;
        if (unreadable.size() * 2 <= rows - log_.report.filteredOut)
            return;
        const UnreadableRow& typical = unreadable[unreadable.size() / 2];
        const char* advice = "check that the flags name the right columns";
        if (contains(typical.reason, " cells where "))
            advice = "check --separator and --header";
        else if (contains(typical.reason, "JSON") || contains(typical.reason, "lost its"))
            advice = "export the file again";
        throw Error(fmt::format("{} of {} cannot be read. For example, line {}: {}; {}", grouped(unreadable.size()),
                                counted(rows, "row"), typical.line, typical.reason, advice));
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
        std::vector<std::uint32_t> order(arrival.size());
        std::iota(order.begin(), order.end(), 0U);
        std::ranges::stable_sort(order, {}, [&](std::uint32_t index) {
            return std::pair(arrival[index], numbers.empty() ? 0 : numbers[index]);
        });
        log_.originalRow.reorder(order);
        for (auto* times : {&log_.eventTime, &log_.arrivalTime, &log_.clientTime, &log_.notBefore})
            times->reorder(order);
        log_.place.reorder(order);
        log_.line.reorder(order);
        log_.keys.ids.reorder(order);
        log_.partitions.ids.reorder(order);
        idHashes_.reorder(order);
        for (auto& [name, column] : log_.numbers)
            column.reorder(order);
        for (auto& [name, column] : log_.texts)
            column.ids.reorder(order);
        for (auto& [name, column] : log_.matches)
            column.reorder(order);
    }

    void describeRoles() {
        std::vector<ColumnRole>& roles = log_.report.roles;
        if (!source_.id.empty())
            roles.push_back({"id", source_.id});
        for (const std::string& key : source_.keys)
            roles.push_back({"key", key});
        if (!source_.partition.empty())
            roles.push_back({"partition", source_.partition});
        for (ColumnRole& role : roles) {
            const auto* setting = findSetting<SourceSettings>(role.setting);
            role.guessed = setting && setting->get(given_).empty();
        }
    }

    void describe(bool whole) {
        describeRoles();
        ReadReport& report = log_.report;
        for (const InputText& file : table_.input().files)
            report.files.push_back({file.name, file.storedBytes, whole ? file.sha256.get() : ""});
        report.format = table_.format();
        report.columns = table_.sample().columns;
        report.timeColumns = timeColumns(table_.sample());
        const std::vector<std::string> notes = table_.notes();
        report.notes.insert(report.notes.begin(), notes.begin(), notes.end());
        if (paddedRows_ > 0)
            report.notes.push_back("Missing last cells count as empty in " + counted(paddedRows_, "short row") + ".");

        Instant newest = Instant::min();
        for (const Instant time : log_.eventTime.values) {
            report.outOfOrder += time < newest ? 1 : 0;
            newest = std::max(newest, time);
        }
        if (report.arrivalAssumed && given_.arrivalTime != noColumn) {
            report.arrivalImplausible = report.outOfOrder * 2 > log_.size();
            std::vector<std::string> others = report.timeColumns;
            std::erase(others, source_.eventTime);
            if (!others.empty())
                report.notes.push_back(
                    "Other columns hold times too, and --arrival-time can name one: " + listed(others, 5) + ".");
        }
    }

    const Table& table_;
    const SourceSettings& given_;
    const Progress& progress_;
    SourceSettings source_;
    ColumnSet columns_;
    LogClocks clocks_;
    ConditionMatcher where_;
    FigureInputs figures_;

    std::vector<std::size_t> keyCells_;
    std::optional<std::size_t> idCell_;
    std::optional<std::size_t> partitionCell_;
    std::optional<std::size_t> rowCell_;
    TextColumnBuilder keys_;
    TextColumnBuilder partitions_;
    PerRow<std::uint64_t> idHashes_;
    std::string compositeKey_;
    std::size_t paddedRows_ = 0;
    EventLog log_;
};

} // namespace

EventLog readLog(const SourceSettings& source, const PipelineSettings& pipeline, const Progress& progress) {
    return readTable(openTable(source, progress), source, pipeline, progress);
}

EventLog readTable(const std::shared_ptr<const Table>& table, const SourceSettings& source,
                   const PipelineSettings& pipeline, const Progress& progress, std::size_t mostRows) {
    // A preview shows the file as it is.
    if (source.altered() && mostRows == std::numeric_limits<std::size_t>::max())
        return readPatched(table, source, pipeline, progress);
    return LogReader(table, source, pipeline, progress).read(mostRows);
}

bool readsSameLog(const PipelineSettings& a, const PipelineSettings& b) {
    const auto same = [&](std::string_view name) {
        const auto* setting = findSetting<PipelineSettings>(name);
        return setting->get(a) == setting->get(b);
    };
    return same("where") && same("select") && same("figure") && same("not-before") && same("watermarks") &&
           a.window.isSession() == b.window.isSession() && a.dedupe.has_value() == b.dedupe.has_value();
}

SourceSettings withGuessesFixed(SourceSettings source, const EventLog& log) {
    for (const ColumnRole& role : log.report.roles) {
        // The key is guessed for sessions alone, so fixing it would change a scenario's other pipelines.
        if (role.guessed && role.setting != "key")
            findSetting<SourceSettings>(role.setting)->set(source, {role.column});
    }
    return source;
}

} // namespace tideline
