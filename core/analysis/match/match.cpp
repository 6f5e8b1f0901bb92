#include "core/analysis/match/match.h"

#include "core/analysis/match/chance.h"

#include <numeric>
#include <set>

namespace tideline {

namespace {

bool concerns(const MatchedRow& row, const FigureSelection& selection) {
    return row.starts.start < selection.period.end && selection.period.start < row.starts.end &&
           (!row.group || std::ranges::any_of(row.group->keys, [&](KeyId key) { return selection.hasKey(key); }));
}

/// Whether the export has a row for each key and period of the selection that the replay has one for.
bool covers(const ExportMatch& match, const FigureSelection& selection, const Match& all) {
    const Span period{std::max(selection.period.start, all.eventTimes.start),
                      std::min(selection.period.end, all.eventTimes.end)};
    std::set<KeyId> listed;
    std::vector<const MatchedRow*> rows;
    for (const MatchedRow& row : match.rows) {
        if (row.group)
            std::ranges::copy_if(row.group->keys, std::inserter(listed, listed.end()),
                                 [&](KeyId key) { return selection.hasKey(key); });
        if (concerns(row, selection))
            rows.push_back(&row);
    }
    if (rows.empty() ||
        (match.onlyLargest && (rows.size() > 1 || hullOf(rows.front()->starts, period) != rows.front()->starts)))
        return false;
    const std::size_t wanted = selection.group ? selection.group->keys.size() : (selection.key ? 1 : all.keys);
    return hullOf(match.covered, period) == match.covered && (!rows.front()->group || listed.size() == wanted);
}

/// A few rows that differ can be entries by hand. More, or the last ones, suggest that the job itself is another now.
bool endsWithSameDefinition(const Match& match) {
    const ExportMatch& last = match.latest();
    const Span judged{std::max(last.covered.start, match.eventTimes.start),
                      std::min(last.covered.end, match.eventTimes.end)};
    std::size_t rows = 0;
    std::size_t differing = 0;
    for (const MatchedRow& row : last.rows) {
        const bool differs = !row.isBeyondLog && !last.givesRow(row);
        if (differs && row.period.end > judged.end - judged.length() / 4)
            return false;
        rows += row.isBeyondLog ? 0 : 1;
        differing += differs ? 1 : 0;
    }
    return differing * 5 <= rows;
}

} // namespace

bool MatchedRow::liesInside(const FigureSelection& selection) const {
    if (hullOf(selection.period, starts) != selection.period)
        return false;
    if (!selection.key && !selection.group)
        return true;
    if (!group || group->keys.empty())
        return group && selection.group && group->name == selection.group->name;
    return std::ranges::all_of(group->keys, [&selection](KeyId key) { return selection.hasKey(key); });
}

bool ExportMatch::shows(Decimal value, const FigureSelection& selection) const {
    const std::optional<std::size_t> figure = figureFor(selection);
    Decimal sum;
    for (const MatchedRow& row : rows) {
        if (figure && row.liesInside(selection))
            sum = sum + row.values[*figure].published.value_or(Decimal{});
    }
    return figure && roundsTo(sum, value, value.scale);
}

FigureSelection ExportMatch::selectionOf(const MatchedRow& row, std::size_t figure) const {
    FigureSelection selection = figures[figure].selection;
    selection.period = row.starts;
    if (row.group && row.group->keys.size() == 1)
        selection.key = row.group->keys.front();
    else
        selection.group = row.group;
    return selection;
}

std::optional<std::size_t> ExportMatch::figureFor(const FigureSelection& selection) const {
    const auto found = std::ranges::find_if(figures, [&selection](const MatchedFigure& shown) {
        return shown.isGiven && shown.selection.figure == selection.figure &&
               shown.selection.metric == selection.metric && selection.part == RatioPart::Whole;
    });
    return found == figures.end() ? std::nullopt : std::optional<std::size_t>(found - figures.begin());
}

std::size_t ExportMatch::differing() const {
    return rows.size() - static_cast<std::size_t>(std::ranges::count_if(rows, &MatchedRow::agrees));
}

bool ExportMatch::givesRow(const MatchedRow& row) const {
    for (std::size_t i = 0; i < figures.size(); ++i) {
        if (figures[i].isGiven && !row.values[i].agrees)
            return false;
    }
    return true;
}

double ExportMatch::bitsOf(const MatchedRow& row) const {
    // A ratio may follow from the other columns, so it counts only where it says more than they do.
    std::array<double, 2> bits{};
    for (std::size_t i = 0; i < figures.size(); ++i) {
        if (const MatchedValue& value = row.values[i];
            figures[i].isGiven && value.published && figureFor(figures[i].selection) == i)
            bits.at(figures[i].isRatio ? 1 : 0) +=
                tideline::bitsOf(*value.published, std::min(value.places, value.replayed.value_or(Decimal{}).scale));
    }
    const double most = std::max(bits[0], bits[1]);
    return givesRow(row) && most > 0 ? most + startBits : 0;
}

void Match::weigh() {
    // A row that two exports share is one piece of evidence.
    std::set<std::tuple<std::string, Span, double>> seen;
    std::size_t judged = 0;
    std::size_t setAside = 0;
    spareBits = -searchBits;
    for (const ExportMatch& each : exports) {
        spareBits -= each.freedomBits;
        for (const MatchedRow& row : each.rows) {
            const bool differs = !row.isBeyondLog && !each.givesRow(row);
            const double bits = each.bitsOf(row);
            if (!differs && (bits == 0 || !seen.emplace(row.key(), row.period, bits).second))
                continue;
            spareBits += bits;
            ++judged;
            setAside += differs ? 1 : 0;
        }
    }
    spareBits -= bitsToSetAside(setAside, judged);
    const bool oneAgrees = std::ranges::any_of(exports, [](const ExportMatch& each) { return each.differing() == 0; });
    for (ExportMatch& each : exports)
        each.seemsDefinedOtherwise = oneAgrees && isBeyondChance() && each.rows.size() >= 5 &&
                                     each.differing() * 5 >= each.rows.size() * 4 && strayColumns().empty();
}

bool Match::isBeyondChance() const {
    return spareBits >= bitsBeyondChance ||
           (searchBits == 0 && std::ranges::all_of(exports, &ExportMatch::isOwnOutput));
}

Verdict Match::verdict() const {
    if (differing() > 0)
        return Verdict::Differs;
    return isBeyondChance() ? Verdict::Matches : Verdict::TooLittleEvidence;
}

bool Match::confirms(const FigureSelection& selection) const {
    bool isShown = false;
    for (const ExportMatch& each : exports) {
        if (!each.figureFor(selection))
            continue;
        if (std::ranges::any_of(each.rows,
                                [&](const MatchedRow& row) { return concerns(row, selection) && !each.givesRow(row); }))
            return false;
        isShown = isShown || covers(each, selection, *this);
    }
    return isShown && isBeyondChance() && endsWithSameDefinition(*this) &&
           std::ranges::none_of(otherStories, &OtherStory::settlesOtherwise);
}

std::size_t Match::rows() const {
    return std::accumulate(exports.begin(), exports.end(), std::size_t{},
                           [](std::size_t sum, const ExportMatch& each) { return sum + each.rows.size(); });
}

std::size_t Match::differing() const {
    return std::accumulate(exports.begin(), exports.end(), std::size_t{},
                           [](std::size_t sum, const ExportMatch& each) { return sum + each.differing(); });
}

const ExportMatch& Match::earliest() const {
    return *std::ranges::minmax_element(exports, {}, [](const ExportMatch& each) {
                return std::pair(each.position, each.at);
            }).min;
}
const ExportMatch& Match::latest() const {
    return *std::ranges::minmax_element(exports, {}, [](const ExportMatch& each) {
                return std::pair(each.position, each.at);
            }).max;
}

bool Match::compares(const FigureSelection& selection) const {
    return std::ranges::any_of(exports,
                               [&selection](const ExportMatch& each) { return each.figureFor(selection).has_value(); });
}

bool Match::shows(Decimal value, const FigureSelection& selection) const {
    return std::ranges::any_of(exports, [&](const ExportMatch& each) { return each.shows(value, selection); });
}

std::vector<std::string> Match::strayColumns() const {
    std::set<std::string> names;
    for (const ExportMatch& each : exports) {
        for (std::size_t i = 0; i < each.figures.size(); ++i) {
            if (!each.figures[i].isGiven &&
                std::ranges::any_of(each.rows, [i](const MatchedRow& row) { return !row.values[i].agrees; }))
                names.insert(each.figures[i].column);
        }
    }
    return {names.begin(), names.end()};
}

bool agree(const std::optional<Decimal>& published, int places, const std::optional<Decimal>& replayed) {
    // A quotient is rounded itself, and an export may show more of its places.
    if (published && replayed && replayed->scale >= extraQuotientPlaces && places > replayed->scale)
        return roundsTo(*published, *replayed, replayed->scale);
    return roundsTo(replayed.value_or(Decimal{}), published.value_or(Decimal{}), published ? places : maxInputScale);
}

Span eventTimesOf(const EventLog& log) {
    if (log.size() == 0)
        return {};
    const auto [first, last] = std::ranges::minmax(log.eventTime.values);
    return {first, last};
}

} // namespace tideline
