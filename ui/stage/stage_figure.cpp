#include "ui/stage/stage_figure.h"

#include "core/analysis/lookup/job_history.h"
#include "core/report/text/replay_tables.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/text_line.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <algorithm>

namespace tideline::ui {
namespace {

using Columns = std::vector<std::size_t>;

QString inColour(const QString& html, const QColor& colour) {
    return QString("<span style='color:%1'>%2</span>").arg(colour.name(), html);
}

QString heldAt(const PolicyComparison& comparison, Consumer consumer, Position position) {
    return qs(amountText(comparison.consumers[static_cast<std::size_t>(consumer)].at(position)));
}

QString lastRowsOf(const ReplayTable& table, std::size_t count, const Columns& columns) {
    QString html = table.lines.size() > count ? "<tr><td>…</td></tr>" : "";
    for (std::size_t row = std::max(table.lines.size(), count) - count; row < table.lines.size(); ++row) {
        html += "<tr>";
        for (const std::size_t column : columns)
            html += "<td>" + inColour(escaped(table.text.rows[row][column]), theme().textOf(table.lines[row].tone)) +
                    " &nbsp;</td>";
        html += "</tr>";
    }
    return table.lines.empty() ? tr("nothing is published yet") : "<table align='center'>" + html + "</table>";
}

} // namespace

StageFigure::StageFigure(Workspace& workspace) : workspace_(workspace) {
    setObjectName("stageFigure");
    setTextFormat(Qt::RichText);
    setAlignment(Qt::AlignCenter);
    setWordWrap(true);
    setFixedWidth(13 * fontMetrics().height());
    setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Ignored);
    connect(&workspace, &Workspace::positionChanged, this, &StageFigure::refresh);
    connect(&workspace.layout, &ViewLayout::changed, this, &StageFigure::refresh);
    connect(&workspace.document, &Document::comparisonChanged, this, &StageFigure::refresh);
}

void StageFigure::setDetail(Detail detail, std::optional<Consumer> consumer) {
    detail_ = detail;
    consumer_ = consumer;
    refresh();
}

QString StageFigure::details(Consumer consumer) const {
    const ReplaySnapshot& now = *workspace_.snapshot();
    const PolicyComparison& comparison = *workspace_.document.comparison();
    const Position position = workspace_.position();
    const ReplayTables tables{now.replay, now.settled, now.asOf, now.times, comparison.selection, position};
    if (detail_ == Detail::Sent)
        return lastRowsOf(tables.sent(), 3, comparison.selection.figure ? Columns{0, 1, 3} : Columns{1, 2});
    if (detail_ == Detail::Table) {
        const QString right = heldAt(comparison, now.pipeline.usualConsumer(), position);
        const bool wrong = right != heldAt(comparison, consumer, position);
        return (wrong ? inColour(tr("<b>wrong: it should be %1</b>").arg(right), theme().dropped) : "") +
               tr("<p>A consumer that %1s holds:</p>").arg(qs(nameOf(consumer))) +
               lastRowsOf(tables.heldBy(consumer), 6, {0, 2, 1});
    }
    QStringList lines;
    const std::optional<KeyId> key = comparison.selection.key;
    for (std::size_t i = 0; i < fateCount; ++i) {
        const auto fate = static_cast<Fate>(i);
        if (const auto count = std::ranges::count_if(now.navigation.rowsWith(fate, position), [&](Row row) {
                return (!key || now.log.keyOf(row) == key) && !now.log.isFirstHalf(row);
            }))
            lines.append(inColour(qs((fate == Fate::InGrace && now.replay.isBatch() ? "Late" : fateLabel(fate)) + ": " +
                                     std::to_string(count)),
                                  theme().textOf(fate)));
    }
    if (const std::size_t count = now.replay.recomputation.between({}, position).size(); count > 0 && !key)
        lines.append(inColour(tr("Corrected by the batch job: %1").arg(count), theme().accent));
    return lines.join("<br>");
}

void StageFigure::refresh() {
    const ReplaySnapshot* now = workspace_.snapshot();
    if (!now)
        return;
    const PolicyComparison& comparison = *workspace_.document.comparison();
    const Consumer consumer = consumer_.value_or(now->pipeline.consumer);
    const Position position = workspace_.position();
    const bool isArrival = position.rows > 0 && currentRow(now->watermarks, position) == position.lastRow();
    const Position step = isArrival ? now->watermarks.after(*position.lastRow()) : position;
    const Position earlier = now->watermarks.isFlush(position) ? position : now->watermarks.previous(step);
    const bool asks = workspace_.layout.hidesFuture();
    const QString before = heldAt(comparison, consumer, asks ? position : earlier);
    const QString after = asks ? "?" : heldAt(comparison, consumer, position);
    const QString arrow = inColour(" → ", theme().muted);
    const QFont large = scaledFont(font(), detail_ == Detail::Sent ? 1.8 : 4.2, QFont::Bold);
    const double fitting = 0.9 * width() / widthOfLine(before == after ? after : before + " → " + after, large);
    const QString name =
        escaped(now->titleOf(comparison.selection)) + (detail_ == Detail::Table ? "" : tr(" published"));
    setText(QString("<div>%1</div><div style='font-size:%2pt; font-weight:700'>%3</div><div>%4</div>")
                .arg(inColour(detail_ == Detail::Sent ? name : "<big>" + name + "</big>", theme().muted),
                     QString::number(qRound(large.pointSizeF() * std::min(fitting, 1.0))),
                     before == after ? after : before + arrow + inColour(after, theme().restatedText),
                     details(consumer)));
}

} // namespace tideline::ui
