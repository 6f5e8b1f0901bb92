#include "core/report/text/reply_text.h"

#include "core/analysis/explain/explanation_builder.h"
#include "core/base/enum_names.h"
#include "core/base/text.h"
#include "core/report/format/words.h"
#include "core/report/text/answer_text.h"
#include "core/report/text/incident_text.h"
#include "core/source/load/log_reader.h"

#include <absl/strings/str_join.h>
#include <fmt/format.h>

namespace tideline {

namespace {

using namespace std::chrono_literals;

/// Those in lower case follow "62 orders".
constexpr std::array<std::string_view, namesOf(CauseKind{}).size()> plainCauses{
    "were counted for the first time",
    "arrived late",
    "came in since",
    "were deleted",
    "were amended",
    "joined sessions that had been counted apart",
    "Sessions moved to or from another period",
    "The report kept old values beside the new ones",
    "Partial results took the place of whole ones",
    "had not been reported yet",
    "Sessions that belong together were counted apart",
    "came too late for a part of the report",
    "came too late and were never counted",
    "came too late for the report",
    "took too long to arrive and were left out",
    "were added by a later correction",
    "The job restarted",
    "The report's definition changed",
    "The job went down",
    "The scheduled updates stopped",
    "The report was rebuilt",
};

constexpr std::string_view rewordMark = " => ";

/// What follows `start` in the last entry that begins with it.
std::optional<std::string> entryAfter(const std::vector<std::string>& entries, const std::string& start) {
    const auto found = std::find_if(entries.rbegin(), entries.rend(),
                                    [&start](const std::string& entry) { return (entry + " ").starts_with(start); });
    return found == entries.rend() ? std::nullopt : std::optional(found->substr(std::min(start.size(), found->size())));
}

void setEntry(std::vector<std::string>& entries, const std::string& start, const std::optional<std::string>& rest) {
    std::erase_if(entries, [&start](const std::string& entry) { return (entry + " ").starts_with(start); });
    if (rest)
        entries.push_back(start + *rest);
}

/// "Tuesday evening" or "Tuesday"; empty if it is longer.
std::string partOfWeek(Span span, const TimeWriter& times) {
    if (times.isoDate(span.start) != times.isoDate(span.end))
        return "";
    const auto partOf = [&times](Instant time) {
        const std::string clock = times.clock(time);
        if (clock < "12")
            return clock < "05" ? " night" : " morning";
        return clock < "17" ? " afternoon" : " evening";
    };
    return times.weekday(span.start) +
           (std::string_view(partOf(span.start)) == partOf(span.end) && times.clock(span.start) >= "05"
                ? partOf(span.start)
                : "");
}

std::string likelyReason(const RowReasons& reasons, const std::string& noun, const TimeWriter& times) {
    if (reasons.isLacking)
        return "The row may have been deleted or filtered out; the report's owner can say which.";
    if (reasons.seemsDefinedOtherwise)
        return fmt::format(
            "The {}s give every row of one export and hardly any of the other, so the report's definition may have "
            "changed in between, such as where its days begin or what it leaves out; its owner can say.",
            noun);
    if (reasons.isDoubled)
        return fmt::format("A row of it is exactly twice what the {}s give, so the report seems to count them twice; "
                           "whoever runs it can check.",
                           noun);
    if (reasons.onEdge > 0)
        return fmt::format("That is the worth of {} exactly on the edge of the period, which the report may count on "
                           "the wrong side or on both; its owner can check that.",
                           counted(reasons.onEdge, noun));
    if (reasons.repeats > 0)
        return fmt::format("That is the worth of {} sent twice, which the report seems to count once.",
                           counted(reasons.repeats, noun));
    if (reasons.isSettledValue)
        return fmt::format("The report has what all {}s give, so it may be corrected afterwards, as by a nightly run; "
                           "its owner can say.",
                           noun);
    if (reasons.shownAt)
        return fmt::format("The {}s do give that value at another time, so the report may be updated at other times "
                           "than we assume; its owner can say when.",
                           noun);
    if (!reasons.incident.empty())
        return fmt::format("It is what the row would hold if {}; whoever runs the job can check.", reasons.incident);
    if (reasons.roundAmount)
        return "That is a round amount, so it may be an entry by hand; the report's owner can say.";
    if (reasons.event)
        return fmt::format("That is the amount of a single {}; the report's owner can say how it was treated.", noun);
    if (reasons.silence)
        return fmt::format("Our records have nothing from {} to {}, so that stretch may be missing; whoever supplied "
                           "them can check.",
                           times.time(floorTo(reasons.silence->start, 1min)),
                           times.time(floorTo(reasons.silence->end, 1min)));
    if (reasons.noEvents || reasons.isBeyondLog)
        return "Our records do not cover all of it; whoever supplied them can send the rest.";
    if (reasons.exceedsLog)
        return fmt::format("It is more than all {}s in our records give. Some may have been removed from them since, "
                           "or the report may count some twice; the owner of the data can check.",
                           noun);
    return "We found no likely reason; the report's owner can say whether it was changed or rebuilt in that time.";
}

std::string currencyFor(const Inquiry& inquiry, const Replay& replay, const Complaint& complaint) {
    const bool isMoney = inquiry.isReplayed() && canBeMoney(replay.pipeline, inquiry.answer.question.selection);
    return isMoney && !complaint.currency.empty() ? complaint.currency : inquiry.currency;
}

} // namespace

std::string paragraphOf(const ReplySentences& sentences) {
    std::string text;
    for (const ReplySentence& sentence : sentences)
        text += (text.empty() || sentence.text.empty() ? "" : " ") + sentence.text;
    return text;
}

void reword(Complaint& complaint, const ReplySentence& sentence) {
    setEntry(complaint.wording, sentence.original + std::string(rewordMark),
             sentence.text == sentence.original ? std::nullopt : std::optional(sentence.text));
}

void renameCause(Complaint& complaint, CauseKind cause, const std::string& words) {
    setEntry(complaint.causeNames, fmt::format("{}=", nameOf(cause)),
             words.empty() ? std::nullopt : std::optional(words));
}

ReplyWriter::ReplyWriter(const Inquiry& inquiry, const Replay& replay, const Complaint& complaint, Instant now)
    : inquiry_(inquiry), answer_(inquiry.answer), replay_(replay), complaint_(complaint), now_(now),
      times_(timesFor(*replay.log, replay.pipeline)), noun_(eventNoun(*replay.log)),
      currency_(currencyFor(inquiry, replay, complaint)), first_(inquiry.shown ? inquiry.shown->first : nullptr),
      second_(inquiry.shown ? inquiry.shown->second : nullptr),
      before_(inquiry.shown ? inquiry.shown->change.before : answer_.explanation.before),
      after_(inquiry.shown ? inquiry.shown->change.after : answer_.explanation.after),
      amounts_(replay.pipeline, inquiry.isReplayed() ? answer_.question.selection : FigureSelection(), currency_,
               after_ ? after_ : before_, inquiry.shown ? std::optional(inquiry.shown->change.places) : std::nullopt) {
    if (endsWithoutRetries())
        after_ = inquiry.readings->value;
}

/// The replay has no way from one value to the other.
bool ReplyWriter::isUntold() const {
    return inquiry_.isReplayed() ? inquiry_.agreement() == Agreement::NumberNeverShown : !first_ || !second_;
}

bool ReplyWriter::endsWithoutRetries() const {
    return !answer_.question.to && inquiry_.isReplayed() && inquiry_.readings->unlikeIds == 0 &&
           inquiry_.readings->value != answer_.settled;
}

std::string ReplyWriter::subject() const {
    const FigureSelection& selection = answer_.question.selection;
    std::string text = inquiry_.shown ? printable(inquiry_.shown->column) : "";
    const auto saysNothing = [&text] { return text.empty() || lowered(text) == "value" || text == windowsFigure; };
    if (saysNothing() && inquiry_.isReplayed())
        text = selectionName(replay_.pipeline, selection);
    if (saysNothing())
        text = "the figure";
    std::ranges::replace(text, '_', ' ');
    if (const std::string key = keyText(*replay_.log, selection); !key.empty())
        text += " of " + (replay_.log->keyColumns.size() > 1 ? absl::StrJoin(splitTrimmed(key, '|'), ", ") : key);
    const Span period = inquiry_.shown ? inquiry_.shown->period : selection.period;
    if (period == allTime)
        return capitalised(text);
    const Span day = times_.zone().periodOf(period.start, CalendarUnit::Day);
    if (period.end > day.end)
        return capitalised(text) + " for " + times_.span(period);
    return fmt::format("{} for {}{}", capitalised(text), times_.longDate(period.start),
                       period == day ? "" : ", " + times_.clock(period.start) + "–" + times_.clock(period.end));
}

std::string ReplyWriter::clockText(Instant time) const {
    return times_.longDate(time) + " at " + times_.clock(floorTo(time, 1min));
}

std::string ReplyWriter::stretchText(Span stretch) const {
    if (times_.isoDate(stretch.start) != times_.isoDate(stretch.end))
        return fmt::format("between {} and {}", clockText(stretch.start), clockText(stretch.end));
    const std::string start = times_.clock(floorTo(stretch.start, 1min));
    const std::string end = times_.clock(floorTo(stretch.end, 1min));
    return start == end ? "on " + clockText(stretch.start)
                        : fmt::format("on {} between {} and {}", times_.longDate(stretch.start), start, end);
}

std::string ReplyWriter::takenText(const ExportMatch& taken) const {
    if (!taken.fittingTimes)
        return "on " + clockText(taken.at);
    const Span fitting = *taken.fittingTimes;
    if (!inquiry_.isReplayed())
        return "in " + lowered(exportName(taken));
    if (fitting.end == allTime.end)
        return fmt::format("in an export taken on {} or later", clockText(fitting.start));
    return "in an export taken " + stretchText({fitting.start, ceilTo(fitting.end, 1min)});
}

std::string ReplyWriter::exportName(const ExportMatch& taken) const {
    const ExportMatch* other = &taken == first_ ? second_ : first_;
    if (taken.fittingTimes || (other && other->fittingTimes))
        return other ? (&taken == first_ ? "The earlier export" : "The later export") : "The export";
    if (other && times_.isoDate(other->at) == times_.isoDate(taken.at))
        return "The export of " + times_.clock(floorTo(taken.at, 1min));
    return other && abs(other->at - taken.at) >= 6 * 24h ? "The export of " + times_.date(taken.at)
                                                         : times_.weekday(taken.at) + "'s export";
}

std::string ReplyWriter::title() const {
    return complaint_.title.empty() ? (inquiry_.isAdrift ? "A figure that we could not find" : subject())
                                    : complaint_.title;
}

std::string ReplyWriter::headline() const {
    const std::string before = amounts_.amount(before_);
    const std::string after = amounts_.amount(after_);
    if (inquiry_.isAdrift)
        return fmt::format("We found no figure that was ever {}.", amountText(answer_.saw));
    if (isUntold() && inquiry_.isReplayed())
        return fmt::format("{} never comes to {} in our calculation.", subject(), amountText(answer_.saw));
    if (isUntold())
        return fmt::format("{} was {} in the report.", subject(), second_ ? after : before);
    if (second_ && !after_)
        return fmt::format("{} {} from the report.", subject(),
                           first_ ? "was " + before + ", and has vanished" : "is missing");
    if (answer_.question.from.rows == 0 && !first_ && second_ && !inquiry_.shown->change.agrees)
        return fmt::format("{} is {} in the report, but {} by our calculation.", subject(), after,
                           amounts_.amount(answer_.explanation.after.value_or(Decimal{})));
    if (answer_.question.from.rows == 0 && !first_)
        return fmt::format("{} came to {}.", subject(), after);
    if (first_ && !before_)
        return fmt::format("{} was missing from the report, and is now {}.", subject(), after);
    if (before == after)
        return fmt::format("{} stayed at {}.", subject(), after);
    if (!answer_.question.to)
        return fmt::format("{} was {}, and is {} with every {} counted.", subject(), before, after, noun_);
    if (first_ && !second_ && !inquiry_.shown->change.agrees)
        return fmt::format("{} was {} in the report, and is {} by our calculation.", subject(), before, after);
    return fmt::format("{} {} from {} to {}.", subject(),
                       after_.value_or(Decimal{}) > before_.value_or(Decimal{}) ? "rose" : "fell", before, after);
}

std::string ReplyWriter::wordsFor(CauseKind cause) const {
    if (std::optional<std::string> own = entryAfter(complaint_.causeNames, fmt::format("{}=", nameOf(cause)));
        own && !own->empty())
        return *own;
    const std::string deletes = replay_.log->origin ? lowered(replay_.log->origin->source.deleted.text) : "";
    if (cause == CauseKind::Deleted && contains(deletes, "cancel") != contains(deletes, "refund"))
        return contains(deletes, "cancel") ? "were cancelled" : "were refunded";
    return std::string(plainCauses.at(static_cast<std::size_t>(cause)));
}

std::string ReplyWriter::label(const Cause& cause) const {
    std::string words = wordsFor(cause.kind);
    if (cause.incidents.size() == 1 && words == plainCauses.at(static_cast<std::size_t>(cause.kind)))
        return IncidentWriter{replay_.pipeline, *replay_.log, times_}.plainLabel(
            replay_.incidents()[cause.incidents.front()]);
    if (absl::ascii_isupper(words.front()))
        return words;
    const bool countsSessions = cause.kind == CauseKind::FirstPublished && !answer_.question.selection.figure &&
                                replay_.pipeline.window.isSession();
    const std::size_t count = countsSessions ? cause.windows.size() : cause.events.size();
    if (const std::size_t verb = (" " + words).find(" were "); verb != std::string::npos && count == 1)
        words.replace(verb, 4, "was");
    // What a log of records loses may be an amendment or a deletion as well as a new one.
    const bool countsChanges = replay_.log->hasRecords() && words.starts_with("came too late");
    const std::string noun = countsSessions ? "session" : noun_ + (countsChanges ? " update" : "");
    return (count == 0 ? capitalised(noun) + "s" : counted(count, noun)) + " " + words;
}

std::string ReplyWriter::retriesLabel() const {
    const std::size_t retries = inquiry_.readings->retries.size();
    return retries == 0
               ? "What was sent twice counts once"
               : fmt::format("{} sent twice {} once", counted(retries, noun_), retries == 1 ? "counts" : "count");
}

std::vector<WaterfallStep> ReplyWriter::steps() const {
    using Kind = WaterfallStep::Kind;
    if (isUntold())
        return {};
    const auto total = [this](const ExportMatch* taken, std::optional<Position> position, std::optional<Instant> typed,
                              const std::optional<Decimal>& value) {
        std::string name = "With every " + noun_ + " counted";
        if (taken) {
            name = exportName(*taken) + (value ? " showed" : " had no row");
        } else if (position && position->rows == 0) {
            name = "At the start";
        } else if (position) {
            const Instant time = floorTo(typed.value_or(replay_.timeOf(*position)), 1min);
            name = fmt::format("{} {} {}", times_.weekday(time).substr(0, 3), times_.date(time), times_.clock(time));
        }
        return WaterfallStep{Kind::Total, name, amounts_.number(value), 0, toDouble(value.value_or(Decimal{}))};
    };
    std::vector<WaterfallStep> steps{total(first_, answer_.question.from, answer_.fromTime, before_)};
    Decimal level = amounts_.rounded(before_.value_or(Decimal{}));
    const auto add = [&](Kind kind, std::string name, Decimal amount) {
        steps.push_back({kind, std::move(name), signedText(amount), toDouble(level), toDouble(level + amount)});
        level = level + amount;
    };
    // Levels are rounded and not amounts, so that the steps add up.
    Decimal replayed = answer_.explanation.before.value_or(Decimal{});
    const auto stepTo = [&](Decimal next) {
        return amounts_.rounded(next) - amounts_.rounded(std::exchange(replayed, next));
    };
    for (const Cause& cause : answer_.explanation.causes) {
        add(Kind::Cause, label(cause), stepTo(replayed + cause.amount));
        steps.back().cause = cause.kind;
    }
    if (endsWithoutRetries())
        add(Kind::Retries, retriesLabel(), stepTo(after_.value_or(Decimal{})));
    if (inquiry_.shown && inquiry_.shown->change.unexplained.units != 0)
        add(Kind::Unexplained, "Not explained by the " + noun_ + "s",
            amounts_.rounded(inquiry_.shown->change.unexplained));
    if (const Decimal rest = amounts_.rounded(after_.value_or(Decimal{})) - level; rest.units != 0)
        add(Kind::Rounding, "Rounding in the report", rest);
    steps.push_back(total(second_, answer_.question.to, answer_.toTime, after_));
    return steps;
}

std::string ReplyWriter::whenText(const Incident& incident) const {
    const Span when = incident.possible.value_or(Span{incident.at.time, incident.at.time});
    std::string text = stretchText({when.start, incident.possible ? ceilTo(when.end, 1min) : when.end});
    const Instant back = floorTo(incident.resumed.time, 1min);
    if (incident.resumed.time <= incident.at.time)
        return text;
    return fmt::format("{}, with no updates until {}{}", text, incident.possible ? "about " : "",
                       times_.isoDate(back) == times_.isoDate(when.start) ? times_.clock(back) : clockText(back));
}

/// How the incident did what it did, or what came before a backfill. Empty if its name says enough.
std::string ReplyWriter::background(const Cause& cause) const {
    const std::vector<Incident>& incidents = replay_.incidents();
    // A backfill takes out what a deploy no longer counts, and brings in what any other incident lost.
    for (std::size_t i = cause.incidents.front(); cause.kind == CauseKind::Backfill && i-- > 0;) {
        const auto tells = [i](const Cause& other) { return std::ranges::count(other.incidents, i) > 0; };
        if (!incidents[i].restarts() || std::ranges::any_of(answer_.explanation.causes, tells) ||
            std::ranges::any_of(inquiry_.rest, tells))
            break;
        if (cause.amount.units > 0 || incidents[i].kind == IncidentKind::Deploy) {
            const std::string words = IncidentWriter{replay_.pipeline, *replay_.log, times_}.plainLabel(incidents[i]);
            return fmt::format("Before that, t{} {}.", words.substr(1), whenText(incidents[i]));
        }
    }
    if (cause.kind != CauseKind::Restart || cause.amount.units >= 0 || replay_.isBatch())
        return "";
    if (!incidents[cause.incidents.front()].restored)
        return "The job forgot what it had counted, and started again from zero.";
    const auto wasReopened = [this](const WindowShare& share) {
        return std::ranges::any_of(replay_.history.revisions[share.key], [&share](const Revision& each) {
            return each.reopened && each.window == share.window;
        });
    };
    return std::ranges::none_of(cause.windows, wasReopened)
               ? ""
               : "A late " + noun_ + " then reopened the closed period, and the count began again from zero.";
}

/// One of the inquiry's `rest` that is what the report counted before its definition changed.
bool ReplyWriter::isLeftOver(const Cause& cause) const {
    return cause.kind == CauseKind::Deploy && inquiry_.underFirstDefinition && !cause.events.empty();
}

std::string ReplyWriter::incidentSentence(const Cause& cause) const {
    std::vector<std::string> times;
    times.reserve(cause.incidents.size());
    for (const std::size_t index : cause.incidents)
        times.push_back(whenText(replay_.incidents()[index]));
    const FigureSelection& selection = answer_.question.selection;
    Decimal worth;
    for (const Row row : cause.events)
        worth = worth + worthOf(replay_, selection, row).value_or(Decimal{});
    // Some may have come in while others went.
    const bool allOneWay = addsUpByEvent(replay_.figures, selection) && magnitudeOf(worth) == magnitudeOf(cause.amount);
    const char* verb = !allOneWay                                                             ? "affected"
                       : cause.amount.units > 0                                               ? "brought in"
                       : cause.kind == CauseKind::Deploy || cause.kind == CauseKind::Backfill ? "took out"
                                                                                              : "lost";
    return fmt::format("{} {}{}.", label(cause), absl::StrJoin(times, ", and again "),
                       cause.events.empty() ? ""
                                            : fmt::format(", which {} {}", verb, counted(cause.events.size(), noun_)));
}

std::string ReplyWriter::sentence(const Cause& cause, const CauseProfile& profile) const {
    if (!cause.incidents.empty())
        return incidentSentence(cause);
    std::string text = label(cause);
    if (profile.burst) {
        const Instant about = floorTo(*profile.burst + 150s, 5min);
        const std::string when = fmt::format("on {} at about {}", times_.weekday(about), times_.clock(about));
        const std::string happened = partOfWeek(profile.happened, times_);
        if (wordsFor(cause.kind) == plainCauses[static_cast<std::size_t>(CauseKind::LateEvents)])
            text = fmt::format("{}{} only arrived {}", counted(cause.events.size(), noun_),
                               happened.empty() ? "" : " from " + happened, when);
        else
            text += ", most of them " + when;
    }
    if (const std::optional<Pattern>& pattern = profile.pattern) {
        std::string column = printable(pattern->column);
        std::ranges::replace(column, '_', ' ');
        text += fmt::format(
            ", {} with {}",
            pattern->events == pattern->among ? "all" : percentText(pattern->events, pattern->among) + " of them",
            pattern->identifies ? "the same " + column : column + " " + printable(pattern->value));
    }
    const std::vector<Row>& repeated = inquiry_.readings->retries;
    const auto isRetry = [&repeated](Row row) { return std::ranges::binary_search(repeated, row); };
    // A cause can have millions of events, and the window waits for this sentence.
    const auto retries = repeated.empty() ? 0 : static_cast<std::size_t>(std::ranges::count_if(cause.events, isRetry));
    if (retries > 0)
        text += retries == cause.events.size() ? "; each had been sent before"
                                               : fmt::format("; {} of them had been sent before", grouped(retries));
    return text + ".";
}

std::string ReplyWriter::firstValue() const {
    const std::string value = amounts_.amount(before_);
    if (first_)
        return fmt::format("The report {} {}", before_ ? "showed " + value : "had no row for it", takenText(*first_));
    const Position from = answer_.question.from;
    if (from.rows == 0)
        return "";
    const bool isSeen = answer_.showsWhatWasSeen() && before_ == answer_.sightings.front().value;
    const auto isStart = [from](const Sighting& sighting) { return sighting.from == from && sighting.until; };
    const auto seen = std::ranges::find_if(answer_.sightings, isStart);
    if (seen != answer_.sightings.end() && !answer_.fromTime)
        return fmt::format("It was {} {}", value, stretchText({replay_.timeOf(from), replay_.timeOf(*seen->until)}));
    return fmt::format("{} was {} on {}", isSeen ? "It" : "By our calculation it", value,
                       clockText(answer_.fromTime.value_or(replay_.timeOf(from))));
}

std::string ReplyWriter::secondValue() const {
    const std::string value = amounts_.amount(after_);
    const char* verb = !first_ ? "the report showed " : before_ ? "" : "showed ";
    if (second_)
        return fmt::format("{}{} {}", verb, after_ ? value : "no row for it", takenText(*second_));
    const std::optional<Position> to = answer_.question.to;
    if (!to)
        return fmt::format("with every {} counted it is {}", noun_, value);
    if (to->rows == 0)
        return fmt::format("it was {} at the start", value);
    return fmt::format("{}{} on {}", first_ || answer_.question.from.rows == 0 ? "by our calculation it was " : "",
                       value, clockText(answer_.toTime.value_or(replay_.timeOf(*to))));
}

ReplyWriter::Lines ReplyWriter::remainder() const {
    if (!inquiry_.shown || inquiry_.shown->change.agrees)
        return {};
    const ShownFigure& shown = *inquiry_.shown;
    if (!shown.isReplayed)
        return {fmt::format("We found no way to work this figure out from the {}s, so we cannot explain it.", noun_),
                inquiry_.match->isGuesswork()
                    ? "The report may be made from other records than ours; its owner can say which."
                    : "The report's owner can say where it comes from."};
    const char* side = shown.excess.units > 0 ? "more" : "less";
    const Decimal rest = shown.change.unexplained;
    Lines lines;
    if (first_ && second_ && rest.units != 0)
        lines.push_back(fmt::format("The {}s do not explain {} {} of {}.", noun_,
                                    answer_.explanation.causes.empty() ? "this" : "the rest, a",
                                    rest.units > 0 ? "rise" : "fall", amounts_.difference(rest)));
    else if (shown.excess.units != 0)
        lines.push_back(fmt::format("{} showed {} {} than the {}s give.",
                                    first_ && second_ ? "Both times the report" : "The report",
                                    amounts_.difference(shown.excess), side, noun_));
    lines.push_back(likelyReason(shown.reasons.value(), noun_, times_));
    return lines;
}

ReplyWriter::Lines ReplyWriter::story() const {
    if (isUntold())
        return inquiry_.isReplayed() ? Lines() : remainder();
    const std::string first = firstValue();
    Lines lines{first.empty() ? capitalised(secondValue()) + "." : first + ", and " + secondValue() + "."};
    const Question& question = answer_.question;
    const Span period = inquiry_.shown ? inquiry_.shown->period : question.selection.period;
    if (!first.empty() && period != allTime && inquiry_.isReplayed() &&
        answer_.fromTime.value_or(replay_.timeOf(question.from)) < period.end)
        lines.emplace_back("The period was still running the first time, so the figure was bound to change.");
    for (std::size_t i = 0; i < answer_.explanation.causes.size(); ++i) {
        const Cause& cause = answer_.explanation.causes[i];
        lines.push_back(sentence(cause, inquiry_.profiles[i]));
        lines.push_back(cause.incidents.empty() ? "" : background(cause));
    }
    if (endsWithoutRetries())
        lines.push_back(retriesLabel() + ".");
    if (!answer_.parts.empty()) {
        const auto moved = [this](std::size_t index) {
            const Explanation& part = answer_.parts[index];
            const std::string name = partName(replay_, answer_.question.selection, index);
            return part.before == part.after ? fmt::format("{}, which stayed at {}", name, amountText(part.after))
                                             : fmt::format("{}, which went from {} to {}", name,
                                                           amountText(part.before), amountText(part.after));
        };
        lines.push_back(fmt::format("The figure divides {}, by {}.", moved(0), moved(1)));
    }
    // An incident can keep the figure low without changing it between the two moments.
    for (const Cause& cause : inquiry_.rest) {
        if (cause.incidents.empty() || std::ranges::count(answer_.explanation.causes, cause.kind, &Cause::kind) > 0)
            continue;
        Cause done = cause;
        done.amount = Decimal{} - cause.amount;
        if (isLeftOver(cause))
            done.events.clear();
        lines.push_back(incidentSentence(done));
        lines.emplace_back(isLeftOver(cause) ? "What had come in before was not counted anew." : "");
    }
    std::ranges::move(otherStories(), std::back_inserter(lines));
    std::ranges::move(remainder(), std::back_inserter(lines));
    return lines;
}

ReplyText ReplyWriter::text() const {
    const auto worded = [this](const Lines& lines) {
        ReplySentences sentences;
        for (const std::string& line : lines) {
            if (!line.empty())
                sentences.push_back(
                    {line, entryAfter(complaint_.wording, line + std::string(rewordMark)).value_or(line)});
        }
        return sentences;
    };
    Lines ahead = aftermath();
    ahead.push_back(outlook());
    Lines use = advice();
    if (const auto& earlier = inquiry_.underFirstDefinition; earlier && earlier != inquiry_.readings->value)
        use.push_back("The figure to use follows the report's present definition; by its earlier one it is " +
                      amounts_.amount(earlier) + ".");
    return {worded({headline()}), worded(story()), worded(use), worded(ahead), worded(check())};
}

std::string ReplyWriter::plainText() const {
    const ReplyText reply = text();
    Lines paragraphs{title(), complaint_.note};
    for (const ReplySentences* section : reply.sections())
        paragraphs.push_back(paragraphOf(*section));
    std::erase_if(paragraphs, [](const std::string& text) { return trimmed(text).empty(); });
    return absl::StrJoin(paragraphs, "\n\n") + "\n";
}

} // namespace tideline
