#pragma once

#include "core/analysis/match/chance.h"
#include "core/analysis/match/cutoffs.h"
#include "core/analysis/match/export_periods.h"
#include "core/source/published/column_parts.h"

namespace tideline {

/// The rows of all exports as one list, for a search.
struct FitRows {
    struct Column {
        std::string name;
        /// The figure that --column says it is.
        std::string role;
        bool hasFractions = false;
        bool isPercent = false;
        double total = 0;
    };
    struct Item {
        std::size_t table = 0;
        std::size_t index = 0;
        /// In the log's spelling.
        std::vector<std::string> key;
        /// For each column. Null where this export lacks it.
        std::vector<const PublishedColumn*> cells;
        bool isZero = true;
        /// It is in its export's last period, which may still have been filling.
        bool isLast = false;
    };

    FitRows(const LogFacts& facts, std::span<const KeyValues> candidates, const std::vector<PublishedTable>& exports);

    /// The rows' periods under each export's grid of that rank, or else its last.
    std::vector<Span> periodsIn(const Zone& zone, std::size_t grid) const;
    /// Where the rows give instants, a zone only says whether they are its days, and one is enough.
    std::vector<Zone> zonesAmong(const std::vector<Zone>& zones, std::size_t grid) const;
    /// On the arrival clock; Stretch::limit where it is not known.
    std::vector<std::int64_t> takenIn(const Zone& zone) const;
    /// A name for the column's figure that no other has. A column without a name is called after what `spec` reads.
    std::string figureName(std::size_t column, const FigureSpec& spec) const;
    /// What an item pins down in the columns that have a figure; see chance.h.
    double bitsOf(std::size_t item, std::span<const std::optional<FigureChoice>> figures) const;
    /// Nothing for one that is not searched for.
    std::optional<std::size_t> columnNamed(const std::string& name) const;

    const std::vector<PublishedTable>& tables;
    Instant lastArrival;
    std::vector<std::vector<Grid>> grids;
    /// The log's columns that are each export's key, and all of them.
    std::vector<std::vector<std::string>> keys;
    std::vector<std::string> allKeys;
    std::vector<Column> columns;
    std::vector<Item> items;

private:
    void add(std::size_t table, const ColumnParts& parts, std::span<const KeyValues> candidates);
};

/// The columns of the log that an export could have for a key.
std::vector<KeyValues> keyCandidates(const LogFacts& facts);
std::vector<std::string> knownFigureNames(const Known& known);

/// Settings that a search proposes. Only a replay can confirm them.
struct Proposal {
    SourceSettings source;
    PipelineSettings pipeline;
    /// How many settings it adds.
    int cost = 0;
    /// The values of delay + grace, and of the gap, that fit equally well.
    std::optional<Stretch> waits;
    std::optional<Stretch> gaps;
    /// What its choices used up; see chance.h.
    double searchBits = 0;
};

/// A setting must explain more than one ordinary row to be added. A row counts twice if it alone outweighs the choice
/// of a filter, as a count and a sum to the cent do.
inline double weightOfRow(double bits) {
    return bits >= bitsBeyondChance + 8 ? 2 : 1;
}
/// Rows count for more, the more `columns` they agree in.
inline double meritOf(double rows, std::size_t columns, int cost) {
    return (rows - 1.25 * cost) * (1 + static_cast<double>(columns)) / 2;
}

/// More than the widest search can use up, so that rows which pin this much down do not fit by chance.
inline constexpr double convincingBits = 60;

/// How many offers a search may look at: some seconds' worth.
inline constexpr std::size_t searchBudget = 1'500'000'000;

/// Both give their likeliest first, and set `cutShort` if the budget ends them.
std::vector<Proposal> proposeWindows(const LogFacts& facts, const FitRows& rows, bool& cutShort,
                                     const Progress& progress);
std::vector<Proposal> proposeSessions(const LogFacts& facts, const FitRows& rows, bool& cutShort,
                                      const Progress& progress);

/// What a column of sessions could be, for a replay to tell: counts and sums, and each of them for one session.
std::vector<FigureSpec> sessionFigures(const LogFacts& facts, const FitRows& rows, bool withFilters);
/// For exports that bear nothing out: their periods in the likeliest zone, and the figures of their size.
Proposal proposePlainest(const LogFacts& facts, const FitRows& rows);

/// Where only a replay can tell the delay, these are tried.
inline constexpr auto usualDelays =
    std::to_array<Duration>({std::chrono::seconds(0), std::chrono::minutes(10), std::chrono::minutes(5),
                             std::chrono::seconds(30), std::chrono::minutes(1), std::chrono::minutes(2),
                             std::chrono::minutes(15), std::chrono::minutes(30), std::chrono::hours(1)});

/// And where only a replay can tell the gap, these.
inline constexpr auto usualGaps = std::to_array<Duration>(
    {std::chrono::minutes(5), std::chrono::minutes(10), std::chrono::minutes(15), std::chrono::minutes(20),
     std::chrono::minutes(30), std::chrono::minutes(45), std::chrono::hours(1), std::chrono::hours(2)});

/// The waits that the known delay, policy and grace leave open.
Stretch openWaits(const Known& known);
/// Shares a wait out between the delay and the grace, with no more than `delay` as the delay unless that is known.
void setWait(PipelineSettings& pipeline, const Known& known, Duration wait, Duration delay);

} // namespace tideline
