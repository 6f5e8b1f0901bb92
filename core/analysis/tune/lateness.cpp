#include "core/analysis/tune/lateness.h"

#include <algorithm>

namespace tideline {
namespace {

using LateEvent = std::pair<Duration, Row>;

/// `covered` starts with what is on time.
template <typename WeightOf>
Duration covering(Decimal percent, Ratio covered, const std::vector<LateEvent>& late, WeightOf weightOf) {
    const Int128 all = 100 * powerOfTen(percent.scale);
    const Quotient exactly = productOver(covered.whole, percent.units, all);
    const Int128 needed = exactly.whole + (exactly.remainder > 0 ? 1 : 0);
    Duration lateness{};
    for (auto next = late.begin(); next != late.end() && covered.part < needed; ++next) {
        lateness = next->first;
        covered.part += weightOf(next->second);
    }
    return lateness;
}

} // namespace

Lateness latenessOf(const EventLog& log, const WatermarkedLog& undelayed, const EventWeight& eventWeight,
                    const Progress& progress) {
    Lateness lateness{.byValue = eventWeight.byValue()};
    std::vector<LateEvent> late;
    for (Row row; row.index < log.size(); ++row.index) {
        progress.tick("Measuring lateness", row.index, log.size());
        if (undelayed.verdicts[row] != Fate::OnTime)
            continue;
        ++lateness.events;
        lateness.weight = checkedSum(lateness.weight, eventWeight(row));
        if (const Instant watermark = undelayed.watermarks.metBy(row); log.eventTime[row] < watermark) {
            late.emplace_back(watermark - log.eventTime[row], row);
            lateness.lateWeight += eventWeight(row);
        }
    }
    std::ranges::sort(late);
    lateness.lateEvents = late.size();
    const Ratio eventsOnTime{lateness.events - late.size(), lateness.events};
    const Ratio weightOnTime{lateness.weight - lateness.lateWeight, lateness.weight};
    for (const Decimal percent : {Decimal{90}, Decimal{99}, Decimal{999, 1}, Decimal{100}}) {
        lateness.quantiles.push_back({percent, covering(percent, eventsOnTime, late, [](Row) { return 1; }),
                                      covering(percent, weightOnTime, late, eventWeight)});
    }
    return lateness;
}

} // namespace tideline
