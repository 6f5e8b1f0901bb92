#include "ui/stage/stage.h"

#include "core/base/enum_names.h"
#include "ui/panels/caption_bar.h"
#include "ui/panels/settings_line.h"
#include "ui/stage/stage_figure.h"
#include "ui/stage/stage_pictures.h"
#include "ui/widgets/widgets.h"

#include <QBoxLayout>
#include <QKeyEvent>

namespace tideline::ui {

Stage::Stage(Workspace& workspace, LessonController& lesson, EventEditor& editor, const Stop& scene)
    : workspace_(workspace), lesson_(lesson), editor_(editor),
      headline_(makeParagraph({}, "headline", "stageHeadline")), settings_(new SettingsLine(workspace)),
      middle_(new QHBoxLayout), figure_(new StageFigure(workspace)), rest_(makeParagraph({}, "", "stageCaption")),
      place_(makeLabel({}, "muted")) {
    setObjectName("stage");
    setFocusPolicy(Qt::ClickFocus);
    const int line = fontMetrics().height();
    rest_->setMinimumHeight(5 * line / 2);
    middle_->addWidget(figure_);
    auto* bottom = new QHBoxLayout;
    bottom->addWidget(rest_, 1);
    bottom->addWidget(makeChoiceButtons(lesson), 1000);
    bottom->addWidget(place_, 0, Qt::AlignBottom);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(3 * line / 2, line, 3 * line / 2, line / 2);
    layout->addWidget(headline_);
    layout->addWidget(settings_);
    layout->addSpacing(line / 3);
    layout->addLayout(middle_, 1);
    layout->addLayout(bottom);

    connect(&workspace, &Workspace::stopShown, this, &Stage::showScene);
    connect(&workspace, &Workspace::positionChanged, this, &Stage::showWords);
    connect(&workspace.document, &Document::comparisonChanged, this, &Stage::showWords);
    connect(&lesson, &LessonController::changed, this, &Stage::showWords);
    connect(&workspace.document, &Document::snapshotChanged, this, [this](bool, bool fresh) {
        if (fresh)
            showScene({});
    });
    // Later, since the words are set after whatever made the remark.
    connect(&workspace, &Workspace::remark, rest_, &QLabel::setText, Qt::QueuedConnection);
    connect(&workspace.document, &Document::problemChanged, rest_,
            [this] { rest_->setText(workspace_.document.problem()); });
    showScene(scene);
    showWords();
    place_->setText(tr("Page Down goes on\nEsc ends"));
}

void Stage::showScene(const Stop& scene) {
    delete picture_;
    picture_ = makeStagePicture(workspace_, editor_, scene);
    picture_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    middle_->insertWidget(0, picture_, 1);
    // The other pages' pictures carry their own figures, and a comparison is of several settings.
    figure_->setVisible(scene.page == Page::Replay);
    settings_->setVisible(scene.page != Page::Compare);
    const bool showsTable = std::ranges::count(scene.views, View::Consumers) > 0 && !lesson_.stops().empty();
    figure_->setDetail(showsTable ? StageFigure::Detail::Table : StageFigure::Detail::Fates,
                       enumNamed<Consumer>(scene.topic));
}

void Stage::showWords() {
    if (lesson_.travelling())
        return;
    const bool narrates = !lesson_.stops().empty() || (!figure_->isHidden() && !workspace_.layout.isOverview());
    const auto [headline, rest] = splitHeadline(narrates ? lesson_.text() : workspace_.document.title());
    headline_->setText(lesson_.asking() ? headline + rest : headline);
    rest_->setText(lesson_.asking() ? QString() : rest);
    place_->setText(lesson_.place());
}

/// A clicker has two keys. They come here only if there is no lesson to lead through.
void Stage::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_PageDown || event->key() == Qt::Key_PageUp)
        workspace_.playhead.step(event->key() == Qt::Key_PageDown ? Direction::Forward : Direction::Back);
}

} // namespace tideline::ui
