#include "core/analysis/lookup/job_history.h"
#include "core/base/text.h"
#include "core/settings/setting_table.h"
#include "tests/ui/driver.h"
#include "ui/charts/figure_trend.h"
#include "ui/dialogs/match_dialog.h"
#include "ui/state/samples.h"
#include "ui/timeline/clocks_view.h"
#include "ui/timeline/scrubber.h"

#include <QAction>
#include <QApplication>
#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QProgressBar>
#include <QPushButton>
#include <QStandardPaths>
#include <QTabBar>

using namespace tideline;
using namespace tideline::test;
using namespace tideline::ui;

namespace {

Scenario withoutRestarts(const std::string& lesson) {
    Scenario scenario = withoutStops(lesson);
    scenario.pipelines.front().restarts.clear();
    return scenario;
}

QWidget& openForm() {
    return *QApplication::activeModalWidget();
}

void fill(const char* field, const QString& text) {
    openForm().findChild<QLineEdit*>(field)->setText(text);
}

void finish(Driver& driver, const QString& button) {
    for (QPushButton* each : openForm().findChildren<QPushButton*>()) {
        if (each->text().remove('&') == button)
            each->click();
    }
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    driver.settle();
}

std::string restartsOf(const Driver& driver) {
    std::string text;
    for (const Restart& restart : driver.workspace.snapshot()->pipeline.restarts)
        text += toString(restart) + ";";
    return text;
}

void showEveryPageAndView(Driver& driver) {
    for (const Page page : {Page::Explain, Page::Periods, Page::Tune, Page::Compare}) {
        Q_EMIT driver.workspace.pageWanted(page, {});
        driver.settle();
    }
    for (int tab = 2; tab >= 0; --tab) {
        driver.find<QTabBar>("choices")->setCurrentIndex(tab);
        driver.settle();
    }
    Q_EMIT driver.workspace.pageWanted(Page::Replay, {});
    driver.workspace.layout.showExactly({View::Lanes, View::Clocks});
    driver.workspace.playhead.toEnd(Direction::Back);
    while (!driver.workspace.playhead.atEnd(Direction::Forward)) {
        driver.workspace.playhead.step(Direction::Forward);
        driver.settle();
    }
    for (std::size_t view = 0; view < namesOf(View{}).size(); ++view) {
        driver.workspace.layout.showExactly({static_cast<View>(view)});
        driver.settle();
    }
}

} // namespace

class HistoryTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void aRestartIsAddedChangedAndRemovedWithUndo() {
        Driver driver(withoutRestarts("lesson-17-restart-reopens"));
        driver.workspace.playhead.moveTo(Row{5});
        driver.click("restartHere");
        QCOMPARE(driver.textOf("incidentOutcome"), "At 10:14 the job restarts with its state."s);
        fill("checkpoint", "10:15");
        VERIFY_CONTAINS(driver.textOf("incidentOutcome"), "“Checkpoint”: it is after the restart");
        QVERIFY(!openForm().findChild<QDialogButtonBox*>()->button(QDialogButtonBox::Ok)->isEnabled());
        fill("checkpoint", "#3");
        fill("changes", "window=tumbling:5m");
        VERIFY_CONTAINS(driver.textOf("incidentOutcome"), "tick “Lost”");
        fill("changes", "");
        finish(driver, "OK");
        const std::string added = restartsOf(driver);
        VERIFY_CONTAINS(added, "checkpoint=#3");
        QCOMPARE(driver.textOf("restartWord"), "1 restart"s);
        VERIFY_CONTAINS(driver.caption(), "e6 is read again");

