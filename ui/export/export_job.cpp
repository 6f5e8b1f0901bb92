#include "ui/export/export_job.h"

#include "core/analysis/explain/explain_cache.h"
#include "core/analysis/match/inquiry.h"
#include "core/base/enum_names.h"
#include "core/base/text.h"
#include "core/report/document/key_mask.h"
#include "core/report/document/report_document.h"
#include "core/store/own_output.h"
#include "core/store/staging.h"
#include "ui/export/pdf.h"
#include "ui/export/pictures.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/theme.h"

#include <QFile>
#include <QFileInfo>

namespace tideline::ui {
namespace {

/// Paper is white, whatever the window is.
class LightTheme {
public:
    LightTheme() {
        if (wasDark_)
            applyTheme(Appearance::Light);
    }
    LightTheme(const LightTheme&) = delete;
    LightTheme& operator=(const LightTheme&) = delete;
    ~LightTheme() {
        if (wasDark_)
            applyTheme(Appearance::Dark);
    }

private:
    bool wasDark_ = theme().card.lightness() < 128;
};

/// The question is answered on the plain log, which the exports were matched with, and masked afterwards.
ReportDocument replyTo(const ExportRequest& order, const ReportInput& input, const std::shared_ptr<const Match>& match,
                       KeyMask* mask, const Progress& progress) {
    const ReplaySnapshot& own = *order.snapshot;
    ExplainCache cache{own.replay, own.settled};
    Inquiry inquiry =
        order.inquiry ? *order.inquiry : inquire(cache, own.asOf, order.explainRequest, match, {}, progress);
    if (mask)
        inquiry = mask->masked(std::move(inquiry), own.log, *input.baseline.replay.log);
    ReportDocument report = complaintReport(input, inquiry);
    if (order.withAppendix)
        addAppendix(report, input, inquiry, mask ? "" : order.groupBy, progress);
    return report;
}

std::string markupComment() {
    return "<!-- " + std::string(ownOutputMark) + " -->\n";
}

std::string resourceText(const char* name) {
    QFile file(QString(":/resources/") + name);
    return file.open(QIODevice::ReadOnly) ? file.readAll().toStdString() : std::string();
}

} // namespace

Format formatOf(const std::string& path) {
    const std::string ending = QFileInfo(qs(path)).suffix().toLower().toStdString();
    if (const std::optional<Format> format = enumNamed<Format>(ending == "htm" ? "html" : ending))
        return *format;
    throw Error(inQuotes(path) + " must end in .html, .pdf or .md for a report, .png or .svg for a picture, or .gif");
}

ExportJob::ExportJob(ExportRequest order, const Progress& progress)
    : order_(std::move(order)), format_(formatOf(order_.path)) {
    requireReplaceable(order_.path);
    const ReplaySnapshot& own = *order_.snapshot;
    std::optional<KeyMask> mask;
    if (order_.masked)
        mask.emplace(own.log, order_.scenario);
    const Scenario& scenario = mask ? mask->scenario() : order_.scenario;

    const auto sceneOf = [&](std::size_t pipeline) -> const ExportScene& {
        if (scenes_.contains(pipeline))
            return scenes_.at(pipeline);
        const bool isOwn = pipeline == order_.pipeline;
        auto snapshot = isOwn ? order_.snapshot
                              : std::make_shared<const ReplaySnapshot>(own.origin, order_.scenario.pipelines[pipeline],
                                                                       &own, progress);
        FigureSelection selection = isOwn ? order_.selection : FigureSelection();
        if (mask) {
            auto masked = std::make_shared<const Replay>(
                replay(mask->masked(snapshot->log), scenario.pipelines[pipeline], progress));
            snapshot = std::make_shared<const ReplaySnapshot>(OpenTable(), masked, progress);
            selection = mask->masked(selection, own.log, snapshot->log);
        }
        return scenes_[pipeline] = {
                   scenario, pipeline, snapshot,
                   std::make_shared<const PolicyComparison>(comparePolicies(
                       snapshot->replay, snapshot->policies(progress), snapshot->settled, selection, progress))};
    };
    const ExportScene& shown = sceneOf(order_.pipeline);
    if (!isReport(format_))
        return;
    const std::shared_ptr<const Match> match = matchScenario(order_.scenario, own.replay, progress);
    const auto shownMatch = mask && match ? mask->masked(*match, own.log, shown.snapshot->log) : match;
    const std::function<ReportInput(std::size_t)> inputOf = [&](std::size_t pipeline) -> ReportInput {
        const ExportScene& scene = sceneOf(pipeline);
        return {{scene.scenario, scene.snapshot->origin.table, scene.snapshot->replay, scene.snapshot->settled},
                scene.snapshot->asOf,
                scene.comparison->selection,
                order_.masked,
                inputOf,
                order_.plan,
                order_.target,
                pipeline == order_.pipeline ? shownMatch : nullptr,
                format_ == Format::Html};
    };
    const ReportInput input = inputOf(order_.pipeline);
    switch (order_.kind) {
    case ReportKind::Scenario: report_ = scenarioReport(input, progress); break;
    case ReportKind::Complaint: report_ = replyTo(order_, input, match, mask ? &*mask : nullptr, progress); break;
    case ReportKind::Design: report_ = designReport(input, progress); break;
    case ReportKind::Worksheet: report_ = worksheet(input, progress); break;
    }
    for (const PictureSlot& slot : report_.pictures)
        slotScenes_.push_back(sceneFor(slot, progress));
}

ExportScene ExportJob::sceneFor(const PictureSlot& slot, const Progress& progress) const {
    if (slot.replay && !slotScenes_.empty() && slotScenes_.back().snapshot->sharedReplay == slot.replay)
        return slotScenes_.back();
    ExportScene scene = scenes_.at(slot.pipeline.value_or(order_.pipeline));
    const FigureSelection selection = slot.selection.value_or(scene.comparison->selection);
    if (slot.replay)
        scene.snapshot =
            std::make_shared<const ReplaySnapshot>(scene.snapshot->origin, slot.replay, progress, scene.snapshot.get());
    const ReplaySnapshot& snapshot = *scene.snapshot;
    if (slot.replay || selection != scene.comparison->selection)
        scene.comparison = std::make_shared<const PolicyComparison>(
            comparePolicies(snapshot.replay, slot.replay ? chosenAlone(slot.replay) : snapshot.policies(progress),
                            snapshot.settled, selection, progress));
    return scene;
}

std::vector<RecordedDrawing> ExportJob::drawSlots(Sheet sheet) const {
    SlotDrawer drawer(sheet);
    std::vector<RecordedDrawing> drawings;
    drawings.reserve(report_.pictures.size());
    for (const PictureSlot& slot : report_.pictures)
        drawings.push_back(
            drawer.draw(slot, scenes_.at(slot.pipeline.value_or(order_.pipeline)), slotScenes_[drawings.size()]));
    return drawings;
}

void ExportJob::draw() {
    if (isReport(format_)) {
        const LightTheme light;
        drawings_ = drawSlots(format_ == Format::Html ? Sheet::Laptop : Sheet::Paper);
        if (format_ == Format::Html)
            narrowDrawings_ = drawSlots(Sheet::Phone);
        return;
    }
    OffscreenStage stage(scene(), {.captioned = true});
    stage.workspace().playhead.moveTo(order_.to);
    drawings_.push_back(record(stage.sheet(), theme().page));
}

void ExportJob::write() const {
    if (!isReport(format_)) {
        writePicture(drawings_.front(), order_.path);
    } else if (format_ == Format::Pdf) {
        replaceFile(order_.path, pdfOf(report_, drawings_));
    } else if (format_ == Format::Markdown) {
        std::vector<std::string> pictures(drawings_.size());
        std::ranges::transform(drawings_, pictures.begin(),
                               [](const auto& drawing) { return pngOf(imageOf(drawing)); });
        writeMarkdown(report_, pictures, order_.path);
    } else {
        std::vector<std::string> pictures(drawings_.size());
        for (std::size_t i = 0; i < pictures.size(); ++i)
            pictures[i] =
                svgOf(drawings_[i], "p" + std::to_string(i)) + svgOf(narrowDrawings_[i], "n" + std::to_string(i));
        replaceFile(order_.path, reportHtml(report_, pictures, resourceText("report.css"), resourceText("player.js")) +
                                     markupComment());
    }
}

void writePicture(const RecordedDrawing& drawing, const std::string& path) {
    if (formatOf(path) == Format::Svg) {
        replaceFile(path, svgOf(drawing, "p") + markupComment());
        return;
    }
    QImage image = imageOf(drawing);
    image.setText("Comment", qs(ownOutputMark));
    replaceFile(path, pngOf(image));
}

} // namespace tideline::ui
