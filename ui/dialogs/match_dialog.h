#pragma once

#include "ui/state/workspace.h"

#include <QDialog>

class QFormLayout;
class QLabel;
class QProgressBar;
class QPushButton;

namespace tideline::ui {

class ExportColumnsForm;

/// Lists what production showed, asks when each export was taken, and searches for the settings that give them.
class MatchDialog : public QDialog {
    Q_OBJECT
public:
    /// With a `newLog` it opens that once it has the settings. Otherwise it is about the open document.
    MatchDialog(Workspace& workspace, std::optional<SourceSettings> newLog, const QStringList& paths, QWidget* parent);

    bool busy() const { return jobs_.busy(); }
    void reject() override;

private:
    void addRow(const PublishedFile& file);
    QLayout* makeEncodingRows();
    void chooseFiles();
    void filesChanged();
    void showColumns();
    Scenario chosenScenario() const;
    void fit();
    void adopt(const Scenario& scenario, const OpenTable& table);
    void showState(const QString& problem = {});

    Workspace& workspace_;
    std::optional<SourceSettings> newLog_;
    std::string encoding_;
    QFormLayout* rows_;
    QWidget* choices_;
    QPushButton* columnsButton_;
    /// Null until it is asked for.
    ExportColumnsForm* columns_ = nullptr;
    QLabel* problem_;
    QProgressBar* progress_;
    QPushButton* check_;
    QPushButton* fit_;
    JobRunner jobs_;
};

} // namespace tideline::ui
