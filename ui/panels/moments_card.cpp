#include "ui/panels/moments_card.h"

#include "core/analysis/overview/moments.h"
#include "core/query/complaint.h"
#include "core/report/text/moment_text.h"
#include "ui/state/background_refresher.h"
#include "ui/widgets/qt_text.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>

#include <algorithm>

namespace tideline::ui {

MomentsCard::MomentsCard(Workspace& workspace)
    : Card(tr("Worth a look")), workspace_(workspace), scroller_(new QScrollArea) {
    scroller_->setObjectName("moments");
    scroller_->setWidgetResizable(true);
    scroller_->setFocusPolicy(Qt::NoFocus);
    scroller_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    body()->addWidget(scroller_, 1);
    new BackgroundRefresher(*this, workspace, [this](const auto& snapshot, const FigureSelection& selection) {
        return [this, snapshot, selection](const Progress& progress) {
            return [this, snapshot, entries = entriesOf(*snapshot, selection, progress)] {
                if (snapshot.get() == workspace_.snapshot())
                    moments_ = entries;
                list();
            };
        };
    });
    connect(&workspace.document, &Document::snapshotChanged, this, [this] { moments_.reset(); });
    connect(&workspace.document, &Document::inspectionChanged, this, &MomentsCard::list);
}

std::vector<MomentsCard::Entry> MomentsCard::entriesOf(const ReplaySnapshot& snapshot, const FigureSelection& selection,
                                                       const Progress& progress) {
    std::vector<Entry> entries;
    for (const Moment& moment : momentsOf(snapshot.replay, snapshot.settled, selection, progress))
        entries.push_back({QString("moment%1").arg(entries.size()),
                           describe(moment, snapshot.replay, snapshot.times),
                           moment.events,
                           {moment.row},
                           withQuestion({}, moment.question, {}, {}, snapshot.replay)});
    return entries;
}

std::vector<MomentsCard::Entry> MomentsCard::findings() const {
    constexpr std::size_t maxVisited = 100;
    const ReplaySnapshot& snapshot = *workspace_.snapshot();
    std::vector<Entry> entries;
    for (const Finding& finding : workspace_.document.inspection()->findings) {
        const std::span rows = std::span(finding.rows).first(std::min(finding.rows.size(), maxVisited));
        Entry& entry = entries.emplace_back(Entry{qs(nameOf(finding.kind)),
                                                  {},
                                                  std::max(finding.rows.size(), finding.harmed.size()),
                                                  {rows.begin(), rows.end()},
                                                  {},
                                                  finding.fix});
        try {
            entry.words = describe(finding, snapshot.log, snapshot.pipeline, snapshot.times);
        } catch (const Error& error) {
            entry.words = {entry.name.toStdString(), error.what()};
        }
    }
    return entries;
}

void MomentsCard::showEvent(QShowEvent* /*event*/) {
    list();
}

void MomentsCard::list() {
    if (!workspace_.snapshot() || !isVisible())
        return;
    const bool inspected = workspace_.document.inspection() != nullptr;
    std::vector<Entry> entries = inspected ? findings() : std::vector<Entry>();
    if (moments_)
        entries.insert(entries.end(), moments_->begin(), moments_->end());
    std::ranges::stable_sort(entries, std::greater(), &Entry::events);
    setNote(inspected && moments_ ? tr("most events first") : tr("still looking…"));
    auto* tiles = new QWidget;
    auto* layout = new QVBoxLayout(tiles);
    layout->setContentsMargins(0, 0, 0, 0);
    for (const Entry& entry : entries)
        layout->addWidget(makeTile(entry));
    if (entries.empty() && inspected && moments_)
        layout->addWidget(makeParagraph(
            tr("No event was refused, no figure was restated after it was due, and the checks found nothing wrong."),
            "muted"));
    layout->addStretch();
    // One of its buttons may be what led here.
    if (QWidget* earlier = scroller_->takeWidget())
        earlier->deleteLater();
    scroller_->setWidget(tiles);
}

QWidget* MomentsCard::makeTile(const Entry& entry) {
    auto* tile = new QFrame;
    tile->setObjectName("tile");
    auto* layout = new QVBoxLayout(tile);
    layout->setSpacing(3);
    QLabel* story = makeParagraph(qs(withControlNames(entry.words.whole())));
    story->setFont(scaledFont(font(), 0.9));
    for (QLabel* label : {makeParagraph(qs(entry.words.title), "title"), story}) {
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
        label->setMinimumWidth(1); // a long key must not widen the card
        layout->addWidget(label);
    }
    auto* buttons = new QHBoxLayout;
    const auto addButton = [&](const QString& text, const char* name, const QString& toolTip, auto run) {
        QPushButton* button = makeLinkButton(text, toolTip);
        button->setObjectName(entry.name + name);
        connect(button, &QPushButton::clicked, this, run);
        buttons->addWidget(button);
    };
    if (entry.question)
        addButton(tr("Explain"), "Explain", {},
                  [this, question = *entry.question] { Q_EMIT workspace_.questionWanted(question); });
    if (!entry.rows.empty())
        addButton(tr("Watch it happen"), "Watch",
                  entry.rows.size() > 1 ? tr("Each click goes to the next of its events") : QString(),
                  [this, rows = entry.rows] {
                      const auto next = std::ranges::find(rows, workspace_.selection.row());
                      workspace_.watch(next == rows.end() || next + 1 == rows.end() ? rows.front() : *(next + 1));
                  });
    if (entry.fix)
        addButton(tr("Apply this fix"), "Fix", tr("<p>Sets %1</p>").arg(escaped(controlText(*entry.fix))),
                  [this, fix = *entry.fix] { applyFix(fix); });
    buttons->addStretch();
    layout->addLayout(buttons);
    return tile;
}

void MomentsCard::applyFix(const SuggestedFix& fix) {
    SourceSettings source = workspace_.document.scenario().source;
    PipelineSettings pipeline = workspace_.document.pipeline();
    try {
        fix.applyTo(source, pipeline);
        workspace_.document.edit(source, pipeline);
        Q_EMIT workspace_.remark(tr("Set %1. Edit ▸ Undo takes it back.").arg(qs(controlText(fix))));
    } catch (const Error& error) {
        Q_EMIT workspace_.remark(sentenceOf(error));
    }
}

} // namespace tideline::ui
