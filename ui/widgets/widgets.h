#pragma once

#include <QFrame>
#include <QLabel>

class QBoxLayout;
class QDialog;
class QPushButton;
class QScrollArea;
class QTableView;

// The few building blocks that every view is made of. resources/style.qss gives them their look.
namespace tideline::ui {

/// Plain text. `role` is one of the style sheet's: title, muted, accent, error, brand.
QLabel* makeLabel(const QString& text, const char* role = "");
/// The same in as many lines as it needs.
QLabel* makeParagraph(const QString& text, const char* role = "", const char* name = "");
QPushButton* makeLinkButton(const QString& text, const QString& toolTip = {});
/// Rows of one height, selected whole, without grid or row numbers.
QTableView* makeTable(const QString& name);
void styleTable(QTableView& table, const QString& name);
/// It fits `content` to its width and height for as long as that has room.
QScrollArea* makeScroller(QWidget* content);
/// Opens a dialog that only shows `content`, at most as large as `window`.
QDialog* openSheet(QWidget& window, const QString& title, QWidget* content, QSize size);
/// A warning box whose message stays plain text.
void showWarning(QWidget* parent, const QString& title, const QString& message);
/// Sets a property that the style sheet tests.
void setStyleFlag(QWidget* widget, const char* name, bool on);
QFont scaledFont(QFont font, double factor, QFont::Weight weight = QFont::Normal);

/// One line that gives way with an ellipsis instead of widening its parent.
class ElidedLabel : public QLabel {
public:
    explicit ElidedLabel(const char* role, Qt::Alignment alignment);
    /// These leave the text out of it, which would be measured again with every change.
    QSize minimumSizeHint() const override { return {0, fontMetrics().height()}; }
    QSize sizeHint() const override { return minimumSizeHint(); }
    int heightForWidth(int /*width*/) const override { return -1; }

protected:
    void paintEvent(QPaintEvent* event) override;
};

class Card : public QFrame {
public:
    /// With an empty title it has no heading.
    explicit Card(const QString& title);

    void setTitle(const QString& title) { title_->setText(title); }
    /// A quiet remark at the right of the heading.
    void setNote(const QString& note) { note_->setText(note); }
    QBoxLayout* heading() const { return heading_; }
    QBoxLayout* body() const { return body_; }

private:
    QLabel* title_;
    QLabel* note_;
    QBoxLayout* heading_;
    QBoxLayout* body_;
};

} // namespace tideline::ui
