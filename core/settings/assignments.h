#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tideline {

/// Names with their values, as in `user=u1,note="a, b"`. Quoting is CSV's.
using Assignments = std::vector<std::pair<std::string, std::string>>;

/// Throws Error, also for a name that is given twice.
Assignments parseAssignments(std::string_view text);
std::string toString(const Assignments& assignments);

/// Null if `name` has no value.
const std::string* valueIn(const Assignments& assignments, std::string_view name);
void assign(Assignments& assignments, const std::string& name, std::string value);

} // namespace tideline
