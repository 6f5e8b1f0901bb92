#pragma once

#include "ui/charts/plot_view.h"
#include "ui/state/explain_controller.h"

namespace tideline::ui {

/// How one figure moved as its events arrived, with the values that production showed.
class FigureTrend : public PlotView {
public:
    struct Mark {
        Instant time;
        double value = 0;
        QString label;
    };

    FigureTrend();

    /// A null `result` clears it. `whole` names the curve of all events.
    void setContent(std::shared_ptr<const ExplainController::Result> result, std::vector<Mark> marks, QString whole);
    /// Those that changed the figure, or keep it from its settled value.
    const std::vector<const Incident*>& incidents() const { return incidents_; }

protected:
    std::vector<HitArea> paint(QPainter& painter, const QRectF& area) const override;

private:
    Span timesInView() const;

    std::shared_ptr<const ExplainController::Result> result_;
    std::vector<Mark> marks_;
    std::vector<const Incident*> incidents_;
    QString whole_;
};

} // namespace tideline::ui
