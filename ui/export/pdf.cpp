#include "ui/export/pdf.h"

#include "ui/export/pdf_pages.h"

#include <algorithm>
#include <numeric>

namespace tideline::ui {
namespace {

// Paper is white whatever the window's theme is.
constexpr QRgb ink = 0x1C2636;
constexpr QRgb muted = 0x62708A;
constexpr QRgb accent = 0x0B829D;
constexpr QRgb accentSoft = 0xE4F3F8;
constexpr QRgb rule = 0xD3DAE5;
constexpr QRgb shade = 0xF4F6F9;

constexpr int bodySize = 40;
constexpr int smallSize = 34;
constexpr double gap = 26;
constexpr double cellPadding = 30;
/// A picture shrinks this far rather than leave the rest of a page empty.
constexpr double minScale = 0.8;

/// Every column gets what it wants if there is room. Otherwise the widest share what the others leave, and wrap.
std::vector<double> fitted(std::vector<double> widths, double room) {
    std::vector<double> sorted = widths;
    std::ranges::sort(sorted);
    double left = room;
    double maximum = room;
    for (std::size_t i = 0; i < sorted.size() && maximum == room; ++i) {
        if (const double share = left / static_cast<double>(sorted.size() - i); sorted[i] > share)
            maximum = share;
        left -= sorted[i];
    }
    for (double& width : widths)
        width = std::min(width, maximum);
    const double spare =
        (room - std::accumulate(widths.begin(), widths.end(), 0.0)) / static_cast<double>(widths.size());
    for (double& width : widths)
        width += std::min(spare, 160.0);
    return widths;
}

class PdfWriter {
public:
    PdfWriter(const ReportDocument& report, const std::vector<RecordedDrawing>& pictures)
        : report_(report), pictures_(pictures),
          pages_(report.title, report.kind + " · " + report.title, {30, QFont::Normal, muted}) {}

    std::string write() {
        flow(report_.kind, {bodySize, QFont::DemiBold, accent}, 0);
        flow(report_.title, {78, QFont::Bold, ink}, gap);
        for (; next_ < report_.blocks.size();)
            std::visit(*this, report_.blocks[next_++]);
        return pages_.finish();
    }

    void operator()(const ReportDocument::Heading& heading) {
        pages_.skip(heading.minor ? gap / 2 : 1.6 * gap);
        pages_.makeRoom(heading.startsPage ? pages_.height() : 110 + startOfNext());
        flow(heading.text, {heading.minor ? bodySize : 52, QFont::DemiBold, ink}, gap / 2);
    }

    void operator()(const ReportDocument::Paragraph& paragraph) {
        using Tone = ReportDocument::Paragraph::Tone;
        if (paragraph.tone == Tone::Lead)
            box(paragraph.text, {44, QFont::Medium, ink}, accentSoft);
        else if (paragraph.tone == Tone::Alarm) // reversed, so that it stands out in black and white too
            box(paragraph.text, {44, QFont::Bold, 0xFFFFFF}, ink);
        else
            flow(paragraph.text,
                 paragraph.tone == Tone::Note ? TextStyle{smallSize, QFont::Normal, muted}
                                              : TextStyle{bodySize, QFont::Normal, ink},
                 gap);
    }

    void operator()(const ReportDocument::Code& code) { box(code.text, {30, QFont::Normal, ink, true}, shade); }

    void operator()(const Summary& facts) {
        const double indent = pages_.width() * 0.2;
        for (const SummaryLine& line : facts) {
            const TextBlock label(line.label, {36, QFont::Normal, muted}, indent - gap, pages_.device());
            pages_.makeRoom(label.height());
            label.paint(pages_.painter(), {0, pages_.y});
            const double below = pages_.y + label.height();
            flow(line.text, {36, QFont::Normal, ink}, 4, indent);
            if (label.lines() > 1 && below - pages_.y < label.height())
                pages_.y = std::max(pages_.y, below);
        }
        pages_.skip(gap);
    }

    void operator()(const TextTable& table) {
        // A table with many columns is set smaller before its cells wrap.
        int size = smallSize;
        const auto wanted = [&] {
            const std::vector<double> widths = widthsOf(table, size);
            return std::accumulate(widths.begin(), widths.end(), 0.0);
        };
        while (size > 28 && table.header.size() > 4 && wanted() > pages_.width())
            size -= 2;
        const std::vector<double> widths = fitted(widthsOf(table, size), pages_.width());
        const std::vector<TextBlock> header = cellsOf(table, table.header, {size, QFont::DemiBold, muted}, widths);
        pages_.makeRoom(heightOf(header) + 3 * size * 2);
        paintRow(header, widths);
        for (const std::vector<std::string>& texts : table.rows) {
            const std::vector<TextBlock> cells = cellsOf(table, texts, {size, QFont::Normal, ink}, widths);
            if (!pages_.fits(heightOf(cells))) {
                pages_.makeRoom(pages_.height());
                paintRow(header, widths);
            }
            paintRow(cells, widths);
        }
        pages_.skip(gap);
        if (table.omitted > 0)
            (*this)(ReportDocument::Paragraph{omissionText(table), ReportDocument::Paragraph::Tone::Note});
    }

