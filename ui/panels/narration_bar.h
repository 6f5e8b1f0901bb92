#pragma once

#include "ui/state/workspace.h"

#include <QWidget>

class QLabel;

namespace tideline::ui {

/// Says what the current event did and why. It keeps one height, so that nothing below it jumps during playback.
class NarrationBar : public QWidget {
    Q_OBJECT
public:
    explicit NarrationBar(Workspace& workspace);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void refresh();
    void fitText();

    Workspace& workspace_;
    QLabel* text_;
    std::optional<Fate> fate_;
};

} // namespace tideline::ui
