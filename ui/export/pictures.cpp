#include "ui/export/pictures.h"

#include "core/report/text/gap_text.h"
#include "ui/charts/option_charts.h"
#include "ui/charts/tune_charts.h"
#include "ui/charts/waterfall.h"
#include "ui/panels/timeline_cards.h"
#include "ui/state/lesson_controller.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <QBoxLayout>
#include <QPushButton>

namespace tideline::ui {
namespace {

using SlotView = PictureSlot::View;

void present(Workspace& workspace, const ExportScene& scene) {
    workspace.animator.setEnabled(false);
    workspace.document.present(scene.scenario, scene.pipeline, scene.snapshot, scene.comparison);
}

void showMoment(Workspace& workspace, const PictureSlot& slot) {
    workspace.playhead.moveTo(slot.position);
    if (slot.stop) {
        workspace.showStop(*slot.stop);
        Q_EMIT workspace.pageWanted(Page::Replay, qs(slot.stop->topic));
    }
    if (slot.question) {
        showComingEvents(workspace, *slot.question);
        Q_EMIT workspace.layout.changed();
    }
}

} // namespace

RecordedDrawing SlotDrawer::drawTimeline(const PictureSlot& slot, const ExportScene& scene) const {
    StageLayout layout{.views = {View::Lanes}, .sheet = sheet_, .lanes = slot.stop ? slot.stop->lanes.size() : 0};
    if (slot.view == SlotView::Overview)
        layout.views.push_back(View::Clocks);
    if (slot.stop && slot.stop->page == Page::Replay)
        layout.views = slot.stop->views;
    OffscreenStage stage(scene, layout);
    Workspace& workspace = stage.workspace();
    showMoment(workspace, slot);
    if (slot.view == SlotView::Overview) {
        workspace.viewport.fit();
        if (!scene.snapshot->navigation.keyOrder.empty())
            Q_EMIT workspace.keyWanted(scene.snapshot->navigation.keyOrder.front());
    }
    if (slot.key)
        Q_EMIT workspace.keyWanted(*slot.key);
    stage.fitTables();
    return record(stage.sheet(), theme().card);
}

RecordedDrawing SlotDrawer::drawFrame(const PictureSlot& slot, const ExportScene& own, const ExportScene& shown) {
    if (!frames_ || frames_->workspace().snapshot() != shown.snapshot.get()) {
        frames_ = std::make_unique<OffscreenStage>(shown, StageLayout{.sheet = sheet_});
        axis_ = std::make_unique<Workspace>();
        present(*axis_, own);
    }
    showMoment(*axis_, slot);
    frames_->workspace().playhead.moveTo(slot.replay ? slot.positionInReplay : slot.position);
    frames_->workspace().viewport.share(axis_->viewport.span());
    return record(frames_->sheet(), theme().card);
}

RecordedDrawing SlotDrawer::drawOptionLanes(const PictureSlot& slot, const ExportScene& own,
                                            const ExportScene& shown) const {
    Workspace axis;
    present(axis, own);
    showMoment(axis, slot);
    OffscreenStage stage(
        shown, {.views = {View::Lanes}, .sheet = sheet_, .lanes = slot.stop->lanes.size(), .lanesHeight = 100});
    stage.workspace().layout.setStop(slot.stop->lanes, slot.positionInReplay);
    stage.workspace().playhead.moveTo(slot.positionInReplay);
    stage.workspace().viewport.share(axis.viewport.span());
    auto* card = stage.sheet().findChild<LanesCard*>();
    card->setTitle(qs(slot.description).section(" · ", 0, 0));
    card->setNote(qs(slot.description).section(" · ", 1));
    return record(stage.sheet(), theme().card);
}

RecordedDrawing SlotDrawer::drawOptions(const PictureSlot& slot, const ExportScene& scene) const {
    Workspace workspace;
    OptionCharts charts(workspace);
    present(workspace, scene);
    workspace.playhead.toEnd(Direction::Forward);
    if (slot.stop)
        showMoment(workspace, slot);
    charts.setComparison(slot.comparison);
    for (QPushButton* button : charts.findChildren<QPushButton*>())
        button->setVisible(!button->isEnabled() && !slot.stop); // "In use" still says something in a report
    // Wide enough for each option's whole description; the page scales it down.
    return drawCards(charts, 345 * static_cast<int>(slot.comparison->options.size()), 240);
}

RecordedDrawing SlotDrawer::drawCharts(const std::vector<std::pair<QString, QWidget*>>& charts, int height) const {
    QWidget sheet;
    auto* row = new QHBoxLayout(&sheet);
    row->setContentsMargins(0, 0, 0, 0);
    row->setSpacing(8);
    for (const auto& [title, chart] : charts) {
        auto* card = new Card(title);
        card->body()->addWidget(chart, 1);
        row->addWidget(card, 1);
    }
    return drawCards(sheet, 0, height);
}

RecordedDrawing SlotDrawer::drawCards(QWidget& cards, int width, int height) const {
    if (sheet_ == Sheet::Phone) {
        static_cast<QBoxLayout*>(cards.layout())->setDirection(QBoxLayout::TopToBottom);
        layOutUnseen(cards, {widthOf(sheet_), height * cards.layout()->count()});
    } else {
        layOutUnseen(cards, {std::max(width, widthOf(sheet_)), height});
    }
    return record(cards, theme().card);
}

RecordedDrawing SlotDrawer::draw(const PictureSlot& slot, const ExportScene& own, const ExportScene& shown) {
    switch (slot.view) {
    case SlotView::Frame: return drawFrame(slot, own, shown);
    case SlotView::OptionLanes: return drawOptionLanes(slot, own, shown);
    case SlotView::Options: return drawOptions(slot, shown);
    case SlotView::Waterfall: {
        auto* waterfall = new Waterfall;
        waterfall->setSteps(slot.steps);
        return drawCharts({{QString(), waterfall}}, waterfall->sizeHint().height() + 30);
    }
    case SlotView::HeatMap: {
        const int rows = static_cast<int>(slot.sweep->sweep->plan.delays.size());
        return drawCharts({{qs(slot.description), makeHeatMap(slot.sweep)}}, std::clamp(110 + 36 * rows, 300, 900));
    }
    case SlotView::TradeOffs:
        return drawCharts({{QObject::tr("What waiting buys"), makeTradeOffChart(slot.sweep)},
                           {QObject::tr("The least complete window of each hour"), makeHourChart(slot.sweep)}},
                          290);
    case SlotView::Intervals: return drawCharts({{qs(slot.description), makeIntervalChart(slot.gap)}}, 320);
    case SlotView::GapMetrics: {
        std::vector<std::pair<QString, QWidget*>> charts;
        for (std::size_t metric = 0; metric < gapMetricCount; ++metric)
            charts.emplace_back(qs(gapMetricName(metric)), makeMetricChart(metric, slot.gap));
        return drawCharts(charts, 220);
    }
    default: return drawTimeline(slot, shown);
    }
}

} // namespace tideline::ui
