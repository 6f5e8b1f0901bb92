#pragma once

#include "core/analysis/compare/policy_comparison.h"
#include "core/analysis/lookup/navigation_index.h"
#include "core/analysis/lookup/overview_index.h"
#include "core/analysis/lookup/watermark_sources.h"
#include "core/base/parallel/memo.h"
#include "core/report/text/narration.h"
#include "core/settings/source_settings.h"

#include <variant>

namespace tideline {
class Table;
}

namespace tideline::ui {

/// An open table and the settings that it was opened with.
struct OpenTable {
    SourceSettings source;
    std::shared_ptr<const Table> table;

    /// This one if it serves `wanted`, else a newly opened one.
    OpenTable reopenedFor(const SourceSettings& wanted, const Progress& progress) const;
};

/// One pipeline replayed over one log, with all that the views look up. It never changes once made.
struct ReplaySnapshot {
    /// Takes over from `earlier` the log and the settled answer, if the settings that shape them are the same.
    ReplaySnapshot(const OpenTable& opened, const PipelineSettings& settings, const ReplaySnapshot* earlier,
                   const Progress& progress);
    ReplaySnapshot(OpenTable opened, const std::shared_ptr<const Replay>& replayed, const Progress& progress,
                   const ReplaySnapshot* earlier = nullptr);
    ReplaySnapshot(const ReplaySnapshot&) = delete;
    ReplaySnapshot& operator=(const ReplaySnapshot&) = delete;

    /// Whether this one's log serves those settings too.
    bool sharesLogWith(const OpenTable& opened, const PipelineSettings& settings) const;
    /// Only these keys under other settings, far sooner than all. It has no overview.
    std::shared_ptr<const ReplaySnapshot> ofKeys(const PipelineSettings& settings, std::span<const KeyId> keys,
                                                 const Progress& progress) const;

    /// Finishes what ofKeys() began.
    std::shared_ptr<const ReplaySnapshot> ofAllKeys(const ReplaySnapshot& part, const Progress& progress) const;

    /// "Sessions of u1"
    std::string titleOf(const FigureSelection& selection) const;
    /// The first call replays the log under the other policy.
    PolicyReplays policies(const Progress& progress) const;

    OpenTable origin;
    std::shared_ptr<const Replay> sharedReplay;
    const Replay& replay;
    const EventLog& log;
    const PipelineSettings& pipeline;
    const WatermarkTrace& watermarks;
    std::shared_ptr<const Settled> sharedSettled;
    const Settled& settled;
    /// The grace under which the charts restate.
    std::pair<Duration, GraceSource> chartedGrace;
    AsOfIndex asOf;
    NavigationIndex navigation;
    OverviewIndex overview;
    WatermarkSourceIndex sources;
    /// The arrival times, with a margin before the first event and one for the flush.
    Span arrivals;
    Narrator narrator;
    const TimeWriter& times;

    struct Indexing;
    ReplaySnapshot(OpenTable opened, Indexing indexing, const Progress& progress, const ReplaySnapshot* earlier);

private:
    mutable MemoCache<std::monostate, PolicyReplays> policies_{1};
};

} // namespace tideline::ui
