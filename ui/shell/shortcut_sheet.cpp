#include "ui/shell/menus.h"

#include "ui/widgets/qt_text.h"
#include "ui/widgets/widgets.h"

#include <QGridLayout>
#include <QMainWindow>
#include <QMenuBar>
#include <QScrollArea>

#include <algorithm>

namespace tideline::ui {
namespace {

struct Group {
    QString title;
    /// The keys, and what they do.
    QList<std::pair<QString, QString>> lines;
};

void addKeys(const QMenu& menu, Group& group) {
    for (const QAction* action : menu.actions()) {
        if (action->menu())
            addKeys(*action->menu(), group);
        else if (!action->shortcut().isEmpty())
            group.lines.append(
                {action->shortcut().toString(QKeySequence::NativeText), action->iconText().remove(u'…')});
    }
}

QList<Group> groupsOf(const QMenuBar& bar) {
    QList<Group> groups;
    for (const QAction* entry : bar.actions()) {
        Group group{entry->iconText()};
        addKeys(*entry->menu(), group);
        if (!group.lines.isEmpty())
            groups.append(group);
    }
    groups.append({tr("While presenting"),
                   {{tr("PgDown"), tr("Next stop, or else next event")},
                    {tr("PgUp"), tr("Previous stop, or else previous event")},
                    {tr("1 to 9"), tr("Answer a question")},
                    {tr("Esc"), tr("End presenting")}}});
    groups.append({tr("Pointer"),
                   {{tr("Click"), tr("Select an event or a window")},
                    {tr("Double click"), tr("Go to an event; while editing, add one")},
                    {tr("Drag"), tr("Pan, or move a handle or an edited event")},
                    {tr("Ctrl+wheel"), tr("Zoom")}}});
    return groups;
}

Card* makeCard(const Group& group) {
    auto* card = new Card(group.title);
    auto* grid = new QGridLayout;
    grid->setVerticalSpacing(2);
    grid->setHorizontalSpacing(12);
    grid->setColumnStretch(1, 1);
    grid->setColumnMinimumWidth(0, card->fontMetrics().horizontalAdvance("Ctrl+Shift+Z "));
    for (int row = 0; row < group.lines.size(); ++row) {
        grid->addWidget(makeLabel(group.lines[row].first, "accent"), row, 0);
        grid->addWidget(makeLabel(group.lines[row].second), row, 1);
    }
    card->body()->addLayout(grid);
    return card;
}

} // namespace

void showShortcutSheet(QMainWindow& window) {
    auto* sheet = new QWidget;
    auto* across = new QHBoxLayout(sheet);
    across->setContentsMargins(0, 0, 0, 0);
    std::array<std::pair<qsizetype, QVBoxLayout*>, 3> columns{};
    for (auto& [lines, column] : columns)
        across->addLayout(column = new QVBoxLayout, 1);
    for (const Group& group : groupsOf(*window.menuBar())) {
        auto& [lines, column] = *std::ranges::min_element(columns, {}, [](const auto& each) { return each.first; });
        column->addWidget(makeCard(group));
        lines += group.lines.size() + 3;
    }
    for (const auto& [lines, column] : columns)
        column->addStretch();
    QScrollArea* scroller = makeScroller(sheet);
    scroller->setObjectName("shortcuts");
    scroller->setFocusPolicy(Qt::StrongFocus);
    openSheet(window, tr("Keys"), scroller, sheet->sizeHint() + QSize(50, 4 * sheet->fontMetrics().height()));
}

} // namespace tideline::ui
