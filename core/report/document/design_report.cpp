#include "core/base/text.h"
#include "core/base/time/duration_text.h"
#include "core/report/document/reports.h"
#include "core/report/text/advice_text.h"
#include "core/report/text/finding_text.h"
#include "core/report/text/gap_text.h"
#include "core/report/text/promise.h"
#include "core/report/text/sweep_text.h"
#include "core/settings/setting_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tideline {
namespace {

void addDecision(ReportDocument& report, const SweepNarrator& words, const ReportInput& input) {
    const Rehearsals& rehearsals = *words.rehearsals;
    report.heading("The requirement");
    report.say(requirementText(words.target, words.noun()));
    report.heading("The decision");
    report.say(fmt::format("Run {} with {}. {}", windowText(rehearsals.pipeline), settingText(*words.inForce),
                           promiseText(rehearsals.pipeline)));
    if (const std::string& owner = input.baseline.scenario.review.owner;
        rehearsals.pipeline.diverts() && !owner.empty())
        report.say("The repair channel, " + rehearsals.pipeline.repairChannel + ", is owned by " + owner + ".");
    report.heading("The verdict");
    if (allPass(rehearsals))
        report.lead("✓ " + verdictText(rehearsals));
    else
        report.say("✗ " + verdictText(rehearsals), ReportDocument::Paragraph::Tone::Alarm);
    if (&words.chosen() != words.inForce)
        report.say("The search recommends another setting. " + words.headline());
    report.heading("The rehearsals");
    report.blocks.emplace_back(rehearsalTable(rehearsals));
    for (const std::string& remark : rehearsalRemarks(rehearsals, true))
        report.say(remark);
}

/// What one who signs must know besides.
void addCaveats(ReportDocument& report, const SweepNarrator& words, const ReportInput& input,
                const Progress& progress) {
    const Replay& replay = input.baseline.replay;
    const EventLog& log = *replay.log;
    report.heading("Findings that bear on it");
    std::vector<std::string> found = adviceText(replay.pipeline, input.baseline.scenario.review, std::nullopt).warnings;
    found.push_back(words.belowTargetText(*words.inForce));
    if (const SweepCell& recorded = *words.inForce; recorded.mostChanges > 1)
        found.push_back(fmt::format("The figure for {} changes {} times.",
                                    words.times.span(recorded.of(Limit::Changed).worst->window),
                                    grouped(recorded.mostChanges)));
    for (const Finding& finding : inspect(log, replay.pipeline, &replay, input.baseline.settled, progress).findings)
        found.push_back(describe(finding, log, replay.pipeline, words.times).whole());
    std::ranges::move(readingCaveats(log), std::back_inserter(found));
    report.say(absl::StrJoin(found, " "));
    report.heading("What is not modelled");
    report.say("The job is taken to process each event as it arrives. Its throughput, back pressure, the time that a "
               "checkpoint or a restart takes, the size of its state in bytes and delays in the destination are left "
               "out. So are events that never reached the log, and days that are worse than those rehearsed.");
    report.heading("The log, and who signs");
    const auto dated = [&](Instant time) {
        return words.times.isoDate(time) + " " + words.times.clock(std::chrono::floor<std::chrono::minutes>(time));
    };
    const std::string blank(48, '_');
    report.blocks.emplace_back(Summary{
        {"Period", fmt::format("{} to {} ({}), {}", dated(log.arrivalSpan().start), dated(log.arrivalSpan().end),
                               replay.pipeline.reportZone.name(), counted(log.events(), "event"))},
        {"Date", blank},
        {"Signed by", blank}});
}

void addReview(ReportDocument& report, const Replay& replay, const Review& review) {
    TextTable answers{{"Question", "Answer"}};
    answers.firstNumber = 2;
    for (const Setting<Review>& question : settingTable<Review>()) {
        const SettingValue value = question.get(review);
        if (question.type == SettingType::Choice && !value.empty())
            answers.rows.push_back({question.label, value.front()});
    }
    if (!answers.rows.empty()) {
        report.heading("The review");
        report.blocks.emplace_back(answers);
        const PipelineSettings& pipeline = replay.pipeline;
        const std::optional<Recommendation> advice = recommend(pipeline, review, graceToCompare(replay).first);
        const AdviceText text = adviceText(pipeline, review, advice);
        report.say((advice ? "Recommended: " : "") + text.headline + ". " + absl::StrJoin(text.reasons, " "));
        if (advice && text.headline != policyText(pipeline))
            report.say("Warning: The decision does not follow these answers. It is: " + policyText(pipeline) + ".");
    }
    if (!review.notes.empty())
        report.heading("The review's notes");
    report.say(review.notes);
}

void addSweep(ReportDocument& report, PictureSlot slot) {
    const SweepNarrator& words = *slot.sweep;
    report.heading("Delay and grace");
    report.say(words.headline() + " " + absl::StrJoin(words.remarks(), " "));
    report.show(slot);
    slot.view = PictureSlot::View::TradeOffs;
    slot.description = "What is missing against waiting time, and how complete each hour is";
    report.show(slot);
    report.say(words.latenessText());
}

/// Those that repeat the sweep.
std::vector<std::string> sweepFlags(const SweepPlan& plan, const Target& target) {
    std::vector<std::string> flags;
    for (const Setting<Target>& setting : settingTable<Target>()) {
        for (const std::string& value : setting.get(target)) {
            if (setting.type != SettingType::Switch)
                flags.push_back(flagText({setting.name, value}));
            else if (value == "true")
                flags.push_back("--" + setting.name);
        }
    }
    for (const auto& [flag, steps] : {std::pair("--delays ", &plan.delays), {"--graces ", &plan.graces}}) {
        if (!steps->empty())
            flags.push_back(
                flag + absl::StrJoin(*steps, ",", [](std::string* out, Duration step) { *out += durationText(step); }));
    }
    return flags;
}

void addGap(ReportDocument& report, const ReportInput& input, const Progress& progress) {
    report.heading("The session gap");
    PictureSlot slot = gapSlot(input, progress);
    const GapAnalysis& analysis = *slot.gap;
    report.lead(gapHeadline(analysis));
    report.say(absl::StrJoin(gapRemarks(analysis), " "));
    if (analysis.natural.intervals == 0)
        return;
    report.show(slot);
    slot.view = PictureSlot::View::GapMetrics;
    slot.description = "The session metrics against the gap";
    report.show(slot);
    report.blocks.emplace_back(gapTable(analysis));
}

} // namespace

