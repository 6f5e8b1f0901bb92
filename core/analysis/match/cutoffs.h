#pragma once

#include "core/analysis/match/log_facts.h"
#include "core/analysis/match/stretches.h"
#include "core/engine/aggregate/retractable_accumulator.h"

namespace tideline {

// Whatever the delay and the grace, a fixed window takes its events until it closes, and none after. Its value is
// therefore a total over those that came first, which tells where they were cut off without any replay.

/// A log's events by some key columns, and then by time.
class EventIndex {
public:
    struct Item {
        std::uint64_t key = 0;
        Instant time;
        Row row;
        auto operator<=>(const Item&) const = default;
    };

    EventIndex(const EventLog& log, const Clock& clock, const std::vector<std::string>& columns);
    /// For one value of each column. Nothing if the log lacks one of them.
    std::optional<std::uint64_t> keyOf(std::span<const std::string> cells) const;
    std::span<const Item> eventsIn(std::optional<std::uint64_t> key, Span period) const;
    std::span<const Item> all() const { return items_; }

private:
    std::vector<const TextColumn*> columns_;
    std::vector<Item> items_;
};

/// An event, or its withdrawal, as a report's row meets it.
struct Offer {
    /// The least delay + grace under which it is taken.
    std::int64_t wait = 0;
    std::int64_t arrival = 0;
    Row row;
    int sign = 1;
};

/// Those that need a wait come last, by `wait`. The period is one window, or is cut into windows of `windowSize`.
std::vector<Offer> offersOf(std::span<const EventIndex::Item> events, Span period, std::optional<Duration> windowSize,
                            const EventLog& log, const Clock& clock, const RepeatRule& rule);

/// One of the log's candidate figures, with one of its filters.
struct FigureTerm {
    std::size_t figure = 0;
    std::size_t filter = 0;
    bool operator==(const FigureTerm&) const = default;
};

/// What a column could be.
struct FigureChoice {
    FigureTerm term;
    /// It is a ratio, with this as its denominator.
    std::optional<FigureTerm> over;
    /// Its value is the column's times ten to this power: 2 for cents against euros, and -2 against a percentage.
    int exponent = 0;
    bool operator==(const FigureChoice&) const = default;
};

/// Finds under which cut-offs a figure has a value. For one thread.
class CutoffSolver {
public:
    struct Goal {
        FigureChoice choice;
        std::optional<Decimal> value;
        int places = 0;
        /// The pipeline's.
        std::size_t filter = 0;
    };

    explicit CutoffSolver(const LogFacts& facts) : facts_(facts), totals_(2 * facts.figures.size()) {}

    /// The waits that give the value, in an export that was `taken` then.
    Stretches waitsFor(std::span<const Offer> offers, const Goal& goal, std::int64_t taken) {
        return solve(offers, goal, &Offer::wait, 0, &Offer::arrival, taken);
    }
    /// The times from `earliest` on at which that `wait` gives it.
    Stretches timesFor(std::span<const Offer> offers, const Goal& goal, std::int64_t wait,
                       std::int64_t earliest = -Stretch::limit);
    /// The term's value over the offers that had arrived by `taken`.
    double totalOf(std::span<const Offer> offers, FigureTerm term, std::size_t filter, std::int64_t taken);
    /// Its value when the last solution began to hold.
    std::optional<Decimal> lastFound() const { return lastFound_; }

    /// How many offers it has looked at. A search is limited by this, so that it ends alike on every machine.
    std::size_t work = 0;

private:
    Stretches solve(std::span<const Offer> offers, const Goal& goal, std::int64_t Offer::*by, std::int64_t least,
                    std::int64_t Offer::*limited, std::int64_t limit);

    const LogFacts& facts_;
    /// Two for each figure. Each is back at zero after use, which spares making its sets again.
    std::vector<RetractableAccumulator> totals_;
    std::optional<Decimal> lastFound_;
    std::optional<Decimal> lastTotal_;
};

} // namespace tideline
