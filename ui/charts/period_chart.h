#pragma once

#include "core/analysis/periods/rollup.h"
#include "ui/charts/plot.h"
#include "ui/charts/plot_view.h"

namespace tideline::ui {

/// For each period, the first-published value against the latest against the settled one. Its choices are the periods.
class PeriodChart : public PlotView {
public:
    using NameOf = std::function<QString(Span period)>;

    PeriodChart();

    void setPeriods(std::vector<PeriodState> periods, NameOf nameOf);
    void setChosen(Span period);

protected:
    std::vector<HitArea> paint(QPainter& painter, const QRectF& area) const override;

private:
    void paintBars(QPainter& painter, const Plot& plot) const;
    void paintLines(QPainter& painter, const Plot& plot) const;

    std::vector<PeriodState> periods_;
    NameOf nameOf_;
    std::vector<double> ticks_{0, 1};
    Span chosen_;
};

} // namespace tideline::ui
