#pragma once

#include "core/analysis/tune/gap_analysis.h"
#include "core/report/text/sweep_text.h"
#include "ui/charts/plot_view.h"

#include <functional>
#include <utility>

namespace tideline::ui {

/// A chart that is a function of some facts, and blank without them.
template <typename Facts>
class FactChart : public PlotView {
public:
    using Paint = std::function<std::vector<HitArea>(QPainter&, const QRectF&, const Facts&)>;

    FactChart(const char* name, const QString& description, Paint paint, std::shared_ptr<const Facts> facts)
        : PlotView(name, description), facts_(std::move(facts)), paint_(std::move(paint)) {}

    void setFacts(std::shared_ptr<const Facts> facts) {
        facts_ = std::move(facts);
        update();
    }

protected:
    std::shared_ptr<const Facts> facts_;

private:
    std::vector<HitArea> paint(QPainter& painter, const QRectF& area) const final {
        return facts_ ? paint_(painter, area, *facts_) : std::vector<HitArea>();
    }

    Paint paint_;
};

/// Its choices are the sweep's cells.
using SweepChart = FactChart<SweepNarrator>;
/// Delay down and grace across. The arrow keys apply the neighbouring setting.
SweepChart* makeHeatMap(std::shared_ptr<const SweepNarrator> words = {});
SweepChart* makeTradeOffChart(std::shared_ptr<const SweepNarrator> words = {});
/// A row for each day and a cell for each hour, under the setting that was rehearsed.
SweepChart* makeHourChart(std::shared_ptr<const SweepNarrator> words = {});

/// Its choices are the analysis's points.
using GapChart = FactChart<GapAnalysis>;
/// The intervals on a log scale, under the fitted curves.
GapChart* makeIntervalChart(std::shared_ptr<const GapAnalysis> analysis = {});
GapChart* makeMetricChart(std::size_t metric, std::shared_ptr<const GapAnalysis> analysis = {});

} // namespace tideline::ui
