#include "ui/export/pdf.h"

#include "core/base/version.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/text_line.h"

#include <QAbstractTextDocumentLayout>
#include <QBuffer>
#include <QPainter>
#include <QPdfWriter>
#include <QTextCursor>
#include <QTextTable>

#include <algorithm>

namespace tideline::ui {
namespace {

// Paper is white whatever the window's theme is.
constexpr QRgb ink = 0x1C2636;
constexpr QRgb muted = 0x62708A;
constexpr QRgb accent = 0x0B829D;
constexpr QRgb accentSoft = 0xE4F3F8;
constexpr QRgb rule = 0xD3DAE5;
constexpr QRgb shade = 0xF4F6F9;

// Lengths are in dots.
constexpr int dotsPerInch = 300;
constexpr int bodySize = 40;
constexpr int smallSize = 34;
constexpr double gap = 26;
constexpr double footerRoom = 110;
/// A picture shrinks this far rather than leave the rest of a page empty.
constexpr double minScale = 0.8;

struct TextStyle {
    int size = bodySize;
    QFont::Weight weight = QFont::Normal;
    QRgb colour = ink;
    bool fixedPitch = false;

    QFont fontOf(const QString& text) const {
        QFont font = fixedPitch ? QFont("monospace") : QFont();
        font.setPixelSize(size);
        font.setWeight(weight);
        font.setHintingPreference(QFont::PreferNoHinting);
        // Shaping swaps signs beside digits for glyphs that stand for no character, and copying then loses them.
        return fontFor(text, font);
    }
};

/// Fills the cursor's block.
void setText(QTextCursor cursor, const std::string& text, const TextStyle& style, QTextBlockFormat block = {}) {
    QTextCharFormat letters;
    letters.setFont(style.fontOf(qs(text)));
    letters.setForeground(QColor(style.colour));
    block.setLineHeight(115, QTextBlockFormat::ProportionalHeight);
    block.setLayoutDirection(Qt::LeftToRight);
    cursor.setBlockFormat(block);
    cursor.insertText(qs(text).replace('\n', QChar::LineSeparator), letters);
}

/// Qt lays the text out on pages. It leaves an empty line for each picture, which is then painted as vectors.
class PdfWriter {
public:
    PdfWriter(const ReportDocument& report, const std::vector<RecordedDrawing>& pictures)
        : report_(report), pictures_(pictures) {
        buffer_.open(QIODevice::WriteOnly);
        writer_.setTitle(qs(report.title));
        writer_.setCreator("Tideline " + qs(version()));
        writer_.setResolution(dotsPerInch);
        writer_.setPageLayout(
            {QPageSize(QPageSize::A4), QPageLayout::Portrait, {17, 17, 17, 10}, QPageLayout::Millimeter});
        text_.setDocumentMargin(0);
        text_.setUseDesignMetrics(true);
        text_.setPageSize({1.0 * writer_.width(), writer_.height() - footerRoom});
    }

    std::string write() {
        say(report_.kind, {bodySize, QFont::DemiBold, accent}, 0);
        say(report_.title, {78, QFont::Bold});
        for (const ReportDocument::Block& block : report_.blocks)
            std::visit(*this, block);
        QPainter painter(&writer_);
        for (int page = 0; page <= pageAt(rectOf(text_.lastBlock()).top() - gap - 2); ++page) {
            if (page > 0)
                writer_.newPage();
            paintPage(painter, page);
        }
        painter.end();
        return buffer_.data().toStdString();
    }

    void operator()(const ReportDocument::Heading& heading) {
        QTextBlockFormat block;
        block.setTopMargin(heading.startsPage ? 0 : heading.minor ? 1.5 * gap : 2.6 * gap);
        block.setPageBreakPolicy(heading.startsPage ? QTextFormat::PageBreak_AlwaysBefore
                                                    : QTextFormat::PageBreak_Auto);
        // A heading right below another goes wherever that one goes.
        if (!heading_.isValid() || heading_.next() != text_.lastBlock())
            heading_ = text_.lastBlock();
        say(heading.text, {heading.minor ? bodySize : 52, QFont::DemiBold}, gap / 2, block);
        if (roomLeft() < 330 && !heading.startsPage)
            turnPageAt(heading_);
    }

