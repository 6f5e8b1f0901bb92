#include "ui/widgets/widgets.h"

#include "ui/widgets/text_line.h"
#include "ui/widgets/theme.h"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QHeaderView>
#include <QMessageBox>
#include <QPaintEvent>
#include <QPainter>
#include <QPushButton>
#include <QRegularExpression>
#include <QScrollArea>
#include <QStyle>
#include <QTableView>

namespace tideline::ui {
namespace {

/// The style sheet would have the page and the card painted under every change of its cells.
class OpaqueTable : public QTableView {
protected:
    void paintEvent(QPaintEvent* event) override {
        viewport()->setAttribute(Qt::WA_OpaquePaintEvent);
        QPainter(viewport()).fillRect(event->rect(), theme().card);
        QTableView::paintEvent(event);
    }
};

} // namespace

QLabel* makeLabel(const QString& text, const char* role) {
    auto* label = new QLabel(text);
    label->setTextFormat(Qt::PlainText);
    label->setProperty("role", role);
    return label;
}

QLabel* makeParagraph(const QString& text, const char* role, const char* name) {
    QLabel* label = makeLabel(text, role);
    label->setObjectName(name);
    label->setWordWrap(true);
    return label;
}

QPushButton* makeLinkButton(const QString& text, const QString& toolTip) {
    auto* button = new QPushButton(text);
    button->setFlat(true);
    button->setAutoDefault(false);
    button->setFocusPolicy(Qt::TabFocus);
    button->setCursor(Qt::PointingHandCursor);
    button->setToolTip(toolTip);
    return button;
}

QTableView* makeTable(const QString& name) {
    auto* table = new OpaqueTable;
    styleTable(*table, name);
    return table;
}

void styleTable(QTableView& table, const QString& name) {
    table.setObjectName(name);
    // "causeEvents" is read out as "Table: cause events".
    table.setAccessibleName(
        QObject::tr("Table: %1").arg(QString(name).replace(QRegularExpression("([A-Z])"), " \\1").toLower()));
    table.setShowGrid(false);
    table.setWordWrap(false);
    table.setTabKeyNavigation(false);
    table.setSelectionBehavior(QAbstractItemView::SelectRows);
    table.setSelectionMode(QAbstractItemView::SingleSelection);
    table.setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    table.verticalHeader()->hide();
    table.verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    table.verticalHeader()->setDefaultSectionSize(table.fontMetrics().height() + 10);
    table.horizontalHeader()->setHighlightSections(false);
    table.horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
}

QScrollArea* makeScroller(QWidget* content) {
    auto* scroller = new QScrollArea;
    scroller->setWidget(content);
    scroller->setWidgetResizable(true);
    scroller->setFocusPolicy(Qt::NoFocus);
    return scroller;
}

QDialog* openSheet(QWidget& window, const QString& title, QWidget* content, QSize size) {
    auto* dialog = new QDialog(&window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(title);
    content->setAccessibleName(title);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    (new QVBoxLayout(dialog))->addWidget(content);
    dialog->layout()->addWidget(buttons);
    dialog->resize(size.boundedTo(window.size()));
    dialog->show();
    return dialog;
}

void showWarning(QWidget* parent, const QString& title, const QString& message) {
    QMessageBox box(QMessageBox::Warning, title, message.left(1).toUpper() + message.mid(1), QMessageBox::Ok, parent);
    box.setTextFormat(Qt::PlainText);
    box.exec();
}

void setStyleFlag(QWidget* widget, const char* name, bool on) {
    if (widget->property(name).toBool() == on)
        return;
    widget->setProperty(name, on);
    widget->style()->unpolish(widget);
    widget->style()->polish(widget);
}

QFont scaledFont(QFont font, double factor, QFont::Weight weight) {
    font.setPointSizeF(font.pointSizeF() * factor);
    font.setWeight(weight);
    return font;
}

ElidedLabel::ElidedLabel(const char* role, Qt::Alignment alignment) {
    setTextFormat(Qt::PlainText);
    setProperty("role", role);
    setAlignment(alignment | Qt::AlignVCenter);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
}

void ElidedLabel::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    drawTextLine(painter, rect(), alignment(), text(), Qt::ElideRight);
}

Card::Card(const QString& title)
    : title_(makeLabel(title, "title")), note_(new ElidedLabel("muted", Qt::AlignRight)), heading_(new QHBoxLayout),
      body_(new QVBoxLayout(this)) {
    setObjectName("card");
    body_->setContentsMargins(12, 9, 12, 9);
    body_->setSpacing(5);
    body_->addLayout(heading_);
    heading_->addWidget(title_);
    heading_->addWidget(note_, 1);
    if (title.isEmpty()) {
        title_->hide();
        note_->hide();
    }
}

} // namespace tideline::ui
