#include "tests/ui/driver.h"
#include "ui/charts/plot_view.h"
#include "ui/pages/tune_page.h"

#include <QLineEdit>
#include <QPushButton>
#include <QTableView>

using namespace tideline;
using namespace tideline::test;
using namespace tideline::ui;

namespace {

void openTune(const Driver& driver) {
    Q_EMIT driver.workspace.pageWanted(Page::Tune, {});
}

TuneController& settled(Driver& driver) {
    driver.settle();
    return driver.find<TunePage>()->controller();
}

/// Visits of five events a minute or so apart, with hours between them.
std::string visits() {
    std::string log = "user,time\n";
    Instant time = at("2026-06-01T00:00:00Z");
    for (int i = 0; i < 300; ++i) {
        time += i % 5 == 0 ? std::chrono::minutes(200 + i * 37 % 400) : std::chrono::seconds(20 + i * 53 % 100);
        log += "u1," + isoTime(time) + "\n";
    }
    return log;
}

} // namespace

class TunePageTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void aClickOnACellAppliesItAndKeepsTheSweep() {
        Driver driver(sample("revenue-complaint"));
        openTune(driver);
        driver.click("moreLimits");
        driver.click("showGrid");
        driver.type("sweptDelays", "0, 5m");
        driver.type("sweptGraces", "0, 1h, 3d");
        const auto swept = settled(driver).sweep()->sweep;
        VERIFY_CONTAINS(driver.textOf("tuneHeadline"), "Use no delay and a grace of 3 d");

        auto* map = driver.find<PlotView>("heatMap");
        QTest::mouseClick(map, Qt::LeftButton, {}, map->hitAreas().at(4).area.center().toPoint());
        QCOMPARE(settled(driver).sweep()->sweep, swept);
        const ReplaySnapshot& snapshot = *driver.workspace.snapshot();
        QVERIFY(snapshot.pipeline.delay == 5min && snapshot.pipeline.grace == 1h);
        QCOMPARE(countsOf(snapshot.replay).of(Fate::Diverted), swept->cells[4].refused);

        driver.press(Qt::Key_Left);
        QVERIFY(driver.workspace.document.pipeline().policy == Policy::Divert);
        driver.click("applySuggestion");
        VERIFY_CONTAINS(driver.textOf("tuneRemarks"), "That is the setting in force");
        driver.type("targetPercent", "lots");
        VERIFY_CONTAINS(driver.textOf("targetError"), "Keep: 'lots' is not a share");
    }

    void theLimitsBelongToTheScenarioAndCanBeRelaxed() {
        Scenario scenario = sample("revenue-complaint");
        scenario.target.maxWait = 30min;
        Driver driver(scenario);
        openTune(driver);
        QCOMPARE(driver.find<QLineEdit>("maxWait")->text(), "30m");
        driver.click("moreLimits");
        driver.click("showGrid");
        driver.type("maxChanged", "1%");
        QVERIFY(!settled(driver).sweep()->choice.cheapest);
        QVERIFY(driver.workspace.document.scenario().target.maxChanged == Decimal{1});
        VERIFY_CONTAINS(driver.textOf("tuneRemarks"), "Relax any one limit");
        VERIFY_CONTAINS(driver.find<PlotView>("heatMap")->hitAreas().back().hint.toStdString(),
                        "First figure ≤ 30 min: ✗ FAIL");

        driver.click("relaxLimit");
        QVERIFY(settled(driver).sweep()->choice.cheapest);
        QVERIFY(driver.find<QLineEdit>("targetPercent")->text() != "99.9%");
        driver.workspace.document.undo();
        QVERIFY(!settled(driver).sweep()->choice.cheapest);
        QCOMPARE(driver.find<QLineEdit>("targetPercent")->text(), "99.9%");
        driver.type("maxOpen", "many");
        VERIFY_CONTAINS(driver.textOf("targetError"), "Open windows: 'many' is not a whole number");
    }

    void aVerdictPlaysItsWorstWindowAndTuneTakesTheRehearsalBack() {
        Scenario scenario = sample("revenue-complaint");
        scenario.target = {.percent = {90}, .maxWait = 30min, .rehearsals = {"outage:at=10h,for=3h"}};
        Driver driver(scenario);
        openTune(driver);
        const WorstMoment worst = settled(driver).rehearsals()->rows.at(1).cell->of(Limit::Wait).worst.value();
        VERIFY_CONTAINS(driver.cellsOf("rehearsals", {0, 2}), "Outage for 3 h ✗ FAIL 3 h 2 min");

        auto* table = driver.find<QTableView>("rehearsals");
        QTest::mouseClick(table->viewport(), Qt::LeftButton, {},
                          table->visualRect(table->model()->index(1, 2)).center());
        driver.settle();
        QVERIFY(driver.workspace.playback.direction() && !driver.find<TunePage>()->isVisible());
        QVERIFY(driver.workspace.selection.window() == (WindowIdentity{0, worst.window}));
        QCOMPARE(driver.workspace.document.scenario().source.faults.size(), 1U);
        openTune(driver);
        QVERIFY(settled(driver).rehearsals() && driver.workspace.document.scenario().source.faults.empty());
    }

    void aCancelledSweepCanBeStartedAgain() {
        Driver driver(sample("revenue-complaint"));
        openTune(driver);
        driver.find<QPushButton>("cancelTuning")->click();
        QVERIFY(!settled(driver).sweep());
        QCOMPARE(driver.textOf("tuneHeadline"), "Cancelled."s);
        driver.click("retryTuning");
        QVERIFY(settled(driver).sweep()->choice.recommended);
    }

    void theSuggestedGapIsApplied() {
        Driver driver(overText(visits(), {{"window", "session:1m"}}));
        openTune(driver);
        const Duration suggested = settled(driver).gap()->natural.gap.value();
        VERIFY_CONTAINS(driver.textOf("tuneRemarks"), "and the suggested one 60.");
        driver.click("applySuggestion");
        QVERIFY(settled(driver).gap()->current == suggested);
        QCOMPARE(driver.workspace.snapshot()->settled.windows.size(), 60U);
    }
};

REGISTER_TEST(TunePageTest)
#include "tune_page_test.moc"
