#include "tests/ui/driver.h"
#include "ui/dialogs/simulate_dialog.h"
#include "ui/shell/header_bar.h"
#include "ui/state/samples.h"
#include "ui/widgets/theme.h"

#include <QAccessible>
#include <QLabel>
#include <QMenuBar>
#include <QPushButton>
#include <QRegularExpression>
#include <QScrollArea>
#include <QScrollBar>
#include <QSignalSpy>
#include <QTabBar>
#include <QTextDocumentFragment>

using namespace tideline;
using namespace tideline::test;
using namespace tideline::ui;

namespace {

bool takesTab(const QWidget& widget) {
    return widget.isVisible() && widget.isEnabled() && (widget.focusPolicy() & Qt::TabFocus) != 0 &&
           !widget.focusProxy();
}

QString describe(const QWidget& widget) {
    return QString("%1 '%2' in '%3'")
        .arg(widget.metaObject()->className(), widget.objectName(), widget.parentWidget()->objectName());
}

/// What a screen reader would call it.
QString spokenName(QWidget& widget) {
    const QAccessibleInterface* accessible = QAccessible::queryAccessibleInterface(&widget);
    // A list of choices is read out by its current one, which does not say what is being chosen.
    return widget.inherits("QComboBox") || !accessible ? widget.accessibleName() : accessible->text(QAccessible::Name);
}

/// Where it stands within the part that it shares with `other`, which is what the eye follows.
QRect branchOf(const QWidget* widget, const QWidget* other) {
    while (!widget->parentWidget()->isAncestorOf(other))
        widget = widget->parentWidget();
    return widget->geometry();
}

/// Presses Tab all the way round, and lists what a keyboard's or a screen reader's user would stumble over.
QString faultsOfTabbing(QWidget& window) {
    QStringList faults;
    QWidgetList visited;
    for (QTest::keyClick(window.focusWidget(), Qt::Key_Tab); !visited.contains(window.focusWidget());
         QTest::keyClick(window.focusWidget(), Qt::Key_Tab))
        visited.append(window.focusWidget());
    for (QWidget* widget : window.findChildren<QWidget*>()) {
        if (widget->window() == &window && takesTab(*widget) && !visited.contains(widget))
            faults.append("never reached: " + describe(*widget));
    }
    int turnsBack = 0;
    for (qsizetype i = 0; i < visited.size(); ++i) {
        QWidget* widget = visited[i];
        const QString name = spokenName(*widget);
        if (name.isEmpty() || name == widget->objectName())
            faults.append("no name: " + describe(*widget));
        const QWidget* next = visited[(i + 1) % visited.size()];
        if (widget->isAncestorOf(next) || next->isAncestorOf(widget))
            continue;
        const QRect from = branchOf(widget, next);
        const QRect to = branchOf(next, widget);
        // Once, from the last control to the first.
        if (to.left() < from.right() && to.top() < from.bottom() && ++turnsBack > 1)
            faults.append("goes back: " + describe(*widget) + " to " + describe(*next));
    }
    return visited.size() < 5 ? "too few controls" : faults.join("; ");
}

std::string wordsOf(const QLabel& label) {
    return QTextDocumentFragment::fromHtml(label.text()).toPlainText().simplified().toStdString();
}

QMap<const QWidget*, QString> sizesIn(const QWidget& window) {
    QMap<const QWidget*, QString> sizes;
    for (const QWidget* widget : window.findChildren<QWidget*>()) {
        if (widget->isVisible() && !widget->objectName().isEmpty())
            sizes[widget] = describe(*widget) + QString(" %1 pt, at most %2x%3")
                                                    .arg(widget->font().pointSizeF(), 0, 'f', 1)
                                                    .arg(widget->maximumWidth())
                                                    .arg(widget->maximumHeight());
    }
    return sizes;
}

} // namespace

class PresentingTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void everyPageHasNamedControlsInReadingOrder() {
        Driver app(sample("session-merge"));
        app.press(Qt::Key_E);
        QTabBar* pages = app.window.header().pageTabs();
        QStringList faults;
        for (int page = 0; page < pages->count(); ++page) {
            pages->setCurrentIndex(page);
            app.settle();
            if (const QString found = faultsOfTabbing(app.window); !found.isEmpty())
                faults.append(pages->tabText(page) + ": " + found);
        }
        for (const QString& fault : faults)
            qWarning().noquote() << fault;
        QVERIFY(faults.isEmpty());
    }

    void soHasTheSimulateDialog() {
        Driver app(sample("session-merge"));
        auto* dialog = new SimulateDialog(
            app.window.workspace().document, [] { return true; }, &app.window);
        dialog->open();
        app.find("offline")->setProperty("checked", true);
        QVERIFY(QTest::qWaitForWindowActive(dialog));
        QCOMPARE(faultsOfTabbing(*dialog), QString());
    }

    void theStageHasLargeTypeAndNoControlsAndEscapePutsAllBack() {
        Driver app(sample("session-merge"));
        const QMap<const QWidget*, QString> before = sizesIn(app.window);
        const double points = app.find("lanes")->font().pointSizeF();
        app.press(Qt::Key_F11);
        QVERIFY(app.window.isFullScreen() && typeScale() > 1);
        QCOMPARE(app.find("lanes")->font().pointSizeF(), points * typeScale());
        QCOMPARE(app.window.menuBar()->height(), 0);
        for (const QAbstractButton* button : app.window.centralWidget()->findChildren<QAbstractButton*>())
            QVERIFY2(!button->isVisible() || button->objectName().endsWith("Word"), qPrintable(describe(*button)));
        VERIFY_CONTAINS(wordsOf(*app.find<QLabel>("stageFigure")), "5 → 4");

        app.press(Qt::Key_Escape);
        QVERIFY(!app.window.isFullScreen() && app.find("playButton")->isVisible());
        app.window.resize(1366, 740); // no window manager gives the size back here
        app.settle();
        const QMap<const QWidget*, QString> after = sizesIn(app.window);
        for (const auto& [widget, size] : before.asKeyValueRange())
            QCOMPARE(after.value(widget, size), size);
    }

    void aQuestionShowsItsEventAsAGhostAndHidesTheAnswer() {
        Driver app(sample("lesson-04-counts-twice"));
        app.press(Qt::Key_F11);
        app.press(Qt::Key_PageDown);
        QCOMPARE(app.textOf("stageHeadline"), app.window.lesson().stop().predict);
        QVERIFY(app.workspace.coming == std::vector{Row{13}});
        VERIFY_CONTAINS(wordsOf(*app.find<QLabel>("stageFigure")), "2 → ?");
        app.click("choice1");
        QVERIFY(app.workspace.coming.empty());
        VERIFY_CONTAINS(app.textOf("stageHeadline"), "✓ Right");
        const std::string figure = wordsOf(*app.find<QLabel>("stageFigure"));
        VERIFY_CONTAINS(figure, "2 → 4 wrong: it should be 3");
        VERIFY_CONTAINS(figure, "10:25–10:45 1 left behind");
    }

    void everyStopOfEveryLessonFitsTheStage() {
        Driver app(lessons().front());
        app.press(Qt::Key_F11);
        for (const Scenario& lesson : lessons()) {
            for (const Stop& stop : lesson.stops) {
                if (!stop.predict.empty())
                    app.press(Qt::Key_PageDown);
                QCOMPARE(app.textOf("stageHeadline") + app.textOf("stageCaption"), stop.caption);
                const QSize needed = app.find("stage")->minimumSizeHint() / typeScale();
                QVERIFY2(needed.width() <= 850 && needed.height() <= 480, stop.caption.c_str());
                app.press(Qt::Key_PageDown);
            }
        }
        QVERIFY(app.find("gallery")->isVisible());
    }

    void aComparisonShowsEachOptionsFigure() {
        Driver app(sample("lesson-06-clickstream"));
        app.press(Qt::Key_F11);
        app.window.lesson().goTo(2);
        const auto shown = [&app] {
            std::string all;
            for (const QLabel* figure : app.window.findChildren<QLabel*>("stageFigure"))
                all += figure->isVisible() ? wordsOf(*figure) + "|" : "";
            return all;
        };
        QTRY_COMPARE(shown(), "Events published 4 09:01:05 + publish 4|Events published 0 → 5 09:01:51 + publish 5|"
                              "Events published 5 09:01:05 + publish 4 09:01:44 ± restate 5|"s);
    }

    void theStartPageLeadsToEachJob() {
        for (const auto& [link, page] : {std::pair("Start the first lesson", Page::Replay),
                                         {"Try it: yesterday", Page::Explain},
                                         {"Try it: how long", Page::Tune}}) {
            Driver app;
            QTRY_VERIFY(app.find<LanesView>()->lanes().size() == 2);
            for (QPushButton* button : app.find("startPage")->findChildren<QPushButton*>()) {
                if (button->text().startsWith(link))
                    button->click();
            }
            app.settle();
            QVERIFY(app.window.page() == page && app.window.header().pageTabs()->isVisible());
            QTRY_VERIFY(!app.window.findChild<QWidget*>("startPage"));
        }
    }

    void theStartPageComesBackAndLosesNoEdit() {
        Driver app(withoutStops("lesson-02-sessions-merge"));
        app.type("grace", "45m");
        const auto follow = [&app](const char* link) {
            app.window.findChild<QAction*>("showStartPage")->trigger();
            QVERIFY(app.find("startPage")->isVisible() && !app.window.header().pageTabs()->isVisible());
            for (QPushButton* button : app.find("startPage")->findChildren<QPushButton*>()) {
                if (button->text().startsWith(link))
                    button->click();
            }
        };
        app.answerWith(QMessageBox::Cancel);
        follow("Start the first lesson");
        QCOMPARE(app.questionsAsked, 1);
        const QSignalSpy pageChanges(&app.workspace, &Workspace::pageWanted);
        follow("Back to");
        QVERIFY(pageChanges.isEmpty());
        QTRY_VERIFY(!app.window.findChild<QWidget*>("startPage"));
        QVERIFY(app.find<LanesView>()->isVisible() && app.workspace.document.modified());
    }

    void everyPageFitsASmallWindow() {
        Driver app(sample("lesson-02-sessions-merge"));
        app.window.resize(1000, 620);
        for (const Qt::Key key : {Qt::Key_1, Qt::Key_2, Qt::Key_3, Qt::Key_4}) {
            app.press(key, Qt::ControlModifier);
            QCOMPARE(app.window.size(), QSize(1000, 620));
            for (const QScrollArea* area : app.window.findChildren<QScrollArea*>())
                QVERIFY2(!area->horizontalScrollBar()->isVisible(), qPrintable(QKeySequence(key).toString()));
        }
    }

    void aWindowThatTheJobCorrectedShowsItsNewValue() {
        Driver app(sample("lesson-07-offline-phones"));
        app.window.lesson().goTo(3);
        app.settle();
        QStringList bars;
        for (const Bar& bar : app.laneOf("hiker").bars)
            bars.append(bar.state.missed > 0 ? "missed" : bar.value);
        bars.sort();
        QCOMPARE(bars.join(' '), "1,100 200 300 700 800 missed missed");
    }

    void aClickerLeadsThroughStopsOrElseThroughEvents() {
        Scenario scenario = sample("session-merge");
        scenario.stops.clear();
        Driver app(scenario);
        app.press(Qt::Key_F5, Qt::ShiftModifier);
        QCOMPARE(app.rows(), 14U);
        app.press(Qt::Key_PageUp);
        QCOMPARE(app.rows(), 13U);
        app.press(Qt::Key_PageDown);
        QCOMPARE(app.rows(), 14U);

        scenario.stops = {{.at = "#3", .caption = "One"}, {.at = "#12", .caption = "Two"}};
        app.workspace.document.open({scenario});
        app.settle();
        app.press(Qt::Key_PageDown);
        QCOMPARE(app.rows(), 12U);
        QCOMPARE(app.textOf("stageHeadline"), "Two"s);
        app.press(Qt::Key_PageUp);
        QCOMPARE(app.rows(), 3U);
    }

    void theSheetListsEveryKeyAndNoKeyHasTwoMeanings() {
        Driver app(sample("session-merge"));
        app.press(Qt::Key_F1);
        QStringList listed;
        for (const QLabel* label : app.find("shortcuts")->findChildren<QLabel*>())
            listed.append(label->text());
        QSet<QKeySequence> keys;
        for (const QAction* action : app.window.findChildren<QAction*>()) {
            const QString first = action->shortcut().toString(QKeySequence::NativeText);
            QVERIFY2(first.isEmpty() || listed.contains(first), qPrintable(action->text()));
            for (const QKeySequence& key : action->shortcuts()) {
                QVERIFY2(!keys.contains(key), qPrintable(key.toString()));
                keys.insert(key);
            }
        }
        QVERIFY(keys.size() > 30);
    }
};

REGISTER_TEST(PresentingTest)
#include "presenting_test.moc"
