#include "core/base/enum_names.h"
#include "core/settings/setting_table.h"
#include "ui/panels/tune_panels.h"
#include "ui/widgets/qt_text.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>

#include <functional>
#include <utility>

namespace tideline::ui {
namespace {

class TargetPanel : public Card {
public:
    TargetPanel(Document& document, TuneController& controller)
        : Card({}), document_(document), controller_(controller), error_(makeParagraph({}, "error", "targetError")) {
        body()->setContentsMargins(12, 5, 12, 5);
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        body()->addLayout(sentence_);
        sentence_->addWidget(addRow());
        addFigures();
        addLimit(tr("is first published within"), "maxWait", Limit::Wait);
        addLimit(tr("and is"), "targetPercent", Limit::Completeness);
        addChoice(tr("complete"), "targetStage", {tr("when final"), tr("at first")}, {&Target::firstFigure});
        addChoice({}, "targetScope", {tr("over the whole log"), tr("on every day"), tr("in every window")},
                  {&Target::everyDay, &Target::everyWindow});
        sentence_->addWidget(addRow(), 1);
        addLimit(tr("and final within"), "maxFinal", Limit::Final);
        QPushButton* more = add({}, "moreLimits", tr("More limits"), makeLinkButton(tr("More limits")));
        QWidget* rarer = addRow();
        body()->addWidget(rarer);
        addLimit(tr("Windows that may ever change"), "maxChanged", Limit::Changed);
        addLimit(tr("Windows open at once"), "maxOpen", Limit::Open);
        addSteps(tr("Delays to try"), "sweptDelays", &SweepPlan::delays);
        addSteps(tr("Graces to try"), "sweptGraces", &SweepPlan::graces);
        body()->addWidget(error_);
        error_->hide();
        rarer->hide();
        connect(more, &QPushButton::clicked, rarer, [rarer] { rarer->setVisible(rarer->isHidden()); });
        connect(&document, &Document::scenarioChanged, rarer, [this, rarer] {
            if (controller_.target().maxChanged || controller_.target().maxOpen)
                rarer->show();
        });
    }

private:
    /// In a narrow window the sentence goes on in a second line.
    void resizeEvent(QResizeEvent* /*event*/) override {
        const int needed = sentence_->itemAt(0)->sizeHint().width() + sentence_->itemAt(1)->sizeHint().width() + 32;
        sentence_->setDirection(width() < needed ? QBoxLayout::TopToBottom : QBoxLayout::LeftToRight);
    }

    QWidget* addRow() {
        auto* row = new QWidget;
        row_ = new QHBoxLayout(row);
        row_->setContentsMargins(0, 0, 0, 0);
        row_->addStretch(1);
        return row;
    }

    template <typename Field>
    Field* add(const QString& before, const char* name, const QString& hint, Field* field) {
        field->setObjectName(name);
        field->setAccessibleName(hint);
        field->setToolTip("<p>" + hint + "</p>");
        if (!before.isEmpty())
            row_->insertWidget(row_->count() - 1, makeLabel(before));
        row_->insertWidget(row_->count() - 1, field);
        return field;
    }

    /// What `take` refuses is said under the name of its control.
    void onTyped(QLineEdit* line, const QString& name, const std::function<void(const std::string&)>& take) {
        connect(line, &QLineEdit::editingFinished, this, [this, line, name, take] {
            error_->clear();
            try {
                take(line->text().trimmed().toStdString());
            } catch (const Error& error) {
                error_->setText(name + ": " + qs(error.what()) + ".");
            }
            error_->setVisible(!error_->text().isEmpty());
        });
    }

    void addLimit(const QString& before, const char* name, Limit limit) {
        const Setting<Target>& setting = *findSetting<Target>(nameOf(limit));
        QLineEdit* line = add(before, name, qs(setting.help), new QLineEdit);
        line->setPlaceholderText(setting.byDefault.empty() ? tr("no limit") : qs(setting.byDefault.front()));
        line->setFixedWidth(9 * fontMetrics().horizontalAdvance('0'));
        onTyped(line, qs(setting.label), [this, &setting](const std::string& text) {
            controller_.editTarget(
                [&](Target& target) { setting.set(target, text.empty() ? SettingValue{} : SettingValue{text}); });
        });
        // Another edit of the scenario leaves it as it is typed.
        connect(&document_, &Document::scenarioChanged, line, [this, &setting, line, shown = SettingValue()]() mutable {
            if (const SettingValue value = setting.get(controller_.target()); std::exchange(shown, value) != value)
                line->setText(qs(absl::StrJoin(value, "")));
        });
    }

    void addSteps(const QString& before, const char* name, std::vector<Duration> SweepPlan::*steps) {
        QLineEdit* line = add(before, name, tr("The only ones to try, such as 0, 30s, 5m"), new QLineEdit);
        line->setPlaceholderText(tr("search"));
        onTyped(line, before,
                [this, steps](const std::string& text) { controller_.setSteps(steps, parseSteps(text)); });
        connect(&document_, &Document::snapshotChanged, line, [line](bool, bool fresh) {
            if (fresh)
                line->clear();
        });
    }

    /// Each choice after the first turns one of the switches on.
    void addChoice(const QString& before, const char* name, const QStringList& choices,
                   const QList<bool Target::*>& switches) {
        QComboBox* box = add(before, name, tr("It must hold %1").arg(choices.join(tr(" or "))), new QComboBox);
        box->addItems(choices);
        connect(box, &QComboBox::activated, this, [this, switches](int index) {
            controller_.editTarget([&](Target& target) {
                for (int i = 0; i < switches.size(); ++i)
                    target.*switches[i] = index == i + 1;
            });
        });
        connect(&document_, &Document::scenarioChanged, box, [this, box, switches] {
            for (int i = 0; i <= switches.size(); ++i)
                box->setCurrentIndex(i == 0 || controller_.target().*switches[i - 1] ? i : box->currentIndex());
        });
    }

    void addFigures() {
        QComboBox* box = add({}, "targetFigure", tr("The figure whose completeness counts"), new QComboBox);
        box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        connect(box, &QComboBox::activated, this, [this, box] {
            controller_.editTarget(
                [box](Target& target) { target.figure = box->currentData().toString().toStdString(); });
        });
        connect(&document_, &Document::scenarioChanged, box, [this, box] {
            box->clear();
            for (const FigureSpec& figure : document_.pipeline().figures)
                box->addItem(qs(figure.name), qs(figure.name));
            box->addItem(tr("all events"), qs(windowsFigure));
            box->setCurrentIndex(
                static_cast<int>(tunedFigure(document_.pipeline(), controller_.target()).value_or(box->count() - 1)));
        });
    }

    Document& document_;
    TuneController& controller_;
    QLabel* error_;
    QBoxLayout* row_ = nullptr;
    QBoxLayout* sentence_ = new QHBoxLayout;
};

} // namespace

Card* makeTargetPanel(Document& document, TuneController& controller) {
    return new TargetPanel(document, controller);
}

} // namespace tideline::ui
