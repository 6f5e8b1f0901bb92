#include "core/base/decimal.h"
#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/language/functions.h"
#include "core/language/grammar.h"

#include <algorithm>

namespace tideline {

namespace {

using Kind = Syntax::Kind;

/// Drops the quotes around each quoted piece, and undoubles those within.
std::string unquoted(std::string_view text) {
    std::string plain;
    char quote = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (quote == 0 && contains("'\"`", text.substr(i, 1)))
            quote = text[i];
        else if (text[i] != quote)
            plain += text[i];
        else if (i + 1 < text.size() && text[i + 1] == quote)
            plain += text[++i];
        else
            quote = 0;
    }
    return plain;
}

Syntax nodeLike(const Syntax& place, Kind kind, std::string text, std::vector<Syntax> parts) {
    return {kind, std::move(text), std::move(parts), place.begin, place.end};
}

bool isWordPart(char c) {
    return absl::ascii_isalnum(c) || c == '_' || !absl::ascii_isascii(c);
}

bool startsWithAny(std::string_view text, std::initializer_list<const char*> starts) {
    return std::ranges::any_of(starts,
                               [text](const char* start) { return absl::StartsWithIgnoreCase(abslView(text), start); });
}

bool startsComparison(std::string_view text) {
    return startsWithAny(text, {"=", "<", ">", "!=", " in (", " in("});
}

bool startsTestInWords(std::string_view text) {
    return startsWithAny(text, {" is null", " is not null", " not in (", " like ", " not like ", " between "});
}

/// The length of all that stands before a test, if its brackets close.
std::optional<std::size_t> lengthBeforeTest(std::string_view text, bool (*startsTest)(std::string_view)) {
    std::size_t length = 0;
    int depth = 0;
    for (; length < text.size() && depth >= 0 && !startsTest(text.substr(length)); ++length)
        depth += static_cast<int>(text[length] == '(') - static_cast<int>(text[length] == ')');
    return length > 0 && length < text.size() && depth == 0 ? std::optional(length) : std::nullopt;
}

std::string whyNotRead(std::string_view script, std::size_t at) {
    const std::string_view rest = script.substr(at);
    const std::string word = lowered({rest.begin(), std::ranges::find_if_not(rest, isWordPart)});
    const auto isOneOf = [&word](std::initializer_list<std::string_view> words) {
        return std::ranges::count(words, word) > 0;
    };
    if (isOneOf({"join", "inner", "left", "right", "full", "cross", "natural", "lateral"}))
        return "joins are not modelled";
    if (isOneOf({"match_recognize", "limit", "union", "intersect", "except", "over", "window", "distinct", "grouping",
                 "values", "similar", "load", "alter"}))
        return absl::AsciiStrToUpper(word) + " is not modelled here";
    if (const std::size_t hint = script.rfind("/*+", at);
        hint != std::string_view::npos && script.find("*/", hint) >= at)
        return "this hint is not modelled";
    return trimmed(rest).empty() ? "the script ends in the middle of a statement, a quote or a comment"
                                 : "this is outside the SQL that Tideline reads";
}

Syntax parseTyped(std::string_view text, const KnownNames& names, std::size_t depth);

/// Collects nodes as their rules succeed, and gives them their final shape.
class TreeBuilder {
public:
    /// `depth` is how many rules are under way in the text that this is part of.
    TreeBuilder(std::string_view source, const KnownNames& names, std::size_t depth)
        : source_(source), names_(names), depth_(depth) {
        if (source.size() > limits::scriptBytes)
            throw Error("it is longer than 256 KiB, the limit");
    }

    std::string_view source() const { return source_; }

    void enter(const char* at) {
        // About 20 rules lie between one bracket and the next.
        if (depth_ + marks_.size() > 24 * limits::nesting)
            refuseAt(source_, offsetOf(at), "it is nested too deeply");
        marks_.emplace_back(nodes_.size(), offsetOf(at));
    }

    void fail() {
        farthest_ = std::max(farthest_, marks_.back().second);
        nodes_.resize(marks_.back().first);
        marks_.pop_back();
    }

    void pass() { marks_.pop_back(); }

