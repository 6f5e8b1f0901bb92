#include "core/source/table/condition_binding.h"

#include "core/base/error_context.h"
#include "core/base/text.h"
#include "core/language/evaluator.h"
#include "core/source/table/declared_columns.h"

#include <fmt/format.h>

#include <algorithm>

namespace tideline {
namespace {

Syntax callOf(std::string function, std::vector<Syntax> arguments) {
    return {Syntax::Kind::Call, std::move(function), std::move(arguments)};
}

bool isOrdering(const Syntax& test) {
    return test.is(Syntax::Kind::Compare) && test.text != "=" && test.text != "<>";
}

std::string signsIn(std::string name) {
    std::erase_if(name, [](char c) { return !contains("+-*/%^|!~", {&c, 1}); });
    return name;
}

/// As in user-id.
bool hasOnlyHyphens(const std::string& name) {
    return signsIn(name).find_first_not_of('-') == std::string::npos &&
           std::ranges::all_of(splitTrimmed(name, '-'), [](const std::string& word) { return !word.empty(); });
}

class NoLeaves : public Leaves {
    std::optional<Decimal> number(std::size_t /*leaf*/) override { return std::nullopt; }
};

class ExpressionBinder {
    using Kind = Syntax::Kind;

public:
    ExpressionBinder(const std::string& text, const ColumnSet& columns) : text_(text), columns_(columns) {
        const std::string lower = lowered(text);
        const auto offer = [&](const std::string& name) {
            if (contains(lower, lowered(name)))
                exactNames_.push_back(name);
        };
        for (const std::string& column : columns.sample().columns) {
            offer(column);
            if (const std::string last = column.substr(column.rfind('.') + 1); last != column && !allDigits(last))
                offer(last);
        }
    }

    Syntax bind(ValueType type) {
        Syntax tree = read(type);
        settle(tree, type);
        return tree;
    }

private:
    std::optional<std::string> columnOf(const std::string& name) const {
        return columns_.find(fieldNamed(name, columns_.sample(), columns_.source()));
    }

    /// For a word that is more likely no column, since looking further down would read the whole log.
    bool isInSample(const std::string& name) const {
        const std::string loose = looseName(name);
        return std::ranges::any_of(columns_.sample().columns, [&](const std::string& column) {
            return looseName(column) == loose || column.ends_with("." + name);
        });
    }

    bool hasColumnsOf(const Syntax& tree) const {
        return std::ranges::all_of(tree.names(),
                                   [this](const std::string& name) { return columnOf(name).has_value(); });
    }

    std::optional<Syntax> attempt(const std::string& text, ValueType type, const KnownNames& names) {
        try {
            return parseExpression(text, type, names);
        } catch (const Error& error) {
            fault_ = fault_.empty() ? error.what() : fault_;
            return std::nullopt;
        }
    }

    /// Names are forgiven their spelling, but never an operator. A hyphen counts as none between words that are no
    /// columns, or anywhere between words if no number is wanted.
    bool keepsItsSigns(const std::string& name, ValueType type) const {
        const std::optional<std::string> column = columnOf(name);
        const bool wantsNumber = type == ValueType::Number || text_.find_first_of("<>") != std::string::npos;
        const auto isOperand = [&](const std::string& word) {
            return parseDecimal(word) || (wantsNumber && isInSample(word));
        };
        return column && (signsIn(name).empty() || signsIn(name) == signsIn(*column) ||
                          (hasOnlyHyphens(name) && std::ranges::none_of(splitTrimmed(name, '-'), isOperand)));
    }

    Syntax read(ValueType type) {
        Syntax whole{Kind::Name, text_};
        if (type != ValueType::Test && std::ranges::count(exactNames_, lowered(text_), lowered) > 0)
            return whole;
        const std::optional<Syntax> exact = attempt(text_, type, {exactNames_});
        if (exact && hasColumnsOf(*exact))
            return *exact;
        const std::optional<Syntax> loose = type == ValueType::Test ? attempt(text_, type, {.anyText = true}) : whole;
        if (loose && std::ranges::all_of(loose->names(), [&](const auto& name) { return keepsItsSigns(name, type); }))
            return *loose;
        if (exact)
            return *exact;
        if (loose && signsIn(absl::StrJoin(loose->names(), "")).empty())
            return *loose;
        throw Error(inQuotes(text_) +
                    (type == ValueType::Test ? " is not a condition: " : " is neither a column nor arithmetic: ") +
                    fault_);
    }

