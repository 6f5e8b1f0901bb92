#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace tideline {

/// Cuts the first line of `text` into `cells`, 32 bytes at a time, and gives the line's length. It gives up, with npos,
/// at a quote, at another number of cells, on a very long line and near the end of the text; `cells` then means
/// nothing.
using LineSplitter = std::size_t (*)(std::string_view text, char separator, char newline,
                                     std::span<std::string_view> cells);

/// Those that this processor can run, the fastest first. The last one uses no vector instructions.
const std::vector<LineSplitter>& lineSplitters();

} // namespace tideline