    void operator()(const ReportDocument::Paragraph& paragraph) {
        using Tone = ReportDocument::Paragraph::Tone;
        if (paragraph.tone == Tone::Lead)
            box(paragraph.text, {44, QFont::Medium}, accentSoft);
        else if (paragraph.tone == Tone::Alarm) // reversed, so that it stands out in black and white too
            box(paragraph.text, {44, QFont::Bold, 0xFFFFFF}, ink);
        else
            say(paragraph.text,
                paragraph.tone == Tone::Note ? TextStyle{smallSize, QFont::Normal, muted} : TextStyle());
    }

    void operator()(const ReportDocument::Code& code) { box(code.text, {30, QFont::Normal, ink, true}, shade); }

    void operator()(const Summary& facts) {
        QTextTableFormat format;
        format.setColumnWidthConstraints(
            {QTextLength(QTextLength::PercentageLength, 20), QTextLength(QTextLength::PercentageLength, 80)});
        const QTextTable* table = addTable(facts.size(), 2, format);
        for (int row = 0; const SummaryLine& line : facts) {
            setText(table->cellAt(row, 0).firstCursorPosition(), line.label, {36, QFont::Normal, muted});
            setText(table->cellAt(row++, 1).firstCursorPosition(), line.text, {36});
        }
    }

    void operator()(const TextTable& texts) {
        QTextTableFormat format;
        format.setHeaderRowCount(1);
        format.setBorderCollapse(true);
        const QTextTable* table = addTable(texts.rows.size() + 1, texts.header.size(), format);
        const int size = texts.header.size() > 8 ? 30 : smallSize;
        for (std::size_t row = 0; row <= texts.rows.size(); ++row) {
            const std::vector<std::string>& cells = row == 0 ? texts.header : texts.rows[row - 1];
            for (std::size_t column = 0; column < texts.header.size(); ++column) {
                QTextTableCell cell = table->cellAt(static_cast<int>(row), static_cast<int>(column));
                QTextTableCellFormat ruled;
                ruled.setPadding(7);
                ruled.setLeftPadding(column == 0 ? 0 : size);
                ruled.setBottomBorder(1.5);
                ruled.setBottomBorderStyle(QTextFrameFormat::BorderStyle_Solid);
                ruled.setBottomBorderBrush(QColor(rule));
                cell.setFormat(ruled);
                QTextBlockFormat block;
                block.setAlignment(column < texts.firstNumber ? Qt::AlignLeft : Qt::AlignRight);
                setText(cell.firstCursorPosition(), column < cells.size() ? cells[column] : "",
                        row == 0 ? TextStyle{size, QFont::DemiBold, muted} : TextStyle{size}, block);
            }
        }
        if (texts.omitted > 0)
            say(omissionText(texts), {smallSize, QFont::Normal, muted});
    }

    void operator()(const ReportDocument::Picture& picture) {
        const RecordedDrawing& drawing = pictures_.at(picture.slot);
        // Not quite to the edge, where the page would cut its outline.
        const double whole = (text_.pageSize().width() - 6) * drawing.size.height() / drawing.size.width();
        const QTextBlock line = text_.lastBlock();
        // It takes along its heading, if only a few words stand between.
        if (roomLeft() < minScale * whole)
            turnPageAt(heading_.isValid() && rectOf(line).top() - rectOf(heading_).top() < 450 ? heading_ : line);
        const double height = std::min(whole, roomLeft() - gap);
        placed_.push_back({&drawing, rectOf(line).top(), height / drawing.size.height()});
        QTextCursor cursor(line);
        QTextBlockFormat room = line.blockFormat();
        room.setLineHeight(height + gap - 2, QTextBlockFormat::FixedHeight);
        cursor.setBlockFormat(room);
        cursor.insertBlock({}, {});
        heading_ = {};
    }

