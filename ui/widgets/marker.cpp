#include "ui/widgets/marker.h"

#include "ui/widgets/theme.h"

#include <QPaintEngine>
#include <QPainter>

#include <cmath>
#include <map>
#include <tuple>

namespace tideline::ui {
namespace {

double sideFor(double radius) {
    return 2 * std::ceil(radius * 1.4 + 1);
}

void drawShape(QPainter& painter, Fate fate, double r) {
    const QColor colour = theme().of(fate);
    const QPen outline(colour, std::max(1.3, r * 0.42), Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin);
    const QPolygonF diamond{{0, -1.3 * r}, {1.3 * r, 0}, {0, 1.3 * r}, {-1.3 * r, 0}};
    painter.setPen(QPen(theme().card, r > 3 ? 1.0 : 0.4));
    painter.setBrush(colour);
    if (fate == Fate::OnTime || fate == Fate::Unselected) {
        painter.drawEllipse(QPointF(), r, r);
    } else if (fate == Fate::InGrace) {
        painter.drawPolygon(diamond);
    } else if (fate == Fate::Diverted) {
        painter.drawPolygon(QPolygonF{{-1.25 * r, -r}, {1.25 * r, -r}, {0, 1.2 * r}});
    } else {
        painter.setPen(outline);
        painter.setBrush(theme().card);
        const double s = 0.78 * r;
        if (fate == Fate::Behind) {
            painter.drawEllipse(QPointF(), s, s);
        } else if (fate == Fate::Skipped) {
            painter.drawEllipse(QPointF(), s, s);
            painter.drawLine(QPointF(-r, r), QPointF(r, -r));
        } else if (fate == Fate::PartlyLate) {
            painter.drawPolygon(QPolygonF{{-s, s}, {s, s}, {0, -s}});
        } else if (fate == Fate::Dropped) {
            painter.drawLine(QPointF(-s, -s), QPointF(s, s));
            painter.drawLine(QPointF(-s, s), QPointF(s, -s));
        } else {
            painter.drawRect(QRectF(-s, -s, 2 * s, 2 * s));
        }
    }
}

} // namespace

QPixmap markerPixmap(Fate fate, double radius, double pixelRatio) {
    const int side = static_cast<int>(std::ceil(sideFor(radius) * pixelRatio));
    QPixmap pixmap(side, side);
    pixmap.setDevicePixelRatio(pixelRatio);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.translate(sideFor(radius) / 2, sideFor(radius) / 2);
    drawShape(painter, fate, radius);
    return pixmap;
}

void drawMarker(QPainter& painter, QPointF centre, Fate fate, double radius) {
    if (painter.paintEngine()->type() != QPaintEngine::Raster) {
        painter.save();
        painter.translate(centre);
        drawShape(painter, fate, radius);
        painter.restore();
        return;
    }
    // A cached sprite draws over ten times faster than the shape.
    static std::map<std::tuple<Fate, int, double, const Theme*>, QImage> sprites;
    const int halves = qRound(2 * radius);
    const double ratio = painter.paintEngine()->paintDevice()->devicePixelRatioF();
    QImage& sprite = sprites[{fate, halves, ratio, &theme()}];
    if (sprite.isNull())
        sprite = markerPixmap(fate, halves / 2.0, ratio).toImage();
    painter.drawImage(centre - QPointF(1, 1) * sideFor(halves / 2.0) / 2, sprite);
}

void drawStrike(QPainter& painter, QPointF centre, double radius) {
    const QPointF reach(1.6 * radius, -1.6 * radius);
    painter.setPen(QPen(theme().text, 1.4, Qt::SolidLine, Qt::RoundCap));
    painter.drawLine(centre - reach, centre + reach);
}

void drawHalo(QPainter& painter, QPointF centre, const QColor& colour, double radius) {
    painter.setPen(QPen(colour, 1.5));
    painter.setBrush(Qt::NoBrush);
    painter.drawEllipse(centre, radius, radius);
}

} // namespace tideline::ui
