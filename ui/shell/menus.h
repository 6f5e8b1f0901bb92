#pragma once

class QMainWindow;
class QMenu;
class QString;
class QWidget;

namespace tideline::ui {

class JobRunner;
class MainWindow;
class ReplayPage;

/// Fills the menu with the commands that make up or change events.
void addWhatIfCommands(QMenu& menu, MainWindow& window);

/// Writes the open scenario as one file that carries its log.
void saveWithEvents(MainWindow& window, const QString& path, JobRunner& jobs);

/// Adds the commands that export reports, pictures and animations.
void addExportCommands(QMenu& file, MainWindow& window);

/// The gallery, moving between stops, and writing them. Gives the strip in which they are written.
QWidget* addLessonCommands(QMenu& menu, MainWindow& window);
void showLessonGallery(MainWindow& window);

/// Pages, zooming, presenting and the appearance.
void addViewCommands(QMenu& view, MainWindow& window, ReplayPage& page);

/// Lists every key of the window's menus, so that the sheet cannot fall behind them, and what the pointer does.
void showShortcutSheet(QMainWindow& window);
/// The glossary of the manual.
void showGlossary(QMainWindow& window);

} // namespace tideline::ui
