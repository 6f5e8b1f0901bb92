#include "ui/window/tune_page.h"

namespace tideline::ui {

TunePage::TunePage(Workspace&) {}

} // namespace tideline::ui
