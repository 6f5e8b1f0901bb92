#include "ui/pages/tune_page.h"

#include "core/report/text/gap_text.h"
#include "ui/charts/tune_charts.h"
#include "ui/pages/page_layout.h"
#include "ui/panels/tune_panels.h"
#include "ui/widgets/qt_text.h"

#include <QBoxLayout>
#include <QProgressBar>
#include <QPushButton>
#include <QSplitter>
#include <QStackedWidget>
#include <QTabBar>

namespace tideline::ui {
namespace {

Card* cardOf(const QString& title, QWidget* chart) {
    auto* card = new Card(title);
    card->body()->addWidget(chart, 1);
    return card;
}

QPushButton* buttonOf(const QString& text, const char* name) {
    auto* button = new QPushButton(text);
    button->setObjectName(name);
    return button;
}

} // namespace

TunePage::TunePage(Workspace& workspace)
    : controller_(workspace), topics_(new QTabBar), headline_(makeParagraph({}, "", "tuneHeadline")),
      remarks_(makeParagraph({}, "", "tuneRemarks")), progress_(new QProgressBar),
      cancel_(buttonOf(tr("Cancel"), "cancelTuning")), retry_(buttonOf(tr("Start again"), "retryTuning")),
      apply_(buttonOf({}, "applySuggestion")), show_(buttonOf(tr("Show what fails now"), "showFailure")) {
    Card* target = makeTargetPanel(workspace.document, controller_);
    auto* views = new QStackedWidget;
    views->addWidget(makeSweepViews());
    views->addWidget(makeGapViews());
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(8, 8, 8, 8);
    layout->addWidget(stack(target, stack(makeVerdict(), views)));
    setFocusPolicy(Qt::ClickFocus);

    connect(topics_, &QTabBar::currentChanged, this, [this, views, target](int index) {
        views->setCurrentIndex(index);
        target->setVisible(topic() == TuneController::Topic::Waits);
        if (isVisible())
            controller_.setTopic(topic());
    });
    connect(&controller_, &TuneController::changed, this, &TunePage::showVerdict);
    connect(&workspace, &Workspace::pageWanted, this, [this](Page page, const QString& name) {
        if (page == Page::Tune && !name.isEmpty())
            topics_->setCurrentIndex(name == "gap" ? 1 : 0);
    });
    connect(&workspace, &Workspace::stopMade, this, [this](Stop& stop) {
        if (stop.page == Page::Tune)
            stop.topic = topic() == TuneController::Topic::Gap ? "gap" : "sweep";
    });
    connect(&workspace.document, &Document::snapshotChanged, this, [this, &workspace](bool, bool fresh) {
        // Where no event is late, the gap is all there is to tune.
        const ReplaySnapshot& snapshot = *workspace.snapshot();
        if (fresh)
            topics_->setCurrentIndex(snapshot.pipeline.window.isSession() && snapshot.navigation.notable.empty() ? 1
                                                                                                                 : 0);
    });
}

TunePage::~TunePage() {
    // The views refer to the tuning, so they go first.
    controller_.disconnect();
    qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
}

TuneController::Topic TunePage::topic() const {
    return static_cast<TuneController::Topic>(topics_->currentIndex());
}

QWidget* TunePage::makeVerdict() {
    topics_->setObjectName("tuneTopics");
    topics_->setAccessibleName(tr("What to tune"));
    topics_->setDrawBase(false);
    topics_->setUsesScrollButtons(false);
    topics_->addTab(tr("Delay and grace"));
    topics_->addTab(tr("Session gap"));
    headline_->setFont(scaledFont(font(), 1.25, QFont::DemiBold));
    progress_->setAccessibleName(tr("Progress"));
    progress_->setTextVisible(false);
    progress_->setFixedWidth(180);

    auto* row = new QHBoxLayout;
    row->addWidget(headline_, 1);
    for (QWidget* widget : std::initializer_list<QWidget*>{progress_, cancel_, retry_, show_, apply_})
        row->addWidget(widget);
    for (std::size_t way = 0; way < relax_.size(); ++way) {
        relax_[way] = buttonOf({}, "relaxLimit");
        relax_[way]->hide();
        row->addWidget(relax_[way]);
        connect(relax_[way], &QPushButton::clicked, this, [this, way] {
            controller_.editTarget(
                [this, way](Target& target) { target = controller_.sweep()->sweep->relaxations[way].target; });
        });
    }
    row->addSpacing(12);
    row->addWidget(topics_);
    auto* card = new Card({});
    card->body()->addLayout(row);
    for (QLabel* label : {headline_, remarks_})
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    card->body()->addWidget(remarks_);
    connect(cancel_, &QPushButton::clicked, &controller_, &TuneController::cancel);
    connect(retry_, &QPushButton::clicked, &controller_, &TuneController::refresh);
    connect(apply_, &QPushButton::clicked, this, [this] {
        if (topic() == TuneController::Topic::Waits)
            controller_.applyCell(*controller_.sweep()->choice.recommended);
        else
            controller_.applyGap(*controller_.gap()->natural.gap);
    });
    connect(show_, &QPushButton::clicked, this, [this] {
        const SweepCell& inForce = *controller_.sweep()->inForce;
        controller_.play(inForce.of(failedLimits(controller_.target(), inForce).front()).worst);
    });
    connect(&controller_.jobs(), &JobRunner::progressed, this,
            [this](const QString&, double fraction) { progress_->setValue(qRound(100 * fraction)); });
    return card;
}

QWidget* TunePage::makeSweepViews() {
    const std::array charts{makeHeatMap(), makeTradeOffChart(), makeHourChart()};
    Card* map = cardOf(tr("What is missing"), charts[0]);
    Card* waiting = cardOf(tr("What waiting buys"), charts[1]);
    map->setNote(tr("a click applies a cell"));
    Card* hours = cardOf(charts[2]->accessibleName(), charts[2]);
    for (SweepChart* chart : charts) {
        connect(chart, &PlotView::chosen, &controller_, &TuneController::applyCell);
        connect(&controller_, &TuneController::changed, chart, [this, chart] { chart->setFacts(controller_.sweep()); });
    }
    connect(&controller_, &TuneController::changed, map, [this, map] {
        if (const SweepNarrator* words = controller_.sweep().get())
            map->setTitle(qs(words->gridTitle()));
    });
    auto* views = new QStackedWidget;
    views->addWidget(split(Qt::Vertical, {{split(Qt::Horizontal, {{waiting, 62}, {hours, 38}}), 44},
                                          {makeRehearsalPanel(controller_), 56}}));
    views->addWidget(map);
    for (Card* card : {waiting, map}) {
        QPushButton* link = makeLinkButton(card == map ? tr("Back to the rehearsals") : tr("Every delay and grace"));
        link->setObjectName(card == map ? "showRehearsals" : "showGrid");
        card->heading()->addWidget(link);
        connect(link, &QPushButton::clicked, views, [views] { views->setCurrentIndex(1 - views->currentIndex()); });
    }
    return views;
}

QWidget* TunePage::makeGapViews() {
    std::vector<GapChart*> charts{makeIntervalChart()};
    Card* intervals = cardOf(tr("Intervals between each key's events"), charts.front());
    intervals->setNote(tr("a click applies that gap"));
    auto* metrics = new QWidget;
    auto* row = new QHBoxLayout(metrics);
    row->setContentsMargins(0, 0, 0, 0);
    row->setSpacing(8);
    for (std::size_t metric = 0; metric < gapMetricCount; ++metric) {
        charts.push_back(makeMetricChart(metric));
        row->addWidget(cardOf(qs(gapMetricName(metric)), charts.back()), 1);
    }
    for (GapChart* chart : charts) {
        connect(chart, &PlotView::chosen, this, [this](std::size_t point) {
            if (controller_.gap() && point < controller_.gap()->points.size())
                controller_.applyGap(controller_.gap()->points[point].gap);
        });
        connect(&controller_, &TuneController::changed, chart, [this, chart] { chart->setFacts(controller_.gap()); });
    }
    return split(Qt::Vertical, {{intervals, 60}, {metrics, 40}});
}

void TunePage::showVerdict() {
    const bool busy = controller_.jobs().busy();
    const SweepNarrator* words = topic() == TuneController::Topic::Waits ? controller_.sweep().get() : nullptr;
    const GapAnalysis* gap = topic() == TuneController::Topic::Gap ? controller_.gap().get() : nullptr;
    progress_->setValue(0);
    progress_->setVisible(busy);
    cancel_->setVisible(busy);
    retry_->setVisible(!controller_.problem().isEmpty());
    apply_->setVisible((words && words->choice.recommended) || (gap && gap->natural.gap));
    show_->setVisible(words && !meetsAll(words->target, *words->inForce));
    for (std::size_t way = 0; way < relax_.size(); ++way) {
        const bool offered = words && way < words->sweep->relaxations.size();
        relax_[way]->setVisible(offered);
        relax_[way]->setText(offered ? qs(relaxationLabel(words->sweep->relaxations[way])) : QString());
    }
    if (words) {
        headline_->setText(qs(words->headline()));
        remarks_->setText(qs(absl::StrJoin(words->remarks(), " ")));
        apply_->setText(tr("Use this setting"));
        apply_->setEnabled(words->choice.recommended != words->current);
    } else if (gap) {
        headline_->setText(qs(gapHeadline(*gap)));
        remarks_->setText(qs(absl::StrJoin(gapRemarks(*gap), " ")));
        apply_->setText(tr("Apply %1").arg(qs(shortWords(gap->natural.gap.value_or(Duration{})))));
        apply_->setEnabled(gap->natural.gap != gap->current);
    } else {
        headline_->setText(controller_.problem().isEmpty() ? tr("Working it out…") : controller_.problem());
        remarks_->clear();
    }
    setStyleFlag(apply_, "primary", apply_->isEnabled());
}

void TunePage::showEvent(QShowEvent* /*event*/) {
    controller_.setTopic(topic());
}

void TunePage::hideEvent(QHideEvent* /*event*/) {
    controller_.setTopic(std::nullopt);
}

} // namespace tideline::ui
