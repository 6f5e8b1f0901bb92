#pragma once

#include "core/analysis/series.h"
#include "core/analysis/subject.h"
#include "core/analysis/total.h"
#include "core/engine/replay.h"

namespace tideline {

/// A subject's value over the revisions that a consumer holds.
class Holdings {
public:
    Holdings(const Replay& replay, const Subject& subject, const Progress& progress);

    /// Reads the whole ledger as `consumer` would, and gives the value along the way. Call it once.
    Series read(Consumer consumer);
    /// Takes one revision in, or with a `sign` of -1 lets it go.
    void hold(RevisionId id, int sign);

    Total& total() { return total_; }
    /// Each revision's new events, if the total needs events.
    const Grouped<Row>& added() const { return added_; }

private:
    const Replay& replay_;
    Subject subject_;
    const Progress& progress_;
    Total total_;
    Grouped<Row> added_;
    /// How many held revisions contain each one: a revision's events are its own and those of all that it replaced.
    std::vector<std::uint8_t> uses_;
};

Series heldSeries(const Replay& replay, const Subject& subject, Consumer consumer, const Progress& progress);

} // namespace tideline
