#pragma once

#include "ui/state/lesson_controller.h"

#include <QFrame>

class QLabel;
class QPushButton;

namespace tideline::ui {

/// The first sentence, and the rest.
std::pair<QString, QString> splitHeadline(const QString& text);
/// A button for each choice of an open question, which its number presses too.
QWidget* makeChoiceButtons(LessonController& lesson);

/// The one text above the views: a stop's question or caption, or else what the current event did and why. It keeps one
/// height, so that nothing below it jumps.
class CaptionBar : public QFrame {
    Q_OBJECT

public:
    /// Without a controller it has no buttons, and gives a stop's caption whenever the playhead is at that stop.
    CaptionBar(Workspace& workspace, LessonController* lesson);

    /// As plain text.
    const QString& text() const { return plain_; }

protected:
    void resizeEvent(QResizeEvent* event) override;
    void showEvent(QShowEvent* event) override;

private:
    void addButtons();
    void refresh();
    void showButtons(bool departed);
    void showText(const QString& text);

    Workspace& workspace_;
    LessonController* lesson_;
    QString plain_;
    QLabel* place_;
    QLabel* text_;
    QWidget* buttons_;
    QPushButton* reset_ = nullptr;
    QPushButton* previous_ = nullptr;
    QPushButton* next_ = nullptr;
};

} // namespace tideline::ui
