#pragma once

#include "ui/charts/plot.h"

#include <QList>
#include <QPen>
#include <QPointF>

#include <cstdint>
#include <vector>

namespace tideline::ui {

struct ChartSeries {
    enum class Form : std::uint8_t { Line, Dots };

    /// In the axes' values.
    QList<QPointF> points;
    /// Dots take its colour, and its width as their size.
    QPen pen;
    Form form = Form::Line;
};

/// Has Qt Charts draw the axes and the series into `area`, on screen or for an export. Later series lie on top.
/// Without axes the series fill it, since Qt would choose the margins for those.
Plot paintLineChart(QPainter& painter, const QRectF& area, const Axis& across, const Axis& up,
                    const std::vector<ChartSeries>& series, bool withAxes = true);

} // namespace tideline::ui