        driver.chooseWord("restartWord", "Restart at 10:14…");
        openForm().findChild<QCheckBox*>()->setChecked(true);
        finish(driver, "OK");
        VERIFY_CONTAINS(restartsOf(driver), "checkpoint=#3,state=lost;");
        driver.chooseWord("restartWord", "Restart at 10:14…");
        finish(driver, "Remove");
        QCOMPARE(restartsOf(driver), ""s);
        driver.workspace.document.undo();
        driver.workspace.document.undo();
        driver.settle();
        QCOMPARE(restartsOf(driver), added);
        Q_EMIT driver.workspace.allSettingsWanted();
        VERIFY_CONTAINS(driver.find<QPlainTextEdit>("restart")->toPlainText().toStdString(), "10:14,checkpoint=#3");
    }

    void anEarlierOutageGoesFirstAndItsRowsAreMarked() {
        Scenario scenario = withoutRestarts("lesson-17-restart-reopens");
        scenario.pipelines.front().restarts = {parseRestart("at=#6")};
        Driver driver(scenario);
        driver.workspace.playhead.moveTo(Row{0});
        driver.click("restartHere");
        fill("skip-to", "10:09");
        finish(driver, "OK");
        VERIFY_CONTAINS(restartsOf(driver), "skip-to=10:09;at=#6;");
        auto* scrubber = driver.find<Scrubber>();
        QCOMPARE(std::ranges::count(scrubber->marks(), Fate::Skipped, &Scrubber::Mark::fate), 2);
        const Incident& restart = driver.workspace.snapshot()->replay.incidents().back();
        QTest::mouseClick(scrubber, Qt::LeftButton, {}, QPoint(qRound(scrubber->scale().pixel(restart.at.time)), 6));
        QVERIFY(driver.workspace.position() == restart.position);
    }

    void theWatermarkFallsAndAReopenedWindowSaysWhatItWas() {
        Driver driver(sample("lesson-17-restart-reopens"));
        driver.window.lesson().goTo(3);
        driver.settle();
        const Bar first = std::ranges::min(driver.find<LanesView>()->lanes().front().bars, {},
                                           [](const Bar& bar) { return bar.state.window; });
        QCOMPARE(first.earlier + " " + first.value, "75 5");
        QVERIFY(isCountedAfresh(driver.workspace.snapshot()->replay, first.state));

        // The rows that are read again bring it back within the same instant.
        driver.window.lesson().goTo(4);
        driver.settle();
        driver.show(View::Clocks);
        const QPolygonF line = driver.find<ClocksView>()->scene().watermarks;
        QVERIFY(!std::ranges::is_sorted(line, {}, &QPointF::x));
        const Replay& replay = driver.workspace.snapshot()->replay;
        QVERIFY(isReadTwice(replay, Row{3}, replay.end()) && !isReadTwice(replay, Row{2}, replay.end()));
        QVERIFY(!isReadTwice(replay, Row{3}, replay.incidents().front().position));
    }

    void aBackfillAfterTheLastEventCanBeReached() {
        Driver driver(withoutStops("lesson-18-nightly-run"));
        driver.window.findChild<QAction*>("backfillHere")->trigger();
        fill("at", "2026-06-09 12:00");
        finish(driver, "OK");
        driver.workspace.playhead.seek(driver.workspace.playhead.parse("2026-06-09 12:00"));
        driver.settle();
        VERIFY_CONTAINS(driver.caption(), "runs a backfill of all windows");
    }

    void theDbtPresetHasMicrobatches() {
        Driver driver(withoutRestarts("lesson-17-restart-reopens"));
        driver.window.findChild<QAction*>("dbtPreset")->trigger();
        driver.find<QComboBox>("modelStrategy")->setCurrentText("Microbatch, by hour");
        fill("modelLookback", "3");
        finish(driver, "OK");
        const PipelineSettings& pipeline = driver.workspace.snapshot()->pipeline;
        QVERIFY(pipeline.engine == Engine::Batch && pipeline.lookback == 3h && pipeline.recomputeEvery == 1h);
        QCOMPARE(driver.find<QTabBar>("choices")->tabText(0), "Lookbacks");
    }

    void everyPageAndViewTakesAHistory() {
        Scenario stream = withoutRestarts("lesson-17-restart-reopens");
        for (const char* restart : {"at=#2,skip-to=#3", "at=#5,checkpoint=#3,delay=2m,grace=5m", "at=#7,state=lost"})
            stream.pipelines.front().restarts.push_back(parseRestart(restart));
        stream.pipelines.front().policy = Policy::Restate;
        stream.pipelines.front().grace = 1min;
        Scenario batch = withoutStops("lesson-18-nightly-run");
        batch.pipelines.front().restarts = {parseRestart("at=#3,skip-to=#5,lookback=1d")};
        batch.pipelines.front().backfills = {parseBackfill("at=end,to=2026-06-03")};
        for (const Scenario& scenario : {stream, batch}) {
            Driver driver(scenario);
            showEveryPageAndView(driver);
            QCOMPARE(driver.workspace.document.problem(), QString());
        }
    }

    void theSampleComplaintIsARestartThatCanBeWatched() {
        QStandardPaths::setTestModeEnabled(true);
        Driver driver(withExportsOnDisk(*std::ranges::find(samples(), "Monday's revenue fell", &Scenario::title)));
        Q_EMIT driver.workspace.pageWanted(Page::Explain, {});
        driver.settle();
        VERIFY_CONTAINS(driver.textOf("verdict"), ", with one restart, so it matches");
        VERIFY_CONTAINS(driver.textOf("story"), "without its state on Monday 8 June between 16:38 and 17:32");
        VERIFY_CONTAINS(driver.textOf("story"), "started again from zero");
        QCOMPARE(dynamic_cast<FigureTrend&>(*driver.find("figureTrend")).incidents().size(), 1U);
        QCOMPARE(driver.textOf("watchCause"), "Watch the restart"s);
        driver.click("watchCause");
        QVERIFY(driver.window.page() == Page::Replay);
        QTRY_VERIFY_WITH_TIMEOUT(contains(driver.caption(), "afresh"), 30'000);
    }

    void anotherStoryThatFitsIsTold() {
        Scenario scenario = sample("restart-complaint");
        scenario.complaint.otherStories = {R"(restart="at=2026-06-08 17:10,state=lost,delay=1m")"};
        Driver driver(scenario);
        Q_EMIT driver.workspace.pageWanted(Page::Explain, {});
        driver.settle();
        VERIFY_CONTAINS(driver.textOf("verdict"), "Another story fits as well");
        driver.click("editMatchSettings");
        QVERIFY(std::ranges::any_of(driver.window.findChildren<QLabel*>(), [](const QLabel* label) {
            return label->text().contains("At about 8 Jun 17:10 the job is deployed with delay 1m");
        }));
    }

    void aCancelledSearchChangesNothing() {
        Driver driver(sample("restart-complaint"));
        Q_EMIT driver.workspace.pageWanted(Page::Explain, {});
        driver.click("addExport");
        auto* dialog = driver.find<MatchDialog>();
        dialog->findChild<QPushButton*>("findSettings")->click();
        QVERIFY(dialog->busy() && dialog->findChild<QProgressBar*>()->isVisible());
        static_cast<QDialog*>(dialog)->reject();
        QVERIFY(!dialog->busy());
        driver.settle();
        QVERIFY(!driver.workspace.document.canUndo());
    }
};

REGISTER_TEST(HistoryTest)
#include "history_test.moc"
