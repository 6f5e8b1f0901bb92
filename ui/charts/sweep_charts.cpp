#include "ui/charts/tune_charts.h"

#include "core/analysis/stats/natural_break.h"
#include "core/base/text.h"
#include "ui/charts/line_chart.h"
#include "ui/charts/plot.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/theme.h"

#include <QPainter>

#include <algorithm>
#include <cmath>
#include <map>

namespace tideline::ui {
namespace {

/// Over the decimal logarithm of the missing share, since the last events are what the choice is about. Nothing
/// missing has no logarithm, and stands at the bottom.
Axis missingAxis(const SweepNarrator& words) {
    std::vector<double> shares{1 - toDouble(words.target.percent) / 100};
    for (const SweepCell& cell : words.sweep->cells)
        shares.push_back(1 - shareOf(words.target, cell).fraction());
    std::erase_if(shares, [](double share) { return share <= 0; });
    if (shares.empty())
        shares.push_back(0.01);
    const auto [minimum, maximum] = std::ranges::minmax(shares);
    const auto lowest = static_cast<int>(std::floor(std::log10(minimum) + 1e-6));
    const auto highest = static_cast<int>(std::ceil(std::log10(maximum) - 1e-6));
    Axis axis{lowest - 0.7, highest + 0.1, {{lowest - 0.6, QObject::tr("none")}}};
    for (int power = lowest; power <= highest; ++power)
        axis.ticks.push_back(
            {static_cast<double>(power), QString::number(std::pow(10, power + 2), 'f', std::max(-power - 2, 0)) + "%"});
    return axis;
}

/// Zero and endless have no logarithm either, and stand at the two ends.
Axis waitAxis(const SweepNarrator& words) {
    std::vector<double> waits;
    bool anyEndless = false;
    for (const SweepCell& cell : words.sweep->cells) {
        const Duration wait = waitOf(words.sweep->pipeline, words.target, cell);
        anyEndless = anyEndless || wait == endless;
        if (wait > Duration::zero() && wait < endless)
            waits.push_back(logSeconds(wait));
    }
    if (waits.empty())
        waits.push_back(0);
    const auto [minimum, maximum] = std::ranges::minmax(waits);
    const double margin = std::max((maximum - minimum) / 9, 0.5);
    Axis axis = durationAxis(minimum - margin / 4, maximum + margin / 4);
    axis.low = minimum - margin;
    axis.ticks.insert(axis.ticks.begin(), {axis.low, "0"});
    if (anyEndless) {
        axis.high = maximum + margin;
        axis.ticks.push_back({axis.high, qs(shortWords(endless))});
    }
    axis.title = waitsForGrace(words.sweep->pipeline, words.target) ? tr("delay + grace") : tr("delay");
    return axis;
}

std::vector<PlotView::HitArea> paintTradeOffs(QPainter& painter, const QRectF& area, const SweepNarrator& words) {
    const Sweep& sweep = *words.sweep;
    const QRectF room = paintLegend(painter, area,
                                    {{Swatch::Line, theme().accent, tr("least missing")},
                                     {Swatch::Dashes, theme().finalText, tr("allowed")},
                                     {Swatch::Block, withAlpha(theme().final, 0.3), tr("room")},
                                     {Swatch::Star, theme().finalText, tr("recommended")},
                                     {Swatch::Ring, theme().text, tr("in force")}});
    const Axis across = waitAxis(words);
    const Axis up = missingAxis(words);
    const auto heightOf = [none = up.ticks.front().value](double kept) {
        return kept < 1 ? std::log10(1 - kept) : none;
    };
    QList<QPointF> cells;
    for (const SweepCell& cell : sweep.cells) {
        const double wait = logSeconds(waitOf(sweep.pipeline, words.target, cell));
        cells.append({std::clamp(wait, across.low, across.high), heightOf(shareOf(words.target, cell).fraction())});
    }
    const auto pointOf = [&cells](std::size_t index) { return cells[static_cast<qsizetype>(index)]; };
    // Steps, since nothing is known of the waits between two settings.
    QList<QPointF> frontier;
    for (const std::size_t index : words.choice.tradeOffs) {
        if (!frontier.isEmpty())
            frontier.append({pointOf(index).x(), frontier.back().y()});
        frontier.append(pointOf(index));
    }
    const double allowed = heightOf(toDouble(words.target.percent) / 100);
    const Plot plot =
        paintLineChart(painter, room, across, up,
                       {{cells, QPen(theme().tint(theme().muted, 0.45), 5), ChartSeries::Form::Dots},
                        {{{across.low, allowed}, {across.high, allowed}}, QPen(theme().finalText, 1.4, Qt::DotLine)},
                        {frontier, QPen(theme().accent, 2)}});

    const auto placeOf = [&](std::size_t index) { return plot.at(pointOf(index).x(), pointOf(index).y()); };
    if (const std::optional<RoomySetting>& roomy = sweep.recommended) {
        const Duration other = waitOf(sweep.pipeline, words.target, roomy->cell) -
                               (roomy->ofGrace ? roomy->cell.grace : roomy->cell.delay);
        const auto xOf = [&](Duration wait) {
            return plot.x(std::clamp(logSeconds(wait + other), across.low, across.high));
        };
        painter.fillRect(
            QRectF(QPointF(xOf(roomy->least), plot.y(allowed)), QPointF(xOf(roomy->most), plot.rect.bottom())),
            withAlpha(theme().final, 0.2));
    }
    if (words.current)
        paintSwatch(painter, placeOf(*words.current), Swatch::Ring, theme().text, 7);
    if (words.choice.recommended)
        paintSwatch(painter, placeOf(*words.choice.recommended), Swatch::Star, theme().finalText, 6.5);
    // Many cells lie on top of each other, so only the best ones can be chosen here.
    std::vector<PlotView::HitArea> hitAreas;
    hitAreas.reserve(words.choice.tradeOffs.size());
    for (const std::size_t index : words.choice.tradeOffs)
        hitAreas.push_back(
            {{placeOf(index) - QPointF(6, 6), QSizeF(12, 12)}, qs(absl::StrJoin(words.details(index), "\n")), index});
    return hitAreas;
}

std::vector<PlotView::HitArea> paintHours(QPainter& painter, const QRectF& area, const SweepNarrator& words) {
    using std::chrono::days;
    const SweepCell* cell = words.rehearsals ? &words.rehearsals->recorded() : nullptr;
    if (!cell || cell->worstByHour.empty())
        return {};
    const QRectF room =
        paintLegend(painter, area, {{Swatch::Block, theme().dropped, qs(words.belowTargetText(*cell))}});
    // Days without a window take no row, so that one wrong date cannot squeeze the rest.
    std::map<std::chrono::local_days, double> rows;
    for (const auto& [hour, share] : cell->worstByHour)
        rows.emplace(floor<days>(hour), rows.size());
    const double line = QFontMetricsF(painter.font()).height();
    const QRectF grid = room.adjusted(3.2 * line, 0, 0, -line);
    const QSizeF each(grid.width() / 24, std::min(grid.height() / static_cast<double>(rows.size()), 2 * line));
    const TimeWriter local(Zone(), words.sweep->arrivals);
    painter.setPen(theme().muted);
    for (const auto& [day, row] : rows) {
        if (std::fmod(row, std::ceil(0.8 * line / each.height())) == 0)
            painter.drawText(QRectF(room.left(), grid.top() + row * each.height(), 3 * line, each.height()),
                             Qt::AlignVCenter | Qt::TextDontClip, qs(local.date(Instant(day.time_since_epoch()))));
    }
    for (int hour = 0; hour < 24; hour += 6)
        painter.drawText(grid.topLeft() + QPointF(hour * each.width(),
                                                  static_cast<double>(rows.size()) * each.height() + 0.8 * line),
                         QString("%1:00").arg(hour));
    std::vector<PlotView::HitArea> hitAreas;
    for (const auto& [hour, share] : cell->worstByHour) {
        const auto column = static_cast<double>((hour - floor<days>(hour)).count());
        const QRectF rect(grid.topLeft() + QPointF(column * each.width(), rows[floor<days>(hour)] * each.height()),
                          each);
        painter.fillRect(rect.adjusted(0, 0, -1.5, -each.height() / 10),
                         share.reaches(words.target.percent) ? theme().tint(theme().final, 0.3) : theme().dropped);
        const Instant start(hour.time_since_epoch());
        hitAreas.push_back(
            {rect, qs(local.date(start) + " " + local.clock(start) + ": " + shareText(share, placesOf(words.target)))});
    }
    return hitAreas;
}

} // namespace

SweepChart* makeTradeOffChart(std::shared_ptr<const SweepNarrator> words) {
    return new SweepChart("tradeOffs", tr("What is missing against waiting time"), paintTradeOffs, std::move(words));
}

SweepChart* makeHourChart(std::shared_ptr<const SweepNarrator> words) {
    return new SweepChart("hours", tr("The least complete window of each hour"), paintHours, std::move(words));
}

} // namespace tideline::ui
