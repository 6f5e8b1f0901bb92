#include "core/base/parallel/parallel.h"
#include "core/base/text.h"
#include "core/store/scenario_file.h"
#include "tests/support/tickets.h"
#include "tests/ui/driver.h"
#include "ui/charts/waterfall.h"
#include "ui/dialogs/match_dialog.h"
#include "ui/pages/explain_page.h"
#include "ui/panels/evidence_panel.h"
#include "ui/state/samples.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QScopeGuard>
#include <QScrollBar>
#include <QTabBar>
#include <QTableView>

using namespace tideline;
using namespace tideline::test;
using namespace tideline::ui;

namespace {

std::string stepsOf(const Driver& driver) {
    QStringList amounts;
    for (const WaterfallStep& step : driver.find<Waterfall>()->steps())
        amounts.append(step.amount.c_str());
    return amounts.join(' ').toStdString();
}

} // namespace

class ExplainPageTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    /// The steps of docs/guides/complaint.md.
    void theSampleComplaintIsSolved() {
        Driver driver(sample("revenue-complaint"));
        driver.press(Qt::Key_2, Qt::ControlModifier);
        driver.type("saw", "55,986.16");
        QCOMPARE(stepsOf(driver), "55,986.16 +3,978.96 59,965.12"s);
        VERIFY_CONTAINS(driver.textOf("story"), "on Tuesday 2 June between 00:07 and 10:30");
        VERIFY_CONTAINS(driver.textOf("advice"), "Use 61,565.23.");
        driver.click("askOther");
        driver.type("to", "settled");
        QCOMPARE(stepsOf(driver), "55,986.16 +3,978.96 +1,768.66 -168.55 61,565.23"s);
        driver.click("showEvents");
        VERIFY_CONTAINS(driver.textOf("causeMeaning"), "6 repeated ids, worth 168.55");
        driver.choose("groupBy", "By region");
        driver.settle();
        QCOMPARE(driver.cellsOf("eventGroups", {0, 1, 2}), "asia 115 3,978.96"s);

        auto* waterfall = driver.find<Waterfall>();
        QTest::mouseClick(waterfall, Qt::LeftButton, {}, waterfall->rowOf(2).center().toPoint());
        driver.settle();
        QCOMPARE(driver.cellsOf("causeEvents", {1}).substr(0, 13), "p10584|p10316"s);
        auto* events = driver.find<QTableView>("causeEvents");
        events->setCurrentIndex(events->model()->index(0, 0));
        QTest::keyClick(events, Qt::Key_Return);
        QCOMPARE(driver.find<QTabBar>("pages")->currentIndex(), 0);
        VERIFY_CONTAINS(driver.caption(), "p10584");
    }

    void aLongLogShowsItsAmountsBeforeItsEvidence() {
        Driver driver(sample("revenue-complaint"));
        driver.press(Qt::Key_2, Qt::ControlModifier);
        driver.type("saw", "55,986.16");
        driver.click("askOther");
        shrinkTasks(1'000'000); // so that it counts as long
        const QScopeGuard restore([] { shrinkTasks(1); });
        std::string steps;
        std::string headline;
        connect(&driver.find<ExplainPage>()->controller(), &ExplainController::amountsFound, this, [&] {
            steps = stepsOf(driver);
            headline = driver.textOf("headline");
            VERIFY_CONTAINS(driver.textOf("story"), "Looking for the events");
            QVERIFY(!driver.find("writeReply")->isEnabled() && !driver.find("showEvents")->isVisible());
        });
        driver.type("to", "settled");
        QCOMPARE(steps, "55,986.16 +3,978.96 +1,768.66 -168.55 61,565.23"s);
        QCOMPARE(stepsOf(driver), steps);
        QCOMPARE(driver.textOf("headline"), headline);
        QVERIFY(driver.find("writeReply")->isEnabled() && driver.find("showEvents")->isVisible());
    }

    void itOpensOnTheBiggestChange() {
        Driver driver(sample("revenue-complaint"));
        driver.press(Qt::Key_2, Qt::ControlModifier);
        VERIFY_CONTAINS(driver.textOf("headline"), " rose from 55,986.16 to 59,965.12.");
        VERIFY_CONTAINS(driver.textOf("verdict"), "not checked against production");
        QVERIFY(!driver.cellsOf("changes", {0}).empty());
        const Scratch scratch;
        driver.find<EvidencePanel>()->exportEvents(scratch.path("e.csv").c_str());
        driver.settle();
        QVERIFY(readRows(scratch.path("e.csv")).front().contains("region"));
        driver.click("showEvents");
        driver.click("copyEvents");
        QVERIFY(QApplication::clipboard()->text().startsWith("Line\t"));
    }

    void aBareLogAndANumberLeadToAReply() {
        Driver driver(faultFiles({"amended-orders.csv.gz"}));
        driver.press(Qt::Key_2, Qt::ControlModifier);
        driver.type("saw", "48,210");
        VERIFY_CONTAINS(driver.textOf("verdict"), "it is the replay that is in doubt");
        VERIFY_CONTAINS(driver.cellsOf("changes", {0, 1}), "DE · Tue 15 Dec 48,210.37");
        QTest::mouseClick(driver.find<QTableView>("changes")->viewport(), Qt::LeftButton, {}, {20, 8});
        driver.settle();
        QCOMPARE(stepsOf(driver), "48,210.37 +3,207.51 -488.56 +100.80 51,030.12"s);
        driver.click("writeReply");
        driver.find<QLineEdit>("replyTitle")->setText("Tuesday's revenue");
        driver.find<QPlainTextEdit>("sentence1")->setPlainText("It went up.");
        driver.find<QLineEdit>("cause deleted")->setText("were refunded");
        driver.click("copyReply");
        // One number cannot outweigh the search that found its settings.
        for (const char* part :
             {"gives €51,030.12.", "could be a coincidence", "\nIt went up.\n", "12 orders were refunded"})
            VERIFY_CONTAINS(QApplication::clipboard()->text().toStdString(), part);
        const Scratch scratch;
        driver.find<QLineEdit>("exportFile")->setText(scratch.path("reply.pdf").c_str());
        driver.click("export");
        QTRY_VERIFY_WITH_TIMEOUT(driver.workspace.document.scenario().complaint.title == "Tuesday's revenue", 60'000);
        QVERIFY(readFile(scratch.path("reply.pdf")).starts_with("%PDF"));
        QCOMPARE(driver.textOf("headline"), "It went up."s);
        driver.workspace.document.save(scratch.path("t.tideline.json").c_str());
        Driver reopened(loadScenario(scratch.path("t.tideline.json")));
        QCOMPARE(reopened.textOf("headline"), "It went up."s);
        VERIFY_CONTAINS(reopened.textOf("story"), "12 orders were refunded");
    }

    void aLogWithItsExportsIsFittedAndKeepsUpWithTheSettings() {
        const Scratch scratch;
        const Ticket ticket(3, scratch, Ticket::Flaw::OneRowAltered);
        Driver driver(samples().front());
        QStringList paths{ticket.log.c_str()};
        for (const PublishedFile& file : ticket.exports)
            paths.prepend(file.path.c_str());
        driver.window.files().openPaths(paths);
        driver.settle();
        driver.click("findSettings");
        QTRY_VERIFY_WITH_TIMEOUT(!driver.workspace.document.scenario().published.empty(), 60'000);
        driver.settle();
        VERIFY_CONTAINS(driver.textOf("verdict"), "does not match production: 1 of the");
        driver.choose("measure", "1 row that the replay does not give");
        driver.settle();
        VERIFY_CONTAINS(driver.textOf("story"), "more than the ");
        VERIFY_CONTAINS(driver.textOf("advice"), "We cannot say yet");
        QVERIFY(!driver.cellsOf("causeEvents", {0}).empty());
        driver.click("editMatchSettings");
        driver.type("select", "channel=web");
        QVERIFY(!contains(driver.textOf("verdict"), ": 1 of the"));
        VERIFY_CONTAINS(driver.textOf("matchSettings"), "only where channel=web");
        driver.workspace.document.save(scratch.path("t.tideline.json").c_str());
        QCOMPARE(loadScenario(scratch.path("t.tideline.json")).published.size(), ticket.exports.size());
    }

    void theListHasTheExportsOwnChanges() {
        const Scratch scratch;
        const std::string shop = "The shop with a name that is far too long for any list";
        Scenario scenario =
            overFiles({scratch.write("log.csv", "id,shop,time,arrived,amount\na," + shop +
                                                    ",2026-06-10 10:00,2026-06-10 10:00,512.34\nb," + shop +
                                                    ",2026-06-11 08:00,2026-06-11 08:00,731.19\nc," + shop +
                                                    ",2026-06-10 22:00,2026-06-11 12:00,20.07\nd," + shop +
                                                    ",2026-06-11 20:00,2026-06-11 20:00,845.66\n")},
                      {{"event-time", "time"},
                       {"arrival-time", "arrived"},
                       {"key", "shop"},
                       {"window", "calendar:day"},
                       {"emit", "running"},
                       {"policy", "restate"},
                       {"grace", "2d"},
                       {"figure", "revenue=sum(amount)"},
                       {"figure", "orders=count"}});
        const auto exported = [&](const char* name, const char* first, const char* second) {
            return scratch.write(name, "day,shop,Revenue,Orders,Target\n2026-06-10," + shop + first + "\n2026-06-11," +
                                           shop + second + "\n");
        };
        scenario.published = {{exported("a.csv", ",512.34,1,900", ",731.19,1,800"), "2026-06-11 09:00"},
                              {exported("b.csv", ",682.41,2,950", ",1576.85,2,800"), "2026-06-12 09:00"}};
        Driver driver(scenario);
        // The day that was still running comes last, though it changed most.
        QCOMPARE(driver.cellsOf("changes", {1, 2}), "512.34 682.41|731.19 1,576.85"s);
        QCOMPARE(stepsOf(driver), "512.34 +20.07 +150.00 682.41"s);
        VERIFY_CONTAINS(driver.textOf("story"), "an entry by hand");
        QCOMPARE(driver.find<QTableView>("changes")->horizontalScrollBar()->maximum(), 0);
        driver.choose("measure", "Orders");
        driver.settle();
        QCOMPARE(stepsOf(driver), "1 +1 2"s);
        driver.choose("measure", "Target");
        driver.settle();
        VERIFY_CONTAINS(driver.textOf("headline"), "rose from 900 to 950");
        QCOMPARE(stepsOf(driver), "900 +50 950"s);
    }

    void theFormStaysOpenAndLettersEditNothing() {
        Driver driver(sample("revenue-complaint"));
        driver.press(Qt::Key_2, Qt::ControlModifier);
        driver.click("askOther");
        auto* changes = driver.find<QTableView>("changes");
        QTest::mouseClick(changes->viewport(), Qt::LeftButton, {}, {20, 8});
        driver.settle();
        QVERIFY(driver.find("from")->isVisible());
        changes->setFocus();
        driver.press(Qt::Key_E);
        driver.press(Qt::Key_A);
        QVERIFY(driver.window.page() == Page::Explain && driver.workspace.document.scenario().source.edits.empty());
        driver.click("askOther");
        QVERIFY(!driver.find("from")->isVisible());
        QCOMPARE(stepsOf(driver), "55,986.16 +3,978.96 59,965.12"s);
    }

    void aColumnThatOnlyOneExportHasCanBeIgnored() {
        const Scratch scratch;
        Scenario scenario = overFiles(
            {scratch.write("log.csv", "time,amount\n2026-06-10 10:00,5\n2026-06-11 10:00,7\n2026-06-12 10:00,9\n")},
            {{"window", "calendar:day"}, {"figure", "revenue=sum(amount)"}});
        scenario.published = {{scratch.write("a.csv", "day,revenue\n2026-06-10,5\n")},
                              {scratch.write("b.csv", "day,revenue,Target\n2026-06-10,5,6\n2026-06-11,7,8\n")}};
        scenario.complaint.columns = {"revenue=target"};
        Driver driver(scenario);
        const auto openExports = [&driver] {
            driver.click("addExport");
            QTRY_VERIFY(!driver.find<MatchDialog>()->busy());
        };
        VERIFY_CONTAINS(driver.textOf("verdict"), "does not match production");
        openExports();
        QCOMPARE(driver.find<QComboBox>("roleOf Target")->currentText(), "The figure revenue");
        driver.choose("roleOf Target", "Ignore it");
        driver.click("keepSettings");
        VERIFY_CONTAINS(driver.textOf("verdict"), "The replay gives all 3 rows");
        QCOMPARE(driver.workspace.document.scenario().complaint.columns, std::vector{"ignore=Target"s});

        scenario = driver.workspace.document.scenario();
        scenario.complaint.columns = {"ignore=Goal"};
        driver.workspace.document.editScenario(scenario);
        driver.settle();
        VERIFY_CONTAINS(driver.textOf("verdict"), "“Columns of the exports”: the exports have no column 'Goal'");
    }

    void aChosenDayStaysThatDayInAnotherZone() {
        Driver driver(sample("revenue-complaint"));
        driver.choose("shownPeriod", "1 Jun");
        driver.settle();
        Document& document = driver.workspace.document;
        PipelineSettings pipeline = document.pipeline();
        pipeline.reportZone = Zone("Asia/Tokyo");
        document.edit(document.scenario().source, pipeline);
        driver.settle();
        QCOMPARE(isoTime(document.comparison()->selection.period.start), "2026-05-31T15:00:00Z"s);
        QCOMPARE(driver.find<QComboBox>("shownPeriod")->currentText(), "1 Jun");
    }

    void itFollowsThePlayheadAndShowsASessionsHistory() {
        Driver driver(samples().front());
        driver.press(Qt::Key_2, Qt::ControlModifier);
        driver.click("askOther");
        driver.type("to", "end");
        driver.find<QLineEdit>("from")->clear();
        driver.type("from", " ");
        driver.choose("shownKey", "u1");
        driver.click("stepBackButton");
        QCOMPARE(stepsOf(driver), "2 -1 1"s);
        QCOMPARE(driver.cellsOf("windowHistory", {1, 3}),
                 "u1 10:00–10:20 retracted at 10:50|u1 10:25–10:45 retracted at 10:50|u1 10:00–10:45 flushed"s);
        driver.choose("consumer", "Append");
        driver.settle();
        QCOMPARE(stepsOf(driver), "2 -1 +2 3"s);
        driver.type("from", "soon");
        VERIFY_CONTAINS(driver.textOf("headline"), "is not one certain time");
        QCOMPARE(driver.cellsOf("causeEvents", {0}), ""s);
    }
};

REGISTER_TEST(ExplainPageTest)
#include "explain_page_test.moc"
