#pragma once

#include "core/analysis/periods/reconciliation.h"
#include "core/analysis/run/final_state.h"
#include "core/base/file.h"

#include <functional>

namespace tideline {

/// Replaces the file at `path`, or leaves it as it was and throws Error.
void saveReconciliation(const Replay& replay, std::span<const ReconciledWindow> lines, const std::string& path);

/// The recompute job's part of a run folder: corrections.csv, corrected.csv and uncorrected.csv.
void writeRecomputation(const Replay& replay, const std::function<File(const std::string& name)>& create);

/// Appends one line of repair.jsonl, without its newline, for a diverted event. `sourceRow` is its whole row as a JSON
/// object.
void appendRepairRecord(std::string& out, const Replay& replay, const LateRecord& late, Instant watermark,
                        std::string_view sourceRow);

} // namespace tideline
