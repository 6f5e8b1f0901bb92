#include "ui/charts/plot_view.h"

#include "ui/widgets/widgets.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include <algorithm>

namespace tideline::ui {

PlotView::PlotView(const char* name, const QString& description) {
    setObjectName(name);
    setAccessibleName(description);
    setMouseTracking(true);
    setMinimumSize(130, 100);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

const PlotView::HitArea* PlotView::hitAreaAt(QPointF point) const {
    const auto found = std::find_if(hitAreas_.rbegin(), hitAreas_.rend(),
                                    [point](const HitArea& spot) { return spot.area.contains(point); });
    return found == hitAreas_.rend() ? nullptr : &*found;
}

bool PlotView::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    if (const HitArea* spot = hitAreaAt(help->pos()); spot && !spot->hint.isEmpty())
        QToolTip::showText(help->globalPos(), "<p style='white-space:pre'>" + spot->hint.toHtmlEscaped() + "</p>", this,
                           spot->area.toRect());
    else
        QToolTip::hideText();
    return true;
}

void PlotView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(scaledFont(font(), 0.88));
    hitAreas_ = paint(painter, rect());
}

void PlotView::mousePressEvent(QMouseEvent* event) {
    if (const HitArea* spot = hitAreaAt(event->position()); spot && spot->choice && event->button() == Qt::LeftButton)
        Q_EMIT chosen(*spot->choice);
}

void PlotView::mouseMoveEvent(QMouseEvent* event) {
    const HitArea* spot = hitAreaAt(event->position());
    setCursor(spot && spot->choice ? Qt::PointingHandCursor : Qt::ArrowCursor);
}

} // namespace tideline::ui
