#include "ui/charts/delay_map.h"

#include "core/base/text.h"
#include "ui/charts/chart_points.h"
#include "ui/charts/step_chart.h"
#include "ui/state/background_refresher.h"
#include "ui/widgets/marker.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/time_scale.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include <algorithm>
#include <cmath>

namespace tideline::ui {

DelayMap::DelayMap(Workspace& workspace) : workspace_(workspace) {
    setObjectName("delayMap");
    setAccessibleName(tr("How late events were"));
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMouseTracking(true);
    setMinimumHeight(100);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    new BackgroundRefresher(*this, workspace, [this](const auto& snapshot, const FigureSelection&) {
        return [this, snapshot](const Progress& progress) {
            return [this, snapshot, grid = std::make_shared<const DelayGrid>(snapshot->replay, progress)] {
                grid_ = snapshot.get() == workspace_.snapshot() ? grid : nullptr;
                ground_.invalidate();
                update();
            };
        };
    });
    connect(&workspace.document, &Document::snapshotChanged, this, [this] { grid_.reset(); });
    connect(&workspace.playhead, &Playhead::moved, this, qOverload<>(&QWidget::update));
    connect(&workspace.layout, &ViewLayout::changed, this, qOverload<>(&QWidget::update));
}

QPointF DelayMap::pointOf(Row row) const {
    const ReplaySnapshot& snapshot = *workspace_.snapshot();
    return plot_.at(chartX(snapshot, snapshot.log.arrivalTime[row]), grid_->heightOf(snapshot.log.delayOf(row)));
}

void DelayMap::paintGround(QPainter& painter) {
    const ReplaySnapshot& snapshot = *workspace_.snapshot();
    plot_ = paintArrivalAxes(painter, *this, snapshot.arrivals, snapshot.times, durationAxis(grid_->low, grid_->high));
    const double left = plot_.x(chartX(snapshot, grid_->arrivals.start));
    const QSizeF cell((plot_.x(chartX(snapshot, grid_->arrivals.end)) - left) / DelayGrid::columns,
                      plot_.rect.height() / DelayGrid::levels);
    const double most = std::ranges::max(grid_->counts);
    for (std::size_t i = 0; i < grid_->counts.size(); ++i) {
        if (grid_->counts[i] == 0)
            continue;
        const std::size_t column = i / DelayGrid::levels;
        const QRectF box({left + static_cast<double>(column) * cell.width(),
                          plot_.rect.bottom() - static_cast<double>(i % DelayGrid::levels + 1) * cell.height()},
                         cell);
        painter.fillRect(box.toAlignedRect(),
                         theme().tint(theme().onTime, 0.14 + 0.86 * std::sqrt(grid_->counts[i] / most)));
    }
    painter.setRenderHint(QPainter::Antialiasing);
    for (const DelayGrid::Mark& mark : grid_->marks)
        drawMarker(painter, pointOf(mark.row), mark.fate, (grid_->marks.size() > 300 ? 2.5 : 3.5) * typeScale());
}

void DelayMap::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const bool cached = grid_ && ground_.draw(painter, *this, [this](QPainter& drawing) { paintGround(drawing); });
    if (!cached)
        painter.fillRect(rect(), theme().card);
    if (!grid_) {
        painter.setPen(theme().muted);
        painter.drawText(rect(), Qt::AlignCenter, tr("Working it out…"));
        return;
    }
    if (!cached)
        paintGround(painter);
    const int x = qRound(plot_.x(chartX(*workspace_.snapshot(), workspace_.playhead.time())));
    painter.fillRect(QRect(QPoint(x, 0), QPoint(width(), qRound(plot_.rect.bottom()))),
                     withAlpha(theme().card, workspace_.layout.hidesFuture() ? 1 : 0.6));
    painter.fillRect(QRect(x, 0, 1, qRound(plot_.rect.bottom())), theme().text);
}

const DelayGrid::Mark* DelayMap::markUnder(QPointF point) const {
    if (!grid_ || workspace_.layout.hidesFuture())
        return nullptr;
    const auto distance = [&](const DelayGrid::Mark& mark) { return (pointOf(mark.row) - point).manhattanLength(); };
    const auto nearest = std::ranges::min_element(grid_->marks, {}, distance);
    return nearest != grid_->marks.end() && distance(*nearest) < 8 ? &*nearest : nullptr;
}

bool DelayMap::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const DelayGrid::Mark* mark = markUnder(help->pos());
    const auto describe = [&] {
        return "<p>" + escaped(workspace_.snapshot()->narrator.event(mark->row).text()) + "</p>" +
               (mark->events > 1 ? tr("<p>This mark stands for %1.</p>").arg(qs(counted(mark->events, "event")))
                                 : QString());
    };
    QToolTip::showText(help->globalPos(), mark ? textOrError(describe) : QString(), this);
    return true;
}

void DelayMap::mousePressEvent(QMouseEvent* event) {
    if (const DelayGrid::Mark* mark = markUnder(event->position()); mark && event->button() == Qt::LeftButton)
        workspace_.watch(mark->row);
    else
        mouseMoveEvent(event);
}

void DelayMap::mouseMoveEvent(QMouseEvent* event) {
    setCursor(markUnder(event->position()) ? Qt::PointingHandCursor : Qt::ArrowCursor);
    if (grid_ && isVisible() && event->buttons().testFlag(Qt::LeftButton))
        workspace_.playhead.seek(
            TimeScale{workspace_.snapshot()->arrivals, plot_.rect.left(), plot_.rect.right()}.timeAt(
                event->position().x()));
}

} // namespace tideline::ui
