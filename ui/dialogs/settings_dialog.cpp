#include "ui/dialogs/settings_dialog.h"

#include "core/report/format/words.h"
#include "ui/forms/settings_form.h"
#include "ui/panels/pipeline_panel.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/widgets.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>

namespace tideline::ui {
namespace {

/// How the watermark moves, and what it makes windows do.
const std::vector<std::string>& ruleSettings() {
    static const std::vector<std::string> names{
        "emit",        "early",          "late-fire",       "panes",      "late-when",  "gap-boundary",
        "at-end",      "watermark-from", "watermark-every", "idle-after", "partitions", "watermarks",
        "batch-every", "batch-rows",     "backlog",         "having",     "dedupe-by",  "window-zone"};
    return names;
}

std::vector<std::string> remainingSettings() {
    std::vector<std::string> placed = PipelinePanel::settings();
    placed.insert(placed.end(), ruleSettings().begin(), ruleSettings().end());
    return settingsExcept<PipelineSettings>(placed);
}

} // namespace

SettingsDialog::SettingsDialog(Workspace& workspace, QWidget* parent)
    : QDialog(parent), document_(workspace.document),
      rules_(new SettingsForm(ruleSettings(), SettingsForm::Labels::Beside, SettingsForm::EngineTerms::Shown)),
      rest_(new SettingsForm(remainingSettings(), SettingsForm::Labels::Beside, SettingsForm::EngineTerms::Shown)) {
    setWindowTitle(tr("All settings"));
    auto* cards = new QWidget;
    auto* columns = new QHBoxLayout(cards);
    columns->setContentsMargins(0, 0, 0, 0);
    auto* main = new PipelinePanel(workspace);
    main->body()->addStretch();
    columns->addWidget(main, 3);
    for (const auto& [title, form] :
         {std::pair(tr("Figures, filters and guards"), rest_), std::pair(tr("Publishing and the watermark"), rules_)}) {
        auto* card = new Card(title);
        card->body()->addWidget(form);
        card->body()->addStretch();
        columns->addWidget(card, 5);
        form->follow(document_);
    }
    QScrollArea* scroller = makeScroller(cards);
    auto* close = new QPushButton(tr("Close"));
    close->setAutoDefault(false);
    auto* foot = new QHBoxLayout;
    foot->addWidget(makeLabel(tr("Each change replays at once, and Edit ▸ Undo takes it back. A setting’s tooltip "
                                 "gives its name in each engine."),
                              "muted"),
                    1);
    foot->addWidget(close);
    // The main window says it too, but lies behind this one.
    QLabel* problem = makeParagraph({}, "error");
    problem->hide();
    connect(&document_, &Document::problemChanged, problem, [this, problem] {
        problem->setText(qs(capitalised(document_.problem().toStdString())) + ".");
        problem->setVisible(!document_.problem().isEmpty());
    });
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(scroller, 1);
    layout->addWidget(problem);
    layout->addLayout(foot);
    resize(1240, 680);

    connect(close, &QPushButton::clicked, this, &QWidget::close);
    connect(&document_, &Document::scenarioChanged, this, &SettingsDialog::refresh);
    connect(&workspace, &Workspace::allSettingsWanted, this, [this] {
        show();
        raise();
    });
    refresh();
}

void SettingsDialog::refresh() {
    const PipelineSettings& pipeline = document_.pipeline();
    rules_->setRowVisible("late-fire", pipeline.engine == Engine::Beam);
    rest_->setRowVisible("offset", !pipeline.window.isSession() && pipeline.window.kind != WindowKind::Calendar);
    for (const char* name : {"batch-every", "batch-rows", "backlog"})
        rules_->setRowVisible(name, pipeline.engine == Engine::Spark);
}

} // namespace tideline::ui
