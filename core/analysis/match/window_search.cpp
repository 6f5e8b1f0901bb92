#include "core/analysis/match/figure_candidates.h"
#include "core/analysis/match/window_solution.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

namespace tideline {

// The search goes through clocks and zones, the likeliest first. Under each it tries every treatment of repeated ids
// with every filter on a few rows, solves those that pass on a sample, and solves the best of these on all rows.
namespace {

using namespace std::chrono_literals;

constexpr std::size_t probeRows = 7;
constexpr std::size_t sampledRows = 30;

std::vector<std::size_t> spread(const std::vector<std::size_t>& all, std::size_t count) {
    std::vector<std::size_t> some(std::min(count, all.size()));
    for (std::size_t i = 0; i < some.size(); ++i)
        some[i] = all[(2 * i + 1) * all.size() / (2 * some.size())];
    return some;
}

class WindowSearch {
public:
    WindowSearch(const LogFacts& facts, const FitRows& rows, const Progress& progress)
        : facts_(facts), rows_(rows), progress_(progress), solver_(facts), all_(rows.items.size()) {
        std::iota(all_.begin(), all_.end(), 0);
        anchor_ = static_cast<std::size_t>(
            std::ranges::max_element(rows.columns, {},
                                     [](const FitRows::Column& column) {
                                         return std::pair(column.hasFractions && !column.isPercent, column.total);
                                     }) -
            rows.columns.begin());
        withValues_ = static_cast<std::size_t>(
            std::ranges::count_if(rows.columns, [](const FitRows::Column& column) { return column.total > 0; }));
        std::vector<std::size_t> telling;
        std::ranges::copy_if(all_, std::back_inserter(telling), [&](std::size_t row) {
            return rows.items[row].cells[anchor_] && !rows.items[row].isZero && !rows.items[row].isLast;
        });
        probes_ = spread(telling.empty() ? all_ : telling, probeRows);
        std::ranges::rotate(probes_, probes_.begin() + std::ssize(probes_) / 2);
    }

    std::vector<Proposal> run(bool& cutShort) {
        listGeometries();
        for (const std::optional<Duration> size : windowSizes()) {
            exploreAll(size, false);
            // Where no plain figure leads to the zone and the clock, ratios and filtered figures have to.
            if (!size && mayDerive() && !isConvincing() &&
                (best_.agreeing * 2 < all_.size() || best_.bits < convincingBits))
                exploreDerived();
        }
        cutShort = solver_.work > searchBudget;
        return proposalsOf(best_, facts_, rows_);
    }

    Proposal plainest() {
        const Zone zone =
            rows_.tables.front().zoned ? rows_.zonesAmong(facts_.zones, 0).front() : facts_.likeliestZone();
        const Geometry geometry{0, zone, 0, rows_.periodsIn(zone, 0), rows_.takenIn(zone)};
        Offers offers(*this, geometry, 0, facts_.clocks.front());
        const FigureCandidates candidates(facts_, rows_, probes_, totalsIn(offers, geometry, 0));
        WindowSolution solution{.geometry = &geometry, .waits = openWaits(facts_.known), .taken = geometry.taken};
        for (std::size_t column = 0; column < rows_.columns.size(); ++column)
            solution.figures.emplace_back(candidates.nearest(column));
        return proposalsOf(solution, facts_, rows_).front();
    }

private:
    /// The offers of each row under one geometry and rule, made when they are first needed.
    class Offers {
    public:
        Offers(WindowSearch& search, const Geometry& geometry, std::size_t rule, const Clock& clock,
               std::optional<Duration> windowSize = {})
            : search_(search), geometry_(geometry), rule_(rule), clock_(clock), windowSize_(windowSize) {}
        std::span<const Offer> of(std::size_t row) {
            const auto [entry, isNew] = made_.try_emplace(row);
            if (isNew) {
                entry->second = offersOf(search_.eventsOf(geometry_, row), geometry_.periods[row], windowSize_,
                                         search_.facts_.log, clock_, search_.facts_.repeatRules[rule_]);
                search_.solver_.work += 5 * entry->second.size();
            }
            return entry->second;
        }

    private:
        WindowSearch& search_;
        const Geometry& geometry_;
        std::size_t rule_;
        const Clock& clock_;
        std::optional<Duration> windowSize_;
        std::map<std::size_t, std::vector<Offer>> made_;
    };

