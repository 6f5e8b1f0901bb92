#pragma once

#include "ui/state/replay_snapshot.h"
#include "ui/widgets/cached_layer.h"

#include <QChartView>

class QAreaSeries;
class QCategoryAxis;
class QLineSeries;

namespace tideline::ui {

/// Values over arrival time. What lies beyond the playhead is veiled, so scrubbing changes no series.
class StepChart : public QChartView {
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
    /// From 0 to 1.
    void setPlayhead(double x, bool hidesFuture);

Q_SIGNALS:
    void sought(double x);

protected:
    void drawForeground(QPainter* painter, const QRectF& area) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    void labelTimes();

    std::vector<QLineSeries*> curves_;
    QAreaSeries* band_;
    QCategoryAxis* across_;
    QCategoryAxis* up_;
    Span arrivals_;
    std::optional<TimeWriter> times_;
    double playhead_ = 0;
    bool hidesFuture_ = false;
    /// The chart without the playhead, so that scrubbing does not draw the curves again.
    CachedLayer picture_;
};

} // namespace tideline::ui
