#include "ui/charts/step_chart.h"

#include "ui/charts/chart_points.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/time_scale.h"
#include "ui/widgets/widgets.h"

#include <QAreaSeries>
#include <QCategoryAxis>
#include <QGraphicsLayout>
#include <QLineSeries>

namespace tideline::ui {
namespace {

void clearLabels(QCategoryAxis& axis) {
    for (const QString& label : axis.categoriesLabels())
        axis.remove(label);
}

} // namespace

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

StepChart::StepChart()
    : band_(new QAreaSeries(new QLineSeries(this), new QLineSeries(this))), across_(new QCategoryAxis),
      up_(new QCategoryAxis) {
    setRenderHint(QPainter::Antialiasing);
    setFrameShape(QFrame::NoFrame);
    viewport()->setAttribute(Qt::WA_OpaquePaintEvent);
    setFocusPolicy(Qt::NoFocus);
    setMinimumSize(90, 60);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    chart()->legend()->hide();
    chart()->setMargins({0, 0, 0, 0});
    chart()->layout()->setContentsMargins(0, 0, 0, 0);
    chart()->setBackgroundVisible(false);
    // QDateTimeAxis would show the machine's zone, so both axes get labels of our own.
    for (QCategoryAxis* axis : {across_, up_}) {
        axis->setLabelsPosition(QCategoryAxis::AxisLabelsPositionOnValue);
        axis->setLineVisible(false);
        axis->setTruncateLabels(false);
        chart()->addAxis(axis, axis == across_ ? Qt::AlignBottom : Qt::AlignLeft);
    }
    across_->setGridLineVisible(false);
    chart()->addSeries(band_);
    band_->attachAxis(across_);
    band_->attachAxis(up_);
    across_->setRange(0, 1);
    // The chart lays itself out some time after a change.
    connect(scene(), &QGraphicsScene::changed, this, [this](const QList<QRectF>& areas) {
        if (!areas.isEmpty())
            picture_.invalidate();
    });
}

void StepChart::setContent(const Content& content, const ReplaySnapshot& snapshot) {
    setBackgroundBrush(theme().card);
    for (QCategoryAxis* axis : {across_, up_})
        axis->setLabelsFont(scaledFont(font(), 0.82));
    while (curves_.size() < content.curves.size()) {
        chart()->addSeries(curves_.emplace_back(new QLineSeries));
        curves_.back()->attachAxis(across_);
        curves_.back()->attachAxis(up_);
    }
    for (std::size_t i = 0; i < curves_.size(); ++i) {
        const Curve curve = i < content.curves.size() ? content.curves[i] : Curve();
        curves_[i]->setPen(QPen(curve.colour, 2 * typeScale(), curve.style, Qt::FlatCap, Qt::BevelJoin));
        curves_[i]->replace(curve.points);
    }
    band_->setPen(Qt::NoPen);
    band_->setBrush(withAlpha(theme().final, 0.25));
    band_->upperSeries()->replace(content.band);
    band_->lowerSeries()->replace(QList<QPointF>{{0, 0}, {1, 0}});
    band_->setVisible(!content.band.isEmpty());

    // Without a margin a curve along the edge would be cut in half.
    const double margin = (content.ticks.back() - content.ticks.front()) / 70;
    clearLabels(*up_);
    up_->setRange(content.ticks.front() - margin, content.ticks.back() + margin);
    up_->setStartValue(up_->min() - margin);
    for (const double tick : content.ticks)
        up_->append(compactNumber(tick), tick);
    up_->setGridLinePen(QPen(theme().line, 1));
    up_->setLabelsColor(theme().muted);
    across_->setLabelsColor(theme().muted);
    arrivals_ = snapshot.arrivals;
    times_ = snapshot.times;
    labelTimes();
}

void StepChart::labelTimes() {
    picture_.invalidate();
    // One fixed plot area keeps neighbouring charts aligned whatever their labels are.
    const QFontMetricsF metrics(up_->labelsFont());
    double widest = 0;
    for (const QString& label : up_->categoriesLabels())
        widest = std::max(widest, metrics.horizontalAdvance(label));
    const QRectF plot = QRectF(rect()).adjusted(widest + 12, 6, -6, -metrics.height() - 8);
    chart()->setPlotArea(plot);
    clearLabels(*across_);
    if (!times_)
        return;
    const TimeScale scale{arrivals_, 0, plot.width()};
    across_->setStartValue(-1);
    // Round steps lie far apart, and a single label gives no scale.
    std::vector<Tick> ticks = scale.ticks(*times_, 62 * typeScale());
    if (ticks.size() < 3)
        ticks = scale.ticks(*times_, 36 * typeScale());
    for (const Tick& tick : ticks) {
        QString label = qs(tick.label);
        while (across_->categoriesLabels().contains(label)) // the axis drops a label that repeats
            label += QChar(0x200B);
        if (scale.pixel(tick.time) + metrics.horizontalAdvance(label) / 2 < plot.width())
            across_->append(label, scale.pixel(tick.time) / plot.width());
    }
}

void StepChart::setPlayhead(double x, bool hidesFuture) {
    if (std::exchange(hidesFuture_, hidesFuture) != hidesFuture)
        viewport()->update();
    const double width = chart()->plotArea().width();
    if (qRound(std::exchange(playhead_, x) * width) != qRound(x * width))
        viewport()->update();
}

void StepChart::drawForeground(QPainter* painter, const QRectF& /*area*/) {
    const QRectF plot = chart()->plotArea();
    const double x = qRound(plot.left() + playhead_ * plot.width()) + 0.5;
    painter->fillRect(QRectF(QPointF(x + 1, plot.top() - 2), plot.bottomRight() + QPointF(2, 2)),
                      withAlpha(theme().card, hidesFuture_ ? 1 : 0.72));
    painter->setPen(QPen(theme().text, 1));
    painter->drawLine(QPointF(x, plot.top()), QPointF(x, plot.bottom()));
}

void StepChart::paintEvent(QPaintEvent* event) {
    QPainter painter(viewport());
    const QRect area = viewport()->rect();
    const auto paintChart = [&](QPainter& drawing) {
        drawing.setRenderHints(renderHints());
        scene()->render(&drawing, area, area.translated(mapToScene(0, 0).toPoint()));
    };
    if (!picture_.draw(painter, *viewport(), paintChart)) {
        painter.end();
        QChartView::paintEvent(event);
        return;
    }
    painter.setRenderHints(renderHints());
    drawForeground(&painter, area);
}

void StepChart::resizeEvent(QResizeEvent* event) {
    QChartView::resizeEvent(event);
    labelTimes();
}

void StepChart::mousePressEvent(QMouseEvent* event) {
    mouseMoveEvent(event);
}

void StepChart::mouseMoveEvent(QMouseEvent* event) {
    const QRectF plot = chart()->plotArea();
    if (event->buttons().testFlag(Qt::LeftButton))
        Q_EMIT sought((event->position().x() - plot.left()) / plot.width());
}

} // namespace tideline::ui
