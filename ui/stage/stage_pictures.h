#pragma once

#include "ui/state/event_editor.h"

class QWidget;

namespace tideline::ui {

/// The stop's first large view, or else the main chart of its page.
QWidget* makeStagePicture(Workspace& workspace, EventEditor& editor, const Stop& stop);

} // namespace tideline::ui
