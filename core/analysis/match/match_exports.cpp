#include "core/analysis/match/match_exports.h"

#include "core/analysis/consumer/total.h"
#include "core/analysis/match/chance.h"
#include "core/analysis/match/row_histories.h"
#include "core/base/text.h"

#include <set>

namespace tideline {

namespace {

using namespace std::chrono_literals;

/// A larger export is only read in the likeliest way.
constexpr std::size_t rowsWorthRereading = 100'000;
constexpr std::size_t columnsWorthRereading = 100;

Decimal sizeOf(const MatchedValue& value) {
    return value.published.value_or(value.replayed.value_or(Decimal{}));
}

/// Whether each row that is lacking is at most as large as those listed, and that is no accident.
bool areLargest(std::span<const MatchedRow* const> rows, std::size_t figure, double& bits, bool& descend) {
    std::optional<Decimal> least;
    std::size_t lacking = 0;
    for (const MatchedRow* row : rows) {
        const Decimal size = sizeOf(row->values[figure]);
        if (row->isLacking() && (!least || size > *least))
            return false;
        descend = descend && (row->isLacking() || size <= least.value_or(size));
        least = row->isLacking() ? least : std::min(size, least.value_or(size));
        lacking += row->isLacking() ? 1 : 0;
    }
    bits += bitsToSetAside(lacking, rows.size());
    return true;
}

/// Overall, or in each period. The rows that are lacking come last.
bool holdsOnlyLargest(const ExportMatch& match) {
    std::map<Span, std::vector<const MatchedRow*>> byPeriod;
    std::set<Span> cut;
    for (const MatchedRow& row : match.rows) {
        byPeriod[allTime].push_back(&row);
        byPeriod[row.period].push_back(&row);
        if (row.isLacking())
            cut.insert(row.period);
    }
    constexpr std::size_t fewestToBeSorted = 4;
    for (std::size_t figure = 0; figure < match.figures.size(); ++figure) {
        for (const std::set<Span>& groups : {std::set{allTime}, cut}) {
            double bits = 0;
            bool descend =
                groups.contains(allTime) && !match.rows[std::min(fewestToBeSorted, match.rows.size()) - 1].isLacking();
            // The keys of one small period are small together, so a period that vanished proves nothing.
            if (match.figures[figure].isGiven &&
                std::ranges::all_of(groups,
                                    [&](Span period) { return areLargest(byPeriod[period], figure, bits, descend); }) &&
                (descend || (cut.size() > 1 && bits >= bitsBeyondChance)))
                return true;
        }
    }
    return false;
}

/// An export may show more places of a ratio than the replay has, and an answer must not fill them with zeros.
void limitPlacesOfRatios(ExportMatch& match) {
    for (std::size_t i = 0; i < match.figures.size(); ++i) {
        const auto row = std::ranges::find_if(
            match.rows, [&](const MatchedRow& each) { return match.figures[i].isRatio && each.values[i].replayed; });
        if (row != match.rows.end())
            match.figures[i].places = std::min(match.figures[i].places, row->values[i].replayed->scale);
    }
}

class ExportMatcher {
public:
    /// `between` limits the moment of an export that has no time.
    ExportMatcher(const Replay& replay, std::span<const KeyValues> keys, Stretch between, const Progress& progress,
                  std::size_t lastReading = SIZE_MAX)
        : replay_(replay), keys_(keys), between_(between), progress_(progress), lastReading_(lastReading) {}

    /// Another reading than the likeliest must do better than chance would.
    ExportMatch best(const PublishedTable& table) {
        if (replay_.log->size() == 0)
            table.refuse("the log has no events to compare it with");
        std::vector<std::string> figures{std::string(windowsFigure)};
        std::ranges::transform(replay_.pipeline.figures, std::back_inserter(figures), &FigureSpec::name);
        const ColumnParts parts = partsOf(table, keys_, figures);
        tryGrids(table, parts);
        if (const auto summed = isSettled(table) ? std::nullopt : withRowsAddedUp(table, parts))
            tryGrids(*summed, partsOf(*summed, keys_, figures));
        return std::move(best_.value());
    }

private:
    bool isSettled(const PublishedTable& table) const {
        return best_ && (best_->differing() == 0 || readings_ > lastReading_ || table.size() > rowsWorthRereading ||
                         table.columns.size() > columnsWorthRereading);
    }

