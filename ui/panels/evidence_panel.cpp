#include "ui/panels/evidence_panel.h"

#include "core/engine/window/window_assigner.h"
#include "core/report/text/reply_text.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/theme.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QFileDialog>
#include <QGridLayout>
#include <QPushButton>
#include <QTabBar>
#include <QTabWidget>

namespace tideline::ui {
namespace {

/// The window's last revision, for a share that the ledger has no entry for.
std::optional<RevisionId> revisionOf(const ReplaySnapshot& snapshot, const WindowShare& share) {
    if (share.revision)
        return share.revision;
    for (const WindowState& state : snapshot.asOf.windows(share.key, share.window, snapshot.replay.end())) {
        if (state.stands() && WindowAssigner(snapshot.pipeline).mergeable(state.window, share.window))
            return state.revision;
    }
    return std::nullopt;
}

} // namespace

EvidencePanel::EvidencePanel(Workspace& workspace, ExplainController& controller)
    : Card(tr("Evidence for")), workspace_(workspace), controller_(controller), causes_(new QComboBox),
      groupBy_(new QComboBox), meaning_(makeParagraph({}, "muted", "causeMeaning")),
      windows_(new TextTableView("causeWindows")), events_(new TextTableView("causeEvents")),
      groups_(new TextTableView("eventGroups")), history_(new TextTableView("windowHistory")) {
    setObjectName("evidence"); // it lies inside the answer's card
    body()->setContentsMargins(0, 0, 0, 0);
    causes_->setObjectName("cause");
    causes_->setAccessibleName(tr("Cause"));
    causes_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    heading()->insertWidget(1, causes_);
    groupBy_->setObjectName("groupBy");
    groupBy_->setAccessibleName(tr("Group the events by"));

    body()->addWidget(meaning_);

    for (TextTableView* table : {windows_, groups_, history_})
        table->setFont(scaledFont(font(), 0.92));
    windows_->setElasticColumn(0);
    auto* tabs = new QTabWidget;
    tabs->setObjectName("evidenceTabs");
    tabs->tabBar()->setAccessibleName(tr("Evidence"));
    tabs->addTab(events_, tr("Events"));
    const auto addTab = [tabs](const QString& title, QBoxLayout::Direction direction, QWidget* first, QWidget* second) {
        auto* page = new QWidget;
        auto* layout = new QBoxLayout(direction, page);
        layout->setContentsMargins(0, 4, 0, 0);
        layout->addWidget(first, direction == QBoxLayout::LeftToRight ? 2 : 0);
        layout->addWidget(second, 3);
        tabs->addTab(page, title);
    };
    addTab(tr("Groups"), QBoxLayout::TopToBottom, groupBy_, groups_);
    addTab(tr("Windows and their history"), QBoxLayout::LeftToRight, windows_, history_);
    body()->addWidget(tabs, 1);
    const auto addLink = [this](const char* name, const QString& text, auto action) {
        QPushButton* link = makeLinkButton(text);
        link->setObjectName(name);
        heading()->addWidget(link);
        connect(link, &QPushButton::clicked, this, action);
        connect(this, &EvidencePanel::causeChosen, link, [this, link] { link->setEnabled(!rows_.empty()); });
    };
    addLink("copyEvents", tr("Copy"), &EvidencePanel::copyEvents);
    addLink("exportEvents", tr("Export CSV…"), [this] {
        if (const QString path =
                QFileDialog::getSaveFileName(this, tr("Export the events"), "events.csv", tr("CSV (*.csv)"));
            !path.isEmpty())
            exportEvents(path);
    });

    connect(&controller, &ExplainController::changed, this, &EvidencePanel::reset);
    connect(&workspace, &Workspace::snapshotChanged, this, [this] {
        groupBy_->clear();
        groupBy_->addItem(tr("Group the events by…"));
        for (const std::string& column : workspace_.snapshot()->log.report.columns)
            groupBy_->addItem(tr("By %1").arg(qs(column)), qs(column));
    });
    connect(causes_, &QComboBox::activated, this, [this](int index) { chooseCause(static_cast<std::size_t>(index)); });
    connect(groupBy_, &QComboBox::activated, this, [this] {
        controller_.setGroupBy(groupBy_->currentData().toString().toStdString());
        showGroups();
    });
    connect(windows_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this](const QItemSelection& selected) {
                if (!cause() || selected.isEmpty())
                    return;
                const WindowShare& share = cause()->windows[static_cast<std::size_t>(selected.front().top())];
                windowRows_ = std::make_shared<const std::vector<Row>>(
                    eventsOf(result_->snapshot->replay, result_->answer().question.selection, share));
                showEvents(*windowRows_);
                showHistory(&share);
                workspace_.selection.set(std::nullopt, WindowIdentity{share.key, share.window});
            });
    connect(history_, &QTableView::clicked, history_, &QTableView::activated);
    connect(events_, &QTableView::activated, this, [this](const QModelIndex& index) {
        const Row row = rows_[static_cast<std::size_t>(index.row())];
        Q_EMIT workspace_.pageWanted(Page::Replay, {});
        workspace_.watch(row);
    });
    connect(history_, &QTableView::activated, this,
            [this](const QModelIndex& index) { goToRevision(lineage_[static_cast<std::size_t>(index.row())]); });
    connect(windows_, &QTableView::activated, this, [this](const QModelIndex& index) {
        if (const auto id = revisionOf(*result_->snapshot, cause()->windows[static_cast<std::size_t>(index.row())]))
            goToRevision(*id);
    });
}

