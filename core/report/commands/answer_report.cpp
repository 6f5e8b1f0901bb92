#include "core/report/commands/answer_report.h"

#include "core/base/enum_names.h"
#include "core/base/text.h"
#include "core/report/text/finding_text.h"
#include "core/report/text/match_text.h"
#include "core/report/text/reply_text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace tideline {
namespace {

constexpr std::size_t maxInText = 5;
constexpr std::size_t maxInJson = 1000;

template <typename T>
std::span<const T> firstOf(const std::vector<T>& items, std::size_t maximum) {
    return std::span(items).first(std::min(items.size(), maximum));
}

std::string andMore(std::size_t count, const std::string& noun) {
    return count > maxInText ? fmt::format("    … and {}\n", counted(count - maxInText, "more " + noun)) : "";
}

ExplainNarrator wordsFor(const AnswerReport& report) {
    return {report.answer, report.replay, timesFor(*report.replay.log, report.replay.pipeline)};
}

std::vector<EventGroup> groupsOf(const AnswerReport& report, const Cause& cause, const Progress& progress) {
    if (report.groupBy.empty())
        return {};
    return groupEvents(report.replay, report.answer.question.selection, cause, cause.events, report.groupBy, progress);
}

std::string evidence(const AnswerReport& report, const ExplainNarrator& words, const Cause& cause,
                     const Progress& progress) {
    const EventLog& log = *report.replay.log;
    std::string text =
        fmt::format("\n{} {}\n  {}\n", nameOf(cause.kind), signedText(cause.amount), words.meaning(cause));
    for (const WindowShare& share : firstOf(cause.windows, maxInText))
        text += fmt::format("    {:>12}  {}\n", signedText(share.amount), words.windowName(share.key, share.window));
    text += andMore(cause.windows.size(), windowNoun(report.replay.pipeline));
    const std::vector<EventGroup> groups = groupsOf(report, cause, progress);
    text += groups.empty() ? "" : "  By " + printable(report.groupBy) + "\n";
    for (const EventGroup& group : firstOf(groups, maxInText))
        text += fmt::format("    {:>12}  {}: {}\n", worthText(report.replay, report.answer.question.selection, group),
                            group.value.empty() ? "(empty)" : printable(group.value), counted(group.events, "event"));
    text += andMore(groups.size(), "value") + (cause.events.empty() ? "" : "  Events\n");
    for (const Row row : firstOf(cause.events, maxInText)) {
        text += fmt::format("    line {}{}: {}\n", log.lineOf(row), repeatsId(log, row) ? " (repeated id)" : "",
                            printable(log.source->json(log.sourceOffset[row]), 240));
    }
    return text + andMore(cause.events.size(), "event");
}

Json causeJson(const AnswerReport& report, const ExplainNarrator& words, const Cause& cause, const Progress& progress) {
    const EventLog& log = *report.replay.log;
    Json json{{"cause", nameOf(cause.kind)},
              {"amount", toString(cause.amount)},
              {"text", words.meaning(cause)},
              {"event_count", cause.events.size()},
              {"window_count", cause.windows.size()}};
    for (const char* list : {"events", "lines", "repeated_ids", "windows", "groups"})
        json[list] = Json::array();
    for (const Row row : firstOf(cause.events, maxInJson)) {
        json["events"].push_back(log.idOf(row));
        json["lines"].push_back(log.lineOf(row));
        if (repeatsId(log, row))
            json["repeated_ids"].push_back(log.idOf(row));
    }
    for (const WindowShare& share : firstOf(cause.windows, maxInJson)) {
        json["windows"].push_back({{"key", log.keys.text(share.key)},
                                   {"start", isoTime(share.window.start)},
                                   {"end", isoTime(share.window.end)},
                                   {"amount", toString(share.amount)}});
    }
    const std::vector<EventGroup> groups = groupsOf(report, cause, progress);
    for (const EventGroup& group : firstOf(groups, maxInJson))
        json["groups"].push_back({{"value", group.value}, {"events", group.events}, {"worth", toString(group.worth)}});
    return json;
}

Json partJson(const Explanation& part) {
    Json json{{"before", amountJson(part.before)}, {"after", amountJson(part.after)}, {"causes", Json::array()}};
    for (const Cause& cause : part.causes)
        json["causes"].push_back({{"cause", nameOf(cause.kind)}, {"amount", toString(cause.amount)}});
    return json;
}

} // namespace

