#include "core/analysis/match/hypotheses.h"

#include "core/analysis/match/toggles.h"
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

/// About what one more incident has to earn.
constexpr double bitsOfRepair = 12;

enum class JobKind : std::uint8_t { OnTime, Running, BesideStream };

struct Schedule {
    JobKind kind = JobKind::OnTime;
    Duration every{};
    Duration at{};
    Duration lookback{};
    /// How much of what the rows tell it leaves to incidents, in bits, with what its own choice uses up.
    double cost = 0;

    double bits() const {
        return std::log2(usualLookbacks.size()) + (at % 1h == 0s ? 5 : 9) + (kind == JobKind::BesideStream ? 3 : 0);
    }
};

/// The moments at which a schedule needs incidents of one kind, to give the rows that it does not give by itself.
class NeededMoments {
public:
    /// Gives what that adds to their cost, which is little if one that is needed anyway serves.
    double add(Stretch moments, double bitsOfMoment) {
        const auto other = std::ranges::find_if(
            needed_, [moments](Stretch each) { return each.from < moments.to && moments.from < each.to; });
        if (other == needed_.end()) {
            needed_.push_back(moments);
            return bitsOfRepair + bitsOfMoment;
        }
        *other = {std::max(other->from, moments.from), std::min(other->to, moments.to)};
        return 0.5;
    }

private:
    Stretches needed_;
};

/// The arrival times up to which a row's events give it.
struct RowCutoffs {
    const RowEvidence* row = nullptr;
    Instant taken;
    Stretches times;
    /// What it pins down that a run falls among them.
    double bits = 0;
    /// Of the report zone, at the period's end and from `change` on.
    Duration offset{};
    Duration laterOffset{};
    Instant change = allTime.end;

    Instant lastRunBy(Instant time, const Schedule& schedule) const {
        const auto under = [&](Duration own) {
            return floorTo(time + own - schedule.at, schedule.every) + schedule.at - own;
        };
        const Instant later = under(laterOffset);
        return offset == laterOffset || later >= change ? later : under(offset);
    }
    Instant lastRunOf(const Schedule& schedule) const {
        return lastRunBy(std::min(taken, row->row->period.end + schedule.lookback - 1us), schedule);
    }

    bool isGivenBy(Instant run, JobKind kind) const {
        if (kind == JobKind::Running || run >= row->row->period.end)
            return holds(times, run);
        return kind == JobKind::OnTime ? row->row->isLacking() : !row->differs;
    }

    /// A row that an earlier run gives speaks for the schedule too, since the later ones may have been skipped.
    double costOf(const Schedule& schedule, NeededMoments& pauses, NeededMoments& backfills) const {
        const Instant run = lastRunOf(schedule);
        const Span period = row->row->period;
        if (isGivenBy(run, schedule.kind))
            return 0;
        if (row->row->isLacking()) {
            const Instant due = schedule.kind == JobKind::Running ? period.start : period.end - 1us;
            return pauses.add({-Stretch::limit, microsOf(lastRunBy(due, schedule)) + 1}, bits);
        }
        for (const Stretch stretch : times) {
            const Instant earlier = lastRunBy(std::min(Instant(Duration(stretch.to - 1)), run), schedule);
            if (isGivenBy(earlier, schedule.kind)) {
                const auto runs = static_cast<double>((run - period.start) / schedule.every);
                return pauses.add({stretch.from, microsOf(earlier) + 1}, std::min(bits, std::log2(1 + std::abs(runs))));
            }
        }
        const Stretch later{microsOf(run), microsOf(taken) + 1};
        const auto fitting = std::ranges::find_if(
            times, [later](Stretch stretch) { return stretch.to > later.from && stretch.from < later.to; });
        return fitting == times.end()
                   ? bitsOfRepair + bits
                   : backfills.add({std::max(fitting->from, later.from), std::min(fitting->to, later.to)}, bits);
    }
};

