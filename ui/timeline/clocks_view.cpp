#include "ui/timeline/clocks_view.h"

#include "ui/timeline/history_painter.h"
#include "ui/timeline/pane_painter.h"
#include "ui/widgets/marker.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/text_line.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <QPainter>

#include <algorithm>

namespace tideline::ui {
namespace {

/// With its top left at the first of `corners` where it is whole and clear of `taken`. Otherwise it is left out.
void paintLabel(QPainter& painter, const QString& text, std::initializer_list<QPointF> corners,
                std::vector<QRectF>& taken) {
    const QSizeF size(widthOfLine(text, painter.font()), painter.fontMetrics().height());
    for (const QPointF corner : corners) {
        const QRectF box(corner, size);
        if (painter.clipBoundingRect().contains(box) &&
            std::ranges::none_of(taken, [&box](const QRectF& other) { return other.intersects(box); })) {
            painter.fillRect(box.adjusted(-1, 2, 1, -2), withAlpha(theme().card, 0.8));
            drawTextLine(painter, taken.emplace_back(box), Qt::AlignLeft, text);
            return;
        }
    }
}

} // namespace

ClocksView::ClocksView(Workspace& workspace) : EventTimeView(workspace) {
    setObjectName("clocks");
    setAccessibleName(tr("Event time against arrival time"));
    setMinimumHeight(130);
    connect(&workspace.document, &Document::comparisonChanged, this, qOverload<>(&QWidget::update));
    connect(&workspace.playhead, &Playhead::moved, this, qOverload<>(&QWidget::update));
    connect(&workspace, &Workspace::snapshotChanged, this, [this] { scene_ = {}; });
}

QString ClocksView::hintAt(QPointF /*point*/) const {
    if (workspace().snapshot()->replay.isBatch())
        return tr("Each bar is a run, across the event times that it rewrites. It sees the events above it.");
    return tr("The staircase is the watermark. An event to the left of it was behind the watermark when it arrived. "
              "On the dashed line an event arrives the moment it happens.");
}

std::optional<Instant> ClocksView::arrivalAt(double y) const {
    return snapped(down_.timeAt(std::clamp(y, 0.0, 1.0 * height())), down_.perPixel());
}

void ClocksView::paintArrivalAxis(QPainter& painter, const TimeScale& down) const {
    const ReplaySnapshot& snapshot = *workspace().snapshot();
    const double line = painter.fontMetrics().height();
    const double now = down.pixel(workspace().playhead.time());
    const auto label = [&](double y, const std::string& text) {
        drawTextLine(painter, QRectF(0, y, scale().from, 0), Qt::AlignLeft, qs(text));
    };
    painter.setPen(theme().muted);
    for (const Tick& tick : down.ticks(snapshot.times, 1.7 * line)) {
        if (std::abs(down.pixel(tick.time) - now) > line)
            label(down.pixel(tick.time), tick.label);
    }
    painter.setPen(QPen(theme().text, 1));
    painter.drawLine(QPointF(scale().from, qRound(now) + 0.5), QPointF(scale().to, qRound(now) + 0.5));
    const QFont plain = painter.font();
    painter.setFont(scaledFont(plain, 1, QFont::DemiBold));
    const Duration precision =
        down.span.length() < std::chrono::minutes(1) ? std::chrono::milliseconds(1) : std::chrono::seconds(1);
    label(now, workspace().playhead.atEnd(Direction::Forward)
                   ? "end"
                   : snapshot.times.clock(floorTo(workspace().playhead.time(), precision)));
    painter.setFont(plain);
}

void ClocksView::paintCallout(QPainter& painter, Row row, bool selected, std::vector<QRectF>& taken) const {
    const ReplaySnapshot& snapshot = *workspace().snapshot();
    const Fate fate = snapshot.replay.fates[row];
    const Instant time = snapshot.log.eventTime[row];
    const QPointF centre(scale().pixel(time), down_.pixel(snapshot.log.arrivalTime[row]));
    if (!snapshot.log.clientTime.empty()) {
        const QPointF written(scale().pixel(snapshot.log.clientTime[row]), centre.y());
        painter.setPen(QPen(theme().muted, 1.2, Qt::DotLine));
        painter.drawLine(written, centre);
        drawHalo(painter, written, theme().muted, 3);
    }
    drawMarker(painter, centre, fate, std::max(scene_.dotRadius, 5 * typeScale()));
    drawHalo(painter, centre, selected ? theme().text : theme().of(fate), 12 * typeScale());
    const Instant watermark = snapshot.watermarks.metBy(row);
    if (!isNotable(fate) || time >= watermark)
        return;
    const QString text = tr("%1 behind the watermark").arg(qs(shortWords(watermark - time)));
    const QSizeF size(widthOfLine(text, painter.font()), painter.fontMetrics().height());
    const double apart = 14 * typeScale();
    const double left = centre.x() - apart - size.width();
    const double right = std::min(centre.x() + apart, scale().to - size.width());
    // Below the playhead's line nothing has arrived yet, so only the watermark's pill can be in the way.
    const double below = centre.y() + apart;
    const double lower = below + size.height() + 6;
    painter.setPen(theme().textOf(fate));
    paintLabel(
        painter, text,
        {{left, below}, {right, below}, {left, lower}, {right, lower}, {left, centre.y() - size.height() - apart}},
        taken);
}

void ClocksView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    paintGround(painter, height() > 300 * typeScale());
    const ReplaySnapshot* snapshot = workspace().snapshot();
    if (!snapshot)
        return;
    const Instant now = workspace().playhead.time();
    const Position position = workspace().position();
    const TimeScale across = scale();
    // The axis must not move under a drag, and it leaves room to make an event arrive later than all the others.
    if (!drag()) {
        const Span arrivals = arrivalsInView(*snapshot, across.span, now);
        down_.span = editing() && arrivals == snapshot->arrivals ? hullOf(arrivals, across.span) : arrivals;
    }
    const double line = painter.fontMetrics().height();
    const QRectF plot(QPointF(across.from, 0), QPointF(across.to, height() - line - 4));
    down_.from = 10;
    down_.to = plot.bottom() - 1.6 * line;
    scene_ = layOutClocks(*snapshot, position, now, across, down_);
    const std::optional<std::size_t> figure = workspace().document.comparison()->selection.figure;
    labelDots(scene_.dots, *snapshot, figure, std::nullopt);
    const PanePainter panes(*snapshot, boxedKey(), position, across, down_);
    paintGrid(painter, plot, true);
    painter.setClipRect(plot);
    panes.paintBoxes(painter, now);
    std::vector<QRectF> taken;
    const QPointF onDiagonal = paintLines(painter, plot, taken);
    paintHistory(painter, *snapshot, position, across, down_, taken);
    painter.setClipping(false);
    paintArrivalAxis(painter, down_);
    painter.setClipRect(plot.adjusted(-8, 0, 8, 0));
    for (const Dot& dot : scene_.dots) {
        if (!dot.label.isEmpty())
            taken.emplace_back(dot.centre - QPointF(12, 8), QSizeF(24, 16));
    }
    panes.paintPanes(painter, figure.value_or(0), taken);
    paintDots(painter, taken);