std::string AnswerReport::text(const Progress& progress) const {
    const ExplainNarrator words = wordsFor(*this);
    const ReplyWriter writer(inquiry, replay, complaint);
    const ReplyText reply = writer.text();
    std::string text = agreementText(inquiry.agreement(), inquiry.match.get(), answer.saw) + "\n";
    for (const std::string& doubt : doubtsOf(inquiry, replay))
        text += doubt + "\n";
    if (inquiry.isAdrift)
        return text;
    text += fmt::format("\n{} {}\n\n", paragraphOf(reply.headline), paragraphOf(reply.story));
    const std::vector<WaterfallStep> steps = writer.steps();
    for (const WaterfallStep& step : steps)
        text += fmt::format("  {:>14}  {}{}\n", step.amount, step.label,
                            step.kind == WaterfallStep::Kind::Cause ? fmt::format(" ({})", nameOf(step.cause)) : "");
    if (!inquiry.isReplayed())
        return text;
    text += fmt::format("{}{}\n\n", steps.empty() ? "" : "\n", paragraphOf(reply.advice));
    if (inquiry.shown && inquiry.shown->reasons)
        text += reasonsText(*inquiry.shown->reasons, replay) + "\n";
    text += fmt::format("In the replay: {}\n{}\n", words.headline(), absl::StrJoin(words.remarks(), "\n"));
    for (const Finding& finding : inquiry.findings)
        text += "Finding: " +
                describe(finding, *replay.log, replay.pipeline, timesFor(*replay.log, replay.pipeline)).whole() + "\n";
    for (const Cause& cause : answer.explanation.causes)
        text += evidence(*this, words, cause, progress);
    return text;
}

std::string AnswerReport::json(const Progress& progress) const {
    const ExplainNarrator words = wordsFor(*this);
    const auto momentJson = [this](std::optional<Position> position) {
        if (!position || position->rows == 0)
            return Json();
        return Json(replay.watermarks().isFlush(*position) ? "end" : isoTime(replay.timeOf(*position)));
    };
    const ChangeOutlook& outlook = answer.outlook;
    Json json{{"before", amountJson(answer.explanation.before)},
              {"after", amountJson(answer.explanation.after)},
              {"causes", Json::array()},
              {"consumer", nameOf(answer.question.consumer)},
              {"settled", amountJson(answer.settled)},
              {"can_change", outlook.canChange},
              {"final_at_watermark", outlook.finalAt ? Json(isoTime(*outlook.finalAt)) : Json()},
              {"arrival_assumed", replay.log->report.arrivalAssumed},
              {"unreadable", replay.log->report.unreadable.size()},
              {"text", words.headline() + " " + absl::StrJoin(words.remarks(), " ")}};
    for (const Cause& cause : answer.explanation.causes)
        json["causes"].push_back(causeJson(*this, words, cause, progress));
    for (std::size_t i = 0; i < inquiry.profiles.size(); ++i)
        json["causes"][i]["pattern"] = patternJson(inquiry.profiles[i].pattern);
    json["production"] = {{"check", nameOf(inquiry.agreement())},
                          {"text", agreementText(inquiry.agreement(), inquiry.match.get(), answer.saw)},
                          {"reasons", doubtsOf(inquiry, replay)}};
    json["reply"] = ReplyWriter(inquiry, replay, complaint).plainText();
    json["figure_to_use"] = amountJson(inquiry.figureToUse());
    json["under_first_definition"] = amountJson(inquiry.underFirstDefinition);
    const std::optional<ShownFigure>& shown = inquiry.shown;
    json["shown_before"] = amountJson(shown && shown->first ? shown->change.before : std::nullopt);
    json["shown_after"] = amountJson(shown && shown->second ? shown->change.after : std::nullopt);
    json["unexplained"] = amountJson(shown ? std::optional(shown->change.unexplained) : std::nullopt);
    json["findings"] = Json::array();
    for (const Finding& finding : inquiry.findings)
        json["findings"].push_back(nameOf(finding.kind));
    if (!answer.parts.empty()) {
        json["numerator"] = partJson(answer.parts.front());
        json["denominator"] = partJson(answer.parts.back());
    }
    if (answer.saw)
        json["sightings"] = Json::array();
    for (const Sighting& sighting : firstOf(answer.sightings, maxInJson)) {
        json["sightings"].push_back({{"consumer", nameOf(sighting.consumer)},
                                     {"value", toString(sighting.value)},
                                     {"exact", sighting.value == answer.saw},
                                     {"from", momentJson(sighting.from)},
                                     {"until", momentJson(sighting.until)}});
    }
    return jsonText(json);
}

Json patternJson(const std::optional<Pattern>& pattern) {
    if (!pattern)
        return {};
    return {{"column", pattern->column}, {"value", pattern->value}, {"text", patternText(*pattern)}};
}

} // namespace tideline
