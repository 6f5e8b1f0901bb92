#pragma once

#include "ui/state/workspace.h"

class QMenu;

namespace tideline::ui {

/// The latest first.
QStringList recentFiles();

/// Opening and saving, with their dialogs. Whatever would lose edits asks first.
class FileCommands : public QObject {
    Q_OBJECT
public:
    FileCommands(Workspace& workspace, QWidget& window);

    /// Gives false if none were chosen.
    bool chooseFiles();
    void chooseFolder();
    /// One scenario file; or the files and folders of one log, exports of a report, or both.
    void openPaths(const QStringList& paths);
    /// Whether those files are still being told apart.
    bool busy() const { return jobs_.busy(); }
    void openSample(std::size_t index);
    void changeSource();
    /// Asks for files first if the scenario has no exports yet.
    void changeExports();
    /// Asks for the log too if none is open.
    void compareReports();
    /// These give false if nothing was saved.
    bool save();
    bool saveAs();
    /// Whether it is all right to let the document go.
    bool confirmLeaving();

    void listRecent(QMenu& menu);

private:
    void openSorted(const QStringList& paths, const QStringList& exports, OpenRequest opening);
    void import(const OpenRequest& opening, const QString& problem);
    bool saveTo(const QString& path);
    QString lastFolder() const;

    Workspace& workspace_;
    QWidget& window_;
    JobRunner jobs_;
};

} // namespace tideline::ui
