#include "core/report/commands/match_report.h"

#include "core/base/text.h"
#include "core/base/time/duration_text.h"
#include "core/query/user_input.h"
#include "core/report/commands/answer_report.h"
#include "core/report/format/words.h"
#include "core/report/text/answer_text.h"
#include "core/report/text/command_text.h"
#include "core/report/text/match_text.h"

#include <absl/strings/str_join.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace tideline {

namespace {

constexpr std::size_t maxListed = 12;
constexpr std::size_t maxDifferingInJson = 10'000;

/// Calls visit(row, figure, reasons) for the first `most` values that differ, and gives how many more there are. Only
/// the first few have reasons, which take time.
template <typename Visit>
std::size_t forEachDifference(const MatchReport& report, const ExportMatch& match, std::size_t most,
                              const Progress& progress, Visit visit) {
    std::size_t count = 0;
    for (const MatchedRow& row : match.rows) {
        for (std::size_t figure = 0; figure < row.values.size(); ++figure) {
            if (!row.values[figure].agrees && count++ < most)
                visit(row, figure,
                      count <= maxListed && !report.match.isGuesswork()
                          ? reasonsText(reasonsFor(match, row, figure, report.replay, report.settled, progress),
                                        report.replay)
                          : "");
        }
    }
    return count - std::min(count, most);
}

std::string nameOfFigure(const MatchedFigure& figure, const PipelineSettings& pipeline) {
    return figure.isGiven ? selectableName(figure.selection, pipeline) : figure.column;
}

std::string changesText(const MatchReport& report) {
    const ExportChanges& found = report.changes;
    const PipelineSettings& pipeline = report.replay.pipeline;
    TextTable table{.header = {"Row", "Figure", "Causes", "Before", "After", "Change"}, .firstNumber = 3};
    for (const FigureChange& change : std::span(found.changes).first(std::min(found.changes.size(), maxListed))) {
        std::vector<std::string> causes;
        causes.reserve(change.explanation.causes.size());
        for (const Cause& cause : change.explanation.causes)
            causes.push_back(lowered(causeLabel(cause.kind)) + " " + signedText(cause.amount));
        const ShownChange& shown = change.shown.value();
        if (shown.unexplained.units != 0)
            causes.push_back("not explained " + signedText(shown.unexplained));
        table.rows.push_back({rowName(change.key, change.period, timesFor(*report.replay.log, pipeline)) +
                                  (change.wasRunning ? " (running)" : ""),
                              printable(change.column), absl::StrJoin(causes, ", "), amountText(shown.before),
                              amountText(shown.after), percentChange({shown.before, shown.after})});
    }
    return fmt::format("\nFrom {} to {}, {} changed; {} the same, and {} new.\n{}{}", report.match.earliest().name,
                       report.match.latest().name, counted(found.changes.size(), "value"),
                       counted(found.unchanged, "row") + (found.unchanged == 1 ? " is" : " are"), grouped(found.added),
                       table.rows.empty() ? "" : plainText(table),
                       found.pattern ? "The events behind them stand out: " + patternText(*found.pattern) + ".\n" : "");
}

Json changeJson(const FigureChange& change, const PipelineSettings& pipeline) {
    const ShownChange& shown = change.shown.value();
    Json json{{"key", change.key},
              {"window_start", isoTime(change.period.start)},
              {"figure", change.isReplayed ? selectableName(change.question.selection, pipeline) : change.column},
              {"column", change.column},
              {"shown_before", amountJson(shown.before)},
              {"shown_after", amountJson(shown.after)},
              {"before", toString(change.explanation.before.value_or(Decimal{}))},
              {"after", toString(change.explanation.after.value_or(Decimal{}))},
              {"unexplained", toString(shown.unexplained)},
              {"was_running", change.wasRunning},
              {"causes", Json::array()}};
    for (const Cause& cause : change.explanation.causes)
        json["causes"].push_back(
            {{"cause", nameOf(cause.kind)}, {"amount", toString(cause.amount)}, {"event_count", cause.events.size()}});
    return json;
}

Json historyJson(const std::vector<Incident>& incidents, const PipelineSettings& pipeline, const EventLog& log) {
    const TimeWriter times = timesFor(log, pipeline);
    Json history = Json::array();
    for (const Incident& incident : incidents) {
        const Span possible = incident.possible.value_or(Span{incident.at.time, incident.at.time});
        history.push_back({{"kind", nameOf(incident.kind)},
                           {"earliest", isoTime(possible.start)},
                           {"latest", isoTime(possible.end)},
                           {"was_given", !incident.possible},
                           {"text", IncidentWriter{pipeline, log, times}.sentence(incident)}});
    }
    return history;
}

Json rangeJson(const std::optional<Stretch>& stretch) {
    if (!stretch)
        return {};
    return {{"from", isoDuration(Duration(stretch->from))},
            {"below", stretch->to == Stretch::limit ? Json() : Json(isoDuration(Duration(stretch->to)))}};
}

} // namespace

