#include "core/engine/key_reader.h"

#include "core/engine/batch_engine.h"
#include "core/engine/other_grace.h"
#include "core/engine/window_operator.h"

namespace tideline {
namespace {

/// Only a job that goes back to before an outage reads what it skipped.
bool isReadLater(const Replay& setup, Row row) {
    return std::ranges::any_of(setup.incidents(), [row](const Incident& incident) {
        return incident.restarts() && incident.checkpoint.rows <= row.index && row.index < incident.at.rows;
    });
}

/// Gives the events of some keys to their windows, as the job reads them.
class KeyReader {
public:
    KeyReader(const KeyWork& work, const Progress& progress)
        : setup_(work.setup), watermarked_(*setup_.watermarked), trace_(setup_.watermarks()), events_(work.events),
          rows_(events_.rows()), fates_(work.fates), underOtherGrace_(work.underOtherGrace),
          skippedUpTo_(work.skippedUpTo), progress_(progress),
          windows_(*setup_.log, setup_.epochs, trace_, watermarked_.incidents, work.addedEvents) {}

    RevisionHistory read(KeyBatch batch) {
        for (KeyId key = batch.first; key < batch.end; ++key) {
            if (underOtherGrace_ && isAlikeUnder(setup_, *underOtherGrace_, key)) {
                adopt(key, *underOtherGrace_);
                continue;
            }
            windows_.beginKey(key, skippedUpTo_);
            std::size_t next = rows_.starts[key];
            std::size_t done = next;
            const auto readRow = [&](Row) {
                if (next++ == done)
                    done = readFrom(done, rows_.starts[key + 1]);
            };
            forEachReading(watermarked_, key, rows_[key], trace_.end(), readRow,
                           [this](std::uint32_t index) { readAgain(index); });
            windows_.endKey(trace_.steps());
        }
        return windows_.finish();
    }

private:
    void adopt(KeyId key, const Replay& other) {
        windows_.adoptKey(key, other.history);
        const Fate refused = setup_.pipeline.diverts() ? Fate::Diverted : Fate::Dropped;
        for (const auto& [window, row] : other.history.misses[key])
            fates_->live[row] = isRefused(other.fates[row]) ? refused : other.fates[row];
    }

    /// Reads the event at `first`, or as many before `end` as windows take at once. Gives the index of the next.
    std::size_t readFrom(std::size_t first, std::size_t end) {
        if (const std::span<const Row> coming = blockStartingAt(rows_.items, first); !coming.empty()) {
            progress_.tick("Replaying", first, rows_.items.size());
            lookAhead(coming);
        }
        if (windows_.takesEventsAhead()) {
            if (const std::size_t next = windows_.takeAhead(events_, first, endOfPassing(first, end)); next > first)
                return next;
        }
        const Row row = rows_.items[first];
        if (const Fate verdict = watermarked_.verdictOf(row); verdict == Fate::OnTime) {
            // Most stay as they are, and not writing those keeps the threads out of each other's caches.
            if (const Fate fate = windows_.take(events_[first]); fate != Fate::OnTime && fates_)
                fates_->live[row] = fate;
        } else if (verdict == Fate::Stale || (verdict == Fate::Skipped && !isReadLater(setup_, row))) {
            windows_.missStale(row);
        }
        return first + 1;
    }

    /// Of the events from `first` on that pass the guards, within its block.
    std::size_t endOfPassing(std::size_t first, std::size_t end) {
        end = std::min(end, (first / itemsPerBlock + 1) * itemsPerBlock);
        passingUpTo_ = watermarked_.passesAll ? end : std::max(passingUpTo_, first);
        while (passingUpTo_ < end && watermarked_.verdicts[rows_.items[passingUpTo_]] == Fate::OnTime)
            ++passingUpTo_;
        return passingUpTo_;
    }

    void lookAhead(std::span<const Row> coming) const {
        prefetchEvents(*setup_.log, watermarked_, setup_.figures, coming);
        if (windows_.takesEventsAhead())
            return;
        for (const Row row : coming)
            trace_.prefetchTaking(row);
        for (const Row row : setup_.epochs.front().trigger.firing() == Firing::ByPanes ? coming : coming.first(0))
            prefetch(&setup_.log->arrivalTime[row]);
        for (const Row row : coming)
            trace_.prefetchMet(row);
    }

    void readAgain(std::uint32_t index) {
        const auto [row, step] = trace_.rereadings()[index];
        if (watermarked_.rereadVerdicts[index] == Fate::Stale)
            windows_.missStale(row);
        if (watermarked_.rereadVerdicts[index] != Fate::OnTime)
            return;
        if (const Fate fate = windows_.take(row, trace_.ofStep(step)); fates_)
            fates_->again[index] = fate;
    }

    const Replay& setup_;
    const WatermarkedLog& watermarked_;
    const WatermarkTrace& trace_;
    const EventsByKey& events_;
    const JaggedArray<Row>& rows_;
    Fates* fates_;
    const Replay* underOtherGrace_;
    Instant skippedUpTo_;
    const Progress& progress_;
    WindowOperator windows_;
    std::size_t passingUpTo_ = 0;
};

} // namespace

void markBehind(PerRow<Fate>& fates, const EventLog& log, const WatermarkTrace& trace, const EventsByKey* someKeys) {
    const auto mark = [&](Row row, Instant watermark) {
        fates[row] = std::max(fates[row], log.eventTime[row] < watermark ? Fate::Behind : Fate::OnTime);
    };
    if (someKeys && someKeys->rows().items.size() < log.size() / 16) {
        for (const Row row : someKeys->rows().items)
            mark(row, trace.metBy(row));
        return;
    }
    const std::size_t perTask = taskSize(1U << 18U);
    parallelFor((log.size() + perTask - 1) / perTask, [&](std::size_t task) {
        Row row{static_cast<std::uint32_t>(task * perTask)};
        const auto end = static_cast<std::uint32_t>(std::min<std::size_t>((task + 1) * perTask, log.size()));
        for (std::uint32_t steps = trace.takingOf(row).steps; row.index < end; ++steps) {
            const Instant watermark = trace.valueAfter(steps);
            const std::uint32_t until = steps < trace.steps() ? std::min(trace.ofStep(steps + 1).rows, end) : end;
            for (; row.index < until; ++row.index)
                mark(row, watermark);
        }
    });
}

RevisionHistory replayBatch(const KeyWork& work, KeyBatch batch, const Progress& progress) {
    if (!work.setup.isBatch())
        return KeyReader(work, progress).read(batch);
    return runBatchJob(work.setup, work.events.rows(), batch, work.addedEvents,
                       work.fates ? &work.fates->live : nullptr, progress);
}

} // namespace tideline
