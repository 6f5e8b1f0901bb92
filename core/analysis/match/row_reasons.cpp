#include "core/analysis/match/row_reasons.h"

#include "core/analysis/consumer/materialized_view.h"
#include "core/analysis/consumer/shortfall.h"
#include "core/analysis/explain/evidence.h"
#include "core/analysis/explain/explanation_builder.h"
#include "core/analysis/explain/pattern.h"
#include "core/analysis/match/chance.h"
#include "core/analysis/match/hypotheses.h"

#include <cmath>

namespace tideline {

namespace {

std::optional<Span> silenceIn(Span period, const EventLog& log) {
    Span inside;
    Duration elsewhere{};
    const std::vector<Instant>& arrivals = log.arrivalTime.values;
    for (std::size_t i = 1; i < arrivals.size(); ++i) {
        if (const Span gap{arrivals[i - 1], arrivals[i]}; gap.end <= period.start || gap.start >= period.end)
            elsewhere = std::max(elsewhere, gap.length());
        else
            inside = gap.length() > inside.length() ? gap : inside;
    }
    return elsewhere > Duration{} && inside.length() > 2 * elsewhere ? std::optional(inside) : std::nullopt;
}

/// A sum of real amounts ends in three zeros once in a thousand times.
bool isRound(Decimal amount, int places) {
    const Decimal whole = withoutTrailingZeros(amount);
    return places >= 0 && whole.scale == 0 && whole.units != 0 &&
           whole.units % powerOfTen(std::max(3 - places, 1)) == 0;
}

/// What some events are worth together.
struct EventsWorth {
    std::size_t events = 0;
    Decimal worth;

    void add(const std::optional<Decimal>& amount) {
        events += amount ? 1 : 0;
        worth = worth + amount.value_or(Decimal{});
    }
};

void tryEvents(RowReasons& reasons, const FigureSelection& selection, const MatchedValue& value,
               std::span<const Row> events, Decimal whole, Position position, const Replay& replay) {
    const EventLog& log = *replay.log;
    const Decimal replayed = value.replayed.value_or(Decimal{});
    const auto fits = [&](Decimal more) { return agree(value.published, value.places, replayed + more); };
    const bool sumsAmounts = replay.figures[selection.figure.value()].traits().sumsAmounts();
    EventsWorth repeated;
    EventsWorth everRepeated;
    EventsWorth atStart;
    EventsWorth atEnd;
    for (const Row event : events) {
        const std::optional<Decimal> worth = worthOf(replay, selection, event);
        if (sumsAmounts && worth && (fits(*worth) || fits(Decimal{} - *worth)))
            reasons.event = event;
        if (repeatsId(log, event) && position.includes(event))
            repeated.add(worth);
        if (repeatsId(log, event))
            everRepeated.add(worth);
        if (log.eventTime[event] == selection.period.start)
            atStart.add(worth);
    }
    for (Row row; row.index < log.size(); ++row.index) {
        if (log.eventTime[row] == selection.period.end && selection.hasKey(log.keyOf(row)) && !repeatsId(log, row))
            atEnd.add(worthOf(replay, selection, row));
    }
    reasons.isSettledValue = reasons.isSettledValue || fits(whole - everRepeated.worth - replayed);
    reasons.isDoubled = events.size() >= 10 && fits(replayed);
    reasons.repeats = fits(Decimal{} - repeated.worth) ? repeated.events : 0;
    if (fits(atEnd.worth))
        reasons.onEdge = atEnd.events;
    else if (fits(atEnd.worth - atStart.worth))
        reasons.onEdge = atEnd.events + atStart.events;
    else if (fits(Decimal{} - atStart.worth))
        reasons.onEdge = atStart.events;
    if (const Decimal off = value.published.value_or(Decimal{}) - replayed; sumsAmounts && isRound(off, value.places))
        reasons.roundAmount = off;
}

/// One row can suggest an incident only if it pins down more than any stretch of its events could meet by chance.
std::string_view incidentBehind(const ExportMatch& match, const MatchedRow& row, const Replay& replay,
                                const Progress& progress) {
    if (!replay.added)
        return {};
    const Evidence evidence(replay, match, row, progress);
    double bits = 0;
    for (const RowEvidence::Sum& sum : evidence.differing.front().sums)
        bits += std::log2(1 + sameSize * std::max(std::abs(sum.shown), std::abs(sum.replayed)) / sum.tolerance);
    if (bits < 2 * std::log2(1 + evidence.differing.front().events.size()) + bitsBeyondChance / 2)
        return {};
    const auto* fitting = std::ranges::find_if(hypotheses, [&evidence](const Hypothesis* each) {
        return !each->sentence.empty() && std::ranges::any_of(each->test(evidence), &Guess::rows);
    });
    return fitting == hypotheses.end() ? std::string_view() : (*fitting)->sentence;
}

} // namespace

RowReasons reasonsFor(const ExportMatch& match, const MatchedRow& row, std::size_t figure, const Replay& replay,
                      const Settled& settled, const Progress& progress) {
    if (row.isLacking() || !match.figures[figure].isGiven)
        return {.isLacking = row.isLacking(), .isForeign = !row.isLacking()};
    if (match.seemsDefinedOtherwise)
        return {.seemsDefinedOtherwise = true};
    const FigureSelection selection = match.selectionOf(row, figure);
    const MatchedValue& value = row.values[figure];
    const std::vector<Row> events = eventsOf(replay, settled, selection, true);
    if (events.empty() || row.otherEnd)
        return {.noEvents = !row.otherEnd};
    RowReasons reasons;
    const StepSeries held = heldSeries(replay, selection, replay.pipeline.consumer, progress);
    for (std::size_t i = 1; i < held.size() && !reasons.shownAt; ++i) {
        if (agree(value.published, value.places, held.value(i)))
            reasons.shownAt = replay.timeOf(held.position(i));
    }
    const std::optional<Decimal> whole = settledValue(settled, selection);
    reasons.isSettledValue = agree(value.published, value.places, whole);
    if (!addsUpByEvent(replay.figures, selection))
        return reasons;
    tryEvents(reasons, selection, value, events, whole.value_or(Decimal{}), match.position, replay);
    if (!reasons.event && reasons.repeats == 0 && reasons.onEdge == 0 && !reasons.isSettledValue)
        reasons.incident = incidentBehind(match, row, replay, progress);
    reasons.exceedsLog = !reasons.isSettledValue && value.published > std::max(whole, value.replayed);
    reasons.isBeyondLog = reasons.exceedsLog && row.isBeyondLog;
    reasons.silence = value.published > value.replayed ? silenceIn(row.period, *replay.log) : std::nullopt;
    return reasons;
}

} // namespace tideline
