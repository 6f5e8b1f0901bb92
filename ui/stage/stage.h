#pragma once

#include "ui/state/lesson_controller.h"

#include <QFrame>

class QBoxLayout;
class QLabel;

namespace tideline::ui {

class EventEditor;
class StageFigure;

/// What a room sees: one headline, one picture and one figure. It takes its sizes from the type when it is made.
class Stage : public QFrame {
    Q_OBJECT
public:
    /// It follows the lesson from `scene` on.
    Stage(Workspace& workspace, LessonController& lesson, EventEditor& editor, const Stop& scene);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    void showScene(const Stop& scene);
    void showWords();

    Workspace& workspace_;
    LessonController& lesson_;
    EventEditor& editor_;
    QLabel* headline_;
    QWidget* settings_;
    QBoxLayout* middle_;
    QWidget* picture_ = nullptr;
    StageFigure* figure_;
    QLabel* rest_;
    QLabel* place_;
};

} // namespace tideline::ui
