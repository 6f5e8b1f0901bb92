#include "core/analysis/explain/explain_cache.h"
#include "core/base/enum_names.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/query/user_input.h"
#include "core/report/commands/comparison_report.h"
#include "core/report/commands/period_report.h"
#include "core/report/document/reports.h"
#include "core/report/text/narration.h"
#include "core/report/text/replay_tables.h"
#include "core/report/text/reply_text.h"
#include "core/report/text/setting_words.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>

namespace tideline {
namespace {

using Exhibits = std::vector<ReportDocument::Exhibit>;

ReportDocument::Paragraph footnote(std::string text) {
    return {std::move(text), ReportDocument::Paragraph::Tone::Note};
}

std::string whenText(const Replay& replay, Position position, std::optional<Instant> typed = std::nullopt) {
    if (position.rows == 0)
        return "before the first event";
    if (position == replay.end() && !typed)
        return "at the end of the log";
    return "at " + timesFor(*replay.log, replay.pipeline).time(typed.value_or(replay.timeOf(position)));
}

/// What each page of the app shows at a stop.
struct StopExhibits {
    Exhibits all() const {
        switch (stop.page) {
        case Page::Explain: return {waterfall()};
        case Page::Periods: return periods();
        case Page::Compare: return options();
        case Page::Tune:
            return {report.picture(stop.topic == "gap" ? gapSlot(input, progress) : sweepSlot(input, progress))};
        case Page::Replay: break;
        }
        return views();
    }

    Exhibits views() const {
        PictureSlot slot = moment;
        // A picture would cut a table with many figures.
        const bool listsFigures = std::erase(slot.stop->views, View::Figures) > 0;
        Exhibits exhibits{report.picture(slot)};
        const TimeWriter times = timesFor(*replay.log, replay.pipeline);
        if (listsFigures)
            exhibits.emplace_back(
                ReplayTables{replay, input.baseline.settled, input.asOf, times, input.selection, moment.position}
                    .figures()
                    .text);
        exhibits.emplace_back(footnote(settingsLine(replay)));
        return exhibits;
    }

    ReportDocument::Picture waterfall() const {
        const Question question{input.selection, replay.pipeline.consumer, moment.position, replay.end()};
        ExplainCache cache{replay, input.baseline.settled};
        const Inquiry inquiry = inquire(cache, input.asOf, {question}, nullptr, {}, progress);
        return report.picture({.view = PictureSlot::View::Waterfall,
                               .description = "From this moment to the end, cause by cause",
                               .steps = ReplyWriter(inquiry, replay, {}).steps()});
    }

    Exhibits periods() const {
        const Settled& settled = input.baseline.settled;
        const PeriodUnit unit = enumNamed<PeriodUnit>(stop.topic).value_or(defaultUnit(replay, settled));
        const Rollup rollup(replay, settled, input.selection, unit, progress);
        const PeriodReport words{rollup, replay, settled};
        return {words.table(moment.position, maxReportRows),
                footnote(words.title() + ". " + absl::StrJoin(words.remarks(), " "))};
    }

    Exhibits options() const {
        const ComparisonAxis axis =
            enumNamed<ComparisonAxis>(stop.topic).value_or(defaultAxis(input.baseline.scenario));
        PictureSlot slot = moment;
        if (axis == ComparisonAxis::Pipelines)
            slot.comparison = comparePipelines(input, input.selection, progress);
        else if (axis != ComparisonAxis::Engines || !input.masked)
            slot.comparison = std::make_shared<const OptionComparison>(
                compareOptions(axis, input.baseline, input.selection, progress));
        if (!slot.comparison || slot.comparison->options.empty())
            return views();
        if (std::ranges::count(stop.views, View::Lanes) == 0 || replay.log->size() > maxRowsUnderOtherOptions) {
            slot.view = PictureSlot::View::Options;
            slot.description = "The figure under each option";
            return {report.picture(slot)};
        }
        Exhibits lanes;
        slot.view = PictureSlot::View::OptionLanes;
        for (const ComparedOption& option : slot.comparison->options) {
            slot.selection = option.selection;
            slot.replay = std::make_shared<const Replay>(tideline::replay(option.log, option.pipeline, progress));
            slot.positionInReplay = option.matching(replay, moment.position, time);
            slot.description =
                fmt::format("{}: {} {} · {}", optionName(*slot.comparison, option),
                            selectionName(option.pipeline, option.selection),
                            amountText(option.held.at(slot.positionInReplay)), optionText(*slot.comparison, option));
            lanes.emplace_back(report.picture(slot));
        }
        return lanes;
    }

