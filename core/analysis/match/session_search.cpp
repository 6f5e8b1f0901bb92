#include "core/analysis/match/fit_rows.h"
#include "core/analysis/match/match_exports.h"
#include "core/base/time/duration_text.h"

#include <algorithm>
#include <cmath>

namespace tideline {

// An event starts a session if the silence before it is longer than the gap. So a period with n sessions puts the gap
// between its n-th longest silence and the next.
namespace {

using namespace std::chrono_literals;

constexpr std::size_t maxSessionKeys = 4;
constexpr std::size_t maxSessionFigures = 60;

/// An event, with the key of its export's rows.
struct Silence {
    std::uint64_t key = 0;
    Instant time;
    std::int64_t length = 0;
    /// Of the silence after it.
    std::int64_t next = 0;
    auto operator<=>(const Silence&) const = default;
};

struct SessionGuess {
    std::string key;
    std::size_t clock = 0;
    std::size_t zone = 0;
    std::size_t filter = 0;
    std::size_t rule = 0;
    bool cutsAtMidnight = false;
    Vote vote;
    int cost() const { return (filter == 0 ? 0 : 1) + (clock == 0 ? 0 : 1) + (rule == 0 ? 0 : 1); }
    double merit() const { return meritOf(static_cast<double>(vote.rows), 1, cost()) - (cutsAtMidnight ? 0.5 : 0); }
};

class SessionSearch {
public:
    SessionSearch(const LogFacts& facts, const FitRows& rows, const Progress& progress)
        : facts_(facts), rows_(rows), progress_(progress) {
        std::set<std::vector<Span>> seen;
        for (std::size_t zone = 0; zone < zones_.size(); ++zone) {
            if (const auto [periods, isNew] = seen.insert(rows.periodsIn(zones_[zone], 0)); isNew)
                periods_[zone] = *periods;
        }
    }

    std::vector<Proposal> run(bool& cutShort) {
        const std::vector<std::string> keys = sessionKeys();
        for (std::size_t filter = 0; filter < facts_.pipelineFilters() && !keys.empty() && !isSolved(); ++filter) {
            for (std::size_t clock = 0; clock < facts_.clocks.size(); ++clock) {
                for (const std::string& key : keys) {
                    progress_.report("Fitting sessions", filter, facts_.filters.size());
                    cutShort = cutShort || work_ > searchBudget;
                    exploreRepeatRules(key, clock, filter);
                }
            }
        }
        std::vector<Proposal> proposals;
        for (const SessionGuess& guess : best_) {
            // Rows that were still changing can pull the vote a little off a round gap.
            const std::int64_t middle = guess.vote.stretch.from;
            const Stretch near{middle - middle / 30, middle + middle / 30 + 1};
            if (const std::int64_t round = roundValueIn(near).count();
                !guess.vote.stretch.contains(round) && !rowsAreSessions() && !facts_.known.has("window")) {
                SessionGuess rounded = guess;
                rounded.vote.stretch = {round, round + 1};
                propose(rounded, proposals);
            }
            propose(guess, proposals);
        }
        return proposals;
    }

private:
    void exploreRepeatRules(const std::string& key, std::size_t clock, std::size_t filter) {
        // A retry has its original's event time, so it only makes a difference under another clock.
        const std::size_t rules = clock == 0 ? 1 : facts_.repeatRules.size();
        for (std::size_t rule = 0; rule < rules && !facts_.repeatRules[rule].latestStands; ++rule) {
            if (work_ <= searchBudget && !isSolved())
                explore({key, clock, 0, filter, rule, facts_.known.pipeline.cutSessions.has_value()});
            if (work_ <= searchBudget && !isSolved() && mayCut(key, filter))
                explore({key, clock, 0, filter, rule, true});
        }
    }

    bool isSolved() const { return !best_.empty() && best_.front().vote.rows == voters_; }
    /// Each zone has midnights of its own, which is dear, so a cut is tried only without a filter or on a leading
    /// guess.
    bool mayCut(const std::string& key, std::size_t filter) const {
        return !facts_.known.has("cut-sessions") &&
               (filter == 0 || (!best_.empty() && best_.front().key == key && best_.front().filter == filter));
    }
    bool rowsAreSessions() const { return rows_.grids.front().front().irregular; }

    /// Columns with many values that each come back. Empty stands for the rows' own key.
    std::vector<std::string> sessionKeys() const {
        if (facts_.known.has("key") || rowsAreSessions())
            return {""};
        std::vector<std::string> keys;
        for (const auto& [column, values] : facts_.log.texts) {
            if (values.distinct() * 5 <= std::size_t{facts_.log.size()} * 4 && values.distinct() > 2 &&
                !facts_.isAmount(column) && std::ranges::count(rows_.allKeys, column) == 0)
                keys.push_back(column);
        }
        std::ranges::stable_sort(keys, std::greater(),
                                 [this](const std::string& column) { return facts_.log.textsOf(column).distinct(); });
        keys.resize(std::min(keys.size(), maxSessionKeys));
        return keys;
    }

