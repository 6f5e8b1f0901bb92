#include "ui/panels/stop_strip.h"

#include "ui/widgets/qt_text.h"
#include "ui/widgets/widgets.h"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QScopedValueRollback>

#include <absl/strings/str_join.h>

namespace tideline::ui {

StopStrip::StopStrip(LessonController& lesson, const QList<QAction*>& commands)
    : lesson_(lesson), list_(new QListWidget), caption_(new QLineEdit), question_(new QLineEdit),
      choices_(new QLineEdit), answer_(new QComboBox) {
    setObjectName("bar");
    setFocusProxy(caption_);
    list_->setObjectName("stops");
    list_->setAccessibleName(tr("The lesson’s stops"));
    list_->setFlow(QListView::LeftToRight);
    list_->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list_->setDragDropMode(QAbstractItemView::InternalMove);
    list_->setFixedHeight(3 * fontMetrics().height() + 4);
    auto* top = new QHBoxLayout;
    top->addWidget(list_, 1);
    for (QAction* command : commands) {
        QPushButton* button = makeLinkButton(command->iconText(), command->text().remove('&'));
        top->addWidget(button);
        connect(button, &QPushButton::clicked, command, &QAction::trigger);
    }
    auto* words = new QHBoxLayout;
    for (const auto& [field, name, hint, share] :
         {std::tuple(caption_, "stopCaption", tr("Caption: its first sentence is the headline"), 3),
          {question_, "stopQuestion", tr("A question to ask first"), 2},
          {choices_, "stopChoices", tr("Choices, as in One; Two"), 1}}) {
        field->setObjectName(name);
        field->setAccessibleName(hint);
        field->setPlaceholderText(hint);
        words->addWidget(field, share);
        connect(field, &QLineEdit::textEdited, this, &StopStrip::reword);
        connect(field, &QLineEdit::editingFinished, this, [this] { step_ = UndoStep::New; });
    }
    answer_->setObjectName("stopAnswer");
    answer_->setAccessibleName(tr("The choice that is right"));
    answer_->setMinimumContentsLength(10);
    words->addWidget(makeLabel(tr("Right:"), "words"));
    words->addWidget(answer_);
    auto* layout = new QVBoxLayout(this);
    layout->addLayout(top);
    layout->addLayout(words);

    connect(answer_, &QComboBox::activated, this, &StopStrip::reword);
    connect(list_, &QListWidget::currentRowChanged, this, [this](int row) {
        if (row >= 0)
            lesson_.goTo(static_cast<std::size_t>(row));
    });
    // Later, since the list is still in the middle of its drop.
    connect(
        list_->model(), &QAbstractItemModel::rowsMoved, this,
        [this](const QModelIndex&, int from, int, const QModelIndex&, int before) {
            lesson_.move(static_cast<std::size_t>(from), static_cast<std::size_t>(before > from ? before - 1 : before));
        },
        Qt::QueuedConnection);
    connect(&lesson, &LessonController::changed, this, &StopStrip::refresh);
}

void StopStrip::refresh() {
    const std::vector<Stop>& stops = lesson_.stops();
    const QSignalBlocker quiet(list_);
    // The items stay, since one of them may be under way in a drag.
    while (std::cmp_greater(list_->count(), stops.size()))
        delete list_->item(0);
    for (int row = 0; const Stop& each : stops) {
        QListWidgetItem* item = row < list_->count() ? list_->item(row) : new QListWidgetItem(list_);
        const QString moment = qs(each.at).section('=', -1).section('T', -1).remove('Z');
        item->setText(QString("%1 · %2%3\n%4")
                          .arg(QString::number(++row), each.predict.empty() ? "" : tr("asks · "), moment,
                               qs(each.caption).simplified()));
        item->setSizeHint(QSize(10, 2) * fontMetrics().height() + QSize(0, 8));
    }
    const Stop stop = stops.empty() ? Stop() : lesson_.stop();
    list_->setCurrentRow(stops.empty() ? -1 : static_cast<int>(lesson_.index()));
    answer_->clear();
    for (const std::string& choice : stop.choices)
        answer_->addItem(qs(choice));
    answer_->setCurrentText(qs(stop.answer));
    for (const auto& [field, text] : {std::pair(caption_, stop.caption),
                                      {question_, stop.predict},
                                      {choices_, absl::StrJoin(stop.choices, "; ")}}) {
        field->setEnabled(!stops.empty());
        if (!rewording_ && field->text() != qs(text)) {
            field->setText(qs(text));
            field->setCursorPosition(0);
            step_ = UndoStep::New;
        }
    }
}

void StopStrip::reword() {
    const QScopedValueRollback typing(rewording_, true);
    Stop stop = lesson_.stop();
    stop.caption = caption_->text().toStdString();
    stop.predict = question_->text().toStdString();
    stop.choices = splitTrimmed(choices_->text().toStdString(), ';');
    std::erase(stop.choices, "");
    // The right one keeps its words, or while those are being retyped its place.
    stop.answer = answer_->currentText().toStdString();
    if (const auto place = static_cast<std::size_t>(std::max(answer_->currentIndex(), 0));
        std::ranges::count(stop.choices, stop.answer) == 0)
        stop.answer = stop.choices.empty() ? "" : stop.choices[std::min(place, stop.choices.size() - 1)];
    lesson_.reword(stop, std::exchange(step_, UndoStep::Same));
}

} // namespace tideline::ui
