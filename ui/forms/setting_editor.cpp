#include "ui/forms/setting_editor.h"

#include "core/base/enum_names.h"
#include "core/base/text.h"
#include "core/report/format/words.h"
#include "core/report/text/setting_words.h"
#include "core/settings/engines.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/widgets.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QStandardItemModel>

#include <algorithm>

namespace tideline::ui {
namespace {

SettingValue nonEmptyParts(const QString& text, char separator) {
    SettingValue parts = splitTrimmed(text.toStdString(), separator);
    std::erase(parts, "");
    return parts;
}

QComboBox* narrowComboBox() {
    auto* box = new QComboBox;
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setMinimumContentsLength(5);
    return box;
}

class LineEditor : public SettingEditor {
public:
    explicit LineEditor(const SettingInfo& setting) : line_(new QLineEdit) {
        adopt(line_, setting);
        line_->setPlaceholderText(setting.placeholder == "FIRING" ? tr("count:2, arrival:1m, event:10s")
                                  : setting.byDefault.empty()     ? tr("not set")
                                                                  : qs(absl::StrJoin(setting.byDefault, ", ")));
        connect(line_, &QLineEdit::editingFinished, this, [this] {
            if (line_->isModified())
                Q_EMIT edited(nonEmptyParts(line_->text(), '\n'));
        });
    }
    void setValue(const SettingValue& value) override { line_->setText(qs(absl::StrJoin(value, ","))); }

private:
    QLineEdit* line_;
};

/// One value a line, or else one text. It takes effect when the focus leaves, or with Ctrl+Enter.
class ListEditor : public SettingEditor {
public:
    explicit ListEditor(const SettingInfo& setting) : text_(new QPlainTextEdit), repeats_(setting.repeats) {
        adopt(text_, setting);
        text_->setTabChangesFocus(true);
        text_->setFixedHeight((repeats_ ? 5 : 3) * fontMetrics().height() + 16);
        if (repeats_)
            text_->setToolTip(text_->toolTip() + tr("<p>One on each line. Ctrl+Enter applies them.</p>"));
        text_->installEventFilter(this);
        if (&setting == findSetting<PipelineSettings>("figure"))
            addExamples();
    }
    void setValue(const SettingValue& value) override {
        if (const QString text = qs(absl::StrJoin(value, "\n")); text != text_->toPlainText())
            text_->setPlainText(text);
    }

protected:
    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        const bool applies = event->type() == QEvent::KeyPress &&
                             static_cast<QKeyEvent*>(event)->keyCombination() == (Qt::CTRL | Qt::Key_Return);
        if ((applies || event->type() == QEvent::FocusOut) && text_->document()->isModified())
            Q_EMIT edited(nonEmptyParts(text_->toPlainText(), repeats_ ? '\n' : '\0'));
        return applies;
    }

private:
    void addExamples() {
        QLabel* examples = makeParagraph(tr("One on each line, such as\n"
                                            "orders=count where type=purchase\n"
                                            "basket=sum(amount)/orders\n"
                                            "bounce=100*(windows with 1 event)/windows"),
                                         "muted");
        examples->setTextInteractionFlags(Qt::TextSelectableByMouse);
        auto* column = static_cast<QBoxLayout*>(layout());
        column->setDirection(QBoxLayout::TopToBottom);
        column->addWidget(examples);
    }

