#include "core/source/load/repeated_ids.h"

#include "core/base/parallel/parallel.h"
#include "core/base/parallel/radix_sort.h"
#include "core/base/parallel/warm_cache.h"
#include "core/base/text.h"
#include "core/source/table/row_fetcher.h"

#include <absl/hash/hash.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <map>
#include <span>

namespace tideline {
namespace {

struct Candidate {
    std::uint64_t hash = 0;
    Row row;

    auto operator<=>(const Candidate&) const = default;
};

/// A hash sets three bits in one word. If they were all set already it may be a repeat, and sets them in a second,
/// much smaller filter. That rules out nearly every row, which is far cheaper than sorting all the hashes.
std::vector<Candidate> candidatesIn(const std::vector<std::uint64_t>& hashes) {
    const auto bitsOf = [](std::uint64_t hash) {
        return 1ULL << (hash >> 58U) | 1ULL << (hash >> 52U & 63U) | 1ULL << (hash >> 46U & 63U);
    };
    std::vector<std::uint64_t> seen = largeVector<std::uint64_t>(std::bit_ceil(hashes.size() / 5 + 1));
    std::vector<std::uint64_t> again(seen.size() / 32 + (seen.size() < 32 ? 1 : 0));
    const auto setBits = [](std::vector<std::uint64_t>& filter, std::uint64_t hash, std::uint64_t bits) {
        return std::atomic_ref(filter[hash & (filter.size() - 1)]).fetch_or(bits, std::memory_order_relaxed);
    };
    const std::size_t perTask = taskSize(1U << 18U);
    const std::size_t tasks = (hashes.size() + perTask - 1) / perTask;
    const auto partOf = [&](std::size_t task) {
        return std::span(hashes).subspan(task * perTask, std::min(perTask, hashes.size() - task * perTask));
    };
    // The threads' order changes only the false candidates: of two equal hashes, one always finds the other's bits.
    parallelFor(tasks, [&](std::size_t task) {
        const std::span<const std::uint64_t> own = partOf(task);
        for (std::size_t i = 0; i < own.size(); ++i) {
            for (const std::uint64_t coming : blockStartingAt(own, i))
                prefetch(&seen[coming & (seen.size() - 1)]);
            if (const std::uint64_t bits = bitsOf(own[i]); (setBits(seen, own[i], bits) & bits) == bits)
                setBits(again, own[i], bits);
        }
    });
    std::vector<Candidate> candidates;
    parallelInOrder(tasks, Progress(), "", [&](std::size_t task) -> OrderedStep {
        std::vector<Candidate> found;
        Row row{static_cast<std::uint32_t>(task * perTask)};
        for (const std::uint64_t hash : partOf(task)) {
            if ((again[hash & (again.size() - 1)] & bitsOf(hash)) == bitsOf(hash) && hash != 0)
                found.push_back({hash, row});
            ++row.index;
        }
        return [&candidates, found = std::move(found)] { appendAll(candidates, found); };
    });
    radixSort(candidates, [](const Candidate& candidate) { return candidate.hash; });
    return candidates;
}

std::vector<RepeatedId> repeatsAmong(std::span<const Candidate> candidates, RowFetcher& source) {
    std::vector<RepeatedId> repeats;
    std::map<std::string, Row, std::less<>> firstRows;
    for (std::size_t i = 0; i < candidates.size(); ++i) {
        source.prefetch(candidates[std::min(i + 8, candidates.size() - 1)].row);
        const auto [hash, row] = candidates[i];
        if (i == 0 || candidates[i - 1].hash != hash) {
            firstRows.clear();
            if (i + 1 == candidates.size() || candidates[i + 1].hash != hash)
                continue;
        }
        if (const auto [first, isNew] = firstRows.try_emplace(joinedId(source.cellsOf(row)), row); !isNew)
            repeats.push_back({row, first->second});
    }
    return repeats;
}

} // namespace

std::uint64_t hashOfId(std::string_view id) {
    return id.empty() ? 0 : std::max<std::uint64_t>(absl::Hash<absl::string_view>()(abslView(id)), 1);
}

std::vector<RepeatedId> findRepeatedIds(const EventLog& log, const PerRow<std::uint64_t>& hashes,
                                        const std::vector<std::string>& columns, const Progress& progress) {
    const std::vector<Candidate> candidates = candidatesIn(hashes.values);
    const std::size_t perTask = taskSize(16384);
    // A task ends where the hash changes.
    const auto startOf = [&](std::size_t task) {
        std::size_t start = std::min(task * perTask, candidates.size());
        if (start > 0)
            start = static_cast<std::size_t>(
                std::ranges::upper_bound(candidates, candidates[start - 1].hash, {}, &Candidate::hash) -
                candidates.begin());
        return start;
    };
    std::vector<RepeatedId> repeats;
    parallelInOrder(
        (candidates.size() + perTask - 1) / perTask, progress, "Comparing ids", [&](std::size_t task) -> OrderedStep {
            RowFetcher source(log, columns);
            return
                [&repeats, found = repeatsAmong(std::span(candidates).first(startOf(task + 1)).subspan(startOf(task)),
                                                source)] { repeats.insert(repeats.end(), found.begin(), found.end()); };
        });
    radixSort(
        repeats, [](const RepeatedId& repeat) { return std::uint64_t{repeat.row.index}; },
        [](const RepeatedId& a, const RepeatedId& b) { return a.row < b.row; });
    return repeats;
}

} // namespace tideline