    void operator()(const ReportDocument::Picture& picture) {
        const RecordedDrawing& drawing = pictures_.at(picture.slot);
        pages_.makeRoom(heightOf(picture));
        QPainter& painter = pages_.painter();
        painter.save();
        painter.translate(0, pages_.y);
        // Not quite to the edge, where the page would cut its outline.
        const double scale =
            std::min((pages_.width() - 6) / drawing.size.width(), (pages_.height() - pages_.y) / drawing.size.height());
        painter.scale(scale, scale);
        play(drawing, painter);
        painter.restore();
        pages_.y += scale * drawing.size.height() + gap;
    }

    void operator()(const ReportDocument::Steps& /*steps*/) {}
    void operator()(const ReportDocument::Player& /*player*/) {}
    /// A page cannot carry a file; the report's last section says how to make it.
    void operator()(const ReportDocument::Attachment& /*file*/) {}

private:
    /// The least that it needs.
    double heightOf(const ReportDocument::Picture& picture) const {
        const QSize size = pictures_.at(picture.slot).size;
        return minScale * pages_.width() * size.height() / size.width();
    }

    static double heightOf(const std::vector<TextBlock>& cells) {
        return cells.empty() ? 0 : std::ranges::max_element(cells, {}, &TextBlock::height)->height() + 14;
    }

    /// How much of the next block must stay with its heading.
    double startOfNext() const {
        double needed = 0;
        for (const ReportDocument::Block& block : std::span(report_.blocks).subspan(next_)) {
            if (const auto* picture = std::get_if<ReportDocument::Picture>(&block))
                return needed + heightOf(*picture);
            if (needed += 150; needed > 330 || !std::holds_alternative<ReportDocument::Paragraph>(block))
                break;
        }
        return 330;
    }

    void flow(const std::string& text, const TextStyle& type, double after, double indent = 0) {
        const TextBlock passage(text, type, pages_.width() - indent, pages_.device());
        for (int line = 0; line < passage.lines(); ++line) {
            pages_.makeRoom(passage.lineHeight());
            passage.paintLine(pages_.painter(), line, {indent, pages_.y});
            pages_.y += passage.lineHeight();
        }
        pages_.y += after;
    }

    void box(const std::string& text, const TextStyle& type, const QColor& colour) {
        const TextBlock passage(text, type, pages_.width() - 2 * cellPadding, pages_.device());
        const double height = passage.height() + 2 * gap;
        if (height > pages_.height() / 2) {
            flow(text, type, gap);
            return;
        }
        pages_.makeRoom(height);
        pages_.painter().setPen(Qt::NoPen);
        pages_.painter().setBrush(colour);
        pages_.painter().drawRoundedRect(QRectF(0, pages_.y, pages_.width(), height), 18, 18);
        passage.paint(pages_.painter(), {cellPadding, pages_.y + gap});
        pages_.y += height + gap;
    }

    std::vector<double> widthsOf(const TextTable& table, int size) {
        std::vector<double> widths(table.header.size());
        const auto measure = [&](const std::vector<std::string>& cells, QFont::Weight weight) {
            for (std::size_t i = 0; i < std::min(cells.size(), widths.size()); ++i)
                widths[i] =
                    std::max(widths[i], TextBlock(cells[i], {size, weight}, pages_.width(), pages_.device()).width() +
                                            cellPadding + 2);
        };
        measure(table.header, QFont::DemiBold);
        for (const std::vector<std::string>& cells : table.rows)
            measure(cells, QFont::Normal);
        return widths;
    }

    std::vector<TextBlock> cellsOf(const TextTable& table, const std::vector<std::string>& texts, const TextStyle& type,
                                   const std::vector<double>& widths) {
        std::vector<TextBlock> cells;
        for (std::size_t i = 0; i < std::min(texts.size(), widths.size()); ++i)
            cells.emplace_back(texts[i], type, widths[i] - cellPadding, pages_.device(),
                               i < table.firstNumber ? Qt::AlignLeft : Qt::AlignRight);
        return cells;
    }

    void paintRow(const std::vector<TextBlock>& cells, const std::vector<double>& widths) {
        double x = 0;
        for (std::size_t i = 0; i < cells.size(); ++i) {
            cells[i].paint(pages_.painter(), {x, pages_.y + 7});
            x += widths[i];
        }
        pages_.y += heightOf(cells);
        pages_.painter().setPen(QPen(QColor(rule), 1.5));
        pages_.painter().drawLine(QPointF(0, pages_.y),
                                  QPointF(std::accumulate(widths.begin(), widths.end(), -cellPadding), pages_.y));
    }

    const ReportDocument& report_;
    const std::vector<RecordedDrawing>& pictures_;
    PdfPages pages_;
    std::size_t next_ = 0;
};

} // namespace

std::string pdfOf(const ReportDocument& report, const std::vector<RecordedDrawing>& pictures) {
    return PdfWriter(report, pictures).write();
}

} // namespace tideline::ui
