#include "ui/panels/transport_bar.h"

#include "ui/timeline/scrubber.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/widgets.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>

namespace tideline::ui {

using namespace std::chrono_literals;

TransportBar::TransportBar(Workspace& workspace)
    : workspace_(workspace), clock_(new QLineEdit), caption_(new ElidedLabel("muted", Qt::AlignLeft)),
      speed_(new QComboBox) {
    setObjectName("bar");
    addCommands();
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(12, 2, 12, 2);
    row->setSpacing(4);
    for (const auto& [name, text] : {std::pair("play", tr("Pause")),
                                     {"stepBack", tr("‹ Event")},
                                     {"stepForward", tr("Event ›")},
                                     {"nextLate", tr("Next late ›")},
                                     {"nextCorrection", tr("Next change ›")}}) {
        auto* action = findChild<QAction*>(name);
        auto* button = new QPushButton(text);
        button->setObjectName(QString(name) + "Button");
        button->setToolTip(action->text() + " (" + action->shortcut().toString(QKeySequence::NativeText) + ")");
        button->setFocusPolicy(Qt::TabFocus);
        button->setAutoRepeat(action->objectName().startsWith("step"));
        row->addWidget(button);
        connect(button, &QPushButton::clicked, action, &QAction::trigger);
    }
    auto* play = findChild<QPushButton*>("playButton");
    setStyleFlag(play, "primary", true);
    play->setMinimumWidth(play->sizeHint().width() + 8);
    row->addWidget(new Scrubber(workspace), 1);

    clock_->setObjectName("clock");
    clock_->setAccessibleName(tr("Arrival time at the playhead"));
    clock_->setToolTip(tr("<p>Type a time to go there: 10:15, 2026-06-02 10:15:30 or end (Ctrl+G)</p>"));
    clock_->setFixedWidth(15 * fontMetrics().horizontalAdvance("00"));
    clock_->setFocusPolicy(Qt::ClickFocus);
    caption_->setObjectName("clockCaption");
    auto* readout = new QVBoxLayout;
    readout->addStretch();
    readout->addWidget(clock_);
    readout->addWidget(caption_);
    readout->addStretch();
    row->addLayout(readout);
    row->addSpacing(8);

    speed_->setObjectName("speed");
    speed_->setAccessibleName(tr("Speed"));
    speed_->setFocusPolicy(Qt::TabFocus);
    for (const double speed : PlaybackController::speeds)
        speed_->addItem(tr("Speed %1×").arg(speed));
    row->addWidget(speed_);

    connect(speed_, &QComboBox::activated, this,
            [this](int index) { workspace_.playback.setSpeedIndex(static_cast<std::size_t>(index)); });
    connect(clock_, &QLineEdit::returnPressed, this, &TransportBar::seekTyped);
    connect(&workspace.playhead, &Playhead::moved, this, &TransportBar::showTime);
    connect(&workspace.playback, &PlaybackController::changed, this, &TransportBar::showPlayback);
    showPlayback();
}

QAction* TransportBar::addCommand(const char* name, const QString& text, const QList<QKeySequence>& keys,
                                  const std::function<void()>& run) {
    auto* action = new QAction(text, this);
    action->setObjectName(name);
    action->setShortcuts(keys);
    connect(action, &QAction::triggered, this, run);
    commands_.append(action);
    return action;
}

void TransportBar::addCommands() {
    Playhead& playhead = workspace_.playhead;
    PlaybackController& playback = workspace_.playback;
    const auto jump = [this, &playhead](bool (Playhead::*to)(Direction), Direction direction, const QString& none) {
        return [this, &playhead, to, direction, none] {
            workspace_.layout.showEvents();
            if (!(playhead.*to)(direction))
                Q_EMIT workspace_.remark(none);
        };
    };
    addCommand("play", tr("Play or pause"), {Qt::Key_Space}, [&playback] {
        playback.toggle(playback.direction().value_or(Direction::Forward));
    })->setCheckable(true);
    addCommand("playBack", tr("Play backwards"), {Qt::SHIFT | Qt::Key_Space},
               [&playback] { playback.toggle(Direction::Back); });
    addCommand("faster", tr("Faster"), {Qt::Key_Plus, Qt::Key_Equal},
               [&playback] { playback.setSpeedIndex(playback.speedIndex() + 1); });
    addCommand("slower", tr("Slower"), {Qt::Key_Minus},
               [&playback] { playback.setSpeedIndex(std::max<std::size_t>(playback.speedIndex(), 1) - 1); });
    commands_.append(nullptr);
    addCommand("stepForward", tr("Next event"), {Qt::Key_Right}, [&playhead] { playhead.step(Direction::Forward); });
    addCommand("stepBack", tr("Previous event"), {Qt::Key_Left}, [&playhead] { playhead.step(Direction::Back); });
    addCommand("nextLate", tr("Next late event"), {Qt::Key_L},
               jump(&Playhead::toLateEvent, Direction::Forward, tr("No late event comes after this.")));
    addCommand("previousLate", tr("Previous late event"), {Qt::SHIFT | Qt::Key_L},
               jump(&Playhead::toLateEvent, Direction::Back, tr("No late event comes before this.")));
    addCommand("nextCorrection", tr("Next change of a published figure"), {Qt::Key_R},
               jump(&Playhead::toCorrection, Direction::Forward, tr("Nothing is restated or retracted after this.")));
    addCommand("previousCorrection", tr("Previous change of a published figure"), {Qt::SHIFT | Qt::Key_R},
               jump(&Playhead::toCorrection, Direction::Back, tr("Nothing is restated or retracted before this.")));
    commands_.append(nullptr);
    addCommand("toStart", tr("Go to the start"), {Qt::Key_Home}, [&playhead] { playhead.toEnd(Direction::Back); });
    addCommand("toEnd", tr("Go to the end"), {Qt::Key_End}, [&playhead] { playhead.toEnd(Direction::Forward); });
    addCommand("typeTime", tr("Go to a time…"), {Qt::CTRL | Qt::Key_G}, [this] {
        workspace_.playback.pause();
        clock_->setFocus();
        clock_->selectAll();
    });
}

void TransportBar::showTime() {
    const ReplaySnapshot& snapshot = *workspace_.snapshot();
    const Position position = workspace_.position();
    const bool ended = workspace_.playhead.atEnd(Direction::Forward);
    Instant time = ended ? snapshot.replay.log->lastArrival().value_or(Instant{}) : workspace_.playhead.time();
    // Between events the playhead is wherever the pointer left it, and its last digits mean nothing.
    if (position.rows == 0 || time != snapshot.replay.timeOf(position))
        time = floorTo(time, snapshot.pipeline.window.size < 10s ? 1ms : 1s);
    std::string clock = snapshot.times.clock(time);
    clock += clock.size() == 5 ? ":00" : "";
    clock_->setText(qs(snapshot.times.showsDate() ? snapshot.times.isoDate(time) + " " + clock : clock));
    clock_->setCursorPosition(0);
    const QString what = snapshot.log.report.arrivalAssumed ? tr("assumed arrival") : tr("arrival time");
    caption_->setText(" " + (ended ? tr("%1 · end of log").arg(what)
                                   : tr("%1 · event %2 of %3")
                                         .arg(what, qs(grouped(snapshot.log.eventsAmong(position.rows))),
                                              qs(grouped(snapshot.log.events())))));
}

void TransportBar::showPlayback() {
    const PlaybackController& playback = workspace_.playback;
    findChild<QAction*>("play")->setChecked(playback.direction().has_value());
    findChild<QPushButton*>("playButton")->setText(playback.direction() ? tr("Pause") : tr("Play"));
    speed_->setCurrentIndex(static_cast<int>(playback.speedIndex()));
    speed_->setToolTip(tr("%1 of the log in a second; long silences are skipped").arg(qs(shortWords(playback.pace()))));
}

void TransportBar::seekTyped() {
    if (!workspace_.snapshot())
        return;
    try {
        workspace_.playhead.seek(workspace_.playhead.parse(clock_->text().toStdString()), PlayheadMove::Jump);
        findChild<Scrubber*>()->setFocus();
    } catch (const Error& error) {
        Q_EMIT workspace_.remark(sentenceOf(error));
        clock_->selectAll();
    }
}

} // namespace tideline::ui
