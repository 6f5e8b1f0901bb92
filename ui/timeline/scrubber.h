#pragma once

#include "ui/state/workspace.h"
#include "ui/widgets/cached_layer.h"
#include "ui/widgets/time_scale.h"

#include <QWidget>

namespace tideline::ui {

/// The playhead on the arrival clock, with a mark for each incident, and for late, rejected and skipped events.
class Scrubber : public QWidget {
    Q_OBJECT
public:
    struct Mark {
        double x = 0;
        Row row;
        Fate fate = Fate::OnTime;
        /// If it marks one, `row` is the first after it.
        const Incident* incident = nullptr;
    };

    explicit Scrubber(Workspace& workspace);

    TimeScale scale() const;
    /// As many as have room without touching.
    const std::vector<Mark>& marks() const { return marks_; }

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    void layOut();
    /// All that the playhead does not move.
    void paintGround(QPainter& painter) const;
    const Mark* markUnder(QPointF point) const;

    Workspace& workspace_;
    std::vector<Mark> marks_;
    CachedLayer ground_;
    bool dragging_ = false;
};

} // namespace tideline::ui
