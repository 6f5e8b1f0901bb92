#include "core/analysis/match/schedules.h"

#include <cmath>

namespace tideline {
namespace {

using namespace std::chrono_literals;

/// The likeliest first.
constexpr auto usualIntervals = std::to_array<Duration>({24h, 1h, 6h, 12h, 4h, 3h, 2h, 8h, 30min, 15min, 10min, 5min});
constexpr auto usualLookbacks =
    std::to_array<Duration>({endless, 24h, 72h, 48h, 7 * 24h, 1h,   2h,       3h,       6h,       12h,
                             4h,      8h,  36h, 96h, 120h,    144h, 10 * 24h, 14 * 24h, 30 * 24h, 30min});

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

/// A row that an earlier run gives speaks for the schedule too, since the later ones may have been skipped.
double costOf(const RowCutoffs& own, const Schedule& schedule, NeededMoments& pauses, NeededMoments& backfills) {
    const Instant run = own.lastRunOf(schedule);
    const Span period = own.row->row->period;
    if (own.isGivenBy(run, schedule.kind))
        return 0;
    if (own.row->row->isLacking()) {
        const Instant due = schedule.kind == JobKind::Running ? period.start : period.end - 1us;
        return pauses.add({-Stretch::limit, microsOf(own.lastRunBy(due, schedule)) + 1}, own.bits);
    }
    for (const Stretch stretch : own.times) {
        const Instant earlier = own.lastRunBy(std::min(Instant(Duration(stretch.to - 1)), run), schedule);
        if (own.isGivenBy(earlier, schedule.kind)) {
            const auto runs = static_cast<double>((run - period.start) / schedule.every);
            return pauses.add({stretch.from, microsOf(earlier) + 1}, std::min(own.bits, std::log2(1 + std::abs(runs))));
        }
    }
    const Stretch later{microsOf(run), microsOf(own.taken) + 1};
    const auto fitting = std::ranges::find_if(
        own.times, [later](Stretch stretch) { return stretch.to > later.from && stretch.from < later.to; });
    return fitting == own.times.end()
               ? bitsOfRepair + own.bits
               : backfills.add({std::max(fitting->from, later.from), std::min(fitting->to, later.to)}, own.bits);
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
            schedule.cost += costOf(*row, schedule, pauses, backfills);
        if (schedule.cost < most)
            most = best.emplace(schedule).cost;
    }
    return best;
}

} // namespace

double Schedule::bits() const {
    return std::log2(usualLookbacks.size()) + (at % 1h == 0s ? 5 : 9) + (kind == JobKind::BesideStream ? 3 : 0);
}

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

std::vector<Schedule> distinctSchedules(const std::vector<Schedule>& schedules, std::size_t most) {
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

} // namespace tideline
