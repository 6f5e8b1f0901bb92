#pragma once

#include "ui/dialogs/dialog.h"
#include "ui/state/document.h"

namespace tideline::ui {

/// Asks how often an incremental model runs and how far it looks back, and sets the pipeline up as that.
class PresetDialog : public Dialog {
public:
    PresetDialog(Document& document, QWidget* parent);
};

} // namespace tideline::ui
