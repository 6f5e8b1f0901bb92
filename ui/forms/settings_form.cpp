#include "ui/forms/settings_form.h"

#include "core/settings/engines.h"
#include "ui/forms/setting_editor.h"
#include "ui/state/document.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/widgets.h"

#include <QBoxLayout>
#include <QGridLayout>

namespace tideline::ui {

SettingsForm::SettingsForm(const std::vector<std::string>& names, Labels labels, EngineTerms terms) {
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(0, 0, 0, 0);
    grid->setHorizontalSpacing(10);
    grid->setVerticalSpacing(labels == Labels::Above ? 3 : 5);
    const int column = labels == Labels::Above ? 0 : 1;
    grid->setColumnStretch(column, 1);
    int row = 0;
    for (const std::string& name : names) {
        const SettingInfo* setting = findSetting<SourceSettings>(name);
        setting = setting ? setting : findSetting<PipelineSettings>(name);
        Field field{setting, makeLabel(qs(setting->label), "muted"), SettingEditor::create(*setting),
                    makeLabel({}, "error")};
        field.label->setBuddy(field.editor);
        field.error->setObjectName(qs(name) + "Error");
        field.error->setWordWrap(true);
        field.error->hide();
        auto* caption = new QVBoxLayout;
        caption->setSpacing(0);
        caption->addWidget(field.label);
        if (terms == EngineTerms::Shown) {
            field.term = labels == Labels::Above ? new ElidedLabel("term", Qt::AlignLeft) : makeLabel({}, "term");
            field.term->setObjectName(qs(name) + "Term");
            caption->addWidget(field.term);
        }
        grid->addLayout(caption, labels == Labels::Above ? row++ : row, 0);
        grid->addWidget(field.editor, row++, column);
        grid->addWidget(field.error, row++, column);
        connect(field.editor, &SettingEditor::edited, this,
                [this, index = fields_.size()](const SettingValue& value) { apply(fields_[index], value); });
        fields_.push_back(field);
    }
}

void SettingsForm::follow(Document& document) {
    const auto show = [this, &document] { setSettings(document.scenario().source, document.pipeline()); };
    connect(&document, &Document::scenarioChanged, this, show);
    connect(this, &SettingsForm::edited, this,
            [&document, show](const SourceSettings& source, const PipelineSettings& pipeline) {
                document.edit(source, pipeline);
                show();
            });
    show();
}

void SettingsForm::setSettings(const SourceSettings& source, const PipelineSettings& pipeline) {
    source_ = source;
    pipeline_ = pipeline;
    for (Field& field : fields_) {
        const std::string& name = field.setting->name;
        const auto* ofSource = findSetting<SourceSettings>(name);
        const SettingValue value =
            ofSource ? ofSource->get(source) : findSetting<PipelineSettings>(name)->get(pipeline);
        if (std::exchange(field.shown, value) != value) {
            field.editor->setValue(value);
            showError(field, {});
        }
        if (field.term)
            showTerm(field);
    }
}

void SettingsForm::showTerm(const Field& field) const {
    const std::string& name = field.setting->name;
    const QString engine = qs(titleOf(pipeline_.engine));
    const auto toolTipOf = [&engine](EngineTerm term) {
        if (!term.lack.empty())
            return tr("<p>Not in %1: %2.</p>").arg(engine, escaped(std::string(term.lack)));
        return term.name.empty() ? QString() : tr("<p>In %1: %2</p>").arg(engine, escaped(std::string(term.name)));
    };
    EngineTerm term = termOf(pipeline_.engine, name);
    field.editor->setEnabled(term.lack.empty());
    for (const std::string& choice : field.setting->choices) {
        const EngineTerm ofChoice = termOf(pipeline_.engine, name, choice);
        field.editor->describeChoice(choice, toolTipOf(ofChoice), ofChoice.lack.empty());
        if (field.shown == SettingValue{choice} && !ofChoice.name.empty())
            term = ofChoice;
    }
    field.term->setText(term.lack.empty() ? qs(term.name) : tr("not in %1").arg(engine));
    field.term->setToolTip(toolTipOf(term));

    field.term->setHidden(field.label->isHidden() || field.term->text().isEmpty());
}

void SettingsForm::setColumns(const std::vector<std::string>& columns, const std::vector<ColumnRole>& roles) {
    for (const Field& field : fields_) {
        QString fallback = tr("not set");
        for (const ColumnRole& role : roles) {
            if (role.setting == field.setting->name && role.guessed)
                fallback = tr("%1 (guessed)").arg(qs(role.column));
        }
        field.editor->setColumns(columns, fallback);
    }
}

void SettingsForm::setRowVisible(const std::string& name, bool visible) {
    for (Field& field : fields_) {
        if (field.setting->name == name) {
            field.label->setVisible(visible);
            field.editor->setVisible(visible);
            if (field.term)
                showTerm(field);
        }
    }
}

void SettingsForm::apply(Field& field, const SettingValue& value) {
    SourceSettings source = source_;
    PipelineSettings pipeline = pipeline_;
    try {
        changeSetting(field.setting->name, value, source, pipeline);
        if (field.term)
            refuseWhatEngineLacks(pipeline);
    } catch (const Error& error) {
        showError(field, sentenceOf(error));
        return;
    }
    field.shown.reset();
    setSettings(source, pipeline);
    Q_EMIT edited(source, pipeline);
}

void SettingsForm::showError(Field& field, const QString& message) {
    field.error->setText(message);
    field.error->setVisible(!message.isEmpty());
}

} // namespace tideline::ui
