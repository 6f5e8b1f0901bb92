#include "ui/panels/table_cards.h"

#include "ui/widgets/cell_delegate.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/text_line.h"
#include "ui/widgets/text_table.h"
#include "ui/widgets/theme.h"

#include <QBoxLayout>
#include <QFontDatabase>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QScrollBar>

#include <algorithm>

namespace tideline::ui {

TableCard::TableCard(Workspace& workspace, const QString& title, const char* name, int elasticColumn)
    : LiveCard(workspace, title), view_(new TextTableView(name)) {
    view_->setFont(fontFor({}, scaledFont(font(), 0.97)));
    view_->horizontalHeader()->setFont(view_->font());
    view_->horizontalHeader()->setMinimumSectionSize(10);
    view_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 7);
    view_->setItemDelegate(new CellDelegate(this, elasticColumn));
    view_->setElasticColumn(elasticColumn);
    view_->setVerticalScrollMode(QAbstractItemView::ScrollPerItem);
    view_->setGround([this](std::size_t row, std::size_t) {
        const ReplayTable::Line& line = table_.lines[row];
        if (line.tone == ReplayTable::Tone::Wrong)
            return theme().tint(theme().dropped, 0.1);
        return line.fresh ? theme().tint(theme().restated, 0.14) : QColor();
    });
    body()->addWidget(view_, 1);
    connect(view_, &QTableView::clicked, this, [this](const QModelIndex& index) {
        if (const ReplayTable::Line line = table_.lines[static_cast<std::size_t>(index.row())]; line.row)
            this->workspace().selectEvent(*line.row);
        else
            this->workspace().selectWindow({line.window, line.key});
    });
    connect(view_, &QTableView::activated, view_, &QTableView::clicked);
}

ReplayTables TableCard::tables() const {
    const ReplaySnapshot& snapshot = *workspace().snapshot();
    return {snapshot.replay,
            snapshot.settled,
            snapshot.asOf,
            snapshot.times,
            workspace().document.comparison()->selection,
            workspace().position()};
}

void TableCard::showTable(ReplayTable table) {
    table_ = std::move(table);
    view_->setRows(
        {table_.text.header, {}, 0, table_.text.firstNumber}, table_.lines.size(),
        [this](std::size_t row) { return table_.text.rows[row]; },
        [this](std::size_t row, std::size_t column) {
            return column == table_.tonedColumn ? theme().textOf(table_.lines[row].tone) : QColor();
        });
    view_->clearSelection();
    const SelectionModel& selection = workspace().selection;
    for (std::size_t row = table_.lines.size(); row-- > 0;) {
        const ReplayTable::Line& line = table_.lines[row];
        if (line.row ? line.row == selection.row() : selection.window() == WindowIdentity{line.key, line.window}) {
            view_->selectionModel()->select(view_->model()->index(static_cast<int>(row), 0),
                                            QItemSelectionModel::Select | QItemSelectionModel::Rows);
            break;
        }
    }
}

SentCard::SentCard(Workspace& workspace) : TableCard(workspace, tr("What the job sent"), "sent", 2) {
    // The newest rows stay in view, also when the card changes its height.
    QScrollBar* bar = view().verticalScrollBar();
    connect(bar, &QScrollBar::rangeChanged, bar, [bar](int, int maximum) { bar->setValue(maximum); });
}

void SentCard::refresh() {
    ReplayTable table = tables().sent();
    setNote(table.lines.empty() ? tr("nothing yet")
            : table.cut         ? tr("the last %1").arg(table.lines.size())
                                : tr("newest last"));
    showTable(std::move(table));
}

