#include "core/report/text/match_text.h"

#include "core/analysis/findings/record_hints.h"
#include "core/base/text.h"
#include "core/report/format/words.h"
#include "core/report/text/promise.h"

#include <absl/strings/str_join.h>
#include <fmt/format.h>

namespace tideline {

namespace {

using namespace std::chrono_literals;

std::string namesOfExports(const Match& match, bool masked) {
    constexpr std::size_t longestName = 40;
    if (masked || match.exports.size() > 2 || match.exports.front().name.size() > longestName)
        return counted(match.exports.size(), "export");
    return match.exports.front().name + (match.exports.size() == 2 ? " and " + match.exports.back().name : "");
}

std::string windowsPart(const SourceSettings& source, const PipelineSettings& pipeline, const FitLeeway* leeway) {
    const WindowSpec& window = pipeline.window;
    std::string text = window.kind == WindowKind::Calendar && !pipeline.weekStart
                           ? fmt::format("{}s in {}", nameOf(window.unit), pipeline.reportZone.name())
                           : windowText(pipeline);
    if (window.isSession() && !source.keys.empty())
        text += " for each " + printable(source.keys.back());
    if (window.kind != WindowKind::Calendar)
        text += ", times in " + pipeline.reportZone.name();
    if (leeway && leeway->zoneFound)
        text += " or a zone with its offset";
    if (leeway && leeway->zoneFound && window.kind == WindowKind::Tumbling && window.size == 1h)
        text += " (or an hour behind it, if rows are stamped at their end)";
    return source.eventTime == source.arrivalTime && !source.eventTime.empty() ? text + ", by arrival time" : text;
}

/// Rounded inwards, so that it claims no more than fits.
std::string rangeText(const std::string& what, Stretch stretch) {
    const Duration from(stretch.from);
    const Duration to(stretch.to - 1);
    Duration unit = 1h;
    for (const Duration finer : std::initializer_list<Duration>{1min, 1s, 1ms})
        unit = (to - from < 4 * unit || (from > 0s && from < 2 * unit)) ? finer : unit;
    const std::string least = shortWords(ceilTo(Instant(from), unit).time_since_epoch());
    const std::string most = shortWords(floorTo(Instant(to), unit).time_since_epoch());
    if (stretch.to == Stretch::limit)
        return from == 0s ? "the rows do not tell the " + what : fmt::format("any {} from {} up fits", what, least);
    return least == most || to - from < 2ms ? fmt::format("a {} of {}", what, shortWords(from))
                                            : fmt::format("any {} from {} to {} fits", what, least, most);
}

std::string scheduleLine(const PipelineSettings& pipeline) {
    std::string every = scheduleText(pipeline);
    every.front() = 'e';
    return fmt::format("a batch job {} that {}", every,
                       pipeline.lookback == endless ? "rewrites all periods"
                                                    : "looks back " + shortWords(*pipeline.lookback));
}

std::string waitPart(const PipelineSettings& pipeline, const FitLeeway* leeway) {
    if (pipeline.engine == Engine::Batch)
        return scheduleLine(pipeline) + (leeway ? " fits" : "");
    if (leeway && leeway->waits)
        return rangeText("delay + grace", *leeway->waits);
    if (pipeline.graceInForce() == endless)
        return "late events always count";
    return fmt::format("a delay of {} and {}{}", shortWords(pipeline.delay),
                       pipeline.graceInForce() == 0s ? "no grace" : "a grace of " + shortWords(pipeline.graceInForce()),
                       leeway ? " fit" : "");
}

/// What to do about a replay that does not match, where the rows suggest something.
std::string adviceOn(const Match& match, bool masked) {
    if (match.fitsInOtherOrder)
        return " All would agree if the exports had been taken in another order, so give the earlier one first.";
    if (match.isGuesswork())
        return " No settings were found that do better than chance, so check that this is the log behind the report, "
               "or send the job's settings.";
    if (std::ranges::any_of(match.exports, &ExportMatch::seemsDefinedOtherwise))
        return " If they are of two different reports, match --two-reports fits each and splits their difference.";
    std::size_t beyondLog = 0;
    for (const ExportMatch& each : match.exports)
        beyondLog += static_cast<std::size_t>(std::ranges::count_if(
            each.rows, [&each](const MatchedRow& row) { return row.isBeyondLog && !each.givesRow(row); }));
    const std::vector<std::string> stray = match.strayColumns();
    std::string text = stray.empty() ? ""
                                     : fmt::format(" No figure gives {}.", masked ? counted(stray.size(), "column")
                                                                                  : printable(listed(stray, 3), 200));
    if (beyondLog > 0)
        text += fmt::format(" The log does not cover the whole period of {} of them.", grouped(beyondLog));
    return text;
}

std::string columnText(const MatchedFigure& figure, const Replay& replay) {
    const PipelineSettings& pipeline = replay.pipeline;
    const std::optional<std::size_t> index = figure.selection.figure;
    if (figure.minorPlaces > 0)
        return fmt::format(
            "{} is in another unit than the replay's figure, and needs {}", printable(figure.column),
            printable(toString(inMajorUnits(pipeline.figures[index.value()], figure.minorPlaces, *replay.log)), 100));
    if (!figure.isGiven)
        return "no figure gives " + printable(figure.column);
    const std::string spec =
        index ? toString(pipeline.figures[*index])
              : (figure.selection.metric ? "=the " : "=the number of ") + selectionName(pipeline, figure.selection);
    return printable(figure.column) + " is " + printable(spec.substr(spec.find('=') + 1), 100);
}

} // namespace

std::string whatToSend(const Match* match) {
    if (!match)
        return "Send an export of the report, or the unrounded number with its period.";
    return match->searchBits > 0 ? "Send an export with more rows or with unrounded amounts, or the job's settings."
                                 : "Send an export with more rows, or with unrounded amounts.";
}

std::string agreementText(Agreement agreement, const Match* match, std::optional<Decimal> saw, bool masked) {
    switch (agreement) {
    case Agreement::OnExports:
        return fmt::format("The replay gives {} of {}, so it matches production there.",
                           match->rows() == 1 ? "the one row" : "all " + counted(match->rows(), "row"),
                           namesOfExports(*match, masked));
    case Agreement::OnOneNumber:
        return fmt::format("The replay matches production on the one number that someone saw, {}.", amountText(saw));
    case Agreement::ExportsDiffer:
        return fmt::format("The replay does not match production: {} of the {} of {} {}.{}",
                           grouped(match->differing()), counted(match->rows(), "row"), namesOfExports(*match, masked),
                           match->differing() == 1 ? "differs" : "differ", adviceOn(*match, masked));
    case Agreement::TooLittleEvidence:
        if (!match)
            return fmt::format("The replay gives {}, but that is too little evidence: an unrelated number of that size "
                               "could have met one of its values too. {}",
                               amountText(saw), whatToSend(nullptr));
        return fmt::format("The replay gives {} of {}, but that is too little evidence: unrelated figures could have "
                           "fitted as well. {}",
                           match->rows() == 1 ? "the one row" : "all " + counted(match->rows(), "row"),
                           namesOfExports(*match, masked), whatToSend(match));
    case Agreement::NumberNeverShown:
        return fmt::format("The replay does not match production: it never gives {}, the number that someone saw, so "
                           "it is the replay that is in doubt.",
                           amountText(saw));
    case Agreement::NotChecked: break;
    }
    return "The replay was not checked against production.";
}

std::string settingsLine(const SourceSettings& source, const PipelineSettings& pipeline, const std::string& noun,
                         const FitLeeway* leeway) {
    std::vector<std::string> parts{capitalised(windowsPart(source, pipeline, leeway))};
    if (source.hasRecords())
        parts.push_back(
            fmt::format("the {} of each {} stands", source.version.empty() ? "latest row" : "highest version", noun));
    if (!source.deleted.empty())
        parts.push_back(printable(source.deleted.text) + " removes it");
    if (pipeline.dedupe)
        parts.push_back(fmt::format("a repeated {} counts once{}", noun,
                                    *pipeline.dedupe == endless ? "" : " within " + shortWords(*pipeline.dedupe)));
    for (const Condition* filter : {&pipeline.where, &pipeline.select}) {
        if (!filter->empty())
            parts.push_back("only where " + printable(filter->text));
    }
    if (leeway && leeway->gaps)
        parts.push_back(rangeText("gap", *leeway->gaps));
    parts.push_back(waitPart(pipeline, leeway));
    if (pipeline.recomputeEvery && pipeline.engine != Engine::Batch)
        parts.push_back("corrected by " + scheduleLine(pipeline));
    if (const std::string history = historyText(pipeline); !history.empty())
        parts.push_back(history);
    if (leeway && leeway->cutShort)
        parts.emplace_back("the search was cut short, so give the settings that you know");
    return absl::StrJoin(parts, " · ");
}

std::vector<std::string> historyLines(const Match& match, const Replay& replay) {
    const TimeWriter times = timesFor(*replay.log, replay.pipeline);
    std::vector<std::string> lines;
    for (const Incident& incident : replay.incidents())
        lines.push_back(IncidentWriter{replay.pipeline, *replay.log, times}.sentence(incident));
    for (const OtherStory& story : match.otherStories) {
        std::string text = "Another story gives every row too";
        text += waitPart(story.pipeline, nullptr) == waitPart(replay.pipeline, nullptr)
                    ? "."
                    : ", with " + waitPart(story.pipeline, nullptr) + ".";
        for (Incident incident : story.incidents) {
            // Its moments are one example each.
            incident.possible.reset();
            text += fmt::format(" At about {} the job{}", minuteText(incident.at.time, times),
                                IncidentWriter{story.pipeline, *replay.log, times}.deeds(incident));
        }
        lines.push_back(text + " The job's deploy and restart log for those hours would tell the two apart" +
                        (story.endsOtherwise ? ", and so would a newer export." : "."));
    }
    return lines;
}

std::string exportText(const ExportMatch& match, const Replay& replay) {
    const TimeWriter times = timesFor(*replay.log, replay.pipeline);
    std::string when = "taken " + minuteText(match.at, times);
    if (match.fittingTimes)
        when = match.isPlaced ? "fits best if taken " + momentRangeText(*match.fittingTimes, times)
                              : "which fits at no moment";
    constexpr std::size_t maxColumns = 12;
    std::vector<std::string> columns;
    for (const MatchedFigure& figure : std::span(match.figures).first(std::min(match.figures.size(), maxColumns)))
        columns.push_back(columnText(figure, replay));
    if (match.figures.size() > maxColumns)
        columns.push_back("it has " + counted(match.figures.size() - maxColumns, "more column"));
    return fmt::format("{}, {}: {} of {} agree. {}.{}{}", match.name, when,
                       grouped(match.rows.size() - match.differing()), counted(match.rows.size(), "row"),
                       capitalised(absl::StrJoin(columns, "; ")), match.notes.empty() ? "" : " ",
                       absl::StrJoin(match.notes, " "));
}

std::string rowName(const std::string& key, Span period, const TimeWriter& times) {
    if (period == allTime)
        return key.empty() ? "Whole log" : printable(key);
    const bool isDay = period == times.zone().periodOf(period.start, CalendarUnit::Day);
    return (key.empty() ? "" : printable(key) + " · ") + (isDay ? times.weekday(period.start).substr(0, 3) + " " : "") +
           times.span(period);
}

std::string percentChange(const Explanation& explanation) {
    const Decimal before = magnitudeOf(explanation.before.value_or(Decimal{}));
    const Decimal change = explanation.after.value_or(Decimal{}) - explanation.before.value_or(Decimal{});
    if (before.units == 0 || change.units == 0)
        return "";
    const Decimal whole = before + (change - change); // both at the finer scale
    const Decimal part = magnitudeOf(change) + (before - before);
    const Decimal percent = divided({checkedProduct(part.units, 100)}, whole.units, 1);
    if (percent.units == 0)
        return "";
    return (change.units > 0 ? "+" : "-") + amountText(percent) + "%";
}

std::string patternText(const Pattern& pattern) {
    return fmt::format("{} with {} {}, which {} of the others have",
                       pattern.events == pattern.among ? "all" : percentText(pattern.events, pattern.among),
                       printable(pattern.column), printable(pattern.value),
                       pattern.otherEvents == 0 ? "none" : percentText(pattern.otherEvents, pattern.amongOthers));
}

std::string mismatchText(const ExportMatch& match, const MatchedRow& row, std::size_t figure, const Replay& replay) {
    const TimeWriter times = timesFor(*replay.log, replay.pipeline);
    const std::string subject =
        printable(match.figures[figure].column) + " of " + rowName(row.key(), row.period, times);
    const MatchedValue& value = row.values[figure];
    if (row.isLacking())
        return fmt::format("{} is missing from {}, and is {} in the replay.", subject, match.name,
                           amountText(value.replayed));
    if (row.otherEnd)
        return fmt::format("The window of {} has another end in {} (line {}) than in the replay, where it ends at {}.",
                           subject, match.name, row.line, times.time(*row.otherEnd));
    return fmt::format("{} is {} in {} (line {}){}.", subject, amountText(value.published), match.name, row.line,
                       match.figures[figure].isGiven ? ", and " + amountText(value.replayed) + " in the replay" : "");
}

std::string reasonsText(const RowReasons& reasons, const Replay& replay) {
    const TimeWriter times = timesFor(*replay.log, replay.pipeline);
    const std::string noun = eventNoun(*replay.log);
    if (reasons.isLacking)
        return "The row was deleted, filtered out or never written; ask whoever runs the job or owns the report.";
    if (reasons.seemsDefinedOtherwise)
        return "Hardly any row of this export agrees, and all of another do, so the report's definition may have "
               "changed between them; ask its owner about its days and its filters.";
    if (reasons.isDoubled)
        return "It is exactly twice what the log gives, so ask whoever runs the job whether it read these events "
               "again.";
    if (reasons.isForeign)
        return "Nothing in the log gives this column. Ask the report's owner where it comes from, or ignore it.";
    std::vector<std::string> lines;
    if (reasons.noEvents)
        lines.emplace_back("The log has no event for this row, so it may cover less than the export does.");
    if (reasons.shownAt)
        lines.push_back(
            fmt::format("The replay had that value at {}, so check when the export was taken, and the grace.",
                        minuteText(*reasons.shownAt, times)));
    else if (reasons.isSettledValue)
        lines.emplace_back("It is what the whole log gives, so production waits longer or recomputes.");
    if (reasons.repeats > 0)
        lines.push_back(fmt::format("The difference is the worth of {}, so production counts those once.",
                                    counted(reasons.repeats, "repeated id")));
    if (reasons.onEdge > 0)
        lines.push_back(fmt::format("The difference is the worth of {} exactly on an edge of the period, so ask the "
                                    "report's owner whether its query includes the end.",
                                    counted(reasons.onEdge, noun)));
    else if (reasons.event)
        lines.push_back(fmt::format("The difference is the amount of {}.", eventName(*replay.log, *reasons.event)));
    if (!reasons.incident.empty())
        lines.push_back(
            fmt::format("It is what the row would hold if {}; ask whoever runs the job.", reasons.incident));
    if (reasons.roundAmount && lines.empty())
        lines.push_back(fmt::format("The difference is a round {}, perhaps an entry by hand; ask the report's owner.",
                                    amountText(magnitudeOf(*reasons.roundAmount))));
    if (reasons.silence)
        lines.push_back(
            fmt::format("Nothing in the log arrived {}, so that stretch may be missing; ask whoever exported the log.",
                        momentRangeText(*reasons.silence, times)));
    if (reasons.isBeyondLog && lines.empty())
        lines.emplace_back("The log covers only a part of this period; ask for one that covers all of it.");
    if (reasons.exceedsLog && lines.empty())
        lines.emplace_back(
            "It is more than all events of the log give, so the log may lack some, or production count some twice.");
    return lines.empty() ? "No other moment, single event or repeated id explains it; ask whoever runs the job about "
                           "its filters, its zone and any restart."
                         : absl::StrJoin(lines, " ");
}

std::string originText(const NumberOrigin& origin, const EventLog& log) {
    const TimeWriter times = timesFor(log, origin.pipeline);
    const std::string shown =
        origin.shown.start == allTime.start
            ? ""
            : fmt::format(" from {} {}", minuteText(origin.shown.start, times),
                          origin.shown.end == allTime.end ? "on" : "until " + minuteText(origin.shown.end, times));
    return fmt::format("{} of {} was {}{} with these settings: {}.", capitalised(origin.figure),
                       rowName(origin.key.value_or(""), origin.period, times), amountText(origin.value), shown,
                       settingsLine(origin.source, origin.pipeline, eventNoun(origin.source.idColumns()), nullptr));
}

std::vector<std::string> doubtsOf(const Inquiry& inquiry, const Replay& replay) {
    if (inquiry.agreement() != Agreement::NumberNeverShown)
        return {};
    const ExplainResult& answer = inquiry.answer;
    std::vector<std::string> lines;
    if (inquiry.isSummedDistinct)
        lines.push_back(fmt::format(
            "{} is the {}s' distinct counts added up, which counts a value again in each; the whole period has {}.",
            amountText(answer.saw),
            replay.pipeline.window.kind == WindowKind::Calendar ? std::string(nameOf(replay.pipeline.window.unit))
                                                                : windowNoun(replay.pipeline),
            amountText(answer.settled)));
    if (!answer.sightings.empty() && roundsTo(answer.sightings.front().value, answer.saw.value(), answer.saw->scale))
        lines.push_back(fmt::format("The {} consumer does show it, so production's destination may work that way.",
                                    nameOf(answer.sightings.front().consumer)));
    for (const NumberOrigin& origin :
         std::span(inquiry.origins).first(std::min<std::size_t>(inquiry.origins.size(), 3)))
        lines.push_back(originText(origin, *replay.log));
    if (!inquiry.origins.empty())
        lines.emplace_back("One number can fit by chance, so confirm such settings with an export of the report.");
    if (lines.empty())
        lines.emplace_back("Rounding, another zone, another consumer, repeated ids and windows by arrival time do not "
                           "give it either. An export of the report would let Tideline search for a filter too.");
    return lines;
}

} // namespace tideline
