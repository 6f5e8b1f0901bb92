#include "ui/dialogs/import_dialog.h"

#include "core/analysis/findings/record_hints.h"
#include "core/source/load/log_reader.h"
#include "core/source/table/table.h"
#include "core/source/write/editing.h"
#include "ui/dialogs/summary_html.h"
#include "ui/forms/settings_form.h"
#include "ui/widgets/widgets.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QPushButton>
#include <QTabWidget>

namespace tideline::ui {

/// The first rows in file order. Without a log, because the settings do not read them, they are just the cells.
struct ImportPreview {
    OpenTable opened;
    std::optional<EventLog> log;
    QString problem;
    TextTable rows{.firstNumber = SIZE_MAX};
    std::size_t parsedColumns = 0;
};

namespace {

constexpr std::size_t previewRows = 100;
constexpr std::size_t previewColumns = 150;

void listRows(ImportPreview& preview, const Progress& progress) {
    const Table& table = *preview.opened.table;
    const EventLog* log = preview.log ? &*preview.log : nullptr;
    std::vector<std::string> columns = table.sample().columns;
    columns.resize(std::min(columns.size(), previewColumns));
    std::vector<std::string>& titles = preview.rows.header = {"Line"};
    if (log)
        titles.insert(titles.end(),
                      {"Event time\nas read, UTC",
                       log->report.arrivalAssumed ? "Arrival time\nassumed" : "Arrival time\nas read, UTC"});
    preview.parsedColumns = titles.size();
    for (const std::string& column : columns) {
        std::string& title = titles.emplace_back(printable(column));
        for (const ColumnRole& role : log ? log->report.roles : std::vector<ColumnRole>())
            title += role.column == column ? "\n▸ " + qs(role.setting).replace('-', ' ').toStdString() : "";
    }
    table.scan(columns, progress, [&](SourceOffset sourceOffset, const Record& record) {
        const std::string line = table.lineName(sourceOffset, record.line);
        std::vector<std::string>& cells = preview.rows.rows.emplace_back(1, line.substr(line.rfind('/') + 1));
        if (const std::optional<Row> row = log ? rowAt(*log, sourceOffset) : std::nullopt)
            cells.insert(cells.end(), {isoTime(log->eventTime[*row]), isoTime(log->arrivalTime[*row])});
        else if (log)
            cells.insert(cells.end(),
                         {std::ranges::count(log->report.unreadable, line, &UnreadableRow::line) > 0 ? "unreadable"
                                                                                                     : "filtered out",
                          std::string()});
        for (const std::string_view cell : record.cells)
            cells.push_back(printable(cell, 40));
        return preview.rows.rows.size() < previewRows;
    });
}

} // namespace

ImportDialog::ImportDialog(OpenRequest opening, const QString& problem, QWidget* parent)
    : Dialog(tr("Open a log"), "importProblem", parent), opening_(std::move(opening)), earlierProblem_(problem),
      table_(new TextTableView("preview")), summary_(makeSummaryLabel("importSummary")) {
    resize(1140, 640);
    const std::vector<std::string> roles{"event-time", "arrival-time", "id",        "record", "version", "deleted",
                                         "key",        "partition",    "sent-time", "window", "figure",  "where"};
    const std::vector<std::string> whatIf{"fault", "edit"};
    std::vector<std::string> format = settingsExcept<SourceSettings>(roles);
    std::erase_if(format, [&whatIf](const std::string& name) { return std::ranges::count(whatIf, name) > 0; });
    auto* tabs = new QTabWidget;
    for (const auto& [title, names] : {std::pair(tr("Columns and figures"), roles), std::pair(tr("Format"), format),
                                       std::pair(tr("What if"), whatIf)}) {
        auto* page = new QWidget;
        auto* pageLayout = new QVBoxLayout(page);
        pageLayout->setContentsMargins(0, 10, 0, 0);
        pageLayout->addWidget(forms_.emplace_back(new SettingsForm(names, SettingsForm::Labels::Beside)));
        if (names == roles)
            pageLayout->insertWidget(0, makeRepeatQuestion());
        pageLayout->addStretch();
        tabs->addTab(page, title);
        connect(forms_.back(), &SettingsForm::edited, this, &ImportDialog::edit);
    }
    tabs->setFixedWidth(370);

    table_->setFont(scaledFont(font(), 0.92));
    auto* card = new Card(tr("The first rows"));
    card->body()->addWidget(table_, 1);
    card->body()->addWidget(problemLine());
    card->body()->addWidget(summary_);

    auto* parts = new QHBoxLayout;
    parts->setSpacing(14);
    parts->addWidget(tabs);
    parts->addWidget(card, 1);
    layOut(parts);
    addButton("importOpen", tr("Open"), [this] { accept(); })->setProperty("primary", true);
    showProblem(problem);
    startPreview();
}

QWidget* ImportDialog::makeRepeatQuestion() {
    repeats_ = new QComboBox;
    repeats_->setObjectName("repeatedId");
    repeats_->setAccessibleName(tr("What does a repeated id mean?"));
    repeats_->addItems({tr("Another event: count each row"), tr("A retry: keep the first row"),
                        tr("A new version: the latest row stands")});
    connect(repeats_, &QComboBox::activated, this,
            [this](int index) { answerRepeats(static_cast<RepeatMeaning>(index)); });
    auto* question = new QWidget;
    auto* layout = new QVBoxLayout(question);
    layout->setContentsMargins(0, 0, 0, 6);
    layout->setSpacing(3);
    layout->addWidget(makeLabel(repeats_->accessibleName(), "muted"));
    layout->addWidget(repeats_);
    return question;
}

void ImportDialog::answerRepeats(RepeatMeaning meaning) {
    SourceSettings source = opening_.scenario.source;
    PipelineSettings pipeline = opening_.scenario.pipelines[opening_.pipeline];
    if (meaning != RepeatMeaning::Event && ids_.empty()) {
        startPreview();
        earlierProblem_ = tr("choose the id's column first");
        return;
    }
    if (meaning != RepeatMeaning::Event)
        findSetting<SourceSettings>("id")->set(source, ids_);
    pipeline.dedupe = meaning == RepeatMeaning::Retry ? std::optional(endless) : std::nullopt;
    source.record = meaning == RepeatMeaning::Version ? ids_ : std::vector{std::string(noColumn)};
    if (meaning != RepeatMeaning::Version) {
        source.version.clear();
        source.deleted = {};
    }
    edit(source, pipeline);
}

void ImportDialog::edit(const SourceSettings& source, const PipelineSettings& pipeline) {
    opening_.scenario.source = source;
    opening_.scenario.pipelines[opening_.pipeline] = pipeline;
    opening_.modified = true;
    earlierProblem_.clear();
    startPreview();
}

void ImportDialog::startPreview() {
    const PipelineSettings& pipeline = opening_.scenario.pipelines[opening_.pipeline];
    for (SettingsForm* form : forms_)
        form->setSettings(opening_.scenario.source, pipeline);
    const auto job = [this, opening = opening_, pipeline](const Progress& progress) -> JobRunner::Delivery {
        auto preview = std::make_shared<ImportPreview>();
        preview->opened = opening.table.reopenedFor(opening.scenario.source, progress);
        try {
            preview->log = readTable(preview->opened.table, opening.scenario.source, pipeline, progress, previewRows);
        } catch (const Error& error) {
            preview->problem = messageOf(error);
        }
        listRows(*preview, progress);
        return [this, preview] { showPreview(preview); };
    };
    jobs().start(job, [this](const QString& message) {
        table_->setTable({});
        summary_->clear();
        showProblem(message);
        // The file could not even be taken apart, which only its format can settle.
        findChild<QTabWidget*>()->setCurrentIndex(1);
    });
}

void ImportDialog::showPreview(const std::shared_ptr<const ImportPreview>& preview) {
    opening_.table = preview->opened;
    table_->setGround([parsed = preview->parsedColumns](std::size_t, std::size_t column) {
        return column < parsed ? theme().tint(theme().accent, 0.08) : QColor();
    });
    table_->setTable(preview->rows);
    for (SettingsForm* form : forms_)
        form->setColumns(preview->opened.table->sample().columns,
                         preview->log ? preview->log->report.roles : std::vector<ColumnRole>());
    const bool hasRecords = preview->log ? preview->log->hasRecords() : opening_.scenario.source.hasRecords();
    const bool dedupes = opening_.scenario.pipelines[opening_.pipeline].dedupe.has_value();
    repeats_->setCurrentIndex(static_cast<int>(hasRecords ? RepeatMeaning::Version
                                               : dedupes  ? RepeatMeaning::Retry
                                                          : RepeatMeaning::Event));
    for (const char* name : {"record", "version", "deleted"})
        forms_.front()->setRowVisible(name, hasRecords);
    ids_ = preview->log ? preview->log->idColumns : opening_.scenario.source.idColumns();
    if (const std::vector<std::string> likely = idCandidates(preview->opened.table->sample());
        ids_.empty() && !likely.empty())
        ids_ = {likely.front()};
    Summary summary{{"Format", preview->opened.table->format()}};
    for (const SummaryLine& line : preview->log ? readingSummary(*preview->log) : Summary()) {
        if (line.label != "Read" && line.label != "Out of order" &&
            line.label != "Versions") // these would count the first rows alone
            summary.push_back(line);
    }
    summary_->setText(summaryHtml(summary));
    showProblem(preview->problem.isEmpty() ? earlierProblem_ : preview->problem);
}

} // namespace tideline::ui
