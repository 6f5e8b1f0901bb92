#include "ui/dialogs/two_reports_dialog.h"

#include "core/store/staging.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/save_path.h"
#include "ui/widgets/text_table.h"
#include "ui/widgets/widgets.h"

#include <QBoxLayout>
#include <QClipboard>
#include <QGuiApplication>

namespace tideline::ui {

TwoReportsDialog::TwoReportsDialog(const TwoReportsText& split, const std::string& json, QWidget* parent)
    : Dialog(tr("Why the two reports differ"), "splitProblem", parent) {
    auto* layout = new QVBoxLayout;
    for (const QString& paragraph : qs(split.summary).trimmed().split("\n\n")) {
        layout->addWidget(makeParagraph(paragraph.section('\n', 0, 0), "title"));
        layout->addWidget(makeParagraph(paragraph.section('\n', 1)));
    }
    if (!split.table.rows.empty()) {
        auto* table = new TextTableView("split");
        table->setAccessibleName(tr("The numbers that differ, largest difference first"));
        table->setTable(split.table);
        table->setMinimumHeight(15 * fontMetrics().height());
        layout->addWidget(table, 1);
    }
    layOut(layout, tr("Close"));
    setMinimumWidth(120 * fontMetrics().horizontalAdvance('0'));
    addButton("copySplit", tr("&Copy"), [split] { QGuiApplication::clipboard()->setText(qs(split.plain())); });
    addButton("saveSplit", tr("&Save…"), [this, split, json] {
        showProblem({});
        const QString path =
            askSavePath(this, tr("Save the split"), "two-reports.txt", {{tr("Text"), ".txt"}, {"JSON", ".json"}});
        if (!path.isEmpty())
            replaceFile(path.toStdString(), path.endsWith(".json") ? json : split.plain());
    });
}

} // namespace tideline::ui
