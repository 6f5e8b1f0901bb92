#pragma once

#include "ui/timeline/cause_painter.h"
#include "ui/timeline/event_time_view.h"

class QScrollBar;

namespace tideline::ui {

/// A row for each key: its windows as bars and its events as dots, under the watermark.
class LanesView : public EventTimeView {
    Q_OBJECT
public:
    /// Beyond this many, only the active keys are shown at first.
    static constexpr std::size_t manyKeys = 30;

    explicit LanesView(Workspace& workspace);

    /// Shows only the keys that contain `text`, whatever its case.
    void setFilter(const QString& text);
    /// Leaves out the keys that have no event in view, unless a filter asks for them.
    void setActiveOnly(bool activeOnly);
    /// Leaves out the lines that say where the watermark comes from, to save room.
    void hideSources() { showsSources_ = false; }
    const std::vector<KeyId>& keys() const { return keys_; }
    /// As last painted.
    const std::vector<Lane>& lanes() const { return lanes_; }
    const std::vector<SettingHandle>& handles() const { return handles_; }
    /// The height at which it shows this many lanes of that height whole.
    int heightFor(std::size_t lanes, double laneHeight) const;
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
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void showEvent(QShowEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    QRectF plot() const;
    /// The part of the plot below the sources of the watermark.
    QRectF lanesArea() const;
    const SettingHandle* handleUnder(QPointF point) const;
    void attach();
    void speakOf(std::optional<KeyId> key);
    double laneHeight() const;
    QRectF laneRect(std::size_t index) const;
    const Lane* laneUnder(QPointF point) const;
    void listKeys();
    void keepOrder();

    void fitScrollBar();
    void scrollTo(KeyId key);
    void layOut();
    void paintCauses(QPainter& painter);
    void paintKey(QPainter& painter, const Lane& lane) const;

    QScrollBar* scrollBar_;
    std::string filter_;
    bool activeOnly_ = false;
    bool showsSources_ = true;
    std::vector<KeyId> keys_;
    /// It has a lane even if nothing else would give it one.
    std::optional<KeyId> spoken_;
    /// What the keys were listed for, since one move of the playhead sends several signals.
    std::optional<std::tuple<Position, Span, std::vector<KeyId>, std::optional<KeyId>>> listedFor_;
    std::size_t partitionLines_ = 0;
    /// The first keys by name, which outlasts an edit as their ids do not.
    std::vector<std::string> order_;
    /// For each key, its place among those from 1, or else 0.
    std::vector<std::uint8_t> ranks_;
    std::vector<Lane> lanes_;
    /// What lanes_ was laid out for; an animation's frames reuse it.
    std::optional<std::tuple<Position, Span, QSize, int, std::optional<Row>, std::optional<std::size_t>>> laidOutFor_;
    EventCauses causes_;
    std::vector<SettingHandle> handles_;
    std::optional<SettingDrag> settingDrag_;
    QPointF pointer_;
};

} // namespace tideline::ui
