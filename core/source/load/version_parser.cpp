#include "core/source/load/version_parser.h"

#include "core/base/text.h"
#include "core/settings/deploys.h"
#include "core/settings/having.h"
#include "core/source/load/repeated_ids.h"

#include <algorithm>

namespace tideline {

VersionParser::VersionParser(const PipelineSettings& pipeline, ColumnSet& columns, const ChangeHistory* changeHistory)
    : history(changeHistory), deleted_(columns.source().deleted, "deleted", columns),
      versionColumn_(columns.source().version) {
    if (history) {
        operationCell_ = columns.addAsIs(history->changeLog().operation);
    } else {
        for (const std::string& column : columns.source().record)
            recordCells_.push_back(columns.addAsIs(column));
    }
    if (!versionColumn_.empty()) {
        versionCell_ = columns.add(versionColumn_, "version");
        versionTimes_ = columns.timeReader(versionCell_);
    }
    const auto addCells = [&](const Condition& condition, std::string_view setting) {
        std::ranges::copy(ConditionMatcher(condition, setting, columns).cells(), std::back_inserter(conditionCells_));
    };
    addCells(pipeline.where, "where");
    for (const PipelineSettings& settings : settingsOverTime(pipeline))
        addCells(settings.select, "select");
    const std::vector<FigureSpec> figures = figuresReadBy(pipeline);
    forEachDefinition(figures, [&](const FigureSpec& figure) { addCells(figure.where, "figure"); });
}

const Record& VersionParser::completed(SourceOffset sourceOffset, const Record& record) {
    change_ = history ? history->changeAt(sourceOffset) : nullptr;
    unknownColumn_.reset();
    if (!change_ || !change_->incomplete)
        return record;
    completed_ = record;
    unknownColumn_ = history->complete(*change_, completed_.cells);
    return completed_;
}

void VersionParser::requireComplete() const {
    if (unknownColumn_ && !change_->redelivered)
        throw BadCell(*unknownColumn_, "", "is left out as unchanged, and no earlier version of the row is in the log");
}

void VersionParser::parse(const Record& record, bool passesWhere) {
    mark = {.deletes = deleted_.hasClauses() && deleted_.matches(record), .passesWhere = passesWhere};
    if (history) {
        const ChangeLog& log = history->changeLog();
        if (!change_ || change_->kind == ChangeKind::Unknown)
            throw BadCell(log.operation, record.cells[operationCell_],
                          "is not an operation of " + std::string(nameOf(log.format)));
        if (change_->addsRow() && change_->values == 0)
            throw BadCell(log.row, "", "is empty, so the change does not give its row");
        mark.recordHash = std::uint64_t{change_->record} + 1;
        mark.deletes = mark.deletes || !change_->addsRow();
        mark.redelivered = change_->redelivered;
    } else {
        parts_.clear();
        for (const std::size_t cell : recordCells_)
            parts_.push_back(record.cells[cell]);
        mark.recordHash = parts_.size() == 1 ? hashOfId(parts_.front()) : hashOfId(joinedId(parts_));
    }
    for (const std::size_t cell : conditionCells_)
        mark.conditionHash = 31 * mark.conditionHash + static_cast<std::uint32_t>(hashOfId(record.cells[cell]));
    if (versionTimes_)
        version = readVersion(record);
}

std::optional<Decimal> VersionParser::readVersion(const Record& record) {
    const std::string_view cell = trimmed(record.cells[versionCell_]);
    if (const std::optional<Decimal> number = parseDecimal(cell))
        return number;
    if (isMissing(cell) && !mark.deletes)
        throw BadCell(versionColumn_, "", "is empty");
    const std::optional<Instant> time = versionTimes_->readCertain(cell, record.file);
    return time ? std::optional(Decimal{time->time_since_epoch().count()}) : std::nullopt;
}

} // namespace tideline
