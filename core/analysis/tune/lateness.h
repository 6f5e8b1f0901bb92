#pragma once

#include "core/analysis/tune/event_weight.h"
#include "core/engine/watermark/watermarked_log.h"

namespace tideline {

/// How far events are behind the watermark when it has no delay, which is the delay that would put each on time.
struct Lateness {
    /// The least lateness that covers this share of all events, and of all weight.
    struct Quantile {
        Decimal percent;
        Duration byCount{};
        Duration byWeight{};
    };

    /// Those that reach a window.
    std::size_t events = 0;
    Int128 weight = 0;
    std::size_t lateEvents = 0;
    Int128 lateWeight = 0;
    /// The weights are amounts of a sum, not just counts.
    bool byValue = false;
    std::vector<Quantile> quantiles;
};

/// `undelayed` is the watermarked log of the pipeline with a delay of zero.
Lateness latenessOf(const EventLog& log, const WatermarkedLog& undelayed, const EventWeight& eventWeight,
                    const Progress& progress);

} // namespace tideline
