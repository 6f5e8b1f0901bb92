#pragma once

#include "core/engine/history.h"

#include <array>
#include <string_view>

namespace tideline {

enum class Change : std::uint8_t { Publish, Restate, Retract, Final };
constexpr auto namesOf(Change) {
    return std::to_array<std::string_view>({"publish", "restate", "retract", "final"});
}

struct LedgerEntry {
    Position position;
    /// The values that it carries.
    RevisionId revision = 0;
    Change change = Change::Publish;
};

/// Everything that was told to consumers, in the order that they heard it.
using Ledger = std::vector<LedgerEntry>;

/// Stage 3 of a replay: merges the keys' histories by position, then end, then key.
/// Discarding panes retract nothing.
Ledger mergeLedger(const RevisionHistory& history, PaneMode mode, Position end);

/// The entries after `from`, up to and including `to`.
std::span<const LedgerEntry> entriesBetween(const Ledger& ledger, Position from, Position to);

std::span<const LedgerEntry> entriesAt(const Ledger& ledger, Position position);
std::size_t countOf(std::span<const LedgerEntry> entries, Change change);

} // namespace tideline
