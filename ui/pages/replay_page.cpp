#include "ui/pages/replay_page.h"

#include "core/base/text.h"
#include "ui/pages/page_layout.h"
#include "ui/panels/pipeline_panel.h"
#include "ui/panels/settings_line.h"
#include "ui/panels/timeline_cards.h"
#include "ui/panels/view_cards.h"
#include "ui/timeline/divert_overlay.h"
#include "ui/timeline/lanes_view.h"
#include "ui/widgets/qt_text.h"

#include <QBoxLayout>
#include <QMenu>
#include <QPointer>
#include <QPushButton>
#include <QSettings>
#include <QSplitter>

#include <algorithm>
#include <functional>
#include <utility>

namespace tideline::ui {
namespace {

std::vector<View> allViews() {
    std::vector<View> views(namesOf(View{}).size());
    std::ranges::generate(views, [next = 0]() mutable { return static_cast<View>(next++); });
    return views;
}

} // namespace

ReplayPage::ReplayPage(Workspace& workspace)
    : workspace_(workspace), large_(split(Qt::Vertical, {})), side_(split(Qt::Vertical, {})),
      columns_(split(Qt::Horizontal, {{large_, 71}, {side_, 29}})),
      overview_(makeLinkButton(tr("‹ Overview"), tr("Lateness and what is missing, over the whole log"))),
      findings_(makeLinkButton({}, tr("What looks wrong with this log or these settings"))),
      allSettings_(makeLinkButton({})) {
    auto* editor = new EventEditor(workspace, this);
    for (const View view : allViews()) {
        Card* card = cards_[view] = makeViewCard(view, workspace, editor);
        addSwitch(*card, view);
        // The table of events stands above whatever it changes.
        (isLarge(view) ? large_ : side_)->insertWidget(view == View::Events ? 0 : -1, card);
        card->setProperty("view", static_cast<int>(view));
        card->hide();
    }
    for (const auto& [splitter, name] : {std::pair(large_, "large"), {side_, "side"}, {columns_, "columns"}}) {
        splitter->setObjectName(name);
        splitter->setChildrenCollapsible(false);
        connect(splitter, &QSplitter::splitterMoved, this, [this, moved = splitter] {
            QSettings().setValue(sizesKey(*moved), QVariant::fromValue(moved->saveState()));
        });
    }
    side_->setMinimumWidth(300);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(8, 6, 8, 8);
    layout->addLayout(makeTopLine());
    layout->addWidget(columns_, 1);
    const LanesView& lanes = findChild<LanesCard*>()->lanes();
    new DivertOverlay(workspace, lanes, *cards_[View::Repair], this);
    workspace.document.setKeysInView([view = QPointer(&lanes)] {
        std::vector<KeyId> keys;
        if (view && view->isVisible())
            std::ranges::transform(view->lanes(), std::back_inserter(keys), &Lane::key);
        return keys;
    });
    setFocusPolicy(Qt::ClickFocus);

    connect(&workspace.layout, &ViewLayout::changed, this, &ReplayPage::arrange);
    connect(&workspace.layout, &ViewLayout::changed, editor,
            [editor, &workspace] { editor->setActive(workspace.layout.shows(View::Events)); });
    connect(editor, &EventEditor::activeChanged, &workspace.layout, &ViewLayout::setEditing);
    connect(&workspace.document, &Document::inspectionChanged, this, &ReplayPage::showLinks);
    connect(&workspace.document, &Document::scenarioChanged, this, &ReplayPage::showLinks);
}

QLayout* ReplayPage::makeTopLine() {
    QPushButton* views = makeLinkButton(tr("Views ▾"), tr("Add or remove views"));
    views->setMenu(new QMenu(views));
    offerViews(*views->menu());
    auto* row = new QHBoxLayout;
    row->setContentsMargins(8, 0, 0, 0);
    row->setSpacing(2);
    row->addWidget(new SettingsLine(workspace_), 1);
    for (const auto& [button, name] :
         {std::pair(overview_, "overview"), {findings_, "findings"}, {allSettings_, "allSettings"}, {views, "views"}}) {
        button->setObjectName(name);
        row->addWidget(button);
    }
    connect(overview_, &QPushButton::clicked, &workspace_.layout, &ViewLayout::showOverview);
    connect(findings_, &QPushButton::clicked, this, [this] {
        std::vector<View> shown = arranged_;
        std::erase_if(shown, std::not_fn(isLarge));
        shown.push_back(View::Moments);
        workspace_.layout.showExactly(shown);
    });
    connect(allSettings_, &QPushButton::clicked, &workspace_, &Workspace::allSettingsWanted);
    return row;
}

void ReplayPage::offerViews(QMenu& menu) {
    connect(&menu, &QMenu::aboutToShow, this, [this, &menu] {
        ViewLayout& layout = workspace_.layout;
        menu.clear();
        for (const View view : allViews()) {
            if (view == View::Sent)
                menu.addSeparator();
            QAction* action = menu.addAction(viewTitle(view), this, [this, &layout, view](bool on) {
                on ? layout.add(view) : layout.remove(view);
                Q_EMIT workspace_.pageWanted(Page::Replay, {});
            });
            action->setCheckable(true);
            action->setChecked(layout.shows(view));
        }
        menu.addSeparator();
        menu.addAction(tr("Back to the usual views"), this, [this, &layout] {
            arranged_.clear();
            layout.forget();
        });
    });
}

void ReplayPage::addSwitch(Card& card, View view) {
    QPushButton* button = makeLinkButton("▾", tr("Show another view in its place, or close it"));
    button->setObjectName(qs(nameOf(view)) + "Switch");
    button->setAccessibleName(tr("Switch or close “%1”").arg(viewTitle(view)));
    auto* menu = new QMenu(button);
    button->setMenu(menu);
    card.heading()->insertWidget(1, button);
    connect(menu, &QMenu::aboutToShow, this, [this, menu, view] {
        ViewLayout& layout = workspace_.layout;
        menu->clear();
        for (const View other : allViews()) {
            if (isLarge(other) == isLarge(view) && !layout.shows(other))
                menu->addAction(viewTitle(other), this, [&layout, view, other] { layout.replace(view, other); });
        }
        menu->addSeparator();
        menu->addAction(tr("Close this view"), this, [&layout, view] { layout.remove(view); })
            ->setEnabled(!isLarge(view) || std::ranges::count_if(arranged_, isLarge) > 1);
    });
}

void ReplayPage::arrange() {
    const std::vector<View> shown = workspace_.layout.shown();
    const std::vector<View> before = std::exchange(arranged_, shown);
    if (before != shown) {
        for (const auto& [view, card] : cards_) {
            if (!std::ranges::binary_search(shown, view))
                card->hide();
        }
        side_->setVisible(!std::ranges::all_of(shown, isLarge));
        for (const View view : shown)
            cards_[view]->show();
        for (QSplitter* splitter : {large_, side_}) {
            QList<int> weights;
            for (int i = 0; i < splitter->count(); ++i)
                weights.append(1000 * weightOf(static_cast<View>(splitter->widget(i)->property("view").toInt())));
            restoreSizes(*splitter, weights);
        }
        restoreSizes(*columns_, {7100, 2900});
    }
    showLinks();
}

/// Sizes are remembered for each set of views.
QString ReplayPage::sizesKey(const QSplitter& splitter) const {
    QString key = "views/sizes/" + splitter.objectName();
    for (const View view : arranged_) {
        if (cards_.at(view)->parentWidget() == &splitter)
            key += "-" + qs(nameOf(view));
    }
    return key;
}

void ReplayPage::restoreSizes(QSplitter& splitter, const QList<int>& usual) {
    if (!splitter.restoreState(QSettings().value(sizesKey(splitter)).toByteArray()))
        splitter.setSizes(usual);
}

void ReplayPage::showLinks() {
    const Document& document = workspace_.document;
    if (!document.snapshot())
        return;
    const ViewLayout& layout = workspace_.layout;
    const std::size_t findings = document.inspection() ? document.inspection()->findings.size() : 0;
    const bool teaches = !document.scenario().stops.empty();
    overview_->setVisible(layout.isLong() && !layout.isOverview() && !teaches);
    findings_->setText(qs(counted(findings, "finding")));
    findings_->setVisible(findings > 0 && !layout.shows(View::Moments) && !teaches);
    std::vector<std::string> inWords{"backfill"};
    for (const SettingWords& words : settingWords(document.pipeline(), true))
        inWords.push_back(words.name);
    describeOtherSettings(*allSettings_, tr("All settings"), document.pipeline(), inWords);
}

QRect ReplayPage::viewsArea() const {
    return columns_->geometry();
}

void ReplayPage::findKey() {
    if (!workspace_.layout.shows(View::Lanes))
        workspace_.layout.showExactly({});
    Q_EMIT workspace_.pageWanted(Page::Replay, {});
    findChild<LanesCard*>()->findKey();
}

} // namespace tideline::ui
