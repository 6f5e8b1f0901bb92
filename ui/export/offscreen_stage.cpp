#include "ui/export/offscreen_stage.h"

#include "ui/panels/caption_bar.h"
#include "ui/panels/timeline_cards.h"
#include "ui/panels/view_cards.h"
#include "ui/state/background_refresher.h"
#include "ui/timeline/divert_overlay.h"
#include "ui/timeline/lanes_view.h"

#include <QBoxLayout>
#include <QCoreApplication>
#include <QHeaderView>
#include <QTableView>

#include <algorithm>
#include <map>

namespace tideline::ui {
namespace {

void fitLanes(LanesView& view, const ExportScene& scene, const StageLayout& wanted) {
    constexpr std::size_t maxLanes = 5;
    const std::size_t keys = wanted.lanes > 0                  ? wanted.lanes
                             : scene.comparison->selection.key ? 1
                                                               : scene.snapshot->navigation.keyOrder.size();
    const std::size_t lanes = std::clamp<std::size_t>(keys, 1, maxLanes);
    const double height = std::max(LaneMetrics::minHeight(scene.snapshot->pipeline) + 14,
                                   wanted.lanesHeight / static_cast<double>(lanes));
    view.setMinimumHeight(view.heightFor(lanes, height));
}

} // namespace

void layOutUnseen(QWidget& widget, QSize size) {
    widget.setAttribute(Qt::WA_DontShowOnScreen);
    widget.setAttribute(Qt::WA_QuitOnClose, false);
    widget.setFixedSize(size);
    widget.show();
    QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
}

OffscreenStage::OffscreenStage(const ExportScene& scene, const StageLayout& wanted) {
    std::vector<View> views = wanted.views;
    const bool narrow = wanted.sheet == Sheet::Phone;
    std::erase_if(views, [](View view) { return view == View::Events || view == View::Moments; });
    if (std::ranges::none_of(views, isLarge))
        views.push_back(View::Lanes);
    std::ranges::sort(views);
    auto* large = new QVBoxLayout;
    auto* side = new QVBoxLayout;
    std::map<View, Card*> cards;
    for (const View view : views) {
        Card* card = cards[view] = makeViewCard(view, workspace_, nullptr);
        (isLarge(view) || narrow ? large : side)->addWidget(card, narrow ? 0 : weightOf(view));
        // What a card holds changes from frame to frame, and must not move the others.
        card->setSizePolicy(QSizePolicy::Ignored, view == View::Lanes ? QSizePolicy::Preferred : QSizePolicy::Ignored);
        if (view != View::Lanes)
            card->setMinimumHeight(view == View::Clocks ? 380 : 36 * weightOf(view));
        if (view != View::Lanes && (narrow || view == View::SessionSql))
            card->setMaximumHeight(card->minimumHeight());
    }
    auto* columns = new QHBoxLayout;
    columns->addLayout(large, 66);
    columns->addLayout(side, side->count() > 0 ? 34 : 0);
    auto* layout = new QVBoxLayout(&sheet_);
    const int margin = wanted.captioned ? 8 : 0;
    layout->setContentsMargins(margin, margin, margin, margin);
    layout->setSpacing(8);
    if (wanted.captioned)
        layout->addWidget(new CaptionBar(workspace_, nullptr));
    layout->addLayout(columns, 1);

    for (QTableView* table : sheet_.findChildren<QTableView*>()) {
        table->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        table->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    }
    workspace_.animator.setEnabled(false);
    workspace_.document.present(scene.scenario, scene.pipeline, scene.snapshot, scene.comparison);
    sheet_.ensurePolished();
    if (auto* view = sheet_.findChild<LanesView*>()) {
        fitLanes(*view, scene, wanted);
        if (cards.contains(View::Repair))
            new DivertOverlay(workspace_, *view, *cards[View::Repair], &sheet_);
    }
    const int sideRoom = wanted.sheet == Sheet::Paper && side->count() > 0 ? 200 : 0;
    layOutUnseen(sheet_, {widthOf(wanted.sheet) + sideRoom, sheet_.minimumSizeHint().height()});
}

void OffscreenStage::fitTables() {
    constexpr int tallest = 240;
    for (QTableView* table : sheet().findChildren<QTableView*>()) {
        const QHeaderView& rows = *table->verticalHeader();
        const int room = table->viewport()->height();
        if (!table->isVisible() || rows.count() == 0)
            continue;
        const int whole = std::max(room, tallest) / rows.sectionSize(0) * rows.sectionSize(0);
        if (rows.length() > room)
            table->setFixedHeight(table->height() - room + std::min(rows.length(), whole));
        else
            table->setMinimumHeight(table->height() - room + rows.length());
    }
    for (Card* card : sheet().findChildren<Card*>(Qt::FindDirectChildrenOnly)) {
        const int needed =
            std::max({card->layout()->minimumSize().height(), card->layout()->minimumHeightForWidth(card->width()),
                      card->childrenRect().bottom() + card->layout()->contentsMargins().bottom()});
        card->setMaximumHeight(std::max(card->maximumHeight(), needed));
        card->setMinimumHeight(std::max(card->minimumHeight(), needed));
    }
    layOutUnseen(sheet_, {sheet_.width(), sheet().minimumSizeHint().height()});
    layOutUnseen(sheet_, sheet().size().expandedTo(sheet_.childrenRect().size()));
}

QWidget& OffscreenStage::sheet() {
    for (BackgroundRefresher* refresher : sheet_.findChildren<BackgroundRefresher*>())
        refresher->finishNow();
    // A card's layout settles only after its parent's has.
    for (int depth = 0; depth < 3; ++depth)
        QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
    return sheet_;
}

} // namespace tideline::ui
