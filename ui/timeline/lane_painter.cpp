#include "ui/timeline/lane_painter.h"

#include "core/base/enum_names.h"
#include "core/base/text.h"
#include "core/engine/window/window_assigner.h"
#include "ui/timeline/history_painter.h"
#include "ui/widgets/marker.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/text_line.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <QPainter>

#include <cmath>
#include <ranges>

namespace tideline::ui {
namespace {

/// The share of an animation in which merged bars close up; their ghosts rise after it.
constexpr double joinedAt = 0.6;

double cornerOf(const QRectF& rect) {
    return std::min({6.0, rect.height() / 3, rect.width() / 3});
}

/// Zoomed in, a bar can be thousands of pixels wide, and an outline costs as much out of sight as in it.
QRectF nearView(QRectF rect, const TimeScale& scale) {
    constexpr double beyond = 40;
    rect.setCoords(std::max(rect.left(), std::min(scale.from, rect.right()) - beyond), rect.top(),
                   std::min(rect.right(), std::max(scale.to, rect.left()) + beyond), rect.bottom());
    return rect;
}

/// The widest stretch of `room` between the events of a bar and the watermark.
QRectF freeStretch(QRectF room, const Bar& bar, const Lane& lane, double watermark) {
    std::vector<double> edges{room.left() - 9, room.right() + 9};
    for (const Dot& dot : lane.dots) {
        if (bar.rect.adjusted(-1, 0, 1, 0).contains(dot.centre))
            edges.push_back(std::clamp(dot.centre.x(), edges[0], edges[1]));
    }
    edges.push_back(std::clamp(watermark, edges[0], edges[1]));
    std::ranges::sort(edges);
    room.setWidth(0);
    for (std::size_t i = 1; i < edges.size(); ++i) {
        if (edges[i] - edges[i - 1] - 18 >= room.width())
            room = {edges[i - 1] + 9, room.top(), edges[i] - edges[i - 1] - 18, room.height()};
    }
    return room;
}

/// Since a restart it has published afresh, or an open window of the same span is about to.
bool isReopened(const Bar& bar, const Lane& lane, const Replay& replay) {
    const auto opensIt = [&](const Bar& other) {
        return other.state.window == bar.state.window && !other.state.revision;
    };
    return !bar.corrected &&
           (isCountedAfresh(replay, bar.state) || (!replay.incidents().empty() && bar.state.status == Status::Final &&
                                                   std::ranges::any_of(lane.bars, opensIt)));
}

/// From the longest to the shortest.
QStringList statusWords(const Bar& bar, const Replay& replay, bool reopened) {
    const WindowState& state = bar.state;
    const bool split = state.revision && replay.history[*state.revision].split;
    const bool namesPane = state.revision && state.status == Status::Provisional && replay.pipeline.hasTimings();
    const QString status = bar.corrected ? "corrected"
                           : namesPane   ? qs(nameOf(replay.history[*state.revision].timing)) + " pane"
                                         : qs(nameOf(state.status)).replace('-', ' ');
    const QString was = bar.earlier.isEmpty() ? QString() : "was " + bar.earlier;
    QStringList parts{reopened ? "reopened" : status + (split ? ", split" : ""), was,
                      state.missed > 0 ? qs(grouped(state.missed)) + " missed" : ""};
    if (state.status == Status::Retracted)
        parts.append("no record left");
    parts.removeAll(QString());
    return {parts.join(" · "), parts.mid(0, 2).join(" · "), parts.value(1, status)};
}

QString fateWord(Fate fate) {
    return fate == Fate::InGrace ? "late" : isGuarded(fate) ? "rejected" : qs(nameOf(fate)).replace('-', ' ');
}

} // namespace

std::vector<QRectF> joiningParts(std::vector<QRectF> parts, const QRectF& whole, double progress) {
    const std::vector<QRectF> before = parts;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const double left = i == 0 ? whole.left() : (before[i - 1].right() + before[i].left()) / 2;
        const double right = i + 1 == parts.size() ? whole.right() : (before[i].right() + before[i + 1].left()) / 2;
        parts[i].setLeft(std::lerp(before[i].left(), left, progress));
        parts[i].setRight(std::lerp(before[i].right(), right, progress));
    }
    return parts;
}

