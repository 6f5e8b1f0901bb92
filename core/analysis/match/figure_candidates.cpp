#include "core/analysis/match/figure_candidates.h"

#include "core/analysis/match/match_exports.h"

#include <cmath>

namespace tideline {

namespace {

/// A column keeps so many of the derived figures.
constexpr std::size_t derivedKept = 10;
/// Late events, retries and a filter that is not known yet may put a row this far off, as a mean logarithm.
constexpr double farthestFollower = 0.35;
/// Keeps a logarithm finite, and lets two zeros be near each other.
constexpr double nearlyZero = 1e-3;

bool countsEvents(const FigureSpec& spec) {
    return spec.column.empty();
}

FigureSpec specOfTerm(FigureTerm term, int exponent, const LogFacts& facts) {
    FigureSpec spec = inMajorUnits(facts.specs[term.figure], exponent, facts.log);
    if (term.filter > 0)
        spec.where = parseCondition(facts.filters[term.filter].text());
    return spec;
}

void addRatios(std::vector<FigureChoice>& choices, FigureTerm term, int exponent,
               const std::vector<FigureTerm>& denominators, bool onlyPercentages) {
    for (const FigureTerm over : denominators) {
        if (!onlyPercentages)
            choices.push_back({term, over, exponent});
        if (exponent == 0)
            choices.push_back({term, over, -2});
    }
}

} // namespace

FigureCandidates::FigureCandidates(const LogFacts& facts, const FitRows& rows, std::span<const std::size_t> probes,
                                   const Total& total)
    : facts_(facts), rows_(rows), probes_(probes), choices_(rows.columns.size()), nearest_(rows.columns.size()) {
    std::vector<double> distances(rows.columns.size(), HUGE_VAL);
    const std::span<const std::size_t> some = probes.first(std::min<std::size_t>(probes.size(), 3));
    for (std::size_t figure = 0; figure < facts.figures.size(); ++figure) {
        // A ratio that is known follows from its sides, and windows are not events.
        if (!facts.specs[figure].sides.empty() || facts.specs[figure].traits().totalling == Totalling::ByWindow)
            continue;
        double whole = 1e-9;
        for (const std::size_t row : some)
            whole += std::abs(total({figure}, row));
        for (std::size_t column = 0; column < rows.columns.size(); ++column) {
            double shown = 1e-9;
            for (const std::size_t row : some)
                shown += std::abs(shownIn(row, column));
            for (const int exponent : exponentsOf(figure)) {
                const FigureChoice choice{{figure}, std::nullopt, exponent};
                const double ratio = shown * std::pow(10.0, exponent) / whole;
                if (!couldBe(rows.columns[column], choice, ratio))
                    continue;
                choices_[column].push_back(choice);
                // The rarer kinds must be clearly nearer.
                if (const double distance = std::abs(std::log(ratio)) +
                                            (facts.specs[figure].traits().valuesAddUp() ? 0 : 0.5) +
                                            (exponent == 0 ? 0 : 0.2);
                    distance < distances[column])
                    std::tie(distances[column], nearest_[column]) = std::pair(distance, choice);
            }
        }
    }
}

double FigureCandidates::shownIn(std::size_t row, std::size_t column) const {
    const FitRows::Item& item = rows_.items[row];
    return item.cells[column] ? toDouble(item.cells[column]->numbers[item.index].value_or(Decimal{})) : 0;
}

/// Whole numbers may be cents, thousandths or micros.
std::vector<int> FigureCandidates::exponentsOf(std::size_t figure) const {
    return facts_.specs[figure].readsNumbers() && facts_.figures[figure].scale() == 0 ? std::vector{0, 2, 3, 6}
                                                                                      : std::vector{0};
}

bool FigureCandidates::couldBe(const FitRows::Column& column, FigureChoice choice, double ratio) const {
    const FigureSpec& spec = facts_.specs[choice.term.figure];
    const bool isNear = ratio > 0.4 && ratio < 2.5;
    if (facts_.known.has("figure"))
        return (column.role.empty() || column.role == spec.name) && (choice.exponent == 0 || isNear);
    if (spec.traits().sumsAmounts() && column.hasFractions)
        return choice.exponent == 0 ? facts_.figures[choice.term.figure].scale() > 0 : ratio > 0.1 && ratio < 2.5;
    if (spec.traits().sumsAmounts() && choice.exponent == 0)
        return ratio > 0.005 && ratio < 4;
    if (spec.readsNumbers())
        return isNear;
    return !column.hasFractions && ratio < (countsEvents(spec) ? 4 : 1.3);
}

/// Something of the whole, as orders for each visitor; of the same events, as revenue for each order; or of the events
/// with another value in the same column, as purchases for each view.
std::vector<FigureTerm> FigureCandidates::denominatorsOf(FigureTerm term) const {
    std::vector<FigureTerm> terms;
    for (std::size_t figure = 0; figure < facts_.specs.size(); ++figure) {
        const FigureSpec& spec = facts_.specs[figure];
        for (std::size_t filter = 0;
             filter < facts_.filters.size() && (!spec.readsNumbers() || spec.traits().sumsAmounts()); ++filter) {
            const bool isOtherValue = facts_.filters[filter].keeps &&
                                      facts_.filters[filter].column == facts_.filters[term.filter].column &&
                                      figure == term.figure;
            const bool isOfSum = term.filter == 0 && countsEvents(spec) && facts_.specs[term.figure].readsNumbers();
            if (FigureTerm{figure, filter} != term && (filter == 0 || filter == term.filter || isOtherValue || isOfSum))
                terms.push_back({figure, filter});
        }
    }
    return terms;
}

std::vector<FigureChoice> FigureCandidates::derivedChoices(const FitRows::Column& column) const {
    std::vector<FigureChoice> choices;
    for (std::size_t filter = 0; filter < facts_.filters.size(); ++filter) {
        for (std::size_t figure = 0; figure < facts_.specs.size(); ++figure) {
            const FigureSpec& spec = facts_.specs[figure];
            const bool isOfKey = std::ranges::count(rows_.allKeys, facts_.filters[filter].column) > 0;
            for (const int exponent : isOfKey ? std::vector<int>() : exponentsOf(figure)) {
                if (filter > 0 && !column.isPercent && (spec.readsNumbers() || !column.hasFractions))
                    choices.push_back({{figure, filter}, std::nullopt, exponent});
                if (column.hasFractions && (!spec.readsNumbers() || spec.traits().sumsAmounts()))
                    addRatios(choices, {figure, filter}, exponent, denominatorsOf({figure, filter}), column.isPercent);
            }
        }
    }
    return choices;
}

void FigureCandidates::addDerived(const Total& total) {
    std::vector<std::vector<double>> totals(facts_.specs.size() * facts_.filters.size());
    const auto totalsOf = [&](FigureTerm term) -> const std::vector<double>& {
        std::vector<double>& own = totals[term.figure * facts_.filters.size() + term.filter];
        for (std::size_t i = own.size(); i < probes_.size(); ++i)
            own.push_back(std::abs(total(term, probes_[i])));
        return own;
    };
    for (std::size_t column = 0; column < rows_.columns.size(); ++column) {
        const double farthest = farthestFollower * static_cast<double>(probes_.size());
        std::vector<std::pair<double, FigureChoice>> followers;
        for (const FigureChoice& choice : derivedChoices(rows_.columns[column])) {
            const double unit = std::pow(10.0, -choice.exponent);
            double distance = 0;
            for (std::size_t i = 0; i < probes_.size() && distance < farthest; ++i) {
                const double value = unit * totalsOf(choice.term)[i] /
                                     (choice.over ? std::max(totalsOf(*choice.over)[i], nearlyZero) : 1);
                distance += std::min(1.0, std::abs(std::log((std::abs(shownIn(probes_[i], column)) + nearlyZero) /
                                                            (value + nearlyZero))));
            }
            if (distance < farthest && std::ranges::count(choices_[column], choice) == 0)
                followers.emplace_back(distance + 0.01 * costOf(choice, facts_), choice);
        }
        std::ranges::stable_sort(followers, {}, [](const auto& follower) { return follower.first; });
        followers.resize(std::min(followers.size(), derivedKept));
        std::ranges::stable_sort(followers, {},
                                 [this](const auto& follower) { return costOf(follower.second, facts_); });
        for (const auto& [distance, choice] : followers)
            choices_[column].push_back(choice);
    }
}

FigureSpec specOf(const FigureChoice& choice, const LogFacts& facts) {
    FigureSpec above = specOfTerm(choice.term, choice.exponent, facts);
    if (!choice.over)
        return above;
    FigureSpec below = specOfTerm(*choice.over, 0, facts);
    above.name = below.name = "";
    return {.kind = FigureKind::Ratio, .sides = {above, below}, .factor = choice.exponent < 0 ? 100 : 1};
}

int costOf(const FigureChoice& choice, const LogFacts& facts) {
    // Counting distinct ids is one more way to treat repeats, and the less usual one.
    const auto costOfTerm = [&facts](FigureTerm term) {
        return (term.filter == 0 ? 0 : 1) +
               2 * static_cast<int>(std::ranges::count(facts.log.idColumns, facts.specs[term.figure].column));
    };
    return costOfTerm(choice.term) + (choice.over ? costOfTerm(*choice.over) : 0);
}

double bitsToChoose(const FigureChoice& choice, const LogFacts& facts) {
    if (facts.known.has("figure"))
        return 0;
    const auto bitsOfTerm = [&facts](FigureTerm term) {
        return bitsToPick(term.figure, facts.specs.size()) + bitsToPickAny(term.filter, facts.filters.size());
    };
    // Whether it is a ratio, and its unit, are told by the column's size and places.
    return bitsOfTerm(choice.term) + (choice.over ? 1 + bitsOfTerm(*choice.over) : 0) + (choice.exponent == 0 ? 0 : 1);
}

} // namespace tideline
