#include "ui/shell/menus.h"

#include "ui/dialogs/report_dialog.h"
#include "ui/export/gif_animation.h"
#include "ui/pages/explain_page.h"
#include "ui/pages/tune_page.h"
#include "ui/shell/header_bar.h"
#include "ui/shell/main_window.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/save_path.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <QApplication>
#include <QClipboard>
#include <QMenu>
#include <QPushButton>
#include <QStackedWidget>

namespace tideline::ui {
namespace {

/// All of a short log, or else the events around the playhead.
void chooseStretch(ExportRequest& order, Position playhead) {
    const WatermarkTrace& watermarks = order.snapshot->watermarks;
    order.to = watermarks.end();
    if (order.to.rows < GifAnimation::maxSteps)
        return;
    order.from = order.to = playhead;
    for (int step = 0; step < 6; ++step) {
        order.from = watermarks.previous(order.from);
        order.to = watermarks.next(order.to);
    }
}

void openDialog(MainWindow& window, ReportDialog::Product product) {
    Workspace& workspace = window.workspace();
    const Document& document = workspace.document;
    if (!document.snapshot())
        return;
    // The views may still show other settings than the scenario holds.
    if (!document.problem().isEmpty() || workspace.document.jobs().busy()) {
        Q_EMIT workspace.remark(tr("There is nothing to export until these settings have been replayed."));
        return;
    }
    auto* explain = window.findChild<ExplainPage*>();
    auto* tune = window.findChild<TunePage*>();
    ExportRequest order{.scenario = document.scenario(),
                        .pipeline = document.pipelineIndex(),
                        .snapshot = document.sharedSnapshot(),
                        .selection = document.comparison()->selection,
                        .plan = tune->controller().plan(),
                        .target = tune->controller().target()};
    if (explain->isVisible() || tune->isVisible())
        order.kind = tune->isVisible() ? ReportKind::Design : ReportKind::Complaint;
    chooseStretch(order, workspace.position());
    QString problem;
    try {
        order.explainRequest = explain->controller().explainRequest();
        order.groupBy = explain->controller().groupBy();
        if (explain->isVisible())
            order.selection = order.explainRequest.question.selection;
    } catch (const Error& error) {
        problem = tr("The Explain page's question has a fault: %1.").arg(messageOf(error));
    }
    const auto result = explain->controller().result();
    if (result && !explain->controller().busy() && result->snapshot == order.snapshot)
        order.inquiry = {result, &result->inquiry};
    if (product == ReportDialog::Product::Reply && !order.inquiry)
        return;
    auto* dialog = new ReportDialog(product, std::move(order), problem, &window);
    if (product == ReportDialog::Product::Reply) {
        // What was typed stays, also if the dialog is cancelled.
        QObject::connect(dialog, &QDialog::finished, &workspace, [&workspace, dialog] {
            Scenario scenario = workspace.document.scenario();
            scenario.complaint = dialog->complaint();
            workspace.document.editScenario(scenario);
        });
    }
    QObject::connect(dialog, &ReportDialog::exported, &workspace,
                     [&workspace](const QString& path) { Q_EMIT workspace.remark(tr("Exported %1").arg(path)); });
    dialog->open();
}

/// A card's heading, or else what its content is called.
QString nameOfView(const QWidget& view) {
    for (const QLabel* label : view.findChildren<QLabel*>(Qt::FindDirectChildrenOnly)) {
        if (label->property("role") == "title" && !label->text().isEmpty())
            return label->text();
    }
    for (const QWidget* part : view.findChildren<QWidget*>()) {
        if (part->isVisible() && !part->accessibleName().isEmpty())
            return part->accessibleName();
    }
    return tr("Summary");
}

void copyView(MainWindow& window, QWidget& view, const QString& name) {
    QApplication::clipboard()->setImage(imageOf(record(view, theme().page)));
    Q_EMIT window.workspace().remark(tr("Copied “%1” as a picture").arg(name));
}

void saveView(MainWindow& window, QWidget& view, const QString& name) {
    const RecordedDrawing drawing = record(view, theme().page);
    const QString path = askSavePath(&window, tr("Save the picture"), suggestedExportPath(name, "png").chopped(4),
                                     {{tr("PNG picture"), ".png"}, {tr("SVG drawing"), ".svg"}});
    if (path.isEmpty())
        return;
    try {
        writePicture(drawing, path.toStdString());
        rememberExportFolder(path);
        Q_EMIT window.workspace().remark(tr("Exported %1").arg(path));
    } catch (const Error& error) {
        showWarning(&window, tr("Cannot export"), sentenceOf(error));
    }
}

using ViewCommand = void (*)(MainWindow&, QWidget&, const QString&);

void addViewAction(QMenu& menu, QString text, MainWindow& window, QWidget& view, const QString& name,
                   ViewCommand command) {
    menu.addAction(text.replace("&", "&&"), &view, [&window, &view, name, command] { command(window, view, name); });
}

void addViewsMenu(QMenu& file, const QString& title, const char* name, MainWindow& window, ViewCommand command) {
    QMenu* menu = file.addMenu(title);
    menu->setObjectName(name);
    QObject::connect(menu, &QMenu::aboutToShow, menu, [menu, &window, command] {
        menu->clear();
        addViewAction(*menu, tr("The whole window"), window, *window.centralWidget(), tr("Tideline"), command);
        menu->addSeparator();
        for (QFrame* card : window.centralWidget()->findChildren<QFrame*>("card")) {
            if (card->isVisible())
                addViewAction(*menu, nameOfView(*card), window, *card, nameOfView(*card), command);
        }
    });
}

/// A right click on any card that has no menu of its own.
void addContextMenu(MainWindow& window) {
    QWidget* content = window.centralWidget();
    content->setContextMenuPolicy(Qt::CustomContextMenu);
    QObject::connect(content, &QWidget::customContextMenuRequested, content, [content, &window](QPoint point) {
        QWidget* card = content->childAt(point);
        while (card && card->objectName() != "card")
            card = card->parentWidget();
        if (!card)
            return;
        QMenu menu;
        addViewAction(menu, tr("Copy as a picture"), window, *card, nameOfView(*card), copyView);
        addViewAction(menu, tr("Save as PNG or SVG…"), window, *card, nameOfView(*card), saveView);
        menu.exec(content->mapToGlobal(point));
    });
}

} // namespace

void addExportCommands(QMenu& file, MainWindow& window) {
    QAction* report = file.addAction(tr("&Export report…"), Qt::CTRL | Qt::Key_E, &window,
                                     [&window] { openDialog(window, ReportDialog::Product::Report); });
    file.addAction(tr("Export a&nimation…"), &window,
                   [&window] { openDialog(window, ReportDialog::Product::Animation); })
        ->setObjectName("exportAnimation");
    addViewsMenu(file, tr("Save a &view as a picture"), "saveView", window, saveView);
    addViewsMenu(file, tr("&Copy a view"), "copyView", window, copyView);
    addContextMenu(window);
    QObject::connect(window.findChild<ExplainPage*>(), &ExplainPage::replyWanted, &window,
                     [&window] { openDialog(window, ReportDialog::Product::Reply); });
    QPushButton* button = window.header().addButton(tr("Export report…"));
    button->setObjectName("exportReport");
    QObject::connect(button, &QPushButton::clicked, report, &QAction::trigger);
}

} // namespace tideline::ui
