#pragma once

#include "core/engine/window/window_assigner.h"

#include <absl/container/btree_set.h>

namespace tideline {

/// For the lists in a window's state. The shorter one is copied, so any order of merges takes n log n. The order is
/// lost.
template <typename List>
void moveAll(List& from, List& into) {
    if (from.size() > into.size())
        std::swap(from, into);
    into.insert(into.end(), from.begin(), from.end());
    from.clear();
}

/// One key's windows, each with some state, as events arrive in any order. Sessions that an event bridges become one.
///
/// Windows are kept in order of their ends, which is the order in which they fire and close. Merging never changes
/// that order, so it happens in place.
template <typename State>
class MergingWindowSet {
public:
    struct Window : State {
        /// Only the set changes it, except that the newest may grow at its end.
        Span span;
    };

private:
    struct Entry {
        mutable Window window;
    };
    struct ByEnd {
        using is_transparent = void;
        static std::pair<Instant, Instant> rank(Span span) { return {span.end, span.start}; }
        static std::pair<Instant, Instant> rank(const Entry& entry) { return rank(entry.window.span); }
        template <typename A, typename B>
        bool operator()(const A& a, const B& b) const {
            return rank(a) < rank(b);
        }
    };
    using Entries = absl::btree_multiset<Entry, ByEnd>;
    using Iterator = typename Entries::iterator;

public:
    /// What adding a window would do. It is void once the set changes.
    struct Merge {
        Span added;
        /// The windows that it would become one with.
        Iterator first;
        Iterator last;

        Instant mergedEnd() const {
            return first == last ? added.end : std::max(added.end, std::prev(last)->window.span.end);
        }
        /// Of the first window that it joins, or else its own.
        Instant earliestEnd() const { return first == last ? added.end : first->window.span.end; }
    };

    /// The assigner must outlive the set.
    explicit MergingWindowSet(const WindowAssigner& assigner) : assigner_(&assigner) {}

    bool empty() const { return entries_.empty(); }
    std::size_t size() const { return entries_.size(); }
    void clear() { entries_.clear(); }
    Window& oldest() { return entries_.begin()->window; }
    Window& newest() { return std::prev(entries_.end())->window; }
    void eraseOldest() { entries_.erase(entries_.begin()); }
    bool contains(Span span) const { return entries_.contains(span); }
    /// There must be such a window.
    Window& at(Span span) { return entries_.find(span)->window; }
    void erase(Span span) { entries_.erase(span); }
    /// Merges nothing, as for two final sessions that touch.
    void insert(Span span, State state) { entries_.insert(Entry{{std::move(state), span}}); }

    /// Those that end after `from` and no later than `to`.
    template <typename Visit>
    void forEachEnding(Instant from, Instant to, Visit visit) {
        auto next = entries_.upper_bound(Span{Instant::max(), from});
        for (; next != entries_.end() && next->window.span.end <= to; ++next)
            visit(next->window);
    }

    template <typename Visit>
    void forEach(Visit visit) {
        for (const Entry& entry : entries_)
            visit(entry.window);
    }

    /// A shortcut for most events where windows do not overlap. Null unless `time` lies in the newest window.
    Window* newestHolding(Instant time) {
        Window* last = entries_.empty() ? nullptr : &newest();
        return last && assigner_->holds(last->span, time) ? last : nullptr;
    }

    Merge plan(Span added) {
        const Iterator end = entries_.end();
        if (entries_.empty())
            return {added, end, end};
        // Nearly every event belongs to the newest window or comes after it.
        const Iterator newest = std::prev(end);
        if (assigner_->precedes(newest->window.span, added))
            return {added, end, end};
        if (newest->window.span == added && !assigner_->merges())
            return {added, newest, end};
        Iterator first = entries_.lower_bound(assigner_->merges() ? Span{Instant::min(), added.start} : added);
        while (first != end && assigner_->precedes(first->window.span, added))
            ++first;
        Iterator last = first;
        while (last != end && assigner_->mergeable(last->window.span, added))
            ++last;
        return {added, first, last};
    }

    /// `create` gives the state of a window that joins none. `absorb(kept, later)` takes in each further window.
    template <typename Create, typename Absorb>
    Window& apply(const Merge& merge, Create create, Absorb absorb) {
        if (merge.first == merge.last)
            return entries_.insert(merge.last, Entry{{create(), merge.added}})->window;
        Window& kept = merge.first->window;
        Span merged = hullOf(kept.span, merge.added);
        const Iterator second = std::next(merge.first);
        for (Iterator later = second; later != merge.last; ++later) {
            absorb(kept, later->window);
            merged = hullOf(merged, later->window.span);
        }
        kept.span = merged;
        return second == merge.last ? kept : std::prev(entries_.erase(second, merge.last))->window;
    }

private:
    const WindowAssigner* assigner_;
    Entries entries_;
};

} // namespace tideline
