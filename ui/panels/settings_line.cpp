#include "ui/panels/settings_line.h"

#include "core/base/text.h"
#include "core/report/text/incident_text.h"
#include "core/settings/engines.h"
#include "ui/forms/incident_form.h"
#include "ui/forms/setting_editor.h"
#include "ui/forms/settings_form.h"
#include "ui/panels/view_filter_panel.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/widgets.h"

#include <QBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QScreen>

#include <algorithm>

namespace tideline::ui {
namespace {

QPoint cornerBelow(const QWidget& button) {
    return button.mapToGlobal(QPoint(0, button.height() + 3));
}

void showBelow(QWidget& popup, const QWidget& button) {
    popup.adjustSize();
    const QPoint corner = cornerBelow(button);
    popup.move(std::min(corner.x(), button.screen()->availableGeometry().right() - popup.width()), corner.y());
    popup.show();
}

QMenu* makeChoiceMenu(QWidget* parent) {
    auto* menu = new QMenu(parent);
    menu->setObjectName("wordMenu");
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->setToolTipsVisible(true);
    return menu;
}

} // namespace

SettingsLine::SettingsLine(Workspace& workspace)
    : workspace_(workspace), filter_(makePopup(new ViewFilterPanel(workspace))) {
    setObjectName("settingsLine");
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    connect(&workspace.document, &Document::scenarioChanged, this, &SettingsLine::refresh);
    connect(&workspace.document, &Document::comparisonChanged, this, &SettingsLine::refresh);
    refresh();
}

QFrame* SettingsLine::makePopup(QWidget* content) {
    auto* popup = new QFrame(this, Qt::Popup);
    popup->setObjectName("popup");
    popup->setMinimumWidth(42 * fontMetrics().horizontalAdvance('0'));
    (new QVBoxLayout(popup))->addWidget(content);
    return popup;
}

SettingsLine::Word& SettingsLine::wordFor(const std::string& name) {
    const auto [entry, isNew] = words_.try_emplace(name);
    if (isNew) {
        Word& word = entry->second = {makeLabel({}, "words"), new QPushButton};
        word.before->setParent(this);
        word.value->setParent(this);
        word.value->setObjectName(qs(name) + "Word");
        word.value->setFocusPolicy(Qt::TabFocus);
        word.value->setCursor(Qt::PointingHandCursor);
        setStyleFlag(word.value, "word", true);
        const SettingInfo* setting = findSetting<PipelineSettings>(name);
        word.value->setToolTip(setting           ? settingToolTip(*setting)
                               : name == "shown" ? tr("Choose the figure, the key and the period")
                                                 : tr("Choose the pipeline"));
        connect(word.value, &QPushButton::clicked, this, [this, name, button = word.value] { edit(name, *button); });
    }
    return entry->second;
}

void SettingsLine::refresh() {
    const Document& document = workspace_.document;
    if (!document.snapshot())
        return;
    std::vector<SettingWords> words =
        settingWords(document.pipeline(), document.snapshot()->log.partitions.distinct() > 1);
    words.insert(words.begin(), {"shown", "", document.snapshot()->titleOf(document.comparison()->selection)});
    if (document.scenario().pipelines.size() > 1 && document.scenario().stops.empty())
        words.insert(words.begin(), {"pipeline", "Pipeline", printable(document.pipeline().name, 24)});
    shown_.clear();
    for (const SettingWords& each : words) {
        const Word& word = shown_.emplace_back(wordFor(each.name));
        word.before->setText(qs(each.before));
        word.value->setText(qs(each.value).replace("&", "&&"));
        word.value->setAccessibleName(qs(each.before + " " + each.value));
        word.value->raise(); // Tab follows the order of the children
    }
    for (const auto& [name, word] : words_) {
        const bool used = std::ranges::count(words, name, &SettingWords::name) > 0;
        word.before->setVisible(used);
        word.value->setVisible(used);
    }
    place();
}

/// What does not fit goes on in a second line.
void SettingsLine::place() {
    const int space = fontMetrics().horizontalAdvance(' ') + 3;
    QPoint next;
    int line = fontMetrics().height();
    for (const auto& [before, value] : shown_) {
        const QSize size = value->sizeHint();
        const int words = before->text().isEmpty() ? -space : before->sizeHint().width();
        line = size.height();
        if (next.x() > 0 && next.x() + words + space + size.width() > width())
            next = {0, next.y() + line + 4};
        before->setGeometry({next, QSize(std::max(words, 0), line)});
        value->setGeometry({next + QPoint(words + space, 0), size});
        next.rx() += words + size.width() + 3 * space - 3;
    }
    setFixedHeight(next.y() + line);
}

void SettingsLine::resizeEvent(QResizeEvent* /*event*/) {
    place();
}

void SettingsLine::edit(const std::string& name, QWidget& button) {
    const SettingInfo* setting = findSetting<PipelineSettings>(name);
    if (!setting) {
        name == "shown" ? showBelow(*filter_, button) : offerPipelines(button);
        return;
    }
    if (name == "restart" && sameSettings(workspace_.snapshot()->pipeline, workspace_.document.pipeline())) {
        QMenu* menu = makeChoiceMenu(this);
        for (const Incident& each : workspace_.snapshot()->replay.incidents())
            menu->addAction(
                qs(incidentLabel(each.kind) + " at " + workspace_.snapshot()->times.time(each.at.time) + "…"), this,
                [this, each] { openIncidentForm(workspace_, *this, each.restarts(), each.index); });
        menu->popup(cornerBelow(button));
        return;
    }
    if (setting->type == SettingType::Choice) {
        offerChoices(*setting, button);
        return;
    }
    auto* form = new SettingsForm({name}, SettingsForm::Labels::Above, SettingsForm::EngineTerms::Shown);
    form->follow(workspace_.document);
    QFrame* popup = makePopup(form);
    popup->setAttribute(Qt::WA_DeleteOnClose);
    QLabel* help = makeParagraph(qs(withControlNames(setting->help)) + ".", "muted");
    popup->layout()->addWidget(help);
    popup->layout()->setSizeConstraint(QLayout::SetMinimumSize);
    help->setMinimumWidth(popup->minimumWidth());
    connect(form, &SettingsForm::edited, popup, &QWidget::close);
    showBelow(*popup, button);
    if (auto* line = popup->findChild<QLineEdit*>()) {
        line->setFocus();
        line->selectAll();
    }
}

void SettingsLine::offerChoices(const SettingInfo& setting, QWidget& button) {
    QMenu* menu = makeChoiceMenu(this);
    const PipelineSettings& now = workspace_.document.pipeline();
    for (const std::string& choice : setting.choices) {
        QAction* action = menu->addAction(qs(choiceWords(setting.name, choice)), this, [this, &setting, choice] {
            SourceSettings source = workspace_.document.scenario().source;
            PipelineSettings pipeline = workspace_.document.pipeline();
            try {
                changeSetting(setting.name, {choice}, source, pipeline);
                refuseWhatEngineLacks(pipeline);
                workspace_.document.edit(source, pipeline);
            } catch (const Error& error) {
                Q_EMIT workspace_.remark(sentenceOf(error) + ".");
            }
        });
        const EngineTerm term = termOf(now.engine, setting.name, choice);
        action->setCheckable(true);
        action->setChecked(action->text() == button.property("text"));
        action->setEnabled(term.lack.empty());
        action->setToolTip("<p>" + escaped(term.lack.empty() ? term.name : term.lack) + "</p>");
        if (term.lack.empty() && term.name.empty())
            action->setToolTip({});
    }
    menu->popup(cornerBelow(button));
}

void SettingsLine::offerPipelines(QWidget& button) {
    QMenu* menu = makeChoiceMenu(this);
    const std::vector<PipelineSettings>& pipelines = workspace_.document.scenario().pipelines;
    for (std::size_t i = 0; i < pipelines.size(); ++i) {
        QAction* action = menu->addAction(qs(pipelines[i].name).replace("&", "&&"), this,
                                          [this, i] { workspace_.document.choosePipeline(i); });
        action->setCheckable(true);
        action->setChecked(i == workspace_.document.pipelineIndex());
    }
    menu->popup(cornerBelow(button));
}

} // namespace tideline::ui
