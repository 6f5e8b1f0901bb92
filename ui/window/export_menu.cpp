#include "ui/window/export_menu.h"

namespace tideline::ui {

void addExportCommands(QMenu&, MainWindow&) {}

} // namespace tideline::ui