    bool mayDerive() const { return !facts_.known.has("figure"); }
    bool isSolved() const { return best_.failing.empty() && best_.explained == withValues_; }

    /// Small counts fit by chance in many rows, so only rows that each pin much down can convince.
    bool isConvincing() const {
        return best_.bits > 3 * convincingBits && best_.bits > 8.0 * static_cast<double>(best_.agreeing);
    }

    void exploreAll(std::optional<Duration> size, bool derived) {
        for (const Geometry& geometry : geometries_) {
            const auto divides = [size](Span period) {
                return !size || (*size < period.length() && floorTo(period.start, *size) == period.start);
            };
            const bool isLikely =
                !size || size == 1h || facts_.known.has("window") || isLeading(geometry) || best_.geometry == &geometry;
            if (!best_.geometry || (!isSolved() && solver_.work <= searchBudget && !isRuledOut(geometry) && isLikely &&
                                    std::ranges::all_of(geometry.periods, divides)))
                explore(geometry, {size}, derived);
        }
    }

    /// Its work is not taken from the budget, which the shorter windows still need.
    void exploreDerived() {
        const std::size_t spent = solver_.work;
        exploreAll(std::nullopt, true);
        solver_.work = spent;
    }

    FigureCandidates::Total totalsIn(Offers& offers, const Geometry& geometry, std::size_t filter) {
        return [this, &offers, &geometry, filter](FigureTerm term, std::size_t row) {
            return solver_.totalOf(offers.of(row), term, filter, geometry.taken[rows_.items[row].table]);
        };
    }

    std::span<const EventIndex::Item> eventsOf(const Geometry& geometry, std::size_t row) {
        const FitRows::Item& item = rows_.items[row];
        const std::vector<std::string>& columns = rows_.keys[item.table];
        const EventIndex& index =
            indexes_.try_emplace({geometry.clock, columns}, facts_.log, facts_.clocks[geometry.clock], columns)
                .first->second;
        return index.eventsIn(index.keyOf(item.key), geometry.periods[row]);
    }

    /// First each row is one window. Then it adds up shorter ones, which close sooner.
    std::vector<std::optional<Duration>> windowSizes() const {
        const Known& known = facts_.known;
        std::vector<std::optional<Duration>> sizes{std::nullopt};
        if (!known.has("window"))
            sizes.insert(sizes.end(), {1h, 15min, 5min, 1min});
        else if (known.pipeline.window.kind == WindowKind::Tumbling)
            sizes.emplace_back(known.pipeline.window.size);
        if (!known.has("engine") && !known.insisted.contains("late-when"))
            sizes.emplace_back(1us);
        return sizes;
    }

    void listGeometries() {
        std::set<std::pair<std::vector<Span>, std::vector<std::int64_t>>> seen;
        const std::size_t grids = std::ranges::max(rows_.grids, {}, &std::vector<Grid>::size).size();
        for (std::size_t grid = 0; grid < grids; ++grid) {
            for (const Zone& zone : rows_.zonesAmong(facts_.zones, grid)) {
                progress_.report("Fitting", 0, 0);
                const auto [reading, isNew] = seen.emplace(rows_.periodsIn(zone, grid), rows_.takenIn(zone));
                for (std::size_t clock = 0; isNew && clock < facts_.clocks.size(); ++clock) {
                    Geometry& geometry =
                        geometries_.emplace_back(Geometry{clock, zone, grid, reading->first, reading->second});
                    geometry.misfit = misfitOf(geometry);
                }
            }
        }
        // The plainest reading goes first, so that it stays if nothing fits.
        std::stable_sort(geometries_.begin() + 1, geometries_.end(),
                         [](const Geometry& a, const Geometry& b) { return a.misfit < b.misfit; });
    }

    double misfitOf(const Geometry& geometry) {
        double least = HUGE_VAL;
        const std::vector<std::size_t> some = spread(all_, 200);
        for (std::size_t column = 0; column < rows_.columns.size(); ++column) {
            std::vector<double> ratios;
            for (const std::size_t row : some) {
                if (const FitRows::Item& item = rows_.items[row]; item.cells[column] && !item.isZero && !item.isLast)
                    ratios.push_back(std::log(
                        (std::abs(toDouble(item.cells[column]->numbers[item.index].value_or(Decimal{}))) + 0.01) /
                        (static_cast<double>(eventsOf(geometry, row).size()) + 0.01)));
            }
            std::ranges::sort(ratios);
            least =
                std::min(least, std::accumulate(ratios.begin(), ratios.end(), 0.0, [&ratios](double sum, double ratio) {
                             return sum + std::abs(ratio - ratios[ratios.size() / 2]);
                         }));
        }
        return least;
    }

