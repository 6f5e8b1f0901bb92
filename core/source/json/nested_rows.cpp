#include "core/source/json/nested_rows.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/source/json/json_outline.h"
#include <algorithm>

namespace tideline {

namespace {

/// Whether the path leads to an array. `text` ends with the document.
bool follow(NestedRows& found, std::string_view text, std::size_t at, std::string_view path, std::size_t depth = 0) {
    const bool isArray = text[at] == '[';
    if (depth > limits::nesting || (path.empty() && !isArray))
        return false;
    const bool indexed = isArray && allDigits(path.substr(0, path.find('.')));
    bool reached = path.empty();
    for (const auto& [name, child] : json_outline::childrenOf(text, at)) {
        if (path.empty())
            found.rows.push_back({child, json_outline::valueEnd(text, child).value_or(text.size())});
        else if (isArray && !indexed)
            reached = follow(found, text, child, path, depth + 1) || reached;
        else if (path == name || path.starts_with(name + "."))
            reached =
                follow(found, text, child, path.substr(std::min(name.size() + 1, path.size())), depth + 1) || reached;
        else if (indexed)
            ++found.passedOver;
    }
    return reached;
}

std::string withoutWildcards(std::string path) {
    std::ranges::replace(path, '[', '.');
    std::erase(path, ']');
    std::vector<std::string> steps = splitTrimmed(path, '.');
    std::erase_if(steps, [](const std::string& step) { return step.empty() || step == "*"; });
    return absl::StrJoin(steps, ".");
}

} // namespace

NestedRows findNestedRows(std::string_view text, const std::string& path) {
    using json_outline::skipSpace;
    const std::string steps = withoutWildcards(path);
    const auto lineEnd = [text](std::size_t at) { return std::min(text.find('\n', at), text.size()); };
    const std::size_t start = skipSpace(text, 0);
    const bool byLine = json_outline::valueEnd(text.substr(0, lineEnd(start)), start).has_value();
    NestedRows found;
    std::size_t line = 0;
    for (std::size_t at = start; at < text.size(); ++found.documents) {
        if (at >= line)
            line = lineEnd(at);
        std::size_t reach = byLine ? line : text.size();
        const std::optional<std::size_t> end = json_outline::valueEnd(text.substr(0, reach), at);
        if (!end || (text[at] != '{' && text[at] != '[')) {
            found.rows.push_back({at, reach});
        } else {
            found.documentsWithout += follow(found, text.substr(0, *end), at, steps) ? 0 : 1;
            reach = *end;
        }
        at = skipSpace(text, reach);
    }
    return found;
}

} // namespace tideline
