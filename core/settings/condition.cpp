#include "core/settings/condition.h"

#include "core/base/decimal.h"
#include "core/base/error_context.h"
#include "core/base/text.h"
#include "core/language/syntax.h"

#include <absl/strings/str_replace.h>

namespace tideline {

Condition parseCondition(std::string_view text) {
    text = trimmed(text);
    inContext(inQuotes(text) + " is not a condition", [&] {
        if (!text.empty())
            parseWithoutLog(text, ValueType::Test);
    });
    return {std::string(text)};
}

std::string quotedTerm(std::string_view text) {
    return parseDecimal(text) ? std::string(text) : quotedName(text);
}

std::string quotedName(std::string_view column) {
    return isPlainName(column) ? std::string(column)
                               : '"' + absl::StrReplaceAll(abslView(column), {{"\"", "\"\""}}) + '"';
}

} // namespace tideline