    std::vector<Grid> gridsFor(const PublishedTable& table) const {
        const WindowSpec& window = replay_.pipeline.window;
        if (const std::optional<Grid> sessions = window.isSession() ? gridOfSessions(table) : std::nullopt)
            return {*sessions};
        if (!window.isSession() && !table.starts.empty() && !table.ends.empty())
            return {Grid{}};
        std::vector<Grid> grids = gridsOf(table);
        // Few rows, or rows far apart, can be windows that are shorter than their distance.
        const Grid own = window.kind == WindowKind::Calendar ? Grid{window.unit} : Grid{.length = window.size};
        if (!window.isSession() && std::ranges::count(grids, own) == 0)
            grids.push_back(own);
        // One row has no distance at all, and is most likely one window.
        if (table.size() == 1 && !window.isSession() && window.kind == WindowKind::Calendar)
            std::ranges::stable_partition(grids, [own](Grid grid) { return grid == own; });
        return grids;
    }

    void tryGrids(const PublishedTable& table, const ColumnParts& parts) {
        for (const Grid grid : gridsFor(table)) {
            if (isSettled(table))
                return;
            ExportMatch match = on(table, parts, grid);
            match.reading = readings_++;
            match.freedomBits += match.reading == 0 ? 0 : bitsToPick(match.reading, mostReadings);
            double bits = -match.freedomBits;
            for (const MatchedRow& row : match.rows)
                bits += match.bitsOf(row);
            const bool givesMore = best_ && match.differing() * 2 <= best_->differing();
            if (!best_ || match.differing() == 0 || (givesMore && bits > bestBits_ + bitsBeyondChance))
                std::tie(best_, bestBits_) = std::pair(std::move(match), bits);
        }
    }

    ExportMatch on(const PublishedTable& table, const ColumnParts& parts, Grid grid) const {
        ExportRows rows(replay_, table, parts, keys_, grid, progress_);
        const RowHistories histories(
            replay_, rows, table.isRunOutput ? std::nullopt : std::optional(replay_.pipeline.consumer), progress_);
        ExportMatch match{.file = table.file, .name = table.name, .covered = rows.covered, .notes = table.notes};
        match.notes.insert(match.notes.end(), parts.notes.begin(), parts.notes.end());
        if (grid.irregular && replay_.pipeline.window.isSession())
            match.startBits = bitsOf({replay_.pipeline.window.size / grid.length}, 0);
        if (grid.stampedAtEnd)
            match.notes.emplace_back("Each row's time is the end of its period.");
        const Stretch allowed = allowedTimes(table);
        std::vector<ColumnPair> pairs = histories.pair(table, parts, allowed);
        for (ColumnPair& pair : pairs)
            addFigure(match, pair, histories);
        const Vote vote = histories.bestTimes(pairs, allowed);
        const Stretch best = vote.stretch;
        // A fifth of small counts can agree by chance.
        match.isPlaced =
            !table.file.taken.empty() || vote.rows * 5 > std::min(parts.rows.size(), rows.publications.size());
        setMoment(match, table, match.isPlaced ? best : histories.nearestTimes(pairs, allowed));
        if (!match.isPlaced)
            match.fittingTimes = {std::min(match.at, rows.lastStart), allTime.end};
        if (match.fittingTimes)
            match.freedomBits += bitsToPickAny(best.to == Stretch::limit ? 0 : 1, histories.states(pairs));

        const Span times = eventTimesOf(*replay_.log);
        const Span arrivals = replay_.log->arrivalSpan();
        for (std::size_t i = 0; i < rows.rows.size(); ++i) {
            MatchedRow& row = rows.rows[i];
            row.otherEnd = rows.otherEndOf(i, match.position);
            row.isBeyondLog =
                row.period.start < times.start || (row.period.end > arrivals.end && match.at >= arrivals.end);
            row.values.reserve(pairs.size());
            for (const ColumnPair& pair : pairs)
                row.values.emplace_back(histories.valueOf(pair, i, match.position)).agrees &= !row.otherEnd;
        }
        match.rows = std::move(rows.rows);
        limitPlacesOfRatios(match);
        std::erase_if(match.rows, [](const MatchedRow& row) { return row.isLacking() && row.agrees(); });
        match.isOwnOutput = table.isRunOutput && !rows.leavesWindowsOut && match.differing() == 0;
        match.onlyLargest = match.rows.back().isLacking() && holdsOnlyLargest(match);
        if (match.onlyLargest)
            match.notes.push_back(
                "It holds only its largest rows; the replay has " +
                counted(std::erase_if(match.rows, std::mem_fn(&MatchedRow::isLacking)), "smaller one") + ".");
        return match;
    }

