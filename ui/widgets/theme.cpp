#include "ui/widgets/theme.h"

#include <QAbstractSpinBox>
#include <QApplication>
#include <QComboBox>
#include <QEvent>
#include <QFile>
#include <QFont>
#include <QPalette>
#include <QRegularExpression>

namespace tideline::ui {
namespace {

const Theme light{0xF4F6F9, 0xFFFFFF, 0xE3E8EF, 0xD3DAE5, 0x1C2636, 0x62708A, 0x0B829D, 0xE4F3F8,
                  0x0072B2, 0xE69F00, 0x946400, 0x9254B8, 0xD05200, 0x009E73, 0x007F5C};
const Theme dark{0x12171F, 0x1B222D, 0x2A3442, 0x3B4759, 0xE6EBF2, 0x9AA7BC, 0x45BBD6, 0x1C3642,
                 0x56B4E9, 0xF2B01E, 0xF2B01E, 0xBC8AE0, 0xFF8445, 0x2FC498, 0x2FC498};

// A projector washes out pale greys and thin colours.
const Theme projectedLight{0xE6EAF0, 0xFFFFFF, 0xBFC8D6, 0x9AA6B9, 0x0B111C, 0x38445A, 0x05647A, 0xD3EBF3,
                           0x005A8F, 0xD98E00, 0x6E4A00, 0x743499, 0xB03F00, 0x007A58, 0x00603F};
const Theme projectedDark{0x05080C, 0x11161E, 0x45536A, 0x66778F, 0xFFFFFF, 0xCBD5E4, 0x6BD6EE, 0x1C4252,
                          0x7CC8F5, 0xFFC23D, 0xFFC23D, 0xD4A8F2, 0xFF9D68, 0x4FE0B4, 0x4FE0B4};

constexpr double defaultPoints = 10;
const Theme* current = &light;
bool isDark = false;
double currentScale = 1;

QPalette paletteOf(const Theme& colours) {
    QPalette palette(colours.card, colours.page);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, colours.text);
        palette.setColor(QPalette::Disabled, role, colours.muted);
    }
    palette.setColor(QPalette::Base, colours.card);
    palette.setColor(QPalette::AlternateBase, colours.page);
    palette.setColor(QPalette::PlaceholderText, colours.muted);
    palette.setColor(QPalette::Highlight, colours.accent);
    palette.setColor(QPalette::HighlightedText, colours.card);
    return palette;
}

QString styleSheetOf(const Theme& colours) {
    QFile file(":/resources/style.qss");
    QString sheet = file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
    const std::initializer_list<std::pair<const char*, QColor>> names{
        {"@page", colours.page},
        {"@card", colours.card},
        {"@line", colours.line},
        {"@border", colours.border},
        {"@text", colours.text},
        {"@muted", colours.muted},
        {"@accentSoft", colours.accentSoft},
        {"@accent", colours.accent},
        {"@droppedSoft", colours.tint(colours.dropped, 0.1)},
        {"@dropped", colours.dropped},
        {"@finalSoft", colours.tint(colours.final, 0.1)},
        {"@final", colours.final}};
    for (const auto& [name, colour] : names)
        sheet.replace(name, colour.name());
    QString scaled;
    qsizetype copied = 0;
    for (const QRegularExpressionMatch& size : QRegularExpression(R"(([\d.]+)pt\b)").globalMatch(sheet)) {
        scaled += sheet.mid(copied, size.capturedStart() - copied) +
                  QString::number(size.captured(1).toDouble() * currentScale) + "pt";
        copied = size.capturedEnd();
    }
    return scaled + sheet.mid(copied);
}

void restyle() {
    if (currentScale > 1)
        current = isDark ? &projectedDark : &projectedLight;
    else
        current = isDark ? &dark : &light;
    QApplication::setPalette(paletteOf(*current));
    qApp->setStyleSheet(styleSheetOf(*current));
}

} // namespace

QColor Theme::of(Fate fate) const {
    switch (fate) {
    case Fate::OnTime:
    case Fate::Behind: return onTime;
    case Fate::InGrace: return restated;
    case Fate::Diverted: return diverted;
    case Fate::PartlyLate:
    case Fate::Skipped:
    case Fate::Dropped: return dropped;
    case Fate::Unselected: return border;
    default: return muted;
    }
}

QColor Theme::of(Status status) const {
    switch (status) {
    case Status::Provisional: return restated;
    case Status::Final: return final;
    case Status::Flushed: return accent;
    case Status::NeverPublished: return dropped;
    default: return muted;
    }
}

QColor Theme::of(Policy policy) const {
    if (policy == Policy::Restate)
        return restated;
    return policy == Policy::Drop ? dropped : diverted;
}

QColor Theme::textOf(Status status) const {
    if (status == Status::Provisional)
        return restatedText;
    return status == Status::Final ? finalText : of(status);
}

QColor Theme::textOf(ReplayTable::Tone tone) const {
    switch (tone) {
    case ReplayTable::Tone::Early: return muted;
    case ReplayTable::Tone::OnTime: return finalText;
    case ReplayTable::Tone::Late: return restatedText;
    case ReplayTable::Tone::Retracted:
    case ReplayTable::Tone::Wrong: return dropped;
    case ReplayTable::Tone::Plain: break;
    }
    return text;
}

QColor Theme::tint(const QColor& colour, double strength) const {
    const auto mix = [strength](int ground, int ink) { return ground + qRound((ink - ground) * strength); };
    return {mix(card.red(), colour.red()), mix(card.green(), colour.green()), mix(card.blue(), colour.blue())};
}

const Theme& theme() {
    return *current;
}

namespace {

/// The wheel scrolls a column of settings, and never changes the one that passes under the pointer.
class WheelGuard : public QObject {
public:
    using QObject::QObject;

protected:
    bool eventFilter(QObject* watched, QEvent* event) override {
        if (event->type() != QEvent::Wheel ||
            (!qobject_cast<QComboBox*>(watched) && !qobject_cast<QAbstractSpinBox*>(watched)))
            return false;
        event->ignore();
        return true;
    }
};

} // namespace

void applyTheme(Appearance appearance) {
    // Qt 6.4 has no colour scheme to ask for, so the desktop's palette is read before ours replaces it.
    static const bool systemIsDark = QApplication::palette().window().color().lightness() < 128;
    static const bool styled = [] {
        QApplication::setStyle("Fusion");
        qApp->installEventFilter(new WheelGuard(qApp));
        QFont font = QApplication::font();
        font.setFamilies({"Inter", font.family()});
        font.setPointSizeF(defaultPoints);
        QApplication::setFont(font);
        return true;
    }();
    Q_UNUSED(styled)
    isDark = appearance == Appearance::Dark || (appearance == Appearance::System && systemIsDark);
    restyle();
}

double typeScale() {
    return currentScale;
}

void setTypeScale(double scale) {
    currentScale = scale;
    QFont font = QApplication::font();
    font.setPointSizeF(defaultPoints * scale);
    QApplication::setFont(font);
    restyle();
}

QColor withAlpha(QColor colour, double alpha) {
    colour.setAlphaF(static_cast<float>(alpha));
    return colour;
}

} // namespace tideline::ui
