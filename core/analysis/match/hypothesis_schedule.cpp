#include "core/analysis/match/hypotheses.h"

#include "core/analysis/match/other_filters.h"
#include "core/analysis/match/schedules.h"
#include "core/settings/engines.h"

#include <cmath>

// A row that a scheduled job wrote holds all that had arrived by the last run that reached it.
namespace tideline {
namespace {

using namespace std::chrono_literals;

/// The run may have had the settings of any epoch, or a filter that no story has yet.
Stretches cutoffsUnderAny(const Evidence& evidence, const RowEvidence& row, std::span<const OtherFilter> others) {
    Stretches times;
    const std::size_t epochs = evidence.replay.epochs.size();
    for (std::size_t epoch = 0; epoch < epochs; ++epoch)
        std::ranges::copy(evidence.cutoffsOf(row, epoch), std::back_inserter(times));
    for (const OtherFilter& other : times.empty() ? others : std::span<const OtherFilter>())
        std::ranges::copy(other.cutoffsOf(evidence.replay, row, epochs - 1), std::back_inserter(times));
    return times;
}

/// A time that was fitted is the earliest that gives the rows, and may lie before the run that wrote them.
Instant latestTimeOf(const ExportMatch& match, Duration period) {
    return match.fittingTimes ? std::clamp(match.fittingTimes->end - 1us, match.at, match.at + period - 1us) : match.at;
}

/// Those that tell most come first.
std::vector<RowCutoffs> cutoffsOf(const Evidence& evidence) {
    constexpr double bitsOfNoRow = 2;
    const auto offsetAt = [&evidence](Instant time) {
        return evidence.replay.pipeline.reportZone.toLocal(time).time_since_epoch() - time.time_since_epoch();
    };
    const std::vector<OtherFilter> others = otherFiltersOf(evidence);
    std::vector<RowCutoffs> all;
    for (const auto* rows : {&evidence.differing, &evidence.agreeing}) {
        for (const RowEvidence& row : *rows) {
            const Span period = row.row->period;
            const Instant taken = latestTimeOf(*row.taken, period.length());
            const Stretch possible{microsOf(period.start), microsOf(std::max(taken, period.end)) + 1};
            const Stretches times = cutoffsUnderAny(evidence, row, others);
            std::int64_t width = 0;
            for (const Stretch stretch : times)
                width = std::max(width, std::min(stretch.to, possible.to) - std::max(stretch.from, possible.from));
            if (width == 0 && !row.row->isLacking())
                continue;
            const double bits =
                row.row->isLacking() ? bitsOfNoRow : std::log2(possible.to - possible.from) - std::log2(width);
            const Instant last = std::clamp(taken, period.end, period.end + 31 * 24h);
            RowCutoffs& own =
                all.emplace_back(RowCutoffs{&row, taken, times, bits, offsetAt(period.end), offsetAt(last)});
            for (Instant time = last; own.offset != own.laterOffset && offsetAt(time) == own.laterOffset; time -= 15min)
                own.change = floorTo(time, 15min);
        }
    }
    std::ranges::stable_sort(all, std::greater(), &RowCutoffs::bits);
    return all;
}

/// What was found under a stream: an outage stood for the wait until the next run, and a deploy that a backfill
/// followed was placed by events that no run had read yet.
PipelineSettings withoutStreamGuesses(PipelineSettings pipeline, const EventLog& log) {
    std::erase_if(pipeline.restarts,
                  [](const Restart& restart) { return wasFound(restart) && restart.changes.empty(); });
    const std::vector<Incident> found = foundIncidents(pipeline, log);
    const auto deploy = std::ranges::adjacent_find(found, [](const Incident& first, const Incident& next) {
        return first.kind == IncidentKind::Deploy && !next.restarts();
    });
    return deploy == found.end() ? pipeline : withIncidentAt(pipeline, log, *deploy, std::next(deploy)->at.time);
}

Guess guessOf(const Evidence& evidence, const Schedule& schedule, std::span<const RowCutoffs> rows) {
    PipelineSettings pipeline = evidence.replay.pipeline;
    pipeline.recomputeEvery = schedule.every;
    pipeline.recomputeAt = schedule.at;
    pipeline.lookback = schedule.lookback;
    if (schedule.kind != JobKind::BesideStream) {
        pipeline = underEngine(inWholePeriods(pipeline, evidence), Engine::Batch);
        pipeline.delay = evidence.isKnown("delay") ? pipeline.delay : 0s;
        pipeline.emitMode = schedule.kind == JobKind::Running ? EmitMode::Running : EmitMode::OnTime;
        if (!evidence.replay.isBatch())
            pipeline = withoutStreamGuesses(pipeline, evidence.log());
    } else if (!evidence.isKnown("grace") && pipeline.grace) {
        pipeline.grace = 0s; // what seemed a long wait was the job
    }
    const auto given = std::ranges::count_if(rows, [&schedule](const RowCutoffs& own) {
        return own.row->differs && own.isGivenBy(own.lastRunOf(schedule), schedule.kind);
    });
    return {pipeline, static_cast<std::size_t>(given), schedule.bits()};
}

Guesses testScheduledJob(const Evidence& evidence) {
    constexpr std::size_t mostTried = 10;
    if (!evidence.facts || !evidence.hasSums() || evidence.isKnown("recompute-every"))
        return {};
    const std::vector<RowCutoffs> rows = cutoffsOf(evidence);
    const bool isBatch = evidence.replay.isBatch();
    Guesses guesses;
    if (!isBatch) {
        if (Guess beside = guessOf(evidence, bestSchedules(rows, {JobKind::BesideStream}).front(), rows);
            beside.rows > 0)
            guesses.push_back(std::move(beside));
    }
    if (evidence.isKnown("engine") || evidence.isKnown("grace") || evidence.isKnown("policy"))
        return guesses;
    const auto beyondAnyRun = static_cast<double>(evidence.differing.size() + evidence.agreeing.size() - rows.size());
    const bool isPlain = foundIncidents(evidence.replay.pipeline, evidence.log()).empty();
    for (const Schedule& schedule : distinctSchedules(bestSchedules(rows, {JobKind::OnTime, JobKind::Running}),
                                                      isPlain || isBatch ? mostTried : 1)) {
        Guess& guess = guesses.emplace_back(guessOf(evidence, schedule, rows));
        if (isPlain || !isBatch)
            guess.expectedMisfit = schedule.cost + bitsOfRepair * beyondAnyRun;
    }
    return guesses;
}

} // namespace

const Hypothesis scheduledJob{"", testScheduledJob};

} // namespace tideline