    /// If most of the column's first cells are numbers, a reader that has seen them.
    std::optional<NumberReader> numbersIn(const std::string& name) const {
        const std::optional<ColumnType> type = declaredType(name, columns_.source());
        const std::optional<std::string> column = columnOf(name);
        if (!column || (type && (type->kind == ColumnType::Kind::Text || type->kind == ColumnType::Kind::Time)))
            return std::nullopt;
        NumberReader reader = columns_.numberReader(*column);
        std::size_t filled = 0;
        std::size_t others = 0;
        for (std::size_t file = 0; file < columns_.files() && filled == 0; ++file) {
            columns_.cellsOf({*column})(file, [&](std::string_view cell) {
                try {
                    filled += isMissing(trimmed(cell)) ? 0 : 1;
                    reader.read(cell, file);
                } catch (const BadCell&) { // only the share of such cells matters here
                    ++others;
                } catch (const Error&) { // its decimal mark is in doubt, which reading the log will report
                    return false;
                }
                return filled < sampleRows;
            });
        }
        return type || others * 2 < filled ? std::optional(std::move(reader)) : std::nullopt;
    }

    /// By the first cell that is filled.
    bool holdsWrittenTimes(const Syntax& node) const {
        const TableSample& sample = columns_.sample();
        const auto column =
            node.is(Kind::Name) ? std::ranges::find(sample.columns, columnOf(node.text)) : sample.columns.end();
        const auto place = static_cast<std::size_t>(column - sample.columns.begin());
        for (std::size_t row = 0; column != sample.columns.end() && row < sample.rows.size(); ++row) {
            if (const std::string_view cell = trimmed(sample.rows[row][place]); !isMissing(cell))
                return !parseDecimal(cell) && parseTimestamp(cell);
        }
        return false;
    }

    /// 1.500 is one and a half to the language, and may be fifteen hundred to the log.
    void refuseDoubtfulPoint(const std::string& column, const std::string& value, Decimal plain) const {
        std::optional<NumberReader> numbers =
            plain.scale == 3 && !declaredType(column, columns_.source()) ? numbersIn(column) : std::nullopt;
        try {
            if (numbers && numbers->read(value) != plain)
                throw Error(fmt::format("{} has a decimal comma, so {} is in doubt; write {} or {}0", printable(column),
                                        inQuotes(value), toString(Decimal{plain.units}), value));
        } catch (const BadCell&) { // 0.500 is no number with a decimal comma, so it can only be a half
        }
    }

    void readValue(const Syntax& test, Syntax& value) {
        const Syntax& column = test.parts.front();
        if (const std::optional<Decimal> plain = parseDecimal(value.text)) {
            refuseDoubtfulPoint(column.text, value.text, *plain);
            return;
        }
        if (value.text.empty() || (isOrdering(test) && parseTimestamp(value.text)))
            return;
        std::optional<Syntax> worked =
            value.is(Kind::Bare) ? attempt(value.text, ValueType::Cell, {exactNames_}) : std::nullopt;
        if (worked && (worked->parts.empty() && !worked->is(Kind::Name) && !worked->is(Kind::Number)))
            worked.reset();
        if (worked && !std::ranges::all_of(worked->names(), [this](const std::string& name) {
                return !name.starts_with('$') && isInSample(name);
            }))
            worked.reset();
        if (!worked && !isOrdering(test) && std::ranges::any_of(value.text, absl::ascii_isalpha))
            return;
        std::optional<NumberReader> numbers = numbersIn(column.text);
        if (worked && !worked->names().empty()) {
            if (numbers || contains(value.text, "(") || (isOrdering(test) && holdsWrittenTimes(column)))
                value = *worked;
        } else if (numbers) {
            readNumber(test, value, worked, *numbers);
        } else if (isOrdering(test) && !allDigits(value.text.substr(0, 4)) && holdsWrittenTimes(column)) {
            throw Error(fmt::format("{} holds times, and {} is not one; write it like 2026-06-02T09:00:00Z",
                                    printable(column.text), inQuotes(value.text)));
        }
    }

    static void readNumber(const Syntax& test, Syntax& value, const std::optional<Syntax>& worked,
                           NumberReader& reader) {
        std::optional<Decimal> number;
        try {
            NoLeaves none;
            number = worked ? Evaluator(*worked, {}).number(none) : reader.read(value.text);
        } catch (const BadCell&) { // a column of numbers may hold a word too, which can be equal but has no order
        }
        if (number)
            value = {Kind::Number, toString(*number)};
        else if (isOrdering(test))
            throw Error(fmt::format("{} holds numbers, and {} is not one of them, nor a column or arithmetic; write it "
                                    "like 1000 or 12.5",
                                    printable(test.parts.front().text), inQuotes(value.text)));
    }