    void addFigure(ExportMatch& match, ColumnPair& pair, const RowHistories& histories) const {
        MatchedFigure& figure = match.figures.emplace_back(
            MatchedFigure{pair.column->name, {}, pair.column->places, pair.column->currency});
        if (pair.number) {
            figure.column = figure.column == unnamedMeasure ? histories.numbers[*pair.number].first : figure.column;
            figure.selection = histories.numbers[*pair.number].second;
            figure.isRatio = isRatio(replay_.figures, figure.selection);
            figure.minorPlaces = std::max(pair.exponent, 0);
            match.freedomBits += pair.isNamed ? 0 : bitsToPickAny(0, histories.numbers.size());
        }
        // An answer quotes the export's own unit, so a figure in another does not give it.
        if (figure.minorPlaces > 0)
            pair = {pair.column};
        figure.places -= pair.exponent;
        figure.isGiven = pair.number.has_value();
    }

    /// After the log's end, production may or may not have closed the last windows.
    Stretch allowedTimes(const PublishedTable& table) const {
        const Span arrivals = replay_.log->arrivalSpan();
        const std::int64_t end = microsOf(replay_.timeOf(replay_.end()));
        const std::optional<Instant> taken = table.takenIn(replay_.pipeline.reportZone, arrivals.end);
        if (!taken) {
            const std::int64_t from = std::clamp(between_.from, microsOf(arrivals.start), end);
            return {from, between_.to > end ? Stretch::limit : std::max(between_.to, from + 1)};
        }
        if (*taken < arrivals.start)
            table.refuse("it was taken before the log's first event arrived, at " + isoTime(arrivals.start));
        return microsOf(*taken) > end ? Stretch{end, end + 2} : Stretch{microsOf(*taken), microsOf(*taken) + 1};
    }

    void setMoment(ExportMatch& match, const PublishedTable& table, Stretch best) const {
        const Instant last = replay_.timeOf(replay_.end());
        const bool flushed = best.from > microsOf(last);
        const Instant found =
            flushed
                ? last
                : Instant(roundValueIn({best.from, std::min({best.to, best.from + 120'000'000, microsOf(last) + 1})}));
        match.position = flushed ? replay_.end() : replay_.watermarks().at(found, *replay_.log);
        const std::optional<Instant> taken = table.takenIn(replay_.pipeline.reportZone, last);
        match.at = taken.value_or(found);
        if (!taken)
            match.fittingTimes = {std::min(Instant(Duration(best.from)), last),
                                  best.to > microsOf(last) ? allTime.end : Instant(Duration(best.to))};
    }

    static constexpr std::size_t mostReadings = 14;

