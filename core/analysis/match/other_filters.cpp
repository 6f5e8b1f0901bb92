#include "core/analysis/match/other_filters.h"

#include "core/analysis/explain/evidence.h"
#include "core/analysis/match/chance.h"
#include "core/base/text.h"
#include "core/base/time/duration_text.h"

namespace tideline {
namespace {

/// Nobody deploys such a filter, and it could stand for any time in which nothing was counted.
bool keepsFew(const ValueFilter& filter) {
    const std::vector<TextId>& ids = filter.values->ids.values;
    const auto some = static_cast<std::size_t>(std::ranges::count(ids, filter.value));
    return (filter.keeps ? some : ids.size() - some) * 10 < ids.size();
}

} // namespace

bool OtherFilter::admits(const Replay& replay, Row event, Fate fate, std::size_t epoch) const {
    // The filter's verdict hides that of dedupe.
    const bool isRepeat =
        stopped == Fate::Unselected && replay.epochs[epoch].settings.dedupe && repeatsId(*replay.log, event);
    return fate == stopped && passes(event) && !isRepeat;
}

Stretches OtherFilter::cutoffsOf(const Replay& replay, const RowEvidence& row, std::size_t epoch) const {
    const WatermarkedLog& judged = *replay.watermarked;
    const auto counts = [&](const RowEvidence::Event& event) {
        const bool isIn = judged.countsInBatch(event.row, epoch)
                              ? passes(event.row)
                              : admits(replay, event.row, judged.verdictsIn(epoch)[event.row], epoch);
        return isIn ? 1 : 0;
    };
    return RunningSums(replay, row, RunningSums::Goal::Shown, counts).endsFrom();
}

std::vector<OtherFilter> otherFiltersOf(const Evidence& evidence) {
    const std::vector<Epoch>& epochs = evidence.replay.epochs;
    const auto all = [](Row) { return true; };
    std::vector<OtherFilter> others;
    if (std::ranges::any_of(epochs, [](const Epoch& epoch) { return !epoch.settings.select.empty(); }))
        others.push_back({Fate::Unselected, "", all});
    if (std::ranges::any_of(epochs, [](const Epoch& epoch) { return epoch.settings.dedupe.has_value(); }))
        others.push_back({Fate::Duplicate, "", all});
    if (!evidence.sharesRows)
        return others;
    const LogFacts& facts = *evidence.facts;
    for (const RepeatRule& rule : facts.repeatRules) {
        if (rule.dedupe)
            others.push_back({Fate::Duplicate, durationText(*rule.dedupe),
                              [&rule](Row event) { return rule.until[event] != event.index; }, 1});
    }
    const std::string& last = epochs.back().settings.select.text;
    const PerRow<Fate>& verdicts = evidence.replay.watermarked->verdictsIn(epochs.size() - 1);
    const double bits = bitsToPickAny(1, facts.filters.size());
    for (const ValueFilter& filter : std::span(facts.filters).subspan(1)) {
        if (std::ranges::count(evidence.log().keyColumns, filter.column) > 0 || keepsFew(filter))
            continue;
        others.push_back(
            {Fate::Unselected, filter.text(), [&filter](Row event) { return filter.passes(event); }, bits});
        const auto passesBoth = [&filter, &verdicts](Row event) {
            return filter.passes(event) && verdicts[event] != Fate::Unselected;
        };
        if (!last.empty() && last != filter.text())
            others.push_back({Fate::Unselected, "(" + last + ") and " + filter.text(), passesBoth, bits + 1});
    }
    return others;
}

} // namespace tideline
