#pragma once

#include "ui/state/workspace.h"
#include "ui/timeline/lane_scene.h"

#include <QWidget>

namespace tideline::ui {

/// What the lanes and the two clocks share: event time across, zooming, panning, hovering and selecting.
class EventTimeView : public QWidget {
    Q_OBJECT
public:
    explicit EventTimeView(Workspace& workspace);

    TimeScale scale() const;

protected:
    /// What is under the pointer, as last painted.
    virtual const Dot* dotUnder(QPointF point) const = 0;
    virtual const Bar* barUnder(QPointF /*point*/) const { return nullptr; }
    /// For a place with neither.
    virtual QString hintAt(QPointF point) const = 0;
    /// A drag or the wheel moved this many pixels down. Gives false if there is nothing to scroll.
    virtual bool scrollBy(double /*pixels*/) { return false; }
    virtual void clickedBeside(QPointF /*point*/) { workspace_.selection.clear(); }

    void paintGrid(QPainter& painter, const QRectF& plot, bool labelled) const;

    bool event(QEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

    Workspace& workspace() const { return workspace_; }

private:
    QString toolTipAt(QPointF point) const;
    void panBy(double pixels);

    Workspace& workspace_;
    std::optional<QPointF> grabbedAt_;
    bool dragging_ = false;
};

} // namespace tideline::ui
