#pragma once

#include "core/language/evaluator.h"
#include "core/settings/condition.h"
#include "core/source/table/column_set.h"

namespace tideline {

/// Tests records against a condition, or works out their arithmetic. A value that is a number or a time is compared as
/// one; any other, as bytes. An empty cell is neither below nor above anything.
class ConditionMatcher {
public:
    ConditionMatcher(const std::string& expression, ValueType type, std::string_view setting, ColumnSet& columns);
    ConditionMatcher(const Condition& condition, std::string_view setting, ColumnSet& columns)
        : ConditionMatcher(condition.text, ValueType::Test, setting, columns) {}

    /// Throws BadCell when a cell cannot be ordered against its value.
    bool matches(const Record& record) { return !hasClauses_ || root_.holds(cells_.of(record)); }
    /// Nothing where a cell is empty, or no case applies. Throws BadCell.
    std::optional<Decimal> value(const Record& record) {
        if (!isColumn())
            return root_.number(cells_.of(record));
        return cells_.tests.front().numberReader.read(record.cells[cells_.tests.front().cell], record.file);
    }
    /// Where isColumn(), the values of the first rows. Gives how many it has read before a bad cell.
    std::size_t values(const PlainRows& rows, std::span<std::optional<Decimal>> values) {
        Test& column = cells_.tests.front();
        return column.numberReader.readColumn(std::span(rows.cells[column.cell]).first(values.size()), rows.file,
                                              values);
    }
    std::optional<std::string> text(const Record& record) { return root_.text(cells_.of(record)); }
    /// What a distinct count tells apart. It is empty for null alone, and lasts until the next call. Throws BadCell.
    std::string_view identity(const Record& record);

    /// A number that is one column's, with no arithmetic.
    bool isColumn() const { return root_.isLeaf(); }
    bool hasClauses() const { return hasClauses_; }
    std::vector<std::size_t> cells() const;
    bool rounded() const;
    bool sawDecimalComma() const;
    std::size_t formatDecisionCount() const;

private:
    /// A column, or one that is held against values.
    struct Test {
        /// Empty for `in`.
        std::string sign;
        std::vector<std::string> values;
        std::size_t cell = 0;
        std::vector<Decimal> numbers;
        std::vector<Instant> times;
        NumberReader numberReader;
        TimeReader timeReader;

        bool orders() const { return !sign.empty() && sign != "=" && sign != "<>"; }
        bool equalsAny(std::string_view text, std::size_t file);
        std::optional<std::strong_ordering> order(std::string_view text, std::size_t file);
    };

    class Cells : public Leaves {
    public:
        Cells& of(const Record& record) {
            record_ = &record;
            return *this;
        }
        std::size_t add(const Syntax& leaf, std::string_view setting, ColumnSet& columns);
        std::optional<Decimal> number(std::size_t leaf) override;
        bool holds(std::size_t clause) override;
        std::optional<std::string_view> text(std::size_t leaf, bool verbatim) override;
        std::optional<Decimal> numberIfAny(std::size_t leaf) override;
        std::optional<Decimal> secondsSinceEpoch(std::size_t leaf) override;
        std::optional<Decimal> secondsOfTime(const std::string& time) override;

        std::vector<Test> tests;

    private:
        std::string_view cellOf(std::size_t leaf) const { return record_->cells[tests[leaf].cell]; }

        const Record* record_ = nullptr;
        Zone zone_;
    };

    Cells cells_;
    Evaluator root_;
    bool hasClauses_;
    std::string identity_;
};

} // namespace tideline
