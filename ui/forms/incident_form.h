#pragma once

#include "ui/state/workspace.h"

class QWidget;

namespace tideline::ui {

/// Opens the short form for one of the pipeline's restarts or backfills, or with no `index` for a new one at the
/// playhead.
void openIncidentForm(Workspace& workspace, QWidget& parent, bool restarts, std::optional<std::size_t> index = {});

} // namespace tideline::ui
