#pragma once

#include "core/base/event_log.h"
#include "core/source/clock_change.h"
#include "core/source/column_set.h"

namespace tideline {

/// Builds a log's time columns, in file order. Like FigureInputs, it parses a row before it keeps it.
class LogClocks {
public:
    LogClocks(const std::string& notBefore, ColumnSet& columns);

    /// Throws BadCell.
    void parse(const Record& record);
    void keep();
    /// Settles local times, corrects by the sent time and assumes arrival where there is none.
    /// The log's places and source must be set.
    void moveInto(EventLog& log);

private:
    struct Clock {
        std::string setting;
        std::string column;
        std::size_t cell = 0;
        TimeReader reader;
        std::optional<Zone::Meaning> parsed;
        DoubtfulTimes kept;
    };

    void correctBySentTime(EventLog& log);

    std::vector<Clock> clocks_;
    std::optional<Instant> fixedNotBefore_;
};

} // namespace tideline
