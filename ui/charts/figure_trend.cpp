#include "ui/charts/figure_trend.h"

#include "core/analysis/consumer/total.h"
#include "core/report/text/incident_text.h"
#include "ui/charts/chart_points.h"
#include "ui/charts/line_chart.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/time_scale.h"

#include <QPainter>

namespace tideline::ui {

namespace {

/// Writes labels beside their points, each in the nearest place where it covers nothing.
class LabelPlacer {
public:
    LabelPlacer(QPainter& painter, const QRectF& room) : painter_(painter), room_(room) {}

    void avoid(const QRectF& area) { taken_.push_back(area); }

    void place(QPointF point, const QString& text, const QColor& colour, bool prefersAbove) {
        const QFontMetricsF metrics(painter_.font());
        const QSizeF size(metrics.horizontalAdvance(text) + 6, metrics.height());
        std::vector<QRectF> boxes;
        for (const int lines : {1, -1, 2, -2, 3, -3}) {
            const double away = ((std::abs(lines) - 0.5) * size.height() + 7) * ((lines > 0) == prefersAbove ? -1 : 1);
            for (const double share : {0.5, 1.0, 0.0}) {
                const double left = std::min(point.x() - share * size.width(), room_.right() - size.width());
                boxes.emplace_back(QPointF(std::max(left, room_.left()), point.y() + away - size.height() / 2), size);
            }
        }
        const auto free = std::ranges::find_if(boxes, [this](const QRectF& box) {
            return box.top() >= room_.top() && box.bottom() <= room_.bottom() &&
                   std::ranges::none_of(taken_, [&box](const QRectF& other) { return other.intersects(box); });
        });
        avoid(free == boxes.end() ? boxes.front() : *free);
        painter_.setPen(colour);
        painter_.drawText(taken_.back(), Qt::AlignCenter, text);
    }

private:
    QPainter& painter_;
    QRectF room_;
    std::vector<QRectF> taken_;
};

/// With room for the labels. A ratio moves too little to be seen from zero.
Axis axisAround(const std::vector<ChartSeries>& series, bool fromZero, bool wholeNumbers) {
    std::vector<double> values(fromZero ? 1 : 0);
    for (const ChartSeries& each : series)
        std::ranges::transform(each.points, std::back_inserter(values), &QPointF::y);
    const auto [low, high] = std::ranges::minmax(values.empty() ? std::vector{0.0} : values);
    const double reach = high > low ? high - low : std::max(std::abs(high), 1.0);
    Axis axis{low - (fromZero && low == 0 ? 0.04 : 0.25) * reach, high + 0.2 * reach};
    const std::vector<double> ticks = valueTicks(low, low + 0.6 * reach, wholeNumbers);
    const double step = ticks[1] - ticks[0];
    for (int i = 0; ticks[0] + i * step <= axis.high; ++i) {
        if (const double tick = ticks[0] + i * step; tick >= axis.low)
            axis.ticks.push_back({tick, compactNumber(tick)});
    }
    return axis;
}

} // namespace

FigureTrend::FigureTrend() : PlotView("figureTrend", tr("How the figure moved")) {}

void FigureTrend::setContent(std::shared_ptr<const ExplainController::Result> result, std::vector<Mark> marks,
                             QString whole) {
    result_ = std::move(result);
    marks_ = std::move(marks);
    whole_ = std::move(whole);
    incidents_.clear();
    update();
    if (!result_)
        return;
    const std::vector<Incident>& all = result_->snapshot->replay.incidents();
    for (std::size_t index = 0; index < all.size(); ++index) {
        const auto isIts = [index](const Cause& cause) { return std::ranges::count(cause.incidents, index) > 0; };
        if (std::ranges::any_of(result_->answer().explanation.causes, isIts) ||
            std::ranges::any_of(result_->inquiry.rest, isIts))
            incidents_.push_back(&all[index]);
    }
}

/// From the first change to the last, and all marks.
Span FigureTrend::timesInView() const {
    const Replay& replay = result_->snapshot->replay;
    std::vector<Instant> times;
    for (const StepSeries* series : {result_->held.get(), result_->arrived.get()}) {
        if (series->size() > 1)
            times.insert(times.end(),
                         {replay.timeOf(series->position(1)), replay.timeOf(series->position(series->size() - 1))});
    }
    for (const Mark& mark : marks_)
        times.push_back(mark.time);
    for (const Incident* incident : incidents_)
        times.push_back(incident->at.time);
    if (times.empty())
        return result_->snapshot->arrivals;
    const auto [first, last] = std::ranges::minmax(times);
    const Duration margin = std::max<Duration>((last - first) / 30, std::chrono::seconds(1));
    return {first - margin, last + 5 * margin};
}

std::vector<PlotView::HitArea> FigureTrend::paint(QPainter& painter, const QRectF& area) const {
    if (!result_)
        return {};
    const ReplaySnapshot& snapshot = *result_->snapshot;
    const TimeScale scale{timesInView()};
    const auto curveOf = [&](const StepSeries& series, const QPen& pen) {
        return ChartSeries{stepPoints(series, snapshot.watermarks, snapshot.log, scale.span), pen};
    };
    std::vector<ChartSeries> series{curveOf(*result_->arrived, QPen(theme().muted, 1.2, Qt::DashLine)),
                                    curveOf(*result_->held, QPen(theme().onTime, 2.2)),
                                    {{}, QPen(theme().text, 11), ChartSeries::Form::Dots}};
    for (const Mark& mark : marks_)
        series.back().points.append({scale.pixel(mark.time), mark.value});
    const bool isWhole = result_->held->last().value_or(Decimal{}).scale == 0;
    const Axis up =
        axisAround(series, !isRatio(snapshot.replay.figures, result_->answer().question.selection), isWhole);
    Axis across;
    for (const Tick& tick : TimeScale{scale.span, 0, area.width()}.ticks(snapshot.times, 90 * typeScale()))
        across.ticks.push_back({scale.pixel(tick.time), qs(tick.label)});
    const double titleRoom = painter.fontMetrics().height();
    const Plot plot = paintLineChart(painter, area, across, up, series);

    LabelPlacer labels(painter, plot.rect.adjusted(0, -titleRoom / 2, 0, 0));
    const auto placeOf = [&plot](QPointF point) { return plot.at(point.x(), point.y()); };
    for (const ChartSeries& curve : std::span(series).first(2)) {
        for (qsizetype i = 1; i < curve.points.size(); ++i)
            labels.avoid(
                QRectF(placeOf(curve.points[i - 1]), placeOf(curve.points[i])).normalized().adjusted(-1, -1, 1, 1));
    }
    for (const QPointF& dot : series[2].points)
        labels.avoid({placeOf(dot) - QPointF(6, 6), QSizeF(12, 12)});
    for (const Incident* incident : incidents_) {
        const Span when = incident->possible.value_or(Span{incident->at.time, incident->at.time});
        const auto xOf = [&](Instant time) { return plot.x(std::clamp(scale.pixel(time), 0.0, 1.0)); };
        const QRectF band(QPointF(xOf(when.start) - 4, plot.rect.top()),
                          QPointF(xOf(std::max(when.end, incident->resumed.time)) + 4, plot.rect.bottom()));
        painter.fillRect(band, withAlpha(theme().dropped, 0.22));
        const QString text = qs(lowered(incidentLabel(incident->kind)) + " " +
                                (incident->possible ? momentRangeText(when, snapshot.times)
                                                    : "at " + minuteText(when.start, snapshot.times)));
        labels.place(band.topRight() + QPointF(painter.fontMetrics().horizontalAdvance(text) / 2.0 + 5, 0), text,
                     theme().dropped, false);
    }
    for (std::size_t i = 0; i < marks_.size(); ++i)
        labels.place(placeOf(series[2].points[static_cast<qsizetype>(i)]), marks_[i].label, theme().text, true);
    if (!series[1].points.isEmpty())
        labels.place(placeOf(series[1].points.last()), tr("the replay"), theme().onTime, false);
    if (!series[0].points.isEmpty())
        labels.place(placeOf(series[0].points.last()), whole_, theme().muted, true);
    return {};
}

} // namespace tideline::ui
