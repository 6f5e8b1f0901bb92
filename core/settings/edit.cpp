#include "core/settings/edit.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <charconv>

namespace tideline {
namespace {

SourceLine parseLine(std::string_view text) {
    SourceLine target;
    std::string_view number = trimmed(text);
    if (const std::size_t colon = number.rfind(':'); colon != std::string_view::npos) {
        target.file = number.substr(0, colon);
        number.remove_prefix(colon + 1);
    }
    if (const std::size_t hash = number.find('#'); hash != std::string_view::npos) {
        target.mark = number.substr(hash + 1);
        number = number.substr(0, hash);
    }
    std::from_chars(number.data(), number.data() + number.size(), target.line);
    if (!allDigits(number) || target.line == 0)
        throw Error(inQuotes(trimmed(text)) + " is not a line of the log, such as 12 or b.csv:12");
    return target;
}

std::string lineText(const SourceLine& target) {
    return (target.file.empty() ? "" : target.file + ":") + std::to_string(target.line) +
           (target.mark.empty() ? "" : "#" + target.mark);
}

} // namespace

Edit parseEdit(std::string_view text) {
    text = trimmed(text);
    const std::string verb = lowered(text.substr(0, text.find(' ')));
    const std::string_view rest = text.substr(verb.size());
    constexpr std::string_view set = " set ";
    if (verb == "delete")
        return {Edit::Kind::Delete, parseLine(rest), {}};
    if (verb == "add" && !rest.empty())
        return {Edit::Kind::Add, {}, parseAssignments(rest)};
    if (const std::size_t at = rest.find(set); verb == "change" && at != std::string_view::npos)
        return {Edit::Kind::Change, parseLine(rest.substr(0, at)), parseAssignments(rest.substr(at + set.size()))};
    throw Error(inQuotes(text) + " is not an edit; write 'change LINE set COL=VALUE,...', 'delete LINE' or "
                                 "'add COL=VALUE,...'");
}

std::string toString(const Edit& edit) {
    if (edit.kind == Edit::Kind::Add)
        return "add " + toString(edit.cells);
    if (edit.kind == Edit::Kind::Delete)
        return "delete " + lineText(edit.target);
    return "change " + lineText(edit.target) + " set " + toString(edit.cells);
}

} // namespace tideline
