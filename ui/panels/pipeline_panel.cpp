#include "ui/panels/pipeline_panel.h"

#include "core/report/text/command_text.h"
#include "core/report/text/promise.h"
#include "ui/forms/settings_form.h"
#include "ui/widgets/qt_text.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>

#include <absl/strings/str_join.h>

namespace tideline::ui {

const std::vector<std::string>& PipelinePanel::settings() {
    static const std::vector<std::string> names{"engine", "window", "delay", "policy", "grace", "after-grace"};
    return names;
}

PipelinePanel::PipelinePanel(Workspace& workspace)
    : Card(tr("Pipeline")), workspace_(workspace), pipelines_(new QComboBox),
      form_(new SettingsForm(settings(), SettingsForm::Labels::Above, SettingsForm::EngineTerms::Shown)),
      promise_(makeLabel({})) {
    pipelines_->setObjectName("pipelines");
    pipelines_->setAccessibleName(tr("Pipeline"));
    body()->addWidget(pipelines_);
    body()->addWidget(form_);
    auto* promiseBox = new QFrame;
    promiseBox->setObjectName("promise");
    auto* promiseLayout = new QVBoxLayout(promiseBox);
    promiseLayout->setSpacing(3);
    promiseLayout->addWidget(makeLabel(tr("The promise"), "accent"));
    promiseLayout->addWidget(promise_);
    promise_->setObjectName("promiseText");
    promise_->setWordWrap(true);
    promise_->setFont(scaledFont(font(), 0.92));
    body()->addSpacing(4);
    body()->addWidget(promiseBox);

    connect(pipelines_, &QComboBox::activated, this,
            [this](int index) { workspace_.document.choosePipeline(static_cast<std::size_t>(index)); });
    form_->follow(workspace.document);
    connect(&workspace.document, &Document::scenarioChanged, this, &PipelinePanel::refresh);
    refresh();
}

void PipelinePanel::refresh() {
    const Document& document = workspace_.document;
    const PipelineSettings& pipeline = document.pipeline();
    pipelines_->clear();
    for (const PipelineSettings& each : document.scenario().pipelines)
        pipelines_->addItem(qs(each.name));
    pipelines_->setCurrentIndex(static_cast<int>(document.pipelineIndex()));
    pipelines_->setVisible(pipelines_->count() > 1);
    form_->setRowVisible("after-grace", pipeline.policy == Policy::Restate && pipeline.engine == Engine::Flink);
    promise_->setText(qs(promiseText(pipeline)));
}

void describeOtherSettings(QPushButton& link, const QString& text, const PipelineSettings& pipeline,
                           const std::vector<std::string>& shown) {
    const PipelineSettings usual = defaultsFor(pipeline);
    QStringList set;
    for (const std::string& name : settingsExcept<PipelineSettings>(shown)) {
        const auto* setting = findSetting<PipelineSettings>(name);
        if (setting->get(pipeline) != setting->get(usual) && name != "figure" && name != "grace")
            set.append(escaped(setting->label + ": " + absl::StrJoin(setting->get(pipeline), ", ")));
    }
    link.setText(set.isEmpty() ? text + "…" : tr("%1 (%2 set)…").arg(text).arg(set.size()));
    link.setToolTip("<p>" + (set.isEmpty() ? tr("Figures, filters, guards and more") : set.join("<br>")) + "</p>");
}

} // namespace tideline::ui