    std::optional<std::size_t> answer(grammar::Question question, std::string_view rest) const {
        switch (question) {
        case grammar::Question::IsEnclosed: return enclosures > 0 ? std::optional<std::size_t>(0) : std::nullopt;
        case grammar::Question::HasComments: return isScript ? std::optional<std::size_t>(0) : std::nullopt;
        case grammar::Question::FunctionName: {
            const std::string word(rest.begin(), std::ranges::find_if_not(rest, isWordPart));
            const bool calls = rest.substr(word.size()).starts_with('(') && findFunction(absl::AsciiStrToUpper(word));
            return calls ? std::optional(word.size()) : std::nullopt;
        }
        case grammar::Question::NameBeforeTest: return names_.anyText ? anyName(rest) : knownName(rest, true);
        case grammar::Question::NameWithSigns: break;
        }
        return knownName(rest, false);
    }

    void make(Kind kind, const char* end) {
        const auto [first, begin] = marks_.back();
        Syntax node{kind,
                    {},
                    {std::make_move_iterator(nodes_.begin() + static_cast<std::ptrdiff_t>(first)),
                     std::make_move_iterator(nodes_.end())},
                    begin,
                    offsetOf(end)};
        nodes_.resize(first);
        nodes_.push_back(shaped(std::move(node)));
        pass();
    }

    Syntax take() { return std::move(nodes_.back()); }

    /// The start of the word at which it got no further.
    std::size_t stuckAt() const {
        std::size_t at = farthest_;
        while (at > 0 && at < source_.size() && isWordPart(source_[at - 1]) && !contains("(),;", source_.substr(at, 1)))
            --at;
        return at;
    }

    /// The brackets and cases that are open.
    int enclosures = 0;
    /// Elsewhere `a--b` is arithmetic.
    bool isScript = false;

private:
    static std::optional<std::size_t> anyName(std::string_view rest) {
        if (rest.empty() || contains("'\"`", rest.substr(0, 1)))
            return std::nullopt;
        if (const std::optional<std::size_t> length = lengthBeforeTest(rest, startsComparison))
            return length;
        return contains(rest, "/") ? std::nullopt : lengthBeforeTest(rest, startsTestInWords);
    }

    /// The longest that `rest` starts with. Within arithmetic, only a name that nothing else could be is looked for.
    std::optional<std::size_t> knownName(std::string_view rest, bool beforeTest) const {
        std::optional<std::size_t> longest;
        for (const std::string& name : names_.columns) {
            if (name.size() <= longest.value_or(0) || !absl::StartsWithIgnoreCase(abslView(rest), name))
                continue;
            const std::string_view after = rest.substr(name.size());
            const bool isOdd = std::ranges::any_of(name, [](char c) { return !isWordPart(c) && c != '.'; });
            if (beforeTest ? startsComparison(after) || startsComparison(trimmed(after)) || startsTestInWords(after)
                           : isOdd && isWordPart(name.front()) && std::ranges::any_of(name, absl::ascii_isalpha) &&
                                 (after.empty() || !isWordPart(after.front())))
                longest = name.size();
        }
        return longest;
    }

    std::size_t offsetOf(const char* at) const { return static_cast<std::size_t>(at - source_.data()); }

    Syntax shaped(Syntax node) const {
        const std::string_view text = source_.substr(node.begin, node.end - node.begin);
        switch (node.kind) {
        case Kind::Name:
        case Kind::NameOrValue: node.text = unquoted(text); break;
        case Kind::Value: node.text = unquoted(trimmed(text)); break;
        case Kind::ExactName: return nodeLike(node, Kind::Name, std::string(trimmed(text)), {});
        case Kind::Number:
        case Kind::Bare:
        case Kind::Word: node.text = trimmed(text); break;
        case Kind::Fault: return {Kind::Fault, whyNotRead(source_, stuckAt()), {}, stuckAt()};
        case Kind::Call:
            node.text = absl::AsciiStrToUpper(node.parts.front().text);
            node.parts.erase(node.parts.begin());
            break;
        case Kind::Subscript:
        case Kind::And:
        case Kind::Or: return node.parts.size() == 1 ? std::move(node.parts.front()) : std::move(node);
        case Kind::Chain: return folded(std::move(node));
        case Kind::Predicate:
            return node.parts.size() == 1 ? std::move(node.parts.front()) : predicate(std::move(node));
        case Kind::Case: return withoutSubject(std::move(node));
        default: break;
        }
        return node;
    }

    /// From operands and operators in turn. A leading minus takes from zero.
    Syntax folded(Syntax chain) const {
        if (chain.parts.size() > 4 * limits::nesting)
            refuseAt(source_, chain.begin, "it has too many terms");
        if (chain.parts.size() % 2 == 0)
            chain.parts.insert(chain.parts.begin(), nodeLike(chain, Kind::Number, "0", {}));
        Syntax left = std::move(chain.parts.front());
        for (std::size_t i = 1; i < chain.parts.size(); i += 2) {
            const bool joins = chain.parts[i].text == "||";
            Syntax whole =
                nodeLike(chain, joins ? Kind::Call : Kind::Arithmetic, joins ? "CONCAT" : chain.parts[i].text, {});
            whole.parts.push_back(std::move(left));
            whole.parts.push_back(std::move(chain.parts[i + 1]));
            left = std::move(whole);
        }
        return left;
    }

