#pragma once

#include "ui/timeline/event_time_view.h"

class QScrollBar;

namespace tideline::ui {

/// A row for each key: its windows as bars and its events as dots, under the watermark.
class LanesView : public EventTimeView {
    Q_OBJECT
public:
    explicit LanesView(Workspace& workspace);

    /// Shows only the keys that contain `text`, whatever its case.
    void setFilter(const QString& text);
    /// Leaves out the keys that have no event in view, unless a filter asks for them.
    void setActiveOnly(bool activeOnly);
    const std::vector<KeyId>& keys() const { return keys_; }
    /// As last painted.
    const std::vector<Lane>& lanes() const { return lanes_; }
    /// Where an event is drawn, or the nearest place in view.
    QPointF pointOf(Row row) const;

protected:
    const Dot* dotUnder(QPointF point) const override;
    const Bar* barUnder(QPointF point) const override;
    QString hintAt(QPointF point) const override;
    std::optional<KeyId> keyAt(double y) const override;
    bool scrollBy(double pixels) override;
    void clickedBeside(QPointF point) override;

    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    QRectF plot() const;
    double laneHeight() const;
    QRectF laneRect(std::size_t index) const;
    const Lane* laneUnder(QPointF point) const;
    void listKeys();
    void keepOrder();
    void followActiveKeys();
    void fitScrollBar();
    void scrollTo(KeyId key);
    void layOut();
    void paintKey(QPainter& painter, const Lane& lane) const;

    QScrollBar* scrollBar_;
    std::string filter_;
    bool activeOnly_ = false;
    std::vector<KeyId> keys_;
    /// What the active keys were listed for, since one move of the playhead sends several signals.
    std::tuple<Position, Span, std::optional<KeyId>> listedFor_;
    /// The first keys by name, which outlasts an edit as their ids do not.
    std::vector<std::string> order_;
    std::vector<Lane> lanes_;
    /// What lanes_ was laid out for; an animation's frames reuse it.
    std::optional<std::tuple<Position, Span, QSize, int>> laidOutFor_;
};

} // namespace tideline::ui
