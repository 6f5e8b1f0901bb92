#include "core/report/text/answer_text.h"

#include "core/analysis/explain/explanation_builder.h"
#include "core/base/enum_names.h"
#include "core/base/text.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "core/report/text/incident_text.h"
#include "core/report/text/promise.h"
#include <algorithm>

namespace tideline {
namespace {

/// "{noun}" stands for "window" or "session", and "{late}" for what makes the pipeline refuse an event.
constexpr std::array<std::pair<const char*, const char*>, namesOf(CauseKind{}).size()> causeWords{{
    {"First published", "{noun}s were published for the first time"},
    {"Late events", "events arrived {behind} and changed {noun}s that were already published"},
    {"New events", "punctual events extended {noun}s that were already published"},
    {"Deleted", "records were deleted or cancelled, and taken out of their {noun}s"},
    {"Amended", "records were amended, and the new version took the place of the old"},
    {"Merged", "an event joined published {noun}s into one"},
    {"Moved", "a {noun}'s start moved across the edge of the period"},
    {"Double counted", "this consumer keeps values of {noun}s that were replaced, or overwrites one with another"},
    {"Overwritten", "each pane carries only its new events, and this consumer keeps only the last"},
    {"Unpublished", "{noun}s took events and had not published them when the log ended"},
    {"Split sessions", "{noun}s that belong together were published apart"},
    {"Partly late", "events missed some of their {noun}s"},
    {"Dropped", "events came {late}, and were dropped"},
    {"Diverted", "events came {late}, and wait in the repair channel"},
    {"Stale", "events took too long to arrive, so a guard kept them from their {noun}s"},
    {"Recomputed", "the scheduled job recomputed final {noun}s from all events that had arrived"},
    {"Restart", "the job's {noun}s differ from those of a job that had not restarted"},
    {"Deploy", "the job's {noun}s differ from those that its old settings would give"},
    {"Outage", "the job never read the events that arrived while it was down"},
    {"Skipped run", "{noun}s were not rewritten by the runs that did not happen"},
    {"Backfill", "an extra run rewrote {noun}s from all events that had arrived"},
}};

std::string refusalText(const Epoch& epoch) {
    const PipelineSettings& pipeline = epoch.settings;
    if (pipeline.engine == Engine::Batch)
        return "after the last run that looks back to their " + windowNoun(pipeline) + "s";
    switch (epoch.trigger.refusalRule()) {
    case Refusal::GapBehindWatermark:
        return pipeline.graceInForce() == Duration::zero() ? "a whole gap behind the watermark"
                                                           : "a whole gap and the grace behind the watermark";
    case Refusal::BehindWatermark:
        return pipeline.graceInForce() == Duration::zero() ? "behind the watermark"
                                                           : "further behind the watermark than the grace allows";
    case Refusal::WindowClosed: break;
    }
    return "after their " + windowNoun(pipeline) + "s were final";
}

} // namespace

std::string partName(const Replay& replay, const FigureSelection& selection, std::size_t part) {
    constexpr std::array<std::array<const char*, 2>, 3> ofMetrics{{
        {"the sessions' total length in seconds", "the number of sessions"},
        {"the number of sessions", "the number of active user-days"},
        {"the number of sessions under a minute", "the number of all sessions"},
    }};
    if (selection.metric)
        return ofMetrics.at(static_cast<std::size_t>(selection.metric->kind)).at(part);
    const FigureSpec& figure = replay.pipeline.figures[selection.figure.value()];
    const std::string events = eventNoun(*replay.log) + "s";
    const auto totalOf = [&replay](const FigureSpec& own) {
        const auto sum = std::ranges::find_if(replay.pipeline.figures, [&own](const FigureSpec& other) {
            return other.traits().sumsAmounts() && other.column == own.column && other.where.text == own.where.text;
        });
        return sum == replay.pipeline.figures.end() ? "the total amount" : absl::StrReplaceAll(sum->name, {{"_", " "}});
    };
    if (figure.sides.empty())
        return part == 0 ? totalOf(figure) : "the number of " + events;
    const FigureSpec& side = figure.sides.at(part);
    if (!side.name.empty() && side.name != windowsFigure)
        return absl::StrReplaceAll(side.name, {{"_", " "}});
    const FigureTraits traits = side.traits();
    if (traits.input != FigureInput::None)
        return traits.input == FigureInput::Text ? "the number of different values of " + printable(side.column)
                                                 : totalOf(side);
    const bool countsWindows = !side.name.empty() || traits.totalling == Totalling::ByWindow;
    return fmt::format("the number of {}{}", countsWindows ? windowNoun(replay.pipeline) + "s" : events,
                       side.eventsPerWindow
                           ? " with " + counted(static_cast<std::size_t>(*side.eventsPerWindow), "event")
                       : side.where.empty() ? ""
                                            : " that qualify");
}

std::string signedText(Decimal amount) {
    return (amount.units > 0 ? "+" : "") + amountText(amount);
}

std::string causeLabel(CauseKind kind) {
    return causeWords[static_cast<std::size_t>(kind)].first;
}

std::string worthTitle(const Replay& replay, const FigureSelection& selection) {
    const bool hasAmounts = selection.figure && replay.pipeline.figures[*selection.figure].readsNumbers();
    return hasAmounts && !addsUpByEvent(replay.figures, selection)
               ? "Own " + printable(replay.pipeline.figures[*selection.figure].column)
               : "Worth";
}

std::string worthText(const Replay& replay, const FigureSelection& selection, Row row, const Cause& cause) {
    if (addsUpByEvent(replay.figures, selection))
        return amountText(worthOf(replay, selection, row, cause));
    const bool hasAmounts = selection.figure && replay.pipeline.figures[*selection.figure].readsNumbers();
    return amountText(hasAmounts ? worthOf(replay, selection, row) : std::nullopt);
}

std::string worthText(const Replay& replay, const FigureSelection& selection, const EventGroup& group) {
    return amountText(addsUpByEvent(replay.figures, selection) ? std::optional(group.worth) : std::nullopt);
}

ExplainNarrator::ExplainNarrator(const ExplainResult& answer, const Replay& replay, TimeWriter times)
    : answer_(answer), replay_(replay), times_(std::move(times)), noun_(windowNoun(replay.pipeline)) {}

std::string ExplainNarrator::moment(std::optional<Position> position) const {
    if (!position)
        return "in the settled answer";
    if (position->rows == 0)
        return "before the first event";
    return *position == replay_.end() ? "at the end of the log" : "at " + times_.time(replay_.timeOf(*position));
}

std::string ExplainNarrator::firstMoment() const {
    return answer_.fromTime ? "at " + times_.time(*answer_.fromTime) : moment(answer_.question.from);
}

std::string ExplainNarrator::secondMoment() const {
    return answer_.toTime ? "at " + times_.time(*answer_.toTime) : moment(answer_.question.to);
}

std::string ExplainNarrator::windowName(KeyId key, Span window) const {
    return tideline::windowName(*replay_.log, times_, key, window);
}

std::string ExplainNarrator::headline() const {
    const auto& [selection, consumer, from, to] = answer_.question;
    const auto& [before, after, causes] = answer_.explanation;
    std::string what = capitalised(selectionName(replay_.pipeline, selection));
    if (const std::string key = keyText(*replay_.log, selection); !key.empty())
        what += " of " + key;
    if (selection.period != allTime)
        what += " for " + times_.span(selection.period);
    if (consumer != Consumer::Retract || replay_.pipeline.discards())
        what += fmt::format(", as the {} consumer holds it", nameOf(consumer));
    const Decimal change = after.value_or(Decimal{}) - before.value_or(Decimal{});
    return fmt::format("{}: {} {}, {} {} ({}).", what, amountText(before), firstMoment(), amountText(after),
                       secondMoment(), change.units == 0 ? "no change" : signedText(change));
}

std::string ExplainNarrator::sighting() const {
    const std::vector<Sighting>& sightings = answer_.sightings;
    if (sightings.empty())
        return fmt::format("The replay never gives {}, or any value.", amountText(answer_.saw));
    const Sighting& first = sightings.front();
    const std::string stretch =
        fmt::format("from {} {}", first.from.rows == 0 ? "the start" : moment(first.from).substr(3),
                    first.until ? "until " + moment(first.until).substr(3) : "on");
    if (!roundsTo(first.value, answer_.saw.value(), answer_.saw->scale)) {
        return fmt::format("The replay never gives {}. The nearest is {}, which the {} consumer held {}.",
                           amountText(answer_.saw), amountText(first.value), nameOf(first.consumer), stretch);
    }
    std::vector<std::string> ways;
    for (const Consumer consumer : {Consumer::Retract, Consumer::Upsert, Consumer::Append}) {
        if (std::ranges::count(sightings, consumer, &Sighting::consumer) > 0)
            ways.push_back(std::string(nameOf(consumer)) + "s");
    }
    const std::string who =
        ways.size() == namesOf(Consumer{}).size() ? "The report" : "A report that " + absl::StrJoin(ways, " or ");
    const auto again = static_cast<std::size_t>(std::ranges::count(sightings, first.consumer, &Sighting::consumer)) - 1;
    return fmt::format("{} showed {}{} {}{}.", who, amountText(first.value),
                       first.value == answer_.saw ? "" : ", which rounds to " + amountText(answer_.saw) + ",", stretch,
                       again == 0 ? "" : ", and " + counted(again, "more time"));
}

std::string ExplainNarrator::outlook() const {
    const ChangeOutlook& ahead = answer_.outlook;
    if (replay_.isBatch() && ahead.finalAt) {
        if (!ahead.recomputedUntil)
            return "No run on the schedule looks back this far any more, so only a backfill can change it.";
        return replay_.epochs.back().settings.lookback == endless
                   ? "Every run can change it."
                   : "The runs up to " + times_.time(*ahead.recomputedUntil) + " can still change it.";
    }
    if (ahead.recomputedUntil && ahead.unfinished == 0) {
        return fmt::format(
            "None of its {}s is waiting to become final, but the recompute job can correct them {}.", noun_,
            *replay_.pipeline.lookback == endless ? "for ever" : "until " + times_.time(*ahead.recomputedUntil));
    }
    if (!ahead.canChange) {
        // A live session takes any event that touches it, however old, so such events can lead it back a gap at a time.
        const bool reachable = replay_.pipeline.window.isSession() && !replay_.epochs.back().trigger.judgesEventTime();
        return fmt::format(
            "All its {}s are final, so what they published will not change again.{}", noun_,
            reachable ? " Only late events that stretch a later session back into the period could add to it." : "");
    }
    std::string unfinished =
        ahead.unfinished == 0 ? "" : fmt::format(" Not yet final: {}.", counted(ahead.unfinished, noun_));
    unfinished += ahead.recomputedUntil ? " After that the recompute job can correct it." : "";
    if (!ahead.finalAt) {
        return fmt::format("The published figure can always change, since {} has no end.{}",
                           answer_.question.selection.period.end == allTime.end ? "the period" : "the grace",
                           unfinished);
    }
    return fmt::format("The published figure can still change until the watermark reaches {}{}.{}",
                       times_.time(*ahead.finalAt),
                       replay_.pipeline.window.isSession() ? ", or later if a session goes on" : "", unfinished);
}

std::string ExplainNarrator::settledRemark() const {
    return fmt::format("With every event of this log counted, the settled value is {}, as of {}.{}",
                       amountText(answer_.settled), times_.time(replay_.log->lastArrival().value_or(Instant{})),
                       answer_.repeatedIds == 0 ? ""
                                                : " It includes " + counted(answer_.repeatedIds, "repeated id") + ".");
}

std::vector<std::string> ExplainNarrator::remarks() const {
    std::vector<std::string> lines;
    if (answer_.saw)
        lines.push_back(sighting());
    lines.push_back(outlook());
    lines.push_back(settledRemark());
    for (std::size_t i = 0; i < answer_.parts.size(); ++i) {
        const auto& [before, after, causes] = answer_.parts[i];
        std::vector<std::string> steps;
        steps.reserve(causes.size());
        for (const Cause& cause : causes)
            steps.push_back(lowered(causeLabel(cause.kind)) + " " + signedText(cause.amount));
        lines.push_back(fmt::format("{} went from {} to {}{}.",
                                    capitalised(partName(replay_, answer_.question.selection, i)), amountText(before),
                                    amountText(after), steps.empty() ? "" : ": " + absl::StrJoin(steps, "; ")));
    }
    std::ranges::move(warnings(), std::back_inserter(lines));
    return lines;
}

std::vector<std::string> ExplainNarrator::warnings() const {
    std::vector<std::string> lines;
    if (answer_.straddling > 0)
        lines.push_back(straddlingWarning(replay_.pipeline, answer_.straddling, "the period"));
    if (countsEventsTwice(replay_, answer_.question.selection))
        lines.emplace_back("Sliding windows overlap, so these totals can count an event more than once.");
    std::ranges::move(readingCaveats(*replay_.log), std::back_inserter(lines));
    return lines;
}

std::string ExplainNarrator::meaning(const Cause& cause) const {
    std::string incidents;
    for (const std::size_t index : cause.incidents)
        incidents += IncidentWriter{replay_.pipeline, *replay_.log, times_}.sentence(replay_.incidents()[index]) + " ";
    const std::string what =
        fmt::format(fmt::runtime(causeWords[static_cast<std::size_t>(cause.kind)].second), fmt::arg("noun", noun_),
                    fmt::arg("behind", replay_.isBatch() ? "late" : "behind the watermark"),
                    fmt::arg("late", refusalText(replay_.epochs.front())));
    std::string text = fmt::format("{}{}: {}", incidents, capitalised(what), counted(cause.windows.size(), noun_));
    if (!cause.events.empty())
        text += ", " + counted(cause.events.size(), "event");
    if (replay_.log->hasRecords() && cause.kind > CauseKind::Unpublished && cause.incidents.empty()) {
        const auto withdrawals = static_cast<std::size_t>(
            std::ranges::count_if(cause.events, [this](Row row) { return replay_.log->withdraws(row); }));
        if (withdrawals > 0)
            text += fmt::format(". {} could not be withdrawn in time", counted(withdrawals, "old version"));
    }
    if (replay_.log->repeatedIds.empty())
        return text + ".";
    std::size_t repeats = 0;
    Decimal worth;
    for (const Row row : cause.events) {
        if (repeatsId(*replay_.log, row)) {
            ++repeats;
            worth = worth + worthOf(replay_, answer_.question.selection, row).value_or(Decimal{});
        }
    }
    if (repeats == 0)
        return text + ".";
    const std::optional<std::size_t> figure = answer_.question.selection.figure;
    const bool isSum = figure && replay_.figures[*figure].traits().sumsAmounts();
    return fmt::format("{}. Among them: {}{}.", text, counted(repeats, "repeated id"),
                       isSum ? ", worth " + amountText(worth) : "");
}

std::string ExplainNarrator::outcomeOf(RevisionId id) const {
    const Revision& revision = replay_.history[id];
    switch (revision.outcome) {
    case Outcome::Standing: return "still provisional";
    case Outcome::Restated: return "restated " + moment(revision.closed);
    case Outcome::Retracted: return (replay_.pipeline.discards() ? "merged " : "retracted ") + moment(revision.closed);
    default: return replay_.watermarks().isFlush(revision.closed) ? "flushed" : "final " + moment(revision.closed);
    }
}

} // namespace tideline
