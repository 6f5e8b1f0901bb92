#include "core/settings/setting_table.h"
#include "ui/panels/tune_panels.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/text_table.h"
#include "ui/widgets/theme.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QInputDialog>
#include <QPushButton>

namespace tideline::ui {
namespace {

void editRehearsals(QWidget* parent, TuneController& controller) {
    const Rehearsals* shown = controller.rehearsals();
    QString text = qs(absl::StrJoin((shown ? shown->target : controller.target()).rehearsals, "\n"));
    QString hint = tr("One on each line: a fault, whose 'at' counts from the log's start, a restart or a backfill.");
    for (bool accepted = true; accepted;) {
        text = QInputDialog::getMultiLineText(parent, tr("Rehearsals"), hint, text, &accepted);
        SettingValue troubles = splitTrimmed(text.toStdString(), '\n');
        std::erase(troubles, "");
        try {
            if (std::exchange(accepted, false))
                controller.editTarget([&](Target& target) { findSetting<Target>("rehearsal")->set(target, troubles); });
        } catch (const Error& error) {
            hint = sentenceOf(error) + ".";
            accepted = true;
        }
    }
}

} // namespace

Card* makeRehearsalPanel(TuneController& controller) {
    auto* card = new Card(tr("Rehearsals"));
    auto* view = new TextTableView("rehearsals");
    QLabel* remarks = makeLabel({}, "muted");
    QPushButton* change = makeLinkButton(tr("Change or add…"));
    card->setNote(tr("a click on a cell plays its worst moment"));
    card->heading()->addWidget(change);
    card->body()->addWidget(view, 1);
    card->body()->addWidget(remarks);
    view->verticalHeader()->setDefaultSectionSize(card->fontMetrics().height() + 5);
    view->setSelectionBehavior(QAbstractItemView::SelectItems);
    remarks->setWordWrap(true);
    QObject::connect(change, &QPushButton::clicked, card, [card, &controller] { editRehearsals(card, controller); });
    QObject::connect(&controller, &TuneController::changed, card, [card, view, remarks, &controller] {
        const Rehearsals* all = controller.rehearsals();
        const TextTable table = all ? rehearsalTable(*all) : TextTable();
        view->setRows(
            table, table.rows.size(), [table](std::size_t row) { return table.rows[row]; },
            [table](std::size_t row, std::size_t column) {
                return contains(table.rows[row][column], "FAIL") ? theme().dropped : QColor();
            });
        card->setTitle(all ? tr("Rehearsals with %1").arg(qs(settingText(all->recorded()))) : tr("Rehearsals"));
        remarks->setText(all ? qs(withControlNames(absl::StrJoin(rehearsalRemarks(*all, false), "\n"))) : QString());
    });
    for (const auto signal : {&QTableView::clicked, &QTableView::activated}) {
        QObject::connect(view, signal, card, [&controller](const QModelIndex& cell) {
            const auto limit = static_cast<std::size_t>(std::max(cell.column() - 1, 0));
            controller.playRehearsal(static_cast<std::size_t>(cell.row()),
                                     limit < namesOf(Limit{}).size() ? static_cast<Limit>(limit) : Limit::Changed);
        });
    }
    return card;
}

} // namespace tideline::ui
