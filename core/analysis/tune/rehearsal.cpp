#include "core/analysis/tune/rehearsal.h"

#include "core/analysis/stats/arrivals.h"
#include "core/analysis/stats/round_durations.h"
#include "core/analysis/tune/cell_meter.h"
#include "core/analysis/tune/sweep.h"
#include "core/base/error.h"
#include "core/base/parallel/parallel.h"
#include "core/base/time/duration_text.h"
#include "core/settings/setting_table.h"
#include "core/source/load/log_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tideline {
namespace {

using namespace std::chrono_literals;

std::vector<std::string> usualTroubles(const EventLog& log, Engine engine) {
    const Span all = log.arrivalSpan();
    const auto since = [&all](Instant time) {
        return durationText(std::chrono::floor<std::chrono::seconds>(time - all.start));
    };
    const std::vector<Instant>& arrivals = log.arrivalTime.values;
    Span silence;
    // Logs peter out, and the gaps between their last stragglers are no outage.
    for (std::size_t i = 1; i < arrivals.size() * 49 / 50; ++i)
        silence = arrivals[i] - arrivals[i - 1] > silence.length() ? Span{arrivals[i - 1], arrivals[i]} : silence;
    const Arrivals steps = arrivalsOf(log, std::nullopt);
    const Instant peak = std::clamp(steps.startOf(steps.busiest()) + steps.step / 2, all.start, all.end);
    const Duration day = std::min<Duration>(roundAtLeast(all.length() / 8), 24h);
    std::vector troubles{
        fmt::format("silent-partition:at={},for={}", since(all.start + all.length() / 3), durationText(day)),
        fmt::format("outage:at={},for={}", since(std::max(silence.start, all.start)),
                    durationText(roundedAbove(std::max(2 * silence.length(), all.length() / 120)))),
        fmt::format("restart:at={},checkpoint={}", isoTime(peak),
                    isoTime(std::max(peak - std::min<Duration>(day, 5min), all.start))),
        fmt::format("restart:at={},state=lost", isoTime(peak)),
        fmt::format("backfill:at={},from={}", isoTime(peak), isoTime(peak - day))};
    // A batch job keeps no state between its runs.
    std::erase_if(troubles,
                  [engine](const std::string& each) { return engine == Engine::Batch && each.starts_with("restart"); });
    return troubles;
}

/// In the order to try them.
std::vector<Assignments> remediesFor(const Rehearsal& failed, const EventLog& log, const Rehearsals& all) {
    const Target& target = all.target;
    const SweepCell& cell = *failed.cell;
    SourceSettings source;
    PipelineSettings alone;
    addTrouble(failed.trouble, source, alone);
    if (!alone.restarts.empty() && std::exchange(alone.restarts.front().losesState, false))
        return {{{"rehearsal", "restart:" + toString(alone.restarts.front())}}};
    if (!alone.backfills.empty() && !meets(target, Limit::Final, cell)) {
        alone.backfills.front().from = isoTime(cell.of(Limit::Final).worst->at - *target.maxFinal);
        return {{{"rehearsal", "backfill:" + toString(alone.backfills.front())}}};
    }
    std::vector<Assignments> remedies;
    if (!meets(target, Limit::Wait, cell) || !meets(target, Limit::Final, cell) || !meets(target, Limit::Open, cell)) {
        for (const Duration timeout : idleTimeoutsFor(log, all.pipeline, target))
            remedies.push_back({{"idle-after", durationText(timeout)}});
        const Duration tick = roundAtLeast(target.maxWait.value_or(10min) / 10);
        remedies.push_back({{"watermark-from", "clock"}, {"watermark-every", durationText(tick)}});
    }
    if (!meets(target, Limit::Completeness, cell)) {
        const Duration grace =
            target.maxFinal ? *target.maxFinal * 3 / 4 : 2 * cell.grace + log.arrivalSpan().length() / 8;
        remedies.push_back({{"grace", durationText(roundedAbove(grace))}, {"policy", "restate"}});
    }
    // After a restart a straggler can open a final window afresh.
    if (!alone.restarts.empty())
        remedies.push_back({{"stale-after", durationText(roundedAbove(cell.delay + cell.grace))}});
    return remedies;
}

void rehearseOne(Rehearsal& rehearsal, std::shared_ptr<const EventLog> log, const Rehearsals& all,
                 const Progress& progress) {
    SourceSettings source = log->origin ? log->origin->source : SourceSettings();
    PipelineSettings troubled = all.pipeline;
    const std::size_t faults = source.faults.size();
    addTrouble(rehearsal.trouble, source, troubled);
    if (source.faults.size() > faults && !log->origin)
        throw Error("a fault needs the log's source, which a masked report does not read");
    if (source.faults.size() > faults)
        log = std::make_shared<const EventLog>(readTable(log->origin->table, source, troubled, progress));
    const auto added =
        troubled.restarts.empty() && troubled.backfills.empty() ? AddedEvents::Forget : AddedEvents::Keep;
    const Replay replayed = replay(log, troubled, progress, added);
    const CellMeter meter(replayed, all.target, tunedFigure(troubled, all.target), progress);
    rehearsal.cell = meter.measure(replayed, CellMeter::Detail::All, progress);
    // What fails on the log as recorded is to be mended first.
    if (meetsAll(all.target, *rehearsal.cell) || (!rehearsal.trouble.empty() && !meetsAll(all.target, all.recorded())))
        return;
    for (const Assignments& remedy : remediesFor(rehearsal, *log, all)) {
        const std::string* otherWay = valueIn(remedy, "rehearsal");
        PipelineSettings mended = all.pipeline;
        addTrouble(otherWay ? *otherWay : rehearsal.trouble, source, mended);
        try {
            for (const auto& [name, value] : otherWay ? Assignments() : remedy)
                setByName(name, {value}, source, mended);
            if (meetsAll(all.target, meter.measure(replay(log, mended, progress, added),
                                                   CellMeter::Detail::WhatIsLimited, progress))) {
                rehearsal.remedy = remedy;
                return;
            }
        } catch (const Error&) { // what the engine lacks is no remedy
        }
    }
}

} // namespace

Rehearsals rehearse(const std::shared_ptr<const EventLog>& log, const PipelineSettings& pipeline, const Target& target,
                    const Progress& progress) {
    Rehearsals all{pipeline, target, log->arrivalSpan(), {{}}};
    if (target.rehearsals.empty())
        all.target.rehearsals = usualTroubles(*log, pipeline.engine);
    rehearseOne(all.rows.front(), log, all, progress);
    all.rows.resize(1 + all.target.rehearsals.size());
    parallelFor(all.target.rehearsals.size(), progress, "Rehearsing", [&](std::size_t i) {
        Rehearsal& rehearsal = all.rows[i + 1] = {all.target.rehearsals[i]};
        try {
            rehearseOne(rehearsal, log, all, progress);
        } catch (const Error& error) { // it stands in the rehearsal's row, and the others still say something
            rehearsal.problem = error.what();
        }
    });
    return all;
}

} // namespace tideline
