#pragma once

#include <string_view>

namespace tideline {

std::string_view version();

} // namespace tideline
