#pragma once

#include "core/analysis/match/row_evidence.h"

// Which schedules of a batch job give the rows of an export most cheaply, in the bits of chance.h.
namespace tideline {

/// About what one more incident has to earn.
inline constexpr double bitsOfRepair = 12;

enum class JobKind : std::uint8_t { OnTime, Running, BesideStream };

struct Schedule {
    JobKind kind = JobKind::OnTime;
    Duration every{};
    Duration at{};
    Duration lookback{};
    /// How much of what the rows tell it leaves to incidents, in bits, with what its own choice uses up.
    double cost = 0;

    double bits() const;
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
        return lastRunBy(std::min(taken, row->row->period.end + schedule.lookback - Duration(1)), schedule);
    }

    bool isGivenBy(Instant run, JobKind kind) const {
        if (kind == JobKind::Running || run >= row->row->period.end)
            return holds(times, run);
        return kind == JobKind::OnTime ? row->row->isLacking() : !row->differs;
    }
};

/// The cheapest first. An incident may have spoilt the rows that tell them apart.
std::vector<Schedule> bestSchedules(std::span<const RowCutoffs> rows, std::initializer_list<JobKind> kinds);

/// Lookbacks that outlast every straggler give the same rows. Of those the likeliest stays, and the shortest, since a
/// deploy shows only in the rows that a run still reached.
std::vector<Schedule> distinctSchedules(const std::vector<Schedule>& schedules, std::size_t most);

} // namespace tideline
