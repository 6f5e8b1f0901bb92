#pragma once

#include "core/report/text/evidence_table.h"
#include "ui/state/explain_controller.h"
#include "ui/widgets/text_table.h"
#include "ui/widgets/widgets.h"

class QComboBox;

namespace tideline::ui {

/// Opens one cause into its events with the log's own columns, their groups, and its windows with their history.
class EvidencePanel : public Card {
    Q_OBJECT
public:
    EvidencePanel(Workspace& workspace, ExplainController& controller);

    void chooseCause(std::size_t index);
    /// Null if nothing changed.
    const Cause* cause() const;
    std::size_t causeIndex() const { return cause_; }
    /// Shows the first of the listed events on the Replay page.
    void watch();
    /// Says in a remark how it went.
    void exportEvents(const QString& path);
    bool busy() const { return grouping_.busy() || exporting_.busy(); }

Q_SIGNALS:
    void causeChosen(std::size_t index);

private:
    void reset();
    void showWindows();
    void showEvents(std::span<const Row> rows);
    void showHistory(const WindowShare* share);
    void showGroups();
    void copyEvents() const;
    std::optional<EvidenceTable> evidenceTable() const;
    void goToRevision(RevisionId id);

    Workspace& workspace_;
    ExplainController& controller_;
    std::shared_ptr<const ExplainController::Result> result_;
    std::size_t cause_ = 0;
    /// The cause's events, or those of the window that was last chosen.
    std::span<const Row> rows_;
    std::shared_ptr<const std::vector<Row>> windowRows_;
    std::vector<RevisionId> lineage_;

    QComboBox* causes_;
    QComboBox* groupBy_;
    QLabel* meaning_;
    TextTableView* windows_;
    TextTableView* events_;
    TextTableView* groups_;
    TextTableView* history_;
    JobRunner grouping_;
    JobRunner exporting_;
};

} // namespace tideline::ui
