#include "tests/ui/driver.h"
#include "ui/charts/chart_points.h"
#include "ui/charts/delay_map.h"
#include "ui/charts/step_chart.h"
#include "ui/state/samples.h"
#include "ui/timeline/clocks_view.h"
#include "ui/timeline/divert_overlay.h"
#include "ui/timeline/lane_painter.h"
#include "ui/timeline/scrubber.h"

#include <QComboBox>
#include <QTableView>
#include <QToolTip>

using namespace tideline;
using namespace tideline::test;
using namespace tideline::ui;

namespace {

void dragScrubber(Driver& driver, Instant from, Instant to) {
    auto* scrubber = driver.find<Scrubber>();
    const auto pointAt = [scrubber](Instant time) { return QPoint(qRound(scrubber->scale().pixel(time)), 29); };
    QTest::mousePress(scrubber, Qt::LeftButton, {}, pointAt(from));
    QTest::mouseMove(scrubber, pointAt(to));
    QTest::mouseRelease(scrubber, Qt::LeftButton, {}, pointAt(to));
    driver.settle();
}

std::string toolTipAt(QWidget* widget, QPointF point) {
    QHelpEvent hover(QEvent::ToolTip, point.toPoint(), widget->mapToGlobal(point.toPoint()));
    QCoreApplication::sendEvent(widget, &hover);
    return QToolTip::text().toStdString();
}

std::string missing(Driver& driver) {
    driver.show(View::Missing);
    return driver.textOf("dropValue") + "|" + driver.textOf("restateValue") + "|" + driver.textOf("repairedValue");
}

void dragHandle(Driver& driver, DrawnSetting::Kind kind, Instant to) {
    auto* lanes = driver.find<LanesView>();
    const auto handle =
        std::ranges::find(lanes->handles(), kind, [](const SettingHandle& each) { return each.setting.kind; });
    if (handle == lanes->handles().end())
        throw Error("that setting has no handle");
    const QPointF from = handle->area.center();
    const QPointF end(lanes->scale().pixel(to), from.y());
    QTest::mousePress(lanes, Qt::LeftButton, {}, from.toPoint());
    for (const QPointF point : {(from + end) / 2, end}) {
        QMouseEvent move(QEvent::MouseMove, point, lanes->mapToGlobal(point), Qt::NoButton, Qt::LeftButton, {});
        QApplication::sendEvent(lanes, &move);
        driver.settle();
    }
    QTest::mouseRelease(lanes, Qt::LeftButton);
    driver.settle();
}

/// An event each second. Every other one is of the key "busy", and one of those is very late.
Scenario longLog() {
    std::string text = "user,time,arrival\n";
    for (long i = 0; i < 20'000; ++i)
        text += (i % 2 == 0 ? "busy," : "u" + std::to_string(i) + ",") +
                std::to_string(1780390800 + (i == 9000 ? 5 : i)) + "," + std::to_string(1780390800 + i) + "\n";
    return overText(text, {{"key", "user"}, {"window", "tumbling:2s"}, {"policy", "restate"}, {"grace", "1s"}});
}

} // namespace

class ReplayPageTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void opensOnTheMergeAndStepsBackToBeforeIt() {
        Driver driver(samples().front());
        driver.choose("shownKey", "u1");
        driver.settle();
        VERIFY_CONTAINS(driver.caption(), "both are retracted and replaced by one");
        VERIFY_CONTAINS(driver.caption(), "The events figure is 3, in place of 1 and 1.");
        QCOMPARE(
            driver.cellsOf("sent", {0, 1, 2, 3}),
            "10:25 + publish 10:00–10:20 1|10:48 + publish 10:25–10:45 1|10:50 − retract 10:00–10:20 1|10:50 − retract 10:25–10:45 1|10:50 + publish 10:00–10:45 3"s);
        QCOMPARE(driver.held(), "1 2 3"s);
        driver.click("upsertHolds");
        QCOMPARE(driver.cellsOf("held", {0, 1, 2}), "10:00–10:45  3|10:25–10:45 left behind 1"s);
        QCOMPARE(driver.laneOf("u1").bars.at(0).figure, "3 events");
        QCOMPARE(driver.laneOf("u1").dots.back().label, "e14");
        QVERIFY(driver.laneOf("u1").bars.size() == 1 && driver.laneOf("u1").ghosts.size() == 2);

