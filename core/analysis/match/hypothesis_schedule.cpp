#include "core/analysis/match/hypotheses.h"

#include "core/settings/engines.h"

#include <cmath>

// A row that a scheduled job wrote holds all that had arrived by the last run that reached it.
namespace tideline {
namespace {

using namespace std::chrono_literals;

/// The likeliest first.
constexpr auto usualIntervals = std::to_array<Duration>({24h, 1h, 6h, 12h, 4h, 3h, 2h, 8h, 30min, 15min, 10min, 5min});
constexpr auto usualLookbacks =
    std::to_array<Duration>({endless, 24h, 72h, 48h, 7 * 24h, 1h,   2h,       3h,       6h,       12h,
                             4h,      8h,  36h, 96h, 120h,    144h, 10 * 24h, 14 * 24h, 30 * 24h, 30min});

/// The arrival times up to which a row's events give it.
struct RowCutoffs {
    const RowEvidence* row = nullptr;
    Stretches times;
    /// Of the report zone, at the period's end and from `change` on.
    Duration offset{};
    Duration laterOffset{};
    Instant change = allTime.end;

    Instant lastRunBy(Instant time, Duration every, Duration at) const {
        const auto under = [&](Duration own) { return floorTo(time + own - at, every) + at - own; };
        return under(laterOffset) >= change ? under(laterOffset) : under(offset);
    }

    bool has(Instant time) const {
        return std::ranges::any_of(times, [time](Stretch stretch) { return stretch.contains(microsOf(time)); });
    }
};

std::vector<RowCutoffs> cutoffsOf(const Evidence& evidence, std::span<const RowEvidence> rows) {
    const auto offsetAt = [&evidence](Instant time) {
        return evidence.replay.pipeline.reportZone.toLocal(time).time_since_epoch() - time.time_since_epoch();
    };
    std::vector<RowCutoffs> all;
    for (const RowEvidence& row : rows) {
        const Instant end = row.row->period.end;
        Stretches times;
        // The run had the settings of any one epoch.
        for (std::size_t epoch = 0; epoch < evidence.replay.epochs.size(); ++epoch)
            std::ranges::copy(evidence.cutoffsOf(row, epoch), std::back_inserter(times));
        const Instant last = std::clamp(row.taken->at, end, end + 31 * 24h);
        RowCutoffs& own = all.emplace_back(RowCutoffs{&row, times, offsetAt(end), offsetAt(last)});
        for (Instant time = last; own.offset != own.laterOffset && offsetAt(time) == own.laterOffset; time -= 15min)
            own.change = floorTo(time, 15min);
    }
    return all;
}

enum class JobKind : std::uint8_t { Running, OnTime, BesideStream };

struct Schedule {
    Duration every;
    Duration at;
    Duration lookback;
    /// For each kind of job: how many rows it gives, and how many of those differ now.
    std::array<std::pair<std::size_t, std::size_t>, 3> rows{};

