#pragma once

#include <algorithm>
#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace tideline {

__extension__ using Int128 = __int128;

/// An exact number: units / 10^scale.
struct Decimal {
    Int128 units = 0;
    int scale = 0;
};

inline constexpr int maxInputScale = 18;

/// `exponent` is 0 to 38.
Int128 powerOfTen(int exponent);

[[noreturn]] void refuseOverflow();

/// These throw Error instead of wrapping around.
inline Int128 checkedSum(Int128 a, Int128 b) {
    constexpr Int128 tenToThe19 = 10'000'000'000'000'000'000U;
    Int128 sum = 0;
    if (__builtin_add_overflow(a, b, &sum) || sum >= tenToThe19 * tenToThe19 || sum <= -tenToThe19 * tenToThe19)
        refuseOverflow();
    return sum;
}
Int128 checkedProduct(Int128 a, Int128 b);

struct Quotient {
    Int128 whole = 0;
    Int128 remainder = 0;
};

/// a × b / divisor, exact even where a × b would overflow. None is negative.
Quotient productOver(Int128 a, Int128 b, Int128 divisor);

/// Reads "-12.50" or "1.2e3". Places beyond maxInputScale round half to even, which sets `*rounded`.
/// Gives nothing for other text and for numbers of more than 38 digits.
std::optional<Decimal> parseDecimal(std::string_view text, bool* rounded = nullptr);

/// value / divisor with `extraPlaces` more places, rounded once, half to even. The divisor is positive.
Decimal divided(Decimal value, Int128 divisor, int extraPlaces);
Decimal withoutTrailingZeros(Decimal value);

/// `scale` is no less than the value's own.
inline Int128 unitsAt(Decimal value, int scale) {
    return scale == value.scale ? value.units : checkedProduct(value.units, powerOfTen(scale - value.scale));
}

inline Decimal operator+(Decimal a, Decimal b) {
    const int scale = std::max(a.scale, b.scale);
    return {checkedSum(unitsAt(a, scale), unitsAt(b, scale)), scale};
}
inline Decimal operator-(Decimal a, Decimal b) {
    return a + Decimal{-b.units, b.scale};
}
std::strong_ordering operator<=>(Decimal a, Decimal b);
bool operator==(Decimal a, Decimal b);

void appendDecimal(std::string& out, Decimal value);
std::string toString(Decimal value);
/// For drawing only.
double toDouble(Decimal value);

/// Whether `shown` is `exact`, or `exact` rounded to `places`. A half may have gone either way.
bool roundsTo(Decimal exact, Decimal shown, int places);

} // namespace tideline