        driver.click("stepBackButton");
        driver.show(View::Figures);
        QCOMPARE(driver.cellsOf("published", {0, 1}), "10:00–10:20 provisional|10:25–10:45 provisional"s);
        QCOMPARE(driver.held(), "2 2 2"s);
        QVERIFY(driver.laneOf("u1").bars.size() == 2 && driver.laneOf("u1").ghosts.empty());
    }

    void fitsALaptopScreen() {
        const Driver driver(samples().front());
        QCOMPARE(driver.window.size(), QSize(1366, 740));
        const QWidget* lowest = driver.find("verdict");
        QVERIFY(lowest->mapTo(&driver.window, lowest->rect().bottomRight()).y() <
                driver.find("scrubber")->mapTo(&driver.window, QPoint()).y());
        // Full HD at 200%.
        QVERIFY(driver.window.minimumSizeHint().width() <= 960 && driver.window.minimumSizeHint().height() <= 500);
        QCOMPARE(driver.find<LanesView>()->lanes().size(), 4U);
    }

    void draggingTheScrubberMovesEveryView() {
        Driver driver(samples().front());
        driver.show(View::Clocks);
        dragScrubber(driver, at("10:50"), at("10:05"));
        QCOMPARE(driver.rows(), 6U);
        QCOMPARE(driver.cellsOf("sent", {2}), "u2 09:32–09:58"s);
        QCOMPARE(driver.find<ClocksView>()->scene().dots.size(), 6U);
        QCOMPARE(driver.cellsOf("refused", {0}), ""s);
        dragScrubber(driver, at("10:05"), at("12:00"));
        VERIFY_CONTAINS(driver.caption(), "The log ends");
        VERIFY_CONTAINS(driver.cellsOf("refused", {0}), "e12");
        QCOMPARE(missing(driver), "1 too many|0 missing|0 missing"s);
        QCOMPARE(driver.find<Scrubber>()->marks().size(), 2U);
    }

    void changingThePolicyKeepsThePlayheadAndRestatesThePromise() {
        Driver driver(samples().front());
        driver.chooseWord("policyWord", "drop");
        QCOMPARE(driver.rows(), 14U);
        VERIFY_CONTAINS(driver.caption(), "is dropped and counted");
        VERIFY_CONTAINS(driver.textOf("promiseText"), "counted and lost");
        QCOMPARE(driver.held(), "5 5 5"s);
        QCOMPARE(driver.laneOf("u1").bars.size(), 2U);
        driver.workspace.document.undo();
        driver.settle();
        QCOMPARE(driver.textOf("policyWord"), "restate"s);
        QCOMPARE(driver.held(), "4 5 6"s);
    }

    void aBadSettingIsExplainedAndLosesNothing() {
        Driver driver(samples().front());
        driver.type("delay", "soon");
        VERIFY_CONTAINS(driver.textOf("delayError"), "is not a duration");
        QVERIFY(!driver.workspace.document.modified());
        driver.type("where", "colour=red");
        VERIFY_CONTAINS(driver.textOf("notice"), "no column 'colour'");
        QCOMPARE(driver.held(), "4 5 6"s);
        driver.type("where", "user=u1");
        QVERIFY(driver.find("notice")->isHidden());
        QCOMPARE(driver.workspace.snapshot()->log.size(), 3U);
        driver.type("where", "user=nobody");
        VERIFY_CONTAINS(driver.caption(), "no events");
    }

    void onlyTheLastOfQuickEditsIsShown() {
        Driver driver(samples().front());
        for (const char* policy : {"Drop", "Restate", "Divert"})
            driver.choose("policy", policy);
        driver.settle();
        QCOMPARE(driver.workspace.snapshot()->pipeline.policy, Policy::Divert);
    }

    void theKeyboardReachesEverything() {
        Driver driver(samples().front());
        const std::vector<std::tuple<Qt::Key, Qt::KeyboardModifier, std::uint32_t>> strokes{
            {Qt::Key_Home, Qt::NoModifier, 0}, {Qt::Key_Right, Qt::NoModifier, 1}, {Qt::Key_L, Qt::NoModifier, 12},
            {Qt::Key_R, Qt::NoModifier, 14},   {Qt::Key_L, Qt::ShiftModifier, 12}, {Qt::Key_Left, Qt::NoModifier, 11},
            {Qt::Key_End, Qt::NoModifier, 15}, {Qt::Key_R, Qt::ShiftModifier, 14}, {Qt::Key_L, Qt::NoModifier, 14}};
        for (const auto& [key, modifier, rows] : strokes) {
            driver.press(key, modifier);
            QCOMPARE(driver.rows(), rows);
        }
        VERIFY_CONTAINS(driver.textOf("remark"), "No late event");
        driver.press(Qt::Key_G, Qt::ControlModifier);
        QVERIFY(driver.find("clock")->hasFocus());
        driver.type("clock", "10:21");
        QCOMPARE(driver.rows(), 8U);
        const Duration whole = driver.workspace.viewport.span().length();
        driver.press(Qt::Key_Equal, Qt::ControlModifier);
        QVERIFY(driver.workspace.viewport.span().length() < whole);
        driver.press(Qt::Key_0, Qt::ControlModifier);
        QVERIFY(driver.workspace.viewport.span().length() == whole);
    }

