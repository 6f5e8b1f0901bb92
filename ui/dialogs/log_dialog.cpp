#include "ui/dialogs/log_dialog.h"

#include "core/report/commands/inspection_report.h"
#include "ui/dialogs/summary_html.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/widgets.h"

#include <QBoxLayout>
#include <QTabWidget>

namespace tideline::ui {
namespace {

void showDelays(TextTableView& table, const char* noun, std::span<const NamedDelays> all) {
    table.setRows({{noun, "Events", "Least", "Median", "p90", "p99", "Most"}}, all.size(), [all](std::size_t row) {
        const auto& [id, name, spread] = all[row];
        return std::vector{printable(name),           grouped(spread.events), shortWords(spread.min),
                           shortWords(spread.median), shortWords(spread.p90), shortWords(spread.p99),
                           shortWords(spread.max)};
    });
}

} // namespace

LogDialog::LogDialog(Workspace& workspace, QWidget* parent)
    : QDialog(parent), workspace_(workspace), summary_(makeSummaryLabel("logSummary")), tabs_(new QTabWidget),
      keys_(new TextTableView(tr("Delay by key"))), partitions_(new TextTableView(tr("Delay by partition"))),
      unreadable_(new TextTableView(tr("Unreadable rows"))) {
    setWindowTitle(tr("About this log"));
    resize(780, 600);
    for (TextTableView* table : {keys_, partitions_, unreadable_})
        tabs_->addTab(table, table->objectName());
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(summary_);
    layout->addWidget(tabs_, 1);
    connect(&workspace.document, &Document::inspectionChanged, this, &LogDialog::refresh);
}

void LogDialog::refresh() {
    const EventLog& log = workspace_.snapshot()->log;
    const Inspection* inspection = workspace_.document.inspection();
    summary_->setText(summaryHtml(inspection ? inspectionSummary(*inspection, log) : readingSummary(log)));
    // A table pays for each of its rows, and a log can have millions of keys.
    const DelayProfile* profile = inspection && isVisible() ? inspection->profile.get() : nullptr;
    showDelays(*keys_, "Key", profile ? profile->keys : std::span<const NamedDelays>());
    showDelays(*partitions_, "Partition", profile ? profile->partitions : std::span<const NamedDelays>());
    unreadable_->setRows({{"Line", "Reason", "Text"}, {}, 0, 3}, isVisible() ? log.report.unreadable.size() : 0,
                         [&log](std::size_t row) {
                             const auto& [line, reason, text] = log.report.unreadable[row];
                             return std::vector{printable(line, 300), printable(reason, 300), printable(text, 300)};
                         });
    for (int tab = 0; tab < tabs_->count(); ++tab)
        tabs_->setTabVisible(tab, static_cast<QTableView*>(tabs_->widget(tab))->model()->rowCount() > 0);
    tabs_->setVisible(tabs_->isTabVisible(0) || tabs_->isTabVisible(1) || tabs_->isTabVisible(2));
    if (isVisible())
        resize(width(), tabs_->isHidden() ? heightForWidth(width()) : std::max(height(), 600));
}

void LogDialog::showEvent(QShowEvent* event) {
    QDialog::showEvent(event);
    if (workspace_.snapshot())
        refresh();
}

} // namespace tideline::ui
