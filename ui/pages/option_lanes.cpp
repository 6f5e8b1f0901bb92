#include "ui/pages/option_lanes.h"

#include "core/report/commands/comparison_report.h"
#include "ui/timeline/lanes_view.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/widgets.h"

#include <QBoxLayout>
#include <QScopedValueRollback>

namespace tideline::ui {

OptionLanes::OptionLanes(Workspace& workspace, MakeSide makeSide) : workspace_(workspace), makeSide_(makeSide) {
    setObjectName("optionLanes");
    setWidgetResizable(true);
    setFocusPolicy(Qt::NoFocus);
    connect(&workspace, &Workspace::snapshotChanged, this, [this] { setComparison(nullptr); });
    connect(&workspace, &Workspace::positionChanged, this, &OptionLanes::follow);
    connect(&workspace.viewport, &Viewport::changed, this, [this] { shareSpan(workspace_.viewport.span()); });
}

OptionLanes::~OptionLanes() {
    delete takeWidget(); // the views refer to the followers
}

bool OptionLanes::busy() const {
    return std::ranges::any_of(followers_, [](const auto& follower) { return follower->document.jobs().busy(); });
}

void OptionLanes::setComparison(std::shared_ptr<const OptionComparison> comparison) {
    delete takeWidget();
    followers_.clear();
    comparison_ = std::move(comparison);
    if (!comparison_)
        return;
    auto* column = new QWidget;
    auto* layout = new QVBoxLayout(column);
    layout->setContentsMargins(0, 0, 0, 0);
    for (const ComparedOption& option : comparison_->options) {
        Workspace& follower = *followers_.emplace_back(std::make_unique<Workspace>());
        follower.animator.setEnabled(false);
        auto* lanes = new LanesView(follower);
        lanes->setActiveOnly(workspace_.snapshot()->navigation.keyOrder.size() > LanesView::manyKeys);

        auto* card = new Card(qs(optionName(*comparison_, option)));
        card->body()->setContentsMargins(12, 4, 12, 2);
        card->body()->setSpacing(0);
        if (makeSide_) {
            lanes->hideSources();
            card->body()->setDirection(QBoxLayout::RightToLeft);
            card->heading()->setDirection(QBoxLayout::TopToBottom);
            card->heading()->insertWidget(1, makeSide_(follower), 1000);
            card->heading()->itemAt(0)->setAlignment(Qt::AlignHCenter);
        }
        card->setNote(makeSide_ ? QString() : qs(optionText(*comparison_, option)));
        card->body()->addWidget(lanes, 1);
        layout->addWidget(card, 1);

        connect(&follower.document, &Document::scenarioChanged, this, [this, &follower] {
            // From here on the follower has a snapshot.
            connect(&follower.viewport, &Viewport::changed, this,
                    [this, &follower] { shareSpan(follower.viewport.span()); });
            follower.document.show(workspace_.document.viewFilter());
            follow();
        });
        connect(&workspace_, &Workspace::keyWanted, &follower, [this, &follower](KeyId key) {
            if (follower.snapshot() && &follower.snapshot()->log == &workspace_.snapshot()->log)
                Q_EMIT follower.keyWanted(key);
        });
        OpenRequest opening{.table = workspace_.snapshot()->origin, .sibling = workspace_.document.sharedSnapshot()};
        opening.scenario.source = opening.table.source;
        opening.scenario.pipelines = {option.pipeline};
        follower.document.open(opening);
    }
    setWidget(column);
}

void OptionLanes::follow() {
    std::vector<std::string> lanes = workspace_.layout.lanes();
    if (const std::optional<std::string>& key = workspace_.document.viewFilter().key; key && lanes.empty())
        lanes = {*key};
    {
        const QScopedValueRollback quiet(sharing_, true);
        for (std::size_t i = 0; i < followers_.size(); ++i) {
            if (followers_[i]->snapshot()) {
                const Position position = comparison_->options[i].matching(
                    workspace_.snapshot()->replay, workspace_.position(), workspace_.playhead.time());
                followers_[i]->layout.setStop(lanes, position); // nothing narrates these lanes
                followers_[i]->playhead.moveTo(position, PlayheadMove::Reset);
            }
        }
    }
    shareSpan(workspace_.viewport.span());
}

void OptionLanes::shareSpan(Span span) {
    if (sharing_ || followers_.empty())
        return;
    const QScopedValueRollback quiet(sharing_, true);
    workspace_.viewport.set(span);
    for (const auto& follower : followers_) {
        if (follower->snapshot())
            follower->viewport.set(span);
    }
}

} // namespace tideline::ui