LanePainter::LanePainter(QPainter& painter, const Workspace& workspace, const TimeScale& scale)
    : painter_(painter), workspace_(workspace), snapshot_(*workspace.snapshot()), scale_(scale) {}

void LanePainter::paint(const Lane& lane) {
    for (const Bar& ghost : lane.ghosts)
        paintGhost(ghost, lane);
    for (const Bar& bar : lane.bars)
        paintBar(bar, lane);
    paintCorrections(painter_, snapshot_, lane, scale_, workspace_.position());
    paintStreamTime(lane);
    for (const Dot& dot : lane.dots)
        paintDot(dot, isNotable(dot.fate) ? std::max(lane.dotRadius + 0.5, 4.0) : lane.dotRadius,
                 dot.struck && std::ranges::any_of(lane.dots, [&dot](const Dot& other) {
                     return !other.struck && other.centre == dot.centre;
                 }));
    paintHalo(lane, currentRow(snapshot_.watermarks, workspace_.position()), false);
    paintHalo(lane, workspace_.selection.row(), true);
}

/// The line across all lanes is the slowest partition's, so a lane that is ahead of it shows its own.
void LanePainter::paintStreamTime(const Lane& lane) {
    const Instant own = snapshot_.watermarks.valueAt(workspace_.position(), lane.key);
    if (own == snapshot_.watermarks.valueAt(workspace_.position()) || !scale_.span.contains(own))
        return;
    const double x = scale_.pixel(own);
    painter_.setPen(QPen(theme().accent, 2.5, Qt::SolidLine, Qt::FlatCap));
    painter_.drawLine(QPointF(x, lane.rect.top()), QPointF(x, lane.rect.bottom()));
    const QString text = QObject::tr("its stream time");
    const double width = painter_.fontMetrics().horizontalAdvance(text) + 5;
    painter_.drawText(QRectF(x + width < scale_.to ? x + 5 : x - width, lane.rect.top(), width, lane.rect.height()),
                      Qt::AlignBottom, text);
}

void LanePainter::paintBar(const Bar& bar, const Lane& lane) {
    const WindowState& state = bar.state;
    const double progress = workspace_.animator.progressOf(state.changed);
    if (progress < joinedAt && paintJoining(bar, phase(progress, 0.1, joinedAt)))
        return;
    std::optional<double> tailFrom;
    if (const WindowAssigner assigner(snapshot_.pipeline); assigner.merges() && bar.folded == 1)
        tailFrom = scale_.pixel(assigner.endOfEvents(state.window));
    paintBody(bar.rect, bar.corrected ? Status::Final : state.status, tailFrom);
    if (progress < 1 && state.revision) {
        const double spread = 5 * phase(progress, 0, 1);
        painter_.setPen(QPen(withAlpha(theme().of(state.status), 0.7 * (1 - progress)), 2));
        painter_.setBrush(Qt::NoBrush);
        painter_.drawRoundedRect(bar.rect.adjusted(-spread, -spread, spread, spread), 7, 7);
    }
    if (state.missed > 0 && bar.rect.width() < 5)
        painter_.fillRect(QRectF(bar.rect.left(), bar.rect.bottom() - 2, std::max(bar.rect.width(), 2.0), 3),
                          theme().dropped);
    outlineIfSelected(bar);
    paintLabel(bar, lane);
}

bool LanePainter::paintJoining(const Bar& bar, double progress) {
    const RevisionHistory& history = snapshot_.replay.history;
    const std::optional<RevisionId> id = bar.state.revision;
    if (!id || bar.folded > 1 || history[*id].restates || history.replaced[*id].empty())
        return false;
    std::vector<QRectF> parts;
    for (const RevisionId old : history.replaced[*id]) {
        parts.emplace_back(QPointF(scale_.pixel(history[old].window.start), bar.rect.top()),
                           QPointF(scale_.pixel(history[old].window.end), bar.rect.bottom()));
    }
    for (const QRectF& part : joiningParts(parts, bar.rect, progress))
        paintBody(part, Status::Provisional, std::nullopt);
    return true;
}

