#include "ui/shell/main_window.h"

#include "core/base/version.h"
#include "ui/dialogs/job_dialog.h"
#include "ui/dialogs/preset_dialog.h"
#include "ui/dialogs/production_dialog.h"
#include "ui/dialogs/scenario_dialog.h"
#include "ui/dialogs/settings_dialog.h"
#include "ui/pages/compare_page.h"
#include "ui/pages/explain_page.h"
#include "ui/pages/page_layout.h"
#include "ui/pages/preview_pane.h"
#include "ui/pages/replay_page.h"
#include "ui/pages/tune_page.h"
#include "ui/panels/caption_bar.h"
#include "ui/panels/transport_bar.h"
#include "ui/shell/header_bar.h"
#include "ui/shell/menus.h"
#include "ui/shell/run_commands.h"
#include "ui/shell/start_page.h"
#include "ui/stage/stage.h"
#include "ui/state/event_editor.h"
#include "ui/state/samples.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/tab_order.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <QBoxLayout>
#include <QDragEnterEvent>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QPushButton>
#include <QScreen>
#include <QScrollArea>
#include <QSettings>
#include <QStackedWidget>
#include <QTabBar>

namespace tideline::ui {
namespace {

QStringList localPaths(const QMimeData& dragged) {
    QStringList paths;
    for (const QUrl& url : dragged.urls()) {
        if (url.isLocalFile())
            paths.append(url.toLocalFile());
    }
    return paths;
}

template <typename Dialog>
void addDialog(QMenu& menu, const QString& text, const char* name, MainWindow& window) {
    const auto open = [&window] {
        if (window.workspace().snapshot())
            (new Dialog(window.workspace().document, &window))->open();
    };
    menu.addAction(text, &window, open)->setObjectName(name);
}

} // namespace

MainWindow::MainWindow() {
    applyTheme(static_cast<Appearance>(QSettings().value("appearance").toInt()));
    setWindowIcon(QIcon(":/resources/tideline.svg"));
    setWindowTitle("Tideline");
    setAcceptDrops(true);
    constexpr QSize roomy(1600, 1000);
    constexpr QSize frame(20, 60);
    resize(roomy.boundedTo(screen()->availableSize() - frame));
    if (size() != roomy)
        setWindowState(Qt::WindowMaximized);

    auto* header = header_ = new HeaderBar(workspace_);
    auto* page = new ReplayPage(workspace_);
    auto* transport = new TransportBar(workspace_);
    setCentralWidget(stack(header, desk_));
    centralWidget()->layout()->setSpacing(0);
    centralWidget()->layout()->setAlignment(header, Qt::AlignTop);
    auto* layout = new QVBoxLayout(desk_);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(0);
    auto* caption = new CaptionBar(workspace_, &lesson_);
    caption->hide();
    layout->addWidget(caption);
    layout->addWidget(makeProblemNotice());
    QWidget* pages = makePages(*header, *page, *transport);
    layout->addWidget(pages, 1);
    desk_->hide(); // until something has opened
    layout->addWidget(transport);
    new SettingsDialog(workspace_, this);
    connect(&workspace_.document, &Document::previewChanged, this, &MainWindow::showPreview);
    const auto showCaption = [this, caption] {
        const bool narrates = this->page() == Page::Replay && !workspace_.layout.isOverview();
        caption->setVisible(workspace_.snapshot() && (narrates || !lesson_.stops().empty()));
    };
    connect(&workspace_.layout, &ViewLayout::changed, this, showCaption);
    connect(&lesson_, &LessonController::changed, this, showCaption);
    connect(header->pageTabs(), &QTabBar::currentChanged, this, showCaption);

    addFileMenu(*header);
    addEditMenu(*pages);
    addViewCommands(*menuBar()->addMenu(tr("&View")), *this, *page);
    addReplayMenu(*transport);
    addWhatIfCommands(*menuBar()->addMenu(tr("&What if")), *this);
    layout->insertWidget(layout->indexOf(transport), addLessonCommands(*menuBar()->addMenu(tr("&Lesson")), *this));
    QMenu* help = menuBar()->addMenu(tr("&Help"));
    help->addAction(tr("&Keys"), this, [this] { showShortcutSheet(*this); })
        ->setShortcuts({Qt::Key_F1, Qt::Key_Question});
    help->addAction(tr("&Glossary"), this, [this] { showGlossary(*this); })->setObjectName("showGlossary");
    help->addAction(tr("&About Tideline"), this, [this] {
        QMessageBox::about(
            this, tr("About Tideline"),
            tr("<b>Tideline %1</b><p>Replays an event log through event-time windows and shows why published "
               "figures change.</p>")
                .arg(qs(version())));
    });
    orderTabs(*this);

    connect(&workspace_.document, &Document::scenarioChanged, this, [this] {
        setWindowTitle(workspace_.document.title() + "[*] – Tideline");
        setWindowModified(workspace_.document.modified());
    });
}

QWidget* MainWindow::makePages(HeaderBar& header, ReplayPage& replay, QWidget& transport) {
    auto* pages = new QStackedWidget;
    desk_->setFocusProxy(pages);
    QTabBar* tabs = header.pageTabs();
    auto* explain = new ExplainPage(workspace_);
    for (const auto& [page, title] : {std::pair<QWidget*, QString>(&replay, tr("Replay")),
                                      {explain, tr("Explain")},
                                      {new ComparePage(workspace_), tr("Compare")},
                                      {new TunePage(workspace_), tr("Tune")}}) {
        pages->addWidget(makeScroller(page)); // on a very small screen, with the transport still in reach
        tabs->addTab(title);
    }
    pages->setFocusProxy(&replay);

    connect(tabs, &QTabBar::currentChanged, pages, [pages](int index) {
        pages->setCurrentIndex(index);
        pages->setFocusProxy(static_cast<QScrollArea*>(pages->currentWidget())->widget());
        pages->setFocus();
    });
    connect(&workspace_, &Workspace::pageWanted, tabs,
            [tabs](Page page) { // The periods are a view of the Explain page.
                tabs->setCurrentIndex(static_cast<int>(page) - (page >= Page::Periods ? 1 : 0));
            });
    const auto showTransport = [pages, explain, &transport] {
        transport.setVisible(!pages->currentWidget()->isAncestorOf(explain) || explain->usesPlayhead());
    };
    connect(pages, &QStackedWidget::currentChanged, &transport, showTransport);
    connect(explain, &ExplainPage::playheadUseChanged, &transport, showTransport);
    connect(explain, &ExplainPage::exportsWanted, &files_, &FileCommands::changeExports);
    connect(&workspace_.document, &Document::snapshotChanged, pages, [this, pages](bool, bool fresh) {
        desk_->setVisible(stage_ == nullptr);
        const Scenario& scenario = workspace_.document.scenario();
        if (fresh && scenario.stops.empty() && (!scenario.published.empty() || !scenario.complaint.figure.empty()))
            Q_EMIT workspace_.pageWanted(Page::Explain, "changes");
        if (fresh)
            pages->setFocus();
    });
    return pages;
}

void MainWindow::showStartPage() {
    if (stage_ || findChild<StartPage*>())
        return;
    workspace_.playback.pause();
    auto* start = new StartPage(*this);
    static_cast<QBoxLayout*>(centralWidget()->layout())->addWidget(start, 1);
    const auto setStarting = [this, start](bool starting) {
        desk_->setVisible(!starting);
        start->setVisible(starting);
        (starting ? start : desk_)->setFocus();
        header_->showOnlyOpen(starting);
        for (QAction* menu : menuBar()->actions().mid(1, 3)) // Edit, View and Replay
            menu->setEnabled(!starting);
    };
    setStarting(true);
    const auto leave = [start, setStarting] {
        setStarting(false);
        start->deleteLater();
    };
    connect(&workspace_.document, &Document::snapshotChanged, start, leave);
    connect(&workspace_, &Workspace::pageWanted, start, leave);
    connect(start, &StartPage::backWanted, start, leave);
}

void MainWindow::togglePresenting() {
    if (!workspace_.snapshot())
        return;
    const bool presents = stage_ == nullptr;
    if (presents)
        stateOffStage_ = windowState();
    // The stage is laid out for a screen of this size in the usual type.
    constexpr QSizeF usual(850, 480);
    const QSize room = screen()->size();
    delete std::exchange(stage_, nullptr);
    setWindowState(presents ? Qt::WindowFullScreen : stateOffStage_);
    setTypeScale(presents ? std::max(std::min(room.width() / usual.width(), room.height() / usual.height()), 1.1) : 1);
    header_->setVisible(!presents);
    desk_->setVisible(!presents);
    // A hidden menu bar would take its keys with it.
    menuBar()->setMaximumHeight(presents ? 0 : QWIDGETSIZE_MAX);
    if (!presents) {
        Q_EMIT workspace_.document.comparisonChanged(); // the charts and tiles hold colours and sizes of their own
        desk_->setFocus();
        return;
    }
    stage_ = new Stage(workspace_, lesson_, *findChild<EventEditor*>(),
                       lesson_.stops().empty() ? lesson_.stopHere(page()) : lesson_.scene());
    static_cast<QBoxLayout*>(centralWidget()->layout())->addWidget(stage_, 1);
    stage_->setFocus();
}

void MainWindow::showPreview() {
    delete findChild<PreviewPane*>();
    const std::optional<Preview>& preview = workspace_.document.preview();
    if (!preview)
        return;
    QWidget& content = *centralWidget();
    auto* replay = findChild<ReplayPage*>();
    if (preview->keys.empty())
        new PreviewPane(workspace_, *preview, content, content.rect().adjusted(0, header_->height(), 0, 0));
    else
        new PreviewPane(workspace_, *preview, *replay, replay->viewsArea());
}

Page MainWindow::page() const {
    const int tab = header_->pageTabs()->currentIndex();
    return static_cast<Page>(tab + (tab > 1 || (tab == 1 && findChild<ExplainPage*>()->showsPeriods()) ? 1 : 0));
}

MainWindow::~MainWindow() {
    if (stage_)
        setTypeScale(1);
    // The views refer to the workspace, so they go first.
    qDeleteAll(findChildren<QDialog*>(Qt::FindDirectChildrenOnly));
    delete takeCentralWidget();
}

QWidget* MainWindow::makeProblemNotice() {
    QLabel* notice = makeParagraph({}, "error", "notice");
    notice->hide();
    connect(&workspace_.document, &Document::problemChanged, notice, [this, notice] {
        const QString& problem = workspace_.document.problem();
        notice->setText(
            tr("%1. The views still show the last settings that worked.").arg(qs(capitalised(problem.toStdString()))));
        notice->setVisible(!problem.isEmpty());
    });
    return notice;
}

void MainWindow::addFileMenu(HeaderBar& header) {
    QMenu* file = menuBar()->addMenu(tr("&File"));
    file->addAction(tr("&Open…"), QKeySequence::Open, &files_, &FileCommands::chooseFiles);
    file->addAction(tr("Open &folder…"), &files_, &FileCommands::chooseFolder);
    QMenu* recent = file->addMenu(tr("Open &recent"));
    recent->setObjectName("recent");
    connect(recent, &QMenu::aboutToShow, this, [this, recent] { files_.listRecent(*recent); });
    QMenu* sampleMenu = file->addMenu(tr("Sa&mples"));
    for (std::size_t i = 0; i < samples().size(); ++i)
        sampleMenu->addAction(qs(samples()[i].title), this, [this, i] { files_.openSample(i); });
    file->addAction(tr("Check against e&xports…"), &files_, &FileCommands::changeExports);
    file->addAction(tr("Compare &two reports…"), &files_, &FileCommands::compareReports)->setObjectName("twoReports");
    file->addAction(tr("Read the log a&gain"), Qt::Key_F5, &workspace_.document, &Document::reload);
    file->addSeparator();
    file->addAction(tr("&Save scenario"), QKeySequence::Save, &files_, &FileCommands::save);
    file->addAction(tr("Save scenario &as…"), Qt::CTRL | Qt::SHIFT | Qt::Key_S, &files_, &FileCommands::saveAs);
    file->addSeparator();
    new RunCommands(*file, workspace_, *this);
    addExportCommands(*file, *this);
    file->addAction(tr("Take to &production…"), this,
                    [this] {
                        if (workspace_.snapshot())
                            (new ProductionDialog(workspace_, this))->show();
                    })
        ->setObjectName("toProduction");
    file->addSeparator();
    file->addAction(tr("&Back to the start page"), this, &MainWindow::showStartPage)->setObjectName("showStartPage");
    file->addAction(tr("&Quit"), Qt::CTRL | Qt::Key_Q, this, &QWidget::close);

    connect(header.addButton(tr("Columns…")), &QPushButton::clicked, &files_, &FileCommands::changeSource);
    connect(header.addButton(tr("Lessons")), &QPushButton::clicked, this, [this] { showLessonGallery(*this); });
    QPushButton* open = header.addButton(tr("Open…"));
    setStyleFlag(open, "primary", true);
    connect(open, &QPushButton::clicked, &files_, &FileCommands::chooseFiles);
}

void MainWindow::addEditMenu(QWidget& pages) {
    Document& document = workspace_.document;
    QMenu* edit = menuBar()->addMenu(tr("&Edit"));
    QAction* undo = edit->addAction(tr("&Undo"), QKeySequence::Undo, &document, &Document::undo);
    QAction* redo = edit->addAction(tr("&Redo"), QKeySequence::Redo, &document, &Document::redo);
    connect(&document, &Document::scenarioChanged, this, [&document, undo, redo] {
        undo->setEnabled(document.canUndo());
        redo->setEnabled(document.canRedo());
    });
    edit->addSeparator();
    edit->addAction(tr("&Columns and format…"), &files_, &FileCommands::changeSource);
    edit->addAction(tr("&All settings…"), Qt::CTRL | Qt::Key_Comma, &workspace_, &Workspace::allSettingsWanted);
    addDialog<ScenarioDialog>(*edit, tr("&Title and pipelines…"), "editScenario", *this);
    addDialog<JobDialog>(*edit, tr("Paste a &job…"), "pasteJob", *this);
    addDialog<PresetDialog>(*edit, tr("Set up as a d&bt model…"), "dbtPreset", *this);
    edit->addSeparator();
    edit->addAction(tr("Clear the &selection"), Qt::Key_Escape, &pages, [this, &pages] {
        if (stage_)
            togglePresenting();
        workspace_.selection.clear();
        pages.setFocus(); // gives the keys back to the transport
    });
}

void MainWindow::addReplayMenu(const TransportBar& transport) {
    QMenu* menu = menuBar()->addMenu(tr("&Replay"));
    for (QAction* action : transport.commands()) {
        if (action)
            menu->addAction(action);
        else
            menu->addSeparator();
    }
}

void MainWindow::closeEvent(QCloseEvent* event) {
    event->setAccepted(files_.confirmLeaving());
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    event->setAccepted(!localPaths(*event->mimeData()).isEmpty());
}

void MainWindow::dropEvent(QDropEvent* event) {
    // Later, so that the program that the files come from is not kept waiting for a dialog.
    QMetaObject::invokeMethod(
        this, [this, paths = localPaths(*event->mimeData())] { files_.openPaths(paths); }, Qt::QueuedConnection);
    event->setDropAction(Qt::CopyAction);
    event->accept();
}

} // namespace tideline::ui
