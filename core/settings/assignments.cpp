#include "core/settings/assignments.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <algorithm>

namespace tideline {
namespace {

/// Takes one word off `rest`, and leaves what follows it.
std::string takeWord(std::string_view& rest, std::string_view stops) {
    rest = trimmed(rest);
    if (!rest.starts_with('"')) {
        const std::string_view word = rest.substr(0, rest.find_first_of(stops));
        rest.remove_prefix(word.size());
        return std::string(trimmed(word));
    }
    std::string word;
    for (bool first = true; rest.starts_with('"'); first = false) {
        const std::size_t close = rest.find('"', 1);
        if (close == std::string_view::npos)
            throw Error("a quote is not closed in " + inQuotes(rest));
        word.append(first ? "" : "\"").append(rest.substr(1, close - 1));
        rest.remove_prefix(close + 1);
    }
    rest = trimmed(rest);
    return word;
}

void appendWord(std::string& out, const std::string& word) {
    if (word.find_first_of(",=\"\r\n") == std::string::npos && trimmed(word) == word) {
        out += word;
        return;
    }
    out += '"';
    for (const char c : word)
        out.append(c == '"' ? 2 : 1, c);
    out += '"';
}

} // namespace

Assignments parseAssignments(std::string_view text) {
    Assignments assignments;
    while (!trimmed(text).empty()) {
        const std::string name = takeWord(text, "=,");
        if (name.empty() || !text.starts_with('='))
            throw Error(inQuotes(name) + " is not of the form NAME=VALUE");
        if (valueIn(assignments, name))
            throw Error(inQuotes(name) + " is given twice");
        text.remove_prefix(1);
        assignments.emplace_back(name, takeWord(text, ","));
        if (!text.empty() && !text.starts_with(','))
            throw Error("a comma is missing before " + inQuotes(text));
        text.remove_prefix(text.empty() ? 0 : 1);
    }
    return assignments;
}

std::string toString(const Assignments& assignments) {
    std::string text;
    for (const auto& [name, value] : assignments) {
        appendWord(text.append(text.empty() ? "" : ","), name);
        appendWord(text.append("="), value);
    }
    return text;
}

const std::string* valueIn(const Assignments& assignments, std::string_view name) {
    const auto found = std::ranges::find(assignments, name, &Assignments::value_type::first);
    return found == assignments.end() ? nullptr : &found->second;
}

void assign(Assignments& assignments, const std::string& name, std::string value) {
    const auto found = std::ranges::find(assignments, name, &Assignments::value_type::first);
    if (found == assignments.end())
        assignments.emplace_back(name, std::move(value));
    else
        found->second = std::move(value);
}

} // namespace tideline
