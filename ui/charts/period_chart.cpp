#include "ui/charts/period_chart.h"

#include "core/report/format/words.h"
#include "ui/charts/chart_points.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/theme.h"

#include <QPainter>

#include <cmath>

namespace tideline::ui {
namespace {

/// Each has its own fill as well as its own colour, so that the chart reads in grey.
struct BarStyle {
    std::optional<Decimal> PeriodState::*value;
    QString name;
    QPen pen;
    QBrush brush;
};

std::array<BarStyle, 3> looks() {
    return {{{&PeriodState::first, QObject::tr("First published"), QPen(theme().muted, 1),
              QBrush(theme().muted, Qt::BDiagPattern)},
             {&PeriodState::latest, QObject::tr("Latest"), QPen(theme().accent, 1), theme().accent},
             {&PeriodState::settled, QObject::tr("Settled"), QPen(theme().text, 1, Qt::DashLine), Qt::NoBrush}}};
}

void paintBarStyles(QPainter& painter, double x) {
    const double line = painter.fontMetrics().height();
    for (const BarStyle& look : looks()) {
        painter.setPen(look.pen);
        painter.setBrush(look.brush);
        painter.drawRect(QRectF(x + 0.5, 2.5, 16, line - 4));
        painter.setPen(theme().text);
        painter.drawText(QPointF(x + 23, painter.fontMetrics().ascent()), look.name);
        x += painter.fontMetrics().horizontalAdvance(look.name) + 44;
    }
}

} // namespace

PeriodChart::PeriodChart() : PlotView("periodChart", tr("First published, latest and settled values by period")) {}

void PeriodChart::setPeriods(std::vector<PeriodState> periods, NameOf nameOf) {
    periods_ = std::move(periods);
    nameOf_ = std::move(nameOf);
    double low = 0;
    double high = 0;
    bool whole = true;
    for (const PeriodState& period : periods_) {
        for (const std::optional<Decimal>& value : {period.first, period.latest, period.settled}) {
            low = std::min(low, toDouble(value.value_or(Decimal{})));
            high = std::max(high, toDouble(value.value_or(Decimal{})));
            whole = whole && value.value_or(Decimal{}).scale == 0;
        }
    }
    ticks_ = valueTicks(low, high, whole);
    update();
}

void PeriodChart::setChosen(Span period) {
    chosen_ = period;
    update();
}

void PeriodChart::paintBars(QPainter& painter, const Plot& plot) const {
    const double each = std::min((plot.x(1) - plot.x(0)) * 0.26, 7.0 * fontMetrics().height());
    double offset = -1.5 * each;
    for (const BarStyle& look : looks()) {
        painter.setPen(look.pen);
        painter.setBrush(look.brush);
        for (std::size_t i = 0; i < periods_.size(); ++i) {
            if (const std::optional<Decimal>& value = periods_[i].*look.value; value && value->units != 0) {
                const double left = std::round(plot.x(static_cast<double>(i)) + offset) + 0.5;
                painter.drawRect(
                    QRectF(QPointF(left, plot.y(0)), QPointF(left + std::floor(each) - 2, plot.y(toDouble(*value))))
                        .normalized());
                // Where there is room the values stand on their bars, since near ones look alike.
                const QString text = qs(amountText(value));
                if (painter.fontMetrics().horizontalAdvance(text) + 6 <= each) {
                    painter.setPen(theme().text);
                    painter.drawText(QRectF(left, 0, each - 2, std::min(plot.y(0), plot.y(toDouble(*value))) - 1),
                                     Qt::AlignHCenter | Qt::AlignBottom, text);
                    painter.setPen(look.pen);
                }
            }
        }
        offset += each;
    }
}

void PeriodChart::paintLines(QPainter& painter, const Plot& plot) const {
    for (const BarStyle& look : looks()) {
        QPolygonF points;
        for (std::size_t i = 0; i < periods_.size(); ++i) {
            if (const std::optional<Decimal>& value = periods_[i].*look.value)
                points.append({plot.x(static_cast<double>(i)), plot.y(toDouble(*value))});
        }
        painter.setPen(look.pen);
        painter.drawPolyline(points);
    }
}

std::vector<PlotView::HitArea> PeriodChart::paint(QPainter& painter, const QRectF& area) const {
    if (periods_.empty())
        return {};
    Axis across{-0.5, static_cast<double>(periods_.size()) - 0.5};
    for (std::size_t i = 0; i < periods_.size(); i += 1 + periods_.size() / 100)
        across.ticks.push_back({static_cast<double>(i), nameOf_(periods_[i].period)});
    Axis up{ticks_.front(), ticks_.back()};
    for (const double tick : ticks_)
        up.ticks.push_back({tick, compactNumber(tick)});
    const Plot plot = paintAxes(painter, area.adjusted(0, 2 * painter.fontMetrics().height(), 0, 0), across, up);
    const QSizeF size(plot.x(1) - plot.x(0), plot.rect.height());
    std::vector<HitArea> columns;
    for (std::size_t i = 0; i < periods_.size(); ++i) {
        columns.push_back({{plot.at(static_cast<double>(i) - 0.5, up.high), size}, {}, i});
        if (periods_[i].period == chosen_)
            painter.fillRect(columns.back().area, withAlpha(theme().accent, 0.12));
    }
    paintBarStyles(painter, plot.rect.left());
    if (size.width() >= 14)
        paintBars(painter, plot);
    else
        paintLines(painter, plot);
    return columns;
}

} // namespace tideline::ui
