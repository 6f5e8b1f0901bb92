#pragma once

#include "ui/state/workspace.h"

#include <QWidget>

namespace tideline::ui {

/// Lays out the views that choose a delay, a grace and a session gap.
class TunePage : public QWidget {
    Q_OBJECT
public:
    explicit TunePage(Workspace& workspace);
};

} // namespace tideline::ui