    std::vector<std::string> columnsFor(const SessionGuess& guess) const {
        std::vector<std::string> columns = rows_.allKeys;
        if (!guess.key.empty())
            columns.push_back(guess.key);
        return columns;
    }

    const EventIndex& indexOf(std::size_t clock, const std::vector<std::string>& columns) {
        return indexes_.try_emplace({clock, columns}, facts_.log, facts_.clocks[clock], columns).first->second;
    }

    /// In the order of the export's keys and then of time.
    std::vector<Silence> silencesOf(const SessionGuess& guess, std::size_t table, std::int64_t taken) {
        std::vector<std::int64_t> lengths(facts_.log.size(), -1);
        std::vector<std::int64_t> nextLengths(facts_.log.size(), Stretch::limit);
        const EventIndex::Item* last = nullptr;
        Span day = guess.cutsAtMidnight ? Span() : allTime;
        for (const EventIndex::Item& item : indexOf(guess.clock, columnsFor(guess)).all()) {
            if (microsOf(facts_.log.arrivalTime[item.row]) > taken || !facts_.filters[guess.filter].passes(item.row) ||
                facts_.repeatRules[guess.rule].until[item.row] == item.row.index)
                continue;
            if (!day.contains(item.time))
                day = zones_[guess.zone].periodOf(item.time, CalendarUnit::Day);
            lengths[item.row.index] = last && last->key == item.key && day.contains(last->time)
                                          ? (item.time - last->time).count()
                                          : Stretch::limit;
            if (last)
                nextLengths[last->row.index] = lengths[item.row.index];
            last = &item;
        }
        std::vector<Silence> silences;
        for (const EventIndex::Item& item : indexOf(guess.clock, rows_.keys[table]).all()) {
            if (lengths[item.row.index] >= 0)
                silences.push_back({item.key, item.time, lengths[item.row.index], nextLengths[item.row.index]});
        }
        work_ += 10 * lengths.size();
        return silences;
    }

    static std::span<const Silence> silencesIn(const std::vector<Silence>& all, std::optional<std::uint64_t> key,
                                               Span period) {
        if (!key)
            return {};
        return {std::ranges::lower_bound(all, Silence{*key, period.start}),
                std::ranges::lower_bound(all, Silence{*key, period.end})};
    }

    /// A bounce rate does not bound the gap as a count does, so it is only tried at the usual ones.
    Stretches gapsForBounceRate(std::span<const Silence> silences, const PublishedColumn& column, std::size_t row) {
        Stretches gaps;
        const double shown = toDouble(column.numbers[row].value_or(Decimal{}));
        for (const Duration gap : usualGaps) {
            const auto starts = [gap](const Silence& silence) { return silence.length > gap.count(); };
            const auto bounces = [&](const Silence& silence) { return starts(silence) && silence.next > gap.count(); };
            const double rate = static_cast<double>(std::ranges::count_if(silences, bounces)) /
                                std::max(1.0, static_cast<double>(std::ranges::count_if(silences, starts)));
            if (std::abs(rate * (column.isPercent || shown > 1 ? 100 : 1) - shown) <=
                0.500001 * std::pow(10.0, -std::min(column.placesAt(row), 8)))
                extend(gaps, {gap.count(), gap.count() + 1});
        }
        work_ += 2 * usualGaps.size() * silences.size();
        return gaps;
    }

    Stretches gapsFor(std::span<const Silence> silences, const FitRows::Item& item, std::size_t column) {
        const PublishedColumn* cells = rowsAreSessions() ? nullptr : item.cells[column];
        if (cells && rows_.columns[column].hasFractions)
            return gapsForBounceRate(silences, *cells, item.index);
        const Decimal sessions =
            cells ? withoutTrailingZeros(cells->numbers[item.index].value_or(Decimal{})) : Decimal{1};
        std::vector<std::int64_t> lengths{Stretch::limit, 0};
        std::ranges::transform(silences, std::back_inserter(lengths), &Silence::length);
        work_ += 3 * lengths.size();
        if (sessions.units < 0 || sessions.units + 2 > std::ssize(lengths))
            return {};
        const auto shortest = lengths.begin() + static_cast<std::ptrdiff_t>(sessions.units);
        std::ranges::nth_element(lengths, shortest, std::greater());
        Stretches gaps;
        extend(gaps, {*std::max_element(shortest + 1, lengths.end()), *shortest});
        return gaps;
    }

