#include "ui/timeline/history_painter.h"

#include "core/report/text/incident_text.h"
#include "ui/timeline/pane_painter.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/text_line.h"
#include "ui/widgets/theme.h"

#include <QPainter>

namespace tideline::ui {

void paintCorrections(QPainter& painter, const ReplaySnapshot& snapshot, const Lane& lane, const TimeScale& scale,
                      Position position) {
    const Recomputation& job = snapshot.replay.recomputation;
    std::vector<const Correction*> shown;
    for (const Correction& correction : job.of(lane.key)) {
        if (correction.position > position || correction.window.end <= scale.span.start ||
            correction.window.start >= scale.span.end)
            continue;
        // A window's corrections stand together, oldest first.
        std::erase_if(shown, [&](const Correction* earlier) {
            return std::ranges::count(correction.replaced, job.idOf(*earlier)) > 0;
        });
        if (shown.empty() || std::abs(scale.pixel(correction.window.end) - scale.pixel(shown.back()->window.end)) >= 2)
            shown.push_back(&correction);
    }
    const double middle = lane.rect.top() + LaneMetrics(snapshot.pipeline, lane.rect.height()).refusedY;
    const double height = std::min(painter.fontMetrics().height() + 1.0, 2 * (lane.rect.bottom() - middle));
    for (const Correction* correction : shown) {
        const QRectF band(QPointF(scale.pixel(correction->window.start) + 1, middle - height / 2),
                          QPointF(scale.pixel(correction->window.end) - 1, middle + height / 2));
        painter.setPen(QPen(theme().accent, 1));
        painter.setBrush(theme().accentSoft);
        painter.drawRect(band.normalized());
        double free = band.left();
        for (const Dot& dot : lane.dots)
            free = !isTaken(dot.fate) && band.contains(dot.centre) ? std::max(free, dot.centre.x() + 7) : free;
        const std::string events = counted(correction->events, "event");
        const QStringList labels{tr("recomputed · %1").arg(qs(events)), tr("recomputed"), tr("by job")};
        drawTextLine(painter, band.adjusted(0, 0, -4, 0), Qt::AlignRight,
                     firstThatFits(labels, painter.font(), band.right() - free - 6));
    }
}

void drawJobMark(QPainter& painter, QPointF centre, double radius) {
    painter.setPen(QPen(theme().accent, 1.5));
    painter.setBrush(theme().card);
    painter.drawRect(QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius));
}

void drawSecondReading(QPainter& painter, QPointF centre, double radius) {
    painter.setPen(QPen(theme().diverted, radius > 3 ? 1.8 : 1));
    painter.setBrush(Qt::NoBrush);
    painter.drawEllipse(centre, 1.3 * radius + 2, 1.3 * radius + 2);
}

void paintFall(QPainter& painter, const ReplaySnapshot& snapshot, Position position, const TimeScale& scale,
               const QRectF& plot, Instant shown) {
    const std::size_t epoch = snapshot.watermarks.epochAt(position);
    const Instant before = epoch == 0 ? noWatermark : snapshot.watermarks.highestIn(epoch - 1, position, {});
    if (before <= shown || before < scale.span.start)
        return;
    const double from = std::min(scale.pixel(before), plot.right());
    const double to = std::clamp(scale.pixel(shown), plot.left(), from) + 3;
    const double height = painter.fontMetrics().height() + 4;
    const double y = plot.bottom() - height / 2 - 2;
    painter.setPen(QPen(theme().dropped, 1, Qt::DashLine));
    painter.drawLine(QPointF(from, plot.top()), QPointF(from, plot.bottom()));
    painter.setPen(QPen(theme().dropped, 2));
    painter.drawLine(QPointF(from, y), QPointF(to, y));
    painter.drawPolyline(QPolygonF{{to + 7, y - 5}, {to, y}, {to + 7, y + 5}});
    const QString text = tr("restart: the watermark fell from %1").arg(qs(snapshot.times.time(before)));
    const double width = widthOfLine(text, painter.font()) + 18;
    const double left = from - to > width + 20 ? from - width : std::min(from, plot.right() - width);
    drawPill(painter, {left, y - height / 2, width, height}, theme().dropped, text);
}

void paintHistory(QPainter& painter, const ReplaySnapshot& snapshot, Position position, const TimeScale& across,
                  const TimeScale& down, std::vector<QRectF>& taken) {
    const Replay& replay = snapshot.replay;
    const auto xOf = [&across](Instant time) { return std::clamp(across.pixel(time), across.from, across.to); };
    // From the latest back, and no closer than can be told apart.
    for (const JobRun* run = replay.lastRunBy(position); run && run->at >= down.span.start;) {
        const double y = down.pixel(run->at);
        const Span reach = reachOf(replay, *run);
        painter.fillRect(QRectF(QPointF(xOf(reach.start), y - 2.5), QPointF(xOf(reach.end), y + 2.5)),
                         withAlpha(theme().accent, 0.4));
        const JobRun* earlier = replay.lastRunBy(replay.watermarks().at(down.timeAt(y - 7), snapshot.log));
        run = earlier && earlier < run ? earlier : nullptr;
    }
    const double height = painter.fontMetrics().height() + 2;
    for (const Incident& incident : replay.incidents()) {
        if (incident.position > position || incident.at.time < down.span.start)
            continue;
        const double y = down.pixel(incident.at.time);
        const double back = down.pixel(std::max(incident.resumed, incident.at).time);
        painter.fillRect(QRectF(QPointF(across.from, y), QPointF(across.to, back)), withAlpha(theme().dropped, 0.1));
        painter.setPen(QPen(theme().dropped, 1.5, Qt::DashLine));
        painter.drawLine(QPointF(across.from, y), QPointF(across.to, y));
        const QString text = qs(lowered(incidentLabel(incident.kind)));
        const double width = widthOfLine(text, painter.font()) + 16;
        drawPill(painter, taken.emplace_back(across.to - width, y - height / 2, width, height), theme().dropped, text);
    }
}

} // namespace tideline::ui
