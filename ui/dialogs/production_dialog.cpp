#include "ui/dialogs/production_dialog.h"

#include "core/base/error.h"
#include "core/report/text/engine_settings.h"
#include "core/settings/engines.h"
#include "core/sql/settled_query.h"
#include "core/store/staging.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <QBoxLayout>
#include <QClipboard>
#include <QComboBox>
#include <QFileDialog>
#include <QFontDatabase>
#include <QGuiApplication>
#include <QHeaderView>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QRegularExpression>
#include <QTabWidget>
#include <QTableWidget>

namespace tideline::ui {
namespace {

/// Lets a long call wrap at its dots and brackets, and keeps a flag from wrapping at its dashes.
QString breakable(const std::string& code) {
    static const QRegularExpression joint("([.(])(?=[A-Za-z])");
    return qs(code).replace(joint, QString("\\1") + QChar(0x200B)).replace("-", QString("-") + QChar(0x2060));
}

} // namespace

ProductionDialog::ProductionDialog(Workspace& workspace, QWidget* parent)
    : Dialog(tr("Take the design to production"), "sqlProblem", parent), workspace_(workspace), tabs_(new QTabWidget),
      dialect_(new QComboBox), table_(new QLineEdit), query_(new QPlainTextEdit), settings_(new QTableWidget) {
    resize(1300, 660);
    tabs_->setObjectName("productionTabs");
    tabs_->addTab(makeSettingsTab(), tr("Engine settings"));
    tabs_->addTab(makeQueryTab(), tr("Settled query"));

    auto* layout = new QVBoxLayout;
    layout->addWidget(tabs_);
    layOut(layout, tr("Close"));
    copy_ = addButton("copyExport", tr("&Copy"), [this] { QGuiApplication::clipboard()->setText(text()); });
    save_ = addButton("saveExport", tr("&Save…"), [this] { save(); });

    const auto offer = [this] {
        copy_->setEnabled(!text().isEmpty());
        save_->setEnabled(!text().isEmpty());
    };
    const auto refresh = [this] {
        showSettings();
        writeQuery();
    };
    connect(tabs_, &QTabWidget::currentChanged, this, offer);
    connect(query_, &QPlainTextEdit::textChanged, this, offer);
    connect(dialect_, &QComboBox::currentIndexChanged, this, &ProductionDialog::writeQuery);
    connect(table_, &QLineEdit::textEdited, this, &ProductionDialog::writeQuery);
    connect(&workspace, &Workspace::snapshotChanged, this, refresh);
    refresh();
}

QWidget* ProductionDialog::makeSettingsTab() {
    settings_->setObjectName("engineSettings");
    settings_->setAccessibleName(tr("The pipeline in each engine's terms"));
    QStringList titles{tr("Setting"), tr("Value")};
    for (std::size_t engine = 0; engine < enginesWithApis; ++engine)
        titles << qs(titleOf(static_cast<Engine>(engine)));
    settings_->setColumnCount(static_cast<int>(titles.size()));
    settings_->setHorizontalHeaderLabels(titles);
    settings_->setEditTriggers(QAbstractItemView::NoEditTriggers);
    settings_->setTabKeyNavigation(false);
    settings_->setSelectionMode(QAbstractItemView::NoSelection);
    settings_->setStyleSheet("QTableView::item { border: none; padding: 6px 12px 6px 2px; }");
    settings_->setShowGrid(false);
    settings_->setAlternatingRowColors(true);
    settings_->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    settings_->verticalHeader()->hide();
    settings_->verticalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    QHeaderView* header = settings_->horizontalHeader();
    header->setDefaultAlignment(Qt::AlignLeft);
    header->setSectionResizeMode(QHeaderView::Stretch);
    header->setSectionResizeMode(0, QHeaderView::ResizeToContents);
    header->setSectionResizeMode(1, QHeaderView::Interactive);
    header->resizeSection(1, 180);

    auto* tab = new QWidget;
    auto* layout = new QVBoxLayout(tab);
    layout->setContentsMargins(0, 8, 0, 0);
    layout->addWidget(makeLabel(
        tr("How each engine says what this pipeline does, where it differs, and what it cannot do."), "muted"));
    layout->addWidget(settings_, 1);
    return tab;
}

QWidget* ProductionDialog::makeQueryTab() {
    dialect_->setObjectName("dialect");
    dialect_->setAccessibleName(tr("SQL dialect"));
    dialect_->addItems({"DuckDB", "Spark SQL"});
    table_->setObjectName("sqlTable");
    table_->setAccessibleName(tr("Table to read"));
    table_->setPlaceholderText(tr("The log itself"));
    query_->setObjectName("settledQuery");
    query_->setAccessibleName(tr("The settled query"));
    query_->setReadOnly(true);
    query_->setTabChangesFocus(true);
    QFont fixed = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    fixed.setStyleHint(QFont::Monospace);
    query_->setFont(fixed);

    auto* choices = new QHBoxLayout;
    choices->addWidget(makeLabel(tr("It gives the settled answer: every event counts, however late."), "muted"), 1);
    choices->addWidget(makeLabel(tr("Dialect")));
    choices->addWidget(dialect_);
    choices->addSpacing(12);
    choices->addWidget(makeLabel(tr("Table")));
    choices->addWidget(table_);
    auto* tab = new QWidget;
    auto* layout = new QVBoxLayout(tab);
    layout->setContentsMargins(0, 8, 0, 0);
    layout->addLayout(choices);
    layout->addWidget(problemLine());
    layout->addWidget(query_, 1);
    return tab;
}

void ProductionDialog::showSettings() {
    const ReplaySnapshot& snapshot = *workspace_.snapshot();
    SourceSettings source = snapshot.origin.source;
    source.keys = snapshot.log.keyColumns;
    source.record = snapshot.log.recordColumns;
    markdown_ = snapshot.replay.isBatch() ? QString() : qs(engineSettingsMarkdown(source, snapshot.pipeline));

    std::vector<EngineSetting> rows = engineSettings(source, snapshot.pipeline);
    EngineSetting& nearest = rows.emplace_back(EngineSetting{tr("Nearest replay").toStdString()});
    for (std::size_t i = 0; i < nearest.cells.size(); ++i)
        nearest.cells[i].text = nearestFlags(snapshot.pipeline, static_cast<Engine>(i));
    settings_->setRowCount(static_cast<int>(rows.size()));
    for (int row = 0; row < settings_->rowCount(); ++row) {
        int column = 0;
        const auto add = [&](const QString& text) {
            auto* item = new QTableWidgetItem(text);
            settings_->setItem(row, column++, item);
            return item;
        };
        add(qs(rows[row].label))->setFont(scaledFont(font(), 1, QFont::DemiBold));
        add(qs(rows[row].value));
        for (const EngineSetting::Cell& cell : rows[row].cells) {
            if (cell.cannot)
                add(tr("Cannot: %1").arg(breakable(cell.text)))->setForeground(theme().dropped);
            else if (!cell.differs.empty())
                add(tr("%1\nDiffers: %2.").arg(breakable(cell.text), breakable(cell.differs)));
            else
                add(breakable(cell.text));
        }
    }
}

void ProductionDialog::writeQuery() {
    const SqlOptions options{static_cast<SqlDialect>(dialect_->currentIndex()), table_->text().trimmed().toStdString()};
    showQuery({}, {});
    query_->setPlaceholderText(tr("Checking that SQL reads every row as Tideline does…"));
    jobs().start(
        [this, options, snapshot = workspace_.document.sharedSnapshot()](const Progress& progress) {
            const QString query = qs(settledQuery(*snapshot->origin.table, snapshot->log, snapshot->origin.source,
                                                  snapshot->pipeline, options, progress));
            return [this, query] { showQuery(query, {}); };
        },
        [this](const QString& message) { showQuery({}, tr("There is no exact query for this log: %1").arg(message)); });
}

void ProductionDialog::showQuery(const QString& query, const QString& problem) {
    query_->setPlaceholderText({});
    query_->setPlainText(query);
    showProblem(problem);
}

QString ProductionDialog::text() const {
    // toPlainText() would turn a no-break space inside a quoted value into a space.
    return tabs_->currentIndex() == 0 ? markdown_
                                      : query_->document()->toRawText().replace(QChar::ParagraphSeparator, '\n');
}

void ProductionDialog::save() {
    const QString name =
        qs(workspace_.snapshot()->pipeline.name) + (tabs_->currentIndex() == 0 ? "-settings.md" : ".sql");
    const QString path = QFileDialog::getSaveFileName(this, tabs_->tabText(tabs_->currentIndex()), name);
    try {
        if (!path.isEmpty())
            replaceFile(path.toStdString(), text().toStdString());
    } catch (const Error& error) {
        showWarning(this, windowTitle(), messageOf(error));
    }
}

} // namespace tideline::ui
