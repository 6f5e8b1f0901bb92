#pragma once

#include "ui/state/event_editor.h"
#include "ui/timeline/lane_scene.h"

#include <QWidget>

namespace tideline::ui {

/// What the lanes and the two clocks share: event time across, zooming, panning, hovering and selecting.
class EventTimeView : public QWidget {
    Q_OBJECT
public:
    explicit EventTimeView(Workspace& workspace);

    /// While it is active, events can be dragged, and a double click adds one.
    void setEditor(EventEditor& editor);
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

    /// What a height stands for, in a view that has that down its side.
    virtual std::optional<Instant> arrivalAt(double /*y*/) const { return std::nullopt; }
    virtual std::optional<KeyId> keyAt(double /*y*/) const { return std::nullopt; }

    bool editing() const { return editor_ && editor_->active(); }
    /// Views that only follow another, as on the Compare page, have no editor and change nothing.
    bool setsSettings() const { return editor_ != nullptr; }
    /// Null unless an event is being dragged.
    const EventEditor::Drag* drag() const { return editor_ && editor_->drag() ? &*editor_->drag() : nullptr; }

    /// Comes first: these views cover all that is behind them, which spares painting that.
    void paintGround(QPainter& painter, bool roomy) const;
    void paintGrid(QPainter& painter, const QRectF& plot, bool labelled) const;
    /// A ring where the dragged event would land, with its times.
    void paintDrag(QPainter& painter, double y) const;
    /// The ghost of an event that a question is about, with its own gap. The last one says when it arrives.
    void paintComing(QPainter& painter, Row row, double y, std::span<const QRectF> taken = {}) const;
    /// Words that stay in view, `apart` above a point or else below it.
    void paintFlag(QPainter& painter, QPointF point, double apart, const QString& text) const;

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
    Instant eventTimeAt(double x) const;
    void dragEventBy(QPointF moved);

    Workspace& workspace_;
    EventEditor* editor_ = nullptr;
    /// The width of the labels at the left, measured once for each font.
    mutable std::optional<double> margin_;
    std::optional<Dot> grabbedDot_;
    /// The clocks that the drag has clearly moved along. A shaky hand leaves the other alone.
    Qt::Orientations draggedAlong_;
    std::optional<QPointF> grabbedAt_;
    bool dragging_ = false;
};

} // namespace tideline::ui
