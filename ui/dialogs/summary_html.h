#pragma once

#include "core/report/text/summary.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

namespace tideline::ui {

inline QLabel* makeSummaryLabel(const char* name) {
    QLabel* label = makeParagraph({}, "", name);
    label->setTextFormat(Qt::RichText);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    return label;
}

inline QString summaryHtml(const Summary& summary) {
    QString html = "<table cellspacing='2'>";
    for (const SummaryLine& line : summary) {
        html += QString("<tr><td style='color:%1; white-space:pre'>%2   </td><td>%3</td></tr>")
                    .arg(theme().muted.name(), escaped(line.label), escaped(line.text));
    }
    return html + "</table>";
}

} // namespace tideline::ui
