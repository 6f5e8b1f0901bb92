#include "tests/ui/driver.h"

#include <QAction>
#include <QClipboard>
#include <QComboBox>
#include <QGuiApplication>
#include <QLabel>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTabWidget>

using namespace tideline;
using namespace tideline::test;

class ProductionDialogTest : public QObject {
    Q_OBJECT

    static std::string copied(const Driver& driver) {
        driver.find<QPushButton>("copyExport")->click();
        return QGuiApplication::clipboard()->text().toStdString();
    }

private Q_SLOTS:
    void showsAndCopiesTheSettingsAndTheQuery() {
        const Driver driver(sample("session-merge", {{"policy", "restate"}, {"grace", "1h"}}));
        driver.window.findChild<QAction*>("toProduction")->trigger();
        VERIFY_CONTAINS(driver.cellsOf("engineSettings", {0, 3}), "Late events Cannot: it has no grace");
        VERIFY_CONTAINS(copied(driver), "## What Spark cannot do");

        driver.find<QTabWidget>("productionTabs")->setCurrentIndex(1);
        const auto* query = driver.find<QPlainTextEdit>("settledQuery");
        QTRY_VERIFY(query->toPlainText().contains("read_csv"));
        driver.find<QComboBox>("dialect")->setCurrentText("Spark SQL");
        QTRY_VERIFY(query->toPlainText().contains("USING csv"));
        VERIFY_CONTAINS(copied(driver), "LAG(happened)");
    }

    void saysWhyThereIsNoQuery() {
        const Driver driver(overText("time\n02/Jun/2026:09:00:00 +0200\n"));
        driver.window.findChild<QAction*>("toProduction")->trigger();
        driver.find<QTabWidget>("productionTabs")->setCurrentIndex(1);
        QTRY_VERIFY(driver.find<QLabel>("sqlProblem")->text().contains("ISO 8601"));
        QVERIFY(!driver.find<QPushButton>("copyExport")->isEnabled());
    }
};

REGISTER_TEST(ProductionDialogTest)
#include "production_dialog_test.moc"
