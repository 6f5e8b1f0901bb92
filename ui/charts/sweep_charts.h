#pragma once

#include "core/report/text/sweep_text.h"
#include "ui/charts/plot_view.h"

namespace tideline::ui {

/// A view of a sweep. Its choices are the sweep's cells.
class SweepChart : public PlotView {
public:
    using PlotView::PlotView;

    /// Null clears it.
    void setSweep(std::shared_ptr<const SweepNarrator> words);

protected:
    virtual std::vector<HitArea> paintSweep(QPainter& painter, const QRectF& area,
                                            const SweepNarrator& words) const = 0;
    const SweepNarrator* words() const { return words_.get(); }

private:
    std::vector<HitArea> paint(QPainter& painter, const QRectF& area) const final;

    std::shared_ptr<const SweepNarrator> words_;
};

/// Delay down and grace across. The arrow keys apply the neighbouring setting.
class HeatMap : public SweepChart {
public:
    HeatMap();

protected:
    std::vector<HitArea> paintSweep(QPainter& painter, const QRectF& area, const SweepNarrator& words) const override;
    bool event(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
};

/// The missing share against waiting time.
class TradeOffChart : public SweepChart {
public:
    TradeOffChart();

protected:
    std::vector<HitArea> paintSweep(QPainter& painter, const QRectF& area, const SweepNarrator& words) const override;
};

/// A row for each day and a cell for each hour, as the first rehearsal has them.
class HourChart : public SweepChart {
public:
    HourChart() : SweepChart("hours", tr("The least complete window of each hour")) {}

protected:
    std::vector<HitArea> paintSweep(QPainter& painter, const QRectF& area, const SweepNarrator& words) const override;
};

/// The late events by how late they are, as shares of all events and of all value.
class LatenessChart : public SweepChart {
public:
    LatenessChart();

protected:
    std::vector<HitArea> paintSweep(QPainter& painter, const QRectF& area, const SweepNarrator& words) const override;
};

} // namespace tideline::ui
