#include "ui/shell/menus.h"

#include "ui/dialogs/log_dialog.h"
#include "ui/pages/replay_page.h"
#include "ui/shell/header_bar.h"
#include "ui/shell/main_window.h"
#include "ui/widgets/theme.h"

#include <QActionGroup>
#include <QMenu>
#include <QSettings>
#include <QTabBar>

namespace tideline::ui {
namespace {

void addAppearanceMenu(QMenu& view, MainWindow& window) {
    Workspace& workspace = window.workspace();
    QMenu* menu = view.addMenu(QObject::tr("&Appearance"));
    auto* group = new QActionGroup(&window);
    const QStringList names{QObject::tr("As the &system"), QObject::tr("&Light"), QObject::tr("&Dark")};
    for (int i = 0; i < names.size(); ++i) {
        QAction* action = group->addAction(menu->addAction(names[i], &window, [&workspace, i] {
            QSettings().setValue("appearance", i);
            applyTheme(static_cast<Appearance>(i));
            if (workspace.snapshot())
                Q_EMIT workspace.document.comparisonChanged(); // the charts and tiles hold colours of their own
        }));
        action->setCheckable(true);
        action->setChecked(i == QSettings().value("appearance").toInt());
    }
    QAction* animate = view.addAction(QObject::tr("A&nimate"), &window, [&workspace](bool on) {
        QSettings().setValue("animate", on);
        workspace.animator.setEnabled(on);
    });
    animate->setCheckable(true);
    animate->setChecked(QSettings().value("animate", true).toBool());
    workspace.animator.setEnabled(animate->isChecked());
}

} // namespace

void addViewCommands(QMenu& view, MainWindow& window, ReplayPage& page) {
    Workspace& workspace = window.workspace();
    HeaderBar& header = window.header();
    Viewport& viewport = workspace.viewport;
    const auto zoomBy = [&workspace, &viewport](double factor) {
        return [&workspace, &viewport, factor] {
            if (!workspace.snapshot())
                return;
            const Instant watermark = workspace.animator.watermark();
            viewport.zoom(factor, viewport.span().contains(watermark)
                                      ? watermark
                                      : viewport.span().start + viewport.span().length() / 2);
        };
    };
    const auto panBy = [&workspace, &viewport](int fifths) {
        return [&workspace, &viewport, fifths] {
            if (workspace.snapshot())
                viewport.pan(viewport.span().length() / 5 * fifths);
        };
    };
    QTabBar* tabs = header.pageTabs();
    for (int i = 0; i < tabs->count(); ++i)
        view.addAction(tabs->tabText(i), Qt::CTRL | static_cast<Qt::Key>(Qt::Key_1 + i), tabs,
                       [tabs, i] { tabs->setCurrentIndex(i); });
    page.offerViews(*view.addMenu(QObject::tr("&Views of the Replay page")));
    view.addSeparator();
    view.addAction(QObject::tr("Zoom &in"), &window, zoomBy(0.6))
        ->setShortcuts({QKeySequence::ZoomIn, QKeySequence(Qt::CTRL | Qt::Key_Equal)});
    view.addAction(QObject::tr("Zoom &out"), QKeySequence::ZoomOut, &window, zoomBy(1 / 0.6));
    view.addAction(QObject::tr("Fit the &whole log"), Qt::CTRL | Qt::Key_0, &viewport, &Viewport::fit);
    view.addAction(QObject::tr("Pan &left"), Qt::SHIFT | Qt::Key_Left, &window, panBy(-1));
    view.addAction(QObject::tr("Pan &right"), Qt::SHIFT | Qt::Key_Right, &window, panBy(1));
    QAction* follow = view.addAction(QObject::tr("&Follow the watermark"), Qt::Key_F, &viewport, &Viewport::setFollows);
    follow->setCheckable(true);
    QObject::connect(&viewport, &Viewport::changed, follow,
                     [follow, &viewport] { follow->setChecked(viewport.follows()); });
    view.addAction(QObject::tr("Find a &key"), QKeySequence::Find, &page, &ReplayPage::findKey);
    view.addSeparator();
    auto* logDialog = new LogDialog(workspace, &window);
    view.addAction(QObject::tr("About &this log…"), Qt::CTRL | Qt::Key_I, logDialog, &QWidget::show);
    QObject::connect(&header, &HeaderBar::logDetailsWanted, logDialog, &QWidget::show);
    view.addSeparator();
    // Shift+F5 is what a clicker's start button sends.
    view.addAction(QObject::tr("&Present"), &window, &MainWindow::togglePresenting)
        ->setShortcuts({Qt::Key_F11, Qt::SHIFT | Qt::Key_F5});
    addAppearanceMenu(view, window);
}

} // namespace tideline::ui
