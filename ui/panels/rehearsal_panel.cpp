#include "ui/panels/rehearsal_panel.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/settings/setting_table.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/text_table.h"
#include "ui/widgets/theme.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QInputDialog>
#include <QPushButton>

namespace tideline::ui {

RehearsalPanel::RehearsalPanel(TuneController& controller)
    : Card(tr("Rehearsals")), controller_(controller), table_(new TextTableView("rehearsals")),
      remarks_(makeLabel({}, "muted")) {
    QPushButton* change = makeLinkButton(tr("Change or add…"));
    change->setObjectName("editRehearsals");
    heading()->addWidget(change);
    setNote(tr("a click on a cell plays its worst moment"));
    table_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 5);
    table_->setSelectionBehavior(QAbstractItemView::SelectItems);
    remarks_->setObjectName("rehearsalRemarks");
    remarks_->setWordWrap(true);
    body()->addWidget(table_, 1);
    body()->addWidget(remarks_);
    connect(change, &QPushButton::clicked, this, &RehearsalPanel::editRehearsals);
    connect(&controller, &TuneController::changed, this, &RehearsalPanel::showRehearsals);
    for (const auto signal : {&QTableView::clicked, &QTableView::activated}) {
        connect(table_, signal, this, [this](const QModelIndex& cell) {
            // The last column has the most changes of one window.
            const auto limit = static_cast<std::size_t>(cell.column() - 1);
            if (cell.column() > 0)
                controller_.play(static_cast<std::size_t>(cell.row()),
                                 limit < namesOf(Limit{}).size() ? static_cast<Limit>(limit) : Limit::Changed);
        });
    }
}

void RehearsalPanel::showRehearsals() {
    const Rehearsals* all = controller_.rehearsals();
    const TextTable table = all ? rehearsalTable(*all) : TextTable();
    table_->setRows(
        table, table.rows.size(), [table](std::size_t row) { return table.rows[row]; },
        [table](std::size_t row, std::size_t column) {
            return contains(table.rows[row][column], "FAIL") ? theme().dropped : QColor();
        });
    setTitle(all ? tr("With %1").arg(qs(settingText(*all->rows.front().cell))) : tr("Rehearsals"));
    remarks_->setText(all ? qs(absl::StrJoin(rehearsalRemarks(*all), "\n")) : QString());
}

void RehearsalPanel::editRehearsals() {
    QString text = qs(absl::StrJoin(controller_.target().rehearsals, "\n"));
    if (const Rehearsals* all = controller_.rehearsals(); all && text.isEmpty()) {
        for (const Rehearsal& each : all->rows)
            text += qs(each.trouble) + "\n";
    }
    const QString help =
        tr("One on each line: a fault, whose 'at' counts from the log's start, a restart or a backfill.\n"
           "With none, the usual ones are chosen from the log.");
    for (QString label = help;;) {
        bool accepted = false;
        text = QInputDialog::getMultiLineText(this, tr("Rehearsals"), label, text.trimmed(), &accepted);
        SettingValue troubles = splitTrimmed(text.toStdString(), '\n');
        std::erase(troubles, "");
        try {
            Target target = controller_.target();
            findSetting<Target>("rehearsal")->set(target, troubles);
            if (accepted)
                controller_.setTarget(target);
            return;
        } catch (const Error& error) {
            label = help + "\n\n" + qs(capitalised(error.what())) + ".";
        }
    }
}

} // namespace tideline::ui
