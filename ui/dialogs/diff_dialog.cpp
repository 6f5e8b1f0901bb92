#include "ui/dialogs/diff_dialog.h"

#include "core/base/text.h"
#include "core/report/commands/diff_report.h"
#include "core/report/format/words.h"
#include "core/store/stored_diff.h"
#include "ui/dialogs/summary_html.h"
#include "ui/widgets/text_table.h"
#include "ui/widgets/widgets.h"

#include <QCheckBox>
#include <QFileDialog>
#include <QGridLayout>
#include <QLineEdit>
#include <QPushButton>

namespace tideline::ui {
namespace {

QLineEdit* makeLine(const char* name, const QString& label, const QString& placeholder) {
    auto* line = new QLineEdit;
    line->setObjectName(name);
    line->setAccessibleName(label);
    line->setPlaceholderText(placeholder);
    return line;
}

} // namespace

DiffDialog::DiffDialog(QWidget* parent)
    : QDialog(parent), a_(makeLine("diffA", tr("A"), tr("A run folder; File ▸ Write a run folder makes one"))),
      b_(makeLine("diffB", tr("B"), tr("Another run folder, or a file of what production published"))),
      columns_(makeLine("diffColumns", tr("B's columns"), tr("where names differ: window_start=hour, revenue=total"))),
      tolerance_(makeLine("diffTolerance", tr("Tolerance"), "0")), settled_(new QCheckBox(tr("Settled answers"))),
      verdict_(makeParagraph({}, "", "diffVerdict")), summary_(makeSummaryLabel("diffSummary")),
      windows_(new TextTableView("diffWindows")) {
    setWindowTitle(tr("Compare runs"));
    resize(980, 660);
    auto* grid = new QGridLayout;
    addPathRow(*grid, tr("A"), a_, false);
    addPathRow(*grid, tr("B"), b_, true);
    auto* options = new QHBoxLayout;
    options->addWidget(columns_, 1);
    options->addWidget(makeLabel(tolerance_->accessibleName(), "muted"));
    options->addWidget(tolerance_);
    options->addWidget(settled_);
    tolerance_->setFixedWidth(80);
    auto* run = new QPushButton(tr("Compare"));
    run->setObjectName("diffRun");
    run->setDefault(true);
    grid->addWidget(makeLabel(columns_->accessibleName(), "muted"), 2, 0);
    grid->addLayout(options, 2, 1);
    grid->addWidget(run, 2, 2, 1, 2);

    verdict_->setFont(scaledFont(font(), 1.25, QFont::DemiBold));
    verdict_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    windows_->setAccessibleName(tr("The windows that differ, largest first"));
    auto* card = new Card({});
    card->body()->addWidget(verdict_);
    card->body()->addWidget(summary_);
    card->body()->addWidget(windows_, 1);
    auto* layout = new QVBoxLayout(this);
    layout->addLayout(grid);
    layout->addWidget(card, 1);
    showVerdict(tr("Choose A and B"), theme().muted);
    connect(run, &QPushButton::clicked, this, &DiffDialog::compare);
}

void DiffDialog::addPathRow(QGridLayout& grid, const QString& label, QLineEdit* path, bool takesFiles) {
    const int row = takesFiles ? 1 : 0;
    grid.addWidget(makeLabel(label, "title"), row, 0);
    grid.addWidget(path, row, 1);
    for (const bool isFile : {false, true}) {
        if (isFile && !takesFiles)
            break;
        auto* choose = new QPushButton(isFile ? tr("File…") : tr("Folder…"));
        choose->setAutoDefault(false);
        grid.addWidget(choose, row, isFile ? 3 : 2);
        connect(choose, &QPushButton::clicked, this, [this, path, isFile] {
            const QString chosen = isFile ? QFileDialog::getOpenFileName(this, tr("A file of figures"))
                                          : QFileDialog::getExistingDirectory(this, tr("A run folder"));
            if (!chosen.isEmpty())
                path->setText(chosen);
        });
    }
}

void DiffDialog::offer(const QString& folder) {
    (a_->text().isEmpty() ? a_ : b_)->setText(folder);
}

void DiffDialog::showVerdict(const QString& text, const QColor& colour) {
    verdict_->setText(text);
    verdict_->setStyleSheet("color: " + colour.name());
    summary_->clear();
    windows_->setTable({});
}

void DiffDialog::compare() {
    if (a_->text().isEmpty() || b_->text().isEmpty()) {
        showVerdict(tr("Choose A and B"), theme().dropped);
        return;
    }
    DiffRequest request{a_->text().toStdString(),
                        {.paths = {b_->text().toStdString()}},
                        splitTrimmed(columns_->text().toStdString(), ',')};
    std::erase(request.columns, "");
    request.tolerance = tolerance_->text().trimmed().isEmpty() ? "0" : tolerance_->text().trimmed().toStdString();
    request.settled = settled_->isChecked();
    showVerdict(tr("Comparing…"), theme().muted);
    const auto job = [this, request](const Progress& progress) -> JobRunner::Delivery {
        return [this, found = std::make_shared<const StoredDiff>(request, progress)] {
            const RunDiff& diff = found->diff;
            showVerdict(diff.equal ? tr("The figures are equal") : tr("The figures differ"),
                        diff.equal ? theme().finalText : theme().dropped);
            summary_->setText(summaryHtml(diffSummary(diff, found->a, found->b)));
            windows_->setRows(diffColumns(diff), diff.changed.size() + diff.added.size() + diff.removed.size(),
                              [found](std::size_t row) { return diffRow(found->diff, row); });
        };
    };
    jobs_.start(
        job, [this](const QString& message) { showVerdict(qs(capitalised(message.toStdString())), theme().dropped); });
}

} // namespace tideline::ui
