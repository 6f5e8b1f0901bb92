#include "core/engine/watermark/guards.h"

#include "core/base/parallel/memory.h"

#include <algorithm>

namespace tideline {

DuplicateGuard::DuplicateGuard(const EventLog& log) : log_(log), hasTwin_(log.repeatedIds.empty() ? 0 : log.size()) {
    for (const auto [row, first] : log.repeatedIds)
        hasTwin_[row.index] = hasTwin_[first.index] = true;
}

bool DuplicateGuard::stops(Row row, Duration within) {
    if (hasTwin_.empty() || !hasTwin_[row.index])
        return false;
    const auto repeat = std::ranges::lower_bound(log_.repeatedIds, row, {}, &RepeatedId::row);
    const Row first = repeat != log_.repeatedIds.end() && repeat->row == row ? repeat->first : row;
    const auto [entry, isNew] = memory.try_emplace(first.index);
    if (!isNew && log_.arrivalTime[row] - entry->second <= within)
        return true;
    entry->second = log_.arrivalTime[row];
    return false;
}

Fate guardVerdict(const PipelineSettings& pipeline, const EventLog& log, Row row, DuplicateGuard& duplicates) {
    // Among records, copies were stopped before versions were paired.
    return guardVerdict(pipeline, log.eventTime[row], log.arrivalTime[row],
                        log.notBefore.empty() ? Instant::min() : log.notBefore[row],
                        [&] { return !log.hasRecords() && duplicates.stops(row, *pipeline.dedupe); });
}

PerRow<Fate> applyGuards(const EventLog& log, const PipelineSettings& pipeline) {
    PerRow<Fate> fates{largeVector<Fate>(log.size())};
    static_assert(Fate{} == Fate::OnTime);
    if (!pipeline.maxAhead && log.notBefore.empty() && !pipeline.dedupe && !pipeline.staleAfter && !log.hasRecords())
        return fates;
    DuplicateGuard duplicates(log);
    for (Row row; row.index < log.size(); ++row.index) {
        if (log.changeOf(row) == RecordChange::None) {
            fates[row] = Fate::Duplicate;
        } else if (const Row version = log.versionOf(row); isInvalid(fates[version])) {
            fates[row] = fates[version]; // no window has what it withdraws
        } else {
            fates[row] = guardVerdict(pipeline, log, row, duplicates);
        }
    }
    return fates;
}

} // namespace tideline