    /// A count of sessions can, and so can a share of them.
    bool mayTellGap(const FitRows::Column& column) const {
        return rowsAreSessions() || !column.hasFractions ||
               column.total <= 100.0 * static_cast<double>(rows_.items.size());
    }

    void explore(SessionGuess guess) {
        std::map<std::pair<std::size_t, std::int64_t>, std::vector<Silence>> silences;
        const WindowSpec& known = facts_.known.pipeline.window;
        const Stretch allowed = known.isSession() ? Stretch{known.size.count(), known.size.count() + 1}
                                                  : Stretch{Duration(1s).count(), Duration(7 * 24h).count()};
        for (const auto& [zone, periods] : periods_) {
            const std::vector<std::int64_t> taken = rows_.takenIn(zones_[zone]);
            guess.zone = zone;
            if (guess.cutsAtMidnight)
                silences.clear();
            for (std::size_t column = 0; column < (rowsAreSessions() ? 1 : rows_.columns.size()); ++column) {
                std::vector<Stretches> gaps;
                for (std::size_t row = 0; row < rows_.items.size() && mayTellGap(rows_.columns[column]); ++row) {
                    const FitRows::Item& item = rows_.items[row];
                    if (item.isLast && skipsLast_)
                        continue;
                    const auto [made, isNew] = silences.try_emplace({item.table, taken[item.table]});
                    if (isNew)
                        made->second = silencesOf(guess, item.table, taken[item.table]);
                    const std::optional<std::uint64_t> key =
                        indexOf(guess.clock, rows_.keys[item.table]).keyOf(item.key);
                    gaps.push_back(gapsFor(silencesIn(made->second, key, periods[row]), item, column));
                }
                guess.vote = voteOn(gaps, allowed);
                keep(guess);
            }
        }
    }

    void keep(const SessionGuess& guess) {
        if (guess.vote.rows * 3 < voters_ && !facts_.known.pipeline.window.isSession())
            return;
        best_.insert(std::ranges::upper_bound(best_, guess.merit(), std::greater(), &SessionGuess::merit), guess);
        best_.resize(std::min<std::size_t>(best_.size(), 2));
    }

    /// When sessions publish and close depends on their merges, so a few usual settings are left to a replay.
    void propose(const SessionGuess& guess, std::vector<Proposal>& proposals) const {
        const bool mayDedupe =
            guess.rule == 0 && facts_.repeatRules.size() > 1 && facts_.repeatRules[1].dedupe && hasOtherFigures();
        const std::vector<std::pair<Duration, Duration>> waits = usualWaits();
        for (std::size_t rank = 0; rank < waits.size(); ++rank) {
            const auto [grace, delay] = waits[rank];
            for (const std::size_t rule : mayDedupe ? std::vector<std::size_t>{0, 1} : std::vector{guess.rule}) {
                Proposal onTime = proposalOf(guess, rule);
                setWait(onTime.pipeline, facts_.known, std::min(grace + delay, endless), delay);
                onTime.searchBits += bitsToPick(rank, waits.size());
                if (delay == 0s && !facts_.known.has("emit"))
                    proposals.emplace_back(onTime).pipeline.emitMode = EmitMode::Running;
                proposals.push_back(onTime);
                std::swap(onTime.pipeline.where, onTime.pipeline.select);
                if (guess.filter > 0)
                    proposals.push_back(onTime);
            }
        }
    }

    bool hasOtherFigures() const { return rows_.columns.size() > 1 || rowsAreSessions(); }

