#pragma once

#include "ui/dialogs/dialog.h"
#include "ui/state/document.h"

namespace tideline::ui {

/// Takes a Flink SQL script, shows the settings that it amounts to, and gives them to the document. It keeps no script.
class JobDialog : public Dialog {
    Q_OBJECT
public:
    JobDialog(Document& document, QWidget* parent);
};

} // namespace tideline::ui
