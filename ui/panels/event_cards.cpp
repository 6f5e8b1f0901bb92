#include "ui/panels/event_cards.h"

#include "core/base/text.h"
#include "core/report/text/replay_tables.h"
#include "ui/panels/event_list.h"
#include "ui/widgets/cell_delegate.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/text_table.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>

#include <algorithm>

namespace tideline::ui {

RepairCard::RepairCard(Workspace& workspace)
    : LiveCard(workspace, tr("Repair channel")),
      list_(new EventList(workspace, "refused",
                          [](const ReplaySnapshot& snapshot) {
                              return snapshot.navigation.rowsWith(snapshot.pipeline.diverts() ? Fate::Diverted
                                                                                              : Fate::Dropped);
                          })),
      recordTitle_(new ElidedLabel("muted", Qt::AlignLeft)), record_(new TextTableView("repairRecord")) {
    record_->setFont(scaledFont(font(), 0.9));
    record_->setItemDelegate(new CellDelegate(this));
    record_->setElasticColumn(1);
    record_->horizontalHeader()->hide();
    record_->verticalHeader()->setMinimumSectionSize(1);
    record_->verticalHeader()->setDefaultSectionSize(fontMetrics().height());
    body()->addWidget(list_, 1);
    body()->addWidget(recordTitle_);
    body()->addWidget(record_, 3);
    connect(list_, &EventList::countChanged, this, &RepairCard::refreshIfSeen);
}

void RepairCard::refresh() {
    const ReplaySnapshot& snapshot = *workspace().snapshot();
    const bool diverts = snapshot.pipeline.diverts();
    const std::span<const Row> diverted = snapshot.navigation.rowsWith(Fate::Diverted, workspace().position());
    setTitle(diverts ? tr("Repair channel") : tr("Dropped"));
    setNote(tr("%1 so far, of all keys").arg(qs(counted(static_cast<std::size_t>(list_->count()), "event"))));
    list_->setEmptyText(diverts ? tr("An event that all its windows refuse comes here.")
                                : tr("This policy has no repair channel: a refused event is counted and lost."));
    std::optional<Row> row = workspace().selection.row();
    if (!row || !std::ranges::binary_search(diverted, *row))
        row = diverted.empty() || workspace().layout.isLong() ? std::nullopt : std::optional(diverted.back());
    record_->setVisible(row.has_value());
    recordTitle_->setVisible(!diverted.empty());
    recordTitle_->setText(!row ? tr("Click an event to see its record.") : textOrError([&] {
        record_->setTable(repairRecordTable(snapshot.replay, *row));
        return tr("The record of %1").arg(qs(eventName(snapshot.log, *row)));
    }));
}

RejectedCard::RejectedCard(Workspace& workspace)
    : LiveCard(workspace, tr("Rejected")),
      list_(new EventList(workspace, "rejected", [](const ReplaySnapshot& snapshot) {
          return std::span<const Row>(snapshot.navigation.guarded);
      })) {
    list_->setEmptyText(tr("No guard has rejected an event so far. The guards are under “All settings”."));
    body()->addWidget(list_, 1);
    connect(list_, &EventList::countChanged, this, &RejectedCard::refreshIfSeen);
}

void RejectedCard::refresh() {
    setNote(tr("%1 so far, of all keys").arg(qs(counted(static_cast<std::size_t>(list_->count()), "event"))));
}

} // namespace tideline::ui