    const Replay& replay_;
    std::span<const KeyValues> keys_;
    Stretch between_;
    const Progress& progress_;
    std::size_t lastReading_;
    std::optional<ExportMatch> best_;
    double bestBits_ = 0;
    std::size_t readings_ = 0;
};

/// Moves each export without a time so that it comes after those given before it, or else before those given after.
std::vector<ExportMatch> inGivenOrder(std::vector<ExportMatch> exports, bool forwards, const Replay& replay,
                                      std::span<const KeyValues> keys, const std::vector<PublishedTable>& tables,
                                      const Progress& progress) {
    for (std::size_t step = 0; step < exports.size(); ++step) {
        const std::size_t i = forwards ? step : exports.size() - 1 - step;
        Stretch between;
        for (std::size_t other = 0; other < exports.size(); ++other) {
            const std::int64_t at = microsOf(exports[other].at);
            const bool isFixed = !exports[other].fittingTimes || (other < i) == forwards;
            between.from = isFixed && other < i ? std::max(between.from, at) : between.from;
            between.to = isFixed && other > i ? std::min(between.to, at + 1) : between.to;
        }
        if (exports[i].fittingTimes && !between.contains(microsOf(exports[i].at)))
            exports[i] = ExportMatcher(replay, keys, between, progress).best(tables[i]);
    }
    return exports;
}

Match matchWithKeys(const Replay& replay, std::span<const KeyValues> keys, const std::vector<PublishedTable>& tables,
                    double searchBits, const Progress& progress, const Match* readAs = nullptr) {
    Match match{.searchBits = searchBits, .eventTimes = eventTimesOf(*replay.log), .keys = replay.log->keys.distinct()};
    for (std::size_t i = 0; i < tables.size(); ++i)
        match.exports.push_back(
            ExportMatcher(replay, keys, {}, progress, readAs ? readAs->exports[i].reading : SIZE_MAX).best(tables[i]));
    const bool hasTimes =
        std::ranges::none_of(match.exports, [](const ExportMatch& each) { return each.fittingTimes.has_value(); });
    if (!hasTimes && !std::ranges::is_sorted(match.exports, {}, &ExportMatch::at)) {
        const std::size_t inAnyOrder = match.differing();
        Match backwards = match;
        backwards.exports = inGivenOrder(std::move(backwards.exports), false, replay, keys, tables, progress);
        match.exports = inGivenOrder(std::move(match.exports), true, replay, keys, tables, progress);
        if (backwards.differing() < match.differing())
            match = std::move(backwards);
        match.fitsInOtherOrder = inAnyOrder == 0 && match.differing() > 0;
    }
    match.weigh();
    return match;
}

} // namespace

Match matchExports(const Replay& replay, const std::vector<PublishedTable>& tables, double searchBits,
                   const Progress& progress, const Match* readAs) {
    return matchWithKeys(replay, keyValuesOf(*replay.log), tables, searchBits, progress, readAs);
}

std::shared_ptr<const Match> matchScenario(const Scenario& scenario, const Replay& replay, const Progress& progress) {
    if (scenario.published.empty())
        return nullptr;
    const std::vector<KeyValues> keys = keyValuesOf(*replay.log);
    const std::vector<PublishedTable> tables = readPublished(
        scenario.published, exportContextOf(scenario.complaint, replay.log->arrivalSpan(), keys), progress);
    Match match = matchWithKeys(replay, keys, tables, scenario.complaint.searchBits, progress);
    if (match.differing() == 0)
        match.otherStories = otherStoriesOf(replay, scenario.complaint, progress);
    return std::make_shared<const Match>(std::move(match));
}

FigureSpec inMajorUnits(FigureSpec figure, int places, const EventLog& log) {
    const bool isArithmetic = figure.column.find_first_of("+-*/(\"`") != std::string::npos &&
                              std::ranges::count(log.report.columns, lowered(figure.column), lowered) == 0;
    if (places > 0)
        figure.column = (isArithmetic ? "(" + figure.column + ")" : quotedName(figure.column)) + " * " +
                        toString(Decimal{1, places});
    return figure;
}

std::optional<PipelineSettings> inExportsUnits(const Replay& replay, const Match& match) {
    PipelineSettings pipeline = replay.pipeline;
    std::map<std::size_t, int> places;
    for (const ExportMatch& each : match.exports) {
        for (const MatchedFigure& figure : each.figures) {
            if (figure.minorPlaces > 0)
                places[figure.selection.figure.value()] = figure.minorPlaces;
        }
    }
    for (const auto& [figure, count] : places)
        pipeline.figures[figure] = inMajorUnits(pipeline.figures[figure], count, *replay.log);
    return places.empty() ? std::nullopt : std::optional(pipeline);
}

} // namespace tideline
