#include "ui/state/lesson_controller.h"

#include "core/query/user_input.h"
#include "core/report/text/setting_words.h"
#include "core/settings/setting_table.h"
#include "ui/state/samples.h"
#include "ui/widgets/qt_text.h"

#include <absl/strings/str_join.h>

namespace tideline::ui {

void showComingEvents(Workspace& workspace, const Stop& question) {
    constexpr std::size_t maxComing = 8;
    std::vector<Row>& coming = workspace.coming;
    const ReplaySnapshot& now = *workspace.snapshot();
    try {
        const Position asked = parseMoment(question.at, now.replay, now.arrivals.start).first;
        for (Row row{workspace.position().rows}; asked.includes(row) && coming.size() <= maxComing; ++row.index) {
            if (question.key.empty() || now.log.keys.text(now.log.keyOf(row)) == question.key)
                coming.push_back(row);
        }
    } catch (const Error&) { // the stop says so, once the question is answered
    }
    if (coming.size() > maxComing)
        coming.clear();
    for (const Row row : coming) {
        if (const Instant time = now.log.eventTime[row]; !workspace.viewport.span().contains(time))
            workspace.viewport.reveal(hullOf(workspace.viewport.span(), {time, time}));
    }
}

LessonController::LessonController(Workspace& workspace) : workspace_(workspace) {
    Document& document = workspace.document;
    connect(&document, &Document::snapshotChanged, this, [this](bool, bool fresh) {
        if (!fresh)
            return;
        index_ = 0;
        asking_ = travelling_ = false;
        source_ = workspace_.document.scenario().source;
        if (!stops().empty())
            begin(0);
    });
    connect(&document, &Document::comparisonChanged, this, [this] {
        if (travelling_ && !workspace_.document.jobs().busy())
            arrive();
    });
    connect(&document, &Document::scenarioChanged, this, [this] {
        if (writing_)
            source_ = workspace_.document.scenario().source;
        setAsking(asking_ && !stops().empty() && !stop().predict.empty());
    });
}

void LessonController::setAsking(bool asking) {
    asking_ = asking;
    findComingEvents();
    workspace_.layout.setHidesFuture(asking);
    Q_EMIT changed();
}

void LessonController::findComingEvents() {
    workspace_.coming.clear();
    if (asking_ && !travelling_)
        showComingEvents(workspace_, stop());
}

QString LessonController::text() const {
    if (asking_)
        return qs(stop().predict);
    if (const std::vector<std::string> labels = changes(); !labels.empty())
        return tr("You changed “%1”, so this is no longer the lesson’s stop. %2")
            .arg(qs(absl::StrJoin(labels, "”, “")), workspace_.narration());
    if (stops().empty() || away() || stop().caption.empty())
        return workspace_.narration();
    const QString verdict = given_ == stop().answer ? tr("✓ Right: ") : tr("✗ You chose “%1”: ").arg(qs(given_));
    return (given_.empty() ? QString() : verdict) + qs(stop().caption);
}

QString LessonController::place() const {
    return stops().empty() ? QString() : tr("%1 of %2").arg(index() + 1).arg(stops().size());
}

void LessonController::begin(std::size_t index) {
    given_.clear();
    if (stops()[index].predict.empty()) {
        goTo(index);
        return;
    }
    // A question is about the stop before as it was written, wherever the viewer has gone since.
    const bool travels = index == 0 || away() || !changes().empty() || stop().page != Page::Replay;
    if (travels)
        goTo(index == 0 ? 0 : index - 1);
    index_ = index;
    setAsking(true);
}

void LessonController::next() {
    if (asking_)
        goTo(index());
    else if (hasNext())
        begin(index() + 1);
    else if (!stops().empty()) {
        workspace_.document.dropTrial();
        Q_EMIT finished();
    }
}

void LessonController::answer(const std::string& choice) {
    given_ = choice;
    goTo(index());
}

void LessonController::reset() {
    workspace_.document.dropTrial();
    Scenario scenario = workspace_.document.scenario();
    scenario.source = source_;
    workspace_.document.editScenario(scenario);
    goTo(index());
}

const Scenario* LessonController::following() const {
    const auto own = std::ranges::find(lessons(), workspace_.document.scenario().title, &Scenario::title);
    return own == lessons().end() || own + 1 == lessons().end() ? nullptr : &*(own + 1);
}

std::vector<std::string> LessonController::changes() const {
    const Document& document = workspace_.document;
    if (stops().empty() || asking_ || travelling_ || invitesEdits())
        return {};
    const Scenario& scenario = document.scenario();
    std::vector<std::string> labels =
        differingSettings(scenario.pipelines[pipelineOf(scenario, stop())], document.pipeline());
    if (!sameSettings(source_, scenario.source))
        labels.emplace_back("Events");
    if (document.viewFilter().figure != stop().figure)
        labels.emplace_back("Figure");
    if (document.viewFilter().key.value_or("") != stop().key)
        labels.emplace_back("Key");
    if (document.viewFilter().period != allTime)
        labels.emplace_back("Period");
    return labels;
}

bool LessonController::away() const {
    return !stops().empty() && !asking_ && !travelling_ && !invitesEdits() &&
           workspace_.layout.captioned() != workspace_.position();
}

void LessonController::previous() {
    given_.clear();
    if (hasPrevious())
        goTo(index() - 1);
}

void LessonController::goTo(std::size_t index) {
    Document& document = workspace_.document;
    const Stop stop = stops().at(index);
    index_ = index;
    travelling_ = true;
    setAsking(false);
    workspace_.playback.pause();
    document.dropTrial();
    document.choosePipeline(pipelineOf(document.scenario(), stop));
    document.show({stop.figure, stop.key.empty() ? std::nullopt : std::optional(stop.key)});
}

void LessonController::arrive() {
    travelling_ = false;
    if (stops().empty())
        return;
    const Stop shown = scene();
    try {
        workspace_.showStop(shown);
    } catch (const Error& error) {
        workspace_.layout.setStop({}, workspace_.position());
        Q_EMIT workspace_.remark(tr("This stop cannot be shown: %1.").arg(messageOf(error)));
    }
    Q_EMIT workspace_.pageWanted(shown.page, qs(shown.topic));
    findComingEvents();
    Q_EMIT workspace_.layout.changed();
    Q_EMIT changed();
}

Stop LessonController::stopHere(Page page) const {
    const Document& document = workspace_.document;
    const ReplaySnapshot& snapshot = *document.snapshot();
    const Position position = workspace_.position();
    Stop stop{.page = page, .figure = document.viewFilter().figure, .key = document.viewFilter().key.value_or("")};
    if (document.pipelineIndex() > 0)
        stop.pipeline = document.pipeline().name;
    if (page == Page::Replay) {
        stop.views = workspace_.layout.shown();
        stop.lanes = workspace_.layout.lanes();
    }
    if (const Span span = workspace_.viewport.span(); !workspace_.viewport.showsAll())
        stop.zoom = {isoTime(span.start), isoTime(span.end)};
    if (workspace_.playhead.atEnd(Direction::Forward))
        stop.at = "end";
    else if (position.rows > 0 && workspace_.playhead.time() == snapshot.log.arrivalTime[*position.lastRow()])
        stop.at = "#" + std::to_string(snapshot.log.eventsAmong(position.rows));
    else if (position.rows > 0)
        stop.at = isoTime(workspace_.playhead.time());
    Q_EMIT workspace_.stopMade(stop);
    return stop;
}

void LessonController::add(const Stop& stop) {
    Scenario scenario = workspace_.document.scenario();
    index_ = stops().empty() ? 0 : index() + 1;
    scenario.stops.insert(scenario.stops.begin() + static_cast<std::ptrdiff_t>(index_), stop);
    write(scenario);
}

void LessonController::replaceCurrent(const Stop& stop) {
    Scenario scenario = workspace_.document.scenario();
    scenario.stops.at(index()) = stop;
    write(scenario);
}

void LessonController::reword(const Stop& stop, UndoStep step) {
    Scenario scenario = workspace_.document.scenario();
    scenario.stops.at(index()) = stop;
    workspace_.document.editScenario(scenario, step);
}

void LessonController::move(std::size_t from, std::size_t to) {
    Scenario scenario = workspace_.document.scenario();
    scenario.stops.erase(scenario.stops.begin() + static_cast<std::ptrdiff_t>(from));
    scenario.stops.insert(scenario.stops.begin() + static_cast<std::ptrdiff_t>(to), stops().at(from));
    index_ = to;
    write(scenario);
}

void LessonController::removeCurrent() {
    Scenario scenario = workspace_.document.scenario();
    scenario.stops.erase(scenario.stops.begin() + static_cast<std::ptrdiff_t>(index()));
    workspace_.document.editScenario(scenario);
    if (!stops().empty())
        goTo(index());
}

void LessonController::keepForAllStops() {
    Scenario scenario = workspace_.document.scenario();
    if (const std::optional<std::size_t> origin = workspace_.document.trialOf()) {
        scenario.pipelines.back().name = scenario.pipelines[*origin].name;
        scenario.pipelines[*origin] = scenario.pipelines.back();
        scenario.pipelines.pop_back();
    }
    write(scenario);
}

void LessonController::write(const Scenario& scenario) {
    source_ = scenario.source;
    given_.clear();
    workspace_.document.editScenario(withStopsHeld(scenario, workspace_.snapshot()->replay));
    goTo(index());
}

} // namespace tideline::ui