    void playbackRunsBothWaysAndSkipsSilences() {
        Driver driver(overText("time,arrival\n2026-06-02,2026-06-02\n2026-07-02,2026-07-02\n"));
        PlaybackController& playback = driver.workspace.playback;
        // At its pace of half a window a second, that month would take a day to play.
        for (const auto& [modifier, rows] : {std::pair(Qt::NoModifier, 2U), std::pair(Qt::ShiftModifier, 0U)}) {
            driver.press(modifier == Qt::NoModifier ? Qt::Key_Home : Qt::Key_End);
            driver.press(Qt::Key_Space, modifier);
            QVERIFY(playback.direction());
            for (int frame = 0; frame < 100; ++frame)
                playback.advance(100ms);
            QVERIFY(!playback.direction());
            QCOMPARE(driver.rows(), rows);
        }
    }

    void hoverDescribesAndAClickSelectsEverywhere() {
        Driver driver(samples().front());
        auto* lanes = driver.find<LanesView>();
        VERIFY_CONTAINS(toolTipAt(lanes, driver.laneOf("u3").bars.at(0).rect.bottomRight() - QPointF(6, 6)),
                        "Open: it publishes when");
        VERIFY_CONTAINS(toolTipAt(lanes, lanes->pointOf(Row{11})), "goes to the repair channel");
        QTest::mouseClick(lanes, Qt::LeftButton, {}, lanes->pointOf(Row{11}).toPoint());
        QVERIFY(driver.workspace.selection.row() == Row{11});
        QCOMPARE(driver.find<QTableView>("refused")->selectionModel()->selectedRows().size(), 1);
        QCOMPARE(driver.find<QTableView>("sent")->selectionModel()->selectedRows(2).value(0).data().toString(),
                 "u2 09:32–09:58");
        VERIFY_CONTAINS(driver.cellsOf("repairRecord", {0, 1}), "user u2");
        driver.type("findKey", "U3");
        QCOMPARE(lanes->lanes().size(), 1U);
    }

    void textFromALogStaysText() {
        Driver driver(overText("id,user,time\n<img src=x>,<b>u</b>,2026-06-02\n", {{"key", "user"}}));
        VERIFY_CONTAINS(driver.textOf("caption"), "&lt;img src=x&gt;");
        auto* lanes = driver.find<LanesView>();
        VERIFY_CONTAINS(toolTipAt(lanes, lanes->pointOf(Row{})), "&lt;b&gt;u");
    }

    void changesAreAnimated() {
        Driver driver(samples().front());
        Animator& animator = driver.workspace.animator;
        const auto& flights = driver.find<DivertOverlay>()->flights();
        driver.workspace.playhead.moveTo(Row{10});
        animator.advance(5);
        driver.workspace.playhead.step(Direction::Forward);
        QCoreApplication::processEvents();
        animator.advance(0.3);
        const QPointF early = flights.at(0).at;
        animator.advance(0.8);
        QVERIFY(flights.at(0).at.x() > early.x() + 300);
        animator.advance(5);
        QVERIFY(flights.empty());

        driver.workspace.playhead.step(Direction::Forward);
        animator.advance(0.05);
        QVERIFY(animator.watermark() > at("10:38") && animator.watermark() < at("10:46"));
        animator.advance(5);
        driver.workspace.playhead.step(Direction::Forward);
        const QImage apart = driver.find<LanesView>()->grab().toImage();
        animator.advance(5);
        const QImage joined = driver.find<LanesView>()->grab().toImage();
        const QPoint between(qRound(driver.find<LanesView>()->scale().pixel(at("10:22:30"))),
                             qRound(driver.laneOf("u1").bars.at(0).rect.center().y()));
        QVERIFY(apart.pixelColor(between).blue() > apart.pixelColor(between).red());
        QVERIFY(joined.pixelColor(between).blue() < joined.pixelColor(between).red());
        QVERIFY((joiningParts({{0, 0, 4, 1}, {6, 0, 2, 1}}, {0, 0, 10, 1}, 1) ==
                 std::vector<QRectF>{{0, 0, 5, 1}, {5, 0, 5, 1}}));
    }

