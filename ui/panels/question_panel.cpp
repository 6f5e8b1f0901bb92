#include "ui/panels/question_panel.h"

#include "core/base/text.h"
#include "core/query/user_input.h"
#include "core/report/format/words.h"
#include "ui/forms/settings_form.h"
#include "ui/panels/view_filter_panel.h"
#include "ui/widgets/qt_text.h"

#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>

namespace tideline::ui {

QuestionPanel::QuestionPanel(Workspace& workspace, ExplainController& controller)
    : workspace_(workspace), controller_(controller), saw_(new QLineEdit), from_(new QLineEdit), to_(new QComboBox),
      other_(makeLinkButton({})), form_(makeForm()) {
    auto* card = new Card({});
    saw_->setObjectName("saw");
    saw_->setAccessibleName(tr("Or ask about a number that someone saw"));
    saw_->setPlaceholderText(tr("such as 48,210"));
    other_->setObjectName("askOther");
    card->body()->addWidget(makeLabel(saw_->accessibleName(), "muted"));
    card->body()->addWidget(saw_);
    card->body()->addWidget(other_, 0, Qt::AlignLeft);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(8);
    layout->addWidget(card);
    layout->addWidget(form_);
    showQuestion();

    for (const QLineEdit* line : {saw_, from_, to_->lineEdit()})
        connect(line, &QLineEdit::editingFinished, this, &QuestionPanel::ask);
    connect(to_, &QComboBox::activated, this, &QuestionPanel::ask);
    connect(other_, &QPushButton::clicked, this, &QuestionPanel::toggleForm);
    connect(&controller, &ExplainController::changed, this, &QuestionPanel::showQuestion);
}

QWidget* QuestionPanel::makeForm() {
    auto* form = new ViewFilterPanel(workspace_);
    to_->setEditable(true);
    to_->setInsertPolicy(QComboBox::NoInsert);
    to_->addItems({"end", "settled"});
    auto* rows = new QFormLayout;
    rows->setVerticalSpacing(4);
    const auto addRow = [rows](const QString& label, const char* name, QWidget* field, const QString& hint) {
        field->setObjectName(name);
        field->setAccessibleName(label);
        field->setToolTip("<p>" + hint + "</p>");
        rows->addRow(makeLabel(label, "muted"), field);
    };
    addRow(tr("From"), "from", from_, tr("An arrival time such as 09:05 or 16 Dec 09:00, or start."));
    addRow(tr("To"), "to", to_,
           tr("An arrival time; end, for the end of the log; or settled, for the answer with every event counted."));
    auto* consumer = new SettingsForm({"consumer"}, SettingsForm::Labels::Beside);
    form->body()->addLayout(rows);
    form->body()->addWidget(consumer);
    consumer->follow(workspace_.document);
    return form;
}

void QuestionPanel::ask() {
    const ExplainInput asked{from_->text().trimmed(), to_->currentText().trimmed(), saw_->text().trimmed()};
    const bool typed = saw_->isModified();
    saw_->setModified(false);
    if (controller_.usesForm() && asked != controller_.asked())
        controller_.ask(asked);
    else if (!controller_.usesForm() && typed)
        asked.saw.isEmpty() ? controller_.chooseFirst() : controller_.choose(Complaint{.saw = asked.saw.toStdString()});
}

void QuestionPanel::openForm() {
    ExplainInput asked{.saw = saw_->text().trimmed()};
    if (const auto result = controller_.result(); result && result->inquiry.isReplayed()) {
        const ReplaySnapshot& snapshot = *result->snapshot;
        const ExplainResult& answer = result->answer();
        const auto& [selection, consumer, from, to] = answer.question;
        const auto momentText = [&snapshot](Position position, std::optional<Instant> typed) {
            if (!typed && (position.rows == 0 || position == snapshot.replay.end()))
                return QString(position.rows == 0 ? "start" : "end");
            const Instant time = typed.value_or(snapshot.replay.timeOf(position));
            return qs(snapshot.times.date(time) + " " + snapshot.times.clock(time));
        };
        asked.from = answer.saw ? QString() : momentText(from, answer.fromTime);
        asked.to = to ? momentText(*to, answer.toTime) : "settled";
        workspace_.document.show(
            {selectableName(selection, snapshot.pipeline),
             selection.key ? std::optional(std::string(snapshot.log.keys.text(*selection.key))) : std::nullopt,
             selection.period, snapshot.pipeline.reportZone});
    }
    controller_.ask(asked);
}

void QuestionPanel::toggleForm() {
    isOpen_ = !isOpen_;
    if (!isOpen_) {
        controller_.leaveForm();
        showQuestion();
        return;
    }
    openForm();
    showQuestion();
    from_->setFocus();
    from_->selectAll();
}

void QuestionPanel::showQuestion() {
    // An open form follows a click in the list, unless it has no fields for that question.
    if (const auto result = controller_.result(); isOpen_ && result && !controller_.usesForm() && !controller_.busy()) {
        isOpen_ = controller_.isListed() && result->inquiry.isReplayed() && !result->answer().question.selection.group;
        if (isOpen_)
            openForm();
    }
    isOpen_ = isOpen_ || controller_.usesForm();
    const ExplainInput& asked = controller_.asked();
    form_->setVisible(isOpen_);
    other_->setText(isOpen_ ? tr("Hide the form") : tr("Choose the figure and the moments…"));
    from_->setPlaceholderText(asked.saw.isEmpty() ? tr("the playhead") : tr("when it was seen"));
    if (!from_->hasFocus())
        from_->setText(asked.from);
    if (!to_->hasFocus())
        to_->setEditText(asked.to);
    if (const auto& result = controller_.result(); result && !saw_->hasFocus())
        saw_->setText(result->answer().saw ? qs(amountText(result->answer().saw)) : QString());
}

} // namespace tideline::ui
