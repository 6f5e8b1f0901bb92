#include "core/analysis/match/story.h"

#include "core/analysis/match/chance.h"
#include "core/analysis/match/hypotheses.h"
#include "core/base/error.h"

#include <absl/strings/str_join.h>

#include <set>

namespace tideline {
namespace {

/// In replayed events, so that a search ends alike on every machine. A long log still gets the fewest replays.
constexpr std::size_t replayBudget = 5'000'000;
constexpr std::size_t fewestReplays = 24;
constexpr std::size_t mostReplays = 1800;

} // namespace

double Story::cost() const {
    constexpr double bitsOfMoment = 4;
    return misfit.bits() + bits +
           static_cast<double>(incidents.size()) * (bitsOfKind + bitsOfMoment + bitsBeyondChance);
}

std::pair<std::size_t, std::size_t> Story::complexity() const {
    return {incidents.size(), withFewerFilters(pipeline).size()};
}

std::string Story::outline() const {
    std::multiset<std::string> parts{std::string(nameOf(pipeline.engine))};
    for (const Incident& incident : incidents) {
        std::string text(nameOf(incident.kind));
        for (const auto& [name, value] :
             incident.restarts() ? pipeline.restarts[incident.index].changes : Assignments())
            text += name + (name == "select" ? value : "");
        parts.insert(text);
    }
    return absl::StrJoin(parts, " ");
}

StoryReplayer::StoryReplayer(const Fit& itsBase, const LogFacts& itsFacts, const TryPipeline& itsTry,
                             const Progress& itsProgress)
    : base(itsBase), facts(itsFacts), log(*base.replay->log), tryPipeline(itsTry), progress(itsProgress),
      budget_(std::clamp(replayBudget / std::max<std::size_t>(log.size(), 1), fewestReplays, mostReplays)) {}

std::optional<Story> StoryReplayer::replayed(const PipelineSettings& pipeline, double bits) {
    progress.report("Looking for incidents", std::min(replays_++, budget_), budget_);
    try {
        const Match match = tryPipeline(pipeline, 0).match;
        // An incident can shrink the rows that an export lacks until it looks like a list of the largest.
        if (!std::ranges::equal(match.exports, base.match.exports, std::less_equal(), &ExportMatch::onlyLargest,
                                &ExportMatch::onlyLargest))
            return std::nullopt;
        return Story{pipeline, Misfit(match), foundIncidents(pipeline, log), bits};
    } catch (const Error&) { // a guess may be a history that makes no sense, and then it is simply wrong
        return std::nullopt;
    }
}

Instant StoryReplayer::arrivalNear(LogMoment moment, std::ptrdiff_t by) const {
    return log.arrivalTime[Row{static_cast<std::uint32_t>(
        std::clamp<std::ptrdiff_t>(std::ptrdiff_t{moment.rows} - 1 + by, 0, log.size() - 1))}];
}

} // namespace tideline
