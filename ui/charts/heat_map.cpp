#include "core/base/text.h"
#include "ui/charts/plot.h"
#include "ui/charts/tune_charts.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <QKeyEvent>
#include <QPainter>

#include <algorithm>

namespace tideline::ui {
namespace {

/// Shrinks the type a little to fit; a label that still does not fit is left to the tool tip.
void paintFitted(QPainter& painter, const QRectF& rect, const QString& text) {
    const QFont font = painter.font();
    const double needed = QFontMetricsF(font).horizontalAdvance(text) + 5;
    if (needed * 0.65 > rect.width() || QFontMetricsF(font).height() * 0.7 > rect.height())
        return;
    painter.setFont(scaledFont(font, std::min(rect.width() / needed, 1.0)));
    painter.drawText(rect, Qt::AlignCenter | Qt::TextDontClip, text);
    painter.setFont(font);
}

/// Orange where too much is missing and grey where only another limit fails, both darker than a pass on paper too.
void paintCell(QPainter& painter, const QRectF& rect, const SweepNarrator& words, std::size_t index) {
    const SweepCell& cell = words.sweep->cells[index];
    const QColor failing = meets(words.target, Limit::Completeness, cell) ? theme().muted : theme().dropped;
    painter.setPen(words.current == index ? QPen(theme().text, 2, Qt::DotLine) : QPen(Qt::NoPen));
    painter.setBrush(meetsAll(words.target, cell) ? theme().tint(theme().final, 0.12) : theme().tint(failing, 0.35));
    painter.drawRoundedRect(rect, 3, 3);
    painter.setPen(theme().text);
    paintFitted(painter, rect, qs(words.cellText(cell)));
    if (words.choice.recommended == index)
        paintSwatch(painter, rect.topRight() + QPointF(-7, 7), Swatch::Star, theme().finalText, 4.5);
}

std::vector<PlotView::HitArea> paintHeatMap(QPainter& painter, const QRectF& area, const SweepNarrator& words) {
    const SweepPlan& plan = words.sweep->plan;
    const QFontMetricsF metrics(painter.font());
    const double line = metrics.height();
    std::vector<LegendEntry> key{{Swatch::Star, theme().finalText, tr("recommended")},
                                 {Swatch::DashedBox, theme().text, tr("in force")}};
    for (const Limit limit : limitsOf(words.target))
        key.push_back({Swatch::Letter, theme().text, qs(failureText(limit)), qs(limitMarks({limit}))});
    const QRectF room = paintLegend(painter, area, key);
    double widest = metrics.horizontalAdvance(tr("Delay"));
    for (const Duration delay : plan.delays)
        widest = std::max(widest, metrics.horizontalAdvance(qs(exactWords(delay))));
    const QRectF grid = room.adjusted(widest + 8, 2 * line + 3, -1, -1);
    const QSizeF each(std::min(grid.width() / static_cast<double>(plan.graces.size()), 14 * line),
                      std::min(grid.height() / static_cast<double>(plan.delays.size()), 6 * line));

    painter.setPen(theme().muted);
    painter.drawText(QPointF(grid.left(), room.top() + metrics.ascent()), tr("Grace"));
    painter.drawText(QRectF(room.left(), room.top() + line, widest + 2, line), Qt::AlignRight, tr("Delay"));
    std::vector<PlotView::HitArea> hitAreas;
    for (std::size_t index = 0; index < words.sweep->cells.size(); ++index) {
        const std::size_t row = index / plan.graces.size();
        const std::size_t column = index % plan.graces.size();
        const QRectF rect(grid.topLeft() + QPointF(static_cast<double>(column) * each.width(),
                                                   static_cast<double>(row) * each.height()),
                          each);
        painter.setPen(theme().text);
        if (row == 0)
            paintFitted(painter, {rect.left(), room.top() + line, rect.width(), line},
                        qs(exactWords(plan.graces[column])));
        if (column == 0 && rect.height() > 0.7 * line)
            painter.drawText(QRectF(room.left(), rect.top(), widest + 2, rect.height()),
                             Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip, qs(exactWords(plan.delays[row])));
        paintCell(painter, rect.adjusted(1, 1, -1, -1), words, index);
        hitAreas.push_back({rect, qs(absl::StrJoin(words.details(index), "\n")), index});
    }
    return hitAreas;
}

class HeatMap : public SweepChart {
    using SweepChart::SweepChart;

    bool event(QEvent* event) override {
        const bool isKey = event->type() == QEvent::ShortcutOverride || event->type() == QEvent::KeyPress;
        const auto* key = isKey ? static_cast<QKeyEvent*>(event) : nullptr;
        if (!key || !facts_ || key->key() < Qt::Key_Left || key->key() > Qt::Key_Down ||
            (key->modifiers() & ~Qt::KeypadModifier) != 0)
            return SweepChart::event(event);
        event->accept(); // the arrows otherwise belong to the transport
        const std::size_t columns = facts_->sweep->plan.graces.size();
        std::size_t index = facts_->current.value_or(0);
        if (key->key() == Qt::Key_Left && index % columns > 0)
            --index;
        else if (key->key() == Qt::Key_Right && (index + 1) % columns > 0)
            ++index;
        else if (key->key() == Qt::Key_Up && index >= columns)
            index -= columns;
        else if (key->key() == Qt::Key_Down && index + columns < facts_->sweep->cells.size())
            index += columns;
        if (event->type() == QEvent::KeyPress)
            Q_EMIT chosen(index);
        return true;
    }
};

} // namespace

SweepChart* makeHeatMap(std::shared_ptr<const SweepNarrator> words) {
    auto* map = new HeatMap("heatMap", tr("What is missing under each delay and grace, and which limits fail"),
                            paintHeatMap, std::move(words));
    map->setFocusPolicy(Qt::StrongFocus);
    map->setMinimumSize(380, 250);
    return map;
}

} // namespace tideline::ui
