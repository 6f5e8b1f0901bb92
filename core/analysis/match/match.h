#pragma once

#include "core/analysis/consumer/figure_selection.h"
#include "core/analysis/match/other_stories.h"
#include "core/engine/replay.h"
#include "core/source/published/published_table.h"

namespace tideline {

/// A column of counts or amounts.
struct MatchedFigure {
    /// The export's name for it.
    std::string column;
    /// Over all keys and the whole log. It means nothing unless `isGiven`.
    FigureSelection selection;
    int places = 0;
    std::string currency;
    /// False if no figure of the replay gives it. None of its values then agrees, but for zeros.
    bool isGiven = true;
    bool isRatio = false;
    /// Set if the selection's sum gives it in a unit with that many more places, as cents give euros.
    int minorPlaces = 0;
};

struct MatchedValue {
    std::optional<Decimal> published;
    std::optional<Decimal> replayed;
    /// How many places the export shows: -1 for "1.95 K".
    int places = 0;
    bool agrees = false;
};

struct MatchedRow {
    /// 0 for a row that the replay has and the export lacks.
    std::uint32_t line = 0;
    /// Null in an export without keys. It has none if the log lacks the key.
    std::shared_ptr<const KeyGroup> group;
    /// As the export has it.
    Span period;
    /// Where its windows start, which is less than the period if windows overlap.
    Span starts;
    /// For each figure.
    std::vector<MatchedValue> values;
    /// The end of the replay's window, if the export gives another. Its values then do not agree.
    std::optional<Instant> otherEnd;
    /// The log covers only a part of it, or none.
    bool isBeyondLog = false;

    std::string key() const { return group ? group->name : ""; }
    bool liesInside(const FigureSelection& selection) const;
    bool isLacking() const { return line == 0; }
    bool agrees() const { return std::ranges::all_of(values, &MatchedValue::agrees); }
};

/// One export held against a replay.
struct ExportMatch {
    PublishedFile file;
    std::string name;
    Instant at;
    Position position;
    /// If no time was given: all those that fit as well as `at` does, which is then no fact. Its end is allTime's if
    /// it has none.
    std::optional<Span> fittingTimes;
    /// False if it has no time and next to no row agrees at any. `at` is then where the replay comes nearest, and
    /// `fittingTimes` are all that are possible.
    bool isPlaced = true;
    std::vector<MatchedFigure> figures;
    std::vector<MatchedRow> rows;
    /// From its first period to its last.
    Span covered;
    /// It holds only its largest rows, so a row that it lacks is no difference.
    bool onlyLargest = false;
    /// Hardly any of its rows agrees, while all of another export's do. Match::weigh() sets it.
    bool seemsDefinedOtherwise = false;
    /// It is the figures.csv of a run, with every window of this replay. Nobody saw it on a dashboard.
    bool isOwnOutput = false;
    /// What the choice of its moment, its reading and its figures used up; see chance.h.
    double freedomBits = 0;
    /// How many readings of its times and rows were tried before this one.
    std::size_t reading = 0;
    /// What it pins down that a session starts when a row says. 0 unless its rows are sessions.
    double startBits = 0;
    std::vector<std::string> notes;

    FigureSelection selectionOf(const MatchedRow& row, std::size_t figure) const;
    /// Whether its rows inside the selection add up to that value, or to what rounds to it.
    bool shows(Decimal value, const FigureSelection& selection) const;
    /// The column that shows the selection's figure.
    std::optional<std::size_t> figureFor(const FigureSelection& selection) const;
    std::size_t differing() const;
    /// Whether it agrees in every column that a figure gives.
    bool givesRow(const MatchedRow& row) const;
    /// What the row pins down if it does; see chance.h.
    double bitsOf(const MatchedRow& row) const;
};

enum class Verdict : std::uint8_t {
    Matches,
    Differs,
    /// Every row agrees, but unrelated figures could have done so too.
    TooLittleEvidence,
};
constexpr auto namesOf(Verdict) {
    return std::to_array<std::string_view>({"matches", "differs", "too-little-evidence"});
}

struct Match {
    /// In the order that they were given.
    std::vector<ExportMatch> exports;
    /// What the search for the settings used up, or 0 if they were given.
    double searchBits = 0;
    /// What the rows that agree pin down beyond all choices. weigh() sets it.
    double spareBits = 0;
    /// From the log's first event to its last.
    Span eventTimes;
    /// How many keys the log has.
    std::size_t keys = 0;
    /// Every row would agree if the exports without a time had been given in another order.
    bool fitsInOtherOrder = false;
    /// Other histories that a search found to give every row too, with as few incidents.
    std::vector<OtherStory> otherStories;

    void weigh();
    Verdict verdict() const;
    /// Whether the rows that agree are more than chance would give.
    bool isBeyondChance() const;
    /// A search found nothing that the rows bear out, so the replay says nothing about production.
    bool isGuesswork() const { return searchBits > 0 && !isBeyondChance(); }
    /// Whether production's rows for the selection are there and agree, beyond chance, and no other rows suggest that
    /// its definition has changed.
    bool confirms(const FigureSelection& selection) const;

    std::size_t rows() const;
    std::size_t differing() const;
    const ExportMatch& earliest() const;
    const ExportMatch& latest() const;
    /// Whether an export shows the selection's figure, for any key and period.
    bool compares(const FigureSelection& selection) const;
    bool shows(Decimal value, const FigureSelection& selection) const;
    /// The columns that no figure gives. Each is named once.
    std::vector<std::string> strayColumns() const;
};

/// A row of zeros, or a blank, equals no window.
bool agree(const std::optional<Decimal>& published, int places, const std::optional<Decimal>& replayed);

/// From the first event's time to the last's.
Span eventTimesOf(const EventLog& log);

} // namespace tideline
