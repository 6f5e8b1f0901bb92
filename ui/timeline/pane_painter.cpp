#include "ui/timeline/pane_painter.h"

#include "core/engine/window/window_assigner.h"
#include "core/report/text/replay_tables.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/text_line.h"
#include "ui/widgets/theme.h"

#include <QPainter>

#include <algorithm>

namespace tideline::ui {

PanePainter::PanePainter(const ReplaySnapshot& snapshot, std::optional<KeyId> key, Position position,
                         const TimeScale& across, const TimeScale& down)
    : snapshot_(snapshot), across_(across), down_(down) {
    constexpr int maxBoxes = 30;
    if (!key || across.span.length() / WindowAssigner(snapshot.pipeline).spacing() > 2 * maxBoxes)
        return;
    for (const WindowState& state : snapshot.asOf.windows(*key, across.span, position)) {
        if (state.status != Status::NeverPublished && lives_.size() < 2 * maxBoxes)
            lives_.push_back(lifeOf(snapshot.replay, snapshot.settled, state, position));
    }
}

void PanePainter::paintBoxes(QPainter& painter, Instant now) const {
    for (const WindowLife& life : lives_) {
        const bool retracted = life.state.status == Status::Retracted;
        const QRectF box(QPointF(across_.pixel(life.state.window.start) + 1.5, down_.pixel(life.opened)),
                         QPointF(across_.pixel(life.state.window.end) - 1.5, down_.pixel(life.closed.value_or(now))));
        painter.setPen(QPen(withAlpha(theme().muted, 0.7), 1, retracted ? Qt::DotLine : Qt::SolidLine));
        painter.setBrush(withAlpha(theme().muted, retracted ? 0 : 0.06));
        painter.drawRoundedRect(box, 4, 4);
    }
}

void PanePainter::paintPanes(QPainter& painter, std::size_t figure, std::vector<QRectF>& taken) const {
    const double height = painter.fontMetrics().height() + 4;
    for (const WindowLife& life : lives_) {
        const double left = std::max(across_.pixel(life.state.window.start) + 1.5, across_.from);
        const double right = std::min(across_.pixel(life.state.window.end) - 1.5, across_.to);
        for (const RevisionId id : life.panes) {
            const auto [words, tone] = paneLabel(snapshot_.replay, id, figure);
            const double y = down_.pixel(snapshot_.replay.timeOf(snapshot_.replay.history[id].published));
            painter.setPen(QPen(theme().textOf(tone), 2 * typeScale(), Qt::SolidLine, Qt::FlatCap));
            painter.drawLine(QPointF(left, y), QPointF(right, y));
            const QString text =
                firstThatFits({qs(words), qs(words).section(" · ", 0, 0)}, painter.font(), right - left - 20);
            const double width = widthOfLine(text, painter.font()) + 16;
            // Where events fill the box, the pill stands just outside it.
            for (const double x : {left + 3, right - width - 3, (left + right - width) / 2, right}) {
                const QRectF box(x, y - height / 2, width, height);
                if (!text.isEmpty() && box.right() <= across_.to &&
                    std::ranges::none_of(taken, [&box](const QRectF& other) { return other.intersects(box); })) {
                    drawPill(painter, taken.emplace_back(box), theme().textOf(tone), text);
                    break;
                }
            }
        }
    }
}

void drawPill(QPainter& painter, const QRectF& box, const QColor& colour, const QString& text) {
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour);
    painter.drawRoundedRect(box, box.height() / 2, box.height() / 2);
    painter.setPen(theme().card);
    drawTextLine(painter, box, Qt::AlignHCenter, text);
}

} // namespace tideline::ui