    /// Once nearly all rows fit, or far more than chance gives, only a geometry that keeps most of their periods can do
    /// better.
    bool isRuledOut(const Geometry& geometry) const {
        const auto isSame = [&](std::size_t row) { return geometry.periods[row] == best_.geometry->periods[row]; };
        const auto same = static_cast<std::size_t>(std::ranges::count_if(all_, isSame) -
                                                   std::ranges::count_if(best_.failing, isSame));
        const bool nearlyAllFit = best_.agreeing >= 10 && best_.agreeing * 10 >= all_.size() * 9;
        return (nearlyAllFit || isConvincing()) && same * 2 < best_.agreeing;
    }

    CutoffSolver::Goal goalOf(std::size_t row, std::size_t column, FigureChoice choice, std::size_t filter) const {
        const FitRows::Item& item = rows_.items[row];
        return {choice, item.cells[column]->numbers[item.index], item.cells[column]->placesAt(item.index), filter};
    }

    Stretches waitsOf(Offers& offers, const WindowSolution& solution, std::size_t row, std::size_t column,
                      FigureChoice choice) {
        if (!rows_.items[row].cells[column])
            return {Stretch{}};
        return solver_.waitsFor(offers.of(row), goalOf(row, column, choice, solution.filter),
                                solution.taken[rows_.items[row].table]);
    }

    /// Three misses more than hits end it, which nearly every wrong guess has at once.
    bool passesProbes(Offers& offers, const WindowSolution& solution, std::size_t column, FigureChoice choice) {
        int lead = 0;
        for (const std::size_t row : probes_) {
            lead += waitsOf(offers, solution, row, column, choice).empty() ? -1 : 1;
            if (lead == -3)
                return false;
        }
        return lead > -2 && lead > -std::ssize(probes_);
    }

    std::size_t votesFor(Offers& offers, const WindowSolution& solution, std::span<const std::size_t> rows,
                         std::size_t column, FigureChoice choice) {
        std::vector<Stretches> waits;
        for (const std::size_t row : rows)
            waits.push_back(waitsOf(offers, solution, row, column, choice));
        return voteOn(waits, openWaits(facts_.known)).rows;
    }

    void chooseFigures(Offers& offers, WindowSolution& solution, std::span<const std::size_t> rows) {
        solution.figures.assign(rows_.columns.size(), std::nullopt);
        std::vector<std::size_t> votes(rows_.columns.size());
        for (std::size_t column = 0; column < rows_.columns.size(); ++column) {
            std::size_t& most = votes[column];
            for (const FigureChoice& choice : candidates_->of(column)) {
                if (most == rows.size() || rows_.columns[column].total == 0 ||
                    !passesProbes(offers, solution, column, choice))
                    continue;
                // A filter of its own has to explain more than one row.
                if (const std::size_t own = votesFor(offers, solution, rows, column, choice);
                    own > most + (choice.term.filter > 0 && most > 0 ? 1 : 0))
                    std::tie(solution.figures[column], most) = std::pair(choice, own);
            }
        }
        // A column that fits far worse than another does so by chance, and must not keep the others' rows from voting.
        const std::size_t fewest = std::max(rows.size() / 5, std::ranges::max(votes) / 2);
        solution.explained = 0;
        for (std::size_t column = 0; column < votes.size(); ++column) {
            solution.figures[column] = votes[column] > fewest ? solution.figures[column] : std::nullopt;
            solution.explained += solution.figures[column] ? 1 : 0;
        }
    }

    void voteOnWaits(Offers& offers, WindowSolution& solution, std::span<const std::size_t> rows) {
        std::vector<Stretches> waits(rows.size(), solution.explained == 0 ? Stretches() : Stretches{Stretch{}});
        for (std::size_t i = 0; i < rows.size(); ++i) {
            progress_.tick("Fitting", i + 1, rows.size());
            for (std::size_t column = 0; column < solution.figures.size() && !waits[i].empty(); ++column) {
                if (const std::optional<FigureChoice>& choice = solution.figures[column])
                    waits[i] = common(waits[i], waitsOf(offers, solution, rows[i], column, *choice));
            }
        }
        const Vote vote = voteOn(waits, openWaits(facts_.known));
        solution.waits = vote.stretch;
        solution.agreeing = vote.rows;
        solution.weight = solution.bits = 0;
        solution.failing.clear();
        for (std::size_t i = 0; i < rows.size(); ++i) {
            if (common(waits[i], {vote.stretch}).empty()) {
                solution.failing.push_back(rows[i]);
                continue;
            }
            const double bits = rows_.bitsOf(rows[i], solution.figures);
            solution.weight += weightOfRow(bits);
            solution.bits += bits;
        }
    }

