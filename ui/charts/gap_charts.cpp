#include "ui/charts/tune_charts.h"

#include "core/report/format/words.h"
#include "core/report/text/gap_text.h"
#include "ui/charts/plot.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/theme.h"

#include <QPainter>

#include <algorithm>
#include <cmath>

namespace tideline::ui {
namespace {

constexpr int curvePoints = 240;

/// Up to each neighbour, a point's column stands for its gap.
std::vector<PlotView::HitArea> columnsOf(const GapAnalysis& analysis, const Plot& plot) {
    std::vector<PlotView::HitArea> hitAreas;
    const auto xOf = [&](std::size_t point) { return plot.x(logSeconds(analysis.points[point].gap)); };
    for (std::size_t i = 0; i < analysis.points.size(); ++i) {
        const double left = i == 0 ? plot.rect.left() : (xOf(i - 1) + xOf(i)) / 2;
        const double right = i + 1 == analysis.points.size() ? plot.rect.right() : (xOf(i) + xOf(i + 1)) / 2;
        QString hint = QObject::tr("A gap of %1").arg(qs(shortWords(analysis.points[i].gap)));
        for (std::size_t metric = 0; metric < gapMetricCount; ++metric)
            hint += qs("\n" + gapMetricName(metric) + ": " + gapMetricText(analysis.points[i], metric));
        hitAreas.push_back({{left, plot.rect.top(), right - left, plot.rect.height()}, hint, i});
    }
    return hitAreas;
}

/// `valueOf` gives the text for a gap's entry in the key.
template <typename ValueOf>
void addGapsToKey(std::vector<LegendEntry>& key, const GapAnalysis& analysis, ValueOf valueOf) {
    if (const GapPoint* point = analysis.at(analysis.natural.gap))
        key.push_back({Swatch::Line, theme().finalText, QObject::tr("suggested: %1").arg(qs(valueOf(*point)))});
    if (const GapPoint* point = analysis.at(analysis.current))
        key.push_back({Swatch::Dashes, theme().text, QObject::tr("in force: %1").arg(qs(valueOf(*point)))});
}

QColor valleyColour() {
    return withAlpha(theme().final, 0.16);
}

void paintValley(QPainter& painter, const Plot& plot, const NaturalBreak& natural) {
    if (natural.valley)
        painter.fillRect(QRectF(plot.at(logSeconds(natural.valley->from), plot.up.high),
                                plot.at(logSeconds(natural.valley->to), plot.up.low)),
                         valleyColour());
}

void paintGaps(QPainter& painter, const Plot& plot, const GapAnalysis& analysis) {
    const auto mark = [&](std::optional<Duration> gap, const QPen& pen) {
        if (!gap || logSeconds(*gap) > plot.across.high + 1e-9)
            return;
        painter.setPen(pen);
        const double x = plot.x(logSeconds(*gap));
        painter.drawLine(QPointF(x, plot.rect.top()), QPointF(x, plot.rect.bottom()));
    };
    mark(analysis.natural.gap, QPen(theme().finalText, 2));
    mark(analysis.current, QPen(theme().text, 1.6, Qt::DotLine));
}

bool saysItIsEmpty(QPainter& painter, const QRectF& area, const GapAnalysis& analysis) {
    const bool empty = analysis.natural.intervals == 0 || analysis.points.empty();
    painter.setPen(theme().muted);
    painter.drawText(area, Qt::AlignCenter | Qt::TextWordWrap, empty ? tr("No key has events at two times.") : "");
    return empty;
}

std::vector<PlotView::HitArea> paintIntervals(QPainter& painter, const QRectF& area, const GapAnalysis& analysis) {
    if (saysItIsEmpty(painter, area, analysis))
        return {};
    const NaturalBreak& natural = analysis.natural;
    const Histogram& histogram = natural.histogram;
    const double low = std::min(histogram.start, logSeconds(analysis.points.front().gap)) - 0.1;
    const double high = std::max(histogram.end(), logSeconds(analysis.points.back().gap)) + 0.1;
    // A bar is a whole number of the fit's bins.
    const double bars = std::clamp(2 * std::sqrt(static_cast<double>(natural.intervals)), 16.0, 70.0);
    const double barWidth = std::ceil((high - low) / bars / histogram.width) * histogram.width;
    std::vector<double> counts;
    for (int bar = 0; histogram.start + bar * barWidth < histogram.end(); ++bar)
        counts.push_back(histogram.between(histogram.start + bar * barWidth, histogram.start + (bar + 1) * barWidth));

    const auto colourOf = [&natural](const Component& component) {
        return natural.gap && component.mean > logSeconds(*natural.gap) ? theme().restated : theme().onTime;
    };
    std::vector<LegendEntry> key{{Swatch::Block, theme().tint(theme().muted, 0.35), tr("intervals")}};
    for (std::size_t i = 0; i < natural.mixture.components.size(); ++i) {
        if (const QString name = qs(componentName(natural, i)); name != key.back().label)
            key.push_back({Swatch::Line, colourOf(natural.mixture.components[i]), name});
    }
    addGapsToKey(key, analysis, [](const GapPoint& point) { return shortWords(point.gap); });
    if (natural.valley) {
        key.push_back(
            {Swatch::Block, valleyColour(),
             tr("valley: %1 to %2").arg(qs(shortWords(natural.valley->from)), qs(shortWords(natural.valley->to)))});
    }
    Axis across = durationAxis(low, high);
    across.title = tr("time since the key's previous event");
    const Plot plot =
        paintAxes(painter, paintLegend(painter, area, key), across, valueAxis(std::ranges::max(counts) * 1.05, true));

    paintValley(painter, plot, natural);
    for (std::size_t bar = 0; bar < counts.size(); ++bar) {
        const double from = histogram.start + static_cast<double>(bar) * barWidth;
        const QRectF rect(plot.at(from, counts[bar]), plot.at(std::min(from + barWidth, high), 0));
        if (counts[bar] > 0)
            painter.fillRect(rect.adjusted(0.5, 0, -0.5, 0), key.front().colour);
    }
    for (const Component& component : natural.mixture.components) {
        QPolygonF curve;
        for (int step = 0; step <= curvePoints; ++step) {
            const double x = low + (high - low) * step / curvePoints;
            const double count = component.density(x) * barWidth * static_cast<double>(natural.intervals);
            if (std::abs(x - component.mean) < 4 * component.deviation)
                curve.append(plot.at(x, std::min(count, plot.up.high)));
        }
        painter.setPen(QPen(colourOf(component), 2));
        painter.drawPolyline(curve);
    }
    paintGaps(painter, plot, analysis);
    return columnsOf(analysis, plot);
}

std::vector<PlotView::HitArea> paintMetric(std::size_t metric, QPainter& painter, const QRectF& area,
                                           const GapAnalysis& analysis) {
    if (saysItIsEmpty(painter, area, analysis))
        return {};
    // Lengths span as many orders of magnitude as gaps do.
    const bool isLength = metric == 1 + static_cast<std::size_t>(MetricKind::MeanLength);
    const bool isPercent = metric == 1 + static_cast<std::size_t>(MetricKind::FirstMinute);
    std::vector<double> values;
    for (const GapPoint& point : analysis.points) {
        const double value = toDouble(point.metrics[metric]);
        values.push_back(isLength ? std::log(std::max(value, 1.0)) : value);
    }
    const double maximum = std::ranges::max(values);
    const Axis up = isLength ? durationAxis(0, maximum + 1) : valueAxis(maximum, false, isPercent ? "%" : "");
    std::vector<LegendEntry> key;
    addGapsToKey(key, analysis, [metric](const GapPoint& point) { return gapMetricText(point, metric); });
    Axis across =
        durationAxis(logSeconds(analysis.points.front().gap) - 0.1, logSeconds(analysis.points.back().gap) + 0.1);
    across.title = tr("gap");
    const Plot plot = paintAxes(painter, paintLegend(painter, area, key), across, up);

    paintValley(painter, plot, analysis.natural);
    QPolygonF curve;
    for (std::size_t i = 0; i < values.size(); ++i)
        curve.append(plot.at(logSeconds(analysis.points[i].gap), values[i]));
    painter.setPen(QPen(theme().accent, 2));
    painter.drawPolyline(curve);
    paintGaps(painter, plot, analysis);
    return columnsOf(analysis, plot);
}

} // namespace

GapChart* makeIntervalChart(std::shared_ptr<const GapAnalysis> analysis) {
    return new GapChart("intervals", tr("The intervals between each key's events"), paintIntervals,
                        std::move(analysis));
}

GapChart* makeMetricChart(std::size_t metric, std::shared_ptr<const GapAnalysis> analysis) {
    return new GapChart("gapMetric", tr("%1 against the gap").arg(qs(gapMetricName(metric))),
                        std::bind_front(paintMetric, metric), std::move(analysis));
}

} // namespace tideline::ui
