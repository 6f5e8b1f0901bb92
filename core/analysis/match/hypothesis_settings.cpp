#include "core/analysis/match/hypotheses.h"

#include "core/analysis/match/chance.h"
#include "core/analysis/match/fit_rows.h"
#include "core/base/time/duration_text.h"
#include "core/base/time/timestamp_text.h"
#include "core/engine/window/window_assigner.h"

#include <cmath>

// The settings of the one fixed job were chosen by rows that an incident may have spoilt.
namespace tideline {
namespace {

using namespace std::chrono_literals;

void proposeWaits(const Evidence& evidence, Guesses& guesses) {
    const Replay& replay = evidence.replay;
    WindowAssigner assigner(replay.pipeline);
    std::vector<Stretches> waits;
    for (const auto* rows : {&evidence.differing, &evidence.agreeing}) {
        for (const RowEvidence& row : *rows) {
            const auto couldCount = [&](const RowEvidence::Event& event) {
                return event.counted || isRefused(replay.fates[event.row]) ? 1 : 0;
            };
            const auto waitFor = [&](Row event) -> std::int64_t {
                const Judgement judged = replay.judgementOf(event);
                const Instant end = std::min(assigner.lastEnd(replay.log->eventTime[event]), row.row->period.end);
                return judged.watermark < end - judged.epoch.settings.delay
                           ? 0
                           : (judged.watermark + judged.epoch.settings.delay - end).count() + 1;
            };
            waits.push_back(RunningSums(replay, row, RunningSums::Goal::Shown, couldCount, waitFor).endsFrom());
        }
    }
    const std::span<const Stretches> ofDiffering = std::span(waits).first(evidence.differing.size());
    std::vector<Vote> votes =
        leadingVotes({ofDiffering.begin(), ofDiffering.end()}, 2, openWaits(evidence.facts->known));
    for (const Vote& vote : votes) {
        // The rows that agree narrow it down.
        const Stretch stretch = voteOn(waits, vote.stretch).stretch;
        // They are only a sample, so the wait that changes least is tried too.
        constexpr std::int64_t near = Duration(5min).count();
        const Duration now = replay.pipeline.delay + replay.pipeline.graceInForce();
        const Stretch nearest = now.count() < stretch.from
                                    ? Stretch{stretch.from, std::min(stretch.to, stretch.from + near)}
                                    : Stretch{std::max(stretch.from, stretch.to - near), stretch.to};
        for (const Stretch each : {stretch, nearest}) {
            PipelineSettings& pipeline = guesses.emplace_back(Guess{replay.pipeline, vote.rows, 4}).pipeline;
            setWait(pipeline, evidence.facts->known, each.to == Stretch::limit ? endless : roundValueIn(each),
                    pipeline.delay);
        }
    }
}

Guesses testOtherWait(const Evidence& evidence) {
    Guesses guesses;
    if (!evidence.facts)
        return guesses;
    const PipelineSettings& now = evidence.replay.pipeline;
    if (!evidence.replay.isBatch())
        proposeWaits(evidence, guesses);
    if (!evidence.isKnown("emit") && (now.emitMode == EmitMode::Running || now.emitMode == EmitMode::OnTime))
        guesses.emplace_back(Guess{now, 0, 1}).pipeline.emitMode =
            now.emitMode == EmitMode::Running ? EmitMode::OnTime : EmitMode::Running;
    const bool hasRestarts = !now.restarts.empty() && !evidence.replay.isBatch();
    for (const Duration delay : evidence.isKnown("delay") ? std::span<const Duration>() : usualDelays) {
        const auto propose = [&](Duration wait) {
            PipelineSettings& pipeline = guesses.emplace_back(Guess{now, 0, std::log2(usualDelays.size())}).pipeline;
            pipeline.delay = delay;
            setWait(pipeline, evidence.facts->known, std::clamp(wait, delay, endless), delay);
        };
        if (now.emitMode != EmitMode::Running)
            propose(now.delay + now.graceInForce());
        // No sum tells what a longer wait would add to a window that a restart has emptied.
        if (hasRestarts)
            propose(delay + now.graceInForce());
    }
    return guesses;
}

/// Another gap, whole periods in place of shorter windows, or a sum of another column.
Guesses testOtherDefinition(const Evidence& evidence) {
    Guesses guesses;
    if (!evidence.facts)
        return guesses;
    const PipelineSettings& now = evidence.replay.pipeline;
    for (const Duration gap : now.window.isSession() ? usualGaps : std::span<const Duration>())
        guesses.emplace_back(Guess{now, 0, std::log2(usualGaps.size())}).pipeline.window =
            parseWindow("session:" + durationText(gap));
    guesses.push_back({.pipeline = inWholePeriods(now, evidence), .expectedMisfit = 0});
    for (std::size_t i = 0; i < now.figures.size(); ++i) {
        for (const FigureSpec& other : evidence.facts->specs) {
            if (now.figures[i].traits().sumsAmounts() && other.traits().sumsAmounts())
                guesses.emplace_back(Guess{now, 0, std::log2(evidence.facts->specs.size())})
                    .pipeline.figures[i]
                    .column = other.column;
        }
    }
    return guesses;
}

/// An incident may have spoilt all the rows after the clocks changed in one zone and not in another.
Guesses zonesThatPart(const Evidence& evidence) {
    const auto offsetsOf = [&evidence](const Zone& zone) {
        return std::pair(zone.toLocal(evidence.agreeing.front().row->period.start),
                         zone.toLocal(evidence.differing.back().row->period.start));
    };
    const auto own = offsetsOf(evidence.replay.pipeline.reportZone);
    std::set seen{own};
    Guesses guesses;
    for (const Zone& zone : evidence.facts->zones) {
        if (const auto offsets = offsetsOf(zone); offsets.first == own.first && seen.insert(offsets).second)
            guesses.emplace_back(Guess{evidence.replay.pipeline, 0, 2, HUGE_VAL}).pipeline.reportZone = zone;
    }
    return guesses;
}

/// A shop that is shut at night has the same days in many zones, and then only the time of an export tells them apart.
Guesses testOtherZone(const Evidence& evidence) {
    constexpr std::size_t mostTried = 12;
    const ExportMatch& taken = *evidence.differing.front().taken;
    const std::optional<WrittenTime> written = parseTimestamp(taken.file.taken);
    if (!evidence.facts || evidence.isKnown("report-zone") || !evidence.replay.incidents().empty())
        return {};
    Guesses guesses = evidence.agreeing.empty() ? Guesses() : zonesThatPart(evidence);
    if (taken.file.taken.empty() || (written && written->offset))
        return guesses;
    std::vector zones{evidence.facts->likeliestZone()};
    std::ranges::copy_n(evidence.facts->zones.begin(), std::min(evidence.facts->zones.size(), mostTried),
                        std::back_inserter(zones));
    for (std::size_t i = 0; i < zones.size(); ++i)
        guesses.emplace_back(Guess{inWholePeriods(evidence.replay.pipeline, evidence), 0, bitsToPick(i, zones.size())})
            .pipeline.reportZone = zones[i];
    return guesses;
}

} // namespace

PipelineSettings inWholePeriods(PipelineSettings pipeline, const Evidence& evidence) {
    const Span period = evidence.differing.front().row->period;
    if (pipeline.window.kind != WindowKind::Tumbling || period.length() <= pipeline.window.size ||
        evidence.isKnown("window"))
        return pipeline;
    setWindows(pipeline, std::array{period});
    // Shorter windows show a period while it is still going on.
    pipeline.emitMode = evidence.isKnown("emit") ? pipeline.emitMode : EmitMode::Running;
    return pipeline;
}

const Hypothesis otherWait{"", testOtherWait};
const Hypothesis otherZone{"", testOtherZone};
const Hypothesis otherDefinition{"", testOtherDefinition};

} // namespace tideline
