#pragma once

#include "core/analysis/consumer/emitted_result.h"
#include "core/analysis/consumer/figure_selection.h"
#include "core/analysis/consumer/series.h"
#include "core/analysis/consumer/total.h"
#include "core/engine/replay.h"
#include <map>
#include <set>

namespace tideline {

/// A selection's value over the revisions that a consumer holds.
class MaterializedView {
public:
    /// `added` is addedEvents() for the selection's key, if the caller has it.
    MaterializedView(const Replay& replay, const FigureSelection& selection, const Progress& progress,
                     std::shared_ptr<const AddedRows> added = nullptr);

    /// Starts empty, reads the ledger and the job's corrections as `consumer` would, and gives the value along the way.
    StepSeries read(Consumer consumer);
    /// The same for another period, from the publications that concern it. Without a consumer it holds whole windows.
    StepSeries read(std::optional<Consumer> consumer, Span period, std::span<const Publication> publications);
    /// Which of these results `consumer` has in its table once it has read them, ascending.
    std::vector<RevisionId> rowsAfter(Consumer consumer, std::span<const LedgerEntry> sent);
    /// The value of the windows themselves. A `retract` consumer holds it too, unless panes are discarding.
    StepSeries readWhole();
    /// Holds what readWhole() would end with, far sooner.
    void holdWhatStands();
    /// Takes one revision in, or with a `sign` of -1 lets it go.
    void hold(RevisionId id, int sign);

    /// False if a longer cumulating window that is held hides it.
    bool counts(RevisionId id) const;
    RunningTotal& total() { return total_; }
    /// Each revision's new events, if they were given or the total needs events.
    const AddedRows& added() const { return *added_; }

private:
    class Reader;
    /// Without a consumer it holds whole windows.
    void startOver(std::optional<Consumer> consumer);
    void holdCumulating(const EmittedResult& emitted, RevisionId id, int sign);
    void addToTotal(RevisionId id, int sign);
    void addEvents(RevisionId id, int sign);

    const Replay& replay_;
    FigureSelection selection_;
    const Progress& progress_;
    RunningTotal total_;
    std::shared_ptr<const AddedRows> added_;
    /// How many held revisions contain each one: a revision's events are its own and those of all that it replaced.
    std::vector<std::uint8_t> uses_;
    std::vector<RevisionId> used_;
    /// A revision stands for its pane alone.
    bool holdsPanes_ = false;
    /// A version stays in the lines that have it, whatever later lines withdraw.
    bool keepsOldLines_ = false;
    bool cumulates_;
    /// Only for rowsAfter().
    std::optional<std::set<RevisionId>> rows_;
    /// The cumulating windows that are held, by key and start, and then by end.
    std::map<std::pair<KeyId, Instant>, std::map<Instant, std::vector<RevisionId>>> steps_;
};

StepSeries heldSeries(const Replay& replay, const FigureSelection& selection, Consumer consumer,
                      const Progress& progress);

StepSeries wholeSeries(const Replay& replay, const FigureSelection& selection, const Progress& progress);
std::optional<Decimal> wholeAtEnd(const Replay& replay, const FigureSelection& selection, const Progress& progress);
/// The last value of heldSeries, which a `retract` consumer gets without reading the ledger.
std::optional<Decimal> heldAtEnd(const Replay& replay, const FigureSelection& selection, Consumer consumer,
                                 const Progress& progress);

/// The same without the recompute job's corrections.
std::optional<Decimal> fastAtEnd(const Replay& replay, const FigureSelection& selection, Consumer consumer,
                                 const Progress& progress);

} // namespace tideline
