#include "ui/timeline/event_time_view.h"

#include "core/base/text.h"
#include "core/engine/window/window_assigner.h"
#include "ui/timeline/pane_painter.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/text_line.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <QPainter>
#include <QToolTip>
#include <QWheelEvent>

#include <algorithm>
#include <cmath>

namespace tideline::ui {

EventTimeView::EventTimeView(Workspace& workspace) : workspace_(workspace) {
    setMouseTracking(true);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setFocusPolicy(Qt::StrongFocus);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    const auto repaint = qOverload<>(&QWidget::update);
    connect(&workspace, &Workspace::positionChanged, this, repaint);
    connect(&workspace.layout, &ViewLayout::changed, this, repaint);
    connect(&workspace.viewport, &Viewport::changed, this, repaint);
    connect(&workspace.selection, &SelectionModel::changed, this, repaint);
}

void EventTimeView::setEditor(EventEditor& editor) {
    editor_ = &editor;
    connect(&editor, &EventEditor::activeChanged, this, qOverload<>(&QWidget::update));
    connect(&editor, &EventEditor::dragMoved, this, qOverload<>(&QWidget::update));
    connect(&workspace_, &Workspace::snapshotChanged, this, [this] {
        if (!dragging_)
            grabbedDot_.reset(); // its row means another event now
    });
}

TimeScale EventTimeView::scale() const {
    if (!margin_)
        margin_ = fontMetrics().horizontalAdvance("00 Jan 00:00") + 4.0;
    return {workspace_.viewport.span(), *margin_, width() - 10.0};
}

void EventTimeView::paintGround(QPainter& painter, bool roomy) const {
    painter.fillRect(rect(), theme().card);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(fontFor({}, scaledFont(font(), roomy ? 1.0 : 0.9)));
}

void EventTimeView::paintGrid(QPainter& painter, const QRectF& plot, bool labelled) const {
    const TimeScale across = scale();
    for (const Tick& tick : across.ticks(workspace_.snapshot()->times, 92 * typeScale())) {
        const int x = qRound(across.pixel(tick.time));
        painter.fillRect(QRect(x, qRound(plot.top()), 1, qRound(plot.height())), withAlpha(theme().muted, 0.17));
        painter.setPen(theme().muted);
        if (labelled && x + widthOfLine(qs(tick.label), painter.font()) / 2 < width())
            drawTextLine(painter, QRectF(x, plot.bottom() + 3, 0, painter.fontMetrics().height()), Qt::AlignHCenter,
                         qs(tick.label));
    }
}

void EventTimeView::paintDrag(QPainter& painter, double y) const {
    const auto [happened, arrived] = drag()->to;
    const QPointF centre(scale().pixel(happened), y);
    const double radius = 11 * typeScale();
    painter.setClipping(false);
    painter.setPen(QPen(theme().text, 1.5, Qt::DotLine));
    painter.setBrush(Qt::NoBrush);
    painter.drawEllipse(centre, radius, radius);
    if (!grabbedDot_)
        return;
    const TimeWriter& times = workspace_.snapshot()->times;
    paintFlag(painter, centre, radius,
              tr("happens %1, arrives %2").arg(qs(times.time(happened)), qs(times.time(arrived))));
}

void EventTimeView::paintComing(QPainter& painter, Row row, double y, std::span<const QRectF> taken) const {
    if (workspace_.position().includes(row))
        return;
    const ReplaySnapshot& now = *workspace_.snapshot();
    const Instant happened = now.log.eventTime[row];
    const QPointF centre(scale().pixel(happened), y);
    const QPointF across(13 * typeScale(), 0);
    const QPointF down = across.transposed();
    const double line = painter.fontMetrics().height();
    QRectF ghosts(centre - across, centre + across);
    for (const Row other : workspace_.coming) {
        const double x = scale().pixel(now.log.eventTime[other]);
        if (other > row && now.log.keyOf(other) == now.log.keyOf(row) && std::abs(x - centre.x()) < across.x())
            return; // the later one would cover it
        ghosts.setCoords(std::min(ghosts.left(), x - across.x()), y, std::max(ghosts.right(), x + across.x()), y);
    }
    painter.setPen(QPen(theme().restatedText, 1.3 * typeScale(), Qt::DashLine));
    if (const WindowAssigner assigner(now.pipeline); assigner.merges()) {
        const QPointF end(scale().pixel(assigner.sessionOf(happened).end), y);
        painter.drawLines({QLineF(centre, end), QLineF(end - down / 2, end + down / 2)});
        drawTextLine(painter, QRectF(centre - QPointF(0, 1.3 * line), end), Qt::AlignHCenter, tr("its gap"));
    }
    painter.setBrush(theme().tint(theme().restated, 0.15));
    painter.drawPolygon(QPolygonF{centre - across, centre - down, centre + across, centre + down});
    drawTextLine(painter, QRectF(centre, centre), Qt::AlignHCenter, "?");
    if (row != workspace_.coming.back())
        return;
    const QString text = textOrError([&] {
        return tr("%1 is from %2\nand arrives at %3")
            .arg(qs(printable(eventName(now.log, row), 12)), qs(now.times.time(happened)),
                 qs(now.times.time(now.log.arrivalTime[row])));
    });
    QRectF box = painter.boundingRect(QRectF(), Qt::AlignLeft, text);
    const auto fitsAt = [&](double left) {
        box.moveTo(left, y - box.height() / 2);
        return left >= painter.clipBoundingRect().left() && box.right() <= width() &&
               std::ranges::none_of(taken, [&box](const QRectF& other) { return other.intersects(box); });
    };
    // A session's gap is drawn to the right.
    if ((!now.pipeline.window.isSession() && fitsAt(ghosts.right() + 5)) || fitsAt(ghosts.left() - 5 - box.width()))
        painter.drawText(box, box.left() < centre.x() ? Qt::AlignRight : Qt::AlignLeft, text);
}

void EventTimeView::paintFlag(QPainter& painter, QPointF point, double apart, const QString& text) const {
    QRectF flag(0, 0, painter.fontMetrics().horizontalAdvance(text) + 14, painter.fontMetrics().height() + 4);
    const double above = point.y() - apart - 3 - flag.height();
    flag.moveTo(std::max(std::min(point.x() - flag.width() / 2, width() - flag.width()), 0.0),
                above > 0 ? above : point.y() + apart + 3);
    drawPill(painter, flag, theme().text, text);
}

QString EventTimeView::toolTipAt(QPointF point) const {
    const ReplaySnapshot& snapshot = *workspace_.snapshot();
    if (const Dot* dot = dotUnder(point)) {
        const Narration said = snapshot.narrator.event(dot->row);
        return "<b>" + escaped(said.lead) + "</b>" + escaped(said.rest);
    }
    const Bar* bar = barUnder(point);
    if (!bar)
        return hintAt(point);
    if (bar->folded > 1)
        return tr("%1, too small to tell apart. Zoom in to see them.")
            .arg(qs(counted(bar->folded, windowNoun(snapshot.pipeline))));
    QStringList lines;
    for (const std::string& line : snapshot.narrator.window(bar->state, workspace().position()))
        lines.append(lines.isEmpty() ? "<b>" + escaped(line) + "</b>" : escaped(line));
    return lines.join("<br>");
}

bool EventTimeView::event(QEvent* event) {
    if (event->type() == QEvent::FontChange)
        margin_.reset();
    if (event->type() != QEvent::ToolTip || !workspace_.snapshot())
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const QString text = textOrError([&] { return toolTipAt(help->pos()); });
    QToolTip::showText(help->globalPos(), text.isEmpty() ? text : "<p>" + text + "</p>", this,
                       QRect(help->pos() - QPoint(4, 4), QSize(9, 9)));
    return true;
}

void EventTimeView::panBy(double pixels) {
    if (workspace_.playback.direction())
        workspace_.viewport.setFollows(false);
    workspace_.viewport.pan(scale().timeAt(scale().from - pixels) - scale().span.start);
}

void EventTimeView::wheelEvent(QWheelEvent* event) {
    if (!workspace_.snapshot())
        return;
    const QPointF turned = event->angleDelta();
    if (event->modifiers().testFlag(Qt::ShiftModifier) || std::abs(turned.x()) > std::abs(turned.y()))
        panBy((turned.x() + turned.y()) / 2);
    else if (event->modifiers().testFlag(Qt::ControlModifier) || !scrollBy(turned.y() / 2))
        workspace_.viewport.zoom(std::pow(0.8, turned.y() / 120), scale().timeAt(event->position().x()));
}

Instant EventTimeView::eventTimeAt(double x) const {
    const TimeScale across = scale();
    return snapped(across.timeAt(std::clamp(x, across.from, std::max(across.from, across.to))), 4 * across.perPixel());
}

void EventTimeView::dragEventBy(QPointF moved) {
    constexpr double clearly = 7;
    if (!std::exchange(dragging_, true))
        editor_->beginDrag(grabbedDot_->row);
    if (!drag())
        return;
    draggedAlong_ |= std::abs(moved.x()) > clearly ? Qt::Horizontal : Qt::Orientations();
    draggedAlong_ |= std::abs(moved.y()) > clearly ? Qt::Vertical : Qt::Orientations();
    Clocks to = drag()->from;
    if (draggedAlong_.testFlag(Qt::Horizontal))
        to.happened = eventTimeAt(grabbedDot_->centre.x() + moved.x());
    if (draggedAlong_.testFlag(Qt::Vertical))
        to.arrived = arrivalAt(grabbedDot_->centre.y() + moved.y()).value_or(to.arrived);
    editor_->dragTo(to);
}

void EventTimeView::mousePressEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton || !workspace_.snapshot())
        return;
    grabbedAt_ = event->position();
    draggedAlong_ = {};
    if (const Dot* dot = dotUnder(event->position()); dot && editing())
        grabbedDot_ = *dot;
}

