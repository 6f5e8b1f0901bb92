#include "core/analysis/match/hypotheses.h"

namespace tideline {
namespace {

using namespace std::chrono_literals;

/// From the last run that gives the row to the one that should have replaced it.
std::optional<Span> pauseBehind(const Evidence& evidence, const RowEvidence& row) {
    const Replay& replay = evidence.replay;
    const JobRun* last = evidence.lastRunOn(row);
    if (!last)
        return std::nullopt;
    std::vector<Stretches> cutoffs(last->epoch + 1);
    for (std::size_t epoch = 0; epoch < cutoffs.size(); ++epoch)
        cutoffs[epoch] = evidence.cutoffsOf(row, epoch);
    const std::span<const JobRun> earlier(replay.watermarked->runs.data(), last);
    const auto good = std::find_if(earlier.rbegin(), earlier.rend(), [&](const JobRun& run) {
        return replay.dueUpTo(run) < row.row->period.end ? row.row->isLacking() : holds(cutoffs[run.epoch], run.at);
    });
    if (good == earlier.rend() && !row.row->isLacking())
        return std::nullopt;
    return Span{good == earlier.rend() ? evidence.log().arrivalSpan().start : good->at, last->at + 1s};
}

/// Each row that stopped short names the runs after its last one, and pauses that overlap are one.
Guesses testSkippedRuns(const Evidence& evidence) {
    constexpr std::size_t mostTried = 8;
    const Replay& replay = evidence.replay;
    std::map<Span, std::size_t> pauses;
    for (const RowEvidence& row : replay.isBatch() ? evidence.differing : std::span<const RowEvidence>()) {
        if (const std::optional<Span> pause = pauseBehind(evidence, row))
            ++pauses[*pause];
    }
    std::vector<std::pair<Span, std::size_t>> all;
    for (const auto& [pause, rows] : pauses) {
        if (all.empty() || pause.start > all.back().first.end)
            all.emplace_back(pause, 0);
        all.back() = {hullOf(all.back().first, pause), all.back().second + rows};
    }
    // The runs between two of them may have had nothing to change.
    for (std::size_t i = all.size(); i-- > 1;)
        all.emplace_back(hullOf(all[i - 1].first, all[i].first), all[i - 1].second + all[i].second);
    std::ranges::stable_sort(all, std::greater(), [](const auto& each) { return each.second; });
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

const Hypothesis skippedRuns{"some scheduled runs had not happened", testSkippedRuns};

} // namespace tideline
