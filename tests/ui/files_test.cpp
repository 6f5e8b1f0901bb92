#include "tests/ui/driver.h"
#include "ui/dialogs/import_dialog.h"
#include "ui/dialogs/log_dialog.h"
#include "ui/state/samples.h"

#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QMenu>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QPushButton>

using namespace tideline;
using namespace tideline::test;
using namespace tideline::ui;

namespace {

void drop(Driver& driver, const std::string& path) {
    QMimeData files;
    files.setUrls({QUrl::fromLocalFile(path.c_str())});
    QDragEnterEvent enter({50, 50}, Qt::CopyAction, &files, Qt::LeftButton, {});
    QCoreApplication::sendEvent(&driver.window, &enter);
    QDropEvent release({50, 50}, Qt::CopyAction, &files, Qt::LeftButton, {});
    QCoreApplication::sendEvent(&driver.window, &release);
    QCoreApplication::processEvents();
    driver.settle();
}

bool previewed(const Driver& driver) {
    return QTest::qWaitFor([&] { return !driver.find<ImportDialog>()->busy(); }, 60'000);
}

} // namespace

class FilesTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void aDroppedLogIsPreviewedThenOpenedWithTheUsersChoices() {
        const Scratch scratch;
        Driver driver(samples().front());
        drop(driver,
             scratch.write("shop.csv", "shop;placed_at;received_at;amount\na;02/06/2026 09:00;02/06/2026 09:01;1,50\n"
                                       "b;never;02/06/2026 09:02;1\na;02/06/2026 09:03;02/06/2026 09:03;2,25\n"));
        QVERIFY(previewed(driver));
        VERIFY_CONTAINS(driver.textOf("importProblem"), "“Date order” dmy");
        driver.choose("date-order", "dmy");
        QVERIFY(previewed(driver));
        QCOMPARE(driver.cellsOf("preview", {0, 1}), "2 2026-06-02T09:00:00Z|3 unreadable|4 2026-06-02T09:03:00Z"s);
        QCOMPARE(driver.find<QComboBox>("event-time")->lineEdit()->placeholderText(), "placed_at (guessed)");

        driver.type("key", "shop");
        auto* figures = driver.find<ImportDialog>()->findChild<QPlainTextEdit*>("figure");
        figures->selectAll();
        QTest::keyClicks(figures, "revenue=sum(amount)");
        QTest::keyClick(figures, Qt::Key_Return, Qt::ControlModifier);
        driver.click("importOpen");
        driver.workspace.playhead.toEnd(Direction::Forward);
        driver.show(View::Figures);
        QCOMPARE(driver.cellsOf("published", {2}), "1.50|2.25"s);
        QCOMPARE(driver.laneOf("a").bars.size(), 2U);
        VERIFY_CONTAINS(driver.textOf("facts"), "1 unreadable row");
        driver.find<LogDialog>()->show();
        QCOMPARE(driver.cellsOf("Unreadable rows", {0, 1}), "3 placed_at 'never' is not a time"s);
        QCOMPARE(driver.cellsOf("Delay by key", {0, 1, 6}), "a 2 1 min"s);
        QVERIFY(driver.window.isWindowModified());
    }

    void theImportDialogAsksWhatARepeatedIdMeans() {
        Driver driver(samples().front());
        drop(driver, projectPath("tests/faults/keep-last.csv"));
        QVERIFY(previewed(driver));
        driver.choose("repeatedId", "A new version: the latest row stands");
        QVERIFY(previewed(driver));
        driver.click("importOpen");
        QVERIFY(driver.workspace.snapshot()->log.hasRecords());
        driver.workspace.playhead.toEnd(Direction::Forward);
        driver.click("stepBackButton");
        VERIFY_CONTAINS(driver.caption(), "s3");
    }