void LanePainter::paintBody(const QRectF& whole, Status status, std::optional<double> tailFrom) {
    const QRectF rect = nearView(whole, scale_);
    const QColor colour = theme().of(status);
    if (rect.width() < 5) {
        painter_.fillRect(rect, theme().tint(colour, 0.7));
        return;
    }
    const bool published = status != Status::Open && status != Status::NeverPublished && status != Status::Retracted;
    // Zoomed out there are hundreds of these, and their round corners cost far more than they show.
    if ((status == Status::Final || status == Status::Provisional) && rect.width() < 36) {
        const QRect box = rect.toRect().adjusted(0, 0, -1, 0);
        const int edge = std::min(status == Status::Final ? 2 : 1, box.width() / 3);
        const QRect inside = box.adjusted(edge, edge, -edge, -edge);
        painter_.fillRect(box, colour);
        painter_.fillRect(inside, theme().tint(colour, tailFrom ? 0.11 : 0.24));
        if (tailFrom && *tailFrom > inside.left())
            painter_.fillRect(inside.intersected({inside.topLeft(), QPoint(qRound(*tailFrom), inside.bottom())}),
                              theme().tint(colour, 0.3));
        return;
    }
    // Each status has an outline of its own, so that it reads without colour. A pen of over a pixel is slow, so the
    // thick one is the rim of a fill.
    const double rim = status == Status::Final ? std::min(2.2 * typeScale(), rect.height() / 3) : 0;
    const QRectF outer = status == Status::Final ? rect.adjusted(0, -0.5, 0, 0.5) : rect.adjusted(0.7, 0.5, -0.7, -0.5);
    const QRectF body = outer.adjusted(rim, rim, -rim, -rim);
    const double corner = std::max(cornerOf(outer) - rim / 2, 0.0);
    painter_.setPen(Qt::NoPen);
    if (rim > 0) {
        painter_.setBrush(colour);
        painter_.drawRoundedRect(outer, corner + rim, corner + rim);
    }
    painter_.setBrush(theme().tint(colour, published ? (tailFrom ? 0.11 : 0.24) : 0.0));
    painter_.drawRoundedRect(body, corner, corner);
    if (tailFrom && *tailFrom > body.left() + 2) {
        // The gap after a session's last event stays as the lighter tail.
        painter_.setBrush(theme().tint(colour, published ? 0.3 : 0.13));
        painter_.drawRoundedRect(QRectF(body.topLeft(), QPointF(std::min(*tailFrom, body.right()), body.bottom())),
                                 corner, corner);
    }
    if (rim > 0)
        return;
    QPen outline(colour, typeScale());
    if (status == Status::Flushed)
        outline.setDashPattern({9, 2, 1, 2});
    if (!published)
        outline.setDashPattern(status == Status::Open ? QList<double>{4, 3} : QList<double>{1, 2});
    painter_.setPen(outline);
    painter_.setBrush(Qt::NoBrush);
    painter_.drawRoundedRect(body, corner, corner);
}

