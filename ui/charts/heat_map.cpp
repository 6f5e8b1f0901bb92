#include "core/base/text.h"
#include "ui/charts/plot.h"
#include "ui/charts/tune_charts.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <QKeyEvent>
#include <QPainter>

#include <algorithm>
#include <cmath>

namespace tideline::ui {
namespace {

/// Green where every limit is met, and grey where only another than completeness fails. Elsewhere the deeper the more
/// is missing, by its order of magnitude.
QColor cellColour(const SweepNarrator& words, const SweepCell& cell) {
    if (meetsAll(words.target, cell))
        return theme().tint(theme().final, 0.24);
    if (meets(words.target, Limit::Completeness, cell))
        return theme().tint(theme().muted, 0.14);
    const double missing = std::max(1 - shareOf(words.target, cell).fraction(), 1e-9);
    const double allowed = std::max(1 - toDouble(words.target.percent) / 100, 1e-5);
    const double depth = std::clamp(std::log(missing / allowed) / std::log(0.5 / std::min(allowed, 0.25)), 0.0, 1.0);
    return theme().tint(theme().dropped, 0.07 + 0.5 * depth);
}

/// Shrinks the type a little to fit; a label that still does not fit is left to the tool tip.
bool paintFitted(QPainter& painter, const QRectF& rect, const QString& text, QFont font) {
    const double needed = QFontMetricsF(font).horizontalAdvance(text) + 5;
    if (needed * 0.65 > rect.width() || QFontMetricsF(font).height() * 0.7 > rect.height())
        return false;
    font.setPointSizeF(font.pointSizeF() * std::min(rect.width() / needed, 1.0));
    const QFont before = painter.font();
    painter.setFont(font);
    painter.drawText(rect, Qt::AlignCenter | Qt::TextDontClip, text);
    painter.setFont(before);
    return true;
}

void paintCell(QPainter& painter, const QRectF& rect, const SweepNarrator& words, std::size_t index, bool roomy) {
    const SweepCell& cell = words.sweep->cells[index];
    const QFont font = painter.font();
    const double line = QFontMetricsF(font).height();
    painter.setPen(Qt::NoPen);
    painter.setBrush(cellColour(words, cell));
    painter.drawRoundedRect(rect, 3, 3);

    const std::vector<Limit> failed = failedLimits(words.target, cell);
    const QString missing = qs(missingText(shareOf(words.target, cell), words.places()));
    const QString verdict = failed.empty() ? QObject::tr("ok") : qs(limitMarks(failed));
    const QFont bold = scaledFont(font, 0.92, QFont::Bold);
    painter.setPen(theme().text);
    if (roomy) {
        const double each = std::min(line, rect.height() / 2 - 1);
        const QRectF upper(rect.left(), rect.center().y() - each, rect.width(), each);
        paintFitted(painter, upper, missing, font);
        paintFitted(painter, upper.translated(0, each), verdict, bold);
    } else if (!paintFitted(painter, rect, missing + " " + verdict, font)) {
        paintFitted(painter, rect, verdict, bold);
    }
    if (words.choice.recommended == index) {
        const double mark = std::min(line * 0.3, rect.height() / 5);
        painter.setPen(QPen(theme().finalText, 2));
        painter.setBrush(Qt::NoBrush);
        painter.drawRoundedRect(rect, 3, 3);
        paintSwatch(painter, rect.bottomRight() - QPointF(mark + 3, mark + 3), Swatch::Star, theme().finalText, mark);
    }
    if (words.current == index) {
        painter.setPen(QPen(theme().text, 2, Qt::DotLine));
        painter.setBrush(Qt::NoBrush);
        painter.drawRoundedRect(rect, 3, 3);
    }
}

std::vector<LegendEntry> heatMapKey(const Target& target) {
    std::vector<LegendEntry> key{{Swatch::Star, theme().finalText, QObject::tr("recommended")},
                                 {Swatch::DashedBox, theme().text, QObject::tr("in force")}};
    for (const Limit limit : limitsOf(target))
        key.push_back({Swatch::Letter, theme().text, qs(failureText(limit)), qs(limitMarks({limit}))});
    return key;
}

std::vector<PlotView::HitArea> paintHeatMap(QPainter& painter, const QRectF& area, const SweepNarrator& words) {
    const SweepPlan& plan = words.sweep->plan;
    const QFontMetricsF metrics(painter.font());
    const double line = metrics.height();
    const QRectF room = paintLegend(painter, area, heatMapKey(words.target));
    double widest = metrics.horizontalAdvance(tr("Delay"));
    for (const Duration delay : plan.delays)
        widest = std::max(widest, metrics.horizontalAdvance(qs(exactWords(delay))));
    const QRectF grid = room.adjusted(widest + 8, 2 * line + 3, -1, -1);
    const QSizeF each(std::min(grid.width() / static_cast<double>(plan.graces.size()), 14 * line),
                      std::min(grid.height() / static_cast<double>(plan.delays.size()), 6 * line));
    const bool roomy = each.height() > 1.7 * line + 2;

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
                        qs(exactWords(plan.graces[column])), painter.font());
        if (column == 0 && rect.height() > 0.7 * line)
            painter.drawText(QRectF(room.left(), rect.top(), widest + 2, rect.height()),
                             Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip, qs(exactWords(plan.delays[row])));
        paintCell(painter, rect.adjusted(1, 1, -1, -1), words, index, roomy);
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
