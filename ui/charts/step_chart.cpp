#include "ui/charts/step_chart.h"

#include "ui/charts/chart_points.h"
#include "ui/charts/line_chart.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/time_scale.h"
#include "ui/widgets/widgets.h"

#include <QMouseEvent>

namespace tideline::ui {

Plot paintArrivalAxes(QPainter& painter, const QWidget& chart, Span arrivals, const TimeWriter& times, const Axis& up) {
    const double labelWidth = 38 * typeScale();
    const TimeScale scale{arrivals, 0, chart.width() - labelWidth};
    // Round steps lie far apart, and a single label gives no scale.
    std::vector<Tick> ticks = scale.ticks(times, 70 * typeScale());
    if (ticks.size() < 3)
        ticks = scale.ticks(times, 36 * typeScale());
    Axis across;
    for (const Tick& tick : ticks)
        across.ticks.push_back({scale.pixel(tick.time) / scale.to, qs(tick.label)});
    painter.setFont(scaledFont(chart.font(), 0.85));
    return paintAxes(painter, chart.rect(), across, up, labelWidth);
}

std::pair<double, double> StepChart::Content::range() const {
    std::pair range(0.0, 0.0);
    for (const Curve& curve : curves) {
        for (const QPointF& point : curve.points)
            range = {std::min(range.first, point.y()), std::max(range.second, point.y())};
    }
    for (const QPointF& point : band)
        range = {std::min(range.first, point.y()), std::max(range.second, point.y())};
    return range;
}

StepChart::StepChart() {
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMinimumSize(90, 48);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
}

void StepChart::setContent(const Content& content, const ReplaySnapshot& snapshot) {
    content_ = content;
    arrivals_ = snapshot.arrivals;
    times_ = snapshot.times;
    picture_.invalidate();
    update();
}

void StepChart::setPlayhead(double x, bool hidesFuture) {
    const bool moved = qRound(std::exchange(playhead_, x) * width()) != qRound(x * width());
    if (std::exchange(hidesFuture_, hidesFuture) != hidesFuture || moved)
        update();
}

void StepChart::paintCurves(QPainter& painter) {
    painter.fillRect(rect(), theme().card);
    if (!times_)
        return;
    // Without a margin a curve along the edge would be cut in half.
    const double margin = (content_.ticks.back() - content_.ticks.front()) / 70;
    Axis up{content_.ticks.front() - margin, content_.ticks.back() + margin};
    for (const double tick : content_.ticks)
        up.ticks.push_back({tick, compactNumber(tick)});
    std::vector<ChartSeries> series;
    series.reserve(content_.curves.size());
    for (const Curve& curve : content_.curves)
        series.push_back({curve.points, QPen(curve.colour, 2 * typeScale(), curve.style, Qt::FlatCap, Qt::BevelJoin)});
    plot_ = paintArrivalAxes(painter, *this, arrivals_, *times_, up);
    painter.setRenderHint(QPainter::Antialiasing);
    paintLineChart(painter, plot_.rect, plot_.across, up, series, false);
    QPolygonF band{plot_.at(1, 0), plot_.at(0, 0)};
    for (const QPointF& point : content_.band)
        band.append(plot_.at(point.x(), point.y()));
    painter.setPen(Qt::NoPen);
    painter.setBrush(withAlpha(theme().final, 0.25));
    painter.drawPolygon(band);
}

void StepChart::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    if (!picture_.draw(painter, *this, [this](QPainter& drawing) { paintCurves(drawing); }))
        paintCurves(painter);
    const QRectF line(qRound(plot_.x(playhead_)), plot_.rect.top(), 1, plot_.rect.height());
    painter.fillRect(line.adjusted(1, -2, width(), 2), withAlpha(theme().card, hidesFuture_ ? 1 : 0.72));
    painter.fillRect(line, theme().text);
}

void StepChart::mouseMoveEvent(QMouseEvent* event) {
    if (event->buttons().testFlag(Qt::LeftButton) && times_)
        Q_EMIT sought((event->position().x() - plot_.rect.left()) / plot_.rect.width());
}

} // namespace tideline::ui