    QPlainTextEdit* text_;
    bool repeats_;
};

QString titleOfChoice(const SettingInfo& setting, const std::string& choice) {
    const std::string words = choiceWords(setting.name, choice);
    return qs(choice.size() > 3 || choice == "yes" || choice == "no" ? capitalised(words) : words);
}

/// The usual ones, by their scripts.
void listEncodings(QComboBox& box) {
    box.addItem("UTF-8", QString());
    for (const auto& [script, name] : {std::pair(tr("Western European"), "windows-1252"),
                                       {tr("Central European"), "windows-1250"},
                                       {tr("Cyrillic"), "windows-1251"},
                                       {tr("Greek"), "windows-1253"},
                                       {tr("Turkish"), "windows-1254"},
                                       {tr("Hebrew"), "windows-1255"},
                                       {tr("Arabic"), "windows-1256"},
                                       {tr("Baltic"), "windows-1257"},
                                       {tr("Thai"), "windows-874"},
                                       {tr("Japanese"), "cp932"},
                                       {tr("Korean"), "cp949"},
                                       {tr("Simplified Chinese"), "gb18030"},
                                       {tr("Traditional Chinese"), "big5"},
                                       {tr("Older Mac"), "macintosh"},
                                       {tr("Unicode"), "utf-16le"},
                                       {tr("Unicode"), "utf-16be"}})
        box.addItem(script + " (" + name + ")", QString(name));
    box.setMaxVisibleItems(box.count());
}

class ChoiceEditor : public SettingEditor {
public:
    explicit ChoiceEditor(const SettingInfo& setting) : box_(narrowComboBox()) {
        adopt(box_, setting);
        if (setting.name.ends_with("encoding"))
            listEncodings(*box_);
        else if (setting.byDefault.empty())
            box_->addItem(findSetting<PipelineSettings>(setting.name) ? tr("Default") : tr("Detect"), QString());
        for (const std::string& choice : setting.choices)
            box_->addItem(titleOfChoice(setting, choice), qs(choice));
        connect(box_, &QComboBox::activated, this,
                [this] { Q_EMIT edited(nonEmptyParts(box_->currentData().toString(), '\n')); });
    }

    /// A flag or a scenario may name an encoding that is not listed.
    void setValue(const SettingValue& value) override {
        const QString name = qs(absl::StrJoin(value, ", "));
        if (!name.isEmpty() && box_->findData(name) < 0)
            box_->addItem(name, name);
        box_->setCurrentIndex(std::max(box_->findData(name), 0));
    }

    void describeChoice(const std::string& choice, const QString& toolTip, bool enabled) override {
        QStandardItem* item = static_cast<QStandardItemModel*>(box_->model())->item(box_->findData(qs(choice)));
        item->setToolTip(toolTip);
        item->setEnabled(enabled);
    }

private:
    QComboBox* box_;
};

class SwitchEditor : public SettingEditor {
public:
    explicit SwitchEditor(const SettingInfo& setting) : box_(new QCheckBox) {
        adopt(box_, setting);
        connect(box_, &QCheckBox::clicked, this, [this](bool on) { Q_EMIT edited({on ? "true" : "false"}); });
    }
    void setValue(const SettingValue& value) override { box_->setChecked(value == SettingValue{"true"}); }

private:
    QCheckBox* box_;
};

class ColumnEditor : public SettingEditor {
public:
    explicit ColumnEditor(const SettingInfo& setting) : box_(narrowComboBox()), setting_(setting) {
        adopt(box_, setting);
        box_->setEditable(true);
        box_->setInsertPolicy(QComboBox::NoInsert);
        box_->setCompleter(nullptr);
        connect(box_, &QComboBox::activated, this, &ColumnEditor::commit);
        connect(box_->lineEdit(), &QLineEdit::editingFinished, this, &ColumnEditor::commit);
    }
    void setValue(const SettingValue& value) override { box_->setEditText(shown_ = qs(absl::StrJoin(value, ", "))); }
    void setColumns(const std::vector<std::string>& columns, const QString& fallback) override {
        box_->lineEdit()->setPlaceholderText(fallback);
        if (std::exchange(columns_, columns) == columns)
            return;
        const QString typed = box_->currentText();
        box_->clear();
        box_->addItem({});
        if (contains(setting_.placeholder, noColumn))
            box_->addItem(qs(noColumn));
        for (const std::string& column : columns)
            box_->addItem(qs(column));
        box_->setEditText(typed);
    }

private:
    void commit() {
        const QString text = box_->currentText();
        const bool isList = setting_.repeats && std::ranges::count(columns_, text.toStdString()) == 0;
        if (std::exchange(shown_, text) != text)
            Q_EMIT edited(nonEmptyParts(text, isList ? ',' : '\n'));
    }

