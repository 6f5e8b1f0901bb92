#pragma once

#include "core/base/event_log.h"
#include "core/settings/pipeline_settings.h"
#include "core/source/condition_matcher.h"

namespace tideline {

/// Builds the columns that a pipeline's figures and its `select` read. A row is first parsed and only then kept,
/// so that one that proves unreadable leaves no trace.
class FigureInputs {
public:
    FigureInputs(const PipelineSettings& pipeline, ColumnSet& columns);

    /// Throws BadCell.
    void parse(const Record& record);
    void keep(const Record& record);
    void moveInto(EventLog& log);

private:
    struct Match {
        std::string name;
        ConditionMatcher matcher;
        PerRow<bool> column;
        bool parsed = false;
    };
    struct Number {
        std::string name;
        std::size_t cell = 0;
        NumberReader reader;
        /// For each figure that reads it, that figure's condition, if it has one.
        std::vector<std::optional<std::size_t>> users;
        NumberColumn column;
        std::optional<Decimal> parsed;
    };
    struct Text {
        std::string name;
        std::size_t cell = 0;
        TextColumnBuilder column;
    };

    std::optional<std::size_t> addMatch(const Condition& condition, std::string_view setting, ColumnSet& columns);

    std::vector<Match> matches_;
    std::vector<Number> numbers_;
    std::vector<Text> texts_;
};

} // namespace tideline
