#include "ui/window/what_if_menu.h"

namespace tideline::ui {

void addWhatIfCommands(QMenu&, MainWindow&) {}

} // namespace tideline::ui
