#include "ui/charts/line_chart.h"

#include "ui/widgets/theme.h"

#include <QCategoryAxis>
#include <QChart>
#include <QGraphicsLayout>
#include <QGraphicsScene>
#include <QLineSeries>
#include <QPainter>
#include <QScatterSeries>

#include <limits>

namespace tideline::ui {
namespace {

/// `length` is in pixels. Qt would cut or hide labels as it likes, so those that would touch are left out here.
QCategoryAxis* labelledAxis(const Axis& axis, double length, Qt::Orientation orientation, const QFont& font) {
    auto* labelled = new QCategoryAxis;
    labelled->setLabelsPosition(QCategoryAxis::AxisLabelsPositionOnValue);
    labelled->setTruncateLabels(false);
    labelled->setLabelsFont(font);
    labelled->setLabelsColor(theme().muted);
    labelled->setLineVisible(false);
    labelled->setGridLinePen(QPen(theme().line, 1));
    labelled->setRange(axis.low, axis.high);
    labelled->setStartValue(axis.low - 1);
    const QFontMetricsF metrics(font);
    double free = std::numeric_limits<double>::lowest();
    for (const Axis::Tick& tick : axis.ticks) {
        const double place = (tick.value - axis.low) / (axis.high - axis.low) * length;
        const double size =
            orientation == Qt::Horizontal ? metrics.horizontalAdvance(tick.label) + 8 : metrics.height() + 2;
        if (place - size / 2 < free)
            continue;
        free = place + size / 2;
        QString label = tick.label;
        while (labelled->categoriesLabels().contains(label)) // the axis drops a label that repeats
            label += QChar(0x200B);
        labelled->append(label, tick.value);
    }
    return labelled;
}

QXYSeries* seriesFor(const ChartSeries& wanted) {
    if (wanted.form == ChartSeries::Form::Line) {
        auto* line = new QLineSeries;
        line->setPen(wanted.pen);
        return line;
    }
    auto* dots = new QScatterSeries;
    dots->setMarkerSize(wanted.pen.widthF());
    dots->setPen(QPen(Qt::NoPen));
    dots->setBrush(wanted.pen.brush());
    return dots;
}

} // namespace

Plot paintLineChart(QPainter& painter, const QRectF& area, const Axis& across, const Axis& up,
                    const std::vector<ChartSeries>& series, bool withAxes) {
    const QFontMetricsF metrics(painter.font());
    const double line = metrics.height();
    const QRectF room = area.adjusted(0, 0, 0, across.title.isEmpty() ? 0 : -line);
    // The chart finds its own margins, and these are about the most that they take.
    const QSizeF least = room.size() - QSizeF(6 * line, 3 * line);

    QGraphicsScene scene;
    auto* chart = new QChart;
    scene.addItem(chart);
    chart->legend()->hide();
    chart->setBackgroundVisible(false);
    chart->setMargins({0, qRound(line / 2), 0, 0});
    chart->layout()->setContentsMargins(0, 0, 0, 0);
    QCategoryAxis* bottom = labelledAxis(across, least.width(), Qt::Horizontal, painter.font());
    QCategoryAxis* left = labelledAxis(up, least.height(), Qt::Vertical, painter.font());
    bottom->setGridLineVisible(false);
    chart->addAxis(bottom, Qt::AlignBottom);
    chart->addAxis(left, Qt::AlignLeft);
    for (const ChartSeries& wanted : series) {
        QXYSeries* drawn = seriesFor(wanted);
        chart->addSeries(drawn);
        drawn->attachAxis(bottom);
        drawn->attachAxis(left);
        drawn->replace(wanted.points);
    }
    // A chart otherwise lays itself out only once the event loop has run.
    chart->resize(room.size());
    if (!withAxes) {
        bottom->hide();
        left->hide();
        chart->setPlotArea({{}, room.size()});
    }
    chart->layout()->activate();
    scene.render(&painter, room, QRectF({}, room.size()));

    painter.setPen(theme().muted);
    painter.drawText(QRectF(area.left(), area.bottom() - line, area.width(), line), Qt::AlignCenter, across.title);
    return {chart->plotArea().translated(room.topLeft()), across, up};
}

} // namespace tideline::ui
