#include "core/engine/watermark/partition_clocks.h"

#include <algorithm>

namespace tideline {

std::vector<std::string> partitionNames(const EventLog& log, const PipelineSettings& pipeline) {
    std::vector<std::string> names(std::max<std::size_t>(log.partitions.distinct(), 1));
    for (TextId partition = 0; partition < log.partitions.distinct(); ++partition)
        names[partition] = log.partitions.text(partition);
    for (const std::string& name : pipeline.partitions) {
        if (!log.partitions.find(name))
            names.push_back(name);
    }
    return names;
}

PartitionClocks::PartitionClocks(std::size_t partitions, std::optional<Duration> idleAfter, Instant firstArrival)
    : idleAfter_(idleAfter) {
    const Instant firstDeadline = firstArrival + idleAfter_.value_or(Duration{});
    partitions_.assign(partitions, {noEvent, firstDeadline});
    tree_.assign(2 * partitions, {Instant::max(), 0});
    for (TextId partition = 0; partition < partitions; ++partition) {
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

void PartitionClocks::observe(TextId partition, Instant time, Instant arrival) {
    Partition& state = partitions_[partition];
    if (time <= state.clock && !idleAfter_)
        return;
    state.clock = std::max(state.clock, time);
    newest_ = std::max(newest_, state.clock);
    setHold(partition, state.clock);
    if (idleAfter_) {
        state.deadline = arrival + *idleAfter_;
        timers_.emplace_back(state.deadline, partition);
    }
}

std::optional<TextId> PartitionClocks::slowest() const {
    return tree_[1].first == Instant::max() ? std::nullopt : std::optional(tree_[1].second);
}

} // namespace tideline
