#include "ui/shell/menus.h"

#include "ui/panels/stop_strip.h"
#include "ui/shell/main_window.h"
#include "ui/state/samples.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/widgets.h"

#include <QGridLayout>
#include <QMenu>
#include <QPushButton>
#include <QScrollArea>

#include <tuple>

namespace tideline::ui {
namespace {

QPushButton* makeTile(const Scenario& scenario, int number) {
    auto* tile = new QPushButton;
    tile->setAutoDefault(false);
    tile->setAccessibleName(qs(scenario.title));
    auto* column = new QVBoxLayout(tile);
    for (QLabel* label : {makeParagraph(QString::number(number) + ". " + qs(scenario.title), "accent"),
                          makeParagraph(qs(scenario.description), "muted")}) {
        label->setAttribute(Qt::WA_TransparentForMouseEvents);
        column->addWidget(label);
    }
    column->addStretch();
    tile->setMinimumHeight(7 * tile->fontMetrics().height() + 8);
    return tile;
}

} // namespace

void showLessonGallery(MainWindow& window) {
    auto* tiles = new QWidget;
    tiles->setObjectName("gallery");
    auto* grid = new QGridLayout(tiles);
    constexpr int across = 4;
    for (const Scenario& lesson : lessons()) {
        const int index = grid->count();
        QPushButton* tile = makeTile(lesson, index + 1);
        tile->setObjectName(QString("lesson%1").arg(index + 1));
        grid->addWidget(tile, index / across, index % across);
        QObject::connect(tile, &QPushButton::clicked, tiles, [&window, &lesson, tiles] {
            tiles->window()->close();
            if (window.files().confirmLeaving())
                window.workspace().document.open({lesson});
        });
    }
    openSheet(window, tr("Lessons"), makeScroller(tiles), QSize(78, 38) * tiles->fontMetrics().height());
}

QWidget* addLessonCommands(QMenu& menu, MainWindow& window) {
    LessonController& lesson = window.lesson();
    menu.addAction(tr("&All lessons…"), Qt::CTRL | Qt::Key_L, &window, [&window] { showLessonGallery(window); });
    menu.addSeparator();
    QAction* next = menu.addAction(tr("&Next stop"), Qt::Key_PageDown, &lesson, &LessonController::next);
    QAction* previous = menu.addAction(tr("&Previous stop"), Qt::Key_PageUp, &lesson, &LessonController::previous);
    menu.addSeparator();
    QAction* write = menu.addAction(tr("&Write the lesson"));
    write->setCheckable(true);
    write->setShortcut(Qt::CTRL | Qt::SHIFT | Qt::Key_M);
    QAction* add = menu.addAction(tr("Add a &stop here"));
    add->setShortcut(Qt::CTRL | Qt::Key_M);
    QAction* keep = menu.addAction(tr("&Keep what is shown for this stop"), &window, [&window, &lesson] {
        Stop stop = lesson.stopHere(window.page());
        std::tie(stop.predict, stop.choices, stop.answer, stop.caption) =
            std::tie(lesson.stop().predict, lesson.stop().choices, lesson.stop().answer, lesson.stop().caption);
        lesson.replaceCurrent(stop);
    });
    keep->setObjectName("keepForStop");
    QAction* keepForAll = menu.addAction(tr("Keep the changed settings for &every stop of this pipeline"), &lesson,
                                         &LessonController::keepForAllStops);
    keepForAll->setObjectName("keepForAllStops");
    QObject::connect(&lesson, &LessonController::finished, &window, [&window, &lesson] {
        if (const Scenario* following = lesson.following(); !following)
            showLessonGallery(window);
        else if (window.files().confirmLeaving())
            window.workspace().document.open({*following});
    });
    QAction* remove = menu.addAction(tr("&Remove this stop"), &lesson, &LessonController::removeCurrent);
    keep->setIconText(tr("Keep what is shown"));
    remove->setIconText(tr("Remove"));
    auto* strip = new StopStrip(lesson, {add, keep, remove});
    strip->hide();
    QObject::connect(write, &QAction::toggled, strip, &QWidget::setVisible);
    QObject::connect(write, &QAction::toggled, &lesson, &LessonController::setWriting);
    QObject::connect(add, &QAction::triggered, strip, [=, &window, &lesson] {
        lesson.add(lesson.stopHere(window.page()));
        write->setChecked(true);
        strip->setFocus();
    });
    const auto enable = [=, &lesson, &window] {
        add->setEnabled(window.workspace().snapshot() != nullptr);
        for (QAction* action : {next, previous, keep, keepForAll, remove})
            action->setEnabled(!lesson.stops().empty());
    };
    QObject::connect(&lesson, &LessonController::changed, &menu, enable);
    enable();
    return strip;
}

} // namespace tideline::ui