    Syntax predicate(Syntax node) const {
        const Syntax& subject = node.parts.front();
        Syntax test = nodeLike(node, node.parts.back().kind, {}, std::move(node.parts.back().parts));
        const bool negated = node.find(Kind::Negation) ||
                             std::erase_if(test.parts, [](const Syntax& part) { return part.is(Kind::Negation); }) > 0;
        if (test.is(Kind::Compare)) {
            test.text = test.parts.front().text == "!="
                            ? "<>"
                            : test.parts.front().text.substr(test.parts.front().text == "==" ? 1 : 0);
            test.parts.erase(test.parts.begin());
        }
        // A bare word is a value for a column or for text, and more arithmetic for anything else.
        const bool isColumn = (subject.is(Kind::Name) || subject.is(Kind::NameOrValue)) && subject.begin == node.begin;
        for (Syntax& operand : test.parts) {
            if (!operand.is(Kind::Bare))
                continue;
            const bool isPlain = operand.text.find_first_of("(`") == std::string::npos;
            if (test.is(Kind::Like) || (typeOf(subject) == ValueType::Text && isPlain))
                operand.kind = Kind::Value;
            else if (operand.text.starts_with('`') || !(isColumn || (subject.is(Kind::Name) && isPlain)))
                operand = parseTyped(operand.text, names_, depth_ + marks_.size());
        }
        requireRoom(subject, test.is(Kind::Between) ? 2 : 1);
        if (test.is(Kind::Between))
            test = nodeLike(node, Kind::And, {},
                            {nodeLike(node, Kind::Compare, ">=", {subject, test.parts.front()}),
                             nodeLike(node, Kind::Compare, "<=", {subject, test.parts.back()})});
        else
            test.parts.insert(test.parts.begin(), subject);
        return negated ? nodeLike(node, Kind::Not, {}, {test}) : test;
    }

    /// `case x when 1 …` is `case when x = 1 …`.
    Syntax withoutSubject(Syntax node) const {
        if (!node.parts.front().is(Kind::Subject))
            return node;
        const Syntax subject = node.parts.front().parts.front();
        node.parts.erase(node.parts.begin());
        requireRoom(subject, node.parts.size() / 2);
        for (std::size_t i = 0; i + 1 < node.parts.size(); i += 2) {
            if (node.parts[i].is(Kind::NameOrValue))
                node.parts[i].kind = Kind::Value;
            node.parts[i] = nodeLike(node.parts[i], Kind::Compare, "=", {subject, node.parts[i]});
        }
        return node;
    }

    void requireRoom(const Syntax& repeated, std::size_t times) const {
        if (repeated.size() * times > limits::expressionParts)
            refuseAt(source_, repeated.begin, "the expression is too large");
    }

    std::string_view source_;
    const KnownNames& names_;
    std::size_t depth_;
    std::size_t farthest_ = 0;
    std::vector<Syntax> nodes_;
    /// For each rule under way, how many nodes there were and where it began.
    std::vector<std::pair<std::size_t, std::size_t>> marks_;
};

template <typename Rule>
struct BuildTree : tao::pegtl::normal<Rule> {
    static constexpr int enclosures = requires { Rule::encloses; } ? 1 : 0;

