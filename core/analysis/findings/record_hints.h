#pragma once

#include "core/base/log/event_log.h"
#include "core/base/progress.h"
#include "core/settings/source_settings.h"
#include "core/source/table/table.h"

namespace tideline {

// Signs that a log holds versions of records.

/// The columns that are named like an id and differ in most of the first rows, the likeliest first. In a change log,
/// whose ids repeat all the time, the name is enough.
std::vector<std::string> idCandidates(const TableSample& sample);
/// By its name alone.
bool namesId(const std::string& column);

/// What the rows that repeat an id suggest for `version` and `deleted`. Each is empty if nothing does.
struct RecordHints {
    std::string version;
    std::string deleted;
};

RecordHints recordHintsOf(const EventLog& log, const Progress& progress);
/// Whether one of the log's columns says which rows are insertions, updates and deletions.
bool hasOperations(const TableSample& sample);

} // namespace tideline