void LanePainter::paintLabel(const Bar& bar, const Lane& lane) {
    const QFont plain = painter_.font();
    const double line = painter_.fontMetrics().height();
    const bool reopened = isReopened(bar, lane, snapshot_.replay);
    if (reopened)
        painter_.fillRect(nearView(bar.rect, scale_).adjusted(2, 2, -2, -2), theme().tint(theme().dropped, 0.2));
    if (bar.rect.height() < line - 2 || bar.rect.width() < 22)
        return;
    QRectF room = bar.rect.intersected({scale_.from, bar.rect.top(), scale_.to - scale_.from, bar.rect.height()})
                      .adjusted(5, 0, -6, 0);
    const QStringList statuses = statusWords(bar, snapshot_.replay, reopened);
    const double watermark = scale_.pixel(snapshot_.watermarks.valueAt(workspace_.position(), lane.key));
    const bool ownLine = bar.rect.height() > 40 * typeScale();
    // A tall bar has its events at the bottom, so only the watermark is in the way.
    if (const QRectF free = freeStretch(room, bar, ownLine ? Lane() : lane, watermark);
        !ownLine || free.width() > widthOfLine(statuses.front(), plain))
        room = free;
    painter_.setPen(theme().text);
    if (bar.folded == 1 && bar.rect.height() > 58 * typeScale()) {
        const QFont large = scaledFont(plain, bar.rect.height() > 70 * typeScale() ? 1.45 : 1.2, QFont::Bold);
        const double first = QFontMetricsF(large).height() + 8;
        painter_.setFont(large);
        drawTextLine(painter_, {room.left(), room.top() + 3, room.width(), first}, Qt::AlignHCenter,
                     firstThatFits({bar.figure, bar.value}, large, room.width()));
        painter_.setFont(plain);
        painter_.setPen(bar.corrected ? theme().accent : reopened ? theme().dropped : theme().textOf(bar.state.status));
        drawTextLine(painter_, {room.left(), room.top() + first - 1, room.width(), line}, Qt::AlignHCenter,
                     firstThatFits(statuses, plain, room.width()));
        return;
    }
    QStringList choices;
    for (const QString& status : statuses)
        choices.append(bar.figure.isEmpty() ? status : bar.figure + " · " + status);
    if (!bar.value.isEmpty())
        choices << bar.figure << bar.value + " · " + statuses.back() << bar.value;
    if (bar.folded > 1)
        choices = {qs(counted(bar.folded, windowNoun(snapshot_.pipeline)))};
    if (ownLine)
        room.setHeight(line + 8);
    drawTextLine(painter_, room, ownLine ? Qt::AlignHCenter : Qt::AlignRight,
                 firstThatFits(choices, plain, room.width()));
}

/// Late events get their room first, and a label that would touch another is left out.
void LanePainter::paintDotLabels(const Lane& lane) {
    const LaneMetrics metrics(snapshot_.pipeline, lane.rect.height());
    const double line = painter_.fontMetrics().height();
    std::vector<QRectF> taken;
    for (const Dot& dot : lane.dots) {
        if (!isTaken(dot.fate))
            taken.emplace_back(dot.centre - QPointF(6, 6), QSizeF(12, 12));
    }
    const auto corrections = snapshot_.replay.recomputation.of(lane.key);
    const bool corrected = std::ranges::any_of(
        corrections, [this](const Correction& each) { return each.position <= workspace_.position(); });
    const auto write = [&](const Dot& dot, const QString& text) {
        QRectF box(0, 0, widthOfLine(text, painter_.font()) + 4, line - 2);
        box.moveCenter({dot.centre.x(), lane.rect.top() + metrics.labelY});
        if (!isTaken(dot.fate))
            box.moveTopLeft(dot.centre + QPointF(lane.dotRadius + 7 * typeScale(), -box.height() / 2));
        box.moveLeft(std::max(std::min(box.left(), scale_.to - box.width()), scale_.from));
        if (std::ranges::any_of(taken, [&box](const QRectF& other) { return other.intersects(box); }))
            return false;
        if (const double x = scale_.pixel(workspace_.animator.watermark()); x > box.left() - 1 && x < box.right() + 1)
            painter_.fillRect(box, withAlpha(theme().card, 0.85));
        painter_.setPen(theme().textOf(dot.fate));
        drawTextLine(painter_, taken.emplace_back(box), Qt::AlignHCenter, text);
        return true;
    };
    for (const Dot& dot : lane.dots | std::views::reverse) {
        // The job's bands have words of their own there.
        if (dot.label.isEmpty() || (corrected && !isTaken(dot.fate)))
            continue;
        const bool amends = isTaken(dot.fate) && snapshot_.log.isSecondHalf(dot.row);
        const bool hasWord = isNotable(dot.fate) || dot.fate == Fate::Skipped;
        const QString word = amends                                                          ? "amended"
                             : hasWord                                                       ? fateWord(dot.fate)
                             : isReadTwice(snapshot_.replay, dot.row, workspace_.position()) ? "read twice"
                                                                                             : "";
        if (word.isEmpty() || !write(dot, dot.label + " · " + word))
            write(dot, dot.label);
    }
}