const Cause* EvidencePanel::cause() const {
    return result_ && cause_ < result_->answer().explanation.causes.size()
               ? &result_->answer().explanation.causes[cause_]
               : nullptr;
}

void EvidencePanel::goToRevision(RevisionId id) {
    const ReplaySnapshot& snapshot = *result_->snapshot;
    const Revision& revision = snapshot.replay.history[id];
    workspace_.layout.showEvents();
    Q_EMIT workspace_.pageWanted(Page::Replay, {});
    workspace_.playhead.moveTo(
        std::max(revision.published, snapshot.watermarks.after(Row{revision.published.rows - 1})));
    workspace_.selectWindow({revision.window, revision.key});
}

void EvidencePanel::reset() {
    const std::optional<CauseKind> before = cause() ? std::optional(cause()->kind) : std::nullopt;
    result_ = controller_.result();
    causes_->clear();
    std::size_t chosen = 0;
    if (result_) {
        const std::vector<Cause>& causes = result_->answer().explanation.causes;
        const ReplyWriter reply(result_->inquiry, result_->snapshot->replay, workspace_.document.scenario().complaint);
        for (const Cause& each : causes)
            causes_->addItem(qs(reply.label(each)));
        // The same cause as before, or else the largest.
        const auto rank = [before](const Cause& each) {
            return std::pair(each.kind == before, magnitudeOf(each.amount));
        };
        chosen = static_cast<std::size_t>(std::ranges::max_element(causes, {}, rank) - causes.begin());
    }
    chooseCause(chosen);
}

void EvidencePanel::chooseCause(std::size_t index) {
    cause_ = index;
    causes_->setCurrentIndex(static_cast<int>(index));
    causes_->setVisible(cause() != nullptr);
    meaning_->setText(cause() ? qs(result_->words().meaning(*cause()))
                              : tr("Nothing changed, so there is nothing to open."));
    const std::optional<Pattern> pattern = cause() ? result_->inquiry.profiles[index].pattern : std::nullopt;
    groupBy_->setCurrentIndex(std::max(
        groupBy_->findData(qs(controller_.groupBy().empty() && pattern ? pattern->column : controller_.groupBy())), 0));
    showWindows();
    showEvents(cause() ? cause()->events : std::span<const Row>());
    showHistory(cause() && !cause()->windows.empty() ? &cause()->windows.front() : nullptr);
    Q_EMIT causeChosen(index);
}

void EvidencePanel::showWindows() {
    const Cause* shown = cause();
    windows_->clearSelection();
    windows_->setRows({{"Window", "Change", "Events"}}, shown ? shown->windows.size() : 0,
                      [result = result_, shown](std::size_t row) {
                          const WindowShare& share = shown->windows[row];
                          return std::vector{result->words().windowName(share.key, share.window),
                                             signedText(share.amount), grouped(share.events)};
                      });
}

std::optional<EvidenceTable> EvidencePanel::evidenceTable() const {
    try {
        if (cause())
            return EvidenceTable(result_->snapshot->replay, result_->answer().question.selection, *cause());
    } catch (const Error& error) { // the source file has changed
        Q_EMIT workspace_.remark(messageOf(error));
    }
    return std::nullopt;
}