    void oneChartShowsWhatIsMissingUnderEachPolicy() {
        Driver driver(sample("hourly-orders"));
        driver.choose("shownPeriod", "1 Jun 23:00–00:00");
        driver.settle();
        QCOMPARE(missing(driver), "149.00 missing|0.00 missing|0.00 missing"s);
        QCOMPARE(driver.textOf("restateFootnote"), "grace 9 min: p95 of lateness"s);
        QCOMPARE(driver.find<StepChart>("missingChart")->content().curves.front().points.last().y(), 149.0);
    }

    void aWordOfTheSettingsIsEditedInPlace() {
        Driver driver(samples().front());
        QCOMPARE(driver.textOf("windowWord") + "|" + driver.textOf("delayWord") + "|" + driver.textOf("graceWord"),
                 "20 min|2 min|30 min"s);
        VERIFY_CONTAINS(driver.find("graceWord")->toolTip().toStdString(), "withAllowedLateness");
        driver.click("delayWord");
        driver.type("delay", "5m");
        QCOMPARE(driver.textOf("delayWord"), "5 min"s);
        QVERIFY(driver.workspace.snapshot()->pipeline.delay == 5min && !QApplication::activePopupWidget());
        driver.type("max-ahead", "1h");
        QCOMPARE(driver.textOf("max-aheadWord"), "1 h"s);
    }

    void draggingACauseChangesItsSettingInOneStep() {
        using Kind = DrawnSetting::Kind;
        Driver driver(samples().front());
        Document& document = driver.workspace.document;
        driver.workspace.animator.setEnabled(false);
        for (const auto& [kind, time, word, value] : {std::tuple(Kind::Grace, "11:05", "graceWord", "20 min"s),
                                                      {Kind::Delay, "10:38", "delayWord", "10 min"s},
                                                      {Kind::Gap, "10:25", "windowWord", "10 min"s}}) {
            dragHandle(driver, kind, at(time));
            QCOMPARE(driver.textOf(word), value);
            document.undo();
            driver.settle();
            QVERIFY(!document.canUndo() && !document.modified());
        }
        Scenario partitioned = sample("lesson-09-silent-partition");
        partitioned.stops.clear();
        document.open({partitioned});
        driver.settle();
        driver.workspace.playhead.moveTo(Row{6});
        driver.settle();
        dragHandle(driver, Kind::IdleAfter, at("09:07"));
        QVERIFY(document.pipeline().idleAfter == 5min);
        QCOMPARE(driver.workspace.snapshot()->watermarks.valueAt(driver.workspace.position()), at("09:21"));
    }

    void theSideFollowsTheMomentUntilViewsAreChosenAndThoseAreRemembered() {
        Driver driver(samples().front());
        ViewLayout& layout = driver.workspace.layout;
        QCOMPARE(layout.shown(), (std::vector{View::Lanes, View::Sent, View::Consumers}));
        driver.workspace.playhead.moveTo(Row{11});
        QCOMPARE(layout.shown(), (std::vector{View::Lanes, View::Sent, View::Repair}));
        layout.replace(View::Lanes, View::Clocks);
        layout.remove(View::Sent);
        layout.remove(View::Clocks);
        driver.workspace.document.open({lessons().front()});
        driver.settle();
        QCOMPARE(layout.shown(), std::vector{View::Clocks});
        driver.workspace.document.open({sample("hourly-orders")});
        driver.settle();
        QCOMPARE(layout.shown(), (std::vector{View::Clocks, View::Repair}));
        QVERIFY(driver.find("clocks")->isVisible() && !driver.find("lanes")->isVisible());
    }

