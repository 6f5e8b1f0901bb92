#include "ui/panels/target_panel.h"

#include "core/base/enum_names.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/settings/setting_table.h"
#include "ui/widgets/qt_text.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>

namespace tideline::ui {

TargetPanel::TargetPanel(Document& document, TuneController& controller)
    : Card({}), document_(document), controller_(controller), figure_(new QComboBox), stage_(new QComboBox),
      scope_(new QComboBox), more_(makeLinkButton(tr("More limits"))), delays_(new QLineEdit), graces_(new QLineEdit),
      error_(makeLabel({}, "error")) {
    figure_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    stage_->addItems({tr("when final"), tr("at first")});
    scope_->addItems({tr("over the whole log"), tr("on every day"), tr("in every window")});
    auto* sentence = new QHBoxLayout;
    addBlank(*sentence, {}, "targetFigure", figure_, tr("The figure whose completeness counts"));
    addLimit(*sentence, tr("is first published within"), "maxWait", Limit::Wait);
    addLimit(*sentence, tr("and is"), "targetPercent", Limit::Completeness);
    addBlank(*sentence, tr("complete"), "targetStage", stage_,
             tr("Whether it must be there at first, or once the window is final"));
    addBlank(*sentence, {}, "targetScope", scope_, tr("Whether it must hold overall, on each day or in each window"));
    addLimit(*sentence, tr("and final within"), "maxFinal", Limit::Final);
    sentence->addWidget(more_);
    auto* rarer = new QWidget;
    auto* row = new QHBoxLayout(rarer);
    row->setContentsMargins(0, 0, 0, 0);
    addLimit(*row, tr("Windows that may ever change"), "maxChanged", Limit::Changed);
    addLimit(*row, tr("Windows open at once"), "maxOpen", Limit::Open);
    addBlank(*row, tr("Delays to try"), "sweptDelays", delays_, tr("The only delays to try, such as 0, 30s, 5m"));
    addBlank(*row, tr("Graces to try"), "sweptGraces", graces_, tr("The only graces to try, such as 0, 1h, 1d"));
    for (QBoxLayout* each : {sentence, row})
        each->addStretch(1);
    more_->setObjectName("moreLimits");
    more_->setCheckable(true);
    rarer->hide();
    connect(more_, &QPushButton::toggled, rarer, &QWidget::setVisible);
    body()->setContentsMargins(12, 5, 12, 5);
    body()->addLayout(sentence);
    body()->addWidget(rarer);
    body()->addWidget(error_);
    error_->setObjectName("targetError");
    error_->setWordWrap(true);
    error_->hide();

    for (QLineEdit* line : {delays_, graces_}) {
        line->setPlaceholderText(tr("search"));
        connect(line, &QLineEdit::editingFinished, this, [this] {
            attempt(tr("Delays and graces"), [this] {
                controller_.setSteps(parseSteps(delays_->text().toStdString()),
                                     parseSteps(graces_->text().toStdString()));
            });
        });
    }
    connect(stage_, &QComboBox::activated, this,
            [this](int index) { edit([index](Target& target) { target.firstFigure = index == 1; }); });
    connect(scope_, &QComboBox::activated, this, [this](int index) {
        edit([index](Target& target) {
            target.everyDay = index == 1;
            target.everyWindow = index == 2;
        });
    });
    connect(figure_, &QComboBox::activated, this, [this] {
        edit([this](Target& target) { target.figure = figure_->currentData().toString().toStdString(); });
    });
    connect(&document, &Document::snapshotChanged, this, [this](bool, bool fresh) { listFigures(fresh); });
    connect(&document, &Document::scenarioChanged, this, &TargetPanel::showTarget);
    showTarget();
}

void TargetPanel::addBlank(QBoxLayout& row, const QString& before, const char* name, QWidget* field,
                           const QString& hint) {
    field->setObjectName(name);
    field->setAccessibleName(hint);
    field->setToolTip("<p>" + hint + "</p>");
    if (!before.isEmpty())
        row.addWidget(makeLabel(before));
    row.addWidget(field);
}

void TargetPanel::addLimit(QBoxLayout& row, const QString& before, const char* name, Limit limit) {
    const Setting<Target>& setting = *findSetting<Target>(nameOf(limit));
    auto* line = limits_[limit] = new QLineEdit;
    line->setPlaceholderText(setting.byDefault.empty() ? tr("no limit") : qs(setting.byDefault.front()));
    line->setMaximumWidth(9 * fontMetrics().horizontalAdvance('0'));
    addBlank(row, before, name, line, qs(setting.help));
    connect(line, &QLineEdit::editingFinished, this, [this, &setting, line] {
        const std::string text = line->text().trimmed().toStdString();
        attempt(qs(setting.label), [&] {
            edit([&](Target& target) { setting.set(target, text.empty() ? SettingValue{} : SettingValue{text}); });
        });
    });
}

void TargetPanel::listFigures(bool fresh) {
    figure_->clear();
    for (const FigureSpec& figure : document_.snapshot()->pipeline.figures)
        figure_->addItem(qs(figure.name), qs(figure.name));
    figure_->addItem(tr("all events"), qs(windowsFigure));
    if (fresh) {
        delays_->clear();
        graces_->clear();
        shown_.reset();
    }
    showTarget();
}

void TargetPanel::showTarget() {
    if (document_.snapshot())
        figure_->setCurrentIndex(static_cast<int>(controller_.plan().figure.value_or(figure_->count() - 1)));
    const Target& target = controller_.target();
    if (shown_ == target)
        return;
    shown_ = target;
    for (const auto& [limit, line] : limits_)
        line->setText(qs(absl::StrJoin(findSetting<Target>(nameOf(limit))->get(target), "")));
    stage_->setCurrentIndex(target.firstFigure ? 1 : 0);
    scope_->setCurrentIndex(target.everyWindow ? 2 : static_cast<int>(target.everyDay));
    if (target.maxChanged || target.maxOpen)
        more_->setChecked(true);
    error_->hide();
}

void TargetPanel::attempt(const QString& control, const std::function<void()>& change) {
    try {
        change();
        error_->clear();
    } catch (const Error& error) {
        error_->setText(control + ": " + qs(error.what()) + ".");
    }
    error_->setVisible(!error_->text().isEmpty());
}

void TargetPanel::edit(const std::function<void(Target&)>& change) {
    Target target = controller_.target();
    change(target);
    controller_.setTarget(target);
}

} // namespace tideline::ui
