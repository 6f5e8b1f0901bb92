#include "core/report/text/reply_text.h"

#include "core/analysis/explain/explanation_builder.h"
#include "core/base/text.h"
#include "core/report/format/words.h"
#include "core/report/text/incident_text.h"

#include <absl/strings/str_join.h>
#include <fmt/format.h>

// The second half of a reply: which figure to use, whether it can change, and how it was checked.
namespace tideline {

std::string ReplyWriter::everyEvent() const {
    return fmt::format("every {} that had arrived by {}", noun_,
                       clockText(replay_.log->lastArrival().value_or(Instant{})));
}

std::string ReplyWriter::whyNoFigure() const {
    const Match* match = inquiry_.match.get();
    if (inquiry_.shown && !inquiry_.shown->change.agrees)
        return "Please quote none of these figures until that is cleared up.";
    if (inquiry_.agreement() == Agreement::NumberNeverShown)
        return "An export of the report, with the time at which it was taken, would help us find the difference.";
    if (!match)
        return "An export of the report would let us check our calculation.";
    if (!match->compares(answer_.question.selection))
        return "The exports show only other figures, so we need one that has this one.";
    if (std::ranges::any_of(match->otherStories, &OtherStory::settlesOtherwise))
        return "The two explanations give different figures, so we need to know which one is true.";
    if (match->verdict() == Verdict::Differs)
        return "Other rows of the report differ from our calculation, so it may be defined otherwise than we assume.";
    return match->verdict() == Verdict::TooLittleEvidence
               ? "An export with more rows, or with amounts, would let us confirm our calculation."
               : "The exports do not cover all of this figure, so we need one that does.";
}

ReplyWriter::Lines ReplyWriter::uncertainties() const {
    const SettledReadings& readings = *inquiry_.readings;
    Lines lines;
    if (readings.unlikeIds > 0) {
        lines.push_back(fmt::format("{} on record more than once, with details that differ.",
                                    counted(readings.unlikeIds, noun_) + (readings.unlikeIds == 1 ? " is" : " are")));
        lines.push_back(
            fmt::format("That gives {} if every entry counts, {} if only the first does, and {} if only the last does.",
                        amounts_.amount(readings.value), amounts_.amount(readings.byFirstRows),
                        amounts_.amount(readings.byLastRows)));
        lines.emplace_back("The owner of the data can say which is meant.");
    }
    if (readings.suspects > 0)
        lines.push_back(fmt::format("{} may have been sent twice, and we need to know what identifies one to be sure.",
                                    counted(readings.suspects, noun_)));
    if (readings.unreadable > 0)
        lines.push_back(fmt::format("We could not read {} that may belong to this figure.",
                                    counted(readings.unreadable, "record")));
    return lines;
}

ReplyWriter::Lines ReplyWriter::advice() const {
    if (!inquiry_.isReplayed())
        return {};
    const std::string whole = amounts_.amount(inquiry_.readings->value);
    if (!inquiry_.figureToUse()) {
        Lines lines{"We cannot say yet which figure is right."};
        // A calculation that next to no row bears out is not worth quoting.
        const bool isFarOff = inquiry_.agreement() == Agreement::ExportsDiffer && !inquiry_.match->isBeyondChance();
        if (inquiry_.readings->unlikeIds == 0 && !isFarOff)
            lines.push_back(fmt::format("By our calculation, {} gives {}.", everyEvent(), whole));
        std::ranges::move(uncertainties(), std::back_inserter(lines));
        lines.push_back(inquiry_.isBorneOut ? "" : whyNoFigure());
        return lines;
    }
    Lines lines{fmt::format("Use {}.", whole), fmt::format("It counts {}, each once.", everyEvent())};
    const Span period = answer_.question.selection.period;
    if (period != allTime && replay_.log->lastArrival() < period.end)
        lines.emplace_back("The period was not over by then, so that is the figure so far.");
    if (amounts_.amount(after_) == whole)
        return lines;
    Lines reasons;
    const auto addReason = [&](std::string words, Decimal amount) {
        words.front() = absl::ascii_tolower(words.front());
        reasons.push_back(fmt::format("{} ({}{})", words, amount.units < 0 ? "−" : "+", amounts_.difference(amount)));
    };
    for (const Cause& cause : inquiry_.rest) {
        const std::string some = counted(cause.events.size(), noun_);
        addReason(isLeftOver(cause) ? "the earlier definition still holds for " + some : label(cause), cause.amount);
    }
    const Decimal value = inquiry_.readings->value.value();
    if (value != answer_.settled)
        addReason(retriesLabel(), value - answer_.settled.value_or(Decimal{}));
    const Decimal off = amounts_.rounded(value) - amounts_.rounded(after_.value_or(Decimal{}));
    if (reasons.empty()) {
        lines.push_back(fmt::format("The report rounds that to {}.", amounts_.amount(after_)));
        return lines;
    }
    const Decimal rounding =
        amounts_.rounded(answer_.explanation.after.value_or(Decimal{})) - amounts_.rounded(after_.value_or(Decimal{}));
    if (rounding.units != 0)
        addReason("The report rounds its figures", rounding);
    lines.push_back(fmt::format("That is {} {} than {}, because {}.", amounts_.difference(off),
                                off.units > 0 ? "more" : "less", amounts_.amount(after_),
                                absl::StrJoin(reasons, ", and ")));
    return lines;
}

ReplyWriter::Lines ReplyWriter::otherStories() const {
    Lines lines;
    for (const OtherStory& story : inquiry_.match ? inquiry_.match->otherStories : std::vector<OtherStory>()) {
        Lines events;
        for (const Incident& incident : story.incidents) {
            // A deploy's own label quotes its filter, which a masked reply must not.
            std::string& text =
                events.emplace_back(incident.kind == IncidentKind::Deploy
                                        ? wordsFor(CauseKind::Deploy)
                                        : IncidentWriter{story.pipeline, *replay_.log, times_}.plainLabel(incident));
            text.front() = absl::ascii_tolower(text.front());
            text += " on " + times_.longDate(incident.at.time);
        }
        lines.push_back(fmt::format("The report would look the same if {}.", absl::StrJoin(events, " and ")));
        lines.push_back(fmt::format("The job's own log for that time would tell which it was{}.",
                                    story.endsOtherwise ? ", and so would a newer export" : ""));
    }
    return lines;
}

ReplyWriter::Lines ReplyWriter::aftermath() const {
    const auto isDamage = [](const Cause& cause) {
        return !cause.incidents.empty() && cause.kind != CauseKind::Backfill;
    };
    if (const std::optional<Span> periods = inquiry_.needsBackfill) {
        const std::string first = times_.longDate(periods->start);
        const std::string last = times_.longDate(periods->end - Duration(1));
        return {fmt::format(
            "The report will not correct this by itself: it needs a backfill of {1}, which rebuilds those figures from "
            "the {0}s.",
            noun_,
            first == last ? (periods->length() < std::chrono::hours(23)
                                 ? first + " from " + times_.clock(periods->start) + " to " + times_.clock(periods->end)
                                 : first)
                          : first + " to " + last)};
    }
    if (std::ranges::any_of(inquiry_.rest, isDamage) &&
        amounts_.amount(after_) != amounts_.amount(inquiry_.readings->value))
        return {"A later update of the report makes up for that, so no backfill is needed."};
    return {};
}

std::string ReplyWriter::outlook() const {
    using namespace std::chrono_literals;
    const Match* match = inquiry_.match.get();
    if (isUntold() || (match && !inquiry_.isBorneOut))
        return "";
    // Exports show a cut-off only if it has shut events out.
    const bool wasFitted = match && match->searchBits > 0;
    const ChangeOutlook& ahead = inquiry_.outlook;
    const bool isEndless =
        ahead.canChange &&
        (!ahead.finalAt || (ahead.recomputedUntil && replay_.epochs.back().settings.lookback == endless));
    if (isEndless || (wasFitted && std::ranges::none_of(replay_.fates.values, isRefused)))
        return fmt::format("The report may still change if a late {} or a correction arrives; we know of no cut-off.",
                           noun_);
    if (!ahead.canChange)
        return replay_.pipeline.window.isSession() && !replay_.isBatch()
                   ? "The report is final, unless a very late event lengthens a session back into the period."
                   : fmt::format("The report takes no more late {}s for this period.", noun_);
    // The watermark gets there when an event of that time plus the delay arrives.
    const Instant until =
        ceilTo(std::max(*ahead.finalAt + replay_.pipeline.delay, ahead.recomputedUntil.value_or(allTime.start)), 1min);
    if (until <= std::max({now_, replay_.log->arrivalSpan().end, match ? match->latest().at : now_}))
        return "The report should be final by now, but it was still open when our records end, so it may have moved "
               "since.";
    if (wasFitted)
        return fmt::format("The report is still open for late {}s, so it may change again.", noun_);
    return fmt::format("The report may still change until about {}{}.", clockText(until),
                       replay_.pipeline.window.isSession() ? ", or later if a session goes on" : "");
}

ReplyWriter::Lines ReplyWriter::check() const {
    const Match* match = inquiry_.match.get();
    const FigureSelection& selection = answer_.question.selection;
    std::string result = "The result was not compared with the report.";
    const char* estimate = inquiry_.isReplayed() ? ", so take it as an estimate" : "";
    switch (inquiry_.agreement()) {
    case Agreement::OnExports:
        result = fmt::format("The result matches the report on {} that we compared{}.",
                             match->rows() == 1 ? "the one row" : "all " + counted(match->rows(), "row"),
                             match->compares(selection) ? "" : ", which show other figures than this one");
        break;
    case Agreement::OnOneNumber:
        result = fmt::format("The result matches the one number that was seen, {}; nothing else was compared.",
                             amountText(answer_.saw));
        break;
    case Agreement::ExportsDiffer:
        result = fmt::format("The result differs from the report on {} of the {} that we compared{}.",
                             grouped(match->differing()), counted(match->rows(), "row"),
                             inquiry_.isBorneOut ? ", but agrees on this figure" : estimate);
        break;
    case Agreement::NumberNeverShown:
        result = "The result never gives the number that was seen. It is our calculation that is in doubt.";
        break;
    case Agreement::TooLittleEvidence:
        result = "The result agrees with the little that we could compare, but that could be a coincidence.";
        break;
    case Agreement::NotChecked: break;
    }
    Lines lines{fmt::format("We worked the report out again from the individual {}s.", noun_), result};
    if (replay_.log->report.arrivalAssumed)
        lines.push_back(fmt::format("Our records do not say when each {} arrived, so we went by their order.", noun_));
    if (inquiry_.isReplayed() && answer_.straddling > 0)
        lines.emplace_back("What reaches across the edge of the period counts where it began.");
    if (inquiry_.isReplayed() && countsEventsTwice(replay_, selection))
        lines.push_back(
            fmt::format("The report's periods overlap, so a total of several counts some {}s again.", noun_));
    // UTC is then only the default for times that name no zone.
    const std::string& forms = replay_.log->report.roles.front().detail;
    const bool isZoneUnknown =
        times_.zone().name() == "UTC" && contains(forms, "no offset, read as UTC") && !contains(forms, "with offset");
    lines.push_back(isZoneUnknown ? "Times are as our records give them."
                                  : "Times are in " + times_.zone().name() + ".");
    return lines;
}

} // namespace tideline
