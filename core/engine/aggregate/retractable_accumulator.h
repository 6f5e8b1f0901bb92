#pragma once

#include "core/engine/aggregate/figure.h"

#include <queue>
#include <unordered_map>

namespace tideline {

/// A figure's state over windows that can also be withdrawn. `sign` is 1 to add and -1 to take away again.
class RetractableAccumulator {
public:
    /// It does nothing for a figure that needs events.
    void addWindow(const Figure& figure, const Accumulator& window, int sign) {
        if (figure.addsUp()) {
            amount = checkedSum(amount, window.amount * sign);
            count += static_cast<std::int64_t>(window.count) * sign;
        } else if (!figure.needsEvents() && window.count > 0) {
            addExtreme(figure, window.amount, sign);
        }
    }
    /// The event must count, and one that withdraws takes its version away.
    void addEvent(const Figure& figure, Row row, int sign);

    Int128 amount = 0;
    std::int64_t count = 0;

private:
    struct LowBits {
        std::size_t operator()(Int128 units) const noexcept { return static_cast<std::size_t>(units); }
    };

    void addText(TextId text, int sign);
    void addExtreme(const Figure& figure, Int128 units, int sign);

    std::vector<std::int32_t> textUses_;
    /// A minimum's amounts are negated. One that is no longer used stays in both until it would be the greatest.
    std::unordered_map<Int128, std::int64_t, LowBits> amountUses_;
    std::priority_queue<Int128> amounts_;
};

} // namespace tideline