    QComboBox* box_;
    const SettingInfo& setting_;
    std::vector<std::string> columns_;
    QString shown_;
};

/// The kind from a list, and its lengths as text.
class WindowEditor : public SettingEditor {
public:
    explicit WindowEditor(const SettingInfo& setting) : kind_(narrowComboBox()), detail_(new QLineEdit) {
        adopt(kind_, setting);
        static_cast<QBoxLayout*>(layout())->addWidget(detail_, 1);
        kind_->setMinimumContentsLength(6);
        detail_->setObjectName("windowLength");
        detail_->setMinimumWidth(56);
        detail_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        for (const std::string_view kind : namesOf(WindowKind{}))
            kind_->addItem(qs(capitalised(std::string(kind))));
        connect(kind_, &QComboBox::activated, this, [this](int index) { changeKind(static_cast<WindowKind>(index)); });
        connect(detail_, &QLineEdit::editingFinished, this, [this] {
            if (detail_->isModified())
                Q_EMIT edited({std::string(nameOf(window_.kind)) + ":" + detail_->text().toStdString()});
        });
    }
    void setValue(const SettingValue& value) override {
        window_ = parseWindow(value.front());
        kind_->setCurrentIndex(static_cast<int>(window_.kind));
        detail_->setText(qs(value.front()).section(':', 1));
        const QStringList meanings{tr("Size"), tr("Size/slide, such as 60s/20s"), tr("day, week or month"), tr("Gap"),
                                   tr("Size/step, such as 1h/10m")};
        detail_->setToolTip(meanings[kind_->currentIndex()]);
        detail_->setAccessibleName(detail_->toolTip());
    }

private:
    void changeKind(WindowKind kind) {
        if (kind != window_.kind)
            Q_EMIT edited({toString(WindowSpec{kind, window_.size, std::max(window_.size / 2, Duration(1))})});
    }

    QComboBox* kind_;
    QLineEdit* detail_;
    WindowSpec window_;
};

} // namespace

SettingEditor* SettingEditor::create(const SettingInfo& setting) {
    switch (setting.type) {
    case SettingType::Choice: return new ChoiceEditor(setting);
    case SettingType::Switch: return new SwitchEditor(setting);
    case SettingType::Column: return new ColumnEditor(setting);
    case SettingType::Window: return new WindowEditor(setting);
    default: break;
    }
    if (setting.name.ends_with("encoding"))
        return new ChoiceEditor(setting);
    if (setting.repeats && (!contains(setting.placeholder, ",") || setting.placeholder.starts_with("at=")))
        return new ListEditor(setting);
    return new LineEditor(setting);
}

SettingEditor* SettingEditor::createParagraph(const SettingInfo& setting) {
    return new ListEditor(setting);
}

void SettingEditor::adopt(QWidget* control, const SettingInfo& setting) {
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(0, 0, 0, 0);
    row->setSpacing(4);
    row->addWidget(control, 1);
    setFocusProxy(control);
    control->setObjectName(qs(setting.name));
    control->setAccessibleName(qs(setting.label));
    control->setToolTip(settingToolTip(setting));
}

QString settingToolTip(const SettingInfo& setting) {
    QString rows;
    const auto addRow = [&rows](const QString& where, const QString& name) {
        rows += "<tr><td>" + where + "&nbsp;&nbsp;</td><td>" + name + "</td></tr>";
    };
    for (std::size_t i = 0; i < enginesWithApis && findSetting<PipelineSettings>(setting.name); ++i) {
        const auto engine = static_cast<Engine>(i);
        const EngineTerm term = termOf(engine, setting.name);
        QStringList names{escaped(term.name)};
        for (const std::string& choice : setting.choices) {
            if (const std::string_view name = termOf(engine, setting.name, choice).name; !name.empty())
                names.append(escaped(choice) + ": " + escaped(name));
        }
        names.removeAll(QString());
        if (!term.lack.empty() || !names.isEmpty())
            addRow(qs(titleOf(engine)), term.lack.empty() ? names.join("<br>") : tr("<i>has none</i>"));
    }
    addRow(tr("Flag"), "<code>--" + qs(setting.name) + "</code>");
    return "<p>" + escaped(withControlNames(setting.help)) + ".</p><table>" + rows + "</table>";
}

} // namespace tideline::ui
