#include "core/base/log/number_column.h"

#include "core/base/parallel/memory.h"

#include <utility>

namespace tideline {

void NumberColumn::appendAny(const std::optional<Decimal>& value) {
    const Decimal amount = value.value_or(Decimal{});
    if (amount.scale > scale_)
        rescale(amount.scale);
    if (!value && std::exchange(complete_, false))
        present_.values.assign(narrow_.values.size() + wide_.values.size(), true);
    push(amount.scale == scale_ ? amount.units : checkedProduct(amount.units, powerOfTen(scale_ - amount.scale)));
    if (!complete_)
        present_.values.push_back(value.has_value());
}

void NumberColumn::append(const NumberColumn& later) {
    if (later.scale_ > scale_)
        rescale(later.scale_);
    const std::size_t rows = later.narrow_.values.size() + later.wide_.values.size();
    if (later.scale_ != scale_ || !wide_.empty() || !later.wide_.empty()) {
        for (Row row; row.index < rows; ++row.index)
            append(later.has(row) ? std::optional(Decimal{later.units(row), later.scale_}) : std::nullopt);
        return;
    }
    if (!later.complete_ && std::exchange(complete_, false))
        present_.values.assign(narrow_.values.size(), true);
    if (!later.complete_)
        present_.values.insert(present_.values.end(), later.present_.values.begin(), later.present_.values.end());
    else if (!complete_)
        present_.values.insert(present_.values.end(), rows, true);
    appendAll(narrow_.values, later.narrow_.values);
}

void NumberColumn::reserve(std::size_t rows) {
    reserveLarge(narrow_.values, rows);
}

void NumberColumn::rescale(int scale) {
    const Int128 shift = powerOfTen(scale - scale_);
    const auto narrow = std::exchange(narrow_.values, {});
    const auto wide = std::exchange(wide_.values, {});
    reserve(narrow.capacity());
    for (const Int128 units : narrow)
        push(checkedProduct(units, shift));
    for (const Int128 units : wide)
        push(checkedProduct(units, shift));
    scale_ = scale;
}

void NumberColumn::push(Int128 units) {
    if (wide_.empty() && fitsNarrow(units)) {
        narrow_.values.push_back(static_cast<std::int64_t>(units));
        return;
    }
    if (wide_.empty()) {
        wide_.values.assign(narrow_.values.begin(), narrow_.values.end());
        narrow_ = {};
    }
    wide_.values.push_back(units);
}

void NumberColumn::reorder(const std::vector<std::uint32_t>& order) {
    present_.reorder(order);
    narrow_.reorder(order);
    wide_.reorder(order);
}

} // namespace tideline
