#pragma once

#include "core/engine/aggregate/figure.h"
#include "core/settings/pipeline_settings.h"
#include "core/settings/source_settings.h"
#include "core/source/table/table.h"

#include <set>

namespace tideline {

/// What is known of production before a search.
struct Known {
    std::shared_ptr<const Table> table;
    SourceSettings source;
    PipelineSettings pipeline;
    /// Settings that are not to be searched for although they have their default value. Others that are set never are.
    std::set<std::string> insisted;
    /// These are searched for although they are set.
    std::set<std::string> doubted;

    bool has(std::string_view setting) const;
};

/// One value of a column, kept or left out. Without a column it passes all.
struct ValueFilter {
    std::string column;
    const TextColumn* values = nullptr;
    TextId value = 0;
    bool keeps = true;

    bool passes(Row row) const { return !values || (values->ids[row] == value) == keeps; }
    std::string text() const;
};

/// One way to treat rows that repeat an id.
struct RepeatRule {
    static constexpr std::uint32_t never = UINT32_MAX;
    std::optional<Duration> dedupe;
    bool latestStands = false;
    std::string version;
    std::string deleted;
    /// The index of the row that takes each one back: its own if it never counts.
    PerRow<std::uint32_t> until;

    /// How many settings it adds.
    int cost() const {
        return (dedupe || latestStands ? 1 : 0) + (version.empty() ? 0 : 1) + (deleted.empty() ? 0 : 1);
    }
};

/// A column that windows could go by.
struct Clock {
    std::string column;
    /// allTime's start for an event that has none, or that `maxAhead` stops.
    PerRow<Instant> times;
    std::optional<Duration> maxAhead;
    /// The watermark that each row meets under the known engine, if there is no delay, and then the last one.
    PerRow<Instant> watermarks;

    /// Only events that pass the filter move the watermark.
    void findWatermarks(const EventLog& log, PipelineSettings pipeline, const ValueFilter& filter = {});
};

/// A log with all its columns, and the candidates for each setting that is not known. The likeliest come first.
class LogFacts {
public:
    LogFacts(const Known& given, const Progress& progress);
    LogFacts(const LogFacts&) = delete;
    LogFacts& operator=(const LogFacts&) = delete;

    /// The known settings with these choices.
    std::pair<SourceSettings, PipelineSettings> settingsWith(const Clock& clock, const Zone& zone,
                                                             const RepeatRule& rule, const ValueFilter& filter) const;

    /// Nobody takes an amount for a key, or filters on one of its values.
    bool isAmount(const std::string& column) const;
    /// Where exports cannot tell: the zone that the settings or the log's offsets suggest, or else the one that all
    /// the countries in a column of the log keep.
    Zone likeliestZone() const;
    /// How many of the filters the pipeline itself may have.
    std::size_t pipelineFilters() const { return known.has("select") || known.has("where") ? 1 : filters.size(); }

    Known known;
    /// Its texts are every column but the two times.
    EventLog log;
    std::vector<Clock> clocks;
    std::vector<Zone> zones;
    /// How many of them the settings or the log's own offsets suggest.
    std::size_t likelyZones = 0;
    std::vector<RepeatRule> repeatRules;
    std::vector<ValueFilter> filters;
    std::vector<FigureSpec> specs;
    std::vector<Figure> figures;

private:
    void chooseRoles(const Progress& progress);
    void read(const Progress& progress);
    void listClocks(const Progress& progress);
    void listZones();
    void listFilters();
};

/// The first is the one that the log was read with.
std::vector<RepeatRule> repeatRulesOf(const EventLog& log, const Known& known, const Progress& progress);

} // namespace tideline
