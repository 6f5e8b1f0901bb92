#include "core/source/load/change_history.h"

#include "core/base/enum_names.h"
#include "core/base/text.h"
#include "core/source/json/json_picker.h"
#include "core/source/load/repeated_ids.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/hash/hash.h>
#include <fmt/format.h>

#include <algorithm>

namespace tideline {
namespace {

/// Reads what each row of a change log does, and the cells that may say to which record.
class ChangeScanner {
public:
    ChangeScanner(const Table& table, const ChangeLog& log, const std::vector<std::string>& record)
        : table_(table), log_(log), record_(record) {
        std::vector<std::string> images{log.row, log.oldRow};
        for (const std::string& column : table.sample().columns) {
            if (log.isOfRow(column))
                rowColumns_.push_back(column);
            if (log.isOfRow(column) || column.starts_with(log.oldRow + "."))
                images.push_back(column);
        }
        for (const std::string& column : record.empty() ? keyLike(rowColumns_) : record)
            cellsOf(placesOf(column));
        operation_ = cellsOf({log.operation}).front();
        arrival_ = cellsOf({log.arrivalTime.empty() ? log.sourceTime : log.arrivalTime}).front();
        sourceTime_ = cellsOf({log.sourceTime}).front();
        tableCells_ = cellsOf(log.table);
        positionCells_ = cellsOf(log.position);
        imageCells_ = cellsOf(images);
        rowCells_ = cellsOf(rowColumns_);
        rowCells_.push_back(imageCells_.front());
        if (!log.kafkaKey.empty())
            kafkaKey_ = cellsOf({log.kafkaKey}).front();
    }

    void scan(std::size_t maxRows, const Progress& progress) {
        std::size_t rows = 0;
        table_.scan(columns_, progress, [&](SourceOffset sourceOffset, const Record& record) {
            if (record.problem.empty() || record.text == "null")
                take(sourceOffset, record);
            return ++rows < maxRows;
        });
        for (ChangedTable& table : tables) {
            // A dump may list partitions one by one, or the newest first. Faults move arrivals, but not what happened.
            if (!log_.arrivalTime.empty() && !table_.overlay())
                std::ranges::stable_sort(table.changes, {},
                                         [this](std::uint32_t index) { return identities_[index].arrival; });
            findRedeliveries(table);
        }
    }

    std::vector<RowChange> changes;
    std::vector<ChangedTable> tables;

private:
    using Cells = std::vector<std::size_t>;
    struct Identity {
        std::int64_t arrival = 0;
        std::int64_t sourceTime = 0;
        /// A hash of all but the arrival.
        std::uint64_t fingerprint = 0;
    };
    /// For each column of a table, the three of placesOf().
    struct KeyPlaces {
        std::vector<std::string> columns;
        /// Empty if the table first occurs below the sample, so that the scan lacks some of them.
        Cells cells;
        bool chosen = false;
    };

    void findRedeliveries(const ChangedTable& table) {
        absl::flat_hash_set<std::uint64_t> seen;
        std::int64_t newest = 0;
        for (const std::uint32_t index : table.changes) {
            RowChange& change = changes[index];
            const Identity& identity = identities_[index];
            change.repeats = !seen.insert(identity.fingerprint).second;
            // Without a position, a row may have been changed to and fro within one tick of the database's clock.
            change.redelivered = change.repeats && (change.position != 0 || change.kind == ChangeKind::Read ||
                                                    identity.sourceTime < newest);
            newest = std::max(newest, identity.sourceTime);
        }
    }

    Cells cellsOf(const std::vector<std::string>& columns) {
        Cells cells;
        for (const std::string& column : columns) {
            cells.push_back(static_cast<std::size_t>(std::ranges::find(columns_, column) - columns_.begin()));
            if (cells.back() == columns_.size())
                columns_.push_back(column);
        }
        return cells;
    }

    /// Its value, its old value, and its value in the Kafka key, which is all that some deletions have.
    std::vector<std::string> placesOf(const std::string& column) const {
        const bool inKey = log_.isOfRow(column) && !log_.kafkaKey.empty() && !record_.empty();
        return {column, log_.before(column), inKey ? log_.kafkaKey + column.substr(log_.row.size()) : column};
    }

    std::vector<std::string> keyLike(std::vector<std::string> columns) const {
        std::erase_if(columns, [this](const std::string& column) {
            const std::string field = column.substr(log_.row.size() + 1);
            return !namedLikeKey(field) || (contains(field, ".") && !field.starts_with("_id."));
        });
        return columns;
    }

    static std::uint64_t hashOf(const Record& record, const Cells& cells) {
        std::uint64_t hash = 0;
        for (const std::size_t cell : cells) {
            if (!record.cells[cell].empty())
                hash = absl::HashOf(hash, cell, hashOfId(record.cells[cell]));
        }
        return hash;
    }

