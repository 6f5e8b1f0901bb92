#include "ui/timeline/watermark_painter.h"

#include "ui/timeline/history_painter.h"
#include "ui/timeline/pane_painter.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/text_line.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <QPainter>

#include <algorithm>
#include <cmath>

namespace tideline::ui {
namespace {

double xIn(const WatermarkPainter& context, Instant time) {
    return std::clamp(context.scale.pixel(time), context.plot.left(), context.plot.right());
}

void paintCaption(QPainter& painter, const QRectF& room, const QStringList& choices) {
    drawTextLine(painter, room.adjusted(5, 0, 0, 0), Qt::AlignLeft,
                 firstThatFits(choices, painter.font(), room.width() - 10));
}

double closedX(const WatermarkPainter& context) {
    const Replay& replay = context.snapshot.replay;
    return xIn(context, context.run ? reachOf(replay, *context.run).start
                                    : replay.epochAt(context.position).trigger.closedUpTo(context.shown));
}

} // namespace

void WatermarkPainter::paintZones() const {
    const double closed = closedX(*this);
    // Whole pixels fill many times faster.
    const auto fill = [this](double from, double to, const QColor& colour, double strength) {
        painter.fillRect(QRect(qRound(from), qRound(plot.top()), qRound(to) - qRound(from), qRound(plot.height())),
                         theme().tint(colour, strength));
    };
    fill(plot.left(), closed, theme().accent, 0.13);
    if (run)
        fill(closed, std::lerp(closed, xIn(*this, reachOf(snapshot.replay, *run).end), swept), theme().restated,
             run->position == position ? 0.2 : 0.08);
    else
        fill(closed, xIn(*this, shown), theme().accent, 0.05);
}

void WatermarkPainter::paintLine(Instant value) const {
    const Instant at = run ? run->at : shown;
    const double x = xIn(*this, at);
    QString text = snapshot.replay.isBatch() ? tr("no run yet") : tr("no watermark yet");
    if (value == flushedWatermark) {
        text = tr("end of log: flushed");
    } else if (run || value != noWatermark) {
        const QString name = snapshot.watermarks.streamTimes() ? tr("slowest partition") : tr("watermark");
        text = (!run            ? name
                : run->backfill ? tr("backfill")
                                : tr("run")) +
               " " + qs(snapshot.times.time(run ? at : value));
        if (!scale.span.contains(at))
            text = at < scale.span.start ? "← " + text : text + " →";
    }
    const QFont plain = painter.font();
    painter.setFont(scaledFont(plain, 1, QFont::DemiBold));
    QRectF flag(0, 0, painter.fontMetrics().horizontalAdvance(text) + 20, plot.top() - 4);
    flag.moveLeft(std::max(std::min(x - flag.width() / 2, plot.right() + 8 - flag.width()), 0.0));
    const QColor colour = at == noWatermark ? theme().muted : theme().accent;
    if (scale.span.contains(at)) {
        painter.setPen(QPen(colour, 2.5, Qt::SolidLine, Qt::FlatCap));
        painter.drawLine(QPointF(x, flag.bottom() - 2), QPointF(x, plot.bottom()));
    }
    drawPill(painter, flag, colour, text);

    painter.setFont(plain);
    if (value == flushedWatermark)
        return;
    paintFall(painter, snapshot, position, scale, plot, shown);
    painter.setPen(theme().accent);
    const double closed = std::min(closedX(*this), flag.left());
    const QString nouns = qs(windowNoun(snapshot.pipeline)) + "s";
    paintCaption(painter, {plot.left(), 2, closed - plot.left(), flag.height()},
                 {(run ? tr("beyond its reach") : tr("%1 that end here are final").arg(nouns)), tr("final")});
    paintCaption(painter, {closed, 2, flag.left() - closed, flag.height()},
                 run ? QStringList{tr("it rewrites the %1 that end here").arg(nouns), tr("rewritten")}
                     : QStringList{tr("end here: can still change"), tr("can change"), tr("grace")});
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
