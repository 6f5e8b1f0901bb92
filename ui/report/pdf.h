#pragma once

#include "core/report/paper.h"
#include "ui/report/drawing.h"

namespace tideline::ui {

/// The paper on A4 pages. `pictures` has a drawing for each slot.
std::string pdfOf(const Paper& paper, const std::vector<Drawing>& pictures);

} // namespace tideline::ui
