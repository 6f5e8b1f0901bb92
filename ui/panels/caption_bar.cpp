#include "ui/panels/caption_bar.h"

#include "core/query/user_input.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/text_line.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QRegularExpression>

#include <cmath>
#include <utility>

namespace tideline::ui {

std::pair<QString, QString> splitHeadline(const QString& text) {
    static const QRegularExpression endOfSentence(R"([.?!]”?\s)");
    const QRegularExpressionMatch end = endOfSentence.match(text);
    const qsizetype length = end.hasMatch() ? end.capturedEnd() : text.size();
    return {text.left(length), text.mid(length)};
}

QWidget* makeChoiceButtons(LessonController& lesson) {
    auto* buttons = new QWidget;
    auto* row = new QHBoxLayout(buttons);
    row->setContentsMargins(0, 0, 0, 0);
    row->setAlignment(Qt::AlignCenter);
    const auto offer = [buttons, row, &lesson] {
        qDeleteAll(buttons->findChildren<QPushButton*>());
        for (const std::string& choice : lesson.asking() ? lesson.stop().choices : std::vector<std::string>()) {
            auto* button = new QPushButton(qs(choice).replace("&", "&&"));
            button->setObjectName(QString("choice%1").arg(row->count()));
            button->setFocusPolicy(Qt::TabFocus);
            setStyleFlag(button, "choice", true);
            row->addWidget(button);
            button->setShortcut(row->count() < 10 ? QString::number(row->count()) : QString());
            // Later, since the answer deletes its button.
            QObject::connect(
                button, &QPushButton::clicked, &lesson, [&lesson, choice] { lesson.answer(choice); },
                Qt::QueuedConnection);
        }
        buttons->setMaximumWidth(row->count() > 0 ? QWIDGETSIZE_MAX : 0);
    };
    QObject::connect(&lesson, &LessonController::changed, buttons, offer);
    offer();
    return buttons;
}

CaptionBar::CaptionBar(Workspace& workspace, LessonController* lesson)
    : workspace_(workspace), lesson_(lesson), place_(makeLabel({}, "accent")), text_(new QLabel),
      buttons_(new QWidget) {
    setObjectName("captionBar");
    setFixedHeight(4 * fontMetrics().height() + 2);
    place_->setObjectName("stopPlace");
    place_->setMinimumWidth(fontMetrics().horizontalAdvance(tr("10 of 10 ")));
    text_->setObjectName("caption");
    text_->setTextFormat(Qt::RichText);
    text_->setWordWrap(true);
    text_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    // Outside the layout, which every new text would otherwise set going.
    auto* room = new QWidget;
    text_->setParent(room);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(18, 0, 12, 0);
    row->addWidget(place_);
    row->addWidget(room, 1);
    row->addWidget(buttons_);
    place_->hide();
    buttons_->hide();
    connect(&workspace, &Workspace::positionChanged, this, &CaptionBar::refresh);
    connect(&workspace.document, &Document::comparisonChanged, this, &CaptionBar::refresh);
    connect(&workspace.document, &Document::previewChanged, this, &CaptionBar::refresh);
    if (lesson) {
        addButtons();
        connect(lesson, &LessonController::changed, this, &CaptionBar::refresh);
    }
}

void CaptionBar::addButtons() {
    auto* row = new QHBoxLayout(buttons_);
    row->setContentsMargins(0, 0, 0, 0);
    row->addWidget(makeChoiceButtons(*lesson_));
    const auto add = [&](const char* name, const QString& toolTip, void (LessonController::*run)()) {
        auto* button = new QPushButton;
        button->setObjectName(name);
        button->setToolTip(toolTip);
        button->setFocusPolicy(Qt::TabFocus);
        row->addWidget(button);
        connect(button, &QPushButton::clicked, lesson_, run);
        return button;
    };
    reset_ = add("resetStop", tr("Back to this stop as it was written"), &LessonController::reset);
    previous_ = add("previousStop", tr("The stop before (Page Up)"), &LessonController::previous);
    next_ = add("nextStop", tr("Go on (Page Down)"), &LessonController::next);
    previous_->setText(tr("Back"));
}

void CaptionBar::refresh() {
    if (!workspace_.snapshot() || !isVisible())
        return;
    const bool leads = lesson_ && !lesson_->stops().empty();
    place_->setVisible(leads);
    buttons_->setVisible(leads);
    setStyleFlag(this, "asking", leads && lesson_->asking());
    if (leads)
        showButtons(lesson_->away() || !lesson_->changes().empty());
    const Stop* stop =
        lesson_ ? nullptr
                : stopAt(workspace_.document.scenario(), workspace_.snapshot()->replay, workspace_.position());
    layout()->activate();
    showText(lesson_ ? lesson_->text() : stop && !stop->caption.empty() ? qs(stop->caption) : workspace_.narration());
}

void CaptionBar::showButtons(bool departed) {
    const bool asking = lesson_->asking();
    place_->setText(asking ? tr("Predict") : lesson_->place());
    reset_->setText(lesson_->changes().empty() ? tr("Back to the stop") : tr("Reset"));
    reset_->setVisible(departed);
    previous_->setEnabled(lesson_->hasPrevious());
    next_->setText(asking                 ? tr("Reveal")
                   : lesson_->hasNext()   ? tr("Next")
                   : lesson_->following() ? tr("Next lesson")
                                          : tr("All lessons"));
    setStyleFlag(next_, "primary", !asking || lesson_->stop().choices.empty());
}

/// The first sentence stands out, and long texts are set smaller.
void CaptionBar::showText(const QString& text) {
    plain_ = text;
    const auto [lead, rest] = splitHeadline(text);
    text_->setGeometry(text_->parentWidget()->rect());
    for (const auto& [size, ownLine] :
         {std::pair(1.15, true), {1.05, true}, {1.05, false}, {0.92, false}, {0.8, false}}) {
        const QFont scaled = fontFor(text, scaledFont(font(), size));
        const double lines = ownLine ? std::ceil(1.12 * widthOfLine(lead, scaled) / text_->width()) +
                                           std::ceil(1.04 * widthOfLine(rest, scaled) / text_->width())
                                     : std::ceil(1.1 * widthOfLine(text, scaled) / text_->width());
        if (lines * QFontMetricsF(scaled).height() <= text_->height() - 4 || size < 0.9) {
            text_->setFont(scaled);
            text_->setText("<b>" + lead.toHtmlEscaped() + "</b>" + (ownLine && !rest.isEmpty() ? "<br>" : "") +
                           rest.toHtmlEscaped());
            return;
        }
    }
}

void CaptionBar::resizeEvent(QResizeEvent* /*event*/) {
    refresh();
}

void CaptionBar::showEvent(QShowEvent* /*event*/) {
    refresh();
}

} // namespace tideline::ui
