#include "ui/pages/preview_pane.h"

#include "core/base/text.h"
#include "ui/panels/caption_bar.h"
#include "ui/panels/legend.h"
#include "ui/panels/timeline_cards.h"
#include "ui/timeline/scrubber.h"
#include "ui/widgets/qt_text.h"

#include <QBoxLayout>
#include <QLabel>

namespace tideline::ui {
namespace {

Card* makePendingCard(const Preview& preview) {
    const bool opening = preview.keys.empty();
    auto* card = new Card(opening ? tr("Partial") : tr("The totals are pending"));
    QLabel* text = makeParagraph(
        opening ? tr("This shows only the first %1 of the log, while the rest is being read. Later rows can still "
                     "change any of these figures.")
                      .arg(qs(counted(preview.snapshot->log.events(), "event")))
                : tr("These lanes are already under the new settings. The other keys are still being replayed."),
        "", "previewText");
    card->body()->addWidget(text);
    card->body()->addStretch();
    return card;
}

} // namespace

PreviewPane::PreviewPane(Workspace& main, const Preview& preview, QWidget& parent, const QRect& area)
    : QWidget(&parent) {
    const bool opening = preview.keys.empty();
    setAutoFillBackground(true);
    setGeometry(area);
    auto* lanes = new LanesCard(own_, nullptr);
    auto* row = new QHBoxLayout;
    row->setSpacing(8);
    row->addWidget(lanes, 71);
    row->addWidget(makePendingCard(preview), 29);
    auto* layout = new QVBoxLayout(this);
    layout->addLayout(row, 1);
    if (opening) {
        layout->insertWidget(0, new CaptionBar(own_, nullptr));
        layout->addWidget(new Scrubber(own_));
    } else {
        layout->setContentsMargins(0, 0, 0, 0);
    }
    own_.animator.setEnabled(false);
    own_.document.present({.pipelines = {preview.snapshot->pipeline}}, 0, preview.snapshot, preview.comparison);
    if (opening) {
        own_.playhead.moveTo(own_.snapshot()->watermarks.previous(own_.snapshot()->replay.end()));
        show();
        return;
    }
    // Its counts would be of these keys alone.
    lanes->findChild<Legend*>()->hide();
    lanes->setNote(tr("only the keys in view"));
    std::vector<std::string> names;
    names.reserve(preview.keys.size());
    for (const KeyId key : preview.keys)
        names.emplace_back(preview.snapshot->log.keys.text(key));
    const auto follow = [this, &main, names] {
        own_.playhead.seek(main.playhead.time());
        own_.layout.setStop(names, own_.position());
        own_.viewport.set(main.viewport.span());
    };
    connect(&main.playhead, &Playhead::moved, this, follow);
    follow();
    show();
}

PreviewPane::~PreviewPane() {
    // The views refer to the workspace, so they go first.
    qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
}

} // namespace tideline::ui
