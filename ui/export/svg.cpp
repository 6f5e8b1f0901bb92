#include "core/report/document/report_document.h"
#include "ui/export/drawing.h"
#include "ui/widgets/qt_text.h"

#include <QFontInfo>

#include <cmath>

namespace tideline::ui {
namespace {

QString number(double value) {
    return QString::number(std::round(value * 100) / 100, 'g', 9);
}

QString paint(const char* property, const QColor& colour) {
    const QString plain = QString(R"( %1="%2")").arg(property, colour.name());
    return colour.alpha() == 255 ? plain
                                 : plain + QString(R"( %1-opacity="%2")").arg(property, number(colour.alphaF()));
}

QString rectAttributes(const QRectF& rect) {
    return QString(R"(x="%1" y="%2" width="%3" height="%4")")
        .arg(number(rect.x()), number(rect.y()), number(rect.width()), number(rect.height()));
}

QString strokeOf(const QPen& pen) {
    if (pen.style() == Qt::NoPen)
        return {};
    const double width = pen.widthF() > 0 ? pen.widthF() : 1;
    QString style = paint("stroke", pen.color()) + QString(R"( stroke-width="%1")").arg(number(width));
    if (pen.capStyle() != Qt::FlatCap)
        style += QString(R"( stroke-linecap="%1")").arg(pen.capStyle() == Qt::RoundCap ? "round" : "square");
    if (pen.joinStyle() == Qt::RoundJoin || pen.joinStyle() == Qt::BevelJoin)
        style += QString(R"( stroke-linejoin="%1")").arg(pen.joinStyle() == Qt::RoundJoin ? "round" : "bevel");
    QStringList dashes;
    for (const double length : pen.dashPattern())
        dashes.append(number(length * width));
    return dashes.isEmpty() ? style : style + QString(R"( stroke-dasharray="%1")").arg(dashes.join(' '));
}

/// Qt's hatches and patterns have no short form, and read as a tint.
QString fillOf(const QBrush& brush) {
    if (brush.style() == Qt::NoBrush)
        return R"( fill="none")";
    QColor colour = brush.gradient() ? brush.gradient()->stops().front().second : brush.color();
    if (brush.style() != Qt::SolidPattern && !brush.gradient())
        colour.setAlpha(colour.alpha() / 4);
    return paint("fill", colour);
}

QString pathData(const QPainterPath& path, QPointF shift) {
    QString data;
    for (int i = 0; i < path.elementCount(); ++i) {
        const QPainterPath::Element element = path.elementAt(i);
        data += QChar("MLC "[element.type]) + number(element.x + shift.x()) + ' ' + number(element.y + shift.y());
    }
    return data;
}

/// An element, and the attributes that it can share with its neighbours.
struct Element {
    QString style;
    QString markup;
};

struct ElementWriter {
    Element operator()(const RecordedDrawing::Shape& shape) const {
        const QString style = fillOf(shape.brush) + strokeOf(shape.pen) +
                              (shape.path.fillRule() == Qt::OddEvenFill ? "" : R"( fill-rule="nonzero")");
        if (!shape.isEllipse)
            return {style, QString(R"(<path d="%1"/>)").arg(pathData(shape.path, shift))};
        const QRectF box = shape.path.controlPointRect().translated(shift);
        return {style, QString(R"(<ellipse cx="%1" cy="%2" rx="%3" ry="%4"/>)")
                           .arg(number(box.center().x()), number(box.center().y()), number(box.width() / 2),
                                number(box.height() / 2))};
    }

    Element operator()(const RecordedDrawing::Words& words) const {
        const QPointF at = words.baseline + shift;
        return {
            paint("fill", words.colour) +
                QString(R"( font-size="%1" font-weight="%2")").arg(number(words.pixelSize)).arg(words.font.weight()) +
                (QFontInfo(words.font).fixedPitch() ? R"( font-family="monospace")" : ""),
            QString(
                R"(<text x="%1" y="%2" textLength="%3" lengthAdjust="spacingAndGlyphs" xml:space="preserve">%4</text>)")
                .arg(number(at.x()), number(at.y()), number(words.width), qs(markupEscaped(words.text.toStdString())))};
    }

    Element operator()(const RecordedDrawing::Bitmap& bitmap) const {
        return {{},
                QString(R"(<image %1 preserveAspectRatio="none" href="data:image/png;base64,%2"/>)")
                    .arg(rectAttributes(bitmap.rect.translated(shift)),
                         QByteArray::fromStdString(pngOf(bitmap.image)).toBase64())};
    }

    QPointF shift;
};

Element elementOf(const RecordedDrawing::Mark& mark) {
    const QTransform& matrix = mark.transform;
    const bool onlyShifts = matrix.type() <= QTransform::TxTranslate;
    Element element =
        std::visit(ElementWriter{onlyShifts ? QPointF(matrix.dx(), matrix.dy()) : QPointF()}, mark.content);
    if (!onlyShifts) {
        element.style += QString(R"svg( transform="matrix(%1 %2 %3 %4 %5 %6)")svg")
                             .arg(matrix.m11())
                             .arg(matrix.m12())
                             .arg(matrix.m21())
                             .arg(matrix.m22())
                             .arg(matrix.dx())
                             .arg(matrix.dy());
    }
    if (mark.opacity < 1)
        element.style += QString(R"( opacity="%1")").arg(number(mark.opacity));
    return element;
}

} // namespace

std::string svgOf(const RecordedDrawing& drawing, const std::string& id) {
    QString svg =
        QString(
            R"(<svg xmlns="http://www.w3.org/2000/svg" width="%1" height="%2" viewBox="0 0 %1 %2" )"
            R"(font-family="Inter,system-ui,sans-serif" fill-rule="evenodd"><rect width="%1" height="%2" fill="%3"/>)")
            .arg(drawing.size.width())
            .arg(drawing.size.height())
            .arg(drawing.ground.name());
    int clips = 0;
    for (auto mark = drawing.marks.begin(); mark != drawing.marks.end();) {
        const QRectF clip = mark->clip;
        const QString name = qs(id) + '-' + QString::number(++clips);
        svg += QString(R"svg(<clipPath id="%1"><rect %2/></clipPath><g clip-path="url(#%1)">)svg")
                   .arg(name, rectAttributes(clip));
        std::optional<QString> style;
        for (; mark != drawing.marks.end() && mark->clip == clip; ++mark) {
            const Element element = elementOf(*mark);
            if (style != element.style)
                svg += (style ? "</g>\n<g" : "\n<g") + element.style + '>';
            style = element.style;
            svg += element.markup;
        }
        svg += "</g></g>\n";
    }
    return (svg + "</svg>\n").toStdString();
}

} // namespace tideline::ui
