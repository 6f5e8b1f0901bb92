#pragma once

#include "core/engine/replay.h"

#include <optional>
#include <string>
#include <vector>

namespace tideline {

struct PartitionState {
    std::string name;
    /// Its newest event time, and that less the delay. Nothing before its first event.
    std::optional<Instant> newest;
    std::optional<Instant> watermark;
    /// On the arrival clock, since its last event or the start of the log.
    Duration silence{};
    bool idle = false;
    /// It is the slowest of those that are not idle.
    bool holds = false;
};

/// Where the watermark comes from at one moment.
struct WatermarkSources {
    /// What the delay is taken from: the newest event time, the slowest partition's, or the clock. Nothing for a
    /// recorded watermark, and while a partition that it waits for has had no event.
    std::optional<Instant> frontier;
    /// Whether the watermark stands exactly the delay behind it. A periodic one lags, and none ever falls.
    bool caughtUp = false;
    /// The one that holds the watermark first, then the slowest. Empty unless partitions have a part in it.
    std::vector<PartitionState> partitions;
    /// How many more there are.
    std::size_t omitted = 0;
};

/// Keeps the partitions' clocks every few thousand rows, so that a look-up follows only the rows since.
class WatermarkSourceIndex {
public:
    explicit WatermarkSourceIndex(const Replay& replay);

    /// `now` is on the arrival clock. It lists at most `maxPartitions`.
    WatermarkSources at(Position position, Instant now, std::size_t maxPartitions) const;

private:
    struct Clock {
        Instant newest;
        Instant lastArrival;
    };

    void advance(std::vector<Clock>& clocks, std::uint32_t first, Position to) const;
    void follow(std::vector<Clock>& clocks, Row first, std::uint32_t end) const;

    const Replay& replay_;
    /// One name, unless partitions have a part in the watermark.
    std::vector<std::string> names_;
    std::uint32_t stride_;
    std::vector<std::vector<Clock>> checkpoints_;
};

} // namespace tideline
