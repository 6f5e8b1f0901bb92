#include "core/analysis/lookup/window_state.h"

#include "core/engine/window/batch_windows.h"

#include <algorithm>

namespace tideline {
namespace {

/// Finds, for misses in ascending order, the earliest of some windows that each belongs to.
class MissOwnerFinder {
public:
    template <typename Predicate>
    MissOwnerFinder(const std::vector<WindowState>& windows, const WindowAssigner& assigner, Predicate eligible)
        : assigner_(assigner) {
        for (std::size_t i = 0; i < windows.size(); ++i) {
            if (eligible(windows[i]))
                byStart_.emplace_back(windows[i].window, i);
        }
        std::ranges::sort(byStart_);
    }

    std::optional<std::size_t> of(Span miss) {

        while (next_ < byStart_.size() && assigner_.precedes(byStart_[next_].first, miss))
            ++next_;
        if (next_ == byStart_.size())
            return std::nullopt;
        const auto& [window, index] = byStart_[next_];
        return assigner_.mergeable(window, miss) ? std::optional(index) : std::nullopt;
    }

private:
    const WindowAssigner& assigner_;
    std::vector<std::pair<Span, std::size_t>> byStart_;
    std::size_t next_ = 0;
};

} // namespace

std::optional<WindowState> stateAt(const Replay& replay, RevisionId id, Position position) {
    const Revision& revision = replay.history[id];
    const Outcome outcome = revision.outcomeAt(position);
    // A discarding pane of a session that has since merged is neither retracted nor a window any more.
    const bool absorbed = outcome == Outcome::Retracted && replay.pipeline.discards();
    if (revision.published > position || outcome == Outcome::Restated || outcome == Outcome::Empty || absorbed ||
        (revision.reopened && replay.history[revision.successor].published <= position))
        return std::nullopt;
    WindowState state{revision.window, revision.key, Status::Provisional, id, revision.events, 0, revision.published};
    if (outcome == Outcome::Final) {
        state.status = replay.watermarks().isFlush(revision.closed) ? Status::Flushed : Status::Final;
    } else if (outcome == Outcome::Retracted) {
        state.status = Status::Retracted;
        state.changed = revision.closed;
    }
    return state;
}

WindowState stateOf(const OpenWindow& open, KeyId key) {
    return {open.window, key, Status::Open, std::nullopt, open.events};
}

std::vector<std::size_t> countMisses(const Replay& replay, KeyId key, std::span<const Miss> misses,
                                     std::vector<WindowState>& windows) {
    if (misses.empty())
        return {};
    const WindowAssigner assigner(replay.pipeline);
    // A reopened session is both published and open; the count belongs with what consumers see.
    MissOwnerFinder published(windows, assigner, [](const WindowState& state) { return state.stands(); });
    MissOwnerFinder open(windows, assigner, [](const WindowState& state) { return state.status == Status::Open; });
    std::vector<std::size_t> owners(misses.size());
    std::vector<std::size_t> unowned;
    for (std::size_t i = 0; i < misses.size(); ++i) {
        std::optional<std::size_t> owner = published.of(misses[i].window);
        owner = owner ? owner : open.of(misses[i].window);
        if (owner)
            owners[i] = *owner;
        else
            unowned.push_back(i);
    }
    const auto windowAt = [&](std::size_t i) { return misses[unowned[i]].window; };
    mergeSorted(assigner, unowned.size(), windowAt, [&](Span window, std::size_t first, std::size_t end) {
        for (std::size_t i = first; i < end; ++i)
            owners[unowned[i]] = windows.size();
        windows.push_back({window, key, Status::NeverPublished});
    });
    for (std::size_t i = 0; i < misses.size(); ++i) {
        WindowState& state = windows[owners[i]];
        ++state.missed;
        if (!state.revision)
            state.changed = std::max(state.changed, replay.watermarks().takingOf(misses[i].row));
    }
    return owners;
}

} // namespace tideline
