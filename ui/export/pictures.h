#pragma once

#include "core/report/document/report_document.h"
#include "ui/export/drawing.h"
#include "ui/export/offscreen_stage.h"

#include <memory>

namespace tideline::ui {

/// Draws a report's pictures with the app's own views, on the GUI thread.
class SlotDrawer {
public:
    explicit SlotDrawer(Sheet sheet) : sheet_(sheet) {}

    /// `own` is of the slot's pipeline, and `shown` is that or the slot's other replay.
    RecordedDrawing draw(const PictureSlot& slot, const ExportScene& own, const ExportScene& shown);

private:
    RecordedDrawing drawTimeline(const PictureSlot& slot, const ExportScene& scene) const;
    RecordedDrawing drawFrame(const PictureSlot& slot, const ExportScene& own, const ExportScene& shown);
    RecordedDrawing drawOptionLanes(const PictureSlot& slot, const ExportScene& own, const ExportScene& shown) const;
    RecordedDrawing drawOptions(const PictureSlot& slot, const ExportScene& scene) const;
    /// Each in a card of this height.
    RecordedDrawing drawCharts(const std::vector<std::pair<QString, QWidget*>>& charts, int height) const;
    /// Puts the cards in a row, or for a phone in a column.
    RecordedDrawing drawCards(QWidget& cards, int width, int height) const;

    Sheet sheet_;
    /// It serves all the frames of one track.
    std::unique_ptr<OffscreenStage> frames_;
    /// Plays the report's own replay beside that track, to give it the time axis.
    std::unique_ptr<Workspace> axis_;
};

} // namespace tideline::ui
