#pragma once

#include "ui/dialogs/dialog.h"
#include "ui/state/workspace.h"

class QFormLayout;

namespace tideline::ui {

class ExportColumnsForm;

/// Lists what production showed, asks when each export was taken, and searches for the settings that give them.
class MatchDialog : public Dialog {
    Q_OBJECT
public:
    enum class Task : std::uint8_t { OneReport, TwoReports };

    /// With a `newLog` it opens that once it has the settings. Otherwise it is about the open document.
    MatchDialog(Workspace& workspace, std::optional<SourceSettings> newLog, const QStringList& paths, QWidget* parent,
                Task task = Task::OneReport);

private:
    void addRow(const PublishedFile& file);
    QLayout* makeEncodingRows();
    void chooseFiles();
    void filesChanged();
    void showColumns();
    Scenario chosenScenario() const;
    void fit();
    void splitDifference();
    void adopt(const Scenario& scenario, const OpenTable& table);
    void showProblem(const QString& problem) override;

    Workspace& workspace_;
    std::optional<SourceSettings> newLog_;
    OpenTable earlierTable_;
    std::string encoding_;
    QFormLayout* rows_;
    QWidget* choices_;
    QPushButton* columnsButton_;
    /// Null until it is asked for.
    ExportColumnsForm* columns_ = nullptr;
    QPushButton* check_ = nullptr;
    QPushButton* split_ = nullptr;
    QPushButton* fit_ = nullptr;
};

} // namespace tideline::ui
