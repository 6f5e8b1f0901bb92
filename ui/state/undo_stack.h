#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace tideline::ui {

/// Whether a change is a step of undo of its own, or carries on the one before, as the moves of a drag do.
enum class UndoStep : std::uint8_t { New, Same };

/// The states before and after the present one, which its owner holds.
template <typename State>
class UndoStack {
public:
    bool canUndo() const { return !before_.empty(); }
    bool canRedo() const { return !after_.empty(); }
    /// These give false if there is no such step.
    bool undo(State& present) { return travel(present, before_, after_); }
    bool redo(State& present) { return travel(present, after_, before_); }

    /// `present` is about to be changed.
    void record(const State& present, UndoStep step) {
        if (step == UndoStep::New)
            before_.push_back(present);
        after_.clear();
    }
    void offerRedo(const State& abandoned) { after_.push_back(abandoned); }

private:
    static bool travel(State& present, std::vector<State>& from, std::vector<State>& to) {
        if (from.empty())
            return false;
        to.push_back(std::exchange(present, from.back()));
        from.pop_back();
        return true;
    }

    std::vector<State> before_;
    std::vector<State> after_;
};

} // namespace tideline::ui
