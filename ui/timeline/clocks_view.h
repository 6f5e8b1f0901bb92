#pragma once

#include "ui/timeline/clocks_scene.h"
#include "ui/timeline/event_time_view.h"

namespace tideline::ui {

/// Event time against arrival time, with the watermark trace. A late event lies to the left of it.
class ClocksView : public EventTimeView {
    Q_OBJECT
public:
    explicit ClocksView(Workspace& workspace);

    /// As last painted.
    const ClocksScene& scene() const { return scene_; }
    const TimeScale& arrivalScale() const { return down_; }
    /// Whose windows it draws.
    std::optional<KeyId> boxedKey() const;

protected:
    const Dot* dotUnder(QPointF point) const override { return dotAt(scene_.dots, point); }
    QString hintAt(QPointF point) const override;
    std::optional<Instant> arrivalAt(double y) const override;
    void paintEvent(QPaintEvent* event) override;

private:
    void paintArrivalAxis(QPainter& painter, const TimeScale& down) const;
    /// Their labels keep clear of `taken`.
    void paintDots(QPainter& painter, std::vector<QRectF>& taken) const;
    /// Gives the point for the diagonal's label, which is null if that is out of view.
    QPointF paintLines(QPainter& painter, const QRectF& plot, std::vector<QRectF>& taken) const;
    void paintCallout(QPainter& painter, Row row, bool selected, std::vector<QRectF>& taken) const;

    ClocksScene scene_;
    TimeScale down_;
};

} // namespace tideline::ui