void EventTimeView::mouseMoveEvent(QMouseEvent* event) {
    const QPointF point = event->position();
    if (!grabbedAt_) {
        if (editing() && dotUnder(point))
            setCursor(arrivalAt(point.y()) ? Qt::SizeAllCursor : Qt::SizeHorCursor);
        else
            setCursor(dotUnder(point) || barUnder(point) ? Qt::PointingHandCursor : Qt::ArrowCursor);
        return;
    }
    const QPointF moved = point - *grabbedAt_;
    if (!dragging_ && moved.manhattanLength() <= 4)
        return;
    if (grabbedDot_) {
        dragEventBy(moved);
        return;
    }
    dragging_ = true;
    setCursor(Qt::ClosedHandCursor);
    panBy(moved.x());
    scrollBy(moved.y());
    grabbedAt_ = point;
}

void EventTimeView::mouseReleaseEvent(QMouseEvent* event) {
    const bool pressed = std::exchange(grabbedAt_, std::nullopt).has_value();
    unsetCursor();
    if (std::exchange(grabbedDot_, std::nullopt))
        editor_->endDrag();
    if (std::exchange(dragging_, false) || !pressed)
        return;
    if (const Dot* dot = dotUnder(event->position()))
        workspace_.selectEvent(dot->row);
    else if (const Bar* bar = barUnder(event->position()))
        workspace_.selectWindow(WindowState(bar->state));
    else
        clickedBeside(event->position());
}

void EventTimeView::mouseDoubleClickEvent(QMouseEvent* event) {
    const QPointF point = event->position();
    if (const Dot* dot = dotUnder(point))
        workspace_.goTo(dot->row);
    else if (editing() && event->button() == Qt::LeftButton && point.x() >= scale().from)
        editor_->add(eventTimeAt(point.x()), arrivalAt(point.y()), keyAt(point.y()));
}

} // namespace tideline::ui