    const std::optional<Row> selected = workspace().selection.row();
    if (selected && position.includes(*selected))
        paintCallout(painter, *selected, true, taken);
    else if (const auto row = currentRow(snapshot->watermarks, position))
        paintCallout(painter, *row, false, taken);
    painter.setPen(theme().muted);
    if (!onDiagonal.isNull())
        paintLabel(painter, tr("no delay"), {onDiagonal + QPointF(6, -1.2 * line), onDiagonal + QPointF(-4 * line, 0)},
                   taken);
    for (const Row row : workspace().coming)
        paintComing(painter, row, down_.pixel(snapshot->log.arrivalTime[row]), taken);
    if (drag())
        paintDrag(painter, down_.pixel(drag()->to.arrived));
}

std::optional<KeyId> ClocksView::boxedKey() const {
    if (const std::vector<KeyId> chosen = workspace().chosenKeys(); !chosen.empty())
        return chosen.front();
    const std::vector<KeyId>& keys = workspace().snapshot()->navigation.keyOrder;
    return keys.size() == 1 ? keys.front() : workspace().spokenKey();
}

QPointF ClocksView::paintLines(QPainter& painter, const QRectF& plot, std::vector<QRectF>& taken) const {
    QPointF onDiagonal;
    const TimeScale across = scale();
    const QPointF tip = scene_.watermarks.last();
    const double line = painter.fontMetrics().height();
    painter.setPen(Qt::NoPen);
    painter.setBrush(withAlpha(theme().accent, 0.1));
    painter.drawPolygon(scene_.watermarks + QPolygonF{{across.from - 2, tip.y()}, {across.from - 2, down_.from}});
    if (const Span shared{std::max(across.span.start, down_.span.start), std::min(across.span.end, down_.span.end)};
        shared.length() > Duration::zero()) {
        const QLineF diagonal(across.pixel(shared.start), down_.pixel(shared.start), across.pixel(shared.end),
                              down_.pixel(shared.end));
        painter.setPen(QPen(withAlpha(theme().muted, 0.6), 1, Qt::DashLine));
        painter.drawLine(diagonal);
        onDiagonal = diagonal.pointAt(0.8);
    }
    painter.setPen(QPen(theme().accent, 2.5, Qt::SolidLine, Qt::FlatCap, Qt::MiterJoin));
    painter.drawPolyline(scene_.watermarks);
    const Instant watermark = workspace().snapshot()->watermarks.valueAt(workspace().position());
    if (!across.span.contains(watermark))
        return onDiagonal;
    const QString text = tr("watermark %1").arg(qs(workspace().snapshot()->times.clock(watermark)));
    QRectF pill(0, tip.y() + 12, widthOfLine(text, painter.font()) + 18, line + 4);
    pill.moveLeft(std::max(std::min(tip.x() - 12, plot.right() - pill.width()), plot.left()));
    pill.moveBottom(std::min(pill.bottom(), plot.bottom()));
    drawPill(painter, taken.emplace_back(pill), theme().accent, text);
    return onDiagonal;
}

void ClocksView::paintDots(QPainter& painter, std::vector<QRectF>& taken) const {
    const double line = painter.fontMetrics().height();
    for (const Dot& dot : scene_.dots) {
        const double radius = isNotable(dot.fate) ? std::max(scene_.dotRadius, 3.5 * typeScale()) : scene_.dotRadius;
        drawMarker(painter, dot.centre, dot.fate, radius);
        if (isReadTwice(workspace().snapshot()->replay, dot.row, workspace().position()))
            drawSecondReading(painter, dot.centre, radius);
        if (dot.label.isEmpty())
            continue;
        const double width = widthOfLine(dot.label, painter.font());
        painter.setPen(theme().textOf(dot.fate));
        paintLabel(painter, dot.label,
                   {dot.centre + QPointF(radius + 7, -line - 1), dot.centre + QPointF(-width / 2, -line - radius - 6),
                    dot.centre + QPointF(-width - radius - 7, -line - 1), dot.centre + QPointF(13, -line / 2)},
                   taken);
    }
}

} // namespace tideline::ui
