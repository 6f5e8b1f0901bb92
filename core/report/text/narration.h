#pragma once

#include "core/analysis/lookup/as_of.h"
#include "core/report/format/words.h"

namespace tideline {

/// A sentence or two that start with `lead`, which a view may stress.
struct Narration {
    std::string lead;
    std::string rest;
    /// Set when it is about an event.
    std::optional<Fate> fate;

    std::string text() const { return lead + rest; }
};

/// Says what events and windows did, and why.
class Narrator {
public:
    Narrator(const Replay& replay, const AsOfIndex& asOf, TimeWriter times);

    const TimeWriter& times() const { return times_; }

    /// The latest thing to have happened: an event, an idle timer or the flush.
    Narration at(Position position) const;
    /// The same, and what that step did to a figure of the windows that it published.
    Narration at(Position position, std::size_t figure) const;
    Narration event(Row row) const;
    /// Why the event is late or guarded, as a short clause.
    std::string reason(Row row) const;
    /// A line each for its bounds, its status and its figures.
    std::vector<std::string> window(const WindowState& state, Position position) const;

private:
    std::string runOutcome(Position position) const;
    std::string aftermathOf(const Incident& incident) const;
    Narration secondReading(Rereading again, Position position) const;
    std::string fateOf(Row row) const;
    std::string takingOf(Row row) const;
    std::string correction(const Revision& revision) const;
    std::string consequences(Position step) const;
    /// "restates 10:00–10:05 and retracts 2 windows"; empty if the ledger has nothing there.
    std::string effectsAt(Position position) const;
    void addPanes(std::span<const LedgerEntry> entries, std::vector<std::string>& effects) const;
    std::string joiningOfPane(Row row) const;
    /// What a later version of a record does, with both its halves.
    std::string versionChange(Row row) const;
    std::string withdrawalOf(Row row) const;
    std::string statusOf(const WindowState& state, Position position) const;
    std::string nameOf(KeyId key, Span window) const;
    std::string ofKey(KeyId key) const;

    const Replay& replay_;
    const EventLog& log_;
    const AsOfIndex& asOf_;
    TimeWriter times_;
    std::string noun_;
};

/// The legend's words for a fate.
std::string fateLabel(Fate fate);

} // namespace tideline
