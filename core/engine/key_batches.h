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

/// Overlapping windows make many results of few events, and a batch's results should stay in the cache.
inline std::vector<KeyBatch> keyBatches(const JaggedArray<Row>& rowsByKey, const WindowSpec& window) {
    const std::size_t rowsEach = taskSize((1U << 15U) / std::clamp<std::size_t>(window.maxWindowsPerEvent(), 1, 8));
    std::vector<KeyBatch> batches;
    const auto& starts = rowsByKey.starts;
    for (auto first = starts.begin(); first + 1 != starts.end();) {
        const auto end = std::lower_bound(first + 1, starts.end() - 1, *first + rowsEach);
        batches.push_back({static_cast<KeyId>(first - starts.begin()), static_cast<KeyId>(end - starts.begin()),
                           static_cast<double>(*end + 1) / static_cast<double>(starts.back() + 1)});
        first = end;
    }
    return batches;
}

/// Asks for what these events do not bring along, since a key's rows lie all over the log.
inline void prefetchEvents(const EventLog& log, const WatermarkedLog& watermarked, const std::vector<Figure>& figures,
                           std::span<const Row> rows) {
    for (const Row row : watermarked.passesAll ? std::span<const Row>() : rows)
        prefetch(&watermarked.verdicts[row]);
    for (const Row row : log.hasRecords() ? rows : std::span<const Row>())
        prefetch(&log.changes[row]);
    for (const Figure& figure : figures) {
        for (const Row row : figure.readsBeyondCells() ? rows : std::span<const Row>())
            figure.prefetchRow(row);
    }
}

} // namespace tideline
