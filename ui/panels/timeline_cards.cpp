#include "ui/panels/timeline_cards.h"

#include "core/base/text.h"
#include "ui/forms/incident_form.h"
#include "ui/panels/legend.h"
#include "ui/timeline/clocks_view.h"
#include "ui/timeline/lanes_view.h"
#include "ui/widgets/qt_text.h"

#include <QBoxLayout>
#include <QLineEdit>
#include <QPushButton>

#include <utility>

namespace tideline::ui {
namespace {

void addTimelineButtons(Card& card, Workspace& workspace, EventEditor& editor) {
    Viewport& viewport = workspace.viewport;
    QPushButton* restart = makeLinkButton(tr("Restart here…"), tr("Restart the job at the playhead (Ctrl+R)"));
    restart->setObjectName("restartHere");
    QObject::connect(restart, &QPushButton::clicked, &card,
                     [&workspace, &card] { openIncidentForm(workspace, card, true); });
    QPushButton* follow = makeLinkButton(tr("Follow"), tr("Keep the watermark in view (F)"));
    QPushButton* fit = makeLinkButton(tr("Fit"), tr("Show the whole log (Ctrl+0). Drag to pan; Ctrl+wheel zooms."));
    QPushButton* edit = makeLinkButton(tr("Edit events"), tr("What if? Drag, add and delete events (E)"));
    edit->setObjectName("editEvents");
    follow->setCheckable(true);
    edit->setCheckable(true);
    card.heading()->addSpacing(8);
    for (QPushButton* button : {follow, fit, edit, restart})
        card.heading()->addWidget(button);
    QObject::connect(follow, &QPushButton::clicked, &viewport, &Viewport::setFollows);
    QObject::connect(fit, &QPushButton::clicked, &viewport, &Viewport::fit);
    QObject::connect(edit, &QPushButton::clicked, &editor, &EventEditor::setActive);
    QObject::connect(&editor, &EventEditor::activeChanged, edit, &QPushButton::setChecked);
    QObject::connect(&viewport, &Viewport::changed, follow, [follow, &viewport] {
        follow->setChecked(viewport.follows());
        follow->setVisible(!viewport.showsAll());
    });
}

} // namespace

LanesCard::LanesCard(Workspace& workspace, EventEditor* editor)
    : Card(tr("Windows")), workspace_(workspace), lanes_(new LanesView(workspace)), find_(new QLineEdit),
      activeOnly_(makeLinkButton(tr("Active only"), tr("Show only the keys that have an event in view"))),
      hasControls_(editor != nullptr) {
    find_->setObjectName("findKey");
    find_->setPlaceholderText(tr("Find a key"));
    find_->setAccessibleName(find_->placeholderText());
    find_->setClearButtonEnabled(true);
    find_->setFixedWidth(130);
    activeOnly_->setObjectName("activeOnly");
    activeOnly_->setCheckable(true);
    heading()->addWidget(find_);
    heading()->addWidget(activeOnly_);
    if (editor) {
        lanes_->setEditor(*editor);
        addTimelineButtons(*this, workspace, *editor);
    }
    body()->setSpacing(2);
    body()->addWidget(lanes_, 1);
    body()->addWidget(new Legend(workspace));
    setFocusProxy(lanes_);
    connect(find_, &QLineEdit::textChanged, lanes_, &LanesView::setFilter);
    connect(find_, &QLineEdit::returnPressed, lanes_, qOverload<>(&QWidget::setFocus));
    connect(activeOnly_, &QPushButton::toggled, lanes_, &LanesView::setActiveOnly);
    connect(&workspace.document, &Document::comparisonChanged, this, &LanesCard::retitle);
    connect(&workspace.document, &Document::snapshotChanged, this, [this](bool, bool fresh) {
        if (fresh)
            find_->clear();
    });
}

void LanesCard::findKey() {
    find_->show();
    find_->setFocus();
    find_->selectAll();
}

void LanesCard::retitle() {
    constexpr std::size_t keysInView = 4;
    const ReplaySnapshot& snapshot = *workspace_.snapshot();
    const std::size_t keys = snapshot.navigation.keyOrder.size();
    setTitle(qs(capitalised(windowNoun(snapshot.pipeline))) + "s");
    const QString clock = tr("event time, %1").arg(qs(snapshot.times.zone().name()));
    setNote(keys > keysInView ? tr("%1 in the log · %2").arg(qs(counted(keys, "key")), clock) : clock);
    find_->setVisible(hasControls_ && (keys > keysInView || !find_->text().isEmpty()));
    // Among thousands of keys, the few lanes on screen would nearly always be empty.
    if (const bool many = keys > LanesView::manyKeys; std::exchange(manyKeys_, many) != many)
        activeOnly_->setChecked(many);
    activeOnly_->setVisible(hasControls_ && manyKeys_);
}

ClocksCard::ClocksCard(Workspace& workspace, EventEditor* editor)
    : LiveCard(workspace, tr("Two clocks")), clocks_(new ClocksView(workspace)) {
    if (editor) {
        clocks_->setEditor(*editor);
        addTimelineButtons(*this, workspace, *editor);
    }
    body()->setSpacing(2);
    body()->addWidget(clocks_, 1);
    body()->addWidget(new Legend(workspace));
}

void ClocksCard::refresh() {
    const EventLog& log = workspace().snapshot()->log;
    const std::optional<KeyId> key = log.keys.distinct() > 1 ? clocks_->boxedKey() : std::nullopt;
    setNote((log.report.arrivalAssumed ? tr("event time across, assumed arrival time down")
                                       : tr("event time across, arrival time down")) +
            (key ? tr(" · boxes are of %1").arg(qs(printable(keyText(log, *key), 20))) : QString()));
}

} // namespace tideline::ui
