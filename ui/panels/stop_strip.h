#pragma once

#include "ui/state/lesson_controller.h"

#include <QFrame>

class QComboBox;
class QLineEdit;
class QListWidget;

namespace tideline::ui {

/// A lesson's stops in a row, to be dragged into order, and under them the words of the current one.
class StopStrip : public QFrame {
    Q_OBJECT
public:
    /// Each command gets a button.
    StopStrip(LessonController& lesson, const QList<QAction*>& commands);

private:
    void refresh();
    void reword();

    LessonController& lesson_;
    QListWidget* list_;
    QLineEdit* caption_;
    QLineEdit* question_;
    QLineEdit* choices_;
    QComboBox* answer_;
    bool rewording_ = false;
    /// Typing into one field is one step of undo.
    UndoStep step_ = UndoStep::New;
};

} // namespace tideline::ui
