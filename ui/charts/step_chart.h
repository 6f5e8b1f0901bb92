#pragma once

#include "ui/charts/plot.h"
#include "ui/state/replay_snapshot.h"
#include "ui/widgets/cached_layer.h"

namespace tideline::ui {

/// Fills the widget. Across runs from 0 to 1, and all charts of one width have the same time axis.
Plot paintArrivalAxes(QPainter& painter, const QWidget& chart, Span arrivals, const TimeWriter& times, const Axis& up);

/// Values over arrival time. What lies beyond the playhead is veiled, so scrubbing changes no series.
class StepChart : public QWidget {
    Q_OBJECT
public:
    struct Curve {
        QList<QPointF> points;
        QColor colour;
        Qt::PenStyle style = Qt::SolidLine;
    };
    struct Content {
        /// Later ones lie on top.
        std::vector<Curve> curves;
        /// Drawn as an area down to zero.
        QList<QPointF> band;
        std::vector<double> ticks;

        /// From the least value to the greatest, with zero.
        std::pair<double, double> range() const;
    };

    StepChart();

    void setContent(const Content& content, const ReplaySnapshot& snapshot);
    const Content& content() const { return content_; }
    /// From 0 to 1.
    void setPlayhead(double x, bool hidesFuture);

Q_SIGNALS:
    void sought(double x);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override { mouseMoveEvent(event); }
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    void paintCurves(QPainter& painter);

    Content content_;
    Plot plot_;
    Span arrivals_;
    std::optional<TimeWriter> times_;
    double playhead_ = 0;
    bool hidesFuture_ = false;
    /// The chart without the playhead, so that scrubbing does not draw the curves again.
    CachedLayer picture_;
};

} // namespace tideline::ui
