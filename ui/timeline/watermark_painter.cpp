#include "ui/timeline/watermark_painter.h"

#include "ui/timeline/pane_painter.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/text_line.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <QObject>
#include <QPainter>

#include <algorithm>

namespace tideline::ui {
namespace {

double xIn(const WatermarkPainter& context, Instant time) {
    return std::clamp(context.scale.pixel(time), context.plot.left(), context.plot.right());
}

void paintCaption(QPainter& painter, const QRectF& room, const QStringList& choices) {
    drawTextLine(painter, room.adjusted(5, 0, 0, 0), Qt::AlignLeft,
                 firstThatFits(choices, painter.font(), room.width() - 10));
}

} // namespace

void WatermarkPainter::paintZones() const {
    const double closed = xIn(*this, epoch.trigger.closedUpTo(shown));
    // Whole pixels fill many times faster.
    const auto fill = [this](double from, double to, double strength) {
        painter.fillRect(QRect(qRound(from), qRound(plot.top()), qRound(to) - qRound(from), qRound(plot.height())),
                         theme().tint(theme().accent, strength));
    };
    fill(plot.left(), closed, 0.13);
    fill(closed, xIn(*this, shown), 0.05);
}

void WatermarkPainter::paintLine(Instant value) const {
    const double x = xIn(*this, shown);
    QString text = QObject::tr("no watermark yet");
    if (value == flushedWatermark) {
        text = QObject::tr("end of log: flushed");
    } else if (value != noWatermark) {
        text = (snapshot.watermarks.streamTimes() ? QObject::tr("slowest partition %1") : QObject::tr("watermark %1"))
                   .arg(qs(snapshot.times.time(value)));
        if (!scale.span.contains(shown))
            text = shown < scale.span.start ? "← " + text : text + " →";
    }
    const QFont plain = painter.font();
    painter.setFont(scaledFont(plain, 1, QFont::DemiBold));
    QRectF flag(0, 0, painter.fontMetrics().horizontalAdvance(text) + 20, plot.top() - 4);
    flag.moveLeft(std::max(std::min(x - flag.width() / 2, plot.right() + 8 - flag.width()), 0.0));
    const QColor colour = value == noWatermark ? theme().muted : theme().accent;
    if (scale.span.contains(shown)) {
        painter.setPen(QPen(colour, 2.5, Qt::SolidLine, Qt::FlatCap));
        painter.drawLine(QPointF(x, flag.bottom() - 2), QPointF(x, plot.bottom()));
    }
    drawPill(painter, flag, colour, text);

    painter.setFont(plain);
    if (value == flushedWatermark)
        return;
    painter.setPen(theme().accent);
    const double closed = std::min(xIn(*this, epoch.trigger.closedUpTo(shown)), flag.left());
    const QString nouns = qs(windowNoun(snapshot.pipeline)) + "s";
    paintCaption(painter, {plot.left(), 2, closed - plot.left(), flag.height()},
                 {QObject::tr("%1 that end here are final").arg(nouns), QObject::tr("final")});
    paintCaption(painter, {closed, 2, flag.left() - closed, flag.height()},
                 {QObject::tr("end here: can still change"), QObject::tr("can change"), QObject::tr("grace")});
}

QString zoneHint(const ReplaySnapshot& snapshot, Position position, const TimeScale& scale, double x) {
    const Instant watermark = snapshot.watermarks.valueAt(position);
    if (watermark == noWatermark || watermark == flushedWatermark)
        return {};
    const QString noun = qs(windowNoun(snapshot.pipeline));
    if (std::abs(scale.pixel(watermark) - x) < 5)
        return QObject::tr("<b>The watermark</b> claims that no event older than %1 is still expected.")
            .arg(qs(snapshot.times.time(watermark)));
    if (scale.timeAt(x) <= snapshot.replay.closedUpTo(position, {}))
        return QObject::tr("<b>Closed.</b> A %1 that ends here is final and refuses events.").arg(noun);
    if (scale.timeAt(x) <= watermark)
        return QObject::tr("<b>Grace.</b> A %1 that ends here is due, but still takes late events.").arg(noun);
    return {};
}

} // namespace tideline::ui
