#include "ui/charts/plot.h"

#include "core/analysis/stats/natural_break.h"
#include "core/report/format/words.h"
#include "ui/charts/chart_points.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/theme.h"

#include <QPainter>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tideline::ui {

using namespace std::chrono_literals;

Axis valueAxis(double maximum, bool wholeNumbers, const QString& unit) {
    Axis axis;
    for (const double tick : valueTicks(0, maximum, wholeNumbers))
        axis.ticks.push_back({tick, compactNumber(tick) + unit});
    axis.high = axis.ticks.back().value;
    return axis;
}

Axis durationAxis(double low, double high) {
    Axis axis{low, high};
    const auto addTicks = [&](std::initializer_list<Duration> durations) {
        for (const Duration duration : durations) {
            if (logSeconds(duration) >= low && logSeconds(duration) <= high)
                axis.ticks.push_back({logSeconds(duration), qs(shortWords(duration))});
        }
    };
    addTicks({1ms, 10ms, 100ms, 1s, 10s, 1min, 10min, 1h, 6h, 24h, 7 * 24h, 30 * 24h, 365 * 24h});
    if (axis.ticks.size() < 4)
        addTicks({3ms, 30ms, 300ms, 500ms, 2s, 5s, 30s, 2min, 5min, 30min, 2h, 12h, 72h});
    std::ranges::sort(axis.ticks, {}, &Axis::Tick::value);
    return axis;
}

Plot paintAxes(QPainter& painter, const QRectF& area, const Axis& across, const Axis& up, double labelWidth) {
    const QFontMetricsF metrics(painter.font());
    const double line = metrics.height();
    double widest = labelWidth;
    for (const Axis::Tick& tick : up.ticks)
        widest = std::max(widest, metrics.horizontalAdvance(tick.label));
    const double below = (across.title.isEmpty() ? line : 2 * line) + 5;
    Plot plot{area.adjusted(widest + 8, line / 2, -line, -below), across, up};

    double free = area.bottom() + line;
    for (const Axis::Tick& tick : up.ticks) {
        const double y = plot.y(tick.value);
        if (y + line / 2 > free)
            continue;
        free = y - line / 2;
        painter.setPen(QPen(theme().line, 1));
        painter.drawLine(QPointF(plot.rect.left(), y), QPointF(plot.rect.right(), y));
        painter.setPen(theme().muted);
        painter.drawText(QRectF(area.left(), y - line / 2, widest + 2, line), Qt::AlignRight | Qt::TextDontClip,
                         tick.label);
    }
    painter.setPen(theme().muted);
    free = area.left() - line;
    for (const Axis::Tick& tick : across.ticks) {
        const double x = plot.x(tick.value);
        const double width = metrics.horizontalAdvance(tick.label);
        const double left = std::min(x - width / 2, area.right() - width - 1);
        if (left < free + 6)
            continue;
        free = left + width;
        painter.drawLine(QPointF(x, plot.rect.bottom()), QPointF(x, plot.rect.bottom() + 3));
        painter.drawText(QPointF(left, plot.rect.bottom() + 4 + metrics.ascent()), tick.label);
    }
    painter.drawText(QRectF(plot.rect.left(), area.bottom() - line, plot.rect.width(), line), Qt::AlignCenter,
                     metrics.elidedText(across.title, Qt::ElideRight, plot.rect.width()));
    return plot;
}

void paintSwatch(QPainter& painter, QPointF centre, Swatch swatch, const QColor& colour, double radius) {
    const QRectF box(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius);
    const bool dashed = swatch == Swatch::Dashes || swatch == Swatch::DashedBox;
    const bool filled = swatch == Swatch::Block || swatch == Swatch::Dot || swatch == Swatch::Star;
    painter.setPen(filled ? QPen(Qt::NoPen) : QPen(colour, 1.6, dashed ? Qt::DotLine : Qt::SolidLine));
    painter.setBrush(filled ? QBrush(colour) : QBrush());
    if (swatch == Swatch::Block || swatch == Swatch::DashedBox) {
        painter.drawRoundedRect(box, 2, 2);
    } else if (swatch == Swatch::Dot || swatch == Swatch::Ring) {
        const double size = swatch == Swatch::Dot ? radius * 0.7 : radius;
        painter.drawEllipse(centre, size, size);
    } else if (swatch == Swatch::Star) {
        QPolygonF star;
        for (int point = 0; point < 10; ++point) {
            const double angle = point * std::numbers::pi / 5;
            star.append(centre + QPointF(std::sin(angle), -std::cos(angle)) * radius * (point % 2 == 0 ? 1.35 : 0.55));
        }
        painter.drawPolygon(star);
    } else {
        painter.drawLine(centre - QPointF(radius * 1.3, 0), centre + QPointF(radius * 1.3, 0));
    }
}

QRectF paintLegend(QPainter& painter, const QRectF& area, const std::vector<LegendEntry>& entries) {
    const QFontMetricsF metrics(painter.font());
    const double line = metrics.height();
    QPointF next = area.topLeft();
    for (const LegendEntry& entry : entries) {
        const QString label = metrics.elidedText(entry.label, Qt::ElideRight, area.width() - 2 * line);
        const double width = line * 1.25 + metrics.horizontalAdvance(label);
        if (next.x() > area.left() && next.x() + width > area.right())
            next = {area.left(), next.y() + line + 2};
        painter.setPen(entry.colour);
        if (entry.swatch == Swatch::Letter)
            painter.drawText(QRectF(next, QSizeF(line, line)), Qt::AlignCenter | Qt::TextDontClip, entry.letter);
        else
            paintSwatch(painter, next + QPointF(line / 2, line / 2), entry.swatch, entry.colour, line * 0.33);
        painter.setPen(theme().muted);
        painter.drawText(next + QPointF(line * 1.25, metrics.ascent()), label);
        next.rx() += width + line * 0.8;
    }
    return {QPointF(area.left(), next.y() + line + 6), area.bottomRight()};
}

} // namespace tideline::ui