    // Paper cannot step, play or carry a file. The report's last section says how to make the files.
    void operator()(const ReportDocument::Steps& /*steps*/) {}
    void operator()(const ReportDocument::Player& /*player*/) {}
    void operator()(const ReportDocument::Attachment& /*file*/) {}

private:
    struct PlacedPicture {
        const RecordedDrawing* drawing = nullptr;
        double top = 0;
        double scale = 1;
    };

    QRectF rectOf(const QTextBlock& block) const { return text_.documentLayout()->blockBoundingRect(block); }
    int pageAt(double y) const { return static_cast<int>(y / text_.pageSize().height()); }

    double roomLeft() const {
        const double y = rectOf(text_.lastBlock()).top();
        return (pageAt(y) + 1) * text_.pageSize().height() - y;
    }

    static void turnPageAt(const QTextBlock& block) {
        QTextBlockFormat turned;
        turned.setPageBreakPolicy(QTextFormat::PageBreak_AlwaysBefore);
        turned.setTopMargin(0);
        QTextCursor(block).mergeBlockFormat(turned);
    }

    /// The document always ends with an empty block, which the next part fills.
    void say(const std::string& words, const TextStyle& style, double after = gap, QTextBlockFormat block = {}) {
        block.setBottomMargin(after);
        QTextCursor end(text_.lastBlock());
        setText(end, words, style, block);
        end.insertBlock({}, {});
    }

    QTextTable* addTable(std::size_t rows, std::size_t columns, QTextTableFormat format) {
        format.setBorder(0);
        format.setCellSpacing(0);
        format.setBottomMargin(2 * gap);
        if (roomLeft() < 300)
            format.setPageBreakPolicy(QTextFormat::PageBreak_AlwaysBefore);
        return QTextCursor(text_.lastBlock())
            .insertTable(std::max(static_cast<int>(rows), 1), std::max(static_cast<int>(columns), 1), format);
    }

    void box(const std::string& words, const TextStyle& style, QRgb ground) {
        QTextTableFormat format;
        format.setWidth(QTextLength(QTextLength::PercentageLength, 100));
        format.setCellPadding(gap);
        format.setBackground(QColor(ground));
        setText(addTable(1, 1, format)->cellAt(0, 0).firstCursorPosition(), words, style);
    }

    void paintPage(QPainter& painter, int page) {
        const QRectF part({0, page * text_.pageSize().height()}, text_.pageSize());
        painter.setTransform(QTransform::fromTranslate(0, -part.top()));
        text_.drawContents(&painter, part);
        for (const auto& [drawing, top, scale] : placed_) {
            painter.setTransform(QTransform::fromTranslate(0, top - part.top()).scale(scale, scale));
            if (pageAt(top + 1) == page)
                play(*drawing, painter);
        }
        painter.resetTransform();
        const QString footer = qs(report_.kind + " · " + report_.title);
        painter.setFont(TextStyle{30}.fontOf(footer));
        painter.setPen(muted);
        const QRectF line(0, writer_.height() - 44, writer_.width(), 44);
        drawTextLine(painter, line.adjusted(0, 0, -200, 0), Qt::AlignLeft, footer, Qt::ElideRight);
        drawTextLine(painter, line.adjusted(0, 0, -6, 0), Qt::AlignRight, QString::number(page + 1));
    }

    const ReportDocument& report_;
    const std::vector<RecordedDrawing>& pictures_;
    QBuffer buffer_;
    QPdfWriter writer_{&buffer_};
    QTextDocument text_;
    /// The latest, until a picture follows it.
    QTextBlock heading_;
    std::vector<PlacedPicture> placed_;
};

} // namespace

std::string pdfOf(const ReportDocument& report, const std::vector<RecordedDrawing>& pictures) {
    return PdfWriter(report, pictures).write();
}

} // namespace tideline::ui
