#pragma once

#include "core/settings/condition.h"
#include "core/sql/query_columns.h"

namespace tideline::sql {

/// A condition in SQL, with the meaning that ConditionMatcher gives it.
class QueryCondition {
public:
    /// Asks `columns` for what it needs, so it comes before the survey. The rest comes after.
    QueryCondition(const Condition& condition, QueryColumns& columns, const Zone& zone);

    bool empty() const { return tests_.empty(); }
    /// Never NULL.
    std::string holds(const Dialect& dialect) const;
    /// Each is false for a row that the condition makes unreadable.
    std::vector<std::string> readable(const Dialect& dialect) const;

private:
    struct Test {
        Clause clause;
        const QueryColumn* column = nullptr;
        std::vector<std::string> numbers;
        std::optional<Instant> time;

        std::string holds(const Dialect& dialect) const;
    };

    std::vector<Test> tests_;
};

/// Whether the column's cell gave `value` (its number or its time), or is missing.
std::string isReadable(const QueryColumn& column, const std::string& value, const Dialect& dialect);

} // namespace tideline::sql
