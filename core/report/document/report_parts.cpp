#include "core/base/text.h"
#include "core/report/commands/comparison_report.h"
#include "core/report/document/reports.h"
#include "core/report/text/command_text.h"
#include "core/report/text/finding_text.h"
#include "core/report/text/gap_text.h"
#include "core/report/text/match_text.h"
#include "core/report/text/promise.h"
#include "core/report/text/sweep_text.h"
#include "core/settings/setting_table.h"
#include "core/source/load/log_reader.h"
#include "core/source/write/editing.h"
#include "core/store/scenario_file.h"

#include <algorithm>

namespace tideline {
namespace {

constexpr std::size_t maxFilesListed = 20;

} // namespace

ReportDocument newReport(const ReportInput& input, std::string kind, const std::string& check) {
    const Scenario& scenario = input.baseline.scenario;
    const std::vector<InputFile>& files = input.baseline.replay.log->report.files;
    ReportDocument report{std::move(kind), scenario.title};
    if (!scenario.stops.empty() && (report.title.empty() || report.title == untitledScenario))
        report.title = "A lesson on " + windowText(input.baseline.replay.pipeline);
    if (report.title.empty() && !files.empty()) {
        const std::string& name = files.front().name;
        report.title = printable(name.substr(name.rfind('/') + 1), 100) +
                       (files.size() > 1 ? " and " + counted(files.size() - 1, "more file") : "");
    }
    report.say(check.empty() ? agreementText(agreementOf(input.match.get(), nullptr), input.match.get(), std::nullopt,
                                             input.masked)
                             : check);
    return report;
}

void addPromise(ReportDocument& report, const ReportInput& input) {
    const PipelineSettings& pipeline = input.baseline.replay.pipeline;
    report.lead(promiseText(pipeline));
    const std::string& owner = input.baseline.scenario.review.owner;
    if (pipeline.diverts() && !owner.empty())
        report.say("The repair channel, " + pipeline.repairChannel + ", is owned by " + owner + ".");
    report.note(absl::StrJoin(readingCaveats(*input.baseline.replay.log), " "));
}

void addSettings(ReportDocument& report, const ReportInput& input) {
    const PipelineSettings& pipeline = input.baseline.replay.pipeline;
    const PipelineSettings defaults = defaultsFor(pipeline);
    constexpr std::array always{"engine", "window", "delay", "policy", "figure", "emit", "consumer", "report-zone"};
    Summary facts;
    if (input.baseline.scenario.pipelines.size() > 1)
        facts.push_back({"Pipeline", pipeline.name});
    for (const Setting<PipelineSettings>& setting : settingTable<PipelineSettings>()) {
        const SettingValue value = setting.get(pipeline);
        if (value == setting.get(defaults) && std::ranges::count(always, setting.name) == 0)
            continue;
        facts.push_back({setting.label, setting.name == "window" ? windowText(pipeline) : absl::StrJoin(value, ", ")});
    }
    if (const EventLog& log = *input.baseline.replay.log; !log.keyColumns.empty())
        facts.push_back(
            {"Key", printable(absl::StrJoin(log.keyColumns, ", ")) + ", " + counted(log.keys.distinct(), "value")});
    report.blocks.emplace_back(facts);
}

void addComparison(ReportDocument& report, const std::shared_ptr<const OptionComparison>& comparison) {
    if (!comparison->options.empty()) {
        report.show({.view = PictureSlot::View::Options,
                     .description = comparison->options.front().missing
                                        ? "What is missing of the figure under each option"
                                        : "The figure under each option, against the settled value of what is due",
                     .comparison = comparison});
        report.blocks.emplace_back(comparisonTable(*comparison));
    }
    report.note(absl::StrJoin(comparisonRemarks(*comparison), " "));
}

std::shared_ptr<const OptionComparison> comparePipelines(const ReportInput& input, const FigureSelection& selection,
                                                         const Progress& progress) {
    const std::vector<PipelineSettings>& pipelines = input.baseline.scenario.pipelines;
    // The comparison would read the source again, which no mask covers.
    const auto readsAgain = [&](const PipelineSettings& other) {
        return !readsSameLog(input.baseline.replay.pipeline, other);
    };
    if (pipelines.size() == 1 || (input.masked && std::ranges::any_of(pipelines, readsAgain)))
        return nullptr;
    return std::make_shared<const OptionComparison>(
        compareOptions(ComparisonAxis::Pipelines, input.baseline, selection, progress));
}

void addProvenance(ReportDocument& report, const ReportInput& input, const std::string& command,
                   const std::vector<std::string>& flags) {
    const Scenario& scenario = input.baseline.scenario;
    const PipelineSettings& pipeline = input.baseline.replay.pipeline;
    const EventLog& log = *input.baseline.replay.log;
    report.heading("Input, and how to reproduce this");
    Summary facts = readingSummary(log);
    const std::vector<InputFile>& files = log.report.files;
    for (std::size_t i = 0; i < std::min(files.size(), maxFilesListed); ++i)
        facts.push_back({i == 0 ? "SHA-256" : "",
                         files[i].sha256() + (files.size() > 1 ? " " + printable(files[i].name, 200) : "")});
    if (files.size() > maxFilesListed)
        facts.push_back(
            {"", "and " + counted(files.size() - maxFilesListed, "more file") + ", which a run's manifest lists"});
    report.blocks.emplace_back(facts);

    std::vector<std::string> words{"tideline " + command};
    const bool ownEvents = scenario.source.paths.empty();
    const std::string scenarioFile = "scenario" + std::string(scenarioSuffix);
    if (ownEvents) {
        words.push_back(scenarioFile);
        if (scenario.pipelines.size() > 1)
            words.push_back(flagText({"pipeline", pipeline.name}));
    } else {
        std::ranges::copy(inputWords(withGuessesFixed(scenario.source, log), pipeline), std::back_inserter(words));
    }
    words.insert(words.end(), flags.begin(), flags.end());
    report.blocks.emplace_back(ReportDocument::Code{commandText(words)});
    if (ownEvents)
        report.note("The events are part of the scenario: save it as " + scenarioFile + " first.");
    if (ownEvents && !input.masked)
        report.blocks.emplace_back(
            ReportDocument::Attachment{scenarioFile, "the scenario with its events", scenarioText(scenario, "/")});
    if (input.masked)
        report.note("Keys, ids, conditions, file names and all names but common words are masked. Source rows are left "
                    "out, and so are the "
                    "title, captions and notes, which could name anyone. To run the command, put back what it masks.");
}

PictureSlot sweepSlot(const ReportInput& input, const Progress& progress) {
    const Replay& replay = input.baseline.replay;
    const auto swept =
        std::make_shared<const Sweep>(sweep(replay.log, replay.pipeline, input.plan, input.target, progress));
    const auto words = std::make_shared<const SweepNarrator>(swept, replay.pipeline);
    return {.view = PictureSlot::View::HeatMap,
            .description = words->gridTitle() + ", under each delay and grace",
            .sweep = words};
}

PictureSlot gapSlot(const ReportInput& input, const Progress& progress) {
    const Replay& replay = input.baseline.replay;
    return {.view = PictureSlot::View::Intervals,
            .description = "The intervals between each key's events",
            .gap = std::make_shared<const GapAnalysis>(analyseGap(*replay.log, replay.pipeline, progress))};
}

} // namespace tideline
