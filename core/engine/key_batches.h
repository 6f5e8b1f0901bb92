#pragma once

#include "core/base/parallel/parallel.h"
#include "core/base/parallel/warm_cache.h"
#include "core/engine/aggregate/figure.h"
#include "core/engine/watermark/watermarked_log.h"

#include <algorithm>

namespace tideline {

/// Some consecutive keys: one thread's task.
struct KeyBatch {
    KeyId first = 0;
    KeyId end = 0;
    /// How much of all the rows is done once it and the batches before it are.
    double share = 1;
};

inline std::vector<KeyBatch> keyBatches(const JaggedArray<Row>& rowsByKey) {
    std::vector<KeyBatch> batches;
    const auto& starts = rowsByKey.starts;
    for (auto first = starts.begin(); first + 1 != starts.end();) {
        const auto end = std::lower_bound(first + 1, starts.end() - 1, *first + taskSize(1U << 15U));
        batches.push_back({static_cast<KeyId>(first - starts.begin()), static_cast<KeyId>(end - starts.begin()),
                           static_cast<double>(*end + 1) / static_cast<double>(starts.back() + 1)});
        first = end;
    }
    return batches;
}

/// A key's rows lie all over the log, so each would wait for memory unless it was asked for beforehand.
inline void prefetchEvent(const EventLog& log, const WatermarkedLog& watermarked, const std::vector<Figure>& figures,
                          Row row) {
    prefetch(&log.eventTime[row]);
    if (!watermarked.passesAll)
        prefetch(&watermarked.verdicts[row]);
    for (const Figure& figure : figures)
        figure.prefetchRow(row);
}

} // namespace tideline