std::string MatchReport::text(const Progress& progress) const {
    std::string text = fmt::format("{}\n{}.\n", agreementText(agreementOf(&match, nullptr), &match, std::nullopt),
                                   settingsLine(source, replay.pipeline, eventNoun(*replay.log), leeway));
    for (const std::string& line : historyLines(match, replay))
        text += line + "\n";
    if (leeway && match.isBeyondChance())
        text += "Chance would not give the rows that agree, though other settings may give them too.\n";
    for (const ExportMatch& each : match.exports) {
        text += "\n" + exportText(each, replay) + "\n";
        const std::size_t more = forEachDifference(
            *this, each, maxListed, progress,
            [&](const MatchedRow& row, std::size_t figure, const std::string& reasons) {
                text += "  " + mismatchText(each, row, figure, replay) + (reasons.empty() ? "" : " ") + reasons + "\n";
            });
        text += more == 0 ? "" : "  … and " + counted(more, "more value") + "\n";
    }
    text += match.exports.size() > 1 ? changesText(*this) : "";
    std::vector<std::string> words = inputWords(source, replay.pipeline);
    words.insert(words.begin(), "tideline open");
    return leeway && !source.paths.empty() ? text + "\n" + commandText(words) + "\n" : text;
}

std::string MatchReport::json(const Progress& progress) const {
    Json json{{"matches", match.verdict() == Verdict::Matches},
              {"verdict", nameOf(match.verdict())},
              {"rows", match.rows()},
              {"text", agreementText(agreementOf(&match, nullptr), &match, std::nullopt)},
              {"exports", Json::array()},
              {"changes", Json::array()},
              {"pattern", patternJson(changes.pattern)}};
    for (const ExportMatch& each : match.exports) {
        Json& entry = json["exports"].emplace_back(Json{{"file", each.file.path},
                                                        {"at", isoTime(each.at)},
                                                        {"at_was_given", !each.fittingTimes},
                                                        {"rows", each.rows.size()},
                                                        {"only_largest", each.onlyLargest},
                                                        {"notes", each.notes},
                                                        {"columns", Json::object()},
                                                        {"differing", Json::array()}});
        if (const std::optional<Span> fitting = each.fittingTimes)
            entry["at_range"] = {{"earliest", isoTime(fitting->start)},
                                 {"latest", fitting->end == allTime.end ? Json() : Json(isoTime(fitting->end))}};
        for (const MatchedFigure& figure : each.figures)
            entry["columns"][figure.column] =
                figure.isGiven ? Json(selectableName(figure.selection, replay.pipeline)) : Json();
        Json& differing = entry["differing"];
        const std::size_t more =
            forEachDifference(*this, each, maxDifferingInJson, progress,
                              [&](const MatchedRow& row, std::size_t figure, const std::string& reasons) {
                                  differing.push_back({{"key", row.key()},
                                                       {"window_start", isoTime(row.period.start)},
                                                       {"figure", nameOfFigure(each.figures[figure], replay.pipeline)},
                                                       {"published", amountJson(row.values[figure].published)},
                                                       {"replayed", amountJson(row.values[figure].replayed)},
                                                       {"line", row.isLacking() ? Json() : Json(row.line)},
                                                       {"reasons", reasons}});
                              });
        entry["differing_left_out"] = more;
    }
    json["history"] = historyJson(replay.incidents(), replay.pipeline, *replay.log);
    json["other_stories"] = Json::array();
    for (const OtherStory& story : match.otherStories)
        addSettings(json["other_stories"].emplace_back(Json::object()), story.pipeline, Defaults::Omit);
    for (const FigureChange& change : changes.changes)
        json["changes"].push_back(changeJson(change, replay.pipeline));
    addSettings(json["source"] = Json::object(), source, Defaults::Omit);
    addSettings(json["pipeline"] = Json::object(), replay.pipeline, Defaults::Omit);
    if (leeway)
        json["fit"] = {{"text", settingsLine(source, replay.pipeline, eventNoun(*replay.log), leeway)},
                       {"delay_plus_grace", rangeJson(leeway->waits)},
                       {"gap", rangeJson(leeway->gaps)},
                       {"cut_short", leeway->cutShort}};
    return jsonText(json);
}

} // namespace tideline