    void take(SourceOffset sourceOffset, const Record& record) {
        RowChange& change =
            changes.emplace_back(RowChange{sourceOffset, record.line, log_.kindOf(record.cells[operation_])});
        change.values = hashOf(record, rowCells_);
        change.position = hashOf(record, positionCells_);
        const std::uint64_t images = hashOf(record, imageCells_);
        if (change.kind == ChangeKind::Unknown && (images == 0 || record.cells[imageCells_.front()] == "{}"))
            change.kind = ChangeKind::NoRow;
        const auto epochIn = [&record](std::size_t cell, std::int64_t otherwise) {
            return static_cast<std::int64_t>(parseDecimal(record.cells[cell]).value_or(Decimal{otherwise}).units);
        };
        const std::string_view kafkaKey = log_.kafkaKey.empty() ? "" : record.cells[kafkaKey_];
        const std::int64_t sourceTime = epochIn(sourceTime_, 0);
        identities_.push_back({epochIn(arrival_, identities_.empty() ? 0 : identities_.back().arrival), sourceTime,
                               absl::HashOf(change.kind, images, change.position, sourceTime, hashOfId(kafkaKey))});
        if (change.kind >= ChangeKind::NoRow)
            return;
        change.incomplete =
            std::ranges::any_of(unchangedMarks, [&](std::string_view mark) { return contains(record.text, mark); });
        change.table = tableNumbers_.try_emplace(hashOf(record, tableCells_), tables.size()).first->second;
        tables.resize(tableNumbers_.size());
        places_.resize(tableNumbers_.size());
        tables[change.table].changes.push_back(static_cast<std::uint32_t>(changes.size() - 1));
        if (change.kind == ChangeKind::Truncate)
            return;
        if (!std::exchange(places_[change.table].chosen, true))
            chooseColumns(change, record, kafkaKey);
        takeKeyCells(change, record);
    }

    /// The columns of the row in `change`, since tables differ.
    std::vector<std::string> fieldsOf(const RowChange& change, const Record& record) const {
        JsonPaths paths;
        for (const std::size_t image : {imageCells_[0], imageCells_[1]}) {
            if (record.cells[image].starts_with('{'))
                paths.addFrom(record.cells[image], log_.row);
        }
        // A deletion may have its key alone.
        return paths.all().empty() || (!change.addsRow() && tables.size() == 1 && !rowColumns_.empty()) ? rowColumns_
                                                                                                        : paths.all();
    }

    std::vector<std::string> declaredKey(const RowChange& change) const {
        std::vector<std::string> columns;
        for (std::size_t i = 0; !log_.keyNames.empty(); ++i) {
            const std::string name = table_.cell(change.sourceOffset, fmt::format("{}.{}", log_.keyNames, i));
            constexpr std::size_t longestKey = 32;
            if (name.empty() || i == longestKey)
                break;
            columns.push_back(log_.row + "." + name);
        }
        return columns;
    }

    void chooseColumns(const RowChange& change, const Record& record, std::string_view kafkaKey) {
        ChangedTable& table = tables[change.table];
        table.columns = record_.empty() ? declaredKey(change) : record_;
        table.certain = !table.columns.empty();
        if (!table.certain) {
            table.columns = keyLike(fieldsOf(change, record));
            // A key of another form was put there by something else, and is only one more guess.
            table.firstIsKafkaKey = kafkaKey.starts_with('{') || kafkaKey.starts_with("Struct{");
            if (!kafkaKey.empty())
                table.columns.insert(table.firstIsKafkaKey ? table.columns.begin() : table.columns.end(),
                                     log_.kafkaKey);
        }
        KeyPlaces& places = places_[change.table];
        for (const std::string& column : table.columns)
            std::ranges::copy(placesOf(column), std::back_inserter(places.columns));
        if (std::ranges::all_of(places.columns,
                                [this](const std::string& column) { return std::ranges::count(columns_, column) > 0; }))
            places.cells = cellsOf(places.columns);
    }

    void takeKeyCells(RowChange& change, const Record& record) {
        const KeyPlaces& places = places_[change.table];
        const std::vector<std::string> fetched = places.cells.size() == places.columns.size()
                                                     ? std::vector<std::string>()
                                                     : table_.cells(change.sourceOffset, places.columns);
        const auto number = [&](std::size_t place) {
            const std::string_view cell = fetched.empty() ? record.cells[places.cells[place]] : fetched[place];
            return numbers_.try_emplace(abslView(cell), numbers_.size()).first->second;
        };
        std::vector<std::uint32_t>& cells = tables[change.table].cells;
        change.firstCell = cells.size();
        for (std::size_t place = 0; place < places.columns.size(); place += 3) {
            const std::uint32_t value = number(place);
            cells.push_back(value == 0 ? number(place + 2) : value);
            cells.push_back(places.columns[place] == places.columns[place + 1] ? 0 : number(place + 1));
        }
    }

    const Table& table_;
    const ChangeLog& log_;
    const std::vector<std::string>& record_;
    std::vector<std::string> rowColumns_;

    std::vector<std::string> columns_;
    std::size_t operation_ = 0;
    std::size_t arrival_ = 0;
    std::size_t sourceTime_ = 0;
    std::size_t kafkaKey_ = 0;
    Cells tableCells_;
    Cells positionCells_;
    /// The row and the old row come first, each as a whole.
    Cells imageCells_;
    Cells rowCells_;