    void aPastedJobBecomesSettings() {
        Driver driver(sample("revenue-complaint"));
        driver.window.findChild<QAction*>("pasteJob")->trigger();
        const QString script = readFile(projectPath("sample_data/hourly-revenue.sql")).c_str();
        driver.find<QPlainTextEdit>("jobScript")->setPlainText(script + " LIMIT 1");
        VERIFY_CONTAINS(driver.textOf("jobProblem"), "LIMIT is not modelled");
        driver.find<QPlainTextEdit>("jobScript")->setPlainText(script);
        VERIFY_CONTAINS(driver.cellsOf("jobSettings", {0, 1, 2}), "delay 5m 11: WATERMARK FOR");
        driver.click("useJob");
        QCOMPARE(driver.workspace.snapshot()->pipeline.engine, Engine::FlinkSql);
    }

    void theDbtPresetAsksForItsScheduleAndLookback() {
        Driver driver(faultFiles({"incremental-model.csv"}));
        driver.window.findChild<QAction*>("dbtPreset")->trigger();
        driver.find<QLineEdit>("modelLookback")->setText("1d");
        driver.find<QPushButton>("usePreset")->click();
        driver.settle();
        QVERIFY(isTaken(driver.workspace.snapshot()->replay.fates[Row{3}]));
        QVERIFY(driver.workspace.snapshot()->pipeline.delay == 24h);
    }

    void aLogThatFailsToOpenLeavesTheDocumentAsItWas() {
        Driver driver(samples().front());
        driver.workspace.document.open({overText("time\n2026-06-04\n2026-06-03\n2026-06-02\n")});
        driver.settle();
        QVERIFY(previewed(driver));
        VERIFY_CONTAINS(driver.textOf("importProblem"), "sorted by something else");
        driver.find<ImportDialog>()->reject();
        QCOMPARE(driver.held(), "4 5 6"s);
    }

    void loadingCanBeCancelled() {
        Driver driver(samples().front());
        driver.workspace.document.open({samples().at(1)});
        QVERIFY(driver.workspace.document.jobs().busy());
        driver.find<QPushButton>("cancelWork")->click();
        QTest::qWait(100); // long enough for a result that should be dropped to come in
        QCOMPARE(driver.textOf("documentTitle"), samples().front().title);
    }

    void itAsksBeforeLosingEdits() {
        Driver driver(samples().front());
        driver.type("delay", "5m");
        driver.answerWith(QMessageBox::Cancel);
        QVERIFY(!driver.window.close());
        driver.answerWith(QMessageBox::Cancel);
        driver.window.files().openSample(1);
        driver.settle();
        QVERIFY(driver.workspace.document.pipeline().delay == 5min);
        driver.answerWith(QMessageBox::Discard);
        driver.window.files().openSample(1);
        driver.settle();
        QCOMPARE(driver.textOf("documentTitle"), samples().at(1).title);
        QVERIFY(driver.window.close());
        QCOMPARE(driver.questionsAsked, 3);
    }

    void aSavedSampleCarriesItsEventsAndIsAmongTheRecentFiles() {
        const Scratch scratch;
        Driver driver(samples().front());
        driver.type("grace", "45m");
        QTimer typist;
        connect(&typist, &QTimer::timeout, [&scratch] {
            if (auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget())) {
                dialog->findChild<QLineEdit*>("fileNameEdit")->setText(scratch.path("mine").c_str());
                static_cast<QDialog*>(dialog)->accept();
            }
        });
        typist.start(5);
        QVERIFY(driver.window.files().save());
        QVERIFY(!driver.window.isWindowModified());
        QCOMPARE(runOf(loadScenario(scratch.path("mine.tideline.json"))).log->size(), 15U);

        driver.window.files().openSample(1);
        driver.settle();
        auto* recent = driver.find<QMenu>("recent");
        Q_EMIT recent->aboutToShow();
        recent->actions().front()->trigger();
        driver.settle();
        QCOMPARE(driver.textOf("grace"), "45m"s);
    }
};

REGISTER_TEST(FilesTest)
#include "files_test.moc"