    /// Two cells are ordered as the numbers or times that their columns hold.
    void orderCells(Syntax& test) const {
        const auto isNumber = [this](const Syntax& side) { return side.is(Kind::Name) && numbersIn(side.text); };
        const bool times =
            std::ranges::any_of(test.parts, [this](const Syntax& side) { return holdsWrittenTimes(side); });
        if (!times && std::ranges::none_of(test.parts, isNumber))
            return;
        for (Syntax& side : test.parts)
            side = callOf(times ? "EPOCH" : "NUMBER", {side});
    }

    void applyType(Syntax& name, ValueType wanted) const {
        const std::optional<ColumnType> type = declaredType(name.text, columns_.source());
        name.text = fieldNamed(name.text, columns_.sample(), columns_.source());
        if (!type)
            return;
        if (type->forgives)
            name = callOf("TRY_NUMBER", {name});
        if (type->kind == ColumnType::Kind::Text && wanted != ValueType::Number)
            name = callOf(type->keepsEmpty ? "VERBATIM" : "TEXT", {name});
        else if (type->kind == ColumnType::Kind::Integer)
            name = callOf("TRUNC", {name});
        else if (type->kind == ColumnType::Kind::Decimal)
            name = callOf("ROUND", {name, {Kind::Number, std::to_string(type->places)}});
        else if (type->kind == ColumnType::Kind::Number)
            name = callOf("NUMBER", {name});
    }

    void settleClause(Syntax& test) const {
        const std::optional<ColumnType> type = declaredType(test.parts.front().text, columns_.source());
        const bool isText = type && type->kind == ColumnType::Kind::Text;
        const bool fitsType = std::all_of(test.parts.begin() + 1, test.parts.end(), [isText](const Syntax& value) {
            return isText ? !value.text.empty() : parseDecimal(value.text).has_value();
        });
        // Words are equal or not whatever the type, and a clause is faster.
        const bool equalsWords = isText && test.parts.size() > 1 && !isOrdering(test) &&
                                 std::none_of(test.parts.begin() + 1, test.parts.end(),
                                              [](const Syntax& value) { return parseDecimal(value.text).has_value(); });
        if (fitsType && !equalsWords)
            applyType(test.parts.front(), ValueType::Cell);
        else
            leaveUntyped(test.parts.front());
        // As a clause it would have kept the empty cells.
        if (test.text == "<>" && !test.isClause()) {
            test.text = "=";
            test = {Kind::Not, "", {test}};
        }
    }

    void leaveUntyped(Syntax& name) const { name.text = fieldNamed(name.text, columns_.sample(), columns_.source()); }

    void settle(Syntax& node, ValueType wanted) {
        for (std::size_t i = 1; node.isClause() && i < node.parts.size(); ++i)
            readValue(node, node.parts[i]);
        if (node.isClause()) {
            settleClause(node);
            return;
        }
        if (node.is(Kind::Name)) {
            applyType(node, wanted);
            return;
        }
        if ((node.isCall("EPOCH") || node.isCall("VERBATIM") || node.isCall("TRY_NUMBER")) &&
            node.parts.front().is(Kind::Name)) {
            leaveUntyped(node.parts.front());
            return;
        }
        const bool isChoice = node.is(Kind::Case) || node.isCall("COALESCE");
        for (std::size_t i = 0; i < node.parts.size(); ++i) {
            const ValueType own = node.is(Kind::Arithmetic) ? ValueType::Number : ValueType::Cell;
            settle(node.parts[i],
                   isChoice ? wanted : (node.is(Kind::Call) ? findFunction(node.text)->parameter(i) : own));
        }
        if (isOrdering(node) && comparedAs(node) == ValueType::Cell)
            orderCells(node);
    }

    const std::string& text_;
    const ColumnSet& columns_;
    std::vector<std::string> exactNames_;
    /// Why the text could not be read with exact names.
    std::string fault_;
};

} // namespace

Syntax bindExpression(const std::string& text, ValueType type, std::string_view setting, const ColumnSet& columns) {
    if (text.empty())
        return {Syntax::Kind::And};
    return inContext("--" + std::string(setting), [&] { return ExpressionBinder(text, columns).bind(type); });
}

} // namespace tideline
