#include "core/engine/partition_clocks.h"

#include <algorithm>

namespace tideline {

PartitionClocks::PartitionClocks(const EventLog& log, const PipelineSettings& pipeline)
    : log_(log), idleAfter_(pipeline.idleAfter) {
    for (const std::string& name : pipeline.partitions) {
        if (!log.partitions.find(name))
            silent_.push_back(name);
    }
    const Instant firstDeadline = log.arrivalTime[Row{}] + idleAfter_.value_or(Duration{});
    partitions_.assign(std::max<std::size_t>(log.partitions.distinct(), 1) + silent_.size(), {noEvent, firstDeadline});
    tree_.assign(2 * partitions_.size(), {Instant::max(), 0});
    for (TextId partition = 0; partition < partitions_.size(); ++partition) {
        setHold(partition, noEvent);
        if (idleAfter_)
            timers_.emplace_back(firstDeadline, partition);
    }
}

void PartitionClocks::setHold(TextId partition, Instant hold) {
    std::size_t node = partitions_.size() + partition;
    tree_[node] = {hold, partition};
    for (node /= 2; node > 0; node /= 2)
        tree_[node] = std::min(tree_[2 * node], tree_[2 * node + 1]);
}

std::optional<Instant> PartitionClocks::fireTimersBefore(Instant arrival) {
    if (timers_.empty() || timers_.front().first >= arrival)
        return std::nullopt;
    const Instant due = timers_.front().first;
    for (; !timers_.empty() && timers_.front().first == due; timers_.pop_front()) {
        if (const TextId partition = timers_.front().second; partitions_[partition].deadline == due)
            setHold(partition, Instant::max());
    }
    return due;
}

void PartitionClocks::observe(Row row) {
    const TextId id = partitionOf(row);
    Partition& partition = partitions_[id];
    partition.clock = std::max(partition.clock, log_.eventTime[row]);
    newest_ = std::max(newest_, partition.clock);
    setHold(id, partition.clock);
    if (idleAfter_) {
        partition.deadline = log_.arrivalTime[row] + *idleAfter_;
        timers_.emplace_back(partition.deadline, id);
    }
}

std::optional<TextId> PartitionClocks::slowest() const {
    return tree_[1].first == Instant::max() ? std::nullopt : std::optional(tree_[1].second);
}

Instant PartitionClocks::frontier() const {
    return std::min(tree_[1].first, newest_);
}

std::string PartitionClocks::nameOf(TextId partition) const {
    const std::size_t firstSilent = partitions_.size() - silent_.size();
    if (partition >= firstSilent)
        return silent_[partition - firstSilent];
    return log_.partitions.ids.empty() ? "" : std::string(log_.partitions.text(partition));
}

} // namespace tideline
