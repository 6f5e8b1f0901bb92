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
    /// Without a consumer it holds whole windows, as a `retract` consumer does unless panes are discarding.
    StepSeries read(std::optional<Consumer> consumer);
    /// The same for each consumer, in their order, in one pass over the ledger.
    static std::array<StepSeries, 3> readAsEach(const Replay& replay, const FigureSelection& selection,
                                                const Progress& progress);
    /// As read(), for another period, from the publications that concern it.
    StepSeries read(std::optional<Consumer> consumer, Span period, std::span<const Publication> publications);
    /// Which of these results `consumer` has in its table once it has read them, ascending.
    std::vector<RevisionId> rowsAfter(Consumer consumer, std::span<const LedgerEntry> sent);
    std::vector<RevisionId> rowsAfter(std::optional<Consumer> consumer, std::span<const Publication> publications);
    /// Holds the whole windows that stand at the end, without reading the ledger.
    void holdWhatStands();
    /// Takes one revision in, or with a `sign` of -1 lets it go.
    void hold(RevisionId id, int sign) { hold(emittedResultOf(replay_, id), id, sign); }

    /// False if a longer cumulating window that is held hides it.
    bool counts(RevisionId id) const;
    RunningTotal& total() { return total_; }

private:
    class Reader;
    /// Without a consumer it holds whole windows.
    void startOver(std::optional<Consumer> consumer);
    void hold(const EmittedResult& emitted, RevisionId id, int sign) {
        if (emitted.events == 0)
            return;
        if (rows_)
            holdRow(id, sign);
        else if (cumulates_)
            holdCumulating(emitted, id, sign);
        else
            addToTotal(emitted, id, sign);
    }
    void holdRow(RevisionId id, int sign);
    void holdCumulating(const EmittedResult& emitted, RevisionId id, int sign);
    void addToTotal(const EmittedResult& emitted, RevisionId id, int sign) {
        const bool isPane = holdsPanes_ && !replay_.recomputation.holds(id);
        total_.addWindow(emitted.key, emitted.window, isPane ? replay_.history.paneOf(id) : emitted.accumulators, sign);
        if (total_.needsEvents())
            addAllEvents(id, sign);
    }
    /// Its own, and those of all that it builds on.
    void addAllEvents(RevisionId id, int sign);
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
    /// The cumulating windows that are held, by key and start: their ends, ascending.
    std::map<std::pair<KeyId, Instant>, std::vector<std::pair<Instant, RevisionId>>> steps_;
    /// The longest list of events that one hold() has met, and its sign. It is not yet in the total.
    std::pair<std::span<const Row>, int> waiting_;
};

StepSeries heldSeries(const Replay& replay, const FigureSelection& selection, std::optional<Consumer> consumer,
                      const Progress& progress);

std::optional<Decimal> wholeAtEnd(const Replay& replay, const FigureSelection& selection, const Progress& progress);
/// The last value of heldSeries, which a `retract` consumer gets without reading the ledger.
std::optional<Decimal> heldAtEnd(const Replay& replay, const FigureSelection& selection, Consumer consumer,
                                 const Progress& progress);

/// The same without the recompute job's corrections.
std::optional<Decimal> fastAtEnd(const Replay& replay, const FigureSelection& selection, Consumer consumer,
                                 const Progress& progress);

} // namespace tideline
