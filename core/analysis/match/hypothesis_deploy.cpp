#include "core/analysis/match/hypotheses.h"

#include "core/analysis/match/other_filters.h"
#include "core/settings/deploys.h"
#include "core/settings/setting_table.h"

namespace tideline {
namespace {

using namespace std::chrono_literals;

std::string valueOfSetting(const PipelineSettings& pipeline, const std::string& name) {
    const SettingValue value = findSetting<PipelineSettings>(name)->get(pipeline);
    return value.empty() ? "" : value.front();
}

/// The job has the filter's value from `at` on if `after`, and else until then.
PipelineSettings withDeploy(const Evidence& evidence, const OtherFilter& filter, Instant at, bool after) {
    const PipelineSettings& pipeline = evidence.replay.pipeline;
    const std::string setting = filter.setting();
    return withRestart(after ? pipeline : withSetting(pipeline, setting, filter.value), evidence.log(), at,
                       {.changes = {{setting, after ? filter.value : valueOfSetting(pipeline, setting)}}});
}

/// What the filter does to an event of the row in a stream.
int signUnder(const OtherFilter& filter, const Replay& replay, const RowEvidence& row, RowEvidence::Event event) {
    if (event.counted)
        return filter.passes(event.row) ? 0 : -1;
    if (replay.fates[event.row] != filter.stopped)
        return 0;
    const Judgement judged = replay.judgementOf(event.row);
    const auto epoch = static_cast<std::size_t>(&judged.epoch - replay.epochs.data());
    const bool isTaken =
        filter.admits(replay, event.row, filter.stopped, epoch) &&
        !judged.epoch.trigger.refuses(replay.log->eventTime[event.row], row.row->period.end, judged.watermark);
    return isTaken ? 1 : 0;
}

/// For each row, the moments of a deploy that would give it: one to the filter's value, and one away from it.
struct DeployTimes {
    std::vector<Stretches> to;
    std::vector<Stretches> from;
};

/// In a stream the other value holds for what arrives after some moment, or before it.
void addInStream(DeployTimes& times, const Evidence& evidence, const OtherFilter& filter, const RowEvidence& row) {
    const RunningSums sums(evidence.replay, row, RunningSums::Goal::Difference, [&](const RowEvidence::Event& event) {
        return signUnder(filter, evidence.replay, row, event);
    });
    times.to.push_back(sums.starts());
    times.from.push_back(sums.endsFrom());
}

/// In a batch job it holds for all of a row or for none, by the time of the row's last run.
void addInBatch(DeployTimes& times, const Evidence& evidence, const OtherFilter& filter, const RowEvidence& row) {
    const JobRun* run = evidence.lastRunOn(row);
    if (!run)
        return;
    const bool gives = holds(filter.cutoffsOf(evidence.replay, row, run->epoch), run->at);
    const auto either = [after = microsOf(run->at) + 1](bool earlier, bool later) {
        Stretches stretches;
        extend(stretches, {earlier ? -Stretch::limit : after, later ? Stretch::limit : after});
        return stretches;
    };
    times.to.push_back(either(gives, !row.differs));
    times.from.push_back(either(!row.differs, gives));
}

/// The moments worth trying in the stretch that some rows voted for. The rows that differ are the first of `rows`.
std::vector<Instant> momentsFor(const Vote& vote, std::span<const Stretches> rows, std::size_t differing, bool after,
                                const Evidence& evidence) {
    // Some filter takes away any one event. Only more rows are worth those that a second incident would have to mend.
    constexpr std::size_t fewestToSpoil = 3;
    const Vote ofAll = voteOn(rows, vote.stretch);
    const std::size_t spoilt = rows.size() - differing + vote.rows - ofAll.rows;
    if (vote.rows < fewestToSpoil && spoilt > 2 * vote.rows)
        return {};
    std::vector<Instant> moments = evidence.momentsIn(ofAll.stretch);
    // Under the fewest runs, so that the rows that are left can still be those of an earlier deploy.
    if (evidence.replay.isBatch() && !moments.empty())
        moments = {after ? std::ranges::max(moments) - 1s : std::ranges::min(moments) + 1s};
    return moments;
}

void proposeDeploys(const Evidence& evidence, const OtherFilter& filter, const DeployTimes& differing,
                    Guesses& guesses) {
    // Rows that a backfill has rewritten would pull the vote to before the log, so it is also held from each export on.
    std::set<std::int64_t> bounds{-Stretch::limit};
    DeployTimes all = differing;
    for (const RowEvidence& row : evidence.agreeing) {
        bounds.insert(microsOf(row.taken->at));
        (evidence.replay.isBatch() ? addInBatch : addInStream)(all, evidence, filter, row);
    }
    const auto propose = [&](bool after, const std::vector<Stretches>& voters, std::span<const Stretches> rows) {
        for (const std::int64_t bound : bounds) {
            for (const Vote& vote : leadingVotes(voters, 2, {bound, Stretch::limit})) {
                for (const Instant at : momentsFor(vote, rows, voters.size(), after, evidence))
                    guesses.push_back({withDeploy(evidence, filter, at, after), vote.rows, filter.bits + 1});
            }
        }
    };
    propose(true, differing.to, all.to);
    if (!evidence.isKnown(filter.setting()))
        propose(false, differing.from, all.from);
}

Guesses testDeployedFilter(const Evidence& evidence) {
    const Replay& replay = evidence.replay;
    const bool canDeploy =
        (replay.pipeline.engine == Engine::Flink && !evidence.log().hasRecords()) || replay.isBatch();
    Guesses guesses;
    for (const OtherFilter& filter : otherFiltersOf(evidence)) {
        DeployTimes times;
        for (const RowEvidence& row : evidence.differing)
            (replay.isBatch() ? addInBatch : addInStream)(times, evidence, filter, row);
        const std::size_t wholly = voteOn(times.from, {Stretch::limit - 1, Stretch::limit}).rows;
        if (wholly > 0 || !evidence.hasSums())
            guesses.push_back({withSetting(replay.pipeline, filter.setting(), filter.value), wholly, filter.bits});
        if (canDeploy && voteOn(times.to).rows + voteOn(times.from).rows > 0)
            proposeDeploys(evidence, filter, times, guesses);
    }
    return guesses;
}

/// What differs between the two, as a restart names it.
Assignments changesFrom(const PipelineSettings& before, const PipelineSettings& after) {
    Assignments changes;
    for (const Setting<PipelineSettings>& setting : settingTable<PipelineSettings>()) {
        const SettingValue old = setting.get(before);
        const SettingValue value = setting.get(after);
        const auto other = std::ranges::mismatch(value, old).in1;
        if (old != value && setting.name != "restart" && setting.name != "backfill")
            changes.emplace_back(setting.name, other == value.end() ? "" : *other);
    }
    return changes;
}

} // namespace

Guesses deploysBetween(const PipelineSettings& before, const PipelineSettings& after, const Evidence& evidence) {
    constexpr int steps = 8;
    const Restart deploy{.losesState = before.engine != Engine::Batch &&
                                       !sharesState(settingsAtEnd(before), settingsAtEnd(after)),
                         .changes = changesFrom(before, after)};
    // A report keeps its periods and its timetable.
    if (before.recomputeEvery != after.recomputeEvery || before.recomputeAt != after.recomputeAt ||
        (!before.window.isSession() && toString(before.window) != toString(after.window)))
        return {};
    const Span arrivals = evidence.log().arrivalSpan();
    Guesses guesses;
    for (int step = 1; step < 2 * steps; step += 2) {
        const Instant at =
            floorTo(arrivals.start + arrivals.length() * step / (2 * steps), std::chrono::milliseconds(1));
        guesses.push_back({withRestart(before, evidence.log(), at, deploy), 0, 1});
    }
    // A new definition often comes with a backfill, and then shows only between two exports.
    std::set<Instant> exports;
    for (const auto* rows : {&evidence.differing, &evidence.agreeing}) {
        for (const RowEvidence& row : *rows)
            exports.insert(std::min(row.taken->at, arrivals.end));
    }
    for (int quarter = 1; quarter < 4 && exports.size() > 1; ++quarter) {
        const Instant at = floorTo(*exports.begin() + (*exports.rbegin() - *exports.begin()) * quarter / 4,
                                   std::chrono::milliseconds(1));
        guesses.push_back({withBackfill(withRestart(before, evidence.log(), at, deploy), at), 0, 1});
    }
    return guesses;
}

const Hypothesis deployedFilter{"a filter or the rule for repeats had changed along the way", testDeployedFilter};

} // namespace tideline