void LanePainter::paintGhost(const Bar& ghost, const Lane& lane) {
    const double risen = phase(workspace_.animator.progressOf(ghost.state.changed), 0.35, 0.95);
    const double barTop = lane.rect.top() + LaneMetrics(snapshot_.pipeline, lane.rect.height()).barTop;
    const QRectF rect = nearView(ghost.rect, scale_)
                            .translated(0, (barTop - ghost.rect.top()) * (1 - risen))
                            .adjusted(0.7, 0.5, -0.7, -0.5);
    painter_.setOpacity(risen);
    painter_.setPen(QPen(theme().muted, 1, Qt::DotLine));
    painter_.setBrush(theme().tint(theme().muted, 0.09));
    painter_.drawRoundedRect(rect, cornerOf(rect), cornerOf(rect));
    painter_.setPen(theme().muted);
    drawTextLine(painter_, rect, Qt::AlignHCenter,
                 firstThatFits({ghost.figure + " · retracted", "retracted"}, painter_.font(), rect.width() - 6));
    if (const QPointF tip(rect.center().x(), barTop - 1); tip.y() - rect.bottom() > 5 && rect.width() > 20) {
        painter_.drawLine(QPointF(tip.x(), rect.bottom()), tip);
        painter_.drawPolyline(QPolygonF{tip + QPointF(-3, -3.5), tip, tip + QPointF(3, -3.5)});
    }
    painter_.setOpacity(1);
    outlineIfSelected(ghost);
}

void LanePainter::paintDot(const Dot& dot, double radius, bool replaced) {
    const double progress = workspace_.animator.progressOf(snapshot_.watermarks.takingOf(dot.row));
    if (dot.fate == Fate::Dropped)
        painter_.setOpacity(1 - 0.5 * phase(progress, 0.3, 1));
    else if (dot.struck && isTaken(dot.fate))
        painter_.setOpacity(0.4);
    const double swell = 1 - phase(progress, 0, dot.fate == Fate::Dropped ? 1 : 0.35);
    drawMarker(painter_, dot.centre, dot.fate, radius * (1 + (isNotable(dot.fate) ? 0.9 : 0.4) * swell));
    painter_.setOpacity(1);
    if (isReadTwice(snapshot_.replay, dot.row, workspace_.position()))
        drawSecondReading(painter_, dot.centre, radius);
    if (dot.struck && !replaced)
        drawStrike(painter_, dot.centre, radius);
}

void LanePainter::paintHalo(const Lane& lane, std::optional<Row> row, bool selected) {
    if (!row || snapshot_.log.keyOf(*row) != lane.key || !workspace_.position().includes(*row))
        return;
    const Fate fate = snapshot_.replay.fates[*row];
    if (fate == Fate::Unselected)
        return;
    const QPointF centre(scale_.pixel(snapshot_.log.eventTime[*row]),
                         lane.rect.top() + LaneMetrics(snapshot_.pipeline, lane.rect.height()).yOf(fate));
    drawHalo(painter_, centre, selected ? theme().text : theme().of(fate), lane.dotRadius + 6.5 * typeScale());
}

void LanePainter::outlineIfSelected(const Bar& bar) {
    if (workspace_.selection.window() != WindowIdentity{bar.state.key, bar.state.window})
        return;
    painter_.setPen(QPen(theme().text, 2));
    painter_.setBrush(Qt::NoBrush);
    painter_.drawRoundedRect(bar.rect, cornerOf(bar.rect), cornerOf(bar.rect));
}

} // namespace tideline::ui
