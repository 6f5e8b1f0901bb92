#pragma once

#include "ui/state/workspace.h"

#include <QWidget>

namespace tideline::ui {

/// All that a stage shows. It is made in the background, since setting a stage must not take long.
struct ExportScene {
    Scenario scenario;
    std::size_t pipeline = 0;
    std::shared_ptr<const ReplaySnapshot> snapshot;
    std::shared_ptr<const PolicyComparison> comparison;
};

/// What a picture is drawn for. A phone has the views one below the other, so that their text keeps its size.
enum class Sheet : std::uint8_t { Paper, Laptop, Phone };

constexpr int widthOf(Sheet sheet) {
    return sheet == Sheet::Paper ? 900 : sheet == Sheet::Laptop ? 1040 : 400;
}

struct StageLayout {
    /// By default the lanes, with what was sent and the repair channel beside them.
    std::vector<View> views{View::Lanes, View::Sent, View::Repair};
    /// A picture that stands alone has the caption or the narration above it.
    bool captioned = false;
    Sheet sheet = Sheet::Paper;
    /// How many lanes a stop shows, if it names any.
    std::size_t lanes = 0;
    /// A few keys share this height, and so get roomy lanes.
    double lanesHeight = 230;
};

/// The window's own views of a replay, on a sheet that is never on screen.
class OffscreenStage {
public:
    OffscreenStage(const ExportScene& scene, const StageLayout& wanted);

    Workspace& workspace() { return workspace_; }
    /// A picture cannot scroll, so this makes room for what the tables hold now, and cuts a long one between rows.
    void fitTables();
    /// With every view up to date.
    QWidget& sheet();

private:
    Workspace workspace_;
    QWidget sheet_;
};

/// Lays a widget out at this size as if it were shown.
void layOutUnseen(QWidget& widget, QSize size);

} // namespace tideline::ui
