#include "core/engine/watermark/events_by_key.h"

#include "core/base/parallel/memory.h"
#include "core/base/parallel/parallel.h"
#include "core/base/parallel/warm_cache.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace tideline {
namespace {

/// The ends of so many stay in the cache while they are written.
constexpr std::size_t usualShards = 128;
/// A key's place in its shard has 16 bits.
constexpr unsigned maxShift = 16;
constexpr std::size_t ahead = 8;

/// Copies a row's cells in the order that EventRef reads them.
class CellCopier {
public:
    explicit CellCopier(const EventLog& log) : times_(log.eventTime) {
        for (const auto& [name, column] : log.numbers)
            amounts_.push_back(column.narrowUnits());
    }

    void operator()(Row row, std::int64_t* cells) const {
        *cells = times_[row].time_since_epoch().count();
        for (const std::int64_t* column : amounts_)
            *++cells = column ? column[row.index] : 0;
    }

private:
    const PerRow<Instant>& times_;
    std::vector<const std::int64_t*> amounts_;
};

} // namespace

/// Each event goes to a shard of neighbouring keys as the log is read through, and each shard is then sorted by itself.
EventsByKey::EventsByKey(const EventLog& log, const PerRow<bool>* selected) : width_(1 + log.numbers.size()) {
    const std::size_t keys = log.keys.distinct();
    const unsigned shift = std::min<unsigned>(std::bit_width(keys / taskSize(usualShards)), maxShift);
    const std::size_t shards = (keys + (1U << shift) - 1) >> shift;
    const std::size_t perTask = std::max<std::size_t>(taskSize(1U << 19U), log.size() / 64);
    const std::size_t tasks = (log.size() + perTask - 1) / perTask;
    const auto forEachRow = [&](std::size_t task, auto visit) {
        const std::size_t end = std::min<std::size_t>((task + 1) * perTask, log.size());
        for (Row row{static_cast<std::uint32_t>(task * perTask)}; row.index < end; ++row.index) {
            if (!selected || (*selected)[row])
                visit(row, log.keyOf(row));
        }
    };
    std::vector<std::uint16_t> places;
    const CellCopier copyCells(log);
    const std::vector<std::size_t> bounds = partition(
        tasks, shards,
        [&](std::size_t task, std::size_t* counts) {
            forEachRow(task, [=](Row, KeyId key) { ++counts[key >> shift]; });
        },
        [&](std::size_t events) {
            rows_.items = largeVector<Row>(events);
            places = largeVector<std::uint16_t>(events);
            makeRoomForCells();
        },
        [&](std::size_t task, std::size_t* next) {
            forEachRow(task, [&](Row row, KeyId key) {
                const std::size_t index = next[key >> shift]++;
                rows_.items[index] = row;
                places[index] = static_cast<std::uint16_t>(key & ((1U << shift) - 1));
                std::int64_t* cells = cells_.get() + index * width_;
                copyCells(row, cells);
                // The processor cannot follow so many streams by itself.
                if (index + ahead < places.size()) {
                    prefetch(cells + ahead * width_);
                    prefetch(&rows_.items[index + ahead]);
                    prefetch(&places[index + ahead]);
                }
            });
        });
    rows_.starts = largeVector<std::uint32_t>(keys + 1);
    const auto sortOne = [&](std::size_t shard) {
        sortShard(bounds[shard], std::span(places).first(bounds[shard + 1]).subspan(bounds[shard]),
                  static_cast<KeyId>(shard << shift), static_cast<KeyId>(std::min((shard + 1) << shift, keys)));
    };
    parallelForIf(tasks > 1, shards, sortOne);
}

EventsByKey::EventsByKey(const EventLog& log, JaggedArray<Row> rows)
    : rows_(std::move(rows)), width_(1 + log.numbers.size()) {
    makeRoomForCells();
    const CellCopier copyCells(log);
    for (std::size_t i = 0; i < rows_.items.size(); ++i)
        copyCells(rows_.items[i], cells_.get() + i * width_);
}

void EventsByKey::makeRoomForCells() {
    const std::size_t count = rows_.items.size() * width_;
    requireMemory(count * sizeof(std::int64_t), "sorting the events by key");
    cells_ = std::make_unique_for_overwrite<std::int64_t[]>(count);
    preferHugePages(cells_.get(), count * sizeof(std::int64_t));
    takePages(cells_.get(), count * sizeof(std::int64_t));
}

void EventsByKey::sortShard(std::size_t first, std::span<const std::uint16_t> places, KeyId firstKey, KeyId endKey) {
    // Each key's end, which is its start until its events have been placed.
    const std::span<std::uint32_t> ends = std::span(rows_.starts).first(endKey + 1).subspan(firstKey + 1);
    if (ends.size() == 1) {
        ends.front() = static_cast<std::uint32_t>(first + places.size());
        return;
    }
    for (const std::uint16_t place : places)
        ++ends[place];
    std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), static_cast<std::uint32_t>(first));
    const std::span<const Row> own = std::span(rows_.items).subspan(first, places.size());
    const std::vector<Row> rows(own.begin(), own.end());
    const std::vector<std::int64_t> cells(cells_.get() + first * width_, cells_.get() + (first + own.size()) * width_);
    for (std::size_t i = 0; i < places.size(); ++i) {
        const std::size_t index = ends[places[i]]++;
        rows_.items[index] = rows[i];
        for (std::size_t cell = 0; cell < width_; ++cell)
            cells_[index * width_ + cell] = cells[i * width_ + cell];
    }
}

std::shared_ptr<const EventsByKey> EventsByKey::ofKeys(const EventLog& log, std::span<const KeyId> keys) const {
    std::vector<KeyId> wanted(keys.begin(), keys.end());
    std::ranges::sort(wanted);
    JaggedArray<Row> some;
    for (KeyId key = 0; key < rows_.groups(); ++key) {
        if (std::ranges::binary_search(wanted, key))
            some.items.insert(some.items.end(), rows_[key].begin(), rows_[key].end());
        some.closeGroup();
    }
    return std::make_shared<const EventsByKey>(log, std::move(some));
}

} // namespace tideline