    /// For each change.
    std::vector<Identity> identities_;
    absl::flat_hash_map<std::uint64_t, std::uint32_t> tableNumbers_;
    std::vector<KeyPlaces> places_;
    absl::flat_hash_map<std::string, std::uint32_t> numbers_{{"", 0}, {"0", zeroCell}};
};

} // namespace

ChangeHistory::ChangeHistory(const Table& table, ChangeLog changeLog, const std::vector<std::string>& record,
                             std::size_t maxRows, const Progress& progress)
    : table_(table), changeLog_(std::move(changeLog)) {
    ChangeScanner scanner(table, changeLog_, record);
    scanner.scan(maxRows, progress);
    changes_ = std::move(scanner.changes);
    tables_ = std::move(scanner.tables);
    for (ChangedTable& each : tables_) {
        progress.report("Finding the keys", keys_.size(), tables_.size());
        keys_.push_back(linkChanges(each, changes_));
        each.cells = std::vector<std::uint32_t>();
    }
}

std::vector<std::string> ChangeHistory::keyColumns() const {
    std::vector<std::string> columns;
    for (const TableKey& key : keys_)
        std::ranges::copy_if(key.columns, std::back_inserter(columns), [&](const std::string& column) {
            return key.fault.empty() && std::ranges::count(columns, column) == 0;
        });
    return columns.empty() ? std::vector{changeLog_.row} : columns;
}

const RowChange* ChangeHistory::changeAt(SourceOffset sourceOffset) const {
    const auto found = std::ranges::lower_bound(changes_, sourceOffset, {}, &RowChange::sourceOffset);
    return found != changes_.end() && found->sourceOffset == sourceOffset ? &*found : nullptr;
}

std::vector<std::uint32_t> ChangeHistory::recordsEndedBy(const RowChange& truncation) const {
    std::vector<std::uint32_t> records;
    for (const auto& [by, standing] : std::ranges::equal_range(keys_[truncation.table].truncated, truncation.record, {},
                                                               &std::pair<std::uint32_t, std::uint32_t>::first))
        records.push_back(changes_[standing].record);
    return records;
}

void ChangeHistory::requireKey(const RowChange& change) const {
    const TableKey& key = keys_[change.table];
    if (key.fault.empty())
        return;
    const RowChange& faulty = changes_[key.faultyChange];
    std::vector<std::string> columns;
    std::ranges::copy_if(table_.sample().columns, std::back_inserter(columns),
                         [this](const std::string& column) { return changeLog_.isOfRow(column); });
    throw Error(fmt::format(
        "this {} change log does not show which row line {} changes, since {}; name each column of the "
        "table's primary key with --record, or give --record none to count every row: {}",
        nameOf(changeLog_.format), table_.lineName(faulty.sourceOffset, faulty.line), key.fault, listed(columns, 20)));
}

void ChangeHistory::findUnchangedValues(const std::vector<std::string>& columns, const Progress& progress) {
    completedColumns_ = columns;
    // The placeholder stands for a whole field, also when a path leads into it.
    std::vector<std::string> fields;
    fields.reserve(columns.size());
    for (const std::string& column : columns)
        fields.push_back(changeLog_.isOfRow(column) ? column.substr(0, column.find('.', changeLog_.row.size() + 1))
                                                    : changeLog_.operation);
    const auto valueBefore = [&](const RowChange& change, std::size_t i) -> std::shared_ptr<const std::string> {
        const std::vector<std::string> old =
            table_.cells(change.sourceOffset, {changeLog_.before(fields[i]), changeLog_.before(columns[i])});
        if (!old.front().empty() && !isUnchangedMark(old.front()))
            return std::make_shared<const std::string>(old.back());
        if (const auto known = unchanged_.find({change.previous, i}); known != unchanged_.end())
            return known->second;
        if (change.previous == RowChange::none || !changes_[change.previous].addsRow())
            return nullptr;
        return std::make_shared<const std::string>(table_.cell(changes_[change.previous].sourceOffset, columns[i]));
    };
    for (const ChangedTable& table : tables_) {
        for (const std::uint32_t index : table.changes) {
            const RowChange& change = changes_[index];
            if (!change.incomplete || !change.addsRow())
                continue;
            progress.report("Finding unchanged values", index, changes_.size());
            const std::vector<std::string> cells = table_.cells(change.sourceOffset, fields);
            for (std::size_t i = 0; i < cells.size(); ++i) {
                if (isUnchangedMark(cells[i]))
                    unchanged_[{index, i}] = valueBefore(change, i);
            }
        }
    }
}

std::optional<std::string> ChangeHistory::complete(const RowChange& change,
                                                   std::vector<std::string_view>& cells) const {
    const auto index = static_cast<std::uint32_t>(&change - changes_.data());
    std::optional<std::string> unknown;
    for (auto each = unchanged_.lower_bound({index, 0}); each != unchanged_.end() && each->first.first == index;
         ++each) {
        cells[each->first.second] = each->second ? std::string_view(*each->second) : "";
        unknown = each->second ? unknown : completedColumns_[each->first.second];
    }
    return unknown;
}

} // namespace tideline