ReportDocument designReport(const ReportInput& input, const Progress& progress) {
    const Review& review = input.baseline.scenario.review;
    const PipelineSettings& pipeline = input.baseline.replay.pipeline;
    PictureSlot swept = sweepSlot(input, progress);
    const auto words = std::make_shared<SweepNarrator>(*swept.sweep);
    Target target = input.target;
    if (input.masked) // they can name keys
        target.rehearsals.clear();
    target.figure = input.plan.figure ? pipeline.figures[*input.plan.figure].name : std::string(windowsFigure);
    words->rehearsals =
        std::make_shared<const Rehearsals>(rehearse(input.baseline.replay.log, pipeline, target, progress));
    swept.sweep = words;

    ReportDocument report = newReport(input, "Design record");
    // What the exports confirm is a remark on the verdict's numbers, so it follows them.
    const std::vector<ReportDocument::Block> check = std::exchange(report.blocks, {});
    addDecision(report, *words, input);
    report.blocks.insert(report.blocks.end(), check.begin(), check.end());
    report.note(target.rehearsals == input.target.rehearsals
                    ? ""
                    : "Under the mask, the usual rehearsals stand in for your own.");
    addCaveats(report, *words, input, progress);
    report.say(input.baseline.scenario.description);
    if (!review.meaning.empty())
        report.heading("What a correction means to the business");
    report.say(review.meaning);
    report.blocks.emplace_back(ReportDocument::Heading{.text = "The settings in force", .startsPage = true});
    addSettings(report, input);
    addReview(report, input.baseline.replay, review);
    addSweep(report, swept);
    if (pipeline.window.isSession())
        addGap(report, input, progress);

    report.heading("The options rejected, and what each would have cost");
    report.say("In force: " + policyText(pipeline) + ". Each option below is a replay of the same log.");
    const auto addOptions = [&report](const char* title, const std::shared_ptr<const OptionComparison>& options) {
        report.blocks.emplace_back(ReportDocument::Heading{.text = title, .minor = true});
        addComparison(report, options);
    };
    for (const auto& [title, axis] : {std::pair("What to do with late events", ComparisonAxis::Policies),
                                      {"When to publish", ComparisonAxis::Publishing}})
        addOptions(title, std::make_shared<const OptionComparison>(
                              compareOptions(axis, input.baseline, input.selection, progress)));
    if (const auto pipelines = comparePipelines(input, input.selection, progress))
        addOptions("The scenario's pipelines", pipelines);
    addProvenance(report, input, "sweep", sweepFlags(input.plan, target));
    report.note("The rehearsals come with --rehearse or --rehearsal, and the search without. With the same input and "
                "pipeline flags, tideline compare and tideline gap give the other numbers.");
    return report;
}

} // namespace tideline
