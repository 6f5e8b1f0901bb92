#include "ui/pages/compare_page.h"

#include "core/base/enum_names.h"
#include "core/base/text.h"
#include "core/report/commands/comparison_report.h"
#include "core/report/text/advice_text.h"
#include "core/settings/setting_table.h"
#include "ui/charts/option_charts.h"
#include "ui/pages/option_lanes.h"
#include "ui/pages/page_layout.h"
#include "ui/panels/review_panel.h"
#include "ui/panels/view_filter_panel.h"
#include "ui/state/background_refresher.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/text_table.h"
#include "ui/widgets/theme.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QPushButton>
#include <QSplitter>
#include <QTabBar>

namespace tideline::ui {

ComparePage::ComparePage(Workspace& workspace)
    : workspace_(workspace), choices_(new QTabBar),
      stackLanes_(makeLinkButton(tr("Stack the lanes"), tr("Show each option's windows, on the one playhead"))),
      charts_(new OptionCharts(workspace)), lanes_(new OptionLanes(workspace)), costs_(new Card(tr("What each costs"))),
      table_(new TextTableView("costs")), remarks_(makeParagraph({}, "muted", "costRemarks")), advice_(new QLabel),
      apply_(new QPushButton(tr("Use this promise"))),
      refresher_(
          new BackgroundRefresher(*this, workspace, [this](const auto& snapshot, const FigureSelection& selection) {
              return compare(snapshot, selection);
          })) {
    table_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 4);
    table_->setLongestCell(22);
    costs_->body()->addWidget(table_, 1);
    costs_->body()->addWidget(remarks_);
    below_ = split(Qt::Vertical, {{charts_, 35}, {split(Qt::Horizontal, {{costs_, 75}, {makeAdvice(), 25}}), 65}});
    QWidget* views = stack(makeChooser(), below_);
    static_cast<QBoxLayout*>(views->layout())->addWidget(lanes_, 1);
    lanes_->hide();
    layOutPage(*this, new ViewFilterPanel(workspace), new ReviewPanel(workspace.document), views);
    setFocusPolicy(Qt::ClickFocus);

    Document& document = workspace.document;
    connect(choices_, &QTabBar::currentChanged, refresher_, &BackgroundRefresher::request);
    connect(stackLanes_, &QPushButton::toggled, this, &ComparePage::showLanes);
    connect(refresher_, &BackgroundRefresher::busyChanged, this,
            [this](bool busy) { costs_->setNote(busy ? tr("replaying…") : tr("over the whole log")); });
    connect(charts_, &OptionCharts::optionWanted, this, [this](std::size_t index) {
        if (comparison_ && comparison_->choice == ComparisonAxis::Pipelines)
            workspace_.document.choosePipeline(index);
        else if (comparison_)
            use(comparison_->options[index].pipeline);
    });
    connect(apply_, &QPushButton::clicked, this, [this, &document] {
        if (const auto advice = comparison_
                                    ? recommend(document.pipeline(), document.scenario().review, comparison_->grace)
                                    : std::nullopt)
            use(advice->pipeline);
    });
    connect(&workspace, &Workspace::pageWanted, this, [this](Page page, const QString& topic) {
        if (const auto choice = enumNamed<ComparisonAxis>(topic.toStdString()); page == Page::Compare && choice)
            choices_->setCurrentIndex(static_cast<int>(*choice));
    });
    connect(&workspace, &Workspace::stopShown, this, [this](const Stop& stop) {
        stackLanes_->setChecked(stop.page == Page::Compare && std::ranges::count(stop.views, View::Lanes) > 0);
    });
    connect(&workspace, &Workspace::stopMade, this, [this](Stop& stop) {
        if (stop.page != Page::Compare)
            return;
        stop.topic = nameOf(static_cast<ComparisonAxis>(choices_->currentIndex()));
        if (stackLanes_->isChecked())
            stop.views = {View::Lanes};
    });
    connect(&document, &Document::scenarioChanged, this, &ComparePage::followScenario);
    connect(&document, &Document::snapshotChanged, this, [this, &document](bool, bool fresh) {
        comparison_.reset();
        if (fresh) {
            followScenario();
            choices_->setCurrentIndex(static_cast<int>(defaultAxis(document.scenario())));
        }
    });
    connect(&document, &Document::comparisonChanged, this, [this] {
        if (comparison_)
            charts_->setComparison(comparison_); // they hold the theme's colours
    });
}

