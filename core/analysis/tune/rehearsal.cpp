#include "core/analysis/tune/rehearsal.h"

#include "core/analysis/stats/round_durations.h"
#include "core/analysis/tune/cell_meter.h"
#include "core/analysis/tune/sweep.h"
#include "core/base/error.h"
#include "core/base/time/duration_text.h"
#include "core/settings/scenario.h"
#include "core/settings/setting_table.h"
#include "core/source/load/log_reader.h"

#include <fmt/format.h>

#include <algorithm>

namespace tideline {
namespace {

using namespace std::chrono_literals;

std::vector<std::string> usualTroubles(const EventLog& log) {
    const Span all = log.arrivalSpan();
    const auto since = [&all](Instant time) {
        return durationText(std::chrono::floor<std::chrono::seconds>(time - all.start));
    };
    const std::vector<Instant>& arrivals = log.arrivalTime.values;
    Span silence;
    // Logs peter out, and the gaps between their last stragglers are no outage.
    for (std::size_t i = 1; i < arrivals.size() * 49 / 50; ++i)
        silence = arrivals[i] - arrivals[i - 1] > silence.length() ? Span{arrivals[i - 1], arrivals[i]} : silence;
    return {fmt::format("silent-partition:at={},for={}", since(all.start + all.length() / 3),
                        durationText(std::min<Duration>(roundAtLeast(all.length() / 8), 24h))),
            fmt::format("outage:at={},for={}", since(std::max(silence.start, all.start)),
                        durationText(roundedAbove(std::max(2 * silence.length(), all.length() / 120))))};
}

/// In the order to try them.
std::vector<Assignments> remediesFor(const Rehearsal& failed, const EventLog& log, const Rehearsals& all) {
    const Target& target = all.target;
    const SweepCell& cell = *failed.cell;
    std::vector<Assignments> remedies;
    if (!meets(target, Limit::Wait, cell) || !meets(target, Limit::Final, cell)) {
        for (const Duration timeout : idleTimeoutsFor(log, all.pipeline, target))
            remedies.push_back({{"idle-after", durationText(timeout)}});
        remedies.push_back({{"watermark-from", "clock"}});
    } else if (!meets(target, Limit::Completeness, cell)) {
        const Duration grace =
            target.maxFinal ? *target.maxFinal * 3 / 4 : 2 * cell.grace + log.arrivalSpan().length() / 8;
        remedies.push_back({{"grace", durationText(roundedAbove(grace))}, {"policy", "restate"}});
    }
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
    const Replay replayed = replay(log, troubled, progress);
    const CellMeter meter(replayed, all.target, tunedFigure(troubled, all.target), progress);
    rehearsal.cell = meter.measure(replayed, CellMeter::Detail::All, progress);
    for (const Assignments& remedy : remediesFor(rehearsal, *log, all)) {
        PipelineSettings mended = troubled;
        for (const auto& [name, value] : remedy)
            setByName(name, {value}, source, mended);
        try {
            validate(mended);
        } catch (const Error&) { // what the engine lacks is no remedy
            continue;
        }
        if (meetsAll(all.target,
                     meter.measure(replay(log, mended, progress), CellMeter::Detail::WhatIsLimited, progress))) {
            rehearsal.remedy = remedy;
            return;
        }
    }
}

} // namespace

Rehearsals rehearse(const std::shared_ptr<const EventLog>& log, const PipelineSettings& pipeline, const Target& target,
                    const Progress& progress) {
    Rehearsals all{pipeline, target, log->arrivalSpan(), {{}}};
    if (target.rehearsals.empty())
        all.target.rehearsals = usualTroubles(*log);
    rehearseOne(all.rows.front(), log, all, progress);
    for (const std::string& trouble : all.troubles()) {
        Rehearsal rehearsal{trouble};
        try {
            rehearseOne(rehearsal, log, all, progress);
        } catch (const Error& error) { // it stands in the rehearsal's row, and the others still say something
            rehearsal.problem = error.what();
        }
        all.rows.push_back(std::move(rehearsal));
    }
    return all;
}

} // namespace tideline
