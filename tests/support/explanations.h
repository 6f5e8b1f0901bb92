#pragma once

#include "core/analysis/explain/explain_cache.h"
#include "core/analysis/explain/explain_request.h"

#include <stdexcept>

namespace tideline {

/// Throws unless the amounts that the app shows first are this explanation's, and each window has as many events as it
/// says.
inline Explanation explain(const Replay& replay, const Settled& settled, const Question& question,
                           const Progress& progress) {
    ExplainCache cache{replay, settled};
    const Explanation first = explain(cache, question, progress, Depth::Amounts);
    // The app has this series for the figure that it charts.
    cache.heldBy(question.consumer, question.selection, progress);
    Explanation whole = explain(cache, question, progress);
    const auto amountsOf = [](const Explanation& explanation) {
        std::vector<std::pair<CauseKind, Decimal>> amounts;
        for (const Cause& cause : explanation.causes) {
            if (cause.amount.units != 0)
                amounts.emplace_back(cause.kind, cause.amount);
        }
        return std::tuple(explanation.before, explanation.after, amounts);
    };
    if (amountsOf(first) != amountsOf(whole))
        throw std::logic_error("the amounts alone differ from those of the whole explanation");
    for (const Cause& cause : whole.causes) {
        for (const WindowShare& share : cause.windows) {
            if (eventsOf(replay, question.selection, share).size() != share.events)
                throw std::logic_error("a window does not list the events that it counts");
        }
    }
    return whole;
}

inline ExplainResult answer(const Replay& replay, const Settled& settled, const AsOfIndex& asOf,
                            const ExplainRequest& request, const Progress& progress) {
    ExplainCache cache{replay, settled};
    return answer(cache, asOf, request, progress);
}

} // namespace tideline
