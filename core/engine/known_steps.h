#pragma once

#include "core/engine/watermark/watermark_trace.h"

#include <array>

namespace tideline {

/// Remembers where the watermark reaches the times at which windows fire and close. Except for sessions, those are the
/// same for every key.
class KnownSteps {
public:
    /// `spacing` is that of the windows. `lookUp` gives the step if it is not known.
    template <typename LookUp>
    Position reaching(Instant value, std::size_t epoch, Duration spacing, const LookUp& lookUp) {
        auto& [latest, other] = byWindow_[static_cast<std::size_t>(value.time_since_epoch() / spacing) % windows];
        if (latest.value != value)
            std::swap(latest, other);
        if (latest.value != value || latest.epoch != epoch)
            latest = {value, epoch, lookUp()};
        return latest.position;
    }

private:
    struct Step {
        Instant value = Instant::min();
        std::size_t epoch = 0;
        Position position;
    };
    static constexpr std::size_t windows = 256;

    /// Between two ends, one window fires and another closes.
    std::array<std::array<Step, 2>, windows> byWindow_;
};

} // namespace tideline