void EvidencePanel::showEvents(std::span<const Row> rows) {
    rows_ = rows;
    if (const std::optional<EvidenceTable> table = evidenceTable()) {
        const TextTable header = table->header();
        const std::optional<Pattern>& pattern = result_->inquiry.profiles[cause_].pattern;
        events_->setRows(
            header, rows.size(),
            [table, rows, alive = std::pair(result_, windowRows_)](std::size_t row) {
                return table->cellsOf(rows[row]);
            },
            [header, pattern](std::size_t, std::size_t column) {
                return pattern && header.header[column] == pattern->column ? theme().restatedText : QColor();
            });
    } else {
        events_->setTable({});
    }
    showGroups();
}

void EvidencePanel::watch() {
    if (rows_.empty())
        return;
    const Row first = std::ranges::min(rows_);
    Q_EMIT workspace_.pageWanted(Page::Replay, {});
    workspace_.watch(first);
}

void EvidencePanel::copyEvents() const {
    constexpr std::size_t maxCopied = 20'000;
    const std::span<const Row> rows = rows_.first(std::min(rows_.size(), maxCopied));
    if (const std::optional<EvidenceTable> table = evidenceTable()) {
        QApplication::clipboard()->setText(textOrError([&] { return qs(table->tabSeparated(rows)); }));
        Q_EMIT workspace_.remark(
            rows.size() == rows_.size()
                ? tr("Copied %1").arg(qs(counted(rows.size(), "event")))
                : tr("Copied the largest %1; Export CSV writes them all").arg(qs(grouped(maxCopied))));
    }
}

void EvidencePanel::exportEvents(const QString& path) {
    const std::optional<EvidenceTable> table = evidenceTable();
    if (!table)
        return;
    const auto job = [this, path, table, rows = rows_,
                      alive = std::pair(result_, windowRows_)](const Progress& progress) -> JobRunner::Delivery {
        table->saveCsv(rows, path.toStdString(), progress);
        return [this, path] { Q_EMIT workspace_.remark(tr("Saved %1").arg(path)); };
    };
    exporting_.start(job, [this](const QString& message) { showWarning(this, tr("Cannot export"), message); });
}

void EvidencePanel::showGroups() {
    const TextTable titles{
        {groupBy_->currentIndex() > 0 ? groupBy_->currentData().toString().toStdString() : "Value", "Events", "Worth"}};
    groups_->setTable(titles);
    grouping_.cancel();
    if (groupBy_->currentIndex() <= 0 || rows_.empty())
        return;
    const auto job = [this, titles, result = result_, rows = rows_, alive = windowRows_,
                      shown = cause()](const Progress& progress) -> JobRunner::Delivery {
        const auto groups = std::make_shared<const std::vector<EventGroup>>(
            groupEvents(result->snapshot->replay, result->answer().question.selection, *shown, rows,
                        titles.header.front(), progress));
        return [this, titles, groups, result] {
            groups_->setRows(titles, groups->size(), [groups, result](std::size_t row) {
                const EventGroup& group = (*groups)[row];
                return std::vector{group.value.empty() ? "(empty)" : printable(group.value), grouped(group.events),
                                   worthText(result->snapshot->replay, result->answer().question.selection, group)};
            });
        };
    };
    grouping_.start(job, [this](const QString& message) { Q_EMIT workspace_.remark(message); });
}

void EvidencePanel::showHistory(const WindowShare* share) {
    const std::optional<RevisionId> id = share ? revisionOf(*result_->snapshot, *share) : std::nullopt;
    lineage_ = id ? lineageOf(result_->snapshot->replay.history, *id) : std::vector<RevisionId>();
    const std::size_t figure = result_ ? result_->answer().question.selection.figure.value_or(0) : 0;
    const TextTable table{{"Published", "Window",
                           result_ ? capitalised(result_->snapshot->pipeline.figures[figure].name) : "Value", "Then"},
                          {},
                          0,
                          4};
    history_->setRows(table, lineage_.size(), [result = result_, lineage = lineage_, figure](std::size_t row) {
        const Replay& replay = result->snapshot->replay;
        const Revision& revision = replay.history[lineage[row]];
        return std::vector<std::string>{
            result->words().moment(revision.published), result->words().windowName(revision.key, revision.window),
            amountText(replay.figures[figure].value(replay.history.accumulatorsOf(lineage[row])[figure])),
            result->words().outcomeOf(lineage[row])};
    });
}

} // namespace tideline::ui
