#include "ui/panels/changes_panel.h"

#include "core/base/text.h"
#include "core/query/user_input.h"
#include "core/report/format/amount_writer.h"
#include "core/report/format/words.h"
#include "core/report/text/match_text.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/text_table.h"
#include "ui/widgets/theme.h"

#include <QBoxLayout>
#include <QComboBox>

namespace tideline::ui {

namespace {

constexpr std::size_t maxDifferencesListed = 2000;

bool isAnswerTo(const ExplainRequest& request, const Inquiry& inquiry) {
    const auto identity = [](const Question& question) {
        const FigureSelection& own = question.selection;
        return std::tuple(own.figure, own.metric, own.key, own.period, own.group ? own.group->name : "",
                          question.from.rows == 0);
    };
    return identity(request.question) == identity(inquiry.answer.question) &&
           (request.column.empty() || (inquiry.shown && request.column == inquiry.shown->column));
}

std::vector<std::string> cellsOfChange(const FigureChange& change, const ReplaySnapshot& snapshot) {
    const auto [before, after] = change.shown ? std::pair(change.shown->before, change.shown->after)
                                              : std::pair(change.explanation.before, change.explanation.after);
    const AmountWriter amounts(snapshot.pipeline, change.isReplayed ? change.question.selection : FigureSelection(),
                               change.shown ? change.shown->currency : "", after ? after : before,
                               change.shown ? std::optional(change.shown->places) : std::nullopt);
    const char* mark = change.shown && !change.shown->agrees ? " ≠" : "";
    return {rowName(change.key, change.period, snapshot.times) + mark, amounts.number(before), amounts.number(after)};
}

} // namespace

ChangesPanel::ChangesPanel(Workspace& workspace, ExplainController& controller)
    : Card(tr("What changed")), workspace_(workspace), controller_(controller), choice_(new QComboBox),
      table_(new TextTableView("changes")), footer_(makeParagraph({}, "muted", "changesFooter")) {
    choice_->setObjectName("measure");
    choice_->setAccessibleName(tr("What to list"));
    choice_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    table_->setElasticColumn(0);
    table_->setTextElideMode(Qt::ElideMiddle);
    table_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    body()->setContentsMargins(16, 14, 16, 10);
    body()->setSpacing(8);
    body()->addWidget(choice_);
    // The list gives way to the open form below it.
    table_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
    body()->addWidget(table_, 1);
    body()->addWidget(footer_);
    for (const auto signal : {&QTableView::clicked, &QTableView::activated})
        connect(table_, signal, this,
                [this](const QModelIndex& index) { chooseRow(static_cast<std::size_t>(index.row())); });
    connect(choice_, &QComboBox::activated, this, &ChangesPanel::chooseListing);
    connect(&controller, &ExplainController::changed, this, &ChangesPanel::refresh);
    connect(&controller.matches, &MatchController::changed, this, &ChangesPanel::refresh);
}

void ChangesPanel::refresh() {
    listings_.clear();
    if (const auto& answered = controller_.result(); answered && !answered->inquiry.origins.empty()) {
        listOrigins(answered);
    } else if (const Listed& listed = controller_.matches.result()) {
        listed->betweenExports ? listShownChanges(listed) : listReplayedChanges(listed);
        listDifferences(listed);
    }
    const QString before = choice_->currentText();
    choice_->clear();
    for (const Listing& listing : listings_)
        choice_->addItem(listing.name);
    choice_->setVisible(listings_.size() > 1);
    if (const int same = choice_->findText(before);
        same >= 0 && listings_[static_cast<std::size_t>(same)].figure.empty())
        choice_->setCurrentIndex(same);
    else
        choice_->setCurrentIndex(
            static_cast<int>(std::ranges::find(listings_, "", &Listing::figure) - listings_.begin()));
    const std::optional<std::pair<int, int>> place = placeOfAnswer();
    if (place)
        choice_->setCurrentIndex(place->first);
    showListing();
    if (place)
        table_->selectRow(place->second);
}

std::optional<std::pair<int, int>> ChangesPanel::placeOfAnswer() const {
    const ExplainController::Result* answered = controller_.result().get();
    for (std::size_t list = 0; answered && list < listings_.size(); ++list) {
        const Listing& listing = listings_[list];
        for (std::size_t row = 0; listing.requestOf && row < listing.size; ++row) {
            const ExplainRequest request = listing.requestOf(row);
            // Two exports can differ from the replay in the same row.
            const bool isOfOtherExport = request.question.from.rows == 0 && request.toTime != answered->answer().toTime;
            if (isAnswerTo(request, answered->inquiry) && !isOfOtherExport)
                return std::pair(static_cast<int>(list), static_cast<int>(row));
        }
    }
    return std::nullopt;
}

void ChangesPanel::showListing() {
    const int index = choice_->currentIndex();
    const Listing listing =
        index < 0 ? Listing{.title = tr("What changed")} : listings_[static_cast<std::size_t>(index)];
    setTitle(listing.title);
    table_->setRows({listing.header}, listing.size, listing.cellsOf, listing.colourOf);
    table_->clearSelection();
    footer_->setText(listing.footer);
}

void ChangesPanel::chooseListing() {
    const Listing& listing = listings_.at(static_cast<std::size_t>(choice_->currentIndex()));
    if (listing.figure.empty()) {
        showListing();
        if (listing.size > 0)
            chooseRow(0);
        return;
    }
    ViewFilter filter = workspace_.document.viewFilter();
    filter.figure = listing.figure;
    workspace_.document.show(filter);
    if (!controller_.usesForm())
        controller_.chooseFirst();
}

void ChangesPanel::chooseRow(std::size_t row) {
    const Listing& listing = listings_.at(static_cast<std::size_t>(choice_->currentIndex()));
    if (listing.requestOf)
        controller_.choose(listing.requestOf(row));
    else
        controller_.choose(controller_.result()->inquiry.origins.at(row));
}

void ChangesPanel::listOrigins(const std::shared_ptr<const ExplainController::Result>& answered) {
    const auto cellsOf = [answered](std::size_t row) {
        const NumberOrigin& origin = answered->inquiry.origins.at(row);
        const TimeWriter times = timesFor(answered->snapshot->log, origin.pipeline);
        return std::vector{rowName(origin.key.value_or(""), origin.period, times), amountText(origin.value)};
    };
    listings_.push_back({.title = tr("Where %1 could come from").arg(qs(amountText(answered->answer().saw))),
                         .header = {"Row", "Value"},
                         .size = answered->inquiry.origins.size(),
                         .cellsOf = cellsOf,
                         .footer = tr("Click one to take over its settings. Edit ▸ Undo brings yours back.")});
}

void ChangesPanel::listDifferences(const Listed& listed) {
    if (!listed->match || listed->match->differing() == 0)
        return;
    const auto cells =
        std::make_shared<const std::vector<ExportCell>>(differingCells(*listed->match, maxDifferencesListed));
    const auto cellsOf = [listed, cells](std::size_t index) {
        const auto& [match, row, figure] = cells->at(index);
        const MatchedFigure& column = match->figures[figure];
        const MatchedValue& value = row->values[figure];
        const AmountWriter amounts(listed->snapshot->pipeline, column.isGiven ? column.selection : FigureSelection(),
                                   column.currency, value.published, column.places);
        return std::vector{rowName(row->key(), row->period, listed->snapshot->times) +
                               (match->figures.size() > 1 ? " · " + printable(column.column) : ""),
                           amounts.number(value.published), amounts.number(value.replayed)};
    };
    listings_.push_back(
        {.name = tr("%1 that the replay does not give").arg(qs(counted(listed->match->differing(), "row"))),
         .title = tr("Where the replay differs"),
         .header = {"Row", "Export", "Replay"},
         .size = cells->size(),
         .cellsOf = cellsOf,
         .requestOf = [listed, cells](std::size_t row) {
             return requestFor(cells->at(row), listed->snapshot->replay);
         }});
}

void ChangesPanel::listShownChanges(const Listed& listed) {
    const QString title = tr("What changed between the exports");
    const QString counts = tr("Unchanged: %1. New: %2.")
                               .arg(qs(counted(listed->changes.unchanged, "row")), qs(grouped(listed->changes.added)));
    std::span<const FigureChange> rest = listed->changes.changes;
    if (rest.empty())
        listings_.push_back({.name = tr("Changes"), .title = title, .footer = tr("Nothing changed. ") + counts});
    while (!rest.empty()) {
        const auto isOther = [&rest](const FigureChange& change) { return change.column != rest.front().column; };
        const std::span<const FigureChange> own(rest.begin(), std::ranges::find_if(rest, isOther));
        rest = rest.subspan(own.size());
        const auto isOpen = [](const FigureChange& change) { return !change.shown->agrees; };
        const std::string name = capitalised(printable(own.front().column));
        listings_.push_back(
            {qs(name),
             title,
             {name, "Was", "Now"},
             own.size(),
             [listed, own](std::size_t row) { return cellsOfChange(own[row], *listed->snapshot); },
             [listed, own, isOpen](std::size_t row, std::size_t column) {
                 if (column == 0 && isOpen(own[row]))
                     return theme().dropped;
                 return own[row].wasRunning ? theme().muted : QColor();
             },
             [listed, own](std::size_t row) { return requestFor(own[row]); },
             (std::ranges::any_of(own, isOpen) ? tr("≠ The log does not explain all of it.\n") : QString()) +
                 (own.back().wasRunning ? tr("Grey rows were still running at the first export.\n") : QString()) +
                 counts});
    }
}

void ChangesPanel::listReplayedChanges(const Listed& listed) {
    const PipelineSettings& pipeline = listed->snapshot->pipeline;
    const std::span<const FigureChange> own = listed->changes.changes;
    const auto isUnreported = [](const FigureChange& change) { return !change.question.to; };
    for (const std::string& figure : selectableNames(pipeline)) {
        const std::string name = capitalised(selectionName(pipeline, parseSelection(figure, pipeline)));
        if (figure != selectableName(listed->figure, pipeline)) {
            if (figure != windowsFigure || pipeline.window.isSession())
                listings_.push_back({.name = qs(name), .figure = figure});
            continue;
        }
        QString footer = own.empty() ? tr("It never changed after it was published.") : QString();
        if (std::ranges::any_of(own, isUnreported))
            footer = tr("Grey: not yet in the report, which lacks some events.");
        listings_.push_back({qs(name),
                             tr("What changed after it was complete"),
                             {name, "Was", "Now"},
                             own.size(),
                             [listed, own](std::size_t row) { return cellsOfChange(own[row], *listed->snapshot); },
                             [listed, own, isUnreported](std::size_t row, std::size_t column) {
                                 return column == 2 && isUnreported(own[row]) ? theme().muted : QColor();
                             },
                             [listed, own](std::size_t row) { return requestFor(own[row]); },
                             footer});
    }
}

} // namespace tideline::ui
