#include "ui/timeline/scrubber.h"

#include "core/report/text/incident_text.h"
#include "ui/timeline/history_painter.h"
#include "ui/widgets/marker.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include <algorithm>

namespace tideline::ui {
namespace {

constexpr double markPitch = 12;

double trackY() {
    return 29 * typeScale();
}

/// Two heights, so that a log with both kinds of late event shows both.
double markY(Fate fate) {
    return (fate == Fate::InGrace ? 16 : 6) * typeScale();
}

} // namespace

Scrubber::Scrubber(Workspace& workspace) : workspace_(workspace) {
    setObjectName("scrubber");
    setAccessibleName(tr("Playhead, in arrival time"));
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMinimumSize(120, 52);
    connect(&workspace.layout, &ViewLayout::changed, this, qOverload<>(&QWidget::update));
    setCursor(Qt::PointingHandCursor);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    connect(&workspace, &Workspace::snapshotChanged, this, &Scrubber::layOut);
    connect(&workspace.playhead, &Playhead::moved, this, qOverload<>(&QWidget::update));
    connect(&workspace.selection, &SelectionModel::changed, this, qOverload<>(&QWidget::update));
}

TimeScale Scrubber::scale() const {
    return {workspace_.snapshot()->arrivals, 12, width() - 12.0};
}

void Scrubber::layOut() {
    const ReplaySnapshot* snapshot = workspace_.snapshot();
    if (!snapshot)
        return;
    const TimeScale along = scale();
    const auto arrivalOf = [snapshot](Row row) { return snapshot->log.arrivalTime[row]; };
    ground_.invalidate();
    marks_.clear();
    for (const Incident& incident : snapshot->replay.incidents())
        marks_.push_back({along.pixel(incident.at.time), Row{incident.at.rows}, Fate::OnTime, &incident});
    // The rarest fates get their places first, so that a crowd cannot hide them.
    std::vector<std::span<const Row>> fates(snapshot->navigation.byFate.begin(), snapshot->navigation.byFate.end());
    std::ranges::stable_sort(fates, {}, [](std::span<const Row> rows) { return rows.size(); });
    for (const std::span<const Row> rows : fates) {
        for (auto row = rows.begin(); row != rows.end();) {
            const Mark mark{along.pixel(arrivalOf(*row)), *row, snapshot->replay.fates[*row]};
            if (std::ranges::none_of(marks_, [&mark](const Mark& other) {
                    return markY(other.fate) == markY(mark.fate) && std::abs(other.x - mark.x) < markPitch - 3;
                }))
                marks_.push_back(mark);
            row = std::ranges::lower_bound(row + 1, rows.end(), along.timeAt(mark.x + markPitch), {}, arrivalOf);
        }
    }
    update();
}

const Scrubber::Mark* Scrubber::markUnder(QPointF point) const {
    const auto distance = [point](const Mark& mark) {
        return (QPointF(mark.x, markY(mark.fate)) - point).manhattanLength();
    };
    const auto nearest = std::ranges::min_element(marks_, {}, distance);
    return nearest != marks_.end() && distance(*nearest) < 8 &&
                   (!workspace_.layout.hidesFuture() || workspace_.position().includes(nearest->row))
               ? &*nearest
               : nullptr;
}

bool Scrubber::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const Mark* mark = markUnder(help->pos());
    const auto describe = [&] {
        const ReplaySnapshot& now = *workspace_.snapshot();
        const IncidentWriter words{now.pipeline, now.log, now.times};
        return "<p>" + escaped(mark->incident ? words.sentence(*mark->incident) : now.narrator.event(mark->row).text());
    };
    QToolTip::showText(help->globalPos(), mark ? textOrError(describe) : QString(), this);
    return true;
}

