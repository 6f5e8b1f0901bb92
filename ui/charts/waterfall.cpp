#include "ui/charts/waterfall.h"

#include "ui/widgets/qt_text.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <QMouseEvent>
#include <QPainter>

#include <algorithm>

namespace tideline::ui {
namespace {

using StepKind = WaterfallStep::Kind;

QColor colourOf(const WaterfallStep& step) {
    if (step.kind != StepKind::Cause)
        return step.kind == StepKind::Retries ? theme().accent : theme().tint(theme().muted, 0.6);
    switch (step.cause) {
    case CauseKind::FirstPublished: return theme().final;
    case CauseKind::Amended:
    case CauseKind::NewEvents: return theme().onTime;
    case CauseKind::LateEvents:
    case CauseKind::Merged:
    case CauseKind::Moved: return theme().restated;
    case CauseKind::Backfill:
    case CauseKind::Recomputed: return theme().accent;
    case CauseKind::Diverted: return theme().diverted;
    case CauseKind::Unpublished:
    case CauseKind::Stale: return theme().muted;
    default: return theme().dropped;
    }
}

/// Line by line, since an exported drawing keeps no patterned brush.
void paintHatching(QPainter& painter, const QRectF& bar) {
    constexpr double spacing = 7;
    painter.setPen(QPen(theme().muted, 1.6, Qt::SolidLine, Qt::FlatCap));
    for (int line = 0; line * spacing < bar.width() + bar.height(); ++line) {
        const double reach = line * spacing;
        const double down = std::min(reach, bar.height());
        const double along = std::min(reach, bar.width());
        painter.drawLine(bar.topLeft() + QPointF(reach - down, down), bar.topLeft() + QPointF(along, reach - along));
    }
    painter.setPen(QPen(theme().muted, 1));
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(bar);
}

/// The values at the two ends of the bars. They start at zero, unless the steps would then be too short to see.
std::pair<double, double> rangeOf(const std::vector<WaterfallStep>& steps) {
    constexpr double leastShare = 0.05;
    const auto [lowest, highest] = std::ranges::minmax(steps, {}, &WaterfallStep::to);
    const double reach = highest.to - lowest.to;
    if (reach > 0 && reach < leastShare * lowest.to)
        return {lowest.to - 2 * reach, highest.to};
    return {std::min(lowest.to, 0.0), std::max(highest.to, 0.0)};
}

} // namespace

Waterfall::Waterfall() {
    setObjectName("waterfall");
    setAccessibleName(tr("The causes of the change"));
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
}

void Waterfall::setSteps(std::vector<WaterfallStep> steps) {
    steps_ = std::move(steps);
    updateGeometry();
    update();
}

QSize Waterfall::sizeHint() const {
    return {300, qRound(rowOf(steps_.size()).top())};
}

void Waterfall::setChosen(std::optional<std::size_t> cause) {
    chosen_ = cause;
    update();
}

QRectF Waterfall::rowOf(std::size_t step) const {
    const double each = fontMetrics().height() * (steps_.size() > 5 ? 1.6 : 2);
    return {0, each * static_cast<double>(step), static_cast<double>(width()), each};
}

void Waterfall::paintEvent(QPaintEvent* /*event*/) {
    if (steps_.empty())
        return;
    const QFontMetrics bold(scaledFont(font(), 1, QFont::DemiBold));
    double labels = width() * 0.25;
    double amounts = 0;
    for (const WaterfallStep& step : steps_) {
        labels = std::min(std::max(labels, bold.horizontalAdvance(qs(step.label)) + 16.0), width() * 0.5);
        amounts = std::max(amounts, bold.horizontalAdvance(qs(step.amount)) + 20.0);
    }
    const std::pair<double, double> range = rangeOf(steps_);
    const double left = labels + amounts + 20;
    const auto xOf = [&](double value) {
        const double share = (value - range.first) / std::max(range.second - range.first, 1e-12);
        return left + std::max(share, 0.0) * (width() - left - 8);
    };

    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    for (std::size_t i = 0; i < steps_.size(); ++i) {
        const WaterfallStep& step = steps_[i];
        const QRectF row = rowOf(i);
        const bool isTotal = step.kind == StepKind::Total;
        painter.setPen(Qt::NoPen);
        painter.setBrush(step.kind == StepKind::Cause && chosen_ == i - 1 ? QBrush(theme().accentSoft) : QBrush());
        painter.drawRoundedRect(row, 6, 6);
        const QRectF bar(std::min(xOf(step.from), xOf(step.to)), row.top() + row.height() * 0.17,
                         std::max(std::abs(xOf(step.to) - xOf(step.from)), 2.0), row.height() * 0.66);
        if (step.kind == StepKind::Unexplained)
            paintHatching(painter, bar);
        else
            painter.fillRect(bar, colourOf(step));
        if (isTotal && range.first > 0) { // the break says that the bar is cut short
            painter.setPen(QPen(theme().card, 4));
            painter.drawLine(bar.bottomLeft() + QPointF(14, 2), bar.topLeft() + QPointF(24, -2));
        }
        painter.setPen(theme().text);
        painter.setFont(scaledFont(font(), 1, isTotal ? QFont::DemiBold : QFont::Normal));
        const double indent = isTotal ? 0 : 14;
        const QRectF room(indent, row.top(), labels - indent, row.height());
        const QString label = qs(step.label);
        // A long label takes two lines, if the row has room for them.
        if (painter.boundingRect(room, Qt::TextWordWrap, label).height() <= room.height() + 2)
            painter.drawText(room, Qt::AlignVCenter | Qt::TextWordWrap | Qt::TextDontClip, label);
        else
            painter.drawText(room, Qt::AlignVCenter,
                             painter.fontMetrics().elidedText(label, Qt::ElideRight, qRound(room.width())));
        painter.drawText(QRectF(labels, row.top(), amounts, row.height()), Qt::AlignVCenter | Qt::AlignRight,
                         qs(step.amount));
    }
}

void Waterfall::mousePressEvent(QMouseEvent* event) {
    for (std::size_t i = 0; i < steps_.size(); ++i) {
        if (steps_[i].kind == StepKind::Cause && rowOf(i).contains(event->position()))
            Q_EMIT causeChosen(i - 1);
    }
}

} // namespace tideline::ui