/// The run may have had the settings of any epoch, or a filter that no story has yet.
Stretches cutoffsUnderAny(const Evidence& evidence, const RowEvidence& row, std::span<const Toggle> toggles) {
    Stretches times;
    const std::size_t epochs = evidence.replay.epochs.size();
    for (std::size_t epoch = 0; epoch < epochs; ++epoch)
        std::ranges::copy(evidence.cutoffsOf(row, epoch), std::back_inserter(times));
    for (const Toggle& toggle : times.empty() ? toggles : std::span<const Toggle>())
        std::ranges::copy(toggle.cutoffsOf(evidence.replay, row, epochs - 1), std::back_inserter(times));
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
    const std::vector<Toggle> toggles = togglesOf(evidence);
    std::vector<RowCutoffs> all;
    for (const auto* rows : {&evidence.differing, &evidence.agreeing}) {
        for (const RowEvidence& row : *rows) {
            const Span period = row.row->period;
            const Instant taken = latestTimeOf(*row.taken, period.length());
            const Stretch possible{microsOf(period.start), microsOf(std::max(taken, period.end)) + 1};
            const Stretches times = cutoffsUnderAny(evidence, row, toggles);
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

/// The best start for an interval and a lookback, unless it costs more than `most`.
std::optional<Schedule> bestTimed(Schedule schedule, std::span<const Duration> starts, std::span<const RowCutoffs> rows,
                                  double most) {
    std::optional<Schedule> best;
    for (const Duration at : starts) {
        schedule.at = at;
        schedule.cost = schedule.bits();
        NeededMoments pauses;
        NeededMoments backfills;
        for (auto row = rows.begin(); row != rows.end() && schedule.cost < most; ++row)
            schedule.cost += row->costOf(schedule, pauses, backfills);
        if (schedule.cost < most)
            most = best.emplace(schedule).cost;
    }
    return best;
}

/// The cheapest first. An incident may have spoilt the rows that tell them apart.
std::vector<Schedule> bestSchedules(std::span<const RowCutoffs> rows, std::initializer_list<JobKind> kinds) {
    constexpr double widestMargin = 32;
    std::vector<Schedule> found;
    double least = HUGE_VAL;
    for (const Duration every : usualIntervals) {
        const std::vector<Duration> starts = startsWithin(every);
        for (const Duration lookback : usualLookbacks) {
            std::optional<Schedule> best;
            for (const JobKind kind : kinds) {
                const double most = best ? best->cost : least + widestMargin;
                if (const std::optional<Schedule> timed = bestTimed({kind, every, {}, lookback}, starts, rows, most))
                    best = timed;
            }
            if (best)
                least = std::min(least, found.emplace_back(*best).cost);
        }
    }
    std::erase_if(found, [least](const Schedule& each) { return each.cost > least + widestMargin; });
    std::ranges::stable_sort(found, {}, &Schedule::cost);
    return found;
}

/// Lookbacks that outlast every straggler give the same rows. Of those the likeliest stays, and the shortest, since a
/// deploy shows only in the rows that a run still reached.
std::vector<Schedule> distinct(const std::vector<Schedule>& schedules, std::size_t most) {
    std::vector<Schedule> kept;
    for (const Schedule& each : schedules) {
        const auto isTwin = [&each](const Schedule& other) {
            return other.every == each.every && other.at == each.at && other.cost == each.cost;
        };
        const auto isShorterTwin = [&](const Schedule& other) {
            return isTwin(other) && other.lookback < each.lookback;
        };
        if (kept.size() < most &&
            (std::ranges::none_of(kept, isTwin) || std::ranges::none_of(schedules, isShorterTwin)))
            kept.push_back(each);
    }
    return kept;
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
    for (const Schedule& schedule :
         distinct(bestSchedules(rows, {JobKind::OnTime, JobKind::Running}), isPlain || isBatch ? mostTried : 1)) {
        Guess& guess = guesses.emplace_back(guessOf(evidence, schedule, rows));
        if (isPlain || !isBatch)
            guess.promise = schedule.cost + bitsOfRepair * beyondAnyRun;
    }
    return guesses;
}

} // namespace

const Hypothesis scheduledJob{"", testScheduledJob};

} // namespace tideline
