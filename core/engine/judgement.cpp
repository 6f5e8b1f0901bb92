// What a replay says of its own decisions.

#include "core/engine/replay.h"

namespace tideline {
namespace {

/// The first step, in any epoch, at which the watermark reaches what `wanted` gives for that epoch's trigger.
template <typename Wanted>
std::optional<Position> firstReaching(const Replay& replay, std::optional<KeyId> key, Wanted wanted) {
    std::optional<Position> found;
    for (std::size_t epoch = 0; !found && epoch <= replay.watermarks().epochAt(replay.end()); ++epoch)
        found = replay.watermarks().reaching(wanted(replay.epochs[epoch].trigger), key, epoch);
    return found;
}

template <typename Test>
std::optional<Position> firstRunWith(const std::vector<JobRun>& runs, Test test) {
    for (auto first = runs.begin(); first != runs.end();) {
        const auto end = runs.begin() + static_cast<std::ptrdiff_t>(first->nextUnusual);
        if (const auto found = std::partition_point(first, end, std::not_fn(test)); found != end)
            return found->position;
        first = end;
    }
    return std::nullopt;
}

} // namespace

const JobRun* Replay::lastRunBy(Position position) const {
    const auto past = std::ranges::upper_bound(watermarked->runs, position, {}, &JobRun::position);
    return past == watermarked->runs.begin() ? nullptr : &*std::prev(past);
}

std::span<const SecondReading> Replay::secondReadingsOf(Row row) const {
    return std::ranges::equal_range(secondReadings, row, {}, &SecondReading::row);
}

Position Replay::counterpartOf(Position position, const Replay& other) const {
    const WatermarkTrace& theirs = other.watermarks();
    if (watermarks().isFlush(position))
        return theirs.end();
    if (const std::optional<Rereading> again = watermarks().rereadingAt(position)) {
        const auto index = static_cast<std::size_t>(
            std::ranges::lower_bound(watermarks().rereadings(), again->step, {}, &Rereading::step) -
            watermarks().rereadings().begin());
        if (index < theirs.rereadings().size())
            return theirs.ofStep(
                std::min(theirs.rereadings()[index].step + position.steps - again->step, theirs.steps()));
    }
    // Events can share an arrival time.
    const Position byTime = theirs.at(timeOf(position), *log);
    if (watermarks().isTimer(position) && byTime.rows == position.rows)
        return byTime;
    return position.rows == 0 ? Position() : theirs.after(*position.lastRow());
}

Judgement Replay::judgementOf(Row row) const {
    for (const SecondReading& reading : secondReadingsOf(row)) {
        if (reading.decides)
            return {epochAt(reading.position), reading.position, watermarks().valueAt(reading.position)};
    }
    const Position position = watermarks().takingOf(row);
    // That no run counts an event is known only at the end.
    return {isBatch() && !isTaken(fates[row]) ? epochs.back() : epochAt(position), position, watermarks().metBy(row)};
}

Duration Replay::latenessOf(Row row) const {
    if (isBatch())
        return isNotable(fates[row]) && !isGuarded(fates[row]) ? log->delayOf(row) : Duration();
    return std::max(judgementOf(row).watermark, log->eventTime[row]) - log->eventTime[row];
}

Deadline Replay::deadlineOf(Instant graceStart, Position position) const {
    const Instant closes = epochAt(position).trigger.closesAt(graceStart);
    return {graceStart, isBatch() || closes - graceStart == endless ? std::nullopt : std::optional(closes)};
}

Instant Replay::closedUpTo(Position position, std::optional<KeyId> key) const {
    if (!isBatch())
        return epochAt(position).trigger.closedUpTo(watermarks().valueAt(position, key));
    const JobRun* run = lastRunBy(position);
    return run ? run->finalUpTo : Instant::min();
}

Instant Replay::everClosedUpTo(Position position, std::optional<KeyId> key) const {
    Instant closed = closedUpTo(position, key);
    for (std::size_t epoch = 0; epoch < watermarks().epochAt(position); ++epoch)
        closed = std::max(closed, epochs[epoch].trigger.closedUpTo(watermarks().highestIn(epoch, position, key)));
    return closed;
}

Instant Replay::dueUpTo(const JobRun& run) const {
    const PipelineSettings& settings = epochs[run.epoch].settings;
    const bool waits = settings.emitMode != EmitMode::Running && !watermarks().isFlush(run.position);
    return waits ? run.at - settings.delay : Instant::max();
}

std::optional<Position> Replay::whenPassed(Instant end, std::optional<KeyId> key) const {
    return isBatch() ? whenDue(end, key) : firstReaching(*this, key, [end](const Trigger&) { return end; });
}

std::optional<Position> Replay::whenDue(Instant end, std::optional<KeyId> key) const {
    if (!isBatch())
        return firstReaching(*this, key, [end](const Trigger& trigger) { return trigger.firesAt(end); });
    return firstRunWith(watermarked->runs, [&](const JobRun& run) {
        return watermarks().isFlush(run.position) || end <= std::min(run.at, dueUpTo(run));
    });
}

std::optional<Position> Replay::whenClosed(Instant end, std::optional<KeyId> key) const {
    if (!isBatch())
        return firstReaching(*this, key, [end](const Trigger& trigger) { return trigger.closesAt(end); });
    return firstRunWith(watermarked->runs, [end](const JobRun& run) { return end <= run.finalUpTo; });
}

} // namespace tideline
