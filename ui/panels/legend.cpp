#include "ui/panels/legend.h"

#include "core/base/text.h"
#include "ui/timeline/history_painter.h"
#include "ui/widgets/marker.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/text_line.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <QPainter>

#include <algorithm>
#include <numeric>

namespace tideline::ui {

Legend::Legend(Workspace& workspace) : workspace_(workspace) {
    setAccessibleName(tr("Legend"));
    setFixedHeight(fontMetrics().height());
    setAttribute(Qt::WA_OpaquePaintEvent);
    connect(&workspace, &Workspace::snapshotChanged, this, &Legend::listFates);
    connect(&workspace, &Workspace::positionChanged, this, qOverload<>(&QWidget::update));
    if (workspace.snapshot())
        listFates();
}

void Legend::listFates() {
    const ReplaySnapshot& snapshot = *workspace_.snapshot();
    fates_ = {Fate::OnTime};
    if (std::ranges::find(snapshot.replay.fates.values, Fate::Behind) != snapshot.replay.fates.values.end())
        fates_.push_back(Fate::Behind);
    for (const std::vector<Row>& rows : snapshot.navigation.byFate) {
        if (!rows.empty())
            fates_.push_back(snapshot.replay.fates[rows.front()]);
    }
    update();
}

std::vector<Legend::Entry> Legend::entries(bool brief) const {
    const ReplaySnapshot& snapshot = *workspace_.snapshot();
    std::vector<Entry> entries;
    for (const Fate fate : fates_) {
        const std::size_t count = snapshot.navigation.rowsWith(fate, workspace_.position()).size();
        // A fate that has yet to come would give a prediction away.
        if (fate <= Fate::Behind || count > 0)
            entries.push_back({(brief ? qs(nameOf(fate)).replace('-', ' ')
                                : fate == Fate::InGrace && snapshot.replay.isBatch() ? tr("Late, but a run counts it")
                                                                                     : qs(fateLabel(fate))) +
                                   (count > 0 ? ": " + qs(grouped(count)) : ""),
                               fate});
    }
    if (const auto& again = snapshot.watermarks.rereadings();
        !again.empty() && again[0].step <= workspace_.position().steps)
        entries.push_back({tr("Read twice"), Fate::OnTime, false, true});
    if (snapshot.log.hasRecords())
        entries.push_back({tr("Withdrawn"), Fate::OnTime, true});
    if (const std::size_t count = snapshot.replay.recomputation.between({}, workspace_.position()).size(); count > 0)
        entries.push_back({tr("Corrected by the job: %1").arg(qs(grouped(count)))});
    return entries;
}

void Legend::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), theme().card);
    if (!workspace_.snapshot())
        return;
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(scaledFont(font(), 0.88));
    const double unit = typeScale();
    const auto widthOf = [&](const Entry& entry) { return widthOfLine(entry.text, painter.font()) + 30 * unit; };
    std::vector<Entry> shown = entries(false);
    if (std::transform_reduce(shown.begin(), shown.end(), 0.0, std::plus(), widthOf) > width())
        shown = entries(true);
    QPointF centre(7 * unit, height() / 2.0);
    for (const Entry& entry : shown) {
        if (entry.fate)
            drawMarker(painter, centre, *entry.fate, (entry.readTwice ? 3.1 : 4.5) * unit);
        else
            drawJobMark(painter, centre, 4);
        if (entry.readTwice)
            drawSecondReading(painter, centre, 3.1 * unit);
        if (entry.struck)
            drawStrike(painter, centre, 4.5);
        painter.setPen(theme().muted);
        drawTextLine(painter, {centre.x() + 10 * unit, 0, 0, 1.0 * height()}, Qt::AlignLeft, entry.text);
        centre.rx() += widthOf(entry);
    }
}

} // namespace tideline::ui
