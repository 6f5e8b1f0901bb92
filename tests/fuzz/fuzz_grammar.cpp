#include "core/language/evaluator.h"
#include "core/query/flink_job.h"
#include "core/settings/having.h"
#include "tests/fuzz/checks.h"

namespace {

using namespace tideline;

/// Every third column is null.
class SomeRow : public Leaves {
    std::optional<Decimal> number(std::size_t leaf) override {
        return leaf % 3 == 2 ? std::nullopt : std::optional(Decimal{leaf % 3 == 0 ? -1205 : 3, leaf % 3 == 0 ? 2 : 0});
    }
    std::optional<std::string_view> text(std::size_t leaf, bool /*verbatim*/) override {
        return leaf % 3 == 2 ? std::nullopt : std::optional<std::string_view>(leaf % 3 == 0 ? " Größe,a_% " : "12");
    }
};

void evaluate(const Syntax& expression, ValueType type) {
    std::size_t leaves = 0;
    const Evaluator evaluator(expression, [&leaves](const Syntax&) { return leaves++; });
    SomeRow row;
    if (type == ValueType::Test)
        evaluator.holds(row);
    else if (type == ValueType::Number)
        evaluator.number(row);
    else
        evaluator.text(row);
}

void requireReadBack(const std::string& text) {
    const Syntax test = parseExpression(quotedName(text) + "=" + quotedTerm(text), ValueType::Test);
    require(test.isClause() && test.parts.front().text == text && test.parts.back().text == text);
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    const std::string text(data, size);
    if (text.find(';') != std::string::npos) {
        attempt([&text] {
            SourceSettings source;
            PipelineSettings pipeline;
            parseFlinkJob(text).applyTo(source, pipeline);
            aggregatesIn(pipeline.having);
        });
        return 0;
    }
    const std::vector<std::string> columns{"a-b", "not a", "Amount (EUR)", "2024", "end"};
    for (const ValueType type : {ValueType::Test, ValueType::Number, ValueType::Cell})
        attempt([&] { evaluate(parseExpression(text, type, {columns}), type); });
    attempt([&text] { parseCondition(text); });
    attempt([&text] { evaluate(parseHaving({text}), ValueType::Test); });
    requireReadBack(text.substr(0, 1000));
    return 0;
}
