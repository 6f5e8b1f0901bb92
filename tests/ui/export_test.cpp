#include "core/base/text.h"
#include "tests/ui/driver.h"
#include "ui/dialogs/report_dialog.h"
#include "ui/export/drawing.h"
#include "ui/widgets/theme.h"

#include <QApplication>
#include <QClipboard>
#include <QImageReader>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QRadioButton>

using namespace tideline;
using namespace tideline::test;
using namespace tideline::ui;

namespace {

/// Gives what the dialog complains of; nothing once it has closed.
std::string exportTo(const Driver& driver, const std::string& path) {
    const QPointer dialog = driver.find<ReportDialog>();
    driver.find<QLineEdit>("exportFile")->setText(path.c_str());
    driver.find<QPushButton>("export")->click();
    if (!QTest::qWaitFor([&] { return !dialog || driver.find<QLabel>("exportProblem")->isVisible(); }, 120'000))
        return "it did not end";
    return dialog ? driver.textOf("exportProblem") : "";
}

/// Of the pixels, the share that is plainly another colour.
double difference(const QImage& a, const QImage& b) {
    int differing = 0;
    for (int y = 0; y < a.height(); ++y) {
        for (int x = 0; x < a.width(); ++x)
            differing += std::abs(qGray(a.pixel(x, y)) - qGray(b.pixel(x, y))) > 70 ? 1 : 0;
    }
    return static_cast<double>(differing) / (a.width() * a.height());
}

} // namespace

class ExportTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void theExplainPagesQuestionIsAnsweredOnLightPaper() {
        const Scratch scratch;
        Driver driver(sample("revenue-complaint"));
        applyTheme(Appearance::Dark);
        const QColor darkCard = theme().card;
        Q_EMIT driver.workspace.pageWanted(Page::Explain, {});
        driver.choose("shownPeriod", "1 Jun");
        driver.type("saw", "55,986.16");
        driver.find<QPushButton>("exportReport")->click();
        QVERIFY(driver.find<QRadioButton>("complaintKind")->isChecked());
        VERIFY_CONTAINS(exportTo(driver, scratch.path("absent/answer")), "Cannot write");
        QCOMPARE(exportTo(driver, scratch.path("answer")), ""s);
        const std::string html = readFile(scratch.path("answer.html"));
        VERIFY_CONTAINS(html, driver.textOf("headline"));
        QVERIFY(!contains(html, darkCard.name().toStdString()));
        QCOMPARE(theme().card, darkCard);
        applyTheme(Appearance::Light);
    }

    void aStretchOfTheReplayBecomesAnAnimation() {
        const Scratch scratch;
        Driver driver(sample("session-merge"));
        const Position playhead = driver.workspace.position();
        driver.window.findChild<QAction*>("exportAnimation")->trigger();
        driver.find<QLineEdit>("animationFrom")->setText("#13");
        driver.find<QLineEdit>("animationTo")->setText("#14");
        QCOMPARE(exportTo(driver, scratch.path("merge.gif")), ""s);
        QImageReader reader(scratch.path("merge.gif").c_str());
        QVERIFY(reader.imageCount() > 5);
        const QImage first = reader.read();
        QImage last;
        while (reader.canRead())
            last = reader.read();
        QVERIFY(difference(first, last) > 0.005);
        QVERIFY(driver.workspace.position() == playhead);
    }

    void aPictureLeavesOutTheControls() {
        Driver driver(sample("lesson-10-session-gap"));
        driver.workspace.document.show({});
        driver.settle();
        QVERIFY(driver.find("findKey")->isVisible());
        const std::string svg = svgOf(record(*driver.find<LanesView>()->parentWidget(), theme().card), "p");
        VERIFY_CONTAINS(svg, "Sessions");
        QVERIFY(!contains(svg, "Find a key") && !contains(svg, "Edit events"));
    }

    void aCopiedViewLooksAsItDoesOnScreen() {
        Driver driver(sample("session-merge"));
        driver.workspace.animator.setEnabled(false);
        driver.workspace.viewport.zoom(0.3, at("2026-06-02T10:20:00Z")); // so that bars must be clipped
        auto* menu = driver.find<QMenu>("copyView");
        Q_EMIT menu->aboutToShow();
        const QList<QAction*> actions = menu->actions();
        (*std::ranges::find(actions, "Sessions", &QAction::text))->trigger();
        QWidget* card = driver.find<LanesView>()->parentWidget();
        const QImage copied = QApplication::clipboard()->image();
        QCOMPARE(copied.size(), 2 * card->size());
        QVERIFY(difference(card->grab().toImage(),
                           copied.scaled(card->size(), Qt::IgnoreAspectRatio, Qt::SmoothTransformation)) < 0.01);
    }
};

REGISTER_TEST(ExportTest)
#include "export_test.moc"
