#pragma once

#include "core/analysis/match/fit.h"
#include "ui/state/animator.h"
#include "ui/state/document.h"
#include "ui/state/playback_controller.h"
#include "ui/state/selection_model.h"
#include "ui/state/view_layout.h"
#include "ui/state/viewport.h"

namespace tideline::ui {

/// The state that all views share. It keeps its parts in step, so views never need to tell each other anything.
class Workspace : public QObject {
    Q_OBJECT
public:
    Workspace();

    const ReplaySnapshot* snapshot() const { return document.snapshot(); }
    Position position() const { return playhead.position(); }

    /// Also selects the window that took or missed it.
    void selectEvent(Row row);
    void selectWindow(const WindowState& state);
    /// Takes the playhead to the event, and selects it.
    void goTo(Row row);
    /// The same, and leaves an overview for the lanes.
    void watch(Row row);
    /// Moves the playhead and the views to a stop. The document must show its pipeline and its figure. Throws Error.
    void showStop(const Stop& stop);

    /// The keys that the lanes are narrowed to, by a stop or by the choice of a key. Empty for all.
    std::vector<KeyId> chosenKeys() const;
    /// The key that the words above the views speak of.
    std::optional<KeyId> spokenKey() const;
    /// The event whose causes are drawn: the selected one, or else the latest of the spoken key.
    std::optional<Row> focus() const;
    /// What the latest step did, and why.
    QString narration() const;

    Document document;
    Playhead playhead;
    PlaybackController playback{playhead};
    Viewport viewport;
    SelectionModel selection;
    Animator animator;
    ViewLayout layout;
    /// The events that a question is about, which have yet to arrive.
    std::vector<Row> coming;
    /// What the last fit left open. It holds for as long as the pipeline is that one.
    std::optional<std::pair<PipelineSettings, FitLeeway>> lastFit;

Q_SIGNALS:
    /// Comes first, once the snapshot and every part here have changed together.
    void snapshotChanged();
    /// The position changed, or the snapshot under it did.
    void positionChanged();
    /// The lanes should scroll to this key.
    void keyWanted(tideline::KeyId key);
    /// `topic` names a part of the page, as a lesson's stop does; empty leaves the page as it was.
    void pageWanted(tideline::Page page, const QString& topic);
    /// The Explain page should answer this.
    void questionWanted(const tideline::Complaint& question);
    void allSettingsWanted();
    void stopShown(const tideline::Stop& stop);
    /// A stop is being made of what is shown. Its page adds the part that it shows.
    void stopMade(tideline::Stop& stop);
    /// A passing remark for the user.
    void remark(const QString& text);

private:
    void attach(bool sameRows, bool fresh);
    void follow(Position from, PlayheadMove move);
    void keepInView(PlayheadMove move);
    void suggestViews();
};

} // namespace tideline::ui