    void judge(const RowCutoffs& own) {
        const RowEvidence& row = *own.row;
        const Instant end = row.row->period.end;
        const Instant run = own.lastRunBy(std::min(row.taken->at, end + lookback - 1us), every, at);
        const bool gives = own.has(run);
        const std::array verdicts{gives, run < end ? row.row->isLacking() : gives, run < end ? !row.differs : gives};
        for (std::size_t kind = 0; kind < verdicts.size(); ++kind) {
            rows.at(kind).first += verdicts.at(kind) ? 1 : 0;
            rows.at(kind).second += verdicts.at(kind) && row.differs ? 1 : 0;
        }
    }
};

/// Whole hours come first.
std::vector<Duration> startsWithin(Duration every) {
    std::vector<Duration> starts;
    for (Duration at{}; at < every; at += 5min)
        starts.push_back(at);
    std::ranges::stable_sort(starts, {},
                             [](Duration at) { return (at % 1h != 0s) + (at % 30min != 0s) + (at % 15min != 0s); });
    return starts;
}

/// What was found under a stream: an outage stood for the wait until the next run, and a deploy that a backfill
/// followed was placed by events that no run had read yet.
PipelineSettings withoutStreamGuesses(PipelineSettings pipeline, const EventLog& log) {
    std::erase_if(pipeline.restarts,
                  [](const Restart& restart) { return !restart.possible.earliest.empty() && restart.changes.empty(); });
    const std::vector<Incident> found = foundIncidents(pipeline, log);
    const auto deploy = std::ranges::adjacent_find(found, [](const Incident& first, const Incident& next) {
        return first.kind == IncidentKind::Deploy && !next.restarts();
    });
    return deploy == found.end() ? pipeline : withIncidentAt(pipeline, log, *deploy, std::next(deploy)->at.time);
}

Guess guessOf(const Evidence& evidence, const Schedule& schedule, JobKind kind) {
    PipelineSettings pipeline = evidence.replay.pipeline;
    pipeline.recomputeEvery = schedule.every;
    pipeline.recomputeAt = schedule.at;
    pipeline.lookback = schedule.lookback;
    if (kind != JobKind::BesideStream) {
        pipeline = underEngine(inWholePeriods(pipeline, evidence), Engine::Batch);
        pipeline.delay = evidence.isKnown("delay") ? pipeline.delay : 0s;
        pipeline.emitMode = kind == JobKind::Running ? EmitMode::Running : EmitMode::OnTime;
        if (!evidence.replay.isBatch())
            pipeline = withoutStreamGuesses(pipeline, evidence.log());
    } else if (!evidence.isKnown("grace") && pipeline.grace) {
        pipeline.grace = 0s; // what seemed a long wait was the job
    }
    return {pipeline, schedule.rows.at(static_cast<std::size_t>(kind)).second,
            std::log2(usualLookbacks.size()) + (schedule.at % 1h == 0s ? 5 : 9) +
                (kind == JobKind::BesideStream ? 3 : 0)};
}

/// For each kind of job the best schedule of each interval, those that give most rows first.
std::array<std::vector<Schedule>, 3> bestSchedules(const Evidence& evidence) {
    std::vector<RowCutoffs> rows = cutoffsOf(evidence, evidence.differing);
    std::ranges::move(cutoffsOf(evidence, evidence.agreeing), std::back_inserter(rows));
    std::array<std::vector<Schedule>, 3> best;
    for (const Duration every : usualIntervals) {
        for (std::vector<Schedule>& ofKind : best)
            ofKind.push_back({every, 0s, endless});
        for (const Duration at : startsWithin(every)) {
            for (const Duration lookback : usualLookbacks) {
                Schedule schedule{every, at, lookback};
                for (const RowCutoffs& row : rows)
                    schedule.judge(row);
                for (std::size_t kind = 0; kind < best.size(); ++kind) {
                    if (schedule.rows.at(kind).first > best.at(kind).back().rows.at(kind).first)
                        best.at(kind).back() = schedule;
                }
            }
        }
    }
    for (std::size_t kind = 0; kind < best.size(); ++kind)
        std::ranges::stable_sort(best.at(kind), std::greater(),
                                 [kind](const Schedule& each) { return each.rows.at(kind).first; });
    return best;
}

/// An incident may have spoilt the rows that tell the interval or the lookback.
void proposeRunnersUp(const Evidence& evidence, std::span<const Schedule> best, JobKind kind, Guesses& guesses) {
    for (const Schedule& other : best.subspan(1, 3))
        guesses.push_back(guessOf(evidence, other, kind));
    const Schedule& found = best.front();
    const Duration period = evidence.differing.front().row->period.length();
    for (const Duration lookback : usualLookbacks) {
        if (lookback >= period - 1h && lookback <= 7 * std::max(period, found.every) &&
            (period < 23h || lookback % 24h == 0s))
            guesses.push_back(guessOf(evidence, {found.every, found.at, lookback}, kind));
    }
}

Guesses testScheduledJob(const Evidence& evidence) {
    if (!evidence.facts || !evidence.hasSums() || evidence.isKnown("recompute-every"))
        return {};
    const auto& [running, onTime, beside] = bestSchedules(evidence);
    Guesses guesses;
    if (!evidence.replay.isBatch() && beside.front().rows[2].second > 0)
        guesses.push_back(guessOf(evidence, beside.front(), JobKind::BesideStream));
    if (evidence.isKnown("engine") || evidence.isKnown("grace") || evidence.isKnown("policy"))
        return guesses;
    for (Guess guess :
         {guessOf(evidence, running.front(), JobKind::Running), guessOf(evidence, onTime.front(), JobKind::OnTime)}) {
        guesses.push_back(guess);
        // A backfill may have stood for a run of the true schedule.
        if (std::erase_if(guess.pipeline.backfills, [](const auto& each) { return !each.possible.earliest.empty(); }) >
            0)
            guesses.push_back(guess);
    }
    if (onTime.front().rows[1].first > running.front().rows[0].first)
        proposeRunnersUp(evidence, onTime, JobKind::OnTime, guesses);
    else if (running.front().rows[0].second > 0)
        proposeRunnersUp(evidence, running, JobKind::Running, guesses);
    return guesses;
}

/// Each row that stopped short names the runs after its last one, and pauses that overlap are one.
Guesses testSkippedRuns(const Evidence& evidence) {
    constexpr std::size_t mostTried = 8;
    const Replay& replay = evidence.replay;
    std::vector<JobRun> runs = replay.isBatch() ? replay.watermarked->runs : std::vector<JobRun>();
    std::erase_if(runs, [](const JobRun& run) { return run.backfill; });
    std::map<Span, std::size_t> pauses;
    for (const RowCutoffs& own :
         cutoffsOf(evidence, runs.empty() ? std::span<const RowEvidence>() : evidence.differing)) {
        const MatchedRow& row = *own.row->row;
        const auto last = std::find_if(runs.rbegin(), runs.rend(), [&](const JobRun& run) {
            return run.position <= own.row->taken->position && run.reaches(row.period);
        });
        const auto good = std::find_if(last, runs.rend(), [&](const JobRun& run) {
            return own.has(run.at) || (row.isLacking() && replay.dueUpTo(run) < row.period.end);
        });
        if (good != last)
            ++pauses[{good == runs.rend() ? evidence.log().arrivalSpan().start : good->at, last->at + 1s}];
    }
    std::vector<std::pair<Span, std::size_t>> all;
    for (const auto& [pause, rows] : pauses) {
        if (all.empty() || pause.start > all.back().first.end)
            all.emplace_back(pause, 0);
        all.back() = {hullOf(all.back().first, pause), all.back().second + rows};
    }
    all.insert(all.end(), pauses.begin(), pauses.end());
    all.resize(std::min(all.size(), mostTried));
    Guesses guesses;
    guesses.reserve(all.size());
    for (const auto& [pause, rows] : all)
        guesses.push_back(
            {withRestart(replay.pipeline, evidence.log(), pause.start, {.skipTo = isoTime(pause.end)}), rows});
    return guesses;
}

} // namespace

const Hypothesis scheduledJob{"", testScheduledJob};
const Hypothesis skippedRuns{"some scheduled runs had not happened", testSkippedRuns};

} // namespace tideline