    /// Each is a grace and a delay. A long log gets fewer replays.
    std::vector<std::pair<Duration, Duration>> usualWaits() const {
        std::vector<std::pair<Duration, Duration>> waits;
        for (const Duration grace : std::initializer_list<Duration>{endless, 0s, 1h, 24h, 6h, 48h, 72h, 10h, 2h}) {
            for (const Duration delay : usualDelays) {
                if (facts_.log.size() <= 200'000 || delay == 0s || (grace == endless && delay <= 10min))
                    waits.emplace_back(grace, delay);
            }
        }
        return waits;
    }

    Proposal proposalOf(const SessionGuess& guess, std::size_t rule) const {
        // Where rows are the sessions themselves, their starts only bound the gap from above.
        const Stretch gaps = guess.vote.stretch;
        const bool isRange = gaps.to - gaps.from > 1;
        auto [source, pipeline] = facts_.settingsWith(facts_.clocks[guess.clock], zones_[guess.zone],
                                                      facts_.repeatRules[rule], facts_.filters[guess.filter]);
        source.keys = columnsFor(guess);
        pipeline.cutSessions = guess.cutsAtMidnight ? std::optional(SessionCut::Day) : std::nullopt;
        pipeline.window = parseWindow(
            "session:" + durationText(roundValueIn(rowsAreSessions() && isRange
                                                       ? Stretch{std::max(gaps.from, gaps.to * 3 / 4), gaps.to}
                                                       : gaps)));
        // The match pairs the other columns with these by their values.
        if (!facts_.known.has("figure") && (hasOtherFigures() || rows_.columns.front().hasFractions))
            pipeline.figures = sessionFigures(facts_, rows_, false);
        // People choose a gap in whole minutes, so any other has to earn its place among all the silences.
        const bool isUsual = std::ranges::count(usualGaps, pipeline.window.size) > 0;
        const double gapBits = isUsual ? 1 + std::log2(usualGaps.size()) : 1 + std::log2(facts_.log.size());
        const double bits =
            bitsToPick(guess.cutsAtMidnight ? 1 : 0, 2) + (facts_.known.has("window") ? 0 : 1 + gapBits) +
            (guess.key.empty() ? 0 : std::log2(maxSessionKeys)) + bitsToPick(guess.zone, zones_.size()) +
            bitsToPick(guess.clock, facts_.clocks.size()) + bitsToPick(rule, facts_.repeatRules.size()) +
            bitsToPickAny(guess.filter, facts_.pipelineFilters());
        return {source,
                pipeline,
                guess.cost() + (rule == guess.rule ? 0 : 1),
                std::nullopt,
                rowsAreSessions() || !isRange ? std::nullopt : std::optional(gaps),
                bits};
    }

    const LogFacts& facts_;
    const FitRows& rows_;
    const Progress& progress_;
    std::vector<Zone> zones_ = rows_.zonesAmong(facts_.zones, 0);
    /// The sessions of an export's last period may not have published yet, so it has a say only if it is nearly all.
    bool skipsLast_ = std::ranges::count(rows_.items, false, &FitRows::Item::isLast) >= 4;
    std::size_t voters_ = skipsLast_
                              ? static_cast<std::size_t>(std::ranges::count(rows_.items, false, &FitRows::Item::isLast))
                              : rows_.items.size();
    /// By zone, for those that differ.
    std::map<std::size_t, std::vector<Span>> periods_;
    std::map<std::pair<std::size_t, std::vector<std::string>>, EventIndex> indexes_;
    std::vector<SessionGuess> best_;
    std::size_t work_ = 0;
};

} // namespace

std::vector<FigureSpec> sessionFigures(const LogFacts& facts, const FitRows& rows, bool withFilters) {
    const FigureSpec sessions{"", FigureKind::Windows};
    std::vector<FigureSpec> figures{{}, {.kind = FigureKind::Windows, .eventsPerWindow = 1}};
    for (std::size_t i = 0; i < facts.specs.size(); ++i) {
        if (facts.specs[i].traits().sumsAmounts())
            figures.push_back(facts.specs[i]);
        if (facts.specs[i].traits().sumsAmounts() && facts.figures[i].scale() == 0 && withFilters)
            figures.push_back(inMajorUnits(facts.specs[i], 2, facts.log));
        if (facts.specs[i].traits().input == FigureInput::Text && withFilters)
            figures.push_back(facts.specs[i]);
    }
    for (const ValueFilter& filter :
         withFilters ? std::span(facts.filters).subspan(1) : std::span<const ValueFilter>()) {
        for (const FigureKind kind : {FigureKind::Count, FigureKind::Windows}) {
            if (filter.keeps && figures.size() < maxSessionFigures)
                figures.push_back({.kind = kind, .where = parseCondition(filter.text())});
        }
    }
    const bool hasRatios = std::ranges::any_of(rows.columns, &FitRows::Column::hasFractions);
    for (FigureSpec above : hasRatios ? std::vector(figures) : std::vector<FigureSpec>()) {
        above.name.clear();
        figures.push_back({.kind = FigureKind::Ratio, .sides = {above, sessions}});
        if (above.column.empty() && (above.eventsPerWindow || !above.where.empty()))
            figures.push_back({.kind = FigureKind::Ratio, .sides = {above, sessions}, .factor = 100});
    }
    for (std::size_t i = 1; i < figures.size(); ++i)
        figures[i].name = "candidate_" + std::to_string(i);
    return figures;
}

std::vector<Proposal> proposeSessions(const LogFacts& facts, const FitRows& rows, bool& cutShort,
                                      const Progress& progress) {
    return facts.log.hasRecords() ? std::vector<Proposal>() : SessionSearch(facts, rows, progress).run(cutShort);
}

} // namespace tideline
