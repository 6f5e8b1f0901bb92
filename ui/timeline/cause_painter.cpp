#include "ui/timeline/cause_painter.h"

#include "core/base/text.h"
#include "core/engine/watermark/watermark_generator.h"
#include "core/settings/engines.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/text_line.h"
#include "ui/widgets/theme.h"

#include <QPainter>

#include <algorithm>

namespace tideline::ui {

CausePainter::CausePainter(QPainter& painter, const ReplaySnapshot& snapshot, Position position, const TimeScale& scale)
    : painter_(painter), snapshot_(snapshot), position_(position), scale_(scale) {}

double CausePainter::lineHeight() {
    return 21 * typeScale();
}

void CausePainter::paintLength(double from, double to, double y, const QColor& colour, Qt::PenStyle style) {
    const double tick = 4 * typeScale();
    painter_.setPen(QPen(colour, 1.6 * typeScale(), style, Qt::FlatCap));
    painter_.drawLine(QPointF(std::clamp(from, scale_.from, scale_.to), y),
                      QPointF(std::clamp(to, scale_.from, scale_.to), y));
    painter_.setPen(QPen(colour, 1.6 * typeScale()));
    for (const double x : {from, to}) {
        if (x >= scale_.from && x <= scale_.to)
            painter_.drawLine(QPointF(x, y - tick), QPointF(x, y + tick));
    }
}

void CausePainter::addHandle(QPointF centre, const QColor& colour, DrawnSetting setting) {
    if (centre.x() < scale_.from || centre.x() > scale_.to)
        return;
    const QPointF half = QPointF(3, 6) * typeScale();
    const QRectF grip(centre - half, centre + half);
    painter_.setPen(QPen(colour, 1.6));
    painter_.setBrush(theme().card);
    painter_.drawRoundedRect(grip, 2, 2);
    handles_.push_back({grip.adjusted(-5, -3, 5, 3), setting});
}

void CausePainter::write(double left, double y, const QString& text) {
    if (text.isEmpty())
        return;
    const double line = painter_.fontMetrics().height();
    const QRectF box(left - 2, y - line / 2 + 1, widthOfLine(text, painter_.font()) + 4, line - 2);
    painter_.fillRect(box, withAlpha(theme().card, 0.9));
    drawTextLine(painter_, box, Qt::AlignHCenter, text);
}

void CausePainter::writeBeside(double left, double right, double y, const QStringList& choices) {
    constexpr double apart = 9;
    left = std::clamp(left, scale_.from, scale_.to);
    right = std::clamp(right, scale_.from, scale_.to);
    for (const QString& text : choices) {
        const double width = widthOfLine(text, painter_.font());
        if (const bool after = right + apart + width <= scale_.to; after || left - apart - width >= scale_.from) {
            write(after ? right + apart : left - apart - width, y, text);
            return;
        }
    }
}

void CausePainter::paintSources(const WatermarkSources& sources, double top) {
    if (snapshot_.watermarks.isFlush(position_))
        return;
    double y = top + lineHeight() / 2 + 2;
    paintDelay(sources, y);
    for (const PartitionState& partition : sources.partitions)
        paintPartition(partition, y += lineHeight());
    painter_.setPen(theme().muted);
    if (sources.omitted > 0)
        drawTextLine(painter_, {0, top, scale_.from, lineHeight()}, Qt::AlignLeft,
                     tr("%1 of %2:").arg(sources.partitions.size()).arg(sources.partitions.size() + sources.omitted));
}

void CausePainter::paintDelay(const WatermarkSources& sources, double y) {
    const PipelineSettings& pipeline = snapshot_.replay.epochAt(position_).settings;
    const Instant watermark = snapshot_.watermarks.valueAt(position_);
    if (!sources.frontier || watermark == noWatermark)
        return;
    const bool held = !sources.partitions.empty() && sources.partitions.front().holds;
    const QString source = pipeline.watermarkFrom == WatermarkFrom::Clock ? tr("the clock")
                           : held ? tr("newest event of %1").arg(qs(printable(sources.partitions.front().name, 16)))
                                  : tr("newest event");
    const QString from = source + " " + qs(snapshot_.times.clock(*sources.frontier));
    const double left = scale_.pixel(watermark);
    const double right = scale_.pixel(*sources.frontier);
    const bool hasDelay = termOf(pipeline.engine, "delay").lack.empty();
    paintLength(left, right, y, theme().accent, sources.caughtUp ? Qt::SolidLine : Qt::DotLine);
    // A handle changes the setting that the job starts with.
    if (sources.caughtUp && hasDelay && pipeline.delay == snapshot_.pipeline.delay)
        addHandle({left, y}, theme().accent, {DrawnSetting::Kind::Delay, *sources.frontier});
    QString text = pipeline.delay > Duration::zero() ? tr("%1, less %2").arg(from, qs(shortWords(pipeline.delay)))
                                                     : tr("%1, with no delay").arg(from);
    if (!sources.caughtUp)
        text =
            (watermark > watermarkBehind(*sources.frontier, pipeline) ? tr("%1, but a watermark never falls")
                                                                      : tr("%1, which the watermark has yet to follow"))
                .arg(from);
    painter_.setPen(theme().accent);
    writeBeside(std::min(left, right), std::max(left, right), y, {text, from});
}

void CausePainter::paintPartition(const PartitionState& partition, double y) {
    const QColor colour = partition.idle ? theme().muted : partition.holds ? theme().accent : theme().text;
    painter_.setPen(colour);
    drawTextLine(painter_, {0, y, scale_.from - 6, 0}, Qt::AlignLeft, qs(printable(partition.name)), Qt::ElideMiddle);
    const Instant own = std::clamp(partition.watermark.value_or(scale_.span.start), scale_.span.start, scale_.span.end);
    const double x = scale_.pixel(own);
    painter_.fillRect(QRectF(scale_.from, y - 2.5, x - scale_.from, 5), withAlpha(colour, partition.idle ? 0.25 : 0.6));
    // Silence passes on the arrival clock. As a length it shares the scale of event time.
    const double silent = scale_.pixel(own + partition.silence);
    double end = silent;
    paintLength(x, silent, y, colour, Qt::DotLine);
    const std::optional<Duration> limit = snapshot_.replay.epochAt(position_).settings.idleAfter;
    if (snapshot_.pipeline.waitsForPartitions() && partition.silence > Duration::zero()) {
        const double handle = limit && *limit < scale_.span.length() ? scale_.pixel(own + *limit) : silent;
        addHandle({handle, y}, colour, {DrawnSetting::Kind::IdleAfter, own});
        end = std::max(end, handle);
    }
    QStringList words{partition.watermark ? qs(snapshot_.times.clock(*partition.watermark)) : tr("no event yet")};
    if (partition.idle || partition.holds)
        words.append(partition.idle ? tr("idle, and not waited for") : tr("holds the watermark"));
    if (partition.silence >= std::chrono::seconds(1))
        words.append(
            tr("silent for %1")
                .arg(qs(shortWords(floorTo(Instant(partition.silence), std::chrono::seconds(1)).time_since_epoch()))));
    painter_.setPen(colour);
    writeBeside(end, end, y, {words.join(" · "), words.mid(0, 2).join(" · "), words.front()});
}

void CausePainter::paintEvent(const Lane& lane, Row row, const EventCauses& causes) {
    const LaneMetrics metrics(snapshot_.pipeline, lane.rect.height());
    const double y = lane.rect.top() + metrics.causeY;
    const double free =
        causes.ownGap ? paintGap(row, *causes.ownGap, y, {0, lane.rect.top() + metrics.barTop, 0, metrics.barHeight},
                                 lane.rect.top() + metrics.yOf(snapshot_.replay.fates[row]))
                      : scale_.from;
    if (causes.deadline && causes.deadline->closes)
        paintDeadline(row, *causes.deadline, y, lane.rect.top() + metrics.barTop, free);
}

double CausePainter::paintGap(Row row, Span gap, double y, const QRectF& bar, double dotY) {
    const QColor colour = theme().textOf(snapshot_.replay.fates[row]);
    const double left = scale_.pixel(gap.start);
    const double right = scale_.pixel(gap.end);
    if (right - left < 12)
        return scale_.from;
    paintLength(left, right, y, colour, Qt::SolidLine);
    painter_.setPen(QPen(colour, 1));
    // It passes behind the bar, whose words it would cross.
    const double end = dotY - 12 * typeScale();
    if (scale_.span.contains(gap.start)) {
        painter_.drawLine(QPointF(left, y), QPointF(left, bar.top()));
        if (end > bar.bottom())
            painter_.drawLine(QPointF(left, bar.bottom()), QPointF(left, end));
    }
    addHandle({right, y}, colour, {DrawnSetting::Kind::Gap, gap.start});
    const QString whose =
        textOrError([&] { return tr("%1’s gap").arg(qs(printable(eventName(snapshot_.log, row), 12))); });
    const double start = std::max(left, scale_.from);
    const double room = std::min(right, scale_.to) - start;
    const QString text = firstThatFits(
        {whose + ": " + qs(snapshot_.times.clock(gap.start) + "–" + snapshot_.times.clock(gap.end)), whose, tr("gap")},
        painter_.font(), room - 8);
    painter_.setPen(colour);
    write(start + (room - widthOfLine(text, painter_.font())) / 2, y - 9 * typeScale(), text);
    return right;
}

void CausePainter::paintDeadline(Row row, const Deadline& deadline, double y, double barTop, double free) {
    const Fate fate = snapshot_.replay.fates[row];
    const QColor colour = isRefused(fate) ? theme().of(fate) : theme().finalText;
    const double left = scale_.pixel(deadline.graceStart);
    const double right = scale_.pixel(*deadline.closes);
    const double above = y - 9 * typeScale();
    // It starts clear of the gap's handle.
    paintLength(std::abs(left - free) < 1 ? std::min(left + 4, right) : left, right, y, colour, Qt::DashLine);
    painter_.setPen(QPen(colour, 1));
    if (scale_.span.contains(deadline.graceStart) && !(isRefused(fate) && snapshot_.pipeline.window.isSession()))
        painter_.drawLine(QPointF(left, y), QPointF(left, barTop));
    const Duration inForce =
        (isRefused(fate) ? snapshot_.replay.judgementOf(row).epoch : snapshot_.replay.epochAt(position_))
            .settings.graceInForce();
    if (termOf(snapshot_.pipeline.engine, "grace").lack.empty() && inForce == snapshot_.pipeline.graceInForce())
        addHandle({right, y}, colour, {DrawnSetting::Kind::Grace, deadline.graceStart});
    const QString at = qs(snapshot_.times.time(*deadline.closes));
    const bool passed =
        isRefused(fate) || snapshot_.watermarks.valueAt(position_, snapshot_.log.keyOf(row)) >= *deadline.closes;
    const QStringList ends =
        passed ? QStringList{tr("closed when the watermark reached %1").arg(at), tr("closed at %1").arg(at)}
               : QStringList{tr("takes events until the watermark reaches %1").arg(at), tr("final at %1").arg(at)};
    const QString grace = tr("grace %1").arg(qs(shortWords(inForce)));
    const double start = std::max(left, scale_.from);
    const double room = std::min(right, scale_.to) - start;
    painter_.setPen(colour);
    if (const QString end = firstThatFits(ends, painter_.font(), scale_.to - std::max(right, scale_.from) - 9);
        !end.isEmpty()) {
        const QString text = firstThatFits({grace, tr("grace")}, painter_.font(), room - 8);
        write(start + (room - widthOfLine(text, painter_.font())) / 2, above, text);
        write(std::max(right, scale_.from) + 9, right - left > 1 ? y - 3 * typeScale() : above + 3, end);
        return;
    }
    const QString both = right > left ? grace + " · " : QString();
    const QString text = firstThatFits({both + ends.front(), both + ends.back(), ends.back()}, painter_.font(),
                                       std::min(right, scale_.to) - free - 8);
    write(std::min(right, scale_.to) - 6 - widthOfLine(text, painter_.font()), above, text);
}

} // namespace tideline::ui
