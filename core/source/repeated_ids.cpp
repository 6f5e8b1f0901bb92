#include "core/source/repeated_ids.h"

#include <algorithm>
#include <bit>
#include <map>

namespace tideline {
namespace {

struct Candidate {
    std::uint64_t hash = 0;
    Row row;

    auto operator<=>(const Candidate&) const = default;
};

/// Two bitmaps rule out nearly every row, which is much cheaper than sorting all the hashes.
std::vector<Candidate> candidatesIn(const PerRow<std::uint64_t>& hashes) {
    const std::size_t slots = std::bit_ceil(hashes.values.size() * 8);
    std::vector<bool> seen(slots);
    std::vector<bool> shared(slots);
    for (const std::uint64_t hash : hashes.values)
        (seen[hash & (slots - 1)] ? shared : seen)[hash & (slots - 1)] = true;
    std::vector<Candidate> candidates;
    for (Row row; row.index < hashes.values.size(); ++row.index) {
        if (hashes[row] != 0 && shared[hashes[row] & (slots - 1)])
            candidates.push_back({hashes[row], row});
    }
    std::ranges::sort(candidates);
    return candidates;
}

} // namespace

std::uint64_t hashOfId(std::string_view id) {
    return id.empty() ? 0 : std::max<std::uint64_t>(std::hash<std::string_view>()(id), 1);
}

std::vector<RepeatedId> findRepeatedIds(const EventLog& log, const PerRow<std::uint64_t>& hashes,
                                        const Progress& progress) {
    const std::vector<Candidate> candidates = candidatesIn(hashes);
    std::vector<RepeatedId> repeats;
    std::map<std::string, Row> firstRows;
    for (std::size_t i = 0; i < candidates.size(); ++i) {
        progress.tick("Comparing ids", i, candidates.size());
        const auto [hash, row] = candidates[i];
        if (i == 0 || candidates[i - 1].hash != hash) {
            firstRows.clear();
            if (i + 1 == candidates.size() || candidates[i + 1].hash != hash)
                continue;
        }
        if (const auto [first, isNew] = firstRows.try_emplace(log.idOf(row), row); !isNew)
            repeats.push_back({row, first->second});
    }
    std::ranges::sort(repeats, {}, &RepeatedId::row);
    return repeats;
}

} // namespace tideline
