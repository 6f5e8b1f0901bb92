#include "core/base/number_column.h"

#include <utility>

namespace tideline {

void NumberColumn::append(const std::optional<Decimal>& value) {
    const Decimal amount = value.value_or(Decimal{});
    if (amount.scale > scale_) {
        const Int128 shift = powerOfTen(amount.scale - scale_);
        const auto narrow = std::exchange(narrow_.values, {});
        const auto wide = std::exchange(wide_.values, {});
        for (const Int128 units : narrow)
            push(checkedProduct(units, shift));
        for (const Int128 units : wide)
            push(checkedProduct(units, shift));
        scale_ = amount.scale;
    }
    push(amount.scale == scale_ ? amount.units : checkedProduct(amount.units, powerOfTen(scale_ - amount.scale)));
    present_.values.push_back(value.has_value());
}

void NumberColumn::push(Int128 units) {
    if (wide_.empty() && units == static_cast<std::int64_t>(units)) {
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