ConsumersCard::ConsumersCard(Workspace& workspace)
    : TableCard(workspace, tr("What a consumer holds"), "held", 0), verdict_(makeParagraph({}, "muted", "verdict")) {
    auto* row = new QHBoxLayout;
    row->setSpacing(4);
    for (std::size_t i = 0; i < tiles_.size(); ++i) {
        QPushButton* tile = tiles_[i] = new QPushButton;
        tile->setObjectName(qs(nameOf(static_cast<Consumer>(i))) + "Holds");
        tile->setCheckable(true);
        tile->setFocusPolicy(Qt::TabFocus);
        tile->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        tile->setFont(fontFor({}, font()));
        setStyleFlag(tile, "tile", true);
        row->addWidget(tile, 1);
        connect(tile, &QPushButton::clicked, this, [this, i] {
            chosen_ = static_cast<Consumer>(i);
            refreshIfSeen();
        });
    }
    body()->insertLayout(1, row);
    body()->addWidget(verdict_);
    view().horizontalHeader()->hide();
    connect(&workspace, &Workspace::pageWanted, this, [this](Page page, const QString& topic) {
        if (page == Page::Replay)
            chosen_ = enumNamed<Consumer>(topic.toStdString());
        refreshIfSeen();
    });
    connect(&workspace, &Workspace::stopMade, this, [this](Stop& stop) {
        if (stop.page == Page::Replay && chosen_)
            stop.topic = nameOf(*chosen_);
    });
}

void ConsumersCard::refresh() {
    const PolicyComparison& comparison = *workspace().document.comparison();
    const PipelineSettings& pipeline = workspace().snapshot()->pipeline;
    const auto heldBy = [&](Consumer consumer) {
        return comparison.consumers[static_cast<std::size_t>(consumer)].at(workspace().position());
    };
    const Consumer shown = chosen_.value_or(pipeline.consumer);
    const std::optional<Decimal> right = heldBy(pipeline.usualConsumer());
    const QStringList names{tr("Retracts"), tr("Upserts"), tr("Appends")};
    for (std::size_t i = 0; i < tiles_.size(); ++i) {
        const std::optional<Decimal> value = heldBy(static_cast<Consumer>(i));
        tiles_[i]->setText(names[static_cast<int>(i)] + "\n" + (value == right ? "✓ " : "✗ ") + qs(amountText(value)));
        tiles_[i]->setChecked(static_cast<Consumer>(i) == shown);
        setStyleFlag(tiles_[i], "wrong", value != right);
    }
    const QStringList meanings{tr("It keeps each window’s last row, and deletes what is retracted."),
                               tr("It keeps the last row for each start, and never deletes."),
                               tr("It keeps every row that it is sent.")};
    const QString verdict = meanings[static_cast<int>(shown)] +
                            (heldBy(shown) == right ? "" : tr(" The job meant %1.").arg(qs(amountText(right))));
    verdict_->setText(verdict);
    ReplayTable table = tables().heldBy(shown);
    setNote(qs(selectionName(pipeline, comparison.selection)) + (table.cut ? tr(" · latest rows") : ""));
    showTable(std::move(table));
}

FiguresCard::FiguresCard(Workspace& workspace) : TableCard(workspace, tr("Published figures"), "published", 0) {}

void FiguresCard::refresh() {
    ReplayTable table = tables().figures();
    setNote(table.lines.empty() ? tr("nothing yet")
            : table.cut         ? tr("the %1 that changed last").arg(table.lines.size())
                                : QString());
    showTable(std::move(table));
}

SessionSqlCard::SessionSqlCard(Workspace& workspace)
    : TableCard(workspace, tr("Sessions in SQL"), "sessionSql", 0), query_(makeLabel({})) {
    QFont fixed = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    fixed.setPointSizeF(0.95 * font().pointSizeF());
    query_->setFont(fixed);
    query_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    query_->setWordWrap(true);
    query_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    body()->insertWidget(1, query_);
}

void SessionSqlCard::refresh() {
    const ReplaySnapshot& snapshot = *workspace().snapshot();
    const std::vector<KeyId> chosen = workspace().chosenKeys();
    const std::optional<KeyId> key =
        !chosen.empty() ? chosen.front()
        : snapshot.log.size() == 0
            ? std::nullopt
            : std::optional(snapshot.log.keyOf(workspace().position().lastRow().value_or(Row{})));
    const bool applies = key && snapshot.pipeline.window.isSession();
    query_->setText(applies ? qs(tables().sessionSqlText())
                            : tr("This view is for sessions. Choose them in the line of settings above."));
    try {
        ReplayTable table = applies ? tables().sessionSql(*key) : ReplayTable();
        setNote(applies ? tr("%1 · over the %2 that have arrived")
                              .arg(qs(keyText(snapshot.log, *key)), table.cut ? tr("first events") : tr("events"))
                        : QString());
        showTable(std::move(table));
    } catch (const Error& error) {
        setNote(messageOf(error));
    }
}

} // namespace tideline::ui
