#include "core/base/text.h"
#include "core/report/document/reports.h"
#include "core/report/format/words.h"
#include "core/report/text/narration.h"
#include "core/report/text/promise.h"

#include <array>
#include <fmt/format.h>
#include <utility>

namespace tideline {
namespace {

ReportDocument::Paragraph promiseNote(const Replay& replay) {
    return {promiseText(replay.pipeline), ReportDocument::Paragraph::Tone::Note};
}

/// Each step has a question and its scene.
ReportDocument::Steps exercisesOfStops(ReportDocument& report, const ReportInput& input, const Progress& progress) {
    const std::vector<Stop>& stops = input.baseline.scenario.stops;
    ReportDocument::Steps exercises;
    for (std::size_t index = 0; index < stops.size(); ++index) {
        const Stop& stop = stops[index];
        if (stop.predict.empty())
            continue;
        ReportDocument::Step& step = exercises.emplace_back(stepOfStop(report, input, stop, progress));
        std::tie(step.predict, step.choices, step.answer) = std::tie(stop.predict, stop.choices, stop.answer);
        step.scene = sceneOfStop(report, input, index, progress);
        step.scene.emplace_back(
            promiseNote(input.ofPipeline(pipelineOf(input.baseline.scenario, stop)).baseline.replay));
    }
    return exercises;
}

/// The first event of each fate.
ReportDocument::Steps exercisesOfEvents(ReportDocument& report, const ReportInput& input) {
    const Replay& replay = input.baseline.replay;
    const EventLog& log = *replay.log;
    const Narrator narrator(replay, input.asOf, timesFor(log, replay.pipeline));
    ReportDocument::Steps exercises;
    std::array<bool, fateCount> seen{};
    for (Row row{1}; row.index < log.size(); ++row.index) {
        if (replay.fates[row] == Fate::Unselected ||
            std::exchange(seen[static_cast<std::size_t>(replay.fates[row])], true))
            continue;
        const Position after = replay.watermarks().after(row);
        const auto pictureAt = [&](Position position) {
            return report.picture(
                {PictureSlot::View::Moment, "The windows at this moment", position, {}, log.keyOf(row)});
        };
        exercises.push_back(
            {.caption = narrator.at(after, input.selection.figure.value_or(0)).text(),
             .exhibits = {pictureAt(after)},
             .predict =
                 fmt::format("Next comes {}{}. It happened at {} and arrives at {}. What becomes of it?",
                             eventName(log, row), log.keyColumns.empty() ? "" : ", of " + keyText(log, log.keyOf(row)),
                             narrator.times().time(log.eventTime[row]), narrator.times().time(log.arrivalTime[row])),
             .scene = {pictureAt(replay.watermarks().previous(after)),
                       ReportDocument::Paragraph{settingsLine(replay), ReportDocument::Paragraph::Tone::Note},
                       promiseNote(replay)}});
    }
    return exercises;
}

} // namespace

ReportDocument worksheet(const ReportInput& input, const Progress& progress) {
    ReportDocument report = newReport(input, "Worksheet");
    report.blocks.clear(); // it makes no claim about production
    ReportDocument::Steps exercises = exercisesOfStops(report, input, progress);
    if (exercises.empty())
        exercises = exercisesOfEvents(report, input);
    if (exercises.empty())
        throw Error("a worksheet needs a stop with a question, or a log of at least two events");
    report.say("Name: " + std::string(30, '_'));
    for (std::size_t i = 0; i < exercises.size(); ++i) {
        report.subheading(fmt::format("{}. {}", i + 1, exercises[i].predict));
        report.show(exercises[i].scene);
        std::string lines;
        for (const std::string& choice : exercises[i].choices)
            lines += "(   )  " + choice + "\n";
        report.say(lines + (lines.empty() ? "Answer: " : "Because: ") + std::string(70, '_'));
    }
    report.blocks.emplace_back(ReportDocument::Heading{"Answers", true});
    for (std::size_t i = 0; i < exercises.size(); ++i) {
        report.subheading(fmt::format("{}. {}", i + 1,
                                      exercises[i].answer.empty() ? "The answer" : capitalised(exercises[i].answer)));
        report.say(exercises[i].caption);
        report.show(exercises[i].exhibits);
    }
    return report;
}

} // namespace tideline
