#include "core/base/enum_names.h"
#include "core/base/text.h"
#include "core/query/complaint.h"
#include "core/report/document/reports.h"
#include "core/report/text/answer_text.h"
#include "core/report/text/evidence_table.h"
#include "core/report/text/finding_text.h"
#include "core/report/text/match_text.h"
#include "core/report/text/promise.h"
#include "core/report/text/reply_text.h"

#include <fmt/format.h>

namespace tideline {
namespace {

constexpr std::size_t maxEvidenceRows = 12;
constexpr std::size_t maxEvidenceColumns = 7;
constexpr std::size_t maxAttachedEvents = 50'000;

template <typename T, typename RowOf>
TextTable firstRows(TextTable table, const std::vector<T>& items, RowOf rowOf) {
    for (const T& item : std::span(items).first(std::min(items.size(), maxEvidenceRows)))
        table.rows.push_back(rowOf(item));
    table.omitted = items.size() - table.rows.size();
    return table;
}

void addEvidence(ReportDocument& report, const ReportInput& input, const ExplainNarrator& words, const Cause& cause,
                 const std::string& groupBy, const Progress& progress) {
    const Replay& replay = input.baseline.replay;
    const EventLog& log = *replay.log;
    const TimeWriter times = timesFor(log, replay.pipeline);
    report.blocks.emplace_back(
        ReportDocument::Heading{.text = causeLabel(cause.kind) + ": " + signedText(cause.amount), .minor = true});
    report.say(words.meaning(cause));
    report.blocks.emplace_back(firstRows({{capitalised(windowNoun(replay.pipeline)), "Change", "Added events"}},
                                         cause.windows, [&](const WindowShare& share) {
                                             return std::vector{words.windowName(share.key, share.window),
                                                                signedText(share.amount), grouped(share.events)};
                                         }));
    if (cause.events.empty())
        return;
    if (!groupBy.empty()) {
        report.blocks.emplace_back(firstRows(
            {{"By " + printable(groupBy), "Events", "Worth"}},
            groupEvents(replay, input.selection, cause, cause.events, groupBy, progress), [&](const EventGroup& group) {
                return std::vector<std::string>{group.value.empty() ? "(empty)" : printable(group.value),
                                                grouped(group.events), worthText(replay, input.selection, group)};
            }));
    }
    if (!input.masked) {
        const EvidenceTable events(replay, input.selection, cause, groupBy, maxEvidenceColumns);
        report.blocks.emplace_back(
            firstRows(events.header(), cause.events, [&events](Row row) { return events.cellsOf(row); }));
        const auto attached = std::span(cause.events).first(std::min(cause.events.size(), maxAttachedEvents));
        report.blocks.emplace_back(ReportDocument::Attachment{
            std::string(nameOf(cause.kind)) + ".csv",
            fmt::format("the {}{} behind this cause", attached.size() < cause.events.size() ? "largest " : "",
                        counted(attached.size(), "event")),
            EvidenceTable(replay, input.selection, cause).csv(attached, progress)});
        return;
    }
    report.blocks.emplace_back(firstRows(
        {.header = {"Event", "Happened", "Arrived", "Line", worthTitle(replay, input.selection)}, .firstNumber = 3},
        cause.events, [&](Row row) {
            return std::vector{eventName(log, row) + (repeatsId(log, row) ? " (repeated id)" : ""),
                               times.time(log.eventTime[row]), times.time(log.arrivalTime[row]), log.lineOf(row),
                               worthText(replay, input.selection, row, cause)};
        }));
}

/// The question as `tideline explain` takes it.
std::vector<std::string> questionFlags(const ExplainResult& answer, const Replay& replay) {
    const Complaint asked = withQuestion({}, answer.question, answer.fromTime, answer.toTime, replay);
    std::vector<std::string> flags{flagText({"of", asked.figure})};
    if (answer.question.selection.key || answer.question.selection.group)
        flags.push_back(flagText({"for-key", asked.key}));
    if (!asked.between.empty())
        flags.push_back("--between " + absl::StrJoin(asked.between, " "));
    if (answer.question.consumer != replay.pipeline.consumer)
        flags.push_back(fmt::format("--consumer {}", nameOf(answer.question.consumer)));
    flags.insert(flags.end(), {flagText({"from", asked.from}), flagText({"to", asked.to})});
    return flags;
}

} // namespace

void addAppendix(ReportDocument& report, ReportInput input, const Inquiry& inquiry, const std::string& groupBy,
                 const Progress& progress) {
    const Replay& replay = input.baseline.replay;
    const TimeWriter times = timesFor(*replay.log, replay.pipeline);
    const ExplainNarrator words(inquiry.answer, replay, times);
    input.selection = inquiry.answer.question.selection;
    report.blocks.emplace_back(ReportDocument::Heading{"Appendix for engineers", true});
    report.say(agreementText(inquiry.agreement(), input.match.get(), inquiry.answer.saw, input.masked));
    for (const std::string& doubt : doubtsOf(inquiry, replay))
        report.say(doubt);
    for (std::size_t i = 0; input.match && !input.masked && i < input.match->exports.size(); ++i)
        report.note(exportText(input.match->exports[i], replay));
    if (inquiry.shown && inquiry.shown->reasons)
        report.say(reasonsText(*inquiry.shown->reasons, replay));
    if (inquiry.isReplayed())
        report.say("In the replay: " + words.headline() + " " + absl::StrJoin(words.remarks(), " "));
    report.say(settingsLine(input.baseline.scenario.source, replay.pipeline, eventNoun(*replay.log), nullptr) + ". " +
               promiseText(replay.pipeline));
    const Inspection inspection = inspect(*replay.log, replay.pipeline, &replay, input.baseline.settled, progress);
    for (const Finding& finding : findingsAbout(input.selection, replay, inspection.findings)) {
        const FindingText text = describe(finding, *replay.log, replay.pipeline, times);
        report.say(text.title + ": " + text.whole());
    }
    for (std::size_t i = 0; i < inquiry.profiles.size(); ++i) {
        const std::optional<Pattern>& pattern = inquiry.profiles[i].pattern;
        addEvidence(report, input, words, inquiry.answer.explanation.causes[i],
                    groupBy.empty() && pattern ? pattern->column : groupBy, progress);
    }
    addProvenance(report, input, "explain", questionFlags(inquiry.answer, replay));
}

ReportDocument complaintReport(const ReportInput& input, const Inquiry& inquiry) {
    const Complaint& complaint = input.baseline.scenario.complaint;
    const ReplyWriter writer(inquiry, input.baseline.replay, complaint);
    const ReplyText reply = writer.text();
    ReportDocument report{"Why this figure changed", writer.title()};
    report.say(complaint.note);
    report.lead(paragraphOf(reply.headline));
    report.say(paragraphOf(reply.story));
    if (std::vector<WaterfallStep> steps = writer.steps(); !steps.empty())
        report.show({.view = PictureSlot::View::Waterfall,
                     .description = "From the first figure to the second, cause by cause",
                     .steps = std::move(steps)});
    for (const auto& [heading, sentences] : {std::pair("Which figure to use", &reply.advice),
                                             {"Can it change again?", &reply.outlook},
                                             {"How we checked", &reply.check}}) {
        if (!paragraphOf(*sentences).empty())
            report.heading(heading);
        report.say(paragraphOf(*sentences));
    }
    return report;
}

} // namespace tideline
