#include "tests/ui/driver.h"
#include "ui/dialogs/match_dialog.h"
#include "ui/dialogs/two_reports_dialog.h"

#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QProgressBar>
#include <QPushButton>
#include <QTimer>
#include <fmt/format.h>

using namespace tideline;
using namespace tideline::test;
using namespace tideline::ui;

namespace {

/// Two weeks of orders, of which one a day is sent twice. Sales counts that retry, and finance does not.
struct TwoTeams {
    TwoTeams() {
        std::string orders = "order_id,placed_at,received_at,amount\n";
        std::string ofSales = "day,revenue\n";
        std::string ofFinance = ofSales;
        for (int day = 10; day < 24; ++day) {
            const auto order = [day](const char* id, int hour, int minute, int amount) {
                return fmt::format("{0}{1},2026-06-{1}T{2}:00:00Z,2026-06-{1}T{2}:0{3}:00Z,{4}.25\n", id, day, hour,
                                   minute, amount);
            };
            orders += order("b", 10, 1, day) + order("b", 10, 2, day) + order("a", 12, 1, 37 * day);
            ofSales += fmt::format("2026-06-{},{}.75\n", day, 39 * day);
            ofFinance += fmt::format("2026-06-{},{}.50\n", day, 38 * day);
        }
        log = scratch.write("orders.csv", orders);
        finance = scratch.write("finance.csv", ofFinance);
        sales = scratch.write("sales.csv", ofSales);
    }

    Scratch scratch;
    std::string log;
    std::string finance;
    std::string sales;
};

/// Types into the file dialog that `open` brings up.
void withFileNames(const std::string& names, const std::function<void()>& open) {
    QTimer typist;
    QObject::connect(&typist, &QTimer::timeout, [&names] {
        if (auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget())) {
            dialog->findChild<QLineEdit*>("fileNameEdit")->setText(names.c_str());
            static_cast<QDialog*>(dialog)->accept();
        }
    });
    typist.start(5);
    open();
}

MatchDialog& chooseExports(Driver& driver, const std::string& names) {
    withFileNames(names, [&driver] { driver.window.findChild<QAction*>("twoReports")->trigger(); });
    return *driver.find<MatchDialog>();
}

} // namespace

class TwoReportsTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void theSplitIsShownCopiedAndSaved() {
        const TwoTeams teams;
        Driver driver(overFiles({teams.log}));
        MatchDialog& dialog = chooseExports(driver, fmt::format("\"{}\" \"{}\"", teams.finance, teams.sales));
        driver.find<QPushButton>("splitDifference")->click();
        QVERIFY(dialog.busy() && dialog.findChild<QProgressBar*>()->isVisible());
        QTRY_VERIFY_WITH_TIMEOUT(dialog.findChild<TwoReportsDialog*>(), 60'000);
        QVERIFY(std::ranges::any_of(dialog.findChildren<QLabel*>(), [](const QLabel* label) {
            return label->text().contains("Repeats: from dedupe");
        }));
        const std::string rows = driver.cellsOf("split", {2, 3, 4});
        QVERIFY2(rows.starts_with("874.50 +23.25 897.75|") && rows.ends_with("|380.50 +10.25 390.75"), rows.c_str());

        driver.click("copySplit");
        const std::string copied = QGuiApplication::clipboard()->text().toStdString();
        VERIFY_CONTAINS(copied, "First report\nThe replay gives all 14 rows of finance.csv");
        VERIFY_CONTAINS(copied, "+10.25");
        for (const char* name : {"split.txt", "split.json"})
            withFileNames(teams.scratch.path(name), [&driver] { driver.click("saveSplit"); });
        QCOMPARE(readFile(teams.scratch.path("split.txt")), copied);
        VERIFY_CONTAINS(readFile(teams.scratch.path("split.json")), "\"repeats\": \"23.25\"");
        QVERIFY(!driver.workspace.document.canUndo());
    }

    void itNeedsTwoExports() {
        const TwoTeams teams;
        Driver driver(overFiles({teams.log}));
        chooseExports(driver, teams.finance);
        QVERIFY(!driver.find<QPushButton>("splitDifference")->isEnabled());
    }

    void cancellingEndsTheSearch() {
        const TwoTeams teams;
        Driver driver(overFiles({teams.log}));
        MatchDialog& dialog = chooseExports(driver, fmt::format("\"{}\" \"{}\"", teams.finance, teams.sales));
        driver.find<QPushButton>("splitDifference")->click();
        QVERIFY(dialog.busy());
        dialog.findChild<QPushButton*>("cancel")->click();
        QVERIFY(!dialog.busy());
        QTRY_VERIFY(!driver.window.findChild<MatchDialog*>());
        QVERIFY(!driver.window.findChild<TwoReportsDialog*>());
    }
};

REGISTER_TEST(TwoReportsTest)
#include "two_reports_test.moc"
