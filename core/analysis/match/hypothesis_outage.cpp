#include "core/analysis/match/hypotheses.h"

namespace tideline {
namespace {

/// For each arrival that an outage could begin with, the rows vote on its end.
Guesses testOutage(const Evidence& evidence) {
    constexpr std::size_t mostTried = 6;
    // A report that stops short is far more often refreshed on a schedule than down for good.
    constexpr double bitsOfNoEnd = 8;
    constexpr std::size_t mostLookUps = 3'000'000;
    if (evidence.replay.pipeline.engine != Engine::Flink)
        return {};
    std::vector<RunningSums> rows;
    std::vector<std::int64_t> starts;
    for (const RowEvidence& row : evidence.differing) {
        const RunningSums& sums = rows.emplace_back(evidence.replay, row, RunningSums::Goal::Difference,
                                                    [](const auto& event) { return event.counted ? -1 : 0; });
        std::ranges::copy(sums.places(), std::back_inserter(starts));
    }
    std::ranges::sort(starts);
    starts.erase(std::ranges::unique(starts).begin(), starts.end());
    starts.resize(std::min(starts.size(), mostLookUps / std::max<std::size_t>(rows.size(), 1)));

    std::vector<std::pair<Vote, std::int64_t>> found;
    std::vector<Stretches> ends(rows.size());
    for (const std::int64_t first : starts) {
        std::ranges::transform(rows, ends.begin(), [first](const RunningSums& row) { return row.endsFrom(first - 1); });
        if (const Vote vote = voteOn(ends); vote.rows > 0)
            found.emplace_back(vote, first - 1);
    }
    // Of those with as many votes, the shortest spoils fewest other rows.
    std::ranges::stable_sort(found, std::greater(), [](const auto& each) {
        return std::pair(each.first.rows, each.second - each.first.stretch.from);
    });
    found.resize(std::min(found.size(), mostTried));
    Guesses guesses;
    for (const auto& [vote, start] : found) {
        const Instant at = std::max(Instant(Duration(start)), evidence.log().arrivalSpan().start);
        const std::vector<Instant> resumed = evidence.momentsIn(vote.stretch);
        for (const Instant end : std::span(resumed).first(std::min<std::size_t>(resumed.size(), 2)))
            guesses.push_back({withRestart(evidence.replay.pipeline, evidence.log(), at, {.skipTo = isoTime(end)}),
                               vote.rows, vote.stretch.to == Stretch::limit ? bitsOfNoEnd : 0});
    }
    const std::vector<Instant> spread = evidence.hasSums() ? std::vector<Instant>() : evidence.spreadMoments(6);
    for (std::size_t first = 0; first < spread.size(); ++first) {
        for (std::size_t last = first + 1; last < spread.size(); ++last)
            guesses.push_back({withRestart(evidence.replay.pipeline, evidence.log(), spread[first],
                                           {.skipTo = isoTime(spread[last])})});
    }
    return guesses;
}

} // namespace

const Hypothesis outage{"the job had been down for a while and never read what arrived then", testOutage};

} // namespace tideline
