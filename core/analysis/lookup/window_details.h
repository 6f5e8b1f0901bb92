#pragma once

#include "core/analysis/lookup/as_of.h"
#include "core/engine/settled.h"

#include <optional>
#include <vector>

namespace tideline {

/// Why an event went where it did.
struct EventCauses {
    /// The session that it would make alone.
    std::optional<Span> ownGap;
    /// The window that has it at the position, or else the one that refused it.
    std::optional<WindowState> window;
    /// For a refused event, the one that it missed. For any other, its window's.
    std::optional<Deadline> deadline;
};

EventCauses causesOf(const Replay& replay, const AsOfIndex& asOf, Row row, Position position);

/// Of one figure: what it has published, or what an open window has so far. Nothing if that is blank, or would take
/// too long to find for one frame.
std::optional<Decimal> valueOf(const Replay& replay, const Settled& settled, const WindowState& state,
                               std::size_t figure, Position position);

/// A window along the arrival clock.
struct WindowLife {
    WindowState state;
    Instant opened;
    /// Nothing while it can still change.
    std::optional<Instant> closed;
    /// The latest that it has published, oldest first.
    std::vector<RevisionId> panes;
};

WindowLife lifeOf(const Replay& replay, const Settled& settled, const WindowState& state, Position position);

} // namespace tideline
