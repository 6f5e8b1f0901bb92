#pragma once

#include "core/report/commands/two_reports_text.h"
#include "ui/dialogs/dialog.h"

namespace tideline::ui {

/// Shows how the difference between two reports splits among their settings, to read, copy or save.
class TwoReportsDialog : public Dialog {
    Q_OBJECT
public:
    TwoReportsDialog(const TwoReportsText& split, const std::string& json, QWidget* parent);
};

} // namespace tideline::ui
