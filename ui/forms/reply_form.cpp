#include "ui/forms/reply_form.h"

#include "core/base/enum_names.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/widgets.h"

#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScrollArea>
#include <QTextBlock>
#include <QtMath>

#include <set>

namespace tideline::ui {

namespace {

/// It grows with its text, so that the whole reply reads at a glance.
class GrowingEdit : public QPlainTextEdit {
public:
    GrowingEdit(const QString& name, const std::string& text) : QPlainTextEdit(qs(text)) {
        setObjectName(name);
        setTabChangesFocus(true);
        setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        document()->setDocumentMargin(1);
        connect(this, &QPlainTextEdit::textChanged, this, [this] { fit(); });
        fit();
    }

protected:
    void resizeEvent(QResizeEvent* event) override {
        QPlainTextEdit::resizeEvent(event);
        fit();
    }

private:
    void fit() {
        constexpr double frame = 10;
        double height = frame;
        for (QTextBlock block = document()->begin(); block.isValid(); block = block.next())
            height += blockBoundingRect(block).height();
        setFixedHeight(qCeil(height));
    }
};

} // namespace

ReplyForm::ReplyForm(const Inquiry& inquiry, const Replay& replay, Complaint complaint)
    : inquiry_(inquiry), replay_(replay), complaint_(std::move(complaint)) {
    auto* sheet = new QWidget;
    auto* rows = new QFormLayout(sheet);
    rows->setContentsMargins(0, 0, 6, 0);
    rows->setVerticalSpacing(2);
    rows->setSizeConstraint(QLayout::SetMinimumSize);
    const ReplyWriter plain(inquiry, replay, {});
    QLineEdit* title = addLine(*rows, tr("Title"), "replyTitle", complaint_.title,
                               [this](const std::string& text) { complaint_.title = text; });
    title->setPlaceholderText(qs(plain.title()));
    setFocusProxy(title);
    auto* note = new GrowingEdit("replyNote", complaint_.note);
    note->setPlaceholderText(tr("Your own words at the top, if any"));
    rows->addRow(tr("Note"), note);
    connect(note, &QPlainTextEdit::textChanged, this, [this, note] {
        complaint_.note = note->toPlainText().trimmed().toStdString();
        Q_EMIT edited();
    });
    if (inquiry.isReplayed() && canBeMoney(replay.pipeline, inquiry.answer.question.selection))
        addLine(*rows, tr("Currency"), "replyCurrency", complaint_.currency, [this](const std::string& text) {
            complaint_.currency = text;
        })->setPlaceholderText(plain.currency().empty() ? tr("such as € or USD") : qs(plain.currency()));
    addCauses(*rows);
    addSentences(*rows);

    QScrollArea* scroller = makeScroller(sheet);
    scroller->setMinimumSize(100 * fontMetrics().horizontalAdvance('0'), 29 * fontMetrics().lineSpacing());
    QPushButton* restore = makeLinkButton(tr("Restore the sentences"));
    restore->setObjectName("restoreSentences");
    restore->setAutoDefault(false);
    connect(restore, &QPushButton::clicked, this, [this] {
        for (const auto& [sentence, edit] : sentences_)
            edit->setPlainText(qs(sentence.original));
    });
    auto* hint = new QHBoxLayout;
    hint->addWidget(
        makeLabel(tr("Change any sentence, or empty it to leave it out. The scenario keeps your words."), "muted"), 1);
    hint->addWidget(restore);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 4);
    layout->addWidget(scroller, 1);
    layout->addLayout(hint);
}

QLineEdit* ReplyForm::addLine(QFormLayout& rows, const QString& label, const QString& name, const std::string& text,
                              const std::function<void(const std::string&)>& set) {
    auto* line = new QLineEdit(qs(text));
    line->setObjectName(name);
    line->setAccessibleName(label);
    rows.addRow(label, line);
    connect(line, &QLineEdit::textChanged, this, [this, set](const QString& typed) {
        set(typed.trimmed().toStdString());
        rewrite();
    });
    return line;
}

void ReplyForm::addCauses(QFormLayout& rows) {
    std::set<CauseKind> kinds;
    for (const std::vector<Cause>* causes : {&inquiry_.answer.explanation.causes, &inquiry_.rest}) {
        for (const Cause& cause : *causes) {
            if (!kinds.insert(cause.kind).second)
                continue;
            const std::string usual = ReplyWriter(inquiry_, replay_, {}).wordsFor(cause.kind);
            addLine(rows, tr("Cause %1").arg(kinds.size()), "cause " + qs(nameOf(cause.kind)),
                    writer().wordsFor(cause.kind),
                    [this, usual, kind = cause.kind](const std::string& words) {
                        renameCause(complaint_, kind, words == usual ? "" : words);
                    })
                ->setPlaceholderText(qs(usual));
        }
    }
}

void ReplyForm::addSentences(QFormLayout& rows) {
    const ReplyText reply = writer().text();
    const std::array labels{tr("Headline"), tr("Story"), tr("Which to use"), tr("Outlook"), tr("Check")};
    rows.addItem(new QSpacerItem(0, 8));
    for (std::size_t section = 0; section < labels.size(); ++section) {
        const ReplySentences& own = *reply.sections().at(section);
        for (const ReplySentence& sentence : own) {
            auto* edit = new GrowingEdit(QString("sentence%1").arg(sentences_.size() + 1), sentence.text);
            edit->setAccessibleName(labels.at(section));
            edit->setPlaceholderText(tr("Left out"));
            rows.addRow(&sentence == own.data() ? labels.at(section) : QString(), edit);
            connect(edit, &QPlainTextEdit::textChanged, this, [this, edit, index = sentences_.size()] {
                ReplySentence& typed = sentences_[index].first;
                typed.text = edit->toPlainText().trimmed().toStdString();
                reword(complaint_, typed);
                Q_EMIT edited();
            });
            sentences_.emplace_back(sentence, edit);
        }
    }
}

void ReplyForm::rewrite() {
    const ReplyText reply = writer().text();
    ReplySentences fresh;
    for (const ReplySentences* section : reply.sections())
        fresh.insert(fresh.end(), section->begin(), section->end());
    for (std::size_t i = 0; i < std::min(fresh.size(), sentences_.size()); ++i) {
        auto& [sentence, edit] = sentences_[i];
        const bool isOwn = sentence.text != sentence.original;
        reword(complaint_, {sentence.original, sentence.original});
        sentence.original = fresh[i].original;
        if (isOwn)
            reword(complaint_, sentence);
        else
            edit->setPlainText(qs(sentence.original));
    }
    Q_EMIT edited();
}

} // namespace tideline::ui
