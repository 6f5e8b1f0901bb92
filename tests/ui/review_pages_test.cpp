#include "tests/ui/driver.h"
#include "ui/panels/corrections_panel.h"
#include "ui/shell/run_commands.h"
#include "ui/timeline/lanes_view.h"

#include <QAction>
#include <QTabBar>
#include <QTableView>

using namespace tideline;
using namespace tideline::test;
using namespace tideline::ui;

namespace {

void show(Driver& driver, Page page, const QString& topic = {}) {
    Q_EMIT driver.workspace.pageWanted(page, topic);
    driver.settle();
}

} // namespace

class ReviewPagesTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void periodsFollowThePlayheadAndAJob() {
        Driver driver(withoutStops("lesson-07-offline-phones"));
        show(driver, Page::Periods, "day");
        driver.press(Qt::Key_End);
        QCOMPARE(driver.cellsOf("periods", {1, 3, 4, 6, 7}), "flushed 2,500 7,200 5 4,700"s);
        VERIFY_CONTAINS(driver.textOf("correctionSummary"), "5 events for 5 windows, with 4,700 in steps");
        const Scratch scratch;
        driver.find<CorrectionsPanel>()->exportRepairs(QString::fromStdString(scratch.path("r.csv")));
        QTRY_VERIFY(scratch.entries() == QStringList{"r.csv"});
        QCOMPARE(columnsOf(readRows(scratch.path("r.csv")), {"steps_applied"}), "900|1200|800|1100|700"s);

        driver.type("recompute-every", "1h");
        driver.type("lookback", "4h");
        QCOMPARE(driver.cellsOf("periods", {3, 4, 5, 9}), "2,500 5,100 7,200 2"s);
        driver.find<QTabBar>("correctionTabs")->setCurrentIndex(1);
        QCOMPARE(driver.cellsOf("correctionPath", {0, 4}), "15:00 700|15:00 1,100|15:00 800"s);
        auto* table = driver.find<QTableView>("correctionPath");
        QTest::mouseClick(table->viewport(), Qt::LeftButton, {}, {20, 8});
        driver.settle();
        VERIFY_CONTAINS(driver.caption(), "corrects 3 windows");
    }

    void aReviewLeadsToAPromiseThatCanBeUsed() {
        Driver driver(withoutStops("lesson-03-three-promises"));
        show(driver, Page::Compare);
        QCOMPARE(driver.textOf("optionValue0") + " " + driver.textOf("optionValue2"), "50.00 90.00"s);
        VERIFY_CONTAINS(driver.textOf("optionAside1"), "Repair channel: 40.00; once applied (dotted): 90.00");
        VERIFY_CONTAINS(driver.cellsOf("costs", {0, 1, 2, 3}), "Revenue at the end 120.00 120.00 160.00");
        for (const char* question : {"bears-change", "record-matters", "repair-read"})
            driver.choose(question, "Yes");
        driver.settle();
        VERIFY_CONTAINS(driver.textOf("advice"), "Restate for 15 min, then divert");
        driver.click("useAdvice");
        QVERIFY(driver.workspace.snapshot()->pipeline.policy == Policy::Restate);
        driver.choose("destination", "Append");
        driver.settle();
        VERIFY_CONTAINS(driver.textOf("advice"), "count them twice");
        QVERIFY(driver.workspace.document.scenario().review.destination == Consumer::Append);
    }

    void stackedLanesShareThePlayhead() {
        Driver driver(sample("session-merge"));
        show(driver, Page::Compare);
        driver.choose("shownKey", "u1");
        driver.click("stackLanes");
        const auto barsOfU1 = [&driver] {
            std::string counts;
            for (const LanesView* view : driver.find("optionLanes")->findChildren<LanesView*>()) {
                const auto lane = std::ranges::find(view->lanes(), 0U, &Lane::key);
                counts += lane == view->lanes().end() ? "?" : std::to_string(lane->bars.size());
            }
            return counts;
        };
        QCOMPARE(barsOfU1(), "221"s);
        driver.click("stepBackButton");
        QCOMPARE(barsOfU1(), "222"s);
    }

    void twoVersionsAreWrittenAndCompared() {
        Driver driver(sample("clickstream"));
        const Scratch scratch;
        auto* runs = driver.window.findChild<RunCommands*>();
        runs->writeRunFolder(QString::fromStdString(scratch.path("v1")));
        driver.settle();
        driver.type("delay", "1m");
        runs->writeRunFolder(QString::fromStdString(scratch.path("v2")));
        driver.settle();
        driver.press(Qt::Key_D, Qt::ControlModifier);
        driver.click("diffRun");
        QCOMPARE(driver.textOf("diffVerdict"), "The figures differ"s);
        VERIFY_CONTAINS(driver.textOf("diffSummary"), "delay: 20s → 1m");
        QCOMPARE(driver.cellsOf("diffWindows", {0, 2, 4, 5}), "changed 2026-06-02T09:00:00Z 4 5"s);
        driver.type("diffB", QString::fromStdString(scratch.path("absent.csv")));
        VERIFY_CONTAINS(driver.textOf("diffVerdict"), "absent.csv");
    }
};

REGISTER_TEST(ReviewPagesTest)
#include "review_pages_test.moc"
