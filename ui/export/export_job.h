#pragma once

#include "core/report/document/reports.h"
#include "ui/export/drawing.h"
#include "ui/export/offscreen_stage.h"

#include <map>

// An export has three steps, of which only the middle one needs the GUI thread.
namespace tideline::ui {

enum class Format : std::uint8_t { Html, Pdf, Markdown, Png, Svg, Gif };
constexpr auto namesOf(Format) {
    return std::to_array<std::string_view>({"html", "pdf", "md", "png", "svg", "gif"});
}
constexpr bool isReport(Format format) {
    return format <= Format::Markdown;
}

/// By the name's ending. Throws Error.
Format formatOf(const std::string& path);

struct ExportRequest {
    std::string path;
    Scenario scenario;
    std::size_t pipeline = 0;
    std::shared_ptr<const ReplaySnapshot> snapshot;
    FigureSelection selection;
    bool masked = false;

    ReportKind kind = ReportKind::Scenario;
    ExplainRequest explainRequest;
    /// The answer to it, if the window has one.
    std::shared_ptr<const Inquiry> inquiry;
    bool withAppendix = false;
    std::string groupBy;
    SweepPlan plan;
    Target target;

    /// A picture shows `to`, and an animation leads there.
    Position from;
    Position to;
};

class ExportJob {
public:
    /// Works out all that is to be shown. Throws Error.
    ExportJob(ExportRequest order, const Progress& progress);

    const ExportRequest& order() const { return order_; }
    const ExportScene& scene() const { return scenes_.at(order_.pipeline); }

    /// Not for an animation, which has a class of its own.
    void draw();
    /// Throws Error, and then leaves an earlier file intact.
    void write() const;

private:
    ExportScene sceneFor(const PictureSlot& slot, const Progress& progress) const;
    std::vector<RecordedDrawing> drawSlots(Sheet sheet) const;

    ExportRequest order_;
    Format format_;
    /// By pipeline.
    std::map<std::size_t, ExportScene> scenes_;
    ReportDocument report_;
    /// One for each of the report's pictures.
    std::vector<ExportScene> slotScenes_;
    std::vector<RecordedDrawing> drawings_;
    /// HTML has each picture again, for a phone.
    std::vector<RecordedDrawing> narrowDrawings_;
};

/// As PNG or SVG, by the name's ending. Throws Error, and then leaves an earlier file intact.
void writePicture(const RecordedDrawing& drawing, const std::string& path);

} // namespace tideline::ui
