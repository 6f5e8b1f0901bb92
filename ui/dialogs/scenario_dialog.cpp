#include "ui/dialogs/scenario_dialog.h"

#include "core/report/text/promise.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/widgets.h"

#include <QFormLayout>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>

namespace tideline::ui {

ScenarioDialog::ScenarioDialog(Document& document, QWidget* parent)
    : Dialog(tr("Title and pipelines"), "scenarioProblem", parent), document_(document), scenario_(document.scenario()),
      title_(new QLineEdit(qs(scenario_.title))), description_(new QLineEdit(qs(scenario_.description))),
      pipelines_(new QListWidget) {
    setMinimumWidth(620);
    auto* form = new QFormLayout;
    for (const auto& [label, name, field] :
         {std::tuple<QString, const char*, QWidget*>(tr("Title"), "scenarioTitle", title_),
          {tr("Description"), "scenarioDescription", description_},
          {tr("Pipelines"), "pipelineNames", pipelines_}}) {
        field->setObjectName(name);
        field->setAccessibleName(label);
        form->addRow(label, field);
    }
    auto* row = new QHBoxLayout;
    const auto addLink = [&](const QString& text, const char* name, auto run) {
        QPushButton* button = makeLinkButton(text);
        button->setObjectName(name);
        row->addWidget(button);
        connect(button, &QPushButton::clicked, this, run);
    };
    addLink(tr("Rename"), "renamePipeline", [this] { pipelines_->editItem(pipelines_->currentItem()); });
    addLink(tr("Add a copy"), "copyPipeline", &ScenarioDialog::copyCurrent);
    addLink(tr("Remove"), "removePipeline", &ScenarioDialog::removeCurrent);
    row->addStretch();
    form->addRow(QString(), row);
    layOut(form);
    addButton("keepScenario", tr("OK"), [this] { accept(); })->setDefault(true);

    connect(pipelines_, &QListWidget::itemChanged, this, [this](QListWidgetItem* item) {
        rename(static_cast<std::size_t>(pipelines_->row(item)), item->text().trimmed().toStdString());
    });
    // A stop without a name shows the first pipeline, whichever that becomes.
    for (Stop& stop : scenario_.stops)
        stop.pipeline = scenario_.pipelines[pipelineOf(scenario_, stop)].name;
    list(document.pipelineIndex());
}

void ScenarioDialog::list(std::size_t current) {
    const QSignalBlocker quiet(pipelines_);
    pipelines_->clear();
    for (const PipelineSettings& pipeline : scenario_.pipelines) {
        auto* item = new QListWidgetItem(qs(pipeline.name), pipelines_);
        item->setFlags(item->flags() | Qt::ItemIsEditable);
        item->setToolTip("<p>" + escaped(promiseText(pipeline)) + "</p>");
    }
    pipelines_->setCurrentRow(static_cast<int>(current));
    showProblem({});
}

void ScenarioDialog::rename(std::size_t index, const std::string& name) {
    std::string& own = scenario_.pipelines[index].name;
    if (name != own && (name.empty() || freePipelineName(scenario_, name) != name)) {
        showProblem(tr("Each pipeline needs a name of its own."));
        const QSignalBlocker quiet(pipelines_);
        pipelines_->item(static_cast<int>(index))->setText(qs(own));
        return;
    }
    for (Stop& stop : scenario_.stops)
        stop.pipeline = stop.pipeline == own ? name : stop.pipeline;
    own = name;
    showProblem({});
}

void ScenarioDialog::copyCurrent() {
    PipelineSettings copy = scenario_.pipelines[static_cast<std::size_t>(pipelines_->currentRow())];
    copy.name = freePipelineName(scenario_, copy.name);
    scenario_.pipelines.push_back(copy);
    list(scenario_.pipelines.size() - 1);
}

void ScenarioDialog::removeCurrent() {
    const auto index = static_cast<std::size_t>(pipelines_->currentRow());
    if (scenario_.pipelines.size() == 1 || isShownByAStop(scenario_, index)) {
        showProblem(scenario_.pipelines.size() == 1
                        ? tr("A scenario needs a pipeline.")
                        : tr("A stop of the lesson shows this pipeline. Remove that stop first."));
        return;
    }
    scenario_.pipelines.erase(scenario_.pipelines.begin() + pipelines_->currentRow());
    list(0);
}

void ScenarioDialog::accept() {
    scenario_.title = title_->text().trimmed().toStdString();
    scenario_.description = description_->text().trimmed().toStdString();
    for (Stop& stop : scenario_.stops)
        stop.pipeline = pipelineOf(scenario_, stop) == 0 ? "" : stop.pipeline;
    validate(scenario_);
    document_.editScenario(scenario_);
    document_.choosePipeline(static_cast<std::size_t>(pipelines_->currentRow()));
    QDialog::accept();
}

} // namespace tideline::ui
