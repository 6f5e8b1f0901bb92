#pragma once

#include "core/base/time/time.h"
#include "core/base/time/zone.h"
#include "core/settings/condition.h"
#include "core/settings/figure_spec.h"
#include "core/settings/incident.h"
#include "core/settings/pane_firing.h"
#include "core/settings/window_spec.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tideline {

enum class Policy : std::uint8_t { Drop, Divert, Restate };
constexpr auto namesOf(Policy) {
    return std::to_array<std::string_view>({"drop", "divert", "restate"});
}

enum class AfterGrace : std::uint8_t { Divert, Drop };
constexpr auto namesOf(AfterGrace) {
    return std::to_array<std::string_view>({"divert", "drop"});
}

enum class LateWhen : std::uint8_t { WindowClosed, BehindWatermark };
constexpr auto namesOf(LateWhen) {
    return std::to_array<std::string_view>({"window-closed", "behind-watermark"});
}

enum class EmitMode : std::uint8_t { OnTime, Running, Final, Dual };
constexpr auto namesOf(EmitMode) {
    return std::to_array<std::string_view>({"on-time", "running", "final", "dual"});
}

enum class AtEnd : std::uint8_t { Flush, Hold };
constexpr auto namesOf(AtEnd) {
    return std::to_array<std::string_view>({"flush", "hold"});
}

enum class GapBoundary : std::uint8_t { Joins, Splits };
constexpr auto namesOf(GapBoundary) {
    return std::to_array<std::string_view>({"joins", "splits"});
}

enum class Consumer : std::uint8_t { Retract, Upsert, Append };
constexpr auto namesOf(Consumer) {
    return std::to_array<std::string_view>({"retract", "upsert", "append"});
}

enum class Engine : std::uint8_t { Flink, Spark, KafkaStreams, Beam, FlinkSql, Batch };
constexpr auto namesOf(Engine) {
    return std::to_array<std::string_view>({"flink", "spark", "kafka-streams", "beam", "flink-sql", "batch"});
}
/// The first of them, which have an API of their own for each setting. Flink SQL is a way to write Flink.
inline constexpr std::size_t enginesWithApis = 4;

enum class WatermarkFrom : std::uint8_t { Events, Clock };
constexpr auto namesOf(WatermarkFrom) {
    return std::to_array<std::string_view>({"events", "clock"});
}

enum class DedupeBy : std::uint8_t { Arrival, EventTime };
constexpr auto namesOf(DedupeBy) {
    return std::to_array<std::string_view>({"arrival", "event-time"});
}

enum class SessionCut : std::uint8_t { Day };
constexpr auto namesOf(SessionCut) {
    return std::to_array<std::string_view>({"day"});
}

struct PipelineSettings {
    std::string name = "main";
    WindowSpec window;
    std::vector<FigureSpec> figures{FigureSpec{}};
    Condition where;
    Condition select;
    Duration delay{};
    Policy policy = Policy::Divert;
    std::optional<Duration> grace;
    AfterGrace afterGrace = AfterGrace::Divert;
    LateWhen lateWhen = LateWhen::WindowClosed;
    EmitMode emitMode = EmitMode::OnTime;
    AtEnd atEnd = AtEnd::Flush;
    std::optional<Duration> idleAfter;
    std::vector<std::string> partitions;
    std::optional<Duration> maxAhead;
    /// A time, or the name of a column that holds one.
    std::string notBefore;
    std::optional<Duration> dedupe;
    std::optional<Duration> staleAfter;
    GapBoundary gapBoundary = GapBoundary::Joins;
    std::optional<Duration> recomputeEvery;
    std::optional<Duration> lookback;
    Zone reportZone;
    Consumer consumer = Consumer::Retract;
    Engine engine = Engine::Flink;
    WatermarkFrom watermarkFrom = WatermarkFrom::Events;
    std::optional<Duration> watermarkEvery;
    /// The path of a file of recorded watermarks, which then stand in for all that would compute them.
    std::string watermarks;
    /// Spark's micro-batches. With neither, there is one every second.
    std::optional<std::uint32_t> batchRows;
    std::optional<Duration> batchEvery;
    bool backlog = false;
    std::string repairChannel = "late-events";
    /// Moves the starts of tumbling, sliding and cumulating windows. It may be negative.
    Duration offset{};
    /// Unset, weeks start on Monday.
    std::optional<Weekday> weekStart;
    std::optional<PaneFiring> early;
    std::optional<PaneFiring> lateFire;
    /// Unset, they accumulate.
    std::optional<PaneMode> panes;
    /// Windows other than calendar ones follow its wall clock.
    Zone windowZone;
    /// A window that fails it is no part of any result. It names aggregates, and not columns.
    Condition having;
    /// Set, `dedupe` is no guard but a step after the watermark, which keeps the copy that is first by this.
    std::optional<DedupeBy> dedupeBy;
    std::optional<SessionCut> cutSessions;
    /// How long after midnight in the report zone the runs are counted from.
    std::optional<Duration> recomputeAt;
    /// In the order that they happened.
    std::vector<Restart> restarts;
    std::vector<Backfill> backfills;

    Weekday firstDayOfWeek() const { return weekStart.value_or(Weekday::Monday); }
    bool discards() const { return panes == PaneMode::Discarding; }
    /// Whether a batch job corrects what a stream has published.
    bool hasRecomputeJob() const { return engine != Engine::Batch && (recomputeEvery || !backfills.empty()); }
    /// Whether the ledger says which panes are early, on time and late.
    bool hasTimings() const { return early || panes || engine == Engine::Beam; }
    /// The one that gets true totals from its ledger.
    Consumer usualConsumer() const { return discards() ? Consumer::Append : Consumer::Retract; }

    /// A grace may be set under any policy, for comparisons, but only `restate` grants it.
    Duration graceInForce() const { return policy == Policy::Restate ? grace.value_or(Duration{}) : Duration{}; }
    bool diverts() const {
        return policy == Policy::Divert || (policy == Policy::Restate && afterGrace == AfterGrace::Divert);
    }

    /// Whether the slowest partition holds the watermark back.
    bool waitsForPartitions() const {
        return engine != Engine::Spark && engine != Engine::KafkaStreams && engine != Engine::Batch &&
               watermarkFrom == WatermarkFrom::Events && watermarks.empty();
    }
};

} // namespace tideline