    ReportDocument& report;
    /// Of the stop's pipeline, figure and key.
    const ReportInput& input;
    const Stop& stop;
    PictureSlot moment;
    Instant time;
    const Progress& progress;
    const Replay& replay = input.baseline.replay;
};

std::map<Position, std::string> firsts(const Replay& replay) {
    const EventLog& log = *replay.log;
    std::map<Position, std::string> titles;
    std::array<bool, fateCount> seen{};
    std::optional<Row> latest;
    for (Row row; row.index < log.size(); ++row.index) {
        const Fate fate = replay.fates[row];
        if (!isNotable(fate))
            continue;
        if (!std::exchange(seen[static_cast<std::size_t>(fate)], true))
            titles[replay.watermarks().after(row)] = fateLabel(fate) + ": the first such event";
        if (!isGuarded(fate) && (!latest || replay.latenessOf(row) > replay.latenessOf(*latest)))
            latest = row;
    }
    if (latest)
        titles.try_emplace(replay.watermarks().after(*latest), "The event that is furthest behind");
    titles.try_emplace(replay.end(), "What stands");
    for (const auto& [change, title] : {std::pair(Change::Retract, "The first retraction"),
                                        {Change::Restate, "The first restatement"},
                                        {Change::Publish, "The first publication"}}) {
        const auto entry = std::ranges::find(replay.ledger, change, &LedgerEntry::change);
        if (entry == replay.ledger.end())
            continue;
        // An event that corrects a window and the step that it causes are one moment.
        const Position after = replay.watermarks().after(entry->position.lastRow().value_or(Row{}));
        titles[std::max(entry->position, after)] = title;
    }
    return titles;
}

/// Only HTML shows one step at a time.
void addSteps(ReportDocument& report, const ReportInput& input, ReportDocument::Steps steps) {
    if (input.plays) {
        report.blocks.emplace_back(std::move(steps));
        return;
    }
    for (std::size_t number = 0; const ReportDocument::Step& step : steps) {
        report.subheading(std::to_string(++number) + ". " + step.title);
        if (!step.predict.empty())
            report.say("Predict: " + step.predict +
                       (step.choices.empty() ? "" : " (" + absl::StrJoin(step.choices, " / ") + ")"));
        report.say(step.caption);
        report.show(step.exhibits);
    }
}

} // namespace

std::string settingsLine(const Replay& replay) {
    std::string line;
    for (const SettingWords& words : settingWords(replay.pipeline, replay.log->partitions.distinct() > 1)) {
        const bool carriesOn = line.empty() || words.name == "grace";
        const bool readsOn = carriesOn || words.name == "delay" || words.name == "early" || words.name == "engine";
        line += (line.empty() ? "" : carriesOn ? " " : " · ") + words.before + (readsOn ? " " : ": ") + words.value;
    }
    return line;
}

ReportDocument::Step stepOfStop(ReportDocument& report, const ReportInput& input, const Stop& stop,
                                const Progress& progress) {
    const Scenario& scenario = input.baseline.scenario;
    const std::size_t pipeline = pipelineOf(scenario, stop);
    ReportInput shown = input.ofPipeline(pipeline);
    const Replay& replay = shown.baseline.replay;
    shown.selection = selectionOrUsual(stop.figure, replay.pipeline);
    if (!stop.key.empty())
        shown.selection.key = replay.log->keys.find(stop.key);
    ReportDocument::Step step{.caption = stop.caption};
    std::optional<Instant> time;
    try {
        std::tie(step.position, time) = parseMoment(stop.at, replay, replay.log->arrivalSpan().start);
        zoomOf(stop, replay);
    } catch (const Error& error) {
        step.title = "This stop cannot be shown" + (input.masked ? "" : ": " + std::string(error.what()));
        return step;
    }
    if (input.masked)
        step.caption = Narrator(replay, shown.asOf, timesFor(*replay.log, replay.pipeline)).at(step.position).text();
    const bool namesPipeline = scenario.pipelines.size() > 1 && stop.page != Page::Compare;
    step.title =
        capitalised(whenText(replay, step.position, time)) + (namesPipeline ? ", in " + replay.pipeline.name : "");
    const PictureSlot moment{
        PictureSlot::View::Moment, "The windows at this moment", step.position, pipeline, {}, stop, shown.selection};
    step.exhibits =
        StopExhibits{report, shown, stop, moment, time.value_or(replay.timeOf(step.position)), progress}.all();
    return step;
}

Exhibits sceneOfStop(ReportDocument& report, const ReportInput& input, std::size_t index, const Progress& progress) {
    const Scenario& scenario = input.baseline.scenario;
    Stop scene = sceneOfQuestion(scenario.stops, index);
    // A chart over arrival time would show what is to come.
    std::erase_if(scene.views, [](View view) {
        return view == View::Lateness || view == View::Missing || view == View::OpenWindows;
    });
    Exhibits exhibits = stepOfStop(report, input, scene, progress).exhibits;
    if (!exhibits.empty())
        report.pictures.back().question = scenario.stops[index];
    if (const std::size_t asked = pipelineOf(scenario, scenario.stops[index]); asked != pipelineOf(scenario, scene))
        exhibits.emplace_back(
            footnote("The question is about other settings: " + settingsLine(input.ofPipeline(asked).baseline.replay)));
    return exhibits;
}

void addLesson(ReportDocument& report, const ReportInput& input, const Progress& progress) {
    ReportDocument::Steps steps;
    for (const Stop& stop : input.baseline.scenario.stops) {
        ReportDocument::Step step = stepOfStop(report, input, stop, progress);
        std::tie(step.predict, step.choices, step.answer) = std::tie(stop.predict, stop.choices, stop.answer);
        if (input.plays && !stop.predict.empty())
            step.scene = sceneOfStop(report, input, steps.size(), progress);
        steps.push_back(std::move(step));
    }
    addSteps(report, input, std::move(steps));
}

void addKeyMoments(ReportDocument& report, const ReportInput& input) {
    const Replay& replay = input.baseline.replay;
    const Narrator narrator(replay, input.asOf, timesFor(*replay.log, replay.pipeline));
    ReportDocument::Steps steps;
    for (const auto& [position, title] : firsts(replay)) {
        steps.push_back({title + ", " + whenText(replay, position),
                         narrator.at(position).text(),
                         {report.picture({PictureSlot::View::Moment, "The windows at this moment", position})},
                         position});
    }
    addSteps(report, input, std::move(steps));
}

} // namespace tideline
