#include "core/analysis/match/window_solution.h"

#include "core/analysis/match/figure_candidates.h"
#include "core/base/text.h"
#include "core/settings/setting_table.h"

#include <algorithm>

namespace tideline {

namespace {

using namespace std::chrono_literals;

/// The ways in which a row can add up shorter windows, and the one in which it does not.
constexpr std::size_t lateRules = 6;

double bitsUsedBy(const WindowSolution& solution, const LogFacts& facts, const FitRows& rows) {
    const Geometry& geometry = *solution.geometry;
    const Clock& clock = facts.clocks[geometry.clock];
    const auto zone = std::ranges::find(facts.zones, geometry.zone.name(), &Zone::name) - facts.zones.begin();
    // Each event that came out of order is a place where windows could have been cut off.
    std::size_t cutOffs = 1;
    for (Row row; row.index < facts.log.size(); ++row.index)
        cutOffs += clock.times[row] < clock.watermarks[row] ? 1 : 0;
    const bool waitIsKnown = openWaits(facts.known).to != Stretch::limit;
    const bool waitIsPlain = solution.waits.to == Stretch::limit || solution.waits.from == 0;
    double bits =
        bitsToPick(rows.tables.front().zoned ? 0 : static_cast<std::size_t>(zone), facts.zones.size()) +
        bitsToPick(geometry.grid, rows.grids.front().size()) + bitsToPick(geometry.clock, facts.clocks.size()) +
        bitsToPick(solution.rule, facts.repeatRules.size()) + bitsToPickAny(solution.filter, facts.pipelineFilters()) +
        bitsToPickAny(solution.lateRule.windowSize ? 1 : 0, lateRules) +
        (waitIsKnown ? 0 : 1 + bitsToPickAny(waitIsPlain ? 0 : 1, cutOffs));
    for (const std::optional<FigureChoice>& choice : solution.figures)
        bits += choice ? bitsToChoose(*choice, facts) : 0;
    return bits;
}

/// A ratio names the figures that it divides.
std::vector<FigureSpec> figuresOf(const WindowSolution& solution, const LogFacts& facts, const FitRows& rows) {
    std::vector<FigureSpec> figures =
        facts.known.has("figure") ? facts.known.pipeline.figures : std::vector<FigureSpec>();
    for (std::size_t column = 0; column < solution.figures.size(); ++column) {
        const std::optional<FigureChoice>& choice = solution.figures[column];
        if (choice && facts.known.has("figure"))
            figures[choice->term.figure] = specOf(*choice, facts);
        else if (choice)
            figures.emplace_back(specOf(*choice, facts)).name =
                rows.figureName(column, choice->over ? FigureSpec{"ratio"} : facts.specs[choice->term.figure]);
    }
    for (FigureSpec& ratio : figures) {
        for (FigureSpec& side : facts.known.has("figure") ? std::span<FigureSpec>() : ratio.sides) {
            const auto same = std::ranges::find_if(figures, [&side](FigureSpec figure) {
                figure.name = side.name;
                return toString(figure) == toString(side);
            });
            side = same == figures.end() ? side : FigureSpec{same->name};
        }
    }
    return figures.empty() ? PipelineSettings().figures : figures;
}

Proposal settingsOf(const WindowSolution& solution, const LogFacts& facts, const FitRows& rows) {
    const Geometry& geometry = *solution.geometry;
    auto [source, pipeline] = facts.settingsWith(facts.clocks[geometry.clock], geometry.zone,
                                                 facts.repeatRules[solution.rule], facts.filters[solution.filter]);
    source.keys = rows.allKeys;
    if (solution.lateRule.filtersFirst)
        std::swap(pipeline.where, pipeline.select);
    if (solution.lateRule.windowSize == 1us)
        findSetting<PipelineSettings>("late-when")->set(pipeline, {"behind-watermark"});
    if (!facts.known.has("window"))
        setWindows(pipeline, geometry.periods);
    if (const auto size = solution.lateRule.windowSize; size > 1us && !facts.known.has("window"))
        setWindows(pipeline, std::array{Span{Instant{}, Instant(*size)}});
    pipeline.figures = figuresOf(solution, facts, rows);
    return {source, pipeline, solution.cost, solution.waits, {}, bitsUsedBy(solution, facts, rows)};
}

/// How far the watermark was past the end of the last window that an export shows. Negative if it was still open.
Duration longestDelay(const WindowSolution& solution, const LogFacts& facts, const FitRows& rows) {
    const Clock& clock = facts.clocks[solution.geometry->clock];
    const std::vector<Instant>& arrivals = facts.log.arrivalTime.values;
    Duration longest = endless;
    for (std::size_t row = 0; row < rows.items.size(); ++row) {
        const Instant taken{Duration(solution.taken[rows.items[row].table])};
        const auto arrived = static_cast<std::uint32_t>(std::ranges::upper_bound(arrivals, taken) - arrivals.begin());
        if (arrived > 0 && !rows.items[row].isZero)
            longest = std::min(longest, clock.watermarks[Row{arrived}] - solution.geometry->periods[row].end);
    }
    return longest;
}

} // namespace

std::vector<Proposal> proposalsOf(const WindowSolution& solution, const LogFacts& facts, const FitRows& rows) {
    const Known& known = facts.known;
    const bool open = solution.waits.to == Stretch::limit;
    const Duration wait =
        open && known.pipeline.engine != Engine::Spark && !known.has("grace") ? endless : roundValueIn(solution.waits);
    const Duration delay = longestDelay(solution, facts, rows);
    const Proposal plain = settingsOf(solution, facts, rows);
    std::vector<Proposal> list(2, plain);
    setWait(list[0].pipeline, known, wait, 0s);
    setWait(list[1].pipeline, known, wait, floorTo(Instant(delay), 1min).time_since_epoch());
    if (!known.has("emit"))
        list.insert(delay < 0s ? list.begin() : list.end(), Proposal(list.front()))->pipeline.emitMode =
            EmitMode::Running;
    // A period that adds up shorter windows shows only those that have published.
    const bool lastRowsFail =
        std::ranges::any_of(solution.failing, [&rows](std::size_t row) { return rows.items[row].isLast; });
    const Duration size = solution.lateRule.windowSize > 1us ? *solution.lateRule.windowSize : 1h;
    for (std::size_t i = 0; i < usualDelays.size() && lastRowsFail && !known.has("window") &&
                            size < solution.geometry->periods.front().length();
         ++i) {
        Proposal& rolledUp = list.emplace_back(plain);
        setWindows(rolledUp.pipeline, std::array{Span{Instant{}, Instant(size)}});
        setWait(rolledUp.pipeline, known, wait, usualDelays.at(i));
    }
    for (std::size_t rank = 0; rank < list.size(); ++rank)
        list[rank].searchBits += bitsToPick(rank, list.size());
    return list;
}

} // namespace tideline
