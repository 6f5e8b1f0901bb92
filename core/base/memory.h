#pragma once

#include <cstddef>
#include <string_view>

namespace tideline {

/// Throws an Error when the system cannot give `bytes` more, so that the user gets a message instead of a kill.
void requireMemory(std::size_t bytes, std::string_view purpose);

} // namespace tideline
