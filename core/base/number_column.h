#pragma once

#include "core/base/decimal.h"
#include "core/base/row.h"

#include <cstdint>
#include <optional>
#include <vector>

namespace tideline {

/// Exact amounts at one scale: the largest number of decimal places seen. Eight bytes a row while they fit.
class NumberColumn {
public:
    /// Throws Error when a value does not fit 128 bits at the column's scale.
    void append(const std::optional<Decimal>& value);
    void reorder(const std::vector<std::uint32_t>& order);

    int scale() const { return scale_; }
    bool has(Row row) const { return present_[row]; }
    Int128 units(Row row) const { return wide_.empty() ? narrow_[row] : wide_[row]; }

private:
    void push(Int128 units);

    int scale_ = 0;
    PerRow<bool> present_;
    PerRow<std::int64_t> narrow_;
    PerRow<Int128> wide_;
};

} // namespace tideline
