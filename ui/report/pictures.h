#pragma once

#include "core/report/paper.h"
#include "ui/report/drawing.h"
#include "ui/report/stage.h"

namespace tideline::ui {

/// Draws a report's picture with the window's own views, on the GUI thread.
Drawing drawSlot(const PictureSlot& slot, const Scene& scene);

} // namespace tideline::ui