QWidget* ComparePage::makeChooser() {
    choices_->setObjectName("choices");
    choices_->setAccessibleName(tr("What to compare"));
    choices_->setDrawBase(false);
    for (const QString& title : {tr("Three policies"), tr("Ways to publish"), tr("Engines"), tr("Its pipelines")})
        choices_->addTab(title);
    stackLanes_->setObjectName("stackLanes");
    stackLanes_->setCheckable(true);
    auto* card = new Card({});
    card->body()->setContentsMargins(12, 3, 12, 3);
    card->heading()->addWidget(choices_);
    card->heading()->addStretch();
    card->heading()->addWidget(stackLanes_);
    return card;
}

QWidget* ComparePage::makeAdvice() {
    advice_->setObjectName("advice");
    advice_->setTextFormat(Qt::RichText);
    advice_->setWordWrap(true);
    advice_->setAlignment(Qt::AlignTop);
    advice_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    apply_->setObjectName("useAdvice");
    setStyleFlag(apply_, "primary", true);
    auto* card = new Card(tr("Recommended promise"));
    card->body()->addWidget(makeScroller(advice_), 1);
    card->body()->addWidget(apply_);
    return card;
}

JobRunner::Job ComparePage::compare(const std::shared_ptr<const ReplaySnapshot>& snapshot,
                                    const FigureSelection& selection) {
    Scenario scenario = workspace_.document.scenario();
    scenario.source = snapshot->origin.source;
    return [this, snapshot, selection, scenario, choice = static_cast<ComparisonAxis>(choices_->currentIndex())](
               const Progress& progress) -> JobRunner::Delivery {
        auto comparison = std::make_shared<const OptionComparison>(compareOptions(
            choice, {scenario, snapshot->origin.table, snapshot->replay, snapshot->settled}, selection, progress));
        return [this, comparison] {
            comparison_ = comparison;
            showComparison();
        };
    };
}

void ComparePage::followScenario() {
    const std::vector<PipelineSettings>& pipelines = workspace_.document.scenario().pipelines;
    choices_->setTabText(0, workspace_.document.pipeline().engine == Engine::Batch ? tr("Lookbacks")
                                                                                   : tr("Three policies"));
    choices_->setTabVisible(static_cast<int>(ComparisonAxis::Pipelines), pipelines.size() > 1);
    if (!std::ranges::equal(std::exchange(compared_, pipelines), pipelines, sameSettings<PipelineSettings>))
        refresher_->request();
    showAdvice();
}

void ComparePage::showComparison() {
    charts_->setComparison(comparison_);
    table_->setTable(comparisonTable(*comparison_));
    remarks_->setText(qs(absl::StrJoin(comparisonRemarks(*comparison_), " ")));
    showLanes();
    showAdvice();
}

void ComparePage::showLanes() {
    below_->setVisible(!stackLanes_->isChecked());
    lanes_->setVisible(stackLanes_->isChecked());
    lanes_->setComparison(stackLanes_->isChecked() ? comparison_ : nullptr);
}

void ComparePage::showAdvice() {
    if (!comparison_)
        return;
    const PipelineSettings& pipeline = workspace_.document.pipeline();
    const Review& review = workspace_.document.scenario().review;
    const std::optional<Recommendation> advice = recommend(pipeline, review, comparison_->grace);
    const AdviceText text = adviceText(pipeline, review, advice);
    QString html = advice ? QString("<p style='font-size:large; font-weight:600; color:%1'>%2</p><p>%3</p>")
                                .arg(theme().accent.name(), escaped(text.headline), escaped(text.promise))
                          : "<p>" + escaped(text.headline) + ".</p>";
    for (const std::string& reason : text.reasons)
        html += QString("<p style='color:%1'>%2</p>").arg(theme().muted.name(), escaped(reason));
    for (const std::string& warning : text.warnings)
        html += tr("<p style='color:%1'><b>As set now:</b> %2</p>").arg(theme().dropped.name(), escaped(warning));
    advice_->setText(html);
    apply_->setVisible(advice && !sameSettings(advice->pipeline, pipeline));
}

void ComparePage::use(PipelineSettings pipeline) {
    Document& document = workspace_.document;
    pipeline.name = document.pipeline().name;
    document.edit(document.scenario().source, pipeline);
}

} // namespace tideline::ui
