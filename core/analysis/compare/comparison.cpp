#include "core/analysis/compare/comparison.h"

#include "core/analysis/consumer/materialized_view.h"
#include "core/analysis/consumer/shortfall.h"
#include "core/analysis/stats/delays.h"
#include "core/base/enum_names.h"
#include "core/base/error.h"
#include "core/base/time/duration_text.h"
#include "core/settings/engines.h"
#include "core/settings/setting_table.h"
#include "core/source/load/log_reader.h"

#include <algorithm>
#include <set>

namespace tideline {
namespace {

/// A batch job has no policy. Its reach decides what becomes of late events.
std::vector<PipelineSettings> batchAlternatives(ComparisonAxis choice, const PipelineSettings& chosen) {
    std::vector<PipelineSettings> all;
    if (choice == ComparisonAxis::Publishing) {
        for (const EmitMode mode : {EmitMode::Running, EmitMode::OnTime}) {
            all.emplace_back(chosen).name = nameOf(mode);
            all.back().emitMode = mode;
        }
        return all;
    }
    for (const Duration lookback :
         std::set{*chosen.recomputeEvery, *chosen.lookback, std::min(2 * *chosen.lookback, endless), endless}) {
        all.emplace_back(chosen).name = "lookback " + durationText(lookback);
        all.back().lookback = lookback;
    }
    if (all.size() > 3)
        all.erase(all.begin() + (all.front().lookback == chosen.lookback ? 1 : 0));
    return all;
}

/// No other engine restarts, or cuts sessions, as the chosen one does.
bool canRun(const PipelineSettings& pipeline, Engine engine) {
    return engine == pipeline.engine || (engine != Engine::FlinkSql && engine != Engine::Batch &&
                                         pipeline.restarts.empty() && !pipeline.cutSessions);
}

std::vector<PipelineSettings> alternatives(ComparisonAxis choice, const Baseline& baseline, Duration grace) {
    const PipelineSettings& chosen = baseline.replay.pipeline;
    if (chosen.engine == Engine::Batch && (choice == ComparisonAxis::Policies || choice == ComparisonAxis::Publishing))
        return batchAlternatives(choice, chosen);
    std::vector<PipelineSettings> all;
    const auto add = [&](std::string_view name, Policy policy, EmitMode emitMode) {
        PipelineSettings& pipeline = all.emplace_back(chosen);
        pipeline.name = name;
        pipeline.policy = policy;
        pipeline.emitMode = emitMode;
        if (emitMode == EmitMode::Final)
            pipeline.early.reset();
        if (policy == Policy::Restate)
            pipeline.grace = grace;
    };
    switch (choice) {
    case ComparisonAxis::Policies:
        for (const Policy policy : {Policy::Drop, Policy::Divert, Policy::Restate})
            add(nameOf(policy), policy, chosen.emitMode);
        break;
    case ComparisonAxis::Publishing:
        add("provisional", Policy::Restate,
            chosen.emitMode == EmitMode::Running ? EmitMode::Running : EmitMode::OnTime);
        add("final only", Policy::Restate, EmitMode::Final);
        add("both", Policy::Restate, EmitMode::Dual);
        break;
    case ComparisonAxis::Engines:
        for (const std::string_view name : namesOf(Engine{})) {
            const Engine engine = *enumNamed<Engine>(name);
            if (canRun(chosen, engine))
                all.emplace_back(engine == chosen.engine ? chosen : underEngine(chosen, engine)).name = name;
        }
        break;
    case ComparisonAxis::Pipelines: all = baseline.scenario.pipelines; break;
    }
    return all;
}

FigureSelection carriedOver(const FigureSelection& selection, const Replay& from, const Replay& to) {
    FigureSelection carried{.period = selection.period};
    if (selection.figure) {
        const std::vector<FigureSpec>& figures = to.pipeline.figures;
        const auto same = std::ranges::find(figures, from.pipeline.figures[*selection.figure].name, &FigureSpec::name);
        carried.figure = same == figures.end() ? 0 : static_cast<std::size_t>(same - figures.begin());
    }
    if (selection.metric && to.pipeline.window.isSession())
        carried.metric = SessionMetric{selection.metric->kind, to.pipeline.window.size, to.pipeline.reportZone};
    if (selection.key) {
        carried.key = to.log->keys.find(from.log->keys.text(*selection.key));
        if (!carried.key)
            carried.period = {};
    }
    return carried;
}

StepSeries finalsOf(const Replay& replay, const FigureSelection& selection, const Progress& progress) {
    MaterializedView view(replay, selection, progress);
    StepSeries series(view.total().value());
    for (const auto& [position, id, change] : replay.ledger) {
        if (change == Change::Final && selection.selects(replay.history[id].key, replay.history[id].window)) {
            view.hold(id, 1);
            series.set(position, view.total().value());
        }
    }
    return series;
}

ComparedOption optionOf(const Replay& replay, const Settled& settled, const FigureSelection& selection,
                        const Progress& progress) {
    ComparedOption option{replay.pipeline, false, replay.log, replay.watermarked, selection};
    option.score = scoreOf(replay, settled, selection, progress);
    option.held = heldSeries(replay, selection, replay.pipeline.consumer, progress);
    if (replay.pipeline.emitMode == EmitMode::Dual)
        option.finals = finalsOf(replay, selection, progress);
    option.due = settledSoFar(settled, replay, selection);
    if (option.score.diverted.events > 0)
        option.channel = recoverable(replay, selection, progress);
    if (replay.log->events() > maxShortLog) {
        option.missing = difference(option.due, option.held);
        if (option.finals)
            option.missingFromFinals = difference(option.due, *option.finals);
    }
    if (option.channel)
        option.repaired = option.missing ? difference(*option.missing, *option.channel)
                                         : difference(option.held, difference(StepSeries(), *option.channel));
    return option;
}

ComparedOption tryOut(const PipelineSettings& pipeline, ComparisonAxis choice, const Baseline& baseline,
                      const FigureSelection& selection, const Progress& progress) {
    const Replay& chosen = baseline.replay;
    PipelineSettings renamed = pipeline;
    renamed.name = chosen.pipeline.name;
    if (choice == ComparisonAxis::Pipelines ? pipeline.name == chosen.pipeline.name
                                            : sameSettings(renamed, chosen.pipeline)) {
        ComparedOption option = optionOf(chosen, baseline.settled, selection, progress);
        option.pipeline.name = pipeline.name;
        option.chosen = true;
        return option;
    }
    const auto log =
        readsSameLog(chosen.pipeline, pipeline)
            ? chosen.log
            : std::make_shared<const EventLog>(readTable(baseline.table, baseline.scenario.source, pipeline, progress));
    const Replay other = replay(log, pipeline, progress);
    const FigureSelection carried = carriedOver(selection, chosen, other);
    if (choice == ComparisonAxis::Policies || choice == ComparisonAxis::Publishing)
        return optionOf(other, baseline.settled, carried, progress);
    return optionOf(other, settle(*log, pipeline, *other.watermarked, progress), carried, progress);
}

} // namespace

Position ComparedOption::matching(const Replay& other, Position position, Instant time) const {
    const WatermarkTrace& watermarks = watermarked->watermarks;
    if (watermarked == other.watermarked || position.rows == 0)
        return position;
    if (other.watermarks().isFlush(position))
        return watermarks.end();
    // Events can share an arrival time.
    const Position byTime = watermarks.at(time, *log);
    return log == other.log && byTime.rows > position.rows ? watermarks.after(*position.lastRow()) : byTime;
}

OptionComparison compareOptions(ComparisonAxis choice, const Baseline& baseline, const FigureSelection& selection,
                                const Progress& progress) {
    OptionComparison comparison{choice};
    std::tie(comparison.grace, comparison.graceSource) = graceToCompare(baseline.replay);
    for (const PipelineSettings& pipeline : alternatives(choice, baseline, comparison.grace)) {
        try {
            validate(pipeline);
        } catch (const Error& error) {
            comparison.unavailable.push_back({pipeline.name, error.what()});
            continue;
        }
        comparison.options.push_back(tryOut(pipeline, choice, baseline, selection, progress));
    }
    return comparison;
}

} // namespace tideline