    void voteOnTimes(Offers& offers, WindowSolution& solution, std::span<const std::size_t> rows, std::int64_t wait) {
        std::vector<std::vector<Stretches>> times(rows_.tables.size());
        for (const std::size_t row : rows) {
            const FitRows::Item& item = rows_.items[row];
            if (solution.geometry->taken[item.table] != Stretch::limit)
                continue;
            Stretches& own = times[item.table].emplace_back(Stretches{Stretch{}});
            for (std::size_t column = 0; column < solution.figures.size() && !own.empty(); ++column) {
                if (item.cells[column] && solution.figures[column])
                    own = common(own, solver_.timesFor(offers.of(row),
                                                       goalOf(row, column, *solution.figures[column], solution.filter),
                                                       wait));
            }
        }
        for (std::size_t table = 0; table < times.size(); ++table) {
            if (!times[table].empty())
                solution.taken[table] = voteOn(times[table]).stretch.to - 1;
        }
    }

    /// An export without a time was cut off twice, and then each cut-off is solved for under the other.
    void solveCutoffs(Offers& offers, WindowSolution& solution, std::span<const std::size_t> rows) {
        solution.taken = solution.geometry->taken;
        voteOnWaits(offers, solution, rows);
        if (std::ranges::count(solution.taken, Stretch::limit) == 0 || solution.explained == 0)
            return;
        for (const std::int64_t wait : {solution.waits.to - 1, solution.waits.from, openWaits(facts_.known).to - 1}) {
            if (solution.failing.empty())
                return;
            WindowSolution other = solution;
            voteOnTimes(offers, other, rows, wait);
            voteOnWaits(offers, other, rows);
            if (other.agreeing > solution.agreeing)
                solution = other;
        }
    }

    void solve(Offers& offers, WindowSolution& solution, const std::vector<std::size_t>& sample) {
        solution.taken = solution.geometry->taken;
        chooseFigures(offers, solution, sample);
        solution.cost = facts_.repeatRules[solution.rule].cost() + (solution.filter == 0 ? 0 : 1) +
                        (solution.geometry->clock == 0 ? 0 : 1) + (solution.lateRule.windowSize ? 1 : 0);
        for (const std::optional<FigureChoice>& choice : solution.figures)
            solution.cost += choice ? costOf(*choice, facts_) : 0;
        solveCutoffs(offers, solution, sample);
    }

    /// Solves it on all rows, and keeps it if it is the best so far.
    void confirm(Offers& offers, WindowSolution& solution) {
        solveCutoffs(offers, solution, all_);
        if (!best_.geometry || solution.merit() > best_.merit())
            best_ = solution;
    }

    void explore(const Geometry& geometry, LateRule lateRule, bool derived) {
        std::deque<Offers> offers;
        for (std::size_t rule = 0; rule < facts_.repeatRules.size(); ++rule)
            offers.emplace_back(*this, geometry, rule, facts_.clocks[geometry.clock], lateRule.windowSize);
        candidates_.emplace(facts_, rows_, probes_, totalsIn(offers.front(), geometry, 0));
        if (derived)
            candidates_->addDerived(totalsIn(offers.front(), geometry, 0));
        tryRulesAndFilters(offers, geometry, lateRule);
        const auto leads = [&] {
            return best_.geometry == &geometry && best_.lateRule.windowSize == lateRule.windowSize && !isSolved();
        };
        if (leads() && mayDerive() && best_.explained > 0 &&
            (best_.explained < withValues_ || !isConvincing() || best_.filter > 0)) {
            for (const std::size_t filter : std::set<std::size_t>{0, best_.filter})
                candidates_->addDerived(totalsIn(offers[best_.rule], geometry, filter));
            tryRulesAndFilters(offers, geometry, lateRule);
        }
        if (leads() && best_.filter > 0)
            tryFilterFirst();
    }

