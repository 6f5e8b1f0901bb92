#pragma once

#include "core/analysis/run_diff.h"

// What `tideline diff` prints.
namespace tideline {

std::string diffText(const RunDiff& diff, const FigureTable& a, const FigureTable& b);
std::string diffJson(const RunDiff& diff, const FigureTable& a, const FigureTable& b);

} // namespace tideline
