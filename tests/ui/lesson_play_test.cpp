#include "core/query/user_input.h"
#include "core/settings/setting_table.h"
#include "core/store/scenario_file.h"
#include "tests/ui/driver.h"
#include "ui/dialogs/scenario_dialog.h"
#include "ui/state/event_editor.h"
#include "ui/state/samples.h"

#include <QAction>
#include <QComboBox>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QTextBrowser>

using namespace tideline;
using namespace tideline::test;
using namespace tideline::ui;

class LessonPlayTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void everyLessonPlaysToItsEnd() {
        Driver driver(sample("session-merge"));
        QVERIFY(!driver.find("nextStop")->isVisible());
        QCOMPARE(lessons().size(), 18U);
        driver.workspace.document.open({lessons().front()});
        driver.settle();
        for (const Scenario& lesson : lessons()) {
            QCOMPARE(driver.textOf("documentTitle"), lesson.title);
            for (const Stop& stop : lesson.stops) {
                const Position before = driver.workspace.position();
                if (&stop != &lesson.stops.front())
                    driver.press(Qt::Key_PageDown);
                if (!stop.predict.empty()) {
                    QCOMPARE(driver.caption(), stop.predict);
                    QVERIFY(driver.workspace.position() == before);
                    QVERIFY(driver.workspace.layout.hidesFuture());
                    driver.click("nextStop");
                }
                const ReplaySnapshot& snapshot = *driver.workspace.snapshot();
                QCOMPARE(driver.caption(), stop.caption);
                QCOMPARE(snapshot.pipeline.name, stop.pipeline.empty() ? lesson.pipelines.front().name : stop.pipeline);
                QVERIFY(driver.workspace.position() == parseMoment(stop.at, snapshot.replay, {}).first);
                QVERIFY(driver.window.page() == stop.page);
                QVERIFY(stop.page != Page::Replay || driver.workspace.layout.shown().size() == stop.views.size());
                QVERIFY(!driver.workspace.layout.hidesFuture() && !driver.find("resetStop")->isVisible());
            }
            QVERIFY(!driver.workspace.document.modified());
            driver.click("nextStop");
        }
        QVERIFY(driver.find("gallery")->isVisible());
    }

    void aPredictionCanBeAnswered() {
        Driver driver(lessons().at(1));
        for (const auto& [choice, verdict] :
             {std::pair("choice1", "✗ You chose “Two”: e14 is"), {"choice0", "✓ Right: e14 is"}}) {
            driver.window.lesson().goTo(1);
            driver.settle();
            driver.press(Qt::Key_End); // the question is still about the stop before
            driver.click("nextStop");
            QCOMPARE(driver.rows(), 13U);
            driver.click(choice);
            VERIFY_CONTAINS(driver.caption(), verdict);
            QCOMPARE(driver.rows(), 14U);
        }
    }

    void aChangeIsNamedAndCanBeResetOrKept() {
        Driver driver(lessons().at(1));
        const Document& document = driver.workspace.document;
        const std::string caption = driver.caption();
        driver.type("grace", "10m");
        VERIFY_CONTAINS(driver.caption(), "You changed “Grace”");
        QVERIFY(document.scenario().pipelines.front().grace == 30min);
        driver.click("resetStop");
        QCOMPARE(driver.caption(), caption);
        QVERIFY(!document.modified());

        driver.press(Qt::Key_Right);
        VERIFY_CONTAINS(driver.caption(), "e10");
        driver.click("resetStop");
        QCOMPARE(driver.caption(), caption);

        driver.type("grace", "10m");
        driver.window.findChild<QAction*>("keepForAllStops")->trigger();
        driver.settle();
        QVERIFY(document.scenario().pipelines.size() == 1 && document.pipeline().grace == 10min);
        QCOMPARE(driver.caption(), caption);
    }

    void anAddedStopKeepsItsSettingsViewsAndZoom() {
        Driver driver(lessons().at(1));
        LessonController& lesson = driver.window.lesson();
        driver.type("delay", "9m");
        driver.show(View::Clocks);
        driver.workspace.viewport.set({at("10:00"), at("10:40")});
        lesson.add(lesson.stopHere(Page::Replay));
        driver.settle();
        const Scratch scratch;
        driver.workspace.document.save(QString::fromStdString(scratch.path("own.tideline.json")));
        driver.workspace.document.open({loadScenario(scratch.path("own.tideline.json"))});
        driver.settle();
        QCOMPARE(driver.textOf("delayWord"), "2 min"s);
        driver.click("nextStop");
        QCOMPARE(driver.textOf("delayWord"), "9 min"s);
        QVERIFY(driver.find("clocks")->isVisible());
        QVERIFY((driver.workspace.viewport.span() == Span{at("10:00"), at("10:40")}));
    }

    void anAddedStopKeepsThePartOfItsPage() {
        Driver driver(lessons().at(1));
        LessonController& lesson = driver.window.lesson();
        Q_EMIT driver.workspace.pageWanted(Page::Compare, "engines");
        driver.click("stackLanes");
        const Stop stop = lesson.stopHere(Page::Compare);
        QCOMPARE(stop.topic, "engines"s);
        QVERIFY(stop.views == std::vector{View::Lanes});
        Q_EMIT driver.workspace.pageWanted(Page::Tune, "gap");
        QCOMPARE(lesson.stopHere(Page::Tune).topic, "gap"s);
        Q_EMIT driver.workspace.pageWanted(Page::Periods, "week");
        QCOMPARE(lesson.stopHere(Page::Periods).topic, "week"s);
        Q_EMIT driver.workspace.pageWanted(Page::Replay, "append");
        QCOMPARE(lesson.stopHere(Page::Replay).topic, "append"s);
    }

    void theTitleAndThePipelinesCanBeEdited() {
        Driver driver(lessons().at(2));
        driver.window.findChild<QAction*>("editScenario")->trigger();
        driver.find<QLineEdit>("scenarioTitle")->setText("Our promises");
        auto* names = driver.find<QListWidget>("pipelineNames");
        names->item(1)->setText("drop");
        VERIFY_CONTAINS(driver.textOf("scenarioProblem"), "a name of its own");
        names->item(1)->setText("aside");
        driver.click("removePipeline");
        VERIFY_CONTAINS(driver.textOf("scenarioProblem"), "A stop of the lesson shows");
        driver.click("copyPipeline");
        driver.find<ScenarioDialog>()->accept();
        driver.settle();
        const Scenario& scenario = driver.workspace.document.scenario();
        QCOMPARE(scenario.title + " " + scenario.stops.at(2).pipeline, "Our promises aside"s);
        QCOMPARE(scenario.pipelines.size(), 4U);
    }

    void theGlossaryIsInHelp() {
        const Driver driver(lessons().front());
        driver.window.findChild<QAction*>("showGlossary")->trigger();
        VERIFY_CONTAINS(driver.find<QTextBrowser>("glossary")->toPlainText().toStdString(), "withAllowedLateness");
    }

    void aTeacherAddsAStopAndHandsTheFileOut() {
        Driver driver(samples().front());
        driver.choose("shownKey", "u1");
        driver.press(Qt::Key_M, Qt::ControlModifier);
        QTest::keyClicks(driver.window.focusWidget(), "They <b>merge</b> here.");
        driver.settle();
        QCOMPARE(driver.caption(), "They <b>merge</b> here."s);

        const Scratch scratch;
        driver.workspace.document.save(QString::fromStdString(scratch.path("class.tideline.json")));
        QCOMPARE(scratch.entries().size(), 1);
        const Scenario handedOut = loadScenario(scratch.path("class.tideline.json"));
        QCOMPARE(handedOut.stops.at(0).at + " " + handedOut.stops.at(0).key, "#14 id=e14 u1"s);
        QCOMPARE(logOf(handedOut)->size(), 15U);

        driver.window.lesson().removeCurrent();
        driver.settle();
        QVERIFY(!driver.find("nextStop")->isVisible());
        driver.workspace.document.undo();
        driver.settle();
        QVERIFY(driver.find("nextStop")->isVisible());
    }

    void stopsAreRewordedAndMovedInTheStrip() {
        Driver driver(samples().front());
        Document& document = driver.workspace.document;
        for (const char* caption : {"Merged.", "Apart."}) {
            driver.press(Qt::Key_M, Qt::ControlModifier);
            driver.type("stopCaption", caption);
            driver.workspace.playhead.step(Direction::Back);
        }
        QVERIFY(driver.find<QListWidget>("stops")->model()->moveRow({}, 0, {}, 2));
        QTRY_COMPARE(document.scenario().stops.at(1).caption, "Merged."s);
        driver.settle();
        QCOMPARE(driver.rows(), 14U);
        driver.type("stopQuestion", "How many?");
        driver.type("stopChoices", "Two; One;");
        driver.choose("stopAnswer", "One");
        driver.type("stopCaption", "They are one.");
        const Stop written = document.scenario().stops.at(1);
        QVERIFY((written.choices == std::vector{"Two"s, "One"s}));
        QCOMPARE(written.predict + " " + written.answer, "How many? One"s);
        document.undo();
        QCOMPARE(driver.textOf("stopCaption"), "Merged."s);
        driver.find<QListWidget>("stops")->setCurrentRow(0);
        driver.settle();
        QCOMPARE(driver.caption(), "Apart."s);
        QCOMPARE(driver.rows(), 13U);
    }

    void aStoredStopHoldsOnToItsEvent_data() {
        QTest::addColumn<bool>("hasIds");
        QTest::newRow("by id") << true;
        QTest::newRow("by line") << false;
    }

    void aStoredStopHoldsOnToItsEvent() {
        QFETCH(bool, hasIds);
        Scenario scenario = samples().front();
        scenario.stops = {{.at = "#14", .caption = "Merged."}};
        if (!hasIds)
            findSetting<SourceSettings>("id")->set(scenario.source, {"user"}); // these repeat
        Driver driver(scenario);
        Document& document = driver.workspace.document;
        QVERIFY(!document.modified());
        driver.window.findChild<EventEditor*>()->add(at("09:40"), at("09:40"), std::nullopt);
        driver.settle();
        const Scratch scratch;
        document.save(QString::fromStdString(scratch.path("own.tideline.json")));
        document.open({loadScenario(scratch.path("own.tideline.json"))});
        driver.settle();
        QCOMPARE(driver.rows(), 15U);
        QVERIFY(driver.workspace.snapshot()->log.eventTime[Row{14}] == at("10:15"));

        driver.workspace.selectEvent(Row{14});
        driver.window.findChild<EventEditor*>()->removeSelected();
        driver.settle();
        driver.window.lesson().goTo(0);
        driver.settle();
        VERIFY_CONTAINS(driver.textOf("remark"), "This stop cannot be shown");
    }

    void theGalleryOpensALesson() {
        Driver driver(lessons().front());
        driver.press(Qt::Key_L, Qt::ControlModifier);
        driver.click("lesson8");
        QCOMPARE(driver.textOf("documentTitle"), "One wrong clock"s);
    }
};

REGISTER_TEST(LessonPlayTest)
#include "lesson_play_test.moc"
