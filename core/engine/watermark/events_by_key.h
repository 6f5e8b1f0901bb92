#pragma once

#include "core/base/jagged_array.h"
#include "core/base/log/event_log.h"

#include <memory>
#include <span>

namespace tideline {

/// Events key by key, each key's in order of arrival. A key's rows lie all over the log, and fetching their cells from
/// there costs more than all that windows do with them. So each has a copy of its time and its amounts here.
class EventsByKey {
public:
    /// All of the log's, or those that are selected.
    EventsByKey(const EventLog& log, const PerRow<bool>* selected);
    /// Only these.
    EventsByKey(const EventLog& log, JaggedArray<Row> rows);

    const JaggedArray<Row>& rows() const { return rows_; }
    /// By its index among the items of rows().
    EventRef operator[](std::size_t index) const { return {rows_.items[index], cells_.get() + index * width_}; }
    Instant timeAt(std::size_t index) const { return Instant(Duration(cells_[index * width_])); }

    /// With every other key's group empty.
    std::shared_ptr<const EventsByKey> ofKeys(const EventLog& log, std::span<const KeyId> keys) const;

private:
    void makeRoomForCells();
    /// The events from `first` on are those of the keys from `firstKey` up to `endKey`. `places` says for each how far
    /// its key is from the first.
    void sortShard(std::size_t first, std::span<const std::uint16_t> places, KeyId firstKey, KeyId endKey);

    JaggedArray<Row> rows_;
    /// Cells for each event.
    std::size_t width_;
    // A vector would fill them once more.
    std::unique_ptr<std::int64_t[]> cells_;
};

} // namespace tideline
