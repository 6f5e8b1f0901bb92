#pragma once

#include "ui/state/playhead.h"

#include <QToolButton>

namespace tideline::ui {

/// A button whose picture is drawn, so that it is sharp at any scale and follows the theme.
class TransportButton : public QToolButton {
public:
    enum class Glyph : std::uint8_t { Play, Step, Late, Correction };

    TransportButton(QAction* action, Glyph glyph, Direction direction);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Glyph glyph_;
    Direction direction_;
};

} // namespace tideline::ui
