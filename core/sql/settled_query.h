#pragma once

#include "core/base/log/event_log.h"
#include "core/base/progress.h"
#include "core/settings/pipeline_settings.h"
#include "core/settings/source_settings.h"
#include "core/sql/dialect.h"

namespace tideline {

class Table;

struct SqlOptions {
    SqlDialect dialect = SqlDialect::DuckDb;
    /// A table or view with the log's columns, such as "shop.orders". Empty reads the log's own files, or the table
    /// `events` if the log is not in files.
    std::string table;
};

/// Statements whose last gives the rows of settled.csv. `log` was read from `table` for `pipeline`.
/// Throws Error where SQL would give another answer on this log.
std::string settledQuery(const Table& table, const EventLog& log, const SourceSettings& source,
                         const PipelineSettings& job, const SqlOptions& options, const Progress& progress);

} // namespace tideline
