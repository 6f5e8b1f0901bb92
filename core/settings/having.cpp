#include "core/settings/having.h"

#include "core/base/decimal.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/settings/deploys.h"

#include <algorithm>

namespace tideline {
namespace {

/// Each word with the bracket after it, such as sum(amount), that is an aggregate.
std::vector<std::string> bareAggregatesIn(const std::string& text) {
    std::vector<std::string> found;
    const std::string lower = lowered(text);
    for (const std::string opening : {"count(", "sum(", "distinct(", "min(", "max(", "mean(", "avg("}) {
        for (std::size_t at = 0; (at = lower.find(opening, at)) != std::string::npos;) {
            const std::size_t start = at;
            at += opening.size();
            for (int depth = 1; depth > 0 && at < text.size(); ++at)
                depth += static_cast<int>(text[at] == '(') - static_cast<int>(text[at] == ')');
            found.push_back(text.substr(start, at - start));
        }
    }
    return found;
}

/// An aggregate is a number, so a value is one too, or more arithmetic.
void readValuesAsNumbers(Syntax& node, const KnownNames& names) {
    if (node.is(Syntax::Kind::Bare))
        node = parseExpression(node.text, ValueType::Number, names);
    if (node.is(Syntax::Kind::Value) && !parseDecimal(node.text))
        throw Error(inQuotes(node.text) + " is not a number");
    for (Syntax& part : node.parts)
        readValuesAsNumbers(part, names);
    if (node.is(Syntax::Kind::Name))
        node = {Syntax::Kind::Call, "NUMBER", {node}};
}

} // namespace

Syntax parseHaving(const Condition& having) {
    const std::vector<std::string> aggregates = bareAggregatesIn(having.text);
    Syntax tree = parseExpression(having.text, ValueType::Test, {aggregates});
    readValuesAsNumbers(tree, {aggregates});
    return tree;
}

std::vector<FigureSpec> aggregatesIn(const Condition& having) {
    std::vector<FigureSpec> aggregates;
    try {
        for (const std::string& name : having.empty() ? std::vector<std::string>() : parseHaving(having).names()) {
            if (std::ranges::count(aggregates, name, &FigureSpec::name) == 0)
                aggregates.emplace_back(parseFigure("having=" + name)).name = name;
        }
        if (!aggregates.empty())
            validateFigures(aggregates);
    } catch (const Error& error) {
        throw Error(std::string("--having tests aggregates, as in count>1 and sum(amount)>=100: ") + error.what());
    }
    return aggregates;
}

std::vector<FigureSpec> figuresReadBy(const PipelineSettings& pipeline) {
    std::vector<FigureSpec> figures;
    for (const PipelineSettings& settings : settingsOverTime(pipeline)) {
        std::ranges::copy(settings.figures, std::back_inserter(figures));
        std::ranges::move(aggregatesIn(settings.having), std::back_inserter(figures));
    }
    return figures;
}

} // namespace tideline
