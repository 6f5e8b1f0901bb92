#pragma once

class QMenu;

namespace tideline::ui {

class MainWindow;

/// Fills the menu with the commands that make up or change events.
void addWhatIfCommands(QMenu& menu, MainWindow& window);

} // namespace tideline::ui
