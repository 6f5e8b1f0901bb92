#pragma once

#include "ui/state/workspace.h"

#include <QObject>

#include <algorithm>

namespace tideline::ui {

/// Leads through the scenario's stops. A stop with a question asks it first, and moves only when that is answered.
class LessonController : public QObject {
    Q_OBJECT

public:
    explicit LessonController(Workspace& workspace);

    const std::vector<Stop>& stops() const { return workspace_.document.scenario().stops; }
    /// These are meaningless without stops.
    std::size_t index() const { return std::min(index_, stops().size() - 1); }
    const Stop& stop() const { return stops()[index()]; }
    bool asking() const { return asking_; }
    /// The stop's pipeline is still being replayed.
    bool travelling() const { return travelling_; }
    /// What is in view: the stop, or while it asks the one before.
    Stop scene() const { return asking_ ? sceneOfQuestion(stops(), index()) : stop(); }
    /// The question or the caption for as long as it holds, and otherwise the narration.
    QString text() const;
    /// "3 of 5". Empty without stops.
    QString place() const;
    bool hasNext() const { return !stops().empty() && (asking_ || index() + 1 < stops().size()); }
    bool hasPrevious() const { return !stops().empty() && index() > 0; }
    /// The built-in lesson after this one, if there is one.
    const Scenario* following() const;

    /// The labels of what the viewer has changed, so that the stop's caption may no longer hold.
    std::vector<std::string> changes() const;
    /// Whether the playhead has left the stop.
    bool away() const;

    void next();
    void previous();
    void answer(const std::string& choice);
    /// Straight there, without its question.
    void goTo(std::size_t index);
    /// Back to the stop as it was written.
    void reset();

    /// A stop for what the window shows now, without words.
    Stop stopHere(Page page) const;
    /// After the current stop, which it becomes.
    void add(const Stop& stop);
    void replaceCurrent(const Stop& stop);
    /// The same for a stop that differs only in its words, so nothing moves.
    void reword(const Stop& stop, UndoStep step);
    void move(std::size_t from, std::size_t to);
    void removeCurrent();
    /// While the lesson is being written, edited events are its own and no departure from it.
    void setWriting(bool writing) { writing_ = writing; }
    /// The changed settings become those of every stop that shows this stop's pipeline.
    void keepForAllStops();

Q_SIGNALS:
    void changed();
    /// Someone went on from the last stop.
    void finished();

private:
    void begin(std::size_t index);
    void setAsking(bool asking);
    void findComingEvents();
    void arrive();
    void write(const Scenario& scenario);
    /// A stop that shows the table of events invites edits.
    bool invitesEdits() const { return std::ranges::count(stop().views, View::Events) > 0; }

    Workspace& workspace_;
    std::size_t index_ = 0;
    bool asking_ = false;
    bool travelling_ = false;
    bool writing_ = false;
    /// What the class chose at this stop; empty if it went on without.
    std::string given_;
    /// As the stops were written for it.
    SourceSettings source_;
};

/// Has the views draw as ghosts the events between the playhead and the stop of a question, if they are few.
void showComingEvents(Workspace& workspace, const Stop& question);

} // namespace tideline::ui
