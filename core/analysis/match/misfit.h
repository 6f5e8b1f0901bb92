#pragma once

#include "core/analysis/match/match.h"

#include <map>

namespace tideline {

/// The rows that a replay does not give, each with what it would pin down to give it; see chance.h.
class Misfit {
public:
    explicit Misfit(const Match& match);

    bool empty() const { return rows_.empty(); }
    double bits() const { return bitsBeyond(nullptr); }
    /// Of those that are not among the other's. A row that two exports share counts once.
    double bitsBeyond(const Misfit* other) const;
    /// How far off their values are, each as a share of its size. It leads a search where no row agrees yet.
    double distance() const { return distance_; }
    /// The same rows' mean place in time, by export and then by period.
    double placeBeyond(const Misfit& other) const;
    /// From the first of their periods to the last.
    Span periodsBeyond(const Misfit& other) const;
    /// How many events those rows could hold.
    double eventsBeyond(const Misfit& other, const EventLog& log) const;

private:
    struct Entry {
        double bits = 0;
        double shown = 0;
        std::shared_ptr<const KeyGroup> group;
    };
    /// By export, key and period.
    using Place = std::tuple<std::size_t, std::string, Span>;

    std::map<Place, Entry> rows_;
    double distance_ = 0;
};

} // namespace tideline
