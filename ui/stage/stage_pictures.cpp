#include "ui/stage/stage_pictures.h"

#include "core/base/enum_names.h"
#include "core/report/text/reply_text.h"
#include "ui/charts/option_charts.h"
#include "ui/charts/period_chart.h"
#include "ui/charts/tune_charts.h"
#include "ui/charts/waterfall.h"
#include "ui/pages/option_lanes.h"
#include "ui/panels/view_cards.h"
#include "ui/stage/stage_figure.h"
#include "ui/state/background_refresher.h"
#include "ui/state/explain_controller.h"
#include "ui/state/tune_controller.h"
#include "ui/timeline/lanes_view.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/widgets.h"

#include <QBoxLayout>

#include <algorithm>

namespace tideline::ui {
namespace {

QWidget* replayPicture(Workspace& workspace, EventEditor& editor, const Stop& stop) {
    if (const auto view = std::ranges::find_if(stop.views, isLarge); view != stop.views.end() && *view != View::Lanes)
        return makeViewCard(*view, workspace, nullptr);
    auto* lanes = new LanesView(workspace);
    lanes->setEditor(editor);
    lanes->setActiveOnly(workspace.snapshot()->navigation.keyOrder.size() > LanesView::manyKeys);
    lanes->setFocusPolicy(Qt::NoFocus);
    return lanes;
}

QWidget* causesPicture(Workspace& workspace) {
    auto* card = new Card({});
    auto* waterfall = new Waterfall;
    card->body()->addWidget(waterfall);
    auto* controller = new ExplainController(workspace);
    controller->setParent(card);
    QObject::connect(controller, &ExplainController::changed, waterfall, [controller, waterfall] {
        if (const auto result = controller->result())
            waterfall->setSteps(ReplyWriter(result->inquiry, result->snapshot->replay, {}).steps());
    });
    controller->setActive(true);
    controller->ask({});
    return card;
}

QWidget* periodsPicture(Workspace& workspace, std::optional<PeriodUnit> unit) {
    auto* chart = new PeriodChart;
    auto* refresher = new BackgroundRefresher(*chart, workspace, [=, &workspace](const auto& now, auto selection) {
        return [=, position = workspace.position()](const Progress& progress) {
            const Rollup rollup(now->replay, now->settled, selection,
                                unit.value_or(defaultUnit(now->replay, now->settled)), progress);
            std::vector<PeriodState> states(rollup.size());
            for (std::size_t i = 0; i < states.size(); ++i)
                states[i] = rollup.at(i, position);
            return [=] { chart->setPeriods(states, [now](Span period) { return qs(now->times.span(period)); }); };
        };
    });
    QObject::connect(&workspace, &Workspace::positionChanged, refresher, &BackgroundRefresher::request);
    return chart;
}

template <typename Chart>
QWidget* comparisonPicture(Chart* chart, Workspace& workspace, const Stop& stop) {
    const auto axis = enumNamed<ComparisonAxis>(stop.topic).value_or(defaultAxis(workspace.document.scenario()));
    new BackgroundRefresher(*chart, workspace, [=, &workspace](const auto& now, const FigureSelection& selection) {
        return [=, scenario = workspace.document.scenario()](const Progress& progress) {
            const auto comparison = std::make_shared<const OptionComparison>(
                compareOptions(axis, {scenario, now->origin.table, now->replay, now->settled}, selection, progress));
            return [=] { chart->setComparison(comparison); };
        };
    });
    return chart;
}

QWidget* figureBesideLanes(Workspace& option) {
    auto* figure = new StageFigure(option);
    figure->setDetail(StageFigure::Detail::Sent);
    return figure;
}

template <typename Chart, typename Facts>
QWidget* tuningPicture(Chart* chart, Workspace& workspace, TuneController::Topic topic, Facts facts) {
    auto* tuning = new TuneController(workspace);
    tuning->setParent(chart);
    QObject::connect(tuning, &TuneController::changed, chart, [=] { chart->setFacts((tuning->*facts)()); });
    tuning->setTopic(topic);
    return chart;
}

} // namespace

QWidget* makeStagePicture(Workspace& workspace, EventEditor& editor, const Stop& stop) {
    switch (stop.page) {
    case Page::Replay: return replayPicture(workspace, editor, stop);
    case Page::Explain: return causesPicture(workspace);
    case Page::Periods: return periodsPicture(workspace, enumNamed<PeriodUnit>(stop.topic));
    case Page::Compare:
        return std::ranges::count(stop.views, View::Lanes) > 0
                   ? comparisonPicture(new OptionLanes(workspace, figureBesideLanes), workspace, stop)
                   : comparisonPicture(new OptionCharts(workspace), workspace, stop);
    case Page::Tune: break;
    }
    if (stop.topic == "gap")
        return tuningPicture(makeIntervalChart(), workspace, TuneController::Topic::Gap, &TuneController::gap);
    return tuningPicture(makeTradeOffChart(), workspace, TuneController::Topic::Waits, &TuneController::sweep);
}

} // namespace tideline::ui