    void tryRulesAndFilters(std::deque<Offers>& offers, const Geometry& geometry, LateRule lateRule) {
        std::vector<WindowSolution> passed;
        for (std::size_t rule = 0; rule < offers.size(); ++rule) {
            for (std::size_t filter = 0; filter < facts_.pipelineFilters() && solver_.work < 2 * searchBudget;
                 ++filter) {
                progress_.report("Fitting", static_cast<std::size_t>(&geometry - geometries_.data()),
                                 geometries_.size());
                const WindowSolution guess{.geometry = &geometry,
                                           .rule = rule,
                                           .filter = filter,
                                           .lateRule = lateRule,
                                           .taken = geometry.taken};
                if ((!best_.geometry && passed.empty()) || passesOnSomeColumn(offers[rule], guess))
                    passed.push_back(guess);
            }
        }
        narrow(offers, passed);
    }

    /// With a filter, only the column that tells most is tried.
    bool passesOnSomeColumn(Offers& offers, const WindowSolution& guess) {
        if (guess.filter > 0 && std::ranges::count(rows_.allKeys, facts_.filters[guess.filter].column) > 0)
            return false;
        for (std::size_t column = 0; column < rows_.columns.size(); ++column) {
            if ((column == anchor_ || guess.filter == 0 || isLeading(*guess.geometry)) &&
                std::ranges::any_of(candidates_->of(column), [&](const FigureChoice& choice) {
                    return passesProbes(offers, guess, column, choice);
                }))
                return true;
        }
        return false;
    }

    bool isLeading(const Geometry& geometry) const { return &geometry - geometries_.data() < 4; }

    /// The rows that the sample's winner fails on join the sample, so that a setting which few rows show is found too.
    void narrow(std::deque<Offers>& offers, std::vector<WindowSolution>& passed) {
        constexpr std::size_t maxKept = 40;
        std::vector<std::size_t> sample = spread(all_, sampledRows);
        for (int round = 0; round < 4 && !passed.empty(); ++round) {
            for (WindowSolution& solution : passed) {
                progress_.report("Fitting", 0, 0);
                if (solver_.work < 3 * searchBudget || &solution == passed.data())
                    solve(offers[solution.rule], solution, sample);
            }
            std::erase_if(passed, [](const WindowSolution& solution) { return solution.figures.empty(); });
            std::ranges::stable_sort(passed, std::greater(), &WindowSolution::merit);
            passed.resize(std::min(passed.size(), maxKept));
            WindowSolution winner = passed.front();
            if (best_.geometry && winner.agreeing * 4 < sample.size())
                return;
            confirm(offers[winner.rule], winner);
            std::erase_if(winner.failing, [&sample](std::size_t row) { return std::ranges::count(sample, row) > 0; });
            if (winner.failing.empty())
                return;
            std::ranges::copy(spread(winner.failing, sampledRows / 2), std::back_inserter(sample));
        }
    }

    /// A filter before the watermark is tried only on the best so far.
    void tryFilterFirst() {
        WindowSolution solution = best_;
        solution.lateRule.filtersFirst = true;
        Clock clock = facts_.clocks[solution.geometry->clock];
        clock.findWatermarks(facts_.log, facts_.known.pipeline, facts_.filters[solution.filter]);
        Offers offers(*this, *solution.geometry, solution.rule, clock, solution.lateRule.windowSize);
        confirm(offers, solution);
    }

    const LogFacts& facts_;
    const FitRows& rows_;
    const Progress& progress_;
    CutoffSolver solver_;
    std::vector<std::size_t> all_;
    /// The column whose values are least likely to fit by chance, and the rows that it is tried on.
    std::size_t anchor_ = 0;
    std::vector<std::size_t> probes_;
    std::map<std::pair<std::size_t, std::vector<std::string>>, EventIndex> indexes_;
    std::vector<Geometry> geometries_;
    /// How many columns have a value that is not zero.
    std::size_t withValues_ = 0;
    /// For the geometry that is being explored.
    std::optional<FigureCandidates> candidates_;
    WindowSolution best_;
};

} // namespace

std::vector<Proposal> proposeWindows(const LogFacts& facts, const FitRows& rows, bool& cutShort,
                                     const Progress& progress) {
    return WindowSearch(facts, rows, progress).run(cutShort);
}

Proposal proposePlainest(const LogFacts& facts, const FitRows& rows) {
    const Progress quick;
    return WindowSearch(facts, rows, quick).plainest();
}

} // namespace tideline
