#include "core/analysis/match/cutoffs.h"

#include "core/analysis/match/match.h"
#include "core/base/parallel/radix_sort.h"

#include <algorithm>
#include <cmath>

namespace tideline {

namespace {

class TermTotal {
public:
    TermTotal(const LogFacts& facts, FigureTerm term, RetractableAccumulator& total)
        : figure_(facts.figures[term.figure]), filter_(facts.filters[term.filter]), total_(total),
          addsUp_(figure_.addsUp() || figure_.traits().totalling == Totalling::Ratio) {}

    bool counts(const Offer& offer) const { return filter_.passes(offer.row) && figure_.counts(offer.row); }
    void add(const Offer& offer, int sign) {
        if (counts(offer) && addsUp_)
            total_.addWindow(figure_, figure_.accumulatorOf(offer.row), sign * offer.sign);
        else if (counts(offer))
            total_.addEvent(figure_, offer.row, sign * offer.sign);
    }
    std::optional<Decimal> value() const { return figure_.value(total_.amount, total_.count); }
    template <typename WasAdded>
    void clear(std::span<const Offer> offers, WasAdded wasAdded) {
        for (const Offer& offer : addsUp_ ? std::span<const Offer>() : offers) {
            if (wasAdded(offer))
                add(offer, -1);
        }
        total_.amount = total_.count = 0;
    }
    /// For each offer, in units of the search's budget.
    std::size_t effort() const { return addsUp_ ? 1 : 4; }

private:
    const Figure& figure_;
    const ValueFilter& filter_;
    RetractableAccumulator& total_;
    bool addsUp_;
};

/// Floating point is enough for a proposal, since a replay confirms it.
bool isQuotient(const std::optional<Decimal>& shown, int places, const std::optional<Decimal>& above,
                const std::optional<Decimal>& below) {
    const double quotient = above && below && below->units != 0 ? toDouble(*above) / toDouble(*below) : 0;
    return std::abs(quotient - toDouble(shown.value_or(Decimal{}))) <= 0.500001 * std::pow(10.0, -std::min(places, 8));
}

} // namespace

EventIndex::EventIndex(const EventLog& log, const Clock& clock, const std::vector<std::string>& columns) {
    for (const std::string& column : columns)
        columns_.push_back(&log.textsOf(column));
    items_.reserve(log.size());
    for (Row row; row.index < log.size(); ++row.index) {
        std::uint64_t key = 0;
        for (const TextColumn* column : columns_)
            key = key * column->distinct() + column->ids[row];
        if (clock.times[row] != allTime.start)
            items_.push_back({key, clock.times[row], row});
    }
    radixSort(items_, [](const Item& item) { return item.key; });
}

std::optional<std::uint64_t> EventIndex::keyOf(std::span<const std::string> cells) const {
    std::uint64_t key = 0;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
        const std::optional<TextId> id = columns_[i]->find(cells[i]);
        if (!id)
            return std::nullopt;
        key = key * columns_[i]->distinct() + *id;
    }
    return key;
}

std::span<const EventIndex::Item> EventIndex::eventsIn(std::optional<std::uint64_t> key, Span period) const {
    if (!key)
        return {};
    return {std::ranges::lower_bound(items_, Item{*key, period.start}),
            std::ranges::lower_bound(items_, Item{*key, period.end})};
}

std::vector<Offer> offersOf(std::span<const EventIndex::Item> events, Span period, std::optional<Duration> windowSize,
                            const EventLog& log, const Clock& clock, const RepeatRule& rule) {
    std::vector<Offer> offers;
    offers.reserve(events.size());
    for (const auto& [key, time, row] : events) {
        const Instant end = windowSize ? floorTo(time, *windowSize) + *windowSize : period.end;
        const auto offer = [&, version = row](Row with, int sign) {
            offers.push_back(
                {(clock.watermarks[with] - end).count() + 1, microsOf(log.arrivalTime[with]), version, sign});
        };
        if (rule.until[row] != row.index)
            offer(row, 1);
        if (rule.until[row] != row.index && rule.until[row] != RepeatRule::never)
            offer(Row{rule.until[row]}, -1);
    }
    // Those that any pipeline takes need no order.
    const auto late = std::ranges::partition(offers, [](const Offer& offer) { return offer.wait <= 0; });
    std::ranges::sort(late, {}, [](const Offer& offer) { return std::pair(offer.wait, offer.arrival); });
    return offers;
}

Stretches CutoffSolver::timesFor(std::span<const Offer> offers, const Goal& goal, std::int64_t wait,
                                 std::int64_t earliest) {
    std::vector<Offer> sorted(offers.begin(), offers.end());
    std::ranges::sort(
        std::ranges::partition(sorted, [earliest](const Offer& offer) { return offer.arrival <= earliest; }), {},
        &Offer::arrival);
    work += 4 * offers.size();
    return solve(sorted, goal, &Offer::arrival, earliest, &Offer::wait, wait);
}

double CutoffSolver::totalOf(std::span<const Offer> offers, FigureTerm term, std::size_t filter, std::int64_t taken) {
    solve(offers, {.choice = {term}, .filter = filter}, &Offer::wait, Stretch::limit, &Offer::arrival, taken);
    return toDouble(lastTotal_.value_or(Decimal{}));
}

Stretches CutoffSolver::solve(std::span<const Offer> offers, const Goal& goal, std::int64_t Offer::*by,
                              std::int64_t least, std::int64_t Offer::*limited, std::int64_t limit) {
    const auto& [term, over, exponent] = goal.choice;
    TermTotal above(facts_, term, totals_[2 * term.figure]);
    TermTotal below(facts_, over.value_or(term), totals_[2 * over.value_or(term).figure + 1]);
    const bool isRatio = over.has_value();
    const ValueFilter& filter = facts_.filters[goal.filter];
    const auto counts = [&](const Offer& offer) { return offer.*limited <= limit && filter.passes(offer.row); };
    const std::optional<Decimal> wanted =
        goal.value ? std::optional(timesPowerOfTen(*goal.value, exponent)) : std::nullopt;
    const int places = goal.places - exponent;
    Stretches found;
    const auto test = [&](Stretch stretch) {
        lastTotal_ = above.value();
        if (isRatio ? !isQuotient(wanted, places, lastTotal_, below.value()) : !agree(wanted, places, lastTotal_))
            return;
        extend(found, stretch);
        lastFound_ = lastTotal_;
    };
    std::int64_t from = least;
    for (const Offer& offer : offers) {
        if (!counts(offer) || (!above.counts(offer) && (!isRatio || !below.counts(offer))))
            continue;
        if (offer.*by > from) {
            test({from, offer.*by});
            from = offer.*by;
        }
        above.add(offer, 1);
        if (isRatio)
            below.add(offer, 1);
    }
    test({from, Stretch::limit});
    above.clear(offers, counts);
    below.clear(isRatio ? offers : std::span<const Offer>(), counts);
    work += (above.effort() + (isRatio ? below.effort() : 0)) * offers.size() + 30;
    return found;
}

} // namespace tideline