void Scrubber::paintGround(QPainter& painter) const {
    const TimeScale along = scale();
    painter.fillRect(rect(), theme().card);
    // In a long log the arrivals would run together.
    if (const EventLog& log = workspace_.snapshot()->log; log.size() <= 100) {
        for (const Instant time : log.arrivalTime.values)
            painter.fillRect(QRectF(std::floor(along.pixel(time)), trackY() - 10, 2, 8),
                             theme().tint(theme().muted, 0.4));
    }
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(scaledFont(font(), 0.88));
    painter.setPen(theme().muted);
    for (const Tick& tick : along.ticks(workspace_.snapshot()->times, 90 * typeScale())) {
        const double half = painter.fontMetrics().horizontalAdvance(qs(tick.label)) / 2.0;
        if (const double x = along.pixel(tick.time); x > half && x < width() - half)
            painter.drawText(QPointF(x - half, height() - 3), qs(tick.label));
    }
    for (const auto& [x, row, fate, incident] : marks_) {
        painter.setPen(QPen(theme().dropped, 2));
        painter.setBrush(incident && incident->restarts() ? theme().dropped : theme().card);
        if (incident)
            painter.drawPolygon(QPolygonF{{x, trackY()}, {x, 2}, {x + 8, 6}, {x, 10}});
        else
            drawMarker(painter, {x, markY(fate)}, fate, 4 * typeScale());
    }
}

void Scrubber::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const ReplaySnapshot* snapshot = workspace_.snapshot();
    if (!snapshot) {
        painter.fillRect(rect(), theme().card);
        return;
    }
    if (!ground_.draw(painter, *this, [this](QPainter& drawing) { paintGround(drawing); }))
        paintGround(painter);
    const TimeScale along = scale();
    painter.setRenderHint(QPainter::Antialiasing);
    const double now = along.pixel(workspace_.playhead.time());
    const bool hidesFuture = workspace_.layout.hidesFuture();
    if (hidesFuture)
        painter.fillRect(QRectF(QPointF(now + 6, 0), QPointF(width(), trackY())), theme().card);
    for (const auto& [end, colour] : {std::pair(along.to, theme().border), std::pair(now, theme().accent)}) {
        painter.setPen(QPen(colour, 5, Qt::SolidLine, Qt::RoundCap));
        painter.drawLine(QPointF(along.from, trackY()), QPointF(end, trackY()));
    }
    double lastRun = -markPitch;
    for (const Position run : snapshot->navigation.jobRuns) {
        const double x = snapshot->watermarks.isFlush(run) ? along.to : along.pixel(snapshot->replay.timeOf(run));
        if (x >= lastRun + markPitch && (!hidesFuture || x <= now))
            drawJobMark(painter, {lastRun = x, trackY()}, 4);
    }
    if (const auto row = workspace_.selection.row())
        drawHalo(painter, {along.pixel(snapshot->log.arrivalTime[*row]), trackY()}, theme().text, 5);
    painter.setPen(QPen(theme().accent, hasFocus() ? 3.5 : 2.5));
    painter.setBrush(theme().card);
    painter.drawEllipse(QPointF(now, trackY()), 7.5 * typeScale(), 7.5 * typeScale());
}

void Scrubber::resizeEvent(QResizeEvent* /*event*/) {
    layOut();
}

void Scrubber::mousePressEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton || !workspace_.snapshot())
        return;
    workspace_.playback.pause();
    const Mark* mark = markUnder(event->position());
    dragging_ = mark == nullptr;
    if (mark)
        workspace_.playhead.moveTo(mark->incident ? mark->incident->position
                                                  : workspace_.snapshot()->watermarks.after(mark->row));
    mouseMoveEvent(event);
}

void Scrubber::mouseMoveEvent(QMouseEvent* event) {
    if (dragging_)
        workspace_.playhead.seek(scale().timeAt(event->position().x()));
}

void Scrubber::mouseReleaseEvent(QMouseEvent* /*event*/) {
    dragging_ = false;
}

} // namespace tideline::ui
