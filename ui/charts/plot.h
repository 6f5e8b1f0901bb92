#pragma once

#include "core/base/time/time.h"

#include <QColor>
#include <QRectF>
#include <QString>

#include <vector>

class QPainter;

// Axes and keys for the charts that are painted directly.
namespace tideline::ui {

struct Axis {
    struct Tick {
        double value = 0;
        QString label;
    };

    double low = 0;
    double high = 1;
    /// One whose label would touch the one before is left out.
    std::vector<Tick> ticks;
    QString title;
};

/// From zero to a round value at or above `maximum`.
Axis valueAxis(double maximum, bool wholeNumbers, const QString& unit = {});
/// Over the natural logarithm of seconds.
Axis durationAxis(double low, double high);

struct Plot {
    QRectF rect;
    Axis across;
    Axis up;

    double x(double value) const {
        return rect.left() + (value - across.low) / (across.high - across.low) * rect.width();
    }
    double y(double value) const { return rect.bottom() - (value - up.low) / (up.high - up.low) * rect.height(); }
    QPointF at(double valueAcross, double valueUp) const { return {x(valueAcross), y(valueUp)}; }
};

/// Paints the grid and the labels, and gives the room that is left of `area`.
Plot paintAxes(QPainter& painter, const QRectF& area, const Axis& across, const Axis& up, double labelWidth = 0);

enum class Swatch : std::uint8_t { Block, Dot, Ring, Star, Line, Dashes, DashedBox, Letter };

struct LegendEntry {
    Swatch swatch = Swatch::Block;
    QColor colour;
    QString label;
    /// For Swatch::Letter.
    QString letter;
};

void paintSwatch(QPainter& painter, QPointF centre, Swatch swatch, const QColor& colour, double radius);
/// Along the top of `area`, in as many lines as it takes. Gives the room below.
QRectF paintLegend(QPainter& painter, const QRectF& area, const std::vector<LegendEntry>& entries);

} // namespace tideline::ui