    void aLongLogOpensOnAnOverviewThatLeadsToItsMoments() {
        Driver driver(longLog());
        QCOMPARE(driver.workspace.layout.shown(), (std::vector{View::Lateness, View::Missing, View::Moments}));
        QCOMPARE(driver.textOf("dropValue"), "1 missing"s);
        auto* map = driver.find<DelayMap>();
        QCOMPARE(map->grid()->marks.size(), 1U);
        QTest::mouseClick(map, Qt::LeftButton, {}, map->pointOf(Row{9000}).toPoint());
        driver.settle();
        QVERIFY(driver.rows() == 9001 && driver.find("lanes")->isVisible() && driver.find("repairRecord")->isVisible());
        driver.click("overview");
        driver.click("moment0Explain");
        QVERIFY(driver.window.page() == Page::Explain);
        VERIFY_CONTAINS(driver.textOf("story"), "1 event");
    }

    void theOptionsOfALongLogShowWhatIsMissing() {
        Driver driver(withFlags(longLog(), {{"grace", "1d"}}));
        Q_EMIT driver.workspace.pageWanted(Page::Compare, "policies");
        driver.settle();
        QCOMPARE(driver.textOf("optionValue0") + " " + driver.textOf("optionValue2"), "1 0"s);
    }

    void theKeyThatIsSpokenOfIsInViewAndLanesKeepTheirOrder() {
        Driver driver(sample("lesson-10-session-gap"));
        driver.workspace.document.show({});
        driver.workspace.viewport.fit();
        for (const std::uint32_t index : {3U, 100U, 300U, 560U}) {
            driver.workspace.playhead.moveTo(driver.workspace.snapshot()->watermarks.after(Row{index}),
                                             PlayheadMove::Glide);
            driver.settle();
            const EventLog& log = driver.workspace.snapshot()->log;
            const QRectF lane = driver.laneOf(std::string(log.keys.text(log.keyOf(Row{index})))).rect;
            QVERIFY(lane.top() > 0 && lane.bottom() < driver.find("lanes")->height());
        }
        driver.workspace.document.open({samples().front()});
        driver.settle();
        const std::vector<KeyId> keys = driver.find<LanesView>()->keys();
        driver.type("delay", "40m"); // now u1 has no late event
        QVERIFY(driver.workspace.snapshot()->navigation.keyOrder != keys);
        QCOMPARE(driver.find<LanesView>()->keys(), keys);
    }

    void aLongLogFoldsButHidesNoLateEvent() {
        Driver driver(longLog());
        driver.workspace.watch(Row{10});
        driver.settle();
        QVERIFY(driver.find<LanesView>()->keys().size() < 100); // only those with events in view
        driver.press(Qt::Key_End);
        driver.press(Qt::Key_0, Qt::ControlModifier);
        QVERIFY(driver.find<LanesView>()->keys().front() == driver.workspace.snapshot()->log.keys.find("busy"));
        driver.type("findKey", "busy");
        const Lane& lane = driver.laneOf("busy");
        QVERIFY(lane.bars.size() < 10 && lane.dots.size() < 400);
        QCOMPARE(std::ranges::count(lane.dots, Fate::Diverted, &Dot::fate), 1);

        StepSeries spike;
        for (std::uint32_t row = 1; row < 20'000; ++row)
            spike.set(driver.workspace.snapshot()->watermarks.after(Row{row}),
                      Decimal{row == 7777 ? -5 : static_cast<int>(row % 3)});
        const QList<QPointF> points = stepPoints(spike, *driver.workspace.snapshot());
        QVERIFY(points.size() < 3000);
        QCOMPARE(std::ranges::min(points, {}, &QPointF::y).y(), -5.0);
    }

    void aFindingLeadsToItsEventAndItsFixCanBeTried() {
        Driver driver(overFiles({projectPath("tests/conformance/complaint-future-timestamp/events.csv")}));
        if (driver.find("findings")->isVisible())
            driver.click("findings");
        driver.click("future-timestampWatch");
        QCOMPARE(driver.rows(), 2U);
        driver.show(View::Moments);
        driver.click("future-timestampFix");
        VERIFY_CONTAINS(driver.textOf("remark"), "“Max ahead” to 1m");
        VERIFY_CONTAINS(driver.cellsOf("rejected", {0}), "after its arrival, and the limit is 1 min");
        driver.press(Qt::Key_End);
        QCOMPARE(driver.cellsOf("refused", {0}), ""s);
    }

    void eachPipelineCanBeChosen() {
        Driver driver(sample("two-pipelines"));
        driver.chooseWord("pipelineWord", "page_views");
        QCOMPARE(driver.find<QComboBox>("shownFigure")->currentText(), "views");
        QVERIFY(!driver.workspace.document.modified());
    }
};

REGISTER_TEST(ReplayPageTest)
#include "replay_page_test.moc"