    template <typename Input>
    static void start(const Input& in, TreeBuilder& builder) {
        builder.enclosures += enclosures;
        builder.enter(in.current());
    }
    template <typename Input>
    static void failure(const Input& /*in*/, TreeBuilder& builder) {
        builder.enclosures -= enclosures;
        builder.fail();
    }
    template <typename Input>
    static void success(const Input& in, TreeBuilder& builder) {
        builder.enclosures -= enclosures;
        if constexpr (requires { Rule::kind; })
            builder.make(Rule::kind, in.current());
        else
            builder.pass();
    }
};

template <typename Rule>
std::optional<Syntax> parseWith(TreeBuilder& builder) {
    tao::pegtl::memory_input<tao::pegtl::tracking_mode::lazy> input(builder.source().data(), builder.source().size(),
                                                                    "");
    return tao::pegtl::parse<Rule, tao::pegtl::nothing, BuildTree>(input, builder) ? std::optional(builder.take())
                                                                                   : std::nullopt;
}

Syntax parseTyped(std::string_view text, const KnownNames& names, std::size_t depth) {
    TreeBuilder builder(text, names, depth);
    if (std::optional<Syntax> tree = parseWith<grammar::TypedText>(builder))
        return std::move(*tree);
    const std::string_view rest = text.substr(builder.stuckAt());
    throw Error(rest.empty() ? "a value, a quote or a closing bracket is missing at the end"
                             : "it cannot be read from " + inQuotes(rest) +
                                   " on; put a name or a value that holds signs in quotes");
}

void checkTypes(Syntax& node, ValueType wanted);

void checkComparison(Syntax& test) {
    for (Syntax& side : test.parts) {
        if (side.is(Kind::NameOrValue))
            side.kind = Kind::Name;
        checkTypes(side, ValueType::Cell);
    }
    if (test.is(Kind::Like) && !test.parts[1].isLiteral())
        throw Error("'like' needs a pattern");
    const bool orders = test.is(Kind::Compare) && test.text != "=" && test.text != "<>";
    if (orders && test.isClause() && test.parts.back().text.empty())
        throw Error("a value is missing");
    if (test.isClause() || test.is(Kind::Like) || comparedAs(test) != ValueType::Number)
        return;
    for (Syntax& side : test.parts) {
        if (side.isLiteral() && !parseDecimal(side.text))
            throw Error(inQuotes(side.text) + " is not a number");
    }
}

/// Also decides what text in single quotes is: a name where a number must stand, and else a value.
void checkTypes(Syntax& node, ValueType wanted) {
    if (node.is(Kind::NameOrValue))
        node.kind = wanted == ValueType::Number ? Kind::Name : Kind::Value;
    const bool isChoice = node.is(Kind::Case) || node.isCall("COALESCE");
    if ((wanted == ValueType::Test) != (!isChoice && typeOf(node) == ValueType::Test))
        throw Error(wanted == ValueType::Test
                        ? "write COL=VALUE, or use !=, <, <=, >, >=, in (A,B), like, between or is null"
                        : "a condition stands where a value should");
    if (node.is(Kind::Number) && !parseDecimal(node.text))
        throw Error(inQuotes(node.text) + " is not a number of at most 38 digits");
    if (node.is(Kind::Arithmetic) && !contains("+-*", node.text))
        throw Error("only +, - and * are exact, so there is no division; write divide(A, B, PLACES) or mod(A, B)");
    const Function* function = node.is(Kind::Call) ? findFunction(node.text) : nullptr;
    if (function && !function->takes(node.parts.size()))
        throw Error(lowered(node.text) + " cannot take " + counted(node.parts.size(), "value"));
    if (node.is(Kind::Compare) || node.is(Kind::In) || node.is(Kind::Like) || node.is(Kind::IsNull)) {
        checkComparison(node);
        return;
    }
    for (std::size_t i = 0; i < node.parts.size(); ++i) {
        ValueType type = node.is(Kind::Arithmetic) ? ValueType::Number : wanted;
        type = function && !isChoice ? function->parameter(i) : type;
        checkTypes(node.parts[i], node.hasTestAt(i) ? ValueType::Test : type);
    }
}

} // namespace

Syntax parseExpression(std::string_view text, ValueType type, const KnownNames& names) {
    Syntax tree = parseTyped(text, names, 0);
    checkTypes(tree, type);
    return tree;
}

Syntax parseWithoutLog(std::string_view text, ValueType type) {
    try {
        return parseExpression(text, type);
    } catch (const Error& fault) {
        try {
            return parseExpression(text, type, {.anyText = true});
        } catch (const Error&) { // the strict reading names the fault better
            throw Error(fault);
        }
    }
}

std::vector<std::string> namesIn(const std::string& text, ValueType type) {
    try {
        return parseWithoutLog(text, type).names();
    } catch (const Error&) { // a column may have any name
        return {text};
    }
}

Syntax parseScript(std::string_view text) {
    const KnownNames none;
    TreeBuilder builder(text, none, 0);
    builder.isScript = true;
    if (std::optional<Syntax> tree = parseWith<grammar::Script>(builder))
        return std::move(*tree);
    refuseAt(text, builder.stuckAt(), whyNotRead(text, builder.stuckAt()));
}

bool isPlainName(std::string_view text) {
    using namespace tao::pegtl;
    memory_input<tracking_mode::lazy> input(text.data(), text.size(), "");
    return lowered(text) != "null" && parse<seq<grammar::NameWord, eof>>(input);
}

} // namespace tideline
