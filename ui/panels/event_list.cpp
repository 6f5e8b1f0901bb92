#include "ui/panels/event_list.h"

#include "ui/widgets/marker.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/text_line.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QPainter>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>
#include <QTableView>

namespace tideline::ui {
namespace {

constexpr int firstListed = 1000;

class EventDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const auto fate = static_cast<Fate>(index.data(EventListModel::fateRole).toInt());
        const QRectF box = QRectF(option.rect).adjusted(1, 2, -1, -2);
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(option.state.testFlag(QStyle::State_Selected) ? QPen(theme().text, 1.5) : QPen(Qt::NoPen));
        painter->setBrush(theme().tint(theme().of(fate), 0.1));
        painter->drawRoundedRect(box, 6, 6);
        QRectF line(box.left() + 28, box.top() + 5, box.width() - 34, (box.height() - 10) / 4);
        drawMarker(*painter, {box.left() + 15, line.center().y()}, fate, 4.5 * typeScale());
        const QStringList lines = index.data().toString().split('\n');
        painter->setFont(scaledFont(option.font, 0.95, QFont::DemiBold));
        painter->setPen(theme().text);
        drawTextLine(*painter, line, Qt::AlignLeft, lines.front(), Qt::ElideMiddle);
        painter->setFont(scaledFont(option.font, 0.88));
        painter->setPen(theme().muted);
        drawTextLine(*painter, line.translated(0, line.height()), Qt::AlignLeft, lines.value(1), Qt::ElideRight);
        painter->drawText(line.adjusted(0, 2 * line.height(), 0, 3 * line.height() + 2), Qt::TextWordWrap,
                          lines.value(2));
        painter->restore();
    }
};

} // namespace

EventListModel::EventListModel(Workspace& workspace, Rows rows) : workspace_(workspace), rows_(std::move(rows)) {
    connect(&workspace, &Workspace::snapshotChanged, this, &EventListModel::reload);
    connect(&workspace, &Workspace::positionChanged, this, &EventListModel::reload);
}

void EventListModel::reload() {
    const std::span<const Row> all = rows_(*workspace_.snapshot());
    const std::span<const Row> arrived(all.begin(), std::ranges::lower_bound(all, Row{workspace_.position().rows}));
    if (arrived.data() == arrived_.data() && arrived.size() == arrived_.size())
        return;
    const QScopedValueRollback changing(changing_, true);
    beginResetModel();
    arrived_ = arrived;
    listed_ = std::min(this->arrived(), firstListed);
    endResetModel();
}

std::optional<int> EventListModel::indexOf(Row row) const {
    const auto found = std::ranges::lower_bound(arrived_, row);
    const int index = static_cast<int>(arrived_.end() - found) - 1;
    return index >= 0 && index < listed_ && *found == row ? std::optional(index) : std::nullopt;
}

bool EventListModel::canFetchMore(const QModelIndex& parent) const {
    return !parent.isValid() && !changing_ && listed_ < arrived();
}

void EventListModel::fetchMore(const QModelIndex& parent) {
    if (!canFetchMore(parent))
        return;
    const int more = std::min(listed_, arrived() - listed_);
    const QScopedValueRollback changing(changing_, true);
    beginInsertRows({}, listed_, listed_ + more - 1);
    listed_ += more;
    endInsertRows();
}

int EventListModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : listed_;
}

QString EventListModel::text(Row row) const {
    const ReplaySnapshot& snapshot = *workspace_.snapshot();
    const EventLog& log = snapshot.log;
    const QString key = log.keyColumns.empty() ? QString() : qs(keyText(log, log.keyOf(row))) + " · ";
    const Instant watermark = snapshot.watermarks.metBy(row);
    QString arrival = tr("Arrived %1").arg(qs(snapshot.times.time(log.arrivalTime[row])));
    if (watermark != noWatermark)
        arrival += tr(", watermark %1").arg(qs(snapshot.times.time(watermark)));
    return tr("%1 · %2happened %3\n%4\n%5")
        .arg(qs(halfName(log, row)), key, qs(snapshot.times.time(log.eventTime[row])), arrival,
             qs(capitalised(snapshot.narrator.reason(row))));
}

QVariant EventListModel::data(const QModelIndex& index, int role) const {
    const Row row = rowAt(index.row());
    const ReplaySnapshot& snapshot = *workspace_.snapshot();
    switch (role) {
    case Qt::DisplayRole: return textOrError([&] { return text(row); });
    case fateRole: return static_cast<int>(snapshot.replay.fates[row]);
    case Qt::ToolTipRole:
        return textOrError([&] {
            return tr("<p>%1</p><p>Line %2: %3</p>")
                .arg(escaped(snapshot.narrator.event(row).text()), escaped(snapshot.log.lineOf(row)),
                     escaped(printable(snapshot.log.source->json(snapshot.log.sourceOffset[row]), 600)));
        });
    default: return {};
    }
}

EventList::EventList(Workspace& workspace, const QString& name, EventListModel::Rows rows)
    : workspace_(workspace), model_(workspace, std::move(rows)), view_(makeTable(name)),
      empty_(makeParagraph({}, "muted")) {
    view_->setModel(&model_);
    view_->setFont(fontFor({}, font()));
    view_->setItemDelegate(new EventDelegate(this));
    view_->horizontalHeader()->hide();
    view_->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    view_->verticalHeader()->setDefaultSectionSize(4 * fontMetrics().height() + 10);
    view_->hide();
    view_->setMinimumHeight(view_->verticalHeader()->defaultSectionSize());
    empty_->setAlignment(Qt::AlignTop);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->addWidget(view_);
    layout->addWidget(empty_);

    connect(&model_, &QAbstractItemModel::modelReset, this, [this] {
        view_->setVisible(count() > 0);
        empty_->setVisible(count() == 0);
        markSelection();
        Q_EMIT countChanged();
    });
    const auto select = [this](const QModelIndex& index) { workspace_.selectEvent(model_.rowAt(index.row())); };
    connect(view_, &QTableView::clicked, this, select);
    connect(view_, &QTableView::activated, this,
            [this](const QModelIndex& index) { workspace_.goTo(model_.rowAt(index.row())); });
    connect(&workspace.selection, &SelectionModel::changed, this, &EventList::markSelection);
}

void EventList::setEmptyText(const QString& text) {
    empty_->setText(text);
}

void EventList::markSelection() {
    const std::optional<Row> row = workspace_.selection.row();
    if (const auto index = row ? model_.indexOf(*row) : std::nullopt)
        view_->setCurrentIndex(model_.index(*index));
    else
        view_->clearSelection();
}

} // namespace tideline::ui
