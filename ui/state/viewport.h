#pragma once

#include "ui/state/replay_snapshot.h"

#include <QObject>

namespace tideline::ui {

/// The stretch of event time that the lanes and the two clocks show.
class Viewport : public QObject {
    Q_OBJECT
public:
    /// Keeps the view unless `fresh`, or unless windows of the new size could not be seen in it.
    void attach(const ReplaySnapshot& snapshot, bool fresh);

    Span span() const { return span_; }
    bool showsAll() const { return span_.start <= whole_.start && span_.end >= whole_.end; }
    /// Whether it keeps the watermark in view as the playhead moves.
    bool follows() const { return follows_; }
    void setFollows(bool follows);
    /// While events are edited, the view neither follows the watermark nor fits itself to the changed log.
    void holdStill(bool still);

    /// As near to it as the log allows.
    void set(Span span);
    /// Exactly this, to share an axis with another replay.
    void share(Span span);
    void fit() { set(whole_); }
    /// A factor below 1 zooms in. `anchor` stays where it is on screen.
    void zoom(double factor, Instant anchor);
    void pan(Duration by) { set({span_.start + by, span_.end + by}); }
    /// Moves as little as it can, and zooms out only if it must.
    void reveal(Span wanted);

Q_SIGNALS:
    void changed();

private:
    Span span_;
    /// The log's valid events and their windows.
    Span whole_;
    /// How far the view may go: rejected events and the last deadline lie outside the rest.
    Span reach_;
    Duration windowSize_{};
    bool follows_ = true;
    bool still_ = false;
};

} // namespace tideline::ui
