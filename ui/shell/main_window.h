#pragma once

#include "ui/shell/file_commands.h"
#include "ui/state/lesson_controller.h"

#include <QMainWindow>

namespace tideline::ui {

class HeaderBar;
class ReplayPage;
class Stage;
class TransportBar;

class MainWindow : public QMainWindow {
    Q_OBJECT
public:
    MainWindow();
    ~MainWindow() override;

    Workspace& workspace() { return workspace_; }
    FileCommands& files() { return files_; }
    LessonController& lesson() { return lesson_; }
    Page page() const;
    HeaderBar& header() { return *header_; }
    /// Until something is opened, or the user goes back.
    void showStartPage();
    /// Goes to the stage, full screen, or back.
    void togglePresenting();

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void showPreview();
    QWidget* makeProblemNotice();
    QWidget* makePages(HeaderBar& header, ReplayPage& replay, QWidget& transport);
    void addFileMenu(HeaderBar& header);
    void addEditMenu(QWidget& pages);
    void addReplayMenu(const TransportBar& transport);

    Workspace workspace_;
    LessonController lesson_{workspace_};
    FileCommands files_{workspace_, *this};
    HeaderBar* header_ = nullptr;
    /// All under the header, unless the start page or the stage has its place.
    QWidget* desk_ = new QWidget;
    Stage* stage_ = nullptr;
    Qt::WindowStates stateOffStage_;
};

} // namespace tideline::ui
