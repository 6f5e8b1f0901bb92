#pragma once

#include "core/base/decimal.h"
#include "core/base/log/row.h"
#include "core/base/parallel/warm_cache.h"

#include <cstdint>
#include <optional>
#include <vector>

namespace tideline {

/// Exact amounts at one scale: the largest number of decimal places seen. Eight bytes a row while they fit.
class NumberColumn {
public:
    /// Throws Error when a value does not fit 128 bits at the column's scale.
    void append(const std::optional<Decimal>& value) {
        if (value && value->scale == scale_ && complete_ && wide_.empty() && fitsNarrow(value->units))
            narrow_.values.push_back(static_cast<std::int64_t>(value->units));
        else
            appendAny(value);
    }
    void append(const NumberColumn& later);
    void reserve(std::size_t rows);
    void reorder(const std::vector<std::uint32_t>& order);

    int scale() const { return scale_; }
    bool has(Row row) const { return complete_ || present_[row]; }
    Int128 units(Row row) const { return wide_.empty() ? narrow_[row] : wide_[row]; }
    /// Every row's units. Null unless they all fit 64 bits.
    const std::int64_t* narrowUnits() const { return narrow_.empty() ? nullptr : narrow_.values.data(); }
    bool isComplete() const { return complete_; }

    void prefetchRow(Row row) const { wide_.empty() ? prefetch(&narrow_[row]) : prefetch(&wide_[row]); }

private:
    static bool fitsNarrow(Int128 units) { return units == static_cast<std::int64_t>(units); }
    void appendAny(const std::optional<Decimal>& value);
    void rescale(int scale);
    void push(Int128 units);

    int scale_ = 0;
    /// No cell is empty, and `present_` is not kept.
    bool complete_ = true;
    PerRow<bool> present_;
    PerRow<std::int64_t> narrow_;
    PerRow<Int128> wide_;
};

} // namespace tideline
